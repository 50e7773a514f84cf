# Lets the first, second, ... allocation of `code` fail, until it gets through. Each failure must be
# a limit error, unless the engine could do without the memory and gives the right value.
expect_survives_allocations <- function(code, inputs, after_failure = function() TRUE) {
  expected <- eval(code, inputs)
  on.exit(.Call(ffi_fail_allocation, -1))
  wrong <- integer()
  for (position in 0:1e5) {
    .Call(ffi_fail_allocation, position)
    value <- tryCatch(eval(code, inputs), error = identity)
    if (.Call(ffi_fail_allocation, -1) >= 0) break
    # S4 dispatch drops the classes of an error that it meets in an argument.
    is_refused <- inherits(value, "batchwise_error_limit") ||
      (inherits(value, "error") && grepl("selecting a method.*enough memory", value$message))
    is_sound <- if (is_refused) after_failure() else identical(value, expected)
    if (!is_sound) wrong <- c(wrong, position)
  }
  expect_gt(position, 0)
  expect_identical(wrong, integer(), label = deparse1(code))
  expect_true(identical(value, expected), label = deparse1(code))
}

# Finalizers can free what other finalizers held, so this collects until nothing changes.
settled_bytes <- function() {
  repeat if (engine_info()$live_bytes == live_bytes()) return(engine_info()$live_bytes)
}

test_that("any allocation may fail, and nothing is changed or lost", {
  inputs <- workload_inputs()
  copy <- as_bytes(inputs)
  for (code in workloads) eval(code, inputs)
  before <- settled_bytes()
  for (code in workloads) expect_survives_allocations(code, inputs)
  expect_identical(settled_bytes(), before)
  expect_identical(as_bytes(inputs), copy)
})

test_that("any allocation may fail on a worker", {
  inputs <- list(x = big_float(1:1500, 500), z = big_integer(1:1500) * big_integer("1e200"))
  jobs <- alist(
    sqrt(x), z * z, sum(x), cumsum(z), as.character(z), vmap(function(v) sum(c(v, v) / 3))(x)
  )
  before <- settled_bytes()
  with_threads(2, for (code in jobs) expect_survives_allocations(code, inputs))
  expect_identical(settled_bytes(), before)
})

test_that("a failed allocation leaves a destination and an arena as they were", {
  inputs <- list2env(list(x = big_integer(1:40)))
  update <- quote(local({
    y <- x
    y[3:4] <- big_integer("1e40")
    y[5] <- big_integer(0)
    y
  }))
  expect_survives_allocations(update, inputs, function() identical(inputs$x, big_integer(1:40)))

  with_arena(1e4, function(a) {
    dest <- arena_copy(a, c(1, 2, 3))
    used <- arena_used(a)
    write <- quote(with_scope(a, {
      copy_into(dest, rev(dest) + dest)
      dest[] <- c(1, 2, 3)
      TRUE
    }))
    expect_survives_allocations(write, environment(), function() {
      is_whole <- list(as_plain(dest)) %in% list(c(1, 2, 3), c(4, 4, 4))
      dest[] <- c(1, 2, 3)
      is_whole && arena_used(a) == used
    })
  })
})

test_that("a kernel may fail at any position, and the lowest is reported", {
  count <- 2100
  edges <- outer(-1:1, c(16, 64, 256, 256 + 16, 512, 1024, 2048), `+`)
  x <- big_integer(seq_len(count)) * big_integer("1e300")
  copy <- as_bytes(x)
  divide <- list(
    `%/%`, vmap("divide"), vmap(function(u, v) u / v + 1, compile = TRUE),
    lift(function(u, v) if (v == 0) stop("zero") else u, compile = TRUE)
  )
  before <- settled_bytes()
  positions <- c(1:20, edges, count - 1:0)
  for (threads in 1:2) {
    for (g in divide) {
      reported <- with_threads(threads, vapply(positions, function(at) {
        divisors <- replace(rep(7, count), c(at, min(at + 300, count), count), 0)
        tryCatch(g(x, divisors), batchwise_error_element = function(e) e$index)
      }, 0))
      expect_equal(reported, positions)
    }
  }
  expect_identical(settled_bytes(), before)
  expect_identical(as_bytes(x), copy)
})

test_that("a failing map_into() keeps the writes before the failure, and no others", {
  count <- 40000
  checked <- function(v) if (v < 0) stop("negative") else exp(v)
  with_arena(1e6, function(a) {
    dest <- arena_alloc(a, count)
    for (at in c(1, 2, 16, 17, 256, 257, 1024, 1025, 20000, count)) {
      dest[] <- 7
      source <- replace(numeric(count), at, -1)
      error <- with_threads(2, expect_refusal(map_into(dest, checked, source), "element"))
      expect_equal(error$index, at)
      expect_true(identical(as_plain(dest), rep(c(1, 7), c(at - 1, count - at + 1))))
    }
  })
})
