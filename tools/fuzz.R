# The loop of tools/fuzz. The mutations and the rules are in tests/testthat/helper-parsers.R.
library(batchwise)
invisible(testthat::source_test_helpers("tests/testthat", globalenv()))
arguments <- commandArgs(trailingOnly = TRUE)
target <- fuzz_target(arguments[1])
deadline <- Sys.time() + as.numeric(arguments[2])
set.seed(as.integer(arguments[3]))

findings <- list()
tried <- 0
while (Sys.time() < deadline) {
  found <- fuzz(target, 2000, before = function(bytes) writeBin(bytes, ".build/fuzz-input"))
  findings[names(found)] <- found
  tried <- tried + 2000
}
for (rule in names(findings)) {
  bytes <- findings[[rule]]
  cat(rule, "\n ", if (arguments[1] == "saved") bytes else deparse(as_fuzzed_text(bytes)), "\n")
}
cat(sprintf("Seed %s: %.0f inputs, %d findings\n", arguments[3], tried, length(findings)))
quit(status = length(findings) > 0)
