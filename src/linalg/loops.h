/* The native loops of linear algebra: one table for each real type. */
#ifndef BW_LINALG_LOOPS_H
#define BW_LINALG_LOOPS_H

#include "kernel/kernel.h"
#include "linalg/matrix.h"

enum { BW_TINY = 4, BW_MAX_UNROLLED = 16 };

typedef struct {
  double (*dot)(size_t count, const void *x, ptrdiff_t x_step, const void *y, ptrdiff_t y_step);
  /* Operands: alpha, x, beta, y, with one double for each coefficient. A beta of 0 ignores y. */
  bw_loop *axpby;
  bool (*has_zero)(const bw_matrix *x);
  bool (*is_finite)(const bw_matrix *x);
  /* Any product. */
  bw_product_loop *multiply;
  /* For a dense column-major `a`: by its rows and columns, or by its rows alone, less one. */
  bw_product_loop *tiny[BW_TINY][BW_TINY], *unrolled[BW_MAX_UNROLLED];
} bw_real_loops;

extern const bw_real_loops bw_loops_double, bw_loops_single;

static inline const bw_real_loops *bw_loops_for(bw_type_id type) {
  return type == BW_SINGLE ? &bw_loops_single : &bw_loops_double;
}

#endif
