# What the closure reader compiles in place of functions that R writes in other ways. Each model
# must do what its original does, for every argument that it accepts; a call with any other argument
# is declined. A name that starts with a dot is a routine in src/program/, or else a kernel.
models <- list(
  length = function(x) .length(x),
  is.null = function(x) .is_null(x),
  invisible = function(x = NULL) x,
  identity = function(x) x,
  force = function(x) x,
  unname = function(obj) if (.is_scalar(obj)) .bare(obj) else .bare(.without_ends(obj, 0L, 0L)),
  as.vector = function(x) .bare(x),
  isTRUE = function(x) .is_logical(x) && length(x) == 1L && !is.na(x) && x,
  isFALSE = function(x) .is_logical(x) && length(x) == 1L && !is.na(x) && !x,
  anyNA = function(x) any(is.na(x)),
  ifelse = function(test, yes, no) {
    test <- test != 0L
    if (.is_scalar(test)) {
      if (is.na(test)) NA else if (test) .bare(yes[1L]) else .bare(no[1L])
    } else {
      some_yes <- any(test, na.rm = TRUE)
      some_no <- !all(test, na.rm = TRUE)
      if (some_yes && some_no) {
        .ifelse(test, .bare(yes), .bare(no))
      } else if (some_yes) {
        .ifelse(test, .as_long_as(yes, test), NA)
      } else if (some_no) {
        .ifelse(test, NA, .as_long_as(no, test))
      } else {
        test
      }
    }
  },

  # Building vectors
  `:` = function(from, to) .range(from, to),
  seq_len = function(length.out) .seq_len(length.out),
  seq_along = function(along.with) .seq_len(length(along.with)),
  numeric = function(length = 0L) .rep(0, 1L, .count(length), 1L),
  double = function(length = 0L) .rep(0, 1L, .count(length), 1L),
  integer = function(length = 0L) .rep(0L, 1L, .count(length), 1L),
  logical = function(length = 0L) .rep(FALSE, 1L, .count(length), 1L),
  rep = function(x, times = 1L, length.out = NA, each = 1L) .rep(x, times, length.out, each),
  rev = function(x) .rev(x),
  diff = function(x, lag = 1L) {
    if (lag < 1L) stop()
    .without_ends(x, lag, 0L) - .without_ends(x, 0L, lag)
  },
  which = function(x) .which(x),

  # Reductions
  sum = function(..., na.rm = FALSE) .sum(..., na.rm),
  prod = function(..., na.rm = FALSE) .prod(..., na.rm),
  max = function(..., na.rm = FALSE) .max(..., na.rm),
  min = function(..., na.rm = FALSE) .min(..., na.rm),
  any = function(..., na.rm = FALSE) .any(..., na.rm),
  all = function(..., na.rm = FALSE) .all(..., na.rm),
  range = function(..., na.rm = FALSE) c(.min(..., na.rm), .max(..., na.rm)),
  mean = function(x, ..., na.rm = FALSE) .mean(x, ..., na.rm),
  var = function(x, ..., na.rm = FALSE) .var(x, ..., na.rm),
  sd = function(x, na.rm = FALSE) .sd(x, na.rm),
  which.max = function(x) .which_max(x, TRUE),
  which.min = function(x) .which_min(x, TRUE),
  cumsum = function(x) .cumsum(x),
  cumprod = function(x) .cumprod(x),
  cummax = function(x) .cummax(x),
  cummin = function(x) .cummin(x),

  # Order
  sort = function(x, decreasing = FALSE) .sort(x, decreasing),
  order = function(..., decreasing = FALSE) .order(..., decreasing),
  median = function(x, na.rm = FALSE) {
    middle <- .middle(x, na.rm)
    if (length(middle) == 1L) middle[[1L]] else mean(middle)
  },

  # Matrices
  nrow = function(x) .nrow(x),
  ncol = function(x) .ncol(x),
  drop = function(x) .drop(x),
  t = function(x) .t(x),
  `%*%` = function(x, y) .product(x, y),
  crossprod = function(x, y = x) .product(.t(x), y)
)

# Every function that the reader knows by sight, named as it knows it: R's own, and ours, whether
# they wrap those or not.
known_functions <- function(names) {
  names <- unique(c(names, names(models)))
  homes <- list(baseenv(), asNamespace("stats"), topenv())
  found <- lapply(homes, function(home) mget(names, home, "function", list(NULL)))
  functions <- Filter(Negate(is.null), do.call(c, found))
  list(functions, models[names(functions)])
}

# Why a closure was declined, quoting the code, or the function's body when no one call is at fault.
quote_reason <- function(code, reason) {
  if (is.function(code) && !is.primitive(code)) code <- body(code)
  text <- gsub("\\s+", " ", deparse1(code))
  if (nchar(text) > 70L) text <- paste0(substr(text, 1L, 67L), "...")
  paste0("`", text, "` ", reason)
}
