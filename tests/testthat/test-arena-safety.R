four <- c(1, 2, 3, 4)

# An array of four doubles, and each way of sharing its storage.
with_views <- function(x) {
  list(
    x, arena_view(x, 4:1), as_static(x), as_dynamic(x),
    batch_reshape(batch_reshape(x, c(2, 2)), 4)
  )
}

test_both_shapes("leaving a scope ends its arrays, even when the address is reused", function(put) {
  a <- arena(4096)
  outer <- put(a, four)
  made <- with_scope(a, list(views = with_views(put(a, four)), of_outer = with_views(outer)))
  with_scope(a, {
    successor <- put(a, -four)
    for (x in made$views) expect_unusable(x)
    expect_identical(as_plain(successor), -four)
  })
  expect_unusable(made$views[[1]])
  for (x in made$of_outer) expect_identical(sum(x), 10)
})

test_both_shapes("a result belongs to the active scope, not its operand's", function(put) {
  a <- arena(4096)
  x <- put(a, four)
  results <- with_scope(a, list(
    x + 1, exp(x), x[4:1], arena_clone(x), arena_similar(x), vmap(function(v) v)(x),
    lift("add")(x, x), diag(4) %*% x
  ))
  expect_false(any(vapply(results, is_valid, NA)))
  expect_identical(arena_used(a), 32)
})

test_both_shapes("reset and close end every array", function(put) {
  a <- arena(4096)
  views <- with_views(put(a, four))
  arena_reset(a)
  successors <- with_views(put(a, -four))
  for (x in views) expect_unusable(x)
  expect_identical(as_plain(successors[[1]]), -four)
  close(a)
  elsewhere <- put(arena(4096), four)
  for (x in successors) expect_unusable(x)
  expect_identical(as_plain(elsewhere), four)
})

test_both_shapes("arrays that another finalizer brings back are dead", function(put) {
  revived <- NULL
  local({
    holder <- new.env(parent = emptyenv())
    holder$arena <- arena(4096)
    holder$views <- with_views(put(holder$arena, four))
    reg.finalizer(holder, function(e) revived <<- as.list(e))
    rm(holder)
  })
  gc()
  expect_false(arena_is_open(revived$arena))
  expect_silent(close(revived$arena))
  expect_refusal(arena_alloc(revived$arena, 1), "invalidated")
  for (x in revived$views) expect_unusable(x)
})

test_both_shapes("errors and interrupts unwind nested scopes", function(put) {
  skip_on_os("windows")
  a <- arena(4096)
  root <- put(a, four)
  interrupt <- function() {
    tools::pskill(Sys.getpid(), tools::SIGINT)
    Sys.sleep(5)
  }
  for (jump in list(function() stop("boom"), interrupt)) {
    with_scope(a, {
      kept <- put(a, four)
      caught <- tryCatch(
        with_scope(a, {
          middle <- put(a, four)
          with_scope(a, {
            inner <- put(a, four)
            jump()
          })
        }),
        condition = identity
      )
      expect_s3_class(caught, c("error", "interrupt"))
      expect_identical(arena_used(a), 64)
      expect_unusable(middle)
      expect_unusable(inner)
      expect_identical(as_plain(kept + root), 2 * four)
    })
  }
  expect_silent(close(a))
})

test_both_shapes("code run from a native loop cannot take its arena away", function(put) {
  a <- arena(2^20)
  x <- put(a, c(1, 2))
  forever <- vmap(function(v) {
    while (v > 0) v <- v + 0
    v
  }, compile = TRUE)
  refusals <- NULL
  meddle <- function(e) {
    with_scope(a, put(a, four))
    gc()
    refusals <<- list(
      tryCatch(close(a), error = identity), tryCatch(arena_reset(a), error = identity)
    )
  }
  limited <- function() {
    setTimeLimit(elapsed = 0.2)
    on.exit(setTimeLimit())
    forever(x)
  }
  expect_error(withCallingHandlers(limited(), error = meddle), "time limit")
  expect_s3_class(refusals[[1]], "batchwise_error_scope")
  expect_s3_class(refusals[[2]], "batchwise_error_scope")
  expect_identical(arena_used(a), 16)
  expect_silent(close(a))
})

test_both_shapes("an argument that ends the arena is evaluated before the check", function(put) {
  uses <- alist(
    x[end(1)], x[[end(1)]], x[1, drop = end(TRUE)], x[end(1)] <- 0, x[1] <- end(0),
    x[] <- end(four), x[[end(1)]] <- 0, arena_view(x, end(1:2)), x + end(1), end(1) + x,
    copy_into(x, end(four)), axpy(end(1), four, x), axpby(1, four, end(1), x), x %*% end(four),
    matmul_into(x, diag(4), four, beta = end(1)), arena_similar(x, end(2)),
    batch_reshape(x, end(4)), map_into(x, "sqrt", end(four)), arena_copy(a, x, end("single"))
  )
  for (ending in list(close, arena_reset)) {
    for (use in uses) {
      a <- arena(4096)
      x <- put(a, four)
      end <- function(value) {
        ending(a)
        value
      }
      expect_error(eval(use), class = "batchwise_error_invalidated", label = deparse1(use))
    }
  }
})

test_both_shapes("a callback that ends an arena stops the map at that step", function(put) {
  for (ending in list(close, arena_reset)) {
    a <- arena(4096)
    ends_at_two <- function(v) {
      if (v == 2) ending(a)
      v * 10
    }
    dest <- put(arena(4096), numeric(4))
    expect_refusal(map_into(dest, ends_at_two, put(a, four)), "invalidated")
    expect_identical(as_plain(dest), c(10, 20, 0, 0))

    a <- arena(4096)
    expect_refusal(map_into(put(a, four), ends_at_two, four), "invalidated")
    total <- function(x) map_reduce(ends_at_two, "add", x)
    for (map in list(vmap(ends_at_two), lift(ends_at_two), total)) {
      a <- arena(4096)
      expect_refusal(map(put(a, four)), "invalidated")
    }
  }
})

test_both_shapes("a callback that resets and refills the arena is not written over", function(put) {
  a <- arena(4096)
  successor <- NULL
  refill <- function(v) {
    arena_reset(a)
    successor <<- put(a, -four)
    v
  }
  expect_refusal(map_into(put(a, four), refill, four), "invalidated")
  expect_identical(as_plain(successor), -four)
})

test_both_shapes("one dead operand among live ones is found", function(put) {
  a <- arena(4096)
  b <- arena(4096)
  closed <- with_arena(64, function(other) put(other, four))
  dead <- list(with_scope(a, put(a, four)), with_scope(b, put(b, four)), closed)
  uses <- alist(
    x + y, x == y, x %*% y, crossprod(x, y), x[] <- y, x[y], copy_into(x, y), axpy(1, x, y),
    batch_dot(x, y), lift("add")(x, y), vmap(function(p, q) p * q)(x, y), map_into(x, "sqrt", y),
    map_reduce("multiply", "add", x, y), matmul_into(x, diag(4), y)
  )
  with_scope(a, {
    live <- put(a, four)
    for (other in dead) {
      for (use in uses) {
        expect_refusal(eval(use, list(x = live, y = other)), "invalidated")
        expect_refusal(eval(use, list(x = other, y = live)), "invalidated")
      }
    }
    expect_identical(c(arena_used(a), as_plain(live)), c(32, four))
    expect_identical(as_plain(put(b, four) + live), 2 * four)
    expect_identical(c(arena_used(a), arena_used(b)), c(32, 64))
  })
})

test_both_shapes("an empty map touches nothing, even in a closed arena", function(put) {
  a <- arena(64)
  empty <- put(a, numeric())
  full <- put(a, four)
  close(a)
  never <- function(v) stop("called")
  expect_silent(map_into(empty, never, empty))
  expect_silent(map_into(empty, "sqrt", empty))
  expect_silent(map_into(full, never, empty, align = "shortest"))
  expect_silent(map_into(empty, never, full, align = "shortest"))
  expect_refusal(empty + 1, "invalidated")
})

test_both_shapes("overlap reads old values, but a map follows index order", function(put) {
  n <- 20000
  a <- arena(2^22)
  plain <- as.double(seq_len(n))
  for (shift in list(list(2:n, 1:(n - 1)), list(1:(n - 1), 2:n), list(1:n, n:1))) {
    to <- shift[[1]]
    from <- shift[[2]]
    after <- function(action) {
      x <- put(a, plain)
      action(x, arena_view(x, to), arena_view(x, from))
      as_plain(x)
    }
    copied <- replace(plain, to, plain[from])
    expect_identical(after(function(x, dest, src) copy_into(dest, src)), copied)
    expect_identical(after(function(x, dest, src) x[to] <- src), copied)
    expect_identical(
      after(function(x, dest, src) axpy(2, src, dest)),
      replace(plain, to, 2 * plain[from] + plain[to])
    )
    looped <- plain
    for (i in seq_along(to)) looped[to[i]] <- looped[from[i]] + 1
    expect_identical(after(function(x, dest, src) map_into(dest, function(v) v + 1, src)), looped)
    expect_identical(after(function(x, dest, src) map_into(dest, "add", src, 1)), looped)
    arena_reset(a)
  }
  x <- put(a, c(3, 1, 4, 2))
  x[x] <- x
  expect_identical(as_plain(x), four)
})

test_both_shapes("a forked child owns nothing of its parent's", function(put) {
  skip_on_os("windows")
  a <- arena(4096)
  x <- put(a, four)
  arena_uses <- alist(close(a), arena_reset(a), arena_used(a), with_scope(a, 1), put(a, 1))
  uses <- c(element_uses, arena_uses)
  child <- parallel::mccollect(parallel::mcparallel(list(
    classes = lapply(uses, function(use) tryCatch(eval(use), error = function(e) class(e)[[1]])),
    states = c(is_valid(x), arena_is_open(a)),
    own = sum(put(arena(64), four))
  )))[[1]]
  expect_identical(unique(child$classes), list("batchwise_error_ownership"))
  expect_identical(child$states, c(FALSE, FALSE))
  expect_identical(child$own, 10)
  expect_identical(as_plain(x), four)
})

test_both_shapes("a restored arena or array is foreign", function(put) {
  a <- arena(4096)
  x <- put(a, four)
  for (version in 2:3) {
    restored <- unserialize(serialize(list(a = a, x = x), NULL, version = version))
    expect_unusable(restored$x, "ownership")
    expect_refusal(put(restored$a, 1), "ownership")
    expect_refusal(close(restored$a), "ownership")
    expect_output(show(restored$a), "another process")
  }
  expect_identical(as_plain(x), four)
})
