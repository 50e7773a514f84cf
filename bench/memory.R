# Time and peak memory of a fused map, each size in a new process; and what it gains to release big
# numbers on the threads that made them. Peak memory is read from /proc, so this needs Linux.
library(batchwise)

fused_map <- function(n) {
  library(batchwise)
  peak <- function() {
    as.double(gsub("\\D", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE))) * 1024
  }
  g <- vmap(function(a, b) if (a > b) a * a + b else 2 * a + 3 * b - a * b)
  g(runif(1e5), runif(1e5))
  x <- runif(n)
  y <- runif(n)
  before <- peak()
  nanoseconds <- function() {
    gc()
    start <- Sys.time()
    g(x, y)
    as.double(Sys.time() - start, units = "secs") / n * 1e9
  }
  first <- nanoseconds()
  bytes <- (peak() - before) / n
  later <- stats::median(replicate(5, nanoseconds()))
  c(elements = n, first_ns = first, later_ns = later, bytes_each = bytes)
}

in_new_process <- function(n) {
  node <- parallel::makeCluster(1)
  on.exit(parallel::stopCluster(node))
  parallel::clusterCall(node, fused_map, n)[[1]]
}
print(signif(t(vapply(10^(6:8), in_new_process, numeric(4))), 3))

# With one thread allowed, the caller releases everything.
x <- big_integer(seq_len(1e6)) * big_integer("1e70")
threads <- get_num_threads()
release <- function(releasing) {
  set_num_threads(threads)
  result <- x * x
  gc()
  idle <- system.time(gc(), gcFirst = FALSE)[["elapsed"]]
  set_num_threads(releasing)
  rm(result)
  (system.time(gc(), gcFirst = FALSE)[["elapsed"]] - idle) / length(x) * 1e9
}
rounds <- replicate(15, c(by_owners = release(threads), by_caller = release(1)))
cat("Releasing 500-bit integers, ns each:\n")
print(apply(rounds, 1, stats::median))
