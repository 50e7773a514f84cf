# What containers cost: microseconds for one small operation, and then nanoseconds for each element
# at two sizes, which should be about equal.
library(batchwise)

seconds <- function(work, times) {
  definition <- bquote(function() for (i in seq_len(.(times))) .(work))
  loop <- compiler::cmpfun(eval(definition, globalenv()))
  min(replicate(3, system.time(loop())[["elapsed"]])) / times
}

long <- big_integer(seq_len(1e6))
square <- batch_reshape(long + 0, c(1000, 1000))
one <- long[7]
small <- alist(
  one * one, long[i], long[i] <<- one, c(one, one), rev(long), long[-1], t(square),
  square[1:2, 1:8] <<- square[2:1, 1:8]
)
for (case in small) cat(sprintf("%-44s %8.1f\n", deparse(case), 1e6 * seconds(case, 10000)))

whole <- alist(
  big_float(text), format(x), sort(x), unique(x), match(x, x), serialize(x + 0, NULL),
  length(unserialize(saved)), to_json(x), from_json(json), x[shuffled], data.frame(x)
)
set.seed(1)
table <- NULL
for (n in c(1e5, 1e6)) {
  text <- sprintf("%.17g", runif(n))
  x <- big_float(text)
  saved <- serialize(x, NULL)
  json <- to_json(x)
  shuffled <- sample(n)
  table <- cbind(table, vapply(whole, seconds, 0, times = 1) / n * 1e9)
}
dimnames(table) <- list(vapply(whole, deparse, ""), c("n = 1e5", "n = 1e6"))
print(round(table))
