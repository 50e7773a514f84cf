library(batchwise)

milliseconds <- function(code) 1000 * system.time(code)[["elapsed"]]

cat("1. One closure on doubles and on exact numbers\n")
cat("   Which earthquakes near Fiji struck within half a degree of each other?\n")
is_near <- function(lat, long, other_lat, other_long) {
  north <- lat - other_lat
  east <- long - other_long
  if (abs(north) > 0.5) FALSE else north^2 + east^2 <= 0.25
}
pairs <- combn(nrow(quakes), 2)
places <- function(lat, long) {
  list(lat[pairs[1, ]], long[pairs[1, ]], lat[pairs[2, ]], long[pairs[2, ]])
}
doubles <- places(quakes$lat, quakes$long)
exact <- places(big_rational(quakes$lat, decimal = TRUE), big_rational(quakes$long, decimal = TRUE))
show_run <- function(label, run, arguments) {
  time <- milliseconds(near <- do.call(run, arguments))
  cat(sprintf("   %-20s %5d of %d pairs in %4.0f ms\n", label, sum(near), length(near), time))
}
show_run("mapply, doubles", function(...) mapply(is_near, ...), doubles)
show_run("vmap, doubles", vmap(is_near), doubles)
show_run("vmap, rationals", vmap(is_near), exact)
cat("   Doubles misjudge pairs that are exactly half a degree apart.\n")

cat("\n2. A p-value below the smallest double: 2 * pnorm(-45)\n")
cat("   doubles:  ", 2 * pnorm(-45), "\n")
cat("   big_float:", format(2 * pnorm(big_float(-45)), digits = 16), "\n")

cat("\n3. A formula that cancels: the density of a sum of 60 uniforms, at 45\n")
irwin_hall <- function(x, n) {
  k <- 0:floor(x)
  sum((-1)^k * choose(n, k) * (x - k)^(n - 1)) / factorial(n - 1)
}
cat("   doubles:  ", irwin_hall(45, 60), "\n")
cat("   certify():", format(certify(irwin_hall)(45, 60), digits = 16), "\n")
