# Logistic regression by iteratively reweighted least squares, in an arena. Each iteration runs in
# a scope, so that its temporaries reuse the same bytes and R's collector never sees them.
library(batchwise)

# `x` is a scoped design matrix, and `y` a scoped vector of zeros and ones, in the arena `a`.
irls <- function(a, x, y, tolerance = 1e-10, max_steps = 25) {
  force(y) # an argument that is first evaluated inside a scope would be allocated in it
  beta <- arena_copy(a, numeric(ncol(x)))
  for (step in seq_len(max_steps)) {
    change <- with_scope(a, {
      old <- arena_clone(beta) # `old <- beta` would be an alias, and the change always 0
      mu <- arena_similar(y)
      matmul_into(mu, x, beta)
      map_into(mu, function(eta) 1 / (1 + exp(-eta)), mu)
      weighted <- arena_similar(x)
      map_into(weighted, function(value, p) value * p * (1 - p), x, mu)
      information <- as_plain(crossprod(x, weighted))
      score <- as_plain(crossprod(x, y - mu))
      axpy(1, solve(information, score), beta)
      max(abs(beta - old))
    })
    if (change < tolerance) {
      return(as_plain(beta))
    }
  }
  stop("The fit did not converge.")
}

logistic_in_arena <- function(x, y) {
  p <- ncol(x)
  with_arena(8 * (2 * length(x) + 3 * length(y) + p^2 + 5 * p), function(a) {
    irls(a, arena_copy(a, x, "double"), arena_copy(a, y, "double"))
  })
}

set.seed(1)
n <- 2000
design <- cbind(1, matrix(rnorm(n * 3), n))
outcome <- rbinom(n, 1, plogis(design %*% c(-0.5, 1, -1, 0.25)))
reference <- glm(outcome ~ design - 1, family = binomial, control = list(epsilon = 1e-12))
stopifnot(all.equal(logistic_in_arena(design, outcome), unname(coef(reference)), tolerance = 1e-9))
