# The trace of a matrix of doubles: plain, a batch or a scoped array.
diagonal_sum <- function(x) .Call(ffi_diagonal_sum, x)

# Fills a scoped vector of doubles, in place, with one call of `generator()` for each element.
fill_from <- function(x, generator) invisible(.Call(ffi_fill_from, x, generator))

.onUnload <- function(libpath) library.dynam.unload("linking", libpath)
