# A constructor for each type that holds small whole numbers exactly and reads back as double.
real_makers <- list(
  double = batch, single = function(x) batch(x, "single"), big_integer = big_integer,
  big_rational = big_rational, big_float = big_float, ball = ball
)

all_types <- c(
  "raw", "logical", "integer", "single", "double", "complex", "big_integer", "big_rational",
  "big_float", "big_complex", "ball", "complex_ball"
)

plain_throughout <- function(x) {
  if (is.list(x)) x[] <- lapply(x, plain_throughout) else x <- as_plain(x)
  x
}

# Each expression in `x` gives for a batch what it gives for the plain array.
expect_as_in_base <- function(plain, ..., makers = real_makers) {
  for (expression in eval(substitute(alist(...)))) {
    wanted <- eval(expression, list(x = plain), parent.frame())
    got <- lapply(makers, function(make) {
      plain_throughout(eval(expression, list(x = make(plain)), parent.frame(3L)))
    })
    expect_identical(got, lapply(makers, function(make) wanted), info = deparse1(expression))
  }
}

named_vector <- c(p = 5, q = 3, r = 5, s = 1, t = NA)
named_matrix <- matrix(c(1, 2, 1, 4, 5, 4), 3)
dimnames(named_matrix) <- list(a = c("x", "y", "z"), b = c("u", "v"))
named_cube <- array(as.double(1:24), 2:4, list(c("a", "b"), NULL, letters[1:4]))
named_line <- array(c(3, 1, 2), 3, list(k = c("a", "b", "c")))

# The values in fixtures/saved-1.rds, which holds them in version 1 of the saved format.
saved_examples <- function() {
  big <- c("0", "-7", "123456789012345678901234567890123456789", NA)
  special <- c(0.1, -0, Inf, -Inf, NaN, NA)
  list(
    raw = batch(as.raw(c(0, 255))),
    mask = as_mask(matrix(c(TRUE, FALSE, NA, TRUE), 2, dimnames = list(c("a", "b"), NULL))),
    integer = batch(c(a = -1L, b = NA, c = .Machine$integer.max)),
    single = batch(special, "single"),
    double = batch(special),
    complex = batch(c(1 - 2i, NA_complex_)),
    big_integer = big_integer(big),
    big_rational = big_rational(big, 21),
    big_float = c(big_float(special, 64), big_float(c("0.1", "3e-450"), 200)),
    big_complex = big_complex(c("0.1", NA), -3, precision = 80),
    ball = ball(c(1.5, -2, NA), c(0.25, 0, 0), precision = 70),
    complex_ball = complex_ball(ball(c(1.5, NA), 0.25), 3),
    array = aperm(big_integer(named_cube)),
    empty = big_float(matrix(0, 0, 3), 99)
  )
}
