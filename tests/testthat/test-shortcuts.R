# Each fast path that stands in for R's own arithmetic, against R.

test_that("row means and variances have R's bits, also where they cancel or tie", {
  set.seed(1)
  kinds <- list(
    rnorm, function(n) round(rnorm(n, 100), 1), function(n) rnorm(n) * 10^runif(n, -8, 8),
    function(n) 1e9 + runif(n), function(n) sample(c(0, 1, -1, 0.1, NA, Inf, 1e-200), n, TRUE)
  )
  for (columns in c(2, 3, 8, 33)) {
    for (kind in kinds) {
      x <- matrix(kind(columns * 600), ncol = columns)
      for (f in list(mean, stats::var, stats::sd)) {
        expect_identical(vmap(f, compile = TRUE)(x), apply(x, 1, f))
      }
    }
  }
})

test_that("small whole powers have the bits of pow()", {
  set.seed(2)
  x <- c(rnorm(2e4) * 10^runif(2e4, -4, 4), -50:50, 2^(-9:9), 0, -0, NA, NaN, Inf, -Inf, 1e-200)
  for (n in c(2, 3, 4, 7, 16, 17)) {
    expect_identical(vmap(function(v) v^n, compile = TRUE)(x), x^n)
  }
})

test_that("counts, positions and row results of many lanes are R's", {
  set.seed(3)
  x <- matrix(sample(c(-2:2, 0.5), 3000, TRUE), ncol = 5)
  big <- matrix(sample(c(1L, -1L, 400000000L), 3000, TRUE), ncol = 5)
  for (m in list(x, replace(x, 7, NA), big, replace(big, 7, NA))) {
    for (f in list(sum, which.max, which.min, function(r) sum(r > 0), function(r) median(r))) {
      expect_equal(vmap(f, compile = TRUE)(m), apply(m, 1, f), tolerance = 0)
    }
    halves <- function(r) if (anyNA(r) || r[1] > 0) r / 2 else r * 0.25
    expect_identical(vmap(halves, compile = TRUE)(m), t(apply(m, 1, halves)))
  }
})

test_that("a few lanes, done in line, meet NA and overflow as R does", {
  walk <- function(a, k) {
    path <- numeric(4)
    for (i in 1:4) {
      a <- if (is.na(a) || a >= 1) max(a - 1, -a) else min(abs(a), 0.5) + sqrt(k * 1)
      k <- k + k
      path[i] <- a + path[max(i - 1L, 1L)]
    }
    path[4] + (k != 0L)
  }
  for (k in list(1:2, c(0L, NA), c(3L, 1000000000L))) {
    for (a in list(c(0.25, 3), c(NA, -Inf))) {
      expect_identical(suppressWarnings(vmap(walk, compile = TRUE)(a, k)),
        suppressWarnings(mapply(walk, a, k)))
    }
  }
  expect_warning(vmap(walk, compile = TRUE)(c(1, 2), c(3L, 1000000000L)), "overflow")
})

test_that("short rows are sorted side by side, at every length", {
  set.seed(4)
  for (columns in c(2:20, 31:33, 100, 128)) {
    x <- matrix(round(rnorm(columns * 40), 2) + 10, ncol = columns)
    down <- function(r) sort(r, decreasing = TRUE)
    expect_identical(vmap(down, compile = TRUE)(x), t(apply(x, 1, down)))
    expect_identical(vmap(function(r) median(r), compile = TRUE)(x), apply(x, 1, stats::median))
  }
})

test_that("short sums and products of floats are the exact result, rounded once", {
  set.seed(5)
  n <- 600
  # A few signed powers of two give ties, long carries and deep cancellation.
  draw <- function(bits) {
    power <- function(k) sample(c(-1, 1), n, TRUE) * big_rational(2)^k
    top <- sample(c(-2:2, -2:2, 61:65, bits), n, TRUE)
    places <- c(0:2, 63:65, bits %/% 2 + 0:1, bits - 0:2)
    lower <- function() power(top - sample(places, n, TRUE))
    sparse <- power(top) + lower() + lower()
    c(big_float(sparse, bits), big_float(rnorm(n), bits) / 3, big_float(c(1, -1), bits))
  }
  fraction <- function(x) big_rational(x, decimal = FALSE)
  for (bits in c(2, 5, 53, 63:65, 127:129, 192, 255:257, 320, 383, 448, 511:513)) {
    x <- draw(bits)
    for (y in list(draw(bits), -x, 3L, 0.1, big_integer("-4611686018427387903"), x[7])) {
      for (operator in list(`+`, `-`, `*`)) {
        exact <- function(a, b) big_float(operator(fraction(a), fraction(b)), bits)
        expect_true(all(operator(x, y) == exact(x, y)) && all(operator(y, x) == exact(y, x)))
      }
    }
  }
})
