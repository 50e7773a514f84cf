library(testthat)
library(batchwise)

test_check("batchwise")
