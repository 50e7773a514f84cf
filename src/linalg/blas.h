/* The BLAS that R uses, column-major. src/r/ fills this in when the library loads. */
#ifndef BW_LINALG_BLAS_H
#define BW_LINALG_BLAS_H

#include "number/type.h"

/* Work of up to this many multiplications is over before a call of BLAS would pay. */
#define BW_BLAS_THRESHOLD 2048

typedef struct {
  const void *data;
  int lead;
  bool transposed;
} bw_blas_matrix;

/* c = alpha a b + beta c, where `a` is m x k and `b` is k x n once they are transposed. */
typedef struct {
  int m, n, k;
  double alpha, beta;
  bw_blas_matrix a, b;
  void *c;
  int c_lead;
} bw_blas_product;

/* The routines for one type: all NULL when the BLAS has none. */
typedef struct {
  double (*dot)(int count, const void *x, const void *y);
  void (*gemv)(const bw_blas_product *product); /* n is 1 */
  void (*gemm)(const bw_blas_product *product);
  void (*syrk)(const bw_blas_product *product); /* b is a's transpose; writes the upper triangle */
} bw_blas_routines;

extern bw_blas_routines bw_blas_double, bw_blas_single;

static inline const bw_blas_routines *bw_blas_for(bw_type_id type) {
  return type == BW_SINGLE ? &bw_blas_single : &bw_blas_double;
}

#endif
