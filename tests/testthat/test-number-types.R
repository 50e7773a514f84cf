for (type in number_types) {
  set.seed(match(type, number_types))
  text <- number_samples(type)
  x <- batch(text, type, precision = sample(c(2, 53, 64, 65, 200), 1))

  test_that(paste(type, "keeps its type, NA and bits through saving, copying and JSON"), {
    expect_identical(element_type(x), type)
    expect_identical(is.na(as.character(x)), is.na(text))
    restored <- unserialize(serialize(x, NULL))
    expect_identical(as.character(restored), as.character(x))
    expect_true(identical(rev(rev(restored)), x))
    expect_true(identical(batch(as.list(x), type), x))
    expect_true(identical(from_json(to_json(x)), x))
    for (i in c(1, 6, 7, length(x))) {
      expect_true(identical(from_json(to_json(x[i], scalar = TRUE)), x[i]) || is.na(text[i]))
    }
  })

  test_that(paste(type, "reads back its own text"), {
    bits <- if (type %in% c("big_float", "big_complex")) default_precision(x)
    again <- batch(as.character(x), type, precision = bits)
    if (grepl("ball", type)) {
      finite <- !text %in% c(NA, "NaN")
      expect_true(all(ball_contains(again[finite], x[finite])))
    } else {
      expect_true(identical(again, x))
    }
  })

  test_that(paste(type, "converts to and from every other type"), {
    plain <- matrix(c(0, -7, NA, 2^40), 2, dimnames = list(a = c("p", "q"), NULL))
    for (from in c(number_types, "double", "single", "complex")) {
      y <- batch(batch(plain, from), type)
      expect_identical(Re(as_plain(y)), plain)
    }
    small <- batch(c(3L, NA, 0L), type)
    expect_identical(as.integer(small), c(3L, NA, 0L))
    expect_identical(as.logical(small), c(TRUE, NA, FALSE))
    expect_identical(as.raw(batch(255, type)), as.raw(255))
    expect_identical(as.complex(batch(2, type)), 2 + 0i)
    expect_length(batch(NULL, type), 0)
  })

  test_that(paste(type, "gives the same on any number of threads"), {
    long <- rep(text, 200)
    threads <- set_num_threads(1)
    on.exit(set_num_threads(threads))
    alone <- batch(long, type)
    written <- as.character(alone)
    set_num_threads(2)
    expect_true(identical(batch(long, type), alone))
    expect_identical(as.character(alone), written)
    long[c(4321, 8000)] <- "oops"
    expect_equal(number_error(batch(long, type), "parse", "oops")$index, 4321)
  })
}

test_that("conversion to double is correctly rounded, subnormals included", {
  set.seed(7)
  x <- random_doubles(2000)
  for (type in c("big_rational", "big_float", "ball")) {
    expect_identical(as.double(batch(x, type, decimal = FALSE)), x)
    expect_identical(as.double(batch(sprintf("%.17g", x), type)), x)
  }
  expect_identical(as.double(big_rational(1, 10)), 0.1)
  # Ties go to even, and the least excess decides them.
  ties <- c("9007199254740993", "9007199254740995", "9007199254740993.0000000000000000000000001")
  expect_identical(as.double(big_rational(ties)), 2^53 + c(0, 4, 2))
  tiny <- c("0x1.8p-1074", "0x1.00000000000000000001p-1075")
  expect_identical(as.double(big_rational(tiny)), c(2, 1) * 2^-1074)
  expect_identical(as_plain(batch(big_rational("16777217.000000000000000001"), "single")), 2^24 + 2)
})

test_that("values that do not fit a machine type are announced", {
  expect_warning(expect_identical(as.double(big_float(c("3e-450", "-1e450"))), c(0, -Inf)))
  expect_warning(expect_identical(as_plain(ball("1e1000000000000")), Inf))
  expect_warning(expect_identical(as.integer(big_integer("2147483648")), NA_integer_))
  expect_warning(expect_identical(as.double(big_complex(1, 2)), 1), "imaginary")
  expect_identical(as.integer(big_rational("-2.99999999999999999999999999")), -2L)
  expect_true(as.logical(big_float("1e-9999")))
  number_error(as.logical(ball(0, 1)), "undecided")
  number_error(as.raw(big_integer(256)), "inexact")
})

test_that("comparison across types is exact, however far apart the values are", {
  rising <- list(
    big_float("-1e1000000000000"), big_integer("-1e400"), -2^900, ball(-2, 0.5), 0L,
    big_float("1e-1000000000000"), big_rational(1, 10), 0.125, big_rational(1, 3), 2^53,
    big_integer("9007199254740993"), big_rational("1e400"), ball("1e1000000000000"), Inf
  )
  for (i in seq_along(rising)) {
    below <- vapply(rising[-i], function(y) rising[[i]] < y, NA)
    expect_identical(below, i < seq_along(rising)[-i])
  }
})

test_that("a float takes at most 72 bytes at 256 bits, and a small integer 8", {
  size <- function(make) {
    gc()
    before <- engine_info()$live_bytes
    x <- make()
    (engine_info()$live_bytes - before) / length(x)
  }
  expect_lt(size(function() big_float(1:1e5, 256)), 72)
  expect_lt(size(function() big_integer(1:1e5)), 8.5)
})

test_that("results that are easy to get wrong are right for every real type", {
  for (type in c("big_integer", "big_rational", "big_float", "ball")) {
    expect_true(batch(9, type) %% -4 == -3)
    expect_false(batch(3, type) == 3.5)
    expect_true(is.na(sum(batch(c(10, NA, 5), type))))
    expect_identical(as.double(batch(1, type) / 10), 0.1)
  }
  number_error(big_integer(10) * 0.5, "inexact", "big_rational")
  number_error(big_integer(7)^(2^40), "limit")
  number_error(big_rational(7)^(2^40), "limit")
})
