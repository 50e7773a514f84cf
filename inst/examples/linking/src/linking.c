#define R_NO_REMAP
#include <batchwise.h>
#include <math.h>

/* A kernel with a loop for doubles and one for singles. */

static size_t hypotenuse_double(size_t count, void *out, const void *const *in) {
  const double *x = in[0], *y = in[1];
  double *result = out;
  for (size_t i = 0; i < count; i++) result[i] = hypot(x[i], y[i]);
  return count;
}

static size_t hypotenuse_single(size_t count, void *out, const void *const *in) {
  const float *x = in[0], *y = in[1];
  float *result = out;
  for (size_t i = 0; i < count; i++) result[i] = hypotf(x[i], y[i]);
  return count;
}

/* A kernel that can fail: it stops at the first element that has no value. */
static size_t digit_count(size_t count, void *out, const void *const *in) {
  const int *x = in[0];
  int *result = out;
  for (size_t i = 0; i < count; i++) {
    if (x[i] == NA_INTEGER)
      result[i] = NA_INTEGER;
    else if (x[i] > 0)
      result[i] = 1 + (int)log10(x[i]);
    else
      return i;
  }
  return count;
}

/* Borrowing to read. A view can be transposed or reversed, so follow its strides. */

static void expect_doubles(const batchwise_view *view, int rank) {
  if (batchwise_view_type(view) != BATCHWISE_DOUBLE || batchwise_view_rank(view) != rank)
    Rf_error("`x` must hold doubles and have rank %d.", rank);
}

static SEXP diagonal_sum(const batchwise_view *view, void *unused) {
  (void)unused;
  expect_doubles(view, 2);
  const double *cells = batchwise_view_data(view);
  const size_t rows = batchwise_view_extent(view, 0), columns = batchwise_view_extent(view, 1);
  const ptrdiff_t step = batchwise_view_stride(view, 0) + batchwise_view_stride(view, 1);
  double sum = 0;
  for (size_t i = 0; i < rows && i < columns; i++) sum += cells[(ptrdiff_t)i * step];
  return Rf_ScalarReal(sum);
}

static SEXP ffi_diagonal_sum(SEXP x) {
  return batchwise_borrow(x, BATCHWISE_READ, diagonal_sum, NULL);
}

/* Borrowing to write. Calling R is safe: nothing can take the storage away meanwhile. */

static SEXP fill_from(const batchwise_view *view, void *call) {
  expect_doubles(view, 1);
  double *cells = batchwise_view_writable_data(view);
  const ptrdiff_t stride = batchwise_view_stride(view, 0);
  for (size_t i = 0, length = batchwise_view_length(view); i < length; i++) {
    cells[(ptrdiff_t)i * stride] = Rf_asReal(PROTECT(Rf_eval(call, R_BaseEnv)));
    UNPROTECT(1);
  }
  return R_NilValue;
}

static SEXP ffi_fill_from(SEXP x, SEXP generator) {
  batchwise_borrow(x, BATCHWISE_WRITE, fill_from, PROTECT(Rf_lang1(generator)));
  UNPROTECT(1);
  return x;
}

void R_init_linking(DllInfo *dll);
void R_unload_linking(DllInfo *dll);

void R_init_linking(DllInfo *dll) {
  static const R_CallMethodDef routines[] = {{"ffi_diagonal_sum", (DL_FUNC)ffi_diagonal_sum, 1},
                                             {"ffi_fill_from", (DL_FUNC)ffi_fill_from, 2},
                                             {NULL, NULL, 0}};
  R_registerRoutines(dll, NULL, routines, NULL, NULL);
  const char *name = "linking_hypotenuse";
  batchwise_register_kernel(name, 2, BATCHWISE_DOUBLE, BATCHWISE_DOUBLE, hypotenuse_double);
  batchwise_register_kernel(name, 2, BATCHWISE_SINGLE, BATCHWISE_SINGLE, hypotenuse_single);
  batchwise_register_kernel("linking_digit_count", 1, BATCHWISE_INTEGER, BATCHWISE_INTEGER,
                            digit_count);
}

/* R finds this by name, so the library must not turn dynamic lookup off. */
void R_unload_linking(DllInfo *dll) {
  (void)dll;
  batchwise_unregister_kernel("linking_hypotenuse");
  batchwise_unregister_kernel("linking_digit_count");
}
