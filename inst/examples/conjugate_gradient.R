# Conjugate gradient in an arena: solves A x = b for a symmetric positive definite A.
# Four vectors are allocated once, and no iteration allocates an element.
library(batchwise)

# `b` is a scoped vector, and `multiply(dest, v)` writes A v to `dest`. The solution is left in the
# caller's scope; the work vectors go when the inner scope ends.
conjugate_gradient <- function(a, multiply, b, tolerance = 1e-12, max_steps = length(b)) {
  dot <- function(u, v) batch_dot(u, v, method = "fast")
  x <- arena_similar(b)
  x[] <- 0
  with_scope(a, {
    residual <- arena_clone(b) # `residual <- b` would be an alias, and the loop would overwrite b
    direction <- arena_clone(b)
    image <- arena_similar(b)
    squared <- dot(residual, residual)
    goal <- tolerance^2 * squared
    for (step in seq_len(max_steps)) {
      if (squared <= goal) break
      multiply(image, direction)
      distance <- squared / dot(direction, image)
      axpy(distance, direction, x)
      axpy(-distance, image, residual)
      previous <- squared
      squared <- dot(residual, residual)
      axpby(1, residual, squared / previous, direction)
    }
  })
  x
}

solve_in_arena <- function(coefficients, b) {
  with_arena(8 * (length(coefficients) + 5 * length(b)), function(a) {
    scoped <- arena_copy(a, coefficients)
    multiply <- function(dest, v) matmul_into(dest, scoped, v)
    as_plain(conjugate_gradient(a, multiply, arena_copy(a, b)))
  })
}

set.seed(1)
n <- 200
system <- crossprod(matrix(rnorm(n * n), n)) + diag(n, n)
b <- rnorm(n)
stopifnot(all.equal(solve_in_arena(system, b), solve(system, b), tolerance = 1e-10))
