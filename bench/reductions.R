# Exact reductions and compiled folds beside base R's inexact ones, in milliseconds.
library(batchwise)

milliseconds <- function(work) {
  once <- function(times) system.time(for (i in seq_len(times)) eval(work, globalenv()))[[3]]
  times <- ceiling(0.1 / max(once(1), 1e-3))
  1000 * min(replicate(3, once(times))) / times
}

set.seed(1)
x <- rnorm(1e6)
y <- rnorm(1e6)
spread <- x * 10^runif(1e6, -100, 100)
tall <- matrix(x, ncol = 10)
wide <- t(tall)
smooth <- function(a, b) 0.9 * a + 0.1 * b
cusum <- function(a, b) max(0, a + b - 0.5)

cases <- list(
  alist(batch_sum(x), sum(x)),
  alist(batch_sum(spread), sum(spread)),
  alist(batch_var(x), var(x)),
  alist(batch_dot(x, y), sum(x * y)),
  alist(batch_cumsum(x), cumsum(x)),
  alist(batch_max(x), max(x)),
  alist(batch_prod(tall, axis = 2), apply(tall, 1, prod)),
  alist(batch_sum(tall, axis = 2), rowSums(tall)),
  alist(batch_sum(wide, axis = 1), colSums(wide)),
  alist(batch_sd(tall, axis = 2), apply(tall, 1, stats::sd)),
  alist(lift(smooth)$accumulate(x), Reduce(smooth, x, accumulate = TRUE)),
  alist(lift(cusum)$accumulate(x), Reduce(cusum, x, accumulate = TRUE))
)
for (case in cases) {
  cat(sprintf("%-38s %8.2f  ", vapply(case, deparse, ""), vapply(case, milliseconds, 0)), "\n")
}
