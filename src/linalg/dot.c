#include "linalg/dot.h"

#include <limits.h>

#include "linalg/blas.h"
#include "linalg/loops.h"

double bw_dot_fast(size_t count, bw_operand x, bw_operand y) {
  const ptrdiff_t size = (ptrdiff_t)(x.type == BW_SINGLE ? sizeof(float) : sizeof(double));
  const bw_blas_routines *blas = bw_blas_for(x.type);
  if (count > BW_BLAS_THRESHOLD && count <= INT_MAX && blas->dot && x.step == size &&
      y.step == size)
    return blas->dot((int)count, x.data, y.data);
  return bw_loops_for(x.type)->dot(count, x.data, x.step / size, y.data, y.step / size);
}
