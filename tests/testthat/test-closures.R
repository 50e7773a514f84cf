test_that("random scalar closures give what R gives", {
  expect_closures_agree(closure_seeds(30), scalar_grammar)
})

test_that("random closures on vectors give what R gives", {
  expect_closures_agree(closure_seeds(30), vector_grammar)
})

test_that("random closures on big types give what R gives", {
  expect_closures_agree(closure_seeds(20), big_grammar, big = TRUE)
})
