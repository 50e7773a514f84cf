test_that("damaged input is refused, or read as a sound number", {
  set.seed(1)
  for (name in c("text", "json", "saved")) expect_identical(fuzz(fuzz_target(name), 300), list())
})
