/* Routines that read and replace elements by R's rules of indexing. */
#include "core/memory.h"
#include "number/machine.h"
#include "program/routine.h"

/* Positions that an index picks. BW_NO_INDEX stands for NA; others may lie beyond the end. */
typedef struct {
  size_t *positions, count;
} picks;

static size_t most_picks(const bw_vector *index, size_t extent) {
  return bw_size_max(index->length, extent);
}

static void pick_logical(const bw_vector *index, size_t extent, picks *out) {
  for (size_t i = 0, k = 0; index->length > 0 && i < most_picks(index, extent); i++) {
    const int flag = *(const int *)bw_vector_at(index, k);
    out->positions[out->count] = flag == BW_NA_INT ? BW_NO_INDEX : i;
    out->count += flag != 0;
    if (++k == index->length) k = 0;
  }
}

static bw_status pick_all_but(const bw_vector *index, size_t extent, picks *out) {
  for (size_t i = 0; i < extent; i++) out->positions[i] = 1;
  for (size_t i = 0; i < index->length; i++) {
    const double at = -bw_machine_value(index->type, bw_vector_at(index, i));
    if (!(at >= 0) || (at > 0 && at < 1) || isinf(at)) return BW_DEFERRED;
    if (at >= 1 && at < (double)extent + 1) out->positions[(size_t)at - 1] = 0;
  }
  out->count = 0;
  for (size_t i = 0; i < extent; i++) {
    const size_t kept = out->positions[i];
    out->positions[out->count] = i;
    out->count += kept;
  }
  return BW_OK;
}

/* `out` has room for most_picks(). Batches recycle no logical index but a single one. */
static bw_status pick(const bw_vector *index, size_t extent, bool is_strict, picks *out) {
  out->count = 0;
  if (index->type == BW_LOGICAL) {
    if (is_strict && index->length > 1 && index->length != extent) return BW_DEFERRED;
    pick_logical(index, extent, out);
    return BW_OK;
  }
  for (size_t i = 0; i < index->length; i++) {
    const double at = bw_machine_value(index->type, bw_vector_at(index, i));
    if (at < 0) return pick_all_but(index, extent, out);
    if (at > (double)BW_MAX_SIZE) return BW_DEFERRED;
    if (!(at < 1)) out->positions[out->count++] = isnan(at) ? BW_NO_INDEX : (size_t)at - 1;
  }
  return BW_OK;
}

static bool is_beyond(size_t position, size_t extent) {
  return position != BW_NO_INDEX && position >= extent;
}

static bw_status out_of_bounds(const bw_site *site) {
  return bw_site_stop(site, "subscript out of bounds");
}

static void take_index(bw_typing *typing, int operand) {
  const bw_type_id type = typing->in[operand].type;
  if (type == BW_RAW || type == BW_COMPLEX || (type > BW_BIG_FLOAT && type != BW_CERTIFIED))
    bw_typing_decline(typing, "has a bad index");
  if (bw_type_is_big(type)) typing->operands[operand] = BW_DOUBLE;
}

/* Whether an index is taken to pick one element. A run that finds otherwise is deferred, and the
   closure is then typed again, cautiously. */
static bool picks_one(bw_typing *typing, int operand) {
  const bw_value *index = &typing->in[operand];
  double number = 0;
  if (index->rows && typing->in->rows) bw_typing_decline(typing, "indexes by a matrix");
  take_index(typing, operand);
  if (index->length != 1 || index->type == BW_LOGICAL) return false;
  if (bw_typing_is_number(typing, operand, &number)) return !(number < 1);
  typing->program->has_assumed |= !typing->program->cautious;
  return !typing->program->cautious;
}

static void type_subset(bw_typing *typing) {
  const bw_value *x = typing->in;
  typing->out = (bw_value){.type = x->type, .is_boxed = x->is_boxed, .names = bw_names_picked(x)};
  typing->out.length = picks_one(typing, 1) ? 1 : BW_ANY_LENGTH;
  double at = 0;
  if (x->length == 1 && typing->out.length == 1 && bw_typing_is_number(typing, 1, &at) && at == 1)
    typing->same_as = x->slot;
  if (!x->is_null) return;
  typing->out = *x;
  typing->same_as = x->slot;
}

static bw_status run_subset(bw_site *site) {
  const bw_vector *x = site->in;
  const bool is_strict = site->instruction->values->is_boxed;
  picks picked = {bw_site_scratch(site, most_picks(x + 1, x->length) + 1, sizeof(size_t)), 0};
  if (!picked.positions) return bw_fail_memory(site->call->report);
  BW_TRY(pick(x + 1, x->length, is_strict, &picked));
  if (site->instruction->is_scalar && picked.count != 1) return BW_DEFERRED;
  for (size_t i = 0; i < picked.count; i++) {
    if (!is_beyond(picked.positions[i], x->length)) continue;
    if (is_strict) return out_of_bounds(site);
    picked.positions[i] = BW_NO_INDEX;
  }
  return bw_site_gather(site, x, picked.count, picked.positions);
}

static bool subset_across(const bw_site *site, size_t lanes, void *out) {
  const bw_vector *x = site->in, *index = x + 1;
  const size_t size = bw_type_size(x->type);
  if (size != sizeof(double) && size != sizeof(int)) return false;
  for (ptrdiff_t lane = 0; lane < (ptrdiff_t)lanes; lane++) {
    const double at = bw_machine_value(index->type, index->data + lane * index->lane_step);
    if (!(at >= 1 && at <= (double)x->length)) return false;
    const char *cell = x->data + lane * x->lane_step + ((ptrdiff_t)at - 1) * x->step;
    if (size == sizeof(double))
      memcpy((double *)out + lane, cell, sizeof(double));
    else
      memcpy((int *)out + lane, cell, sizeof(int));
  }
  return true;
}

static void type_element(bw_typing *typing) {
  take_index(typing, 1);
  typing->out = bw_value_of(typing->in->type, 1);
  typing->out.is_boxed = typing->in->is_boxed;
}

static bw_status run_element(bw_site *site) {
  double at = 0;
  BW_TRY(bw_site_number(site, 1, &at));
  if (!(at >= 1 && at < (double)site->in->length + 1)) return BW_DEFERRED;
  const size_t position = (size_t)at - 1;
  return bw_site_gather(site, site->in, 1, &position);
}

static bool element_across(const bw_site *site, size_t lanes, void *out) {
  return site->instruction->values[1].length == 1 && subset_across(site, lanes, out);
}

/* x["name"], where the instruction's names are those asked for. */
static void type_find(bw_typing *typing) {
  bw_code *code = &typing->program->code;
  const bw_names *own = typing->in->names, *asked = typing->instruction->names;
  int *positions = bw_code_take(code, asked->count, sizeof *positions);
  for (size_t i = 0; i < asked->count; i++) {
    for (size_t k = own ? own->count : 0; k > 0; k--)
      if (own->tags[k - 1] == asked->tags[i]) positions[i] = (int)k;
    if (!positions[i]) bw_typing_decline(typing, "uses a name that is not known to be there");
  }
  typing->out = bw_value_of(BW_INTEGER, asked->count);
  typing->same_as = bw_code_constant(code, typing->out, bw_operand_of(BW_INTEGER, positions));
}

/* How many of an axis's `extent` an index is taken to pick, as in picks_one(); or BW_ANY_LENGTH. */
static size_t picks_along(bw_typing *typing, int operand, size_t extent) {
  const bw_value *index = &typing->in[operand];
  double flag = 0;
  if (picks_one(typing, operand)) return 1;
  if (index->type == BW_LOGICAL)
    return bw_typing_is_number(typing, operand, &flag) && flag == 1 ? extent : BW_ANY_LENGTH;
  return index->length > 1 && !typing->program->cautious ? index->length : BW_ANY_LENGTH;
}

/* x[i, j]. The instruction's detail is 1 for `drop = FALSE`, and once typed for any matrix result.
 */
static void type_matrix_subset(bw_typing *typing) {
  const bw_value *x = typing->in;
  if (!x->rows) bw_typing_decline(typing, "needs a matrix");
  const size_t rows = picks_along(typing, 1, x->rows);
  const size_t columns = picks_along(typing, 2, x->length / x->rows);
  typing->out = (bw_value){.type = x->type, .is_boxed = x->is_boxed, .names = bw_names_picked(x)};
  typing->out.length = rows == 1 && columns == 1 ? 1 : BW_ANY_LENGTH;
  typing->instruction->detail |= rows != 1 && columns != 1;
  if (!typing->instruction->detail) return;
  if (rows == BW_ANY_LENGTH || columns == BW_ANY_LENGTH ||
      !bw_size_multiply(rows, columns, &typing->out.length))
    bw_typing_decline(typing, "makes a matrix whose shape is not known");
  typing->out.rows = rows;
}

/* The positions in `x` of x[i, j], and how many of them lie along each axis. */
static bw_status pick_cells(bw_site *site, picks *cells, size_t *counts) {
  const bw_vector *x = site->in;
  const size_t rows = site->instruction->values->rows, extents[] = {rows, x->length / rows};
  size_t most[2], room = 0;
  for (int axis = 0; axis < 2; axis++) {
    double at = 0;
    const bool is_one =
        x[axis + 1].type != BW_LOGICAL && bw_site_number(site, axis + 1, &at) == BW_OK && at >= 1;
    most[axis] = is_one ? 1 : most_picks(&x[axis + 1], extents[axis]);
  }
  if (!bw_size_multiply(most[0] + 2, most[1] + 2, &room)) return BW_DEFERRED;
  size_t *scratch = bw_site_scratch(site, room, sizeof *scratch);
  if (!scratch) return bw_fail_memory(site->call->report);
  picks sides[] = {{scratch, 0}, {scratch + most[0] + 1, 0}};
  for (int axis = 0; axis < 2; axis++) {
    if (x[axis + 1].type == BW_LOGICAL && x[axis + 1].length > extents[axis]) return BW_DEFERRED;
    BW_TRY(pick(&x[axis + 1], extents[axis], site->instruction->values->is_boxed, &sides[axis]));
    for (size_t i = 0; i < sides[axis].count; i++)
      if (sides[axis].positions[i] >= extents[axis]) return BW_DEFERRED;
    counts[axis] = sides[axis].count;
  }
  *cells = (picks){sides[1].positions + most[1] + 1, 0};
  for (size_t j = 0; j < counts[1]; j++)
    for (size_t i = 0; i < counts[0]; i++)
      cells->positions[cells->count++] = sides[0].positions[i] + rows * sides[1].positions[j];
  return BW_OK;
}

static bw_status run_matrix_subset(bw_site *site) {
  const bw_vector *x = site->in;
  picks cells = {0};
  size_t counts[2] = {0};
  BW_TRY(pick_cells(site, &cells, counts));
  bool is_as_typed = !site->instruction->is_scalar || cells.count == 1;
  if (!site->instruction->detail) is_as_typed &= counts[0] == 1 || counts[1] == 1;
  for (int axis = 0; axis < 2 && site->instruction->detail; axis++)
    is_as_typed &= x[axis + 1].type == BW_LOGICAL || counts[axis] == x[axis + 1].length;
  return is_as_typed ? bw_site_gather(site, x, cells.count, cells.positions) : BW_DEFERRED;
}

/* The index `k` for which x[k] <- value is x[i, j] <- value. */
static void type_matrix_cells(bw_typing *typing) {
  if (!typing->in->rows) bw_typing_decline(typing, "needs a matrix");
  for (int operand = 1; operand <= 2; operand++) take_index(typing, operand);
  typing->out = bw_value_of(BW_DOUBLE, BW_ANY_LENGTH);
}

static bw_status run_matrix_cells(bw_site *site) {
  picks cells = {0};
  size_t counts[2] = {0};
  void *out = NULL;
  BW_TRY(pick_cells(site, &cells, counts));
  BW_TRY(bw_site_result(site, cells.count, &out));
  for (size_t i = 0; i < cells.count; i++) ((double *)out)[i] = (double)cells.positions[i] + 1;
  return BW_OK;
}

/* x[i] <- value. The instruction's detail is 1 for x[[i]]. */
static void type_replace(bw_typing *typing) {
  const bw_value *x = typing->in, *value = x + 2;
  take_index(typing, 1);
  if (x->rows && x[1].rows && x[1].type != BW_LOGICAL)
    bw_typing_decline(typing, "has an index that does not compile");
  typing->is_deferred = value->is_null;
  if ((x->type == BW_RAW) != (value->type == BW_RAW) || (x->is_null && typing->instruction->detail))
    bw_typing_decline(typing, "replaces elements by something of another kind");
  typing->out = *x;
  typing->out.type = typing->operands[0] = typing->operands[2] =
      bw_type_promote(x->type, value->type);
  typing->out.is_null = false;
  typing->out.is_boxed |= bw_type_is_big(typing->out.type);
  if (x->rows) return;
  typing->out.length = BW_ANY_LENGTH;
  typing->out.names = bw_names_picked(x);
}

static bw_status run_replace(bw_site *site) {
  const bw_vector *index = site->in + 1, *value = site->in + 2;
  const bw_value *facts = site->instruction->values;
  const bw_type *type = bw_types[site->type];
  const size_t before = site->in->length;
  double at = 0;
  size_t single = 0, length = index->type == BW_LOGICAL ? most_picks(index, before) : before;
  picks picked = {&single, 1};
  if (index->type != BW_LOGICAL && bw_site_number(site, 1, &at) == BW_OK && at >= 1 &&
      at < INT32_MAX) {
    single = (size_t)at - 1;
  } else {
    if (site->instruction->detail) return BW_DEFERRED;
    picked.positions = bw_site_scratch(site, most_picks(index, before) + 1, sizeof(size_t));
    if (!picked.positions) return bw_fail_memory(site->call->report);
    BW_TRY(pick(index, before, facts->is_boxed, &picked));
  }
  if (value->length != 1 && value->length != picked.count) return BW_DEFERRED;
  for (size_t i = 0; i < picked.count; i++) {
    if (picked.positions[i] == BW_NO_INDEX && value->length > 1) return BW_DEFERRED;
    if (is_beyond(picked.positions[i], length)) length = picked.positions[i] + 1;
  }
  if (length > before && facts->rows) return BW_DEFERRED;

  char *cells = NULL;
  ptrdiff_t step = 0;
  BW_TRY(bw_site_extend(site, length, &cells, &step));
  for (size_t i = before; i < length; i++)
    BW_TRY(type->set_na(site->call, cells + (ptrdiff_t)i * step));
  for (size_t i = 0; i < picked.count; i++)
    if (picked.positions[i] != BW_NO_INDEX)
      BW_TRY(type->copy(site->call, 1, cells + (ptrdiff_t)picked.positions[i] * step,
                        bw_vector_cells(value, value->length > 1 ? i : 0)));
  return BW_OK;
}

static void type_which(bw_typing *typing) {
  typing->is_deferred = typing->in->is_null;
  if (typing->in->type != BW_LOGICAL) bw_typing_decline(typing, "needs logicals");
  typing->out = bw_value_of(BW_INTEGER, BW_ANY_LENGTH);
  typing->out.names = bw_names_picked(typing->in);
}

static bw_status run_which(bw_site *site) {
  const bw_vector *x = site->in;
  size_t count = 0;
  void *cells = NULL;
  for (size_t i = 0; i < x->length; i++) count += *(const int *)bw_vector_at(x, i) > 0;
  if (x->length > INT32_MAX) return BW_DEFERRED;
  BW_TRY(bw_site_result(site, count, &cells));
  for (size_t i = 0, found = 0; found < count; i++)
    if (*(const int *)bw_vector_at(x, i) > 0) ((int *)cells)[found++] = (int)i + 1;
  return BW_OK;
}

const bw_routine bw_index_routines[] = {
    {"subset", 2, type_subset, run_subset, subset_across, false},
    {"element", 2, type_element, run_element, element_across, false},
    {"find", 1, type_find, NULL, NULL, false},
    {"matrix_subset", 3, type_matrix_subset, run_matrix_subset, NULL, false},
    {"matrix_cells", 3, type_matrix_cells, run_matrix_cells, NULL, false},
    {"replace", 3, type_replace, run_replace, NULL, true},
    {"which", 1, type_which, run_which, NULL, false},
    {0}};
