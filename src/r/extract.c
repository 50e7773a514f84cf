/* Reading the elements of a Batch or Mask. */
#include "r/batch.h"
#include "r/index.h"

/* A few elements are copied, so that they do not keep a large array alive. */
static bool is_worth_sharing(size_t count, size_t available) {
  enum { FEW = 16, LARGE = 1024 };
  return count > 1 && (count >= FEW || available < LARGE);
}

static SEXP extract(const bw_r_array *source, const bw_r_selection *selected) {
  const bw_layout *from = &source->view.layout;
  bw_layout layout;
  if (source->kind != BW_R_SCOPED &&
      is_worth_sharing(selected->selection.shape.count, from->count) &&
      bw_selection_layout(&selected->selection, from, &layout))
    return bw_r_batch_share(source, &layout, selected->labels);
  bw_r_home home = {0};
  bw_r_home_join(&home, source);
  return bw_r_gather(source, selected, &home);
}

static SEXP subset(SEXP x, SEXP environment, unsigned options) {
  SEXP subscripts = bw_r_subscripts(environment);
  bw_r_array source;
  bw_r_selection selected;
  bw_r_array_open(&source, x, "x");
  bw_r_select(&selected, &source, subscripts, options);
  return extract(&source, &selected);
}

SEXP ffi_batch_subset(SEXP x, SEXP environment, SEXP drop) {
  return subset(x, environment, bw_r_flag(drop, "drop") ? BW_R_DROP : 0);
}

SEXP ffi_batch_element(SEXP x, SEXP environment) { return subset(x, environment, BW_R_SINGLE); }

/* The elements at the positions `at`, with the shape and labels of `at`. */
SEXP ffi_batch_take(SEXP x, SEXP at) {
  bw_r_array source;
  bw_r_array_open(&source, x, "x");
  bw_r_selection selected = {.selection.rank = 1};
  const bw_r_domain domain = {&source.view.layout, R_NilValue, -1, 0};
  selected.selection.index[0] = bw_r_index(at, &domain, &selected);
  bw_r_plain_shape(at, &selected.selection.shape, &selected.labels);
  if (selected.selection.shape.count != selected.selection.index[0].count)
    bw_r_stop(BW_INTERNAL, "Positions must be positive.");
  return extract(&source, &selected);
}

SEXP ffi_batch_as_list(SEXP x) {
  bw_r_array source;
  bw_r_array_open(&source, x, "x");
  const bw_r_home home = {.is_batch = true, .precision = source.precision};
  const size_t count = source.view.layout.count;
  bw_r_selection selected = {.selection.rank = 1, .labels = R_NilValue};
  bw_layout_vector(&selected.selection.shape, 1);
  SEXP list = bw_r_keep(Rf_allocVector(VECSXP, (R_xlen_t)count));
  const bw_r_mark mark = bw_r_here();
  for (size_t i = 0; i < count; i++) {
    selected.selection.index[0] = bw_index_range(i, 1, 1);
    SET_VECTOR_ELT(list, (R_xlen_t)i, bw_r_gather(&source, &selected, &home));
    bw_r_rewind(mark);
    if (i % 4096 == 4095) R_CheckUserInterrupt();
  }
  if (source.view.layout.rank == 1)
    Rf_setAttrib(list, R_NamesSymbol, bw_r_labels_at(source.labels, 0));
  return list;
}
