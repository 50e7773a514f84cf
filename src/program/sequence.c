/* Routines that measure and build vectors. */
#include <float.h>
#include <limits.h>

#include "number/machine.h"
#include "program/routine.h"

static bw_status copy_all(bw_site *site) {
  void *cells = NULL;
  BW_TRY(bw_site_result(site, site->in->length, &cells));
  return bw_convert(site->call, site->type, site->in->length, cells, bw_vector_cells(site->in, 0));
}

static bw_status give_integer(bw_site *site, double value) {
  void *cell = NULL;
  if (fabs(value) > INT_MAX) return BW_DEFERRED;
  BW_TRY(bw_site_result(site, 1, &cell));
  *(int *)cell = (int)value;
  return BW_OK;
}

/* A value that must have one element. R has its own ways with the others. */
static void type_one(bw_typing *typing) {
  typing->out = bw_value_of(typing->in->type, 1);
  if (typing->in->length == 1) typing->same_as = typing->in->slot;
}

static bw_status run_one(bw_site *site) {
  return site->in->length == 1 ? copy_all(site) : BW_DEFERRED;
}

/* An operand of `&&` or `||`. */
static void type_truth(bw_typing *typing) {
  const bw_value *in = typing->in;
  if (in->type == BW_RAW || in->type > BW_DOUBLE) bw_typing_decline(typing, "needs logicals");
  typing->out = bw_value_of(BW_LOGICAL, 1);
  typing->operands[0] = BW_LOGICAL;
  if (in->length == 1 && in->type == BW_LOGICAL) typing->same_as = in->slot;
}

/* The same elements, without names or dim. */
static void type_bare(bw_typing *typing) {
  typing->out = *typing->in;
  typing->out.names = NULL;
  typing->out.rows = 0;
  typing->same_as = typing->in->slot;
}

/* A plain real scalar, for a model whose original has another method for batches. */
static void type_plain(bw_typing *typing) {
  const bw_value *in = typing->in;
  const bool is_real = in->type == BW_INTEGER || in->type == BW_DOUBLE || in->type == BW_CERTIFIED;
  if (in->is_boxed || in->names || in->rows || !is_real)
    bw_typing_decline(typing, "needs plain numbers without names");
  type_one(typing);
}

/* as_long_as(x, other): x, bare, if it is a scalar or has the other's length. */
static void type_as_long_as(bw_typing *typing) {
  const size_t length = typing->in->length;
  type_bare(typing);
  if (length != 1 && (length != typing->in[1].length || length == BW_ANY_LENGTH))
    typing->same_as = BW_NO_SLOT;
}

static bw_status run_as_long_as(bw_site *site) {
  const size_t length = site->in->length;
  return length == 1 || length == site->in[1].length ? copy_all(site) : BW_DEFERRED;
}

static void type_length(bw_typing *typing) {
  typing->out = bw_value_of(BW_INTEGER, 1);
  if (typing->in->length <= INT_MAX) bw_typing_know(typing, BW_INTEGER, (double)typing->in->length);
}

static bw_status run_length(bw_site *site) { return give_integer(site, (double)site->in->length); }

/* TRUE only where that is known now, so that a model can have a faster path for scalars. */
static void type_is_scalar(bw_typing *typing) {
  const bw_value *in = typing->in;
  bw_typing_know(typing, BW_LOGICAL, in->length == 1 && !in->rows);
}

static void type_is_logical(bw_typing *typing) {
  bw_typing_know(typing, BW_LOGICAL, typing->in->type == BW_LOGICAL && !typing->in->is_null);
}

static void type_is_integer(bw_typing *typing) {
  bw_typing_know(typing, BW_LOGICAL, typing->in->type == BW_INTEGER);
}

/* A batch is not numeric to R. A certified number stands for a double. */
static void type_is_numeric(bw_typing *typing) {
  const bw_value *in = typing->in;
  const bool is_plain = !in->is_boxed && (in->type == BW_INTEGER || in->type == BW_DOUBLE);
  bw_typing_know(typing, BW_LOGICAL, is_plain || in->type == BW_CERTIFIED);
}

static void type_is_null(bw_typing *typing) {
  bw_typing_know(typing, BW_LOGICAL, typing->in->is_null);
}

static void type_concatenate(bw_typing *typing) {
  bw_value out = {.type = BW_RAW, .is_null = true, .names = typing->instruction->names};
  for (int i = 0; i < typing->count; i++) {
    const bw_value *in = &typing->in[i];
    if (in->names || (out.names && in->length != 1)) out.names = &bw_names_unknown;
    if (in->is_null) continue;
    if (in->type == BW_RAW) bw_typing_decline(typing, "joins raw vectors");
    out.type = out.is_null ? in->type : bw_type_promote(out.type, in->type);
    out.is_null = false;
    out.is_boxed |= in->is_boxed;
    if (!bw_size_add(out.length, in->length, &out.length)) out.length = BW_ANY_LENGTH;
  }
  typing->out = out.is_null ? *typing->in : out;
  if (out.is_null) typing->same_as = typing->in->slot;
  for (int i = 0; i < typing->count; i++) typing->operands[i] = out.type;
}

static bw_status run_concatenate(bw_site *site) {
  size_t length = 0;
  void *cells = NULL;
  for (int i = 0; i < site->instruction->count; i++) length += site->in[i].length;
  BW_TRY(bw_site_result(site, length, &cells));
  for (const bw_vector *in = site->in; length > 0; length -= in++->length) {
    if (in->length == 0) continue;
    BW_TRY(bw_convert(site->call, site->type, in->length, cells, bw_vector_cells(in, 0)));
    cells = bw_cell_at(site->type, cells, in->length);
  }
  return BW_OK;
}

/* Counts and ends of ranges are read as doubles, whatever they were. */
static void take_numbers(bw_typing *typing, int first) {
  for (int i = first; i < typing->count; i++) {
    if (typing->in[i].type == BW_RAW || typing->in[i].type == BW_COMPLEX)
      bw_typing_decline(typing, "needs real numbers");
    if (bw_type_is_big(typing->in[i].type)) typing->operands[i] = BW_DOUBLE;
  }
}

static bw_status read_count(const bw_site *site, int operand, size_t *count) {
  double number = 0;
  BW_TRY(bw_site_number(site, operand, &number));
  if (!(number >= 0 && number <= INT_MAX)) return BW_DEFERRED;
  *count = (size_t)number;
  return BW_OK;
}

static size_t known_count(const bw_typing *typing, int operand) {
  double number = 0;
  const bool is_known = bw_typing_is_number(typing, operand, &number);
  return is_known && number >= 0 && number <= INT_MAX ? (size_t)number : BW_ANY_LENGTH;
}

/* How far `from:to` goes, allowing R's margin for an end that is just short. */
static double range_reach(double from, double to) {
  return copysign(floor(fabs(to - from) + 1 + FLT_EPSILON) - 1, to - from);
}

/* The type of `from:to` depends on `from`, so unless that is known it is taken to be whole. */
static void type_range(bw_typing *typing) {
  double from = 0, to = 0;
  const bool has_start = bw_typing_is_number(typing, 0, &from);
  take_numbers(typing, 0);
  typing->out = bw_value_of(from == floor(from) ? BW_INTEGER : BW_DOUBLE, BW_ANY_LENGTH);
  if (has_start && bw_typing_is_number(typing, 1, &to) && fabs(to - from) < INT_MAX)
    typing->out.length = (size_t)fabs(range_reach(from, to)) + 1;
}

static bw_status read_range(const bw_site *site, double *from, double *reach) {
  double to = 0;
  BW_TRY(bw_site_number(site, 0, from));
  BW_TRY(bw_site_number(site, 1, &to));
  if (isnan(*from) || isnan(to)) return bw_site_stop(site, "NA/NaN argument");
  *reach = range_reach(*from, to);
  const bool fits = fabs(*from) <= INT_MAX && fabs(*from + *reach) <= INT_MAX;
  return fits && (site->type == BW_DOUBLE || *from == floor(*from)) ? BW_OK : BW_DEFERRED;
}

static bw_status fill_range(bw_site *site, double from, int step, size_t length) {
  void *cells = NULL;
  BW_TRY(bw_site_result(site, length, &cells));
  for (int64_t i = 0; i < (int64_t)length; i++) {
    if (site->type == BW_DOUBLE)
      ((double *)cells)[i] = from + (double)(i * step);
    else
      ((int *)cells)[i] = (int)((int64_t)from + i * step);
  }
  return BW_OK;
}

static bw_status run_range(bw_site *site) {
  double from = 0, reach = 0;
  BW_TRY(read_range(site, &from, &reach));
  return fill_range(site, from, reach < 0 ? -1 : 1, (size_t)fabs(reach) + 1);
}

/* The last element of `from:to`, and of seq_len(n): all that a `for` loop needs of them. */
static void type_last(bw_typing *typing) {
  take_numbers(typing, 0);
  typing->out = bw_value_of(BW_INTEGER, 1);
}

static bw_status run_range_last(bw_site *site) {
  double from = 0, reach = 0;
  BW_TRY(read_range(site, &from, &reach));
  return give_integer(site, from + reach);
}

static void type_count(bw_typing *typing) {
  type_last(typing);
  if (known_count(typing, 0) != BW_ANY_LENGTH)
    bw_typing_know(typing, BW_INTEGER, (double)known_count(typing, 0));
}

static bw_status run_count(bw_site *site) {
  size_t count = 0;
  BW_TRY(read_count(site, 0, &count));
  return give_integer(site, (double)count);
}

static void type_seq_len(bw_typing *typing) {
  take_numbers(typing, 0);
  typing->out = bw_value_of(BW_INTEGER, known_count(typing, 0));
}

static bw_status run_seq_len(bw_site *site) {
  size_t length = 0;
  BW_TRY(read_count(site, 0, &length));
  return fill_range(site, 1, 1, length);
}

/* rep(x, times, length.out, each) */
static void type_repeat(bw_typing *typing) {
  take_numbers(typing, 1);
  typing->out = *typing->in;
  typing->out.rows = 0;
  typing->out.names = bw_names_picked(typing->in);
  typing->out.length = known_count(typing, 2);
  if (typing->in->is_null) typing->same_as = typing->in->slot;
}

/* With a count for each element. */
static bw_status repeat_unevenly(bw_site *site) {
  const bw_vector *x = site->in, *times = x + 1;
  size_t length = 0;
  if (times->length != x->length) return BW_DEFERRED;
  for (size_t i = 0; i < x->length; i++) {
    const double count = bw_machine_value(times->type, bw_vector_at(times, i));
    if (!(count >= 0 && count + (double)length <= INT_MAX)) return BW_DEFERRED;
    length += (size_t)count;
  }
  void *cells = NULL;
  BW_TRY(bw_site_result(site, length, &cells));
  for (size_t i = 0; i < x->length; i++) {
    const size_t count = (size_t)bw_machine_value(times->type, bw_vector_at(times, i));
    if (count == 0) continue;
    BW_TRY(bw_convert(site->call, site->type, count, cells,
                      (bw_operand){bw_vector_at(x, i), 0, x->type}));
    cells = bw_cell_at(site->type, cells, count);
  }
  return BW_OK;
}

static bw_status run_repeat(bw_site *site) {
  const bw_vector *x = site->in;
  size_t times = 1, each = 1, length = 0;
  double wanted = 0;
  BW_TRY(bw_site_number(site, 2, &wanted));
  BW_TRY(read_count(site, 3, &each));
  if (isnan(wanted) && each == 1 && x[1].length != 1) return repeat_unevenly(site);
  BW_TRY(read_count(site, isnan(wanted) ? 1 : 2, isnan(wanted) ? &times : &length));
  if (isnan(wanted) && !bw_size_multiply(x->length, times * each, &length)) return BW_DEFERRED;
  if (length > INT_MAX || (length > 0 && x->length * each == 0)) return BW_DEFERRED;
  void *cells = NULL;
  BW_TRY(bw_site_result(site, length, &cells));
  if (x->length == 1) each = length;
  for (size_t done = 0, count = 0; done < length; done += count) {
    bw_operand part = bw_vector_cells(x, done / each % x->length);
    if (each > 1) part.step = 0;
    count = bw_size_min(each > 1 ? each : x->length, length - done);
    BW_TRY(bw_convert(site->call, site->type, count, bw_cell_at(site->type, cells, done), part));
  }
  return BW_OK;
}

static void type_reverse(bw_typing *typing) {
  typing->out = *typing->in;
  typing->out.rows = 0;
  typing->out.names = bw_names_picked(typing->in);
  if (typing->in->is_null) typing->same_as = typing->in->slot;
}

static bw_status run_reverse(bw_site *site) {
  const bw_vector *x = site->in;
  void *cells = NULL;
  BW_TRY(bw_site_result(site, x->length, &cells));
  if (x->length == 0) return BW_OK;
  const bw_operand backward = {bw_vector_at(x, x->length - 1), -x->step, x->type};
  return bw_convert(site->call, site->type, x->length, cells, backward);
}

/* without_ends(x, front, back): all but so many elements at each end. */
static void type_without_ends(bw_typing *typing) {
  if (typing->in->rows) bw_typing_decline(typing, "takes a matrix");
  type_reverse(typing);
  take_numbers(typing, 1);
  size_t dropped = 0;
  if (typing->in->length != BW_ANY_LENGTH &&
      bw_size_add(known_count(typing, 1), known_count(typing, 2), &dropped))
    typing->out.length -= bw_size_min(dropped, typing->in->length);
  else
    typing->out.length = BW_ANY_LENGTH;
}

static bw_status run_without_ends(bw_site *site) {
  size_t front = 0, back = 0;
  BW_TRY(read_count(site, 1, &front));
  BW_TRY(read_count(site, 2, &back));
  const size_t length = site->in->length - bw_size_min(front + back, site->in->length);
  void *cells = NULL;
  BW_TRY(bw_site_result(site, length, &cells));
  if (length == 0) return BW_OK;
  return bw_convert(site->call, site->type, length, cells, bw_vector_cells(site->in, front));
}

const bw_routine bw_sequence_routines[] = {
    {"one", 1, type_one, run_one, NULL, false},
    {"plain", 1, type_plain, run_one, NULL, false},
    {"truth", 1, type_truth, run_one, NULL, false},
    {"bare", 1, type_bare, NULL, NULL, false},
    {"as_long_as", 2, type_as_long_as, run_as_long_as, NULL, false},
    {"length", 1, type_length, run_length, NULL, false},
    {"is_scalar", 1, type_is_scalar, NULL, NULL, false},
    {"is_logical", 1, type_is_logical, NULL, NULL, false},
    {"is_integer", 1, type_is_integer, NULL, NULL, false},
    {"is_numeric", 1, type_is_numeric, NULL, NULL, false},
    {"is_null", 1, type_is_null, NULL, NULL, false},
    {"c", -1, type_concatenate, run_concatenate, NULL, false},
    {"range", 2, type_range, run_range, NULL, false},
    {"range_last", 2, type_last, run_range_last, NULL, false},
    {"count", 1, type_count, run_count, NULL, false},
    {"seq_len", 1, type_seq_len, run_seq_len, NULL, false},
    {"rep", 4, type_repeat, run_repeat, NULL, false},
    {"rev", 1, type_reverse, run_reverse, NULL, false},
    {"without_ends", 3, type_without_ends, run_without_ends, NULL, false},
    {0}};
