/* The C interface of batchwise, for C and C++.

   Put batchwise in both LinkingTo and Imports, and import something from it in NAMESPACE, so that
   it is loaded before your library is. Call these functions from R's main thread. They report
   misuse with R errors. See help("batchwise-c") and the package in examples/linking. */
#ifndef BATCHWISE_H
#define BATCHWISE_H

#include <stddef.h>

#include <Rinternals.h>

#include <R_ext/Rdynload.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later versions only add to this interface. */
#define BATCHWISE_API_VERSION 1

/* Elements are laid out as in R, with R's NAs. */
typedef enum {
  BATCHWISE_RAW,     /* Rbyte */
  BATCHWISE_LOGICAL, /* int */
  BATCHWISE_INTEGER, /* int */
  BATCHWISE_SINGLE,  /* float; NA is the quiet NaN with payload 1954 */
  BATCHWISE_DOUBLE,  /* double */
  BATCHWISE_COMPLEX  /* Rcomplex */
} batchwise_type;

/* Computes `count` results from `in[0]`, `in[1]`..., each of `count` adjacent elements. `out` may
   be one of them, so read an element's operands before writing its result. Returns `count`, or
   else the position, from 0, of the first element that has no value: the caller gets a domain
   error there. It runs on several threads at once, and must never call R. */
typedef size_t batchwise_loop(size_t count, void *out, const void *const *in);

typedef struct batchwise_view batchwise_view;
typedef enum { BATCHWISE_READ, BATCHWISE_WRITE } batchwise_access;
typedef SEXP batchwise_callback(const batchwise_view *view, void *data);

/* How the functions below reach the package. Use them instead. */
typedef struct {
  int version;
  void (*register_kernel)(const char *, int, batchwise_type, batchwise_type, batchwise_loop *);
  void (*unregister_kernel)(const char *);
  SEXP (*borrow)(SEXP, batchwise_access, batchwise_callback *, void *);
  batchwise_type (*view_type)(const batchwise_view *);
  int (*view_rank)(const batchwise_view *);
  size_t (*view_length)(const batchwise_view *);
  size_t (*view_extent)(const batchwise_view *, int);
  ptrdiff_t (*view_stride)(const batchwise_view *, int);
  const void *(*view_data)(const batchwise_view *);
  void *(*view_writable_data)(const batchwise_view *);
} batchwise_functions;

static inline const batchwise_functions *batchwise_link(void) {
  typedef const batchwise_functions *getter(void);
  static const batchwise_functions *functions;
  if (!functions)
    functions = ((getter *)(void (*)(void))R_GetCCallable("batchwise", "functions"))();
  if (functions->version < BATCHWISE_API_VERSION)
    Rf_error("This package was built for a newer batchwise. Update batchwise.");
  return functions;
}

/* The version of the batchwise that is loaded. */
static inline int batchwise_api_version(void) { return batchwise_link()->version; }

/* Adds an elementwise kernel of 1 to 8 operands, for vmap("name"), lift("name") and kernels().
   Register a name again to give it a loop for another operand type. A call uses the narrowest loop
   whose type holds all of its operands. */
static inline void batchwise_register_kernel(const char *name, int arity, batchwise_type operands,
                                             batchwise_type result, batchwise_loop *loop) {
  batchwise_link()->register_kernel(name, arity, operands, result, loop);
}

/* Removes a kernel with all its loops. Call it before your library is unloaded. */
static inline void batchwise_unregister_kernel(const char *name) {
  batchwise_link()->unregister_kernel(name);
}

/* Calls `callback` with a view of `x`, and returns what it returns. `x` is a scoped array or, for
   reading only, a batch, a mask or a plain array, of a machine type. A dead array is an error. The
   view and its elements are good until the callback ends, and until then the arena cannot be closed
   or reset. The callback may call R, raise errors, and borrow other arrays. */
static inline SEXP batchwise_borrow(SEXP x, batchwise_access access, batchwise_callback *callback,
                                    void *data) {
  return batchwise_link()->borrow(x, access, callback, data);
}

static inline batchwise_type batchwise_view_type(const batchwise_view *view) {
  return batchwise_link()->view_type(view);
}

/* A vector has rank 1. */
static inline int batchwise_view_rank(const batchwise_view *view) {
  return batchwise_link()->view_rank(view);
}

static inline size_t batchwise_view_length(const batchwise_view *view) {
  return batchwise_link()->view_length(view);
}

/* Axes count from 0. */
static inline size_t batchwise_view_extent(const batchwise_view *view, int axis) {
  return batchwise_link()->view_extent(view, axis);
}

/* Elements from one position on the axis to the next. It can be negative, or 0. */
static inline ptrdiff_t batchwise_view_stride(const batchwise_view *view, int axis) {
  return batchwise_link()->view_stride(view, axis);
}

/* The first element. Element (i, j) is i * stride(0) + j * stride(1) elements from it. */
static inline const void *batchwise_view_data(const batchwise_view *view) {
  return batchwise_link()->view_data(view);
}

/* The same, of a view that was borrowed with BATCHWISE_WRITE. */
static inline void *batchwise_view_writable_data(const batchwise_view *view) {
  return batchwise_link()->view_writable_data(view);
}

#ifdef __cplusplus
}
#endif

#endif
