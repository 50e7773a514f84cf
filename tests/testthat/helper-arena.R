# Runs a test twice, giving it a function that copies into an arena: once for each kind of shape.
test_both_shapes <- function(description, test) {
  for (static in c(FALSE, TRUE)) {
    put <- function(a, x, type = NULL) arena_copy(a, x, type, static)
    testthat::test_that(paste0(description, if (static) " (static)" else " (dynamic)"), {
      test(put)
    })
  }
}

# The ways to touch the elements of a scoped vector `x` of four doubles.
element_uses <- alist(
  x[1], x[1:2], x[], x[[1]], x[1] <- 0, x[] <- 0, x[[1]] <- 0, x[c(1, 2, 4)] <- 0,
  x + 1, 1 - x, -x, x > 0, sqrt(x), sum(x), max(x), mean(x), batch_dot(x, x, method = "fast"),
  as_plain(x), batch(x), batch_reshape(x, c(2, 2)), arena_view(x, 1:2), arena_clone(x),
  arena_similar(x), as_static(x), as_dynamic(x), x %*% x, crossprod(x), tcrossprod(x),
  copy_into(x, 1:4), axpy(1, 1:4, x), axpby(1, 1:4, 0, x), matmul_into(x, diag(4), 1:4),
  map_into(x, "sqrt", 1:4), map_into(x, function(v) v + 1, 1:4), map_reduce("sqrt", "add", x),
  vmap(function(v) v + 1)(x), vmap(identity, compile = FALSE)(x), lift("add")(x, 1),
  lift("add")$reduce(x)
)

expect_unusable <- function(x, kind = "invalidated") {
  outcomes <- vapply(element_uses, function(use) {
    tryCatch(class(eval(use, list(x = x)))[[1]], error = function(e) class(e)[[1]])
  }, "")
  wrong <- element_uses[outcomes != paste0("batchwise_error_", kind)]
  testthat::expect_identical(vapply(wrong, deparse1, ""), character())
  testthat::expect_false(is_valid(x))
  testthat::expect_identical(length(x), 4L)
  testthat::expect_output(print(x), "no longer valid")
}
