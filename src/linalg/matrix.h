/* A product of machine matrices, as the loops see it. */
#ifndef BW_LINALG_MATRIX_H
#define BW_LINALG_MATRIX_H

#include "number/type.h"

/* Steps count cells. */
typedef struct {
  const void *data;
  size_t rows, columns;
  ptrdiff_t row_step, column_step;
} bw_matrix;

static inline bw_matrix bw_matrix_transpose(bw_matrix x) {
  return (bw_matrix){x.data, x.columns, x.rows, x.column_step, x.row_step};
}

/* Whether each column is adjacent cells, and no two columns meet. */
static inline bool bw_matrix_is_column_major(const bw_matrix *x) {
  return (x->rows <= 1 || x->row_step == 1) &&
         (x->columns <= 1 || x->column_step >= (ptrdiff_t)x->rows);
}

/* c = alpha a b + beta c. All three have one type: double, single or complex. `c` is column-major
   and overlaps neither factor; it is not read when beta is 0. */
typedef struct {
  bw_type_id type;
  bw_matrix a, b;
  void *c;
  size_t c_lead; /* cells from one column to the next */
  double alpha, beta;
} bw_product;

typedef void bw_product_loop(const bw_product *product);

#endif
