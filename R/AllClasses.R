#' The classes of batchwise
#'
#' A `Batch` is an array of numbers of one element type, and is a value: changing one never changes
#' a copy. A `Mask` is an array of packed logicals. An `Arena` is a fixed region of memory, and a
#' `ScopedArray` is a reference to an array that lives in one. Their slots are private.
#'
#' @examples
#' x <- big_integer(1:3)
#' is(x, "Batch")
#' is(x > 1, "Mask")
#' @name batchwise-classes
#' @aliases Batch-class Mask-class Arena-class ScopedArray-class StaticScopedArray-class
#' @exportClass Batch Mask Arena ScopedArray StaticScopedArray
NULL

setClass("Batch", slots = c(data = "raw"))
setClass("Mask", contains = "logical")
setClass("Arena", slots = c(handle = "externalptr"))
setClass("ScopedArray", slots = c(handle = "externalptr"))
setClass("StaticScopedArray", contains = "ScopedArray")

setClassUnion("batchwise_plain", c("numeric", "logical", "complex", "array"))
