# Reading and writing text, in nanoseconds for each element, beside gmp and Rmpfr.
library(batchwise)
set.seed(1)
n <- 1e5
whole <- paste0(sample(1e9, n), sample(1e9, n), sample(1e9, n))
decimal <- sprintf("%.17g", rnorm(n))
integers <- big_integer(whole)
floats <- big_float(decimal, 256) / 3
bigz <- as(integers, "bigz")
mpfr <- as(floats, "mpfr")
json <- to_json(integers)

cases <- alist(
  big_integer(whole), gmp::as.bigz(whole),
  as.character(integers), as.character(bigz),
  big_float(decimal, 256), Rmpfr::mpfr(decimal, 256),
  as.character(floats), Rmpfr::formatMpfr(mpfr),
  big_rational(decimal), to_json(integers), from_json(json)
)
for (case in cases) {
  seconds <- min(replicate(3, system.time(eval(case))[["elapsed"]]))
  cat(sprintf("%-28s %8.0f\n", deparse(case), seconds / n * 1e9))
}
