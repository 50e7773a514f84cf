# Runs the test files whose names match the first argument against the installed batchwise, and ends
# with a count of the tests.
Sys.setenv(NOT_CRAN = "true")
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = commandArgs(trailingOnly = TRUE)[1], reporter = "summary", stop_on_failure = FALSE,
  package = "batchwise", load_package = "installed"
))
seconds <- utils::head(sort(tapply(results$real, results$file, sum), decreasing = TRUE), 5)
cat("Slowest: ", toString(sprintf("%s %.0f s", names(seconds), seconds)), "\n", sep = "")

# An error that is not a test's last result is missing from testthat's own `error` column.
is_broken <- function(result) inherits(result, c("expectation_failure", "expectation_error"))
failed <- results$error | vapply(results$result, function(all) any(vapply(all, is_broken, NA)), NA)
skipped <- results$skipped & !failed
if (any(skipped)) cat(sum(skipped), "skipped\n")
cat(sprintf("%d passed, %d failed\n", sum(!failed & !skipped), sum(failed)))
quit(status = any(failed) || all(skipped))
