number_types <- c("big_integer", "big_rational", "big_float", "big_complex", "ball", "complex_ball")

# The error, so that its message and position can be examined.
number_error <- function(code, kind, pattern = NULL) {
  testthat::expect_error(code, pattern, class = paste0("batchwise_error_", kind))
}

random_digits <- function(n, most) {
  vapply(sample(most, n, replace = TRUE), function(count) {
    paste(c(sample(9, 1), sample(0:9, count - 1, replace = TRUE)), collapse = "")
  }, "")
}

# Doubles of every magnitude, subnormal ones included.
random_doubles <- function(n) {
  x <- readBin(as.raw(sample(0:255, 8 * n, replace = TRUE)), "double", n)
  c(x[is.finite(x)], 2^-1074 * sample(1e6, 20), 2^sample(-1074:1023, 40))
}

# Ordinary and special values of a big type, as text that it can read.
number_samples <- function(type, n = 40) {
  signed <- function() paste0(sample(c("", "-"), n, replace = TRUE), random_digits(n, 70))
  edges <- c("4611686018427387903", "4611686018427387904", "-4611686018427387904", "0", "1", NA)
  floats <- function() paste0(signed(), "e", sample(-5000:5000, n))
  balls <- function() sprintf("[%s +/- %s]", signed(), random_digits(n, 5))
  c(edges, switch(type,
    big_integer = signed(),
    big_rational = paste0(signed(), "/", random_digits(n, 40)),
    big_float = c(floats(), "-0", "Inf", "-Inf", "NaN", "1e1000000000000"),
    big_complex = c(paste0(floats(), "+", random_digits(n, 9), "i"), "Inf-0i", "1+NaNi"),
    ball = c(floats(), balls(), "[+/- Inf]", "NaN"),
    complex_ball = paste0(balls(), "+", balls(), "i")
  ))
}
