/* Routines on matrices, whose shapes are known before the code runs. */
#include "program/routine.h"

static void type_extent(bw_typing *typing, bool columns) {
  const bw_value *x = typing->in;
  if (!x->rows) bw_typing_decline(typing, "needs a matrix");
  bw_typing_know(typing, BW_INTEGER, (double)(columns ? x->length / x->rows : x->rows));
}

static void type_rows(bw_typing *typing) { type_extent(typing, false); }
static void type_columns(bw_typing *typing) { type_extent(typing, true); }

static void type_drop(bw_typing *typing) {
  const bw_value *x = typing->in;
  typing->out = *x;
  typing->same_as = x->slot;
  if (x->rows == 1 || x->rows == x->length) typing->out.rows = 0;
}

static void type_transpose(bw_typing *typing) {
  const bw_value *x = typing->in;
  if (x->length == BW_ANY_LENGTH || x->length == 0)
    bw_typing_decline(typing, "makes a matrix whose shape is not known");
  typing->out = *x;
  typing->out.rows = x->rows ? x->length / x->rows : 1;
  typing->out.names = bw_names_picked(x);
  if (x->rows <= 1 || x->rows == x->length) typing->same_as = x->slot;
}

static bw_status run_transpose(bw_site *site) {
  const bw_vector *x = site->in;
  const size_t rows = site->instruction->values->rows, columns = x->length / rows;
  void *cells = NULL;
  BW_TRY(bw_site_result(site, x->length, &cells));
  for (size_t i = 0; i < rows; i++) {
    const bw_operand row = {bw_vector_at(x, i), x->step * (ptrdiff_t)rows, x->type};
    BW_TRY(bw_convert(site->call, site->type, columns, bw_cell_at(site->type, cells, i * columns),
                      row));
  }
  return BW_OK;
}

/* The extents of the result. A vector is a row on the left and a column on the right, unless only
   the other way fits. */
static void product_extents(const bw_value *x, const bw_value *y, size_t *rows, size_t *columns) {
  *rows = x->rows ? x->rows : y->rows == 1 ? x->length : 1;
  *columns = y->rows ? y->length / y->rows : x->rows && x->rows == x->length ? y->length : 1;
}

static void type_product(bw_typing *typing) {
  const bw_value *x = typing->in, *y = x + 1;
  size_t rows = 0, columns = 0, length = 0;
  product_extents(x, y, &rows, &columns);
  typing->is_deferred = x->is_null || y->is_null;
  if (typing->is_deferred) return;
  if (!bw_size_multiply(rows, columns, &length) || length == 0)
    bw_typing_decline(typing, "makes a matrix whose shape is not known");
  const bw_type_id type = bw_type_promote(x->type, y->type);
  if (x->type == BW_RAW || y->type == BW_RAW) bw_typing_decline(typing, "multiplies raw matrices");
  typing->out = bw_value_of(BW_DOUBLE, length);
  typing->out.rows = rows;
  typing->out.is_boxed = x->is_boxed || y->is_boxed;
  if ((x->rows && x->names) || (y->rows && y->names)) typing->out.names = &bw_names_unknown;
  if (type == BW_COMPLEX) typing->operands[0] = typing->operands[1] = BW_COMPLEX;
  if (type >= BW_COMPLEX)
    bw_typing_reduce(typing, "dot", typing->operands);
  else
    typing->operands[0] = typing->operands[1] = BW_DOUBLE;
}

static bw_status run_product(bw_site *site) {
  const bw_vector *x = site->in, *y = x + 1;
  size_t rows = 0, columns = 0;
  product_extents(site->instruction->values, site->instruction->values + 1, &rows, &columns);
  const size_t inner = x->length / rows;
  if (inner * columns != y->length) return BW_DEFERRED;
  void *cells = NULL;
  BW_TRY(bw_site_result(site, rows * columns, &cells));
  for (size_t j = 0; j < columns; j++) {
    for (size_t i = 0; i < rows; i++) {
      const bw_operand pair[] = {{bw_vector_at(x, i), x->step * (ptrdiff_t)rows, x->type},
                                 bw_vector_cells(y, j * inner)};
      void *out = bw_cell_at(site->type, cells, i + j * rows);
      if (site->instruction->reduction) {
        BW_TRY(bw_site_reduce(site, false, inner, pair, out));
        if (site->type == BW_COMPLEX && !bw_complex_is_finite(out)) return BW_DEFERRED;
        continue;
      }
      double total = 0;
      for (size_t k = 0; k < inner; k++)
        total +=
            *(const double *)bw_operand_at(pair[0], k) * *(const double *)bw_operand_at(pair[1], k);
      *(double *)out = total;
    }
  }
  return BW_OK;
}

const bw_routine bw_matrix_routines[] = {{"nrow", 1, type_rows, NULL, NULL, false},
                                         {"ncol", 1, type_columns, NULL, NULL, false},
                                         {"drop", 1, type_drop, NULL, NULL, false},
                                         {"t", 1, type_transpose, run_transpose, NULL, false},
                                         {"product", 2, type_product, run_product, NULL, false},
                                         {0}};
