# The mean seconds of a call, over enough calls to take a fifth of a second. The collector's time
# is part of the cost, so nothing is done to avoid it beyond starting clean.
seconds_each <- function(work) {
  gc()
  times <- 1
  repeat {
    start <- Sys.time()
    for (i in seq_len(times)) work()
    taken <- as.double(Sys.time() - start, units = "secs")
    if (taken >= 0.2) {
      return(taken / times)
    }
    times <- ceiling(times * min(10, 0.25 / taken))
  }
}

# One way to do a piece of work. `read` turns its result into doubles, and is not timed.
way <- function(code, read = as.double) {
  work <- compiler::cmpfun(eval(bquote(function() .(substitute(code))), parent.frame()))
  list(answer = function() read(work()), seconds = function() seconds_each(work))
}

on_one_thread <- function(threaded) {
  list(seconds = function() {
    before <- set_num_threads(1)
    on.exit(set_num_threads(before))
    threaded$seconds()
  })
}
