/* The body of double.c and single.c, which first define `real` and name the table, LOOPS. */
#include <math.h>

#include "core/simd.h"
#include "core/size.h"
#include "linalg/loops.h"

/* Enough independent sums to keep the widest adders busy. */
enum { LANES = 256 / sizeof(real), ROWS_AT_ONCE = 512 };

BW_VECTORISED static real adjacent_dot(size_t count, const real *x, const real *y) {
  real lanes[LANES] = {0};
  for (size_t i = 0; i < count; i += LANES) {
    BW_SIMD
    for (size_t lane = 0; lane < LANES; lane++) lanes[lane] += x[i + lane] * y[i + lane];
  }
  BW_PRAGMA(GCC unroll 8)
  for (size_t width = LANES / 2; width > 0; width /= 2) {
    BW_SIMD
    for (size_t lane = 0; lane < width; lane++) lanes[lane] += lanes[width + lane];
  }
  return lanes[0];
}

static double dot(size_t count, const void *x, ptrdiff_t x_step, const void *y, ptrdiff_t y_step) {
  const real *left = x, *right = y;
  const size_t whole = x_step == 1 && y_step == 1 ? count / LANES * LANES : 0;
  real sum = whole > 0 ? adjacent_dot(whole, left, right) : 0;
  for (ptrdiff_t i = (ptrdiff_t)whole; i < (ptrdiff_t)count; i++)
    sum += left[i * x_step] * right[i * y_step];
  return sum;
}

BW_INLINE void combine(size_t count, real *out, real alpha, const real *x, ptrdiff_t x_step,
                       real beta, const real *y, ptrdiff_t y_step) {
  if (beta == 0) {
    BW_SIMD
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++) out[i] = alpha * x[i * x_step];
  } else {
    BW_SIMD
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++)
      out[i] = alpha * x[i * x_step] + beta * y[i * y_step];
  }
}

BW_VECTORISED static bw_status axpby(const bw_binding *binding, bw_call *call, size_t count,
                                     void *out, const bw_operand *in) {
  (void)binding;
  (void)call;
  const double *given_alpha = in[0].data, *given_beta = in[2].data;
  const real alpha = (real)given_alpha[0], beta = (real)given_beta[0];
  const ptrdiff_t x_step = in[1].step / (ptrdiff_t)sizeof(real);
  const ptrdiff_t y_step = in[3].step / (ptrdiff_t)sizeof(real);
  if (x_step == 1 && y_step == 1)
    combine(count, out, alpha, in[1].data, 1, beta, in[3].data, 1);
  else
    combine(count, out, alpha, in[1].data, x_step, beta, in[3].data, y_step);
  return BW_OK;
}

/* Both scans take a matrix that is column-major, or whose transpose is. */
#define ANY(name, test)                                                                            \
  BW_VECTORISED static bool name(const bw_matrix *matrix) {                                        \
    const bool flip = !bw_matrix_is_column_major(matrix);                                          \
    const bw_matrix x = flip ? bw_matrix_transpose(*matrix) : *matrix;                             \
    int found = 0;                                                                                 \
    for (size_t j = 0; j < x.columns && !found; j++) {                                             \
      const real *column = (const real *)x.data + (ptrdiff_t)j * x.column_step;                    \
      BW_SIMD_OR(found)                                                                            \
      for (size_t i = 0; i < x.rows; i++) found |= test;                                           \
    }                                                                                              \
    return found;                                                                                  \
  }
ANY(has_zero, column[i] == 0)
ANY(has_special, column[i] * 0 != 0)

static bool is_finite(const bw_matrix *x) { return !has_special(x); }

static const real *cell_at(const bw_matrix *x, size_t i, size_t j) {
  return (const real *)x->data + (ptrdiff_t)i * x->row_step + (ptrdiff_t)j * x->column_step;
}

/* A run of one column of the product: by adding up a's columns when they are adjacent cells, and
   otherwise by a dot product with each of its rows. */
BW_INLINE void multiply_run(const bw_product *p, size_t first, size_t count, size_t j, real *sums) {
  const bw_matrix *a = &p->a, *b = &p->b;
  if (a->row_step != 1 || a->rows == 1) {
    for (size_t i = 0; i < count; i++)
      sums[i] = (real)dot(a->columns, cell_at(a, first + i, 0), a->column_step, cell_at(b, 0, j),
                          b->row_step);
    return;
  }
  for (size_t i = 0; i < count; i++) sums[i] = 0;
  size_t l = 0;
  for (const ptrdiff_t lead = a->column_step; l + 4 <= a->columns; l += 4) {
    const real *p0 = cell_at(a, first, l), *p1 = p0 + lead, *p2 = p1 + lead, *p3 = p2 + lead;
    const real q0 = *cell_at(b, l, j), q1 = *cell_at(b, l + 1, j);
    const real q2 = *cell_at(b, l + 2, j), q3 = *cell_at(b, l + 3, j);
    BW_SIMD
    for (size_t i = 0; i < count; i++)
      sums[i] = sums[i] + p0[i] * q0 + p1[i] * q1 + p2[i] * q2 + p3[i] * q3;
  }
  for (; l < a->columns; l++) {
    const real *column = cell_at(a, first, l), factor = *cell_at(b, l, j);
    BW_SIMD
    for (size_t i = 0; i < count; i++) sums[i] += column[i] * factor;
  }
}

BW_VECTORISED static void multiply(const bw_product *p) {
  real sums[ROWS_AT_ONCE];
  for (size_t first = 0; first < p->a.rows; first += ROWS_AT_ONCE) {
    const size_t count = bw_size_min(ROWS_AT_ONCE, p->a.rows - first);
    for (size_t j = 0; j < p->b.columns; j++) {
      real *c = (real *)p->c + j * p->c_lead + first;
      multiply_run(p, first, count, j, sums);
      combine(count, c, (real)p->alpha, sums, 1, (real)p->beta, c, 1);
    }
  }
}

/* With `rows` a constant, a column of the product stays in registers. */
BW_INLINE void multiply_unrolled(const bw_product *p, size_t rows, size_t inner) {
  const real *restrict a = p->a.data, *restrict b = p->b.data;
  const real alpha = (real)p->alpha, beta = (real)p->beta;
  const ptrdiff_t b_row = p->b.row_step, b_column = p->b.column_step;
  const size_t columns = p->b.columns, lead = p->c_lead;
  for (size_t j = 0; j < columns; j++) {
    real sums[BW_MAX_UNROLLED] = {0}, *restrict c = (real *)p->c + j * lead;
    BW_PRAGMA(GCC unroll 4)
    for (size_t l = 0; l < inner; l++) {
      const real factor = b[(ptrdiff_t)l * b_row + (ptrdiff_t)j * b_column];
      BW_SIMD
      for (size_t i = 0; i < rows; i++) sums[i] += a[i + l * rows] * factor;
    }
    if (beta == 0) {
      BW_SIMD
      for (size_t i = 0; i < rows; i++) c[i] = alpha * sums[i];
    } else {
      BW_SIMD
      for (size_t i = 0; i < rows; i++) c[i] = alpha * sums[i] + beta * c[i];
    }
  }
}

/* clang-format off */
#define TINY(rows, inner) \
  BW_VECTORISED static void tiny_##rows##_##inner(const bw_product *p) { multiply_unrolled(p, rows, inner); }
#define TINY_ROW(rows) TINY(rows, 1) TINY(rows, 2) TINY(rows, 3) TINY(rows, 4)
#define TINY_NAMES(rows) {tiny_##rows##_1, tiny_##rows##_2, tiny_##rows##_3, tiny_##rows##_4},
#define UNROLLED(rows) \
  BW_VECTORISED static void unrolled_##rows(const bw_product *p) { multiply_unrolled(p, rows, p->a.columns); }
#define UNROLLED_NAME(rows) unrolled_##rows,
#define UP_TO_4(X) X(1) X(2) X(3) X(4)
#define UP_TO_16(X) UP_TO_4(X) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16)

UP_TO_4(TINY_ROW)
UP_TO_16(UNROLLED)

const bw_real_loops LOOPS = {
    dot, axpby, has_zero, is_finite, multiply, {UP_TO_4(TINY_NAMES)}, {UP_TO_16(UNROLLED_NAME)}};
/* clang-format on */
