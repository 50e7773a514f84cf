# A model of one arena in plain R. `memory` is its doubles, and `scopes` the stack of open scopes,
# each a unique number. An array is the positions in `memory` that it covers, and its scope.
new_model <- function(size, max_scopes) {
  model <- new.env()
  model$arena <- arena(8 * size, max_scopes)
  model$max_scopes <- max_scopes
  model$memory <- numeric(size)
  model$used <- 0
  model$scopes <- model$last_scope <- 1
  model$arrays <- list()
  model$seen <- model$faults <- character()
  model
}

is_live <- function(model, array) array$scope %in% model$scopes

remember <- function(model, real, cells, scope) {
  model$arrays <- c(tail(model$arrays, 11), list(list(real = real, cells = cells, scope = scope)))
}

# Gives whether `code` ran, and records a fault unless its outcome is the one expected.
agrees <- function(model, expected, code) {
  outcome <- tryCatch(
    {
      code
      "ok"
    },
    batchwise_error = function(e) sub("batchwise_error_", "", class(e)[[1]])
  )
  model$seen <- union(model$seen, outcome)
  if (outcome != expected) model$faults <- c(model$faults, deparse1(substitute(code)))
  outcome == "ok"
}

allocates <- function(model, values, code, operands = list()) {
  live <- all(vapply(operands, is_live, NA, model = model))
  fits <- model$used + length(values) <= length(model$memory)
  expected <- if (!live) "invalidated" else if (fits) "ok" else "capacity"
  if (agrees(model, expected, code)) {
    cells <- model$used + seq_along(values)
    model$memory[cells] <- values
    model$used <- max(cells)
    remember(model, code, cells, tail(model$scopes, 1))
  }
}

if_live <- function(model, ...) {
  if (all(vapply(list(...), is_live, NA, model = model))) "ok" else "invalidated"
}

model_steps <- list(
  copy = function(model, x, y) {
    values <- runif(sample(2:9, 1))
    allocates(model, values, arena_copy(model$arena, values, static = runif(1) < 0.5))
  },
  add = function(model, x, y) allocates(model, model$memory[x$cells] + 1, x$real + 1, list(x)),
  clone = function(model, x, y) {
    allocates(model, model$memory[x$cells], arena_clone(x$real), list(x))
  },
  view = function(model, x, y) {
    ends <- sample(length(x$cells), 2)
    if (agrees(model, if_live(model, x), view <- arena_view(x$real, ends[1]:ends[2]))) {
      remember(model, view, x$cells[ends[1]:ends[2]], x$scope)
    }
  },
  assign = function(model, x, y) {
    at <- sample(length(x$cells), 3, replace = TRUE)
    values <- runif(3)
    if (agrees(model, if_live(model, x), x$real[at] <- values)) model$memory[x$cells[at]] <- values
  },
  update = function(model, x, y) {
    both <- seq_len(min(length(x$cells), length(y$cells)))
    expected <- if_live(model, x, y)
    if (agrees(model, expected, axpy(0.5, arena_view(x$real, both), arena_view(y$real, both)))) {
      to <- y$cells[both]
      model$memory[to] <- 0.5 * model$memory[x$cells[both]] + model$memory[to]
    }
  },
  scope = function(model, x, y) {
    before <- mget(c("used", "scopes"), model)
    inside <- function() {
      model$scopes <- c(model$scopes, model$last_scope <- model$last_scope + 1)
      run_model(model, sample(8, 1))
      if (runif(1) < 0.3) signalCondition(simpleCondition("leave"))
    }
    expected <- if (length(model$scopes) > model$max_scopes) "scope" else "ok"
    agrees(model, expected, tryCatch(with_scope(model$arena, inside()), simpleCondition = identity))
    list2env(before, model)
  },
  reset = function(model, x, y) {
    if (agrees(model, if (length(model$scopes) > 1) "scope" else "ok", arena_reset(model$arena))) {
      model$scopes <- model$last_scope <- model$last_scope + 1
      model$used <- 0
    }
  }
)

matches_model <- function(model, array) {
  if (!is_live(model, array)) {
    return(!is_valid(array$real))
  }
  identical(as_plain(array$real), model$memory[array$cells])
}

run_model <- function(model, steps) {
  for (i in seq_len(steps)) {
    name <- sample(names(model_steps), 1, prob = c(6, 3, 2, 3, 4, 4, 3, 1))
    picked <- sample(model$arrays, 2, replace = TRUE)
    model_steps[[name]](model, picked[[1]], picked[[2]])
    same <- all(vapply(model$arrays, matches_model, NA, model = model))
    if (!same || arena_used(model$arena) != 8 * model$used) model$faults <- c(model$faults, name)
  }
}

test_that("a random sequence of operations follows the model", {
  for (seed in 1:3) {
    set.seed(seed)
    model <- new_model(size = 48, max_scopes = 3)
    model_steps$copy(model)
    run_model(model, 400)
    expect_identical(model$faults, character())
    expect_setequal(model$seen, c("ok", "invalidated", "capacity", "scope"))
  }
})
