# Random closures, and a comparison of their compiled form with R's interpreter.
#
# Closure number n comes from set.seed(n) alone. BATCHWISE_SEED is the first number that is tried,
# and BATCHWISE_EFFORT multiplies how many are.
closure_seeds <- function(count) {
  first <- as.integer(Sys.getenv("BATCHWISE_SEED", "1"))
  first - 1L + seq_len(count * as.numeric(Sys.getenv("BATCHWISE_EFFORT", "1")))
}

one_of <- function(x) x[[sample.int(length(x), 1L)]]

# A grammar has a list of templates for each kind of phrase, where a kind's name stands for another
# phrase. The templates of `<kind>0` are used at the leaves.
phrase <- function(grammar, kind, depth) {
  is_leaf <- depth <= 0L || runif(1) < 0.1
  expand <- function(code) {
    if (is.name(code) && as.character(code) %in% names(grammar)) {
      return(phrase(grammar, as.character(code), depth - 1L))
    }
    if (is.call(code)) as.call(lapply(code, expand)) else code
  }
  leaves <- grammar[[paste0(kind, "0")]]
  expand(one_of(if (is_leaf && !is.null(leaves)) leaves else grammar[[kind]]))
}

extend_grammar <- function(grammar, ...) {
  more <- list(...)
  for (kind in names(more)) grammar[[kind]] <- c(grammar[[kind]], more[[kind]])
  grammar
}

# nolint start
# S is a scalar, L a condition, V a vector, I an index, N a count, and DO a statement.
control_grammar <- list(
  VAR = alist(a, b, x, y),
  S0 = alist(x, y, x, y, a, b, k, late),
  S = alist(
    S + S, S - S, S * S, -S, abs(S), min(S, S), max(S, S, S), if (L) S else S, if (L) S else S,
    twice(S), either(L, S, S), either(no = S, L, S), clamp(S), clamp(S, hi = S), climb(S),
    (function(p, q = p * a) if (L) q else p)(S), list(p = S, q = S)$q, pmin(S, S), pmax(S, S)
  ),
  L0 = alist(x > y, a < b, x > 0L, y <= 1L, is.na(x)),
  L = alist(S < S, S >= S, S == S, S != S, L && L, L || L, !L, L & L, isTRUE(L), is.na(S),
    is.finite(S)),
  N = alist(0L, 1L, 2L, 3, n, n, n + 1L),
  DO0 = alist(VAR <- S, a <- a + S),
  DO = alist(
    VAR <- S, VAR <- S, if (L) DO, if (L) DO else DO, if (L) VAR <- S else VAR <- S, { DO; DO },
    for (i in seq_len(N)) { DO; TURN; DO }, for (i in N:N) { TURN; a <- a + i; DO },
    { j <- 0L; while ((j <- j + 1L) < 4L && L) { a <- S; LEAVE } },
    { j <- n; repeat { j <- j - 1L; if (j < 0L) break; LEAVE; b <- S } },
    if (L && L) return(RESULT), if (L && L && L) stop("no"), if (L && L) stopifnot(L)
  ),
  LEAVE = alist(if (L) break, if (L) next, if (L) return(RESULT), if (L) { VAR <- S; next }),
  TURN = alist(LEAVE, LEAVE, DO),
  RESULT = alist(list(S0, a, b, S))
)

scalar_grammar <- extend_grammar(
  control_grammar,
  S0 = alist(0, 1, 2L, 0.5, -3, TRUE, n),
  S = alist(
    S / S, S^S, S^2, S %% S, S %/% S, sqrt(S), exp(S), log(S), floor(S), round(S), round(S, N),
    sign(S),
    sin(S), log1p(S), as.integer(S), as.numeric(S), ifelse(L, S, S), L, sum(S, S, S), prod(S, S, S),
    max(S, S, na.rm = TRUE), pmin(S, S, na.rm = TRUE), gamma(S), atan2(S, S), choose(S, N),
    pnorm(S),
    dnorm(S, sd = S, log = TRUE), log(S, base = S), signif(S, 2), trunc(S), S + NA
  ),
  L = alist(S, xor(L, L), L | L)
)

# Short, cheap arms, which the compiler runs on every lane and then selects from.
branch_grammar <- list(
  VAR = alist(a, b, x, y),
  S0 = alist(x, y, a, b, k, 1, 0.5, n),
  S = alist(S0, S0, S + S, S - S0, S0 * S, S^2, -S, abs(S), max(S, S0), if (L) S else S),
  L = alist(S0 < S0, S0 > S, S0 <= 1, n > 1L, L && L, L || L),
  L0 = alist(x < y, a > b, b < 1, n != 2L),
  DO0 = alist(VAR <- S0, VAR <- VAR),
  DO = alist(
    if (L) DO, if (L) DO else DO, if (L) DO else DO, { DO; DO }, { DO; DO; DO }, VAR <- S,
    VAR <- S0,
    if (L) { held <- a; a <- b; b <- held }, if (x > 0) VAR <- sqrt(x), if (L) n <- n - 1L,
    for (i in 1:3) { DO; if (L) next; DO }
  ),
  RESULT = alist(list(a, b, x, y, n), a + S)
)

vector_phrases <- list(
  V0 = alist(u, u, v, v, w),
  V = alist(
    V + S, S * V, u - V, V * w, abs(V), rev(V), sort(V), sort(V, decreasing = TRUE), cumsum(V),
    cumprod(V), diff(V), diff(V, lag = 2), diff(V, differences = 2), V[-1], V[-I], V[seq_len(N)],
    u[u > S], v[!is.na(v)], c(V, S), c(S, S), c(p = S, q = S), rep(V, N), rep(S, times = N),
    rep(V, each = 2), rep(c(S, S), c(n, 2)), range(V), if (L) V else V, pmax(V, S), head(V, N),
    tail(V, N), head(V, -1), tail(V, -N), V[N:N], cummax(V)
  ),
  I = alist(1, 2L, n + 1L, n, which.max(u), length(v)),
  S = alist(
    sum(V), mean(V), min(V), max(V), V[I], V[[I]], median(V), var(V), prod(V), sum(V, na.rm = TRUE),
    mean(V, na.rm = TRUE), max(V, na.rm = TRUE), median(V, na.rm = TRUE), sum(V, V), sd(V),
    var(V, na.rm = TRUE), sum(V), mean(V), V[I]
  ),
  L = alist(any(V > S), all(V < S, na.rm = TRUE), anyNA(V), length(V) > N, which.min(V) == N),
  DO = alist(
    v <- V, v <- V, v[I] <- S, v[v < S] <- S, v[-1] <- S, v[] <- S, v[1:2] <- c(S, S), u[I] <- S,
    for (i in seq_along(v)) { v[i] <- v[i] + S; LEAVE }, v <- c(v, S), v[length(v) + 1L] <- S
  ),
  RESULT = alist(list(sum(v), u, length(v), v[1]), list(a, b, S, u))
)

vector_grammar <- extend_grammar(
  do.call(extend_grammar, c(list(scalar_grammar), vector_phrases)),
  V = alist(
    seq_len(N), N:N, numeric(N), V > S, V / S, sqrt(V), as.integer(V), ifelse(u > S, u, S),
    order(V),
    which(V > S), seq(N, N), seq(N), seq(N, 5, by = 0.7), seq(N, 6L, 2L), seq(4, N, by = -1L),
    V[c(TRUE, FALSE)], V[V],
    rep(V, length.out = N), rep_len(V, N)
  ),
  DO = alist(for (e in V) { a <- a + e; LEAVE })
)

# R itself can't start c() or a replacement from a plain number and end with a big one, so every
# value here is big.
big_grammar <- extend_grammar(
  do.call(extend_grammar, c(list(control_grammar), vector_phrases)),
  S = alist(
    S / S, S + 1L, 2L * S, S^2L, sqrt(S), floor(S), S %% S, S - "3", S + S, S * S,
    S * sum(V > S), big_float(S, 70), ball(S, abs(S)), big_rational(n, 3L),
    big_float(n / 10, decimal = TRUE),
    Im(big_complex(S, S))
  ),
  L = alist(S < "0.5")
)

closure_helpers <- list(
  twice = function(p) p + p,
  either = function(test, yes, no) if (test) yes else no,
  clamp = function(p, lo = -hi, hi = abs(p) - 1L) {
    if (p < lo) return(lo)
    if (p > hi) hi else p
  },
  climb = function(p, by = p) {
    for (step in 1:3) {
      if (is.na(p) || p > 2L) break
      p <- p + 1L
      p <- p + by
    }
    p
  }
)
# nolint end

random_closure <- function(grammar, captured) {
  grammar$RESULT <- list(one_of(grammar$RESULT))
  depths <- sample(2:4, sample(3L, 1L), replace = TRUE, prob = 3:1)
  steps <- lapply(depths, function(depth) phrase(grammar, "DO", depth))
  start <- expression(a <- y, b <- k, v <- u)
  code <- as.call(c(as.name("{"), as.list(start), steps, phrase(grammar, "RESULT", 4L)))
  home <- list2env(c(closure_helpers, captured), parent = globalenv())
  as.function(c(alist(x = , y = , n = , u = , late = a - x), code), home) # nolint
}

random_numbers <- function(count, type, odd = 0.1) {
  usual <- switch(type,
    double = ifelse(runif(count) < 0.4, sample(-3:4, count, TRUE), rnorm(count, sd = 2)),
    integer = sample(-3:6, count, TRUE),
    logical = runif(count) < 0.5
  )
  specials <- switch(type,
    double = c(NA, NaN, Inf, -Inf, 0, -1 / Inf, 1e308, 5e-324, 2^53),
    integer = c(NA, 0L, 50000L, .Machine$integer.max),
    logical = NA
  )
  ifelse(runif(count) < odd, specials[sample.int(length(specials), count, TRUE)], usual)
}

# All that can be seen of a call. NA and NaN are not told apart, since R leaves open which of them
# wins where the two meet.
outcome_of <- function(code) {
  warned <- character()
  settle <- function(x) {
    if (is.list(x)) {
      return(lapply(x, settle))
    }
    if (isS4(x) && element_type(x) %in% big_types) {
      bits <- if (element_type(x) %in% big_types[-(1:2)]) precision_bits(x)[!is.na(x)]
      return(list(element_type(x), dim(x), dimnames(x), names(x), as.character(x), bits))
    }
    if (is.double(x)) x[is.na(x)] <- NA
    x
  }
  value <- withCallingHandlers(
    tryCatch(settle(code), error = function(e) {
      structure(list(class(e), conditionMessage(e), e$index), class = "failure")
    }),
    warning = function(w) {
      warned <<- union(warned, conditionMessage(w))
      invokeRestart("muffleWarning")
    }
  )
  list(value = value, warnings = if (!inherits(value, "failure")) sort(warned))
}

same_outcome <- function(a, b) identical(a, b, num.eq = FALSE)

rows_of <- function(arguments, at) {
  lapply(arguments, function(x) if (is.null(dim(x))) x[at] else x[at, , drop = FALSE])
}

# One failing element would hide all the others, and one warning would hide a false one. So the
# elements are also run in groups that behave alike, and then many times over on several threads.
# Gives NULL if the closure was declined, and otherwise a description of each difference.
compiled_differences <- function(f, arguments) {
  compiled <- vmap(f)
  if (do.call(execution_plan, c(compiled, arguments))$path != "compiled") {
    return(NULL)
  }
  run <- function(g, at) outcome_of(do.call(g, rows_of(arguments, at)))
  interpreted <- vmap(f, compile = FALSE)
  everything <- seq_along(arguments$n)
  each <- lapply(everything, function(i) run(interpreted, c(i, i)))
  fine <- which(!vapply(each, function(one) inherits(one$value, "failure"), NA))
  quiet <- fine[lengths(lapply(each[fine], `[[`, "warnings")) == 0L]
  groups <- c(list(everything, fine, quiet), split(fine, seq_along(fine) %% 5L))
  differences <- character()
  for (at in unique(groups[lengths(groups) > 1L])) {
    if (!same_outcome(run(compiled, at), run(interpreted, at))) {
      differences <- c(differences, paste("elements", deparse1(at)))
    }
  }
  if (length(quiet) > 1L) {
    many <- sample(quiet, if (isS4(arguments$x)) 80L else 700L, TRUE)
    expected <- run(interpreted, many)
    threads <- one_of(c(1L, 2L, 7L))
    if (!same_outcome(with_threads(threads, run(compiled, many)), expected)) {
      differences <- c(differences, paste("many elements on", threads, "threads"))
    }
  }
  differences
}

random_case <- function(seed, grammar, big = FALSE) {
  set.seed(seed)
  count <- if (big) 12L else 40L
  odd <- one_of(c(0, 0.03, 0.2))
  numbers <- function(count) {
    if (!big) {
      return(random_numbers(count, one_of(c("double", "double", "integer", "logical")), odd))
    }
    whole <- ifelse(runif(count) < odd / 2, NA, sample(-9:20, count, TRUE))
    switch(one_of(types),
      big_integer = big_integer(whole),
      big_rational = big_rational(whole, 6L),
      big_float = big_float(whole, bits) / 7L,
      ball = ball(whole, precision = bits) / 4L
    )
  }
  types <- sample(c("big_integer", "big_rational", "big_float", "ball"), sample(2L, 1L), TRUE, 4:1)
  bits <- one_of(c(40L, 128L, 200L))
  width <- one_of(c(4L, 4L, 4L, 1L, 9L, if (!big) 130L))
  u <- numbers(width * count)
  dim(u) <- c(count, width)
  if (runif(1) < 0.2) dimnames(u) <- list(NULL, paste0("u", seq_len(width)))
  list(
    f = random_closure(grammar, list(k = numbers(1L), w = numbers(width))),
    arguments = list(x = numbers(count), y = numbers(count), n = sample(0:4, count, TRUE), u = u)
  )
}

expect_closures_agree <- function(seeds, grammar, big = FALSE) {
  # R's bytecode has its own arithmetic for a few scalar cases.
  jit <- compiler::enableJIT(0)
  on.exit(compiler::enableJIT(jit))
  declined <- 0
  for (seed in seeds) {
    case <- random_case(seed, grammar, big)
    differences <- compiled_differences(case$f, case$arguments)
    declined <- declined + is.null(differences)
    expect(
      length(differences) == 0L,
      paste(c(paste("Seed", seed, "differs in"), differences, deparse(case$f)), collapse = "\n")
    )
  }
  expect_lt(declined, 0.1 * length(seeds) + 1)
}

# Compiles `f` or fails, and compares everything with R's own run of it.
expect_compiled_as_r <- function(f, ..., in_axes = 1) {
  compiled <- outcome_of(vmap(f, in_axes, compile = TRUE)(...))
  interpreted <- outcome_of(vmap(f, in_axes, compile = FALSE)(...))
  expect(
    same_outcome(compiled, interpreted),
    paste(deparse1(f), "gives", deparse1(compiled), "but R gives", deparse1(interpreted))
  )
}

# The same for each expression in `r`, on the rows of `x`.
expect_rows_as_r <- function(expressions, x, home = parent.frame()) {
  for (code in expressions) {
    expect_compiled_as_r(as.function(c(alist(r = ), code), home), x) # nolint
  }
}
