# Writes inst/extdata/associations.csv: simulated results of an association study so large that some
# p-values are too small for a double.
library(batchwise)
set.seed(7)
count <- 400
position <- sort(sample(1e6, count))
peak <- function(at, height) height * exp(-abs(position - at) / 2.5e4) * runif(count, 0.6, 1)
z <- round(rnorm(count) + peak(2.5e5, 75) - peak(7e5, 52), 2)
p <- vapply(as.list(2 * pnorm(-abs(big_rational(z, decimal = TRUE)))), format, "", digits = 4)
writeLines(c(
  "# Simulated data: no real study or variant is described here.", "variant,position,z,p",
  sprintf("v%03d,%d,%.2f,%s", seq_len(count), position, z, p)
), "inst/extdata/associations.csv")
