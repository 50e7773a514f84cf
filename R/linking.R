#' Using batchwise from C
#'
#' Another package can add an elementwise kernel written in C or C++, and work on the elements of a
#' batch or scoped array without copying them. Put batchwise in both `LinkingTo` and `Imports`,
#' import something from it in `NAMESPACE`, and include `<batchwise.h>`, whose comments are the
#' reference. `BATCHWISE_API_VERSION` is the header's version and `batchwise_api_version()` the
#' loaded package's. Later versions only add to the interface.
#'
#' @section Adding a kernel:
#' ```c
#' static size_t hypotenuse(size_t count, void *out, const void *const *in) {
#'   const double *x = in[0], *y = in[1];
#'   double *result = out;
#'   for (size_t i = 0; i < count; i++) result[i] = hypot(x[i], y[i]);
#'   return count;
#' }
#'
#' batchwise_register_kernel("my_hypotenuse", 2, BATCHWISE_DOUBLE, BATCHWISE_DOUBLE, hypotenuse);
#' ```
#'
#' `vmap("my_hypotenuse")` and `lift("my_hypotenuse")` then run it on every core, with broadcasting
#' and conversion of the operands, and [kernels()] lists it. Its arguments are `x1`, `x2` and so on.
#' A loop must not call R, and must handle NA itself. Returning less than `count` raises a domain
#' error at that element.
#'
#' Register kernels in `R_init_<package>()`, and call `batchwise_unregister_kernel()` before the
#' library is unloaded. All packages share one table, and a name that is taken is an error, so begin
#' names with your package's.
#'
#' @section Borrowing an array:
#' `batchwise_borrow(x, access, callback, data)` checks `x` and calls `callback(view, data)`. The
#' `batchwise_view_*()` functions give the view's type, rank, length, extents, strides and first
#' element. Any array of a machine type can be borrowed with `BATCHWISE_READ`, and a scoped array
#' with `BATCHWISE_WRITE`. The callback may call R and raise errors. Its arena cannot be closed or
#' reset until it ends; after that, the view and its pointers must not be used.
#'
#' @examples
#' # The header, and a small package that uses all of it
#' system.file("include", "batchwise.h", package = "batchwise")
#' list.files(system.file("examples", "linking", package = "batchwise"), recursive = TRUE)
#' @name batchwise-c
NULL
