#' Base functions that also take batches
#'
#' R does not dispatch on these functions, so batchwise exports a wrapper for each. With a `Batch`,
#' `Mask` or `ScopedArray` among its arguments, a wrapper does what the base function would do for a
#' plain array. Otherwise it passes the call, unchanged, to the next function of that name on the
#' search path, so other packages' versions keep working.
#'
#' A package attached later, such as gmp or Rmpfr, can mask the wrappers in turn. Attach batchwise
#' last, or write `batchwise::outer()`. Code inside other packages does not see the wrappers.
#'
#' @examples
#' pmax(big_integer(c(-5, 7)), 0)
#' pmax(c(-5, 7), 0)
#' @name batchwise-wrappers
#' @eval c("@aliases", names(wrappers))
#' @evalNamespace sprintf("export(\"%s\")", names(wrappers))
NULL

# The functions that are wrapped, each with its package. `wrapped_<name>()` does the work for our
# objects, with "%in%" spelled "in". If there is a `wants_<name>()`, it decides when to call that,
# for a function that must not force all its arguments.
wrappers <- c(
  # Elementwise
  atan2 = "base", beta = "base", choose = "base", factorial = "base", ifelse = "base",
  lbeta = "base", lchoose = "base", lfactorial = "base", pmax = "base", pmin = "base",
  psigamma = "base",

  # Vectors and arrays
  match = "base", "%in%" = "base", rank = "base", outer = "base", apply = "base", diag = "base",
  drop = "base",

  # Reductions
  var = "stats", sd = "stats", rowSums = "base", colSums = "base", rowMeans = "base",
  colMeans = "base", which.min = "base", which.max = "base",

  # Matrices
  crossprod = "base", tcrossprod = "base", det = "base", solve = "base",

  # Statistics
  dnorm = "stats", pnorm = "stats", qnorm = "stats", dlogis = "stats", plogis = "stats",
  qlogis = "stats", dt = "stats", pt = "stats", qt = "stats", dchisq = "stats", pchisq = "stats",
  qchisq = "stats", df = "stats", pf = "stats", dgamma = "stats", pgamma = "stats",
  dbeta = "stats", pbeta = "stats", dbinom = "stats", pbinom = "stats", dpois = "stats",
  ppois = "stats", dhyper = "stats", phyper = "stats", cov = "stats", cor = "stats",
  weighted.mean = "stats", p.adjust = "stats", tapply = "base"
)

attached <- new.env(parent = emptyenv())

# Whether any argument is a Batch, a Mask or a ScopedArray.
any_ours <- function(...) .Call(ffi_any_ours, environment(), ...length())

# The function that `name` would mean if batchwise were not attached, or `otherwise`.
next_definition <- function(name, otherwise = NULL) {
  if (is.null(attached$package)) {
    return(otherwise)
  }
  get0(name, parent.env(attached$package), mode = "function", ifnotfound = otherwise)
}

# A function that calls `f` as `name` from a frame inside `caller`, so that match.fun(), S3 dispatch
# and error messages find what they would in a direct call.
called_from <- function(f, name, caller) {
  between <- new.env(hash = FALSE, parent = caller)
  between[[name]] <- f
  as.function.default(c(alist(... = ), call(name, quote(...))), between) # nolint
}

make_wrapper <- function(name, package, namespace = topenv()) {
  stem <- gsub("%", "", name, fixed = TRUE)
  delayedAssign("ours", namespace[[paste0("wrapped_", stem)]])
  delayedAssign("wanted", get0(paste0("wants_", stem), namespace, ifnotfound = any_ours))
  delayedAssign("original", getExportedValue(package, name))
  function(...) {
    f <- if (wanted(...)) ours else next_definition(name, original)
    called_from(f, name, parent.frame())(...)
  }
}
