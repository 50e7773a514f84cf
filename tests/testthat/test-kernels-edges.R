# Values that no enclosure settles, and arguments at which the libraries are slow.

test_that("signif counts the digits of a complex number in its larger part", {
  z <- c(123.456 + 0.789i, 0.04 - 1000i, -0.012345 + 0.5432i, 0)
  expect_equal(as_plain(signif(big_complex(z), 3)), signif(z, 3))
  expect_equal(as_plain(signif(complex_ball(z), 3)), signif(z, 3))
  expect_identical(as.character(signif(big_complex("1.234e1000000", 1), 2)), "1.2e+1000000+0i")
})

test_that("rounding to zero keeps the sign", {
  expect_identical(1 / as.double(round(big_float(c(-0.001, 0.001, -4)), -1)), c(-Inf, Inf, -Inf))
  expect_identical(1 / Im(as_plain(round(big_complex(1, -0.001), 1))), -Inf)
})

test_that("complex polygamma is reflected far to the left", {
  z <- big_complex(c("-2.5", "-1e15"), 1, 200)
  # DLMF 5.15.5
  expect_true(all(abs(trigamma(z) - trigamma(z + 1) - 1 / z^2) < 1e-55))
  expect_true(is.infinite(trigamma(big_complex("-1e1000000000"))))
  expect_refusal(trigamma(big_complex(3, "1e1000000000")), "undecided")
})

test_that("poles of complex functions are NaN, not undecided", {
  z <- big_complex(1, 1)
  calls <- alist(hyp1f1(z, 0, 1), hyp2f1(z, 1, -2, 0.5), psigamma(z, -1), log(z, 1), log(0 * z, z))
  for (call in calls) {
    expect_warning(value <- eval(call), "NaN")
    expect_true(is.nan(value))
  }
})

test_that("a complex logarithm with an exact real part rounds in every mode", {
  for (rounding in names(roundings)) {
    with_context(math_context(rounding = rounding), {
      expect_identical(as.double(Re(log2(big_complex(c(1 + 1i, 4i, -2))))), c(0.5, 2, 1))
      expect_identical(as.double(Re(log(big_complex(0, 9), 3))), 2)
    })
  }
})

test_that("the variance of far-apart floats is correctly rounded", {
  set.seed(kernel_seed)
  for (rounding in names(roundings)) {
    for (n in c(2, 3, 4, 40)) {
      x <- big_float(sample(c(-1, 1, 3), n, TRUE), 8) * big_float(2, 8)^(sample(n) * 4000)
      exact <- var(big_rational(x))
      with_context(math_context(rounding = rounding), expect_true(var(x) == big_float(exact, 8)))
    }
  }
})

test_that("digits may be infinite or fractional, as in base R", {
  x <- c(1234.5625, -0.34375, 0, NA)
  for (make in list(big_rational, big_float, big_complex, ball, complex_ball)) {
    for (digits in list(Inf, -Inf, 1.6, -1.5, NA_real_, c(Inf, 0.4, -Inf, 2))) {
      expect_equal(Re(as_plain(round(make(x), digits))), round(x, digits))
      expect_equal(Re(as_plain(signif(make(x), digits))), signif(x, digits))
    }
  }
  expect_text(round(big_integer(155), c(Inf, -Inf, -1.2)), c("155", "0", "160"))
  third <- big_rational(1:2, 3)
  expect_identical(round(third, Inf), third)
  expect_identical(vmap(function(x) signif(x, Inf), compile = TRUE)(third), third)
  far <- big_float(c("1.5e-1000000000000000000", "1.5e1000000000000000000"))
  expect_identical(round(far, Inf), far)
  expect_identical(signif(far, Inf), far)
  expect_text(round(far, -Inf), c("0", "0"))
})
