test_that("damaged input is refused, or read as a sound number", {
  set.seed(1)
  for (name in c("text", "json", "saved")) expect_identical(fuzz(fuzz_target(name), 300), list())
})

test_that("damage to a batch's bytes within a saved object is noticed", {
  set.seed(2)
  for (x in list(big_rational(1:50, 7), sqrt(big_float(1:50)), sqrt(ball(1:50)))) {
    bytes <- serialize(x, NULL)
    own <- grepRaw("BWSV", bytes, fixed = TRUE) + seq_along(x@data) - 1
    for (at in sample(own, 30)) {
      hurt <- replace(bytes, at, xor(bytes[at], as.raw(sample(255, 1))))
      expect_refusal(unserialize(hurt) + 1, "parse")
    }
  }
})
