threaded_work <- function() {
  x <- big_float(1:4000, 300) / 7
  z <- big_integer(1:4000) * big_integer("1e80")
  doubles <- sin(1:2e5)
  list(
    exp(x), sum(x), cumsum(z), z * z, as.character(x), big_rational(as.character(z)), x > 100,
    batch_var(doubles), batch_sum(matrix(doubles, 100), axis = 1), batch(doubles) > 0,
    vmap(function(v) if (v > 0) log(v) else v^2, compile = TRUE)(doubles),
    lift(function(u, v) u + v, associative = TRUE)$reduce(z),
    tryCatch(z %/% (1:4000 %% 1500), error = conditionMessage)
  )
}

test_that("results do not depend on the number of threads", {
  alone <- with_threads(1, threaded_work())
  for (threads in c(2, 5)) expect_true(identical(with_threads(threads, threaded_work()), alone))
})

test_that("results outlive the workers that made them", {
  alone <- with_threads(1, threaded_work())
  kept <- with_threads(4, threaded_work())
  .Call(ffi_engine_stop)
  expect_true(identical(kept, alone))
  rm(kept)
  gc()
  expect_true(identical(with_threads(2, threaded_work()), alone))
})

test_that("a closure may change the thread count, and start threaded work of its own", {
  x <- big_float(1:3000, 300)
  nested <- function(threads) {
    set_num_threads(threads)
    sum(sqrt(x))
  }
  sums <- with_threads(2, vmap(nested)(c(1, 4, 2, 3, 1)))
  expect_true(identical(sums, rep(sum(sqrt(x)), 5)))
})

test_that("R code may run in the middle of a native loop, and use or resize the pool", {
  skip_if(Sys.getenv("BATCHWISE_SANITIZER") == "thread", "signals are delayed")
  x <- big_float(1:3000, 300)
  expected <- sum(sqrt(x))
  spin <- vmap(function(v) {
    repeat if (v < 0) break
    v
  }, compile = TRUE)
  inner <- NULL
  meddle <- function(condition) {
    for (threads in c(1, 4)) {
      set_num_threads(threads)
      inner <<- c(inner, identical(sum(sqrt(x)), expected))
    }
  }
  spin_until_interrupted <- function() {
    system(sprintf("(sleep 1; kill -INT %d)", Sys.getpid()), wait = FALSE)
    spin(rep(c(-1, 1), each = 1e5))
  }
  stopped <- with_threads(2, tryCatch(
    withCallingHandlers(spin_until_interrupted(), interrupt = meddle),
    interrupt = function(condition) TRUE
  ))
  expect_true(stopped)
  expect_identical(inner, c(TRUE, TRUE))
  expect_true(identical(with_threads(2, sum(sqrt(x))), expected))
})

test_that("a forked child starts its own workers", {
  with_threads(2, {
    expected <- threaded_work()
    same <- parallel::mclapply(1:2, function(i) identical(threaded_work(), expected), mc.cores = 2)
    expect_identical(same, list(TRUE, TRUE))
  })
})
