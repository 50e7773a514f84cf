# The loop of tools/torture. A result that differs from the calm one shows an unprotected object.
library(batchwise)
source("tests/testthat/helper-workloads.R")
step <- as.integer(commandArgs(trailingOnly = TRUE))
inputs <- workload_inputs()
invisible(compiler::enableJIT(0))

survives <- function(name) {
  calm <- eval(workloads[[name]], inputs)
  gctorture2(step)
  tortured <- try(eval(workloads[[name]], inputs))
  gctorture2(0)
  identical(tortured, calm)
}
results <- parallel::mclapply(names(workloads), survives, mc.cores = 2, mc.preschedule = FALSE)
failed <- names(workloads)[!vapply(results, isTRUE, NA)]
cat(length(workloads) - length(failed), "of", length(workloads), "survive gctorture\n")
if (length(failed) > 0) stop("These do not: ", toString(failed))
