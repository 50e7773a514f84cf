/* Routines that reduce or scan a vector. The last operand of a reduction is `na.rm`. Plain sums,
   products and moments follow base R's arithmetic; all else is the engine's own reduction of the
   same name, which is what R would call for a batch. */
#include <limits.h>

#include "exec/map.h"
#include "program/extended.h"

static int data_count(const bw_instruction *step) { return step->count - 1; }

/* Converts the data to one type, which it gives. */
static bw_type_id take_data(bw_typing *typing, int count) {
  bw_type_id type = BW_LOGICAL;
  typing->out = bw_value_of(type, 1);
  for (int i = 0; i < count; i++) {
    if (typing->in[i].type == BW_RAW) bw_typing_decline(typing, "reduces raw values");
    type = bw_type_promote(type, typing->in[i].type);
    typing->out.is_boxed |= typing->in[i].is_boxed;
  }
  for (int i = 0; i < typing->count; i++) typing->operands[i] = i < count ? type : BW_LOGICAL;
  return type;
}

static void type_engine(bw_typing *typing) {
  const bw_type_id type = take_data(typing, typing->count - 1);
  bw_typing_reduce(typing, typing->instruction->routine->name, &type);
}

static bw_status run_engine(bw_site *site) {
  const int count = data_count(site->instruction);
  const size_t size = bw_type_size(site->in->type);
  bool na_rm = false;
  BW_TRY(bw_site_flag(site, count, &na_rm));
  bw_operand data = bw_vector_cells(site->in, 0);
  size_t length = 0;
  for (int i = 0; i < count; i++) length += site->in[i].length;
  if (count > 1) {
    char *joined = bw_site_scratch(site, length, size);
    if (!joined) return bw_fail_memory(site->call->report);
    data = bw_operand_of(site->in->type, joined);
    for (const bw_vector *in = site->in; in < site->in + count; joined += in++->length * size)
      bw_cells_move(size, in->length, joined, (ptrdiff_t)size, in->data, in->step);
  }
  void *out = NULL;
  BW_TRY(bw_site_result(site, 1, &out));
  const bw_status status = bw_site_reduce(site, na_rm, length, &data, out);
  /* R has answers of its own, with warnings, for the extremes of nothing. */
  const bool is_plain = !site->instruction->values->is_boxed;
  return is_plain && status != BW_OK && status != BW_INTERRUPTED ? BW_DEFERRED : status;
}

/* Integer sums and means are exact in R; the other moments start by converting to double. */
static void type_moment(bw_typing *typing) {
  const char *name = typing->instruction->routine->name;
  const bw_type_id type = take_data(typing, typing->count - 1);
  const bool is_sum = strcmp(name, "sum") == 0, is_mean = strcmp(name, "mean") == 0;
  if (strcmp(name, "var") == 0 && typing->in->rows) bw_typing_decline(typing, "gives a matrix");
  typing->is_deferred = typing->in->is_null && !is_sum;
  if (type == BW_COMPLEX && !typing->out.is_boxed) {
    bw_typing_complex(typing);
    return;
  }
  if (typing->out.is_boxed || (is_sum && type != BW_DOUBLE)) {
    bw_typing_reduce(typing, name, &type);
    return;
  }
  typing->out.type = BW_DOUBLE;
  typing->instruction->detail = is_mean && type != BW_DOUBLE;
  for (int i = 0; i < typing->count - 1; i++) typing->operands[i] = BW_DOUBLE;
}

typedef bool moment(const bw_instruction *step, const bw_vector *x, bool na_rm, double *out);

/* Each argument is summed and rounded by itself. */
BW_INLINE bool plain_sum(const bw_instruction *step, const bw_vector *x, bool na_rm, double *out) {
  size_t count = 0;
  *out = bw_extended_narrow(bw_extended_sum(x, na_rm, &count));
  for (int i = 1; i < data_count(step); i++)
    *out += bw_extended_narrow(bw_extended_sum(&x[i], na_rm, &count));
  return true;
}

BW_INLINE bool plain_prod(const bw_instruction *step, const bw_vector *x, bool na_rm, double *out) {
  *out = bw_extended_product(x, na_rm);
  for (int i = 1; i < data_count(step); i++) *out *= bw_extended_product(&x[i], na_rm);
  return true;
}

BW_INLINE bool plain_mean(const bw_instruction *step, const bw_vector *x, bool na_rm, double *out) {
  size_t count = 0;
  const long double total = bw_extended_sum(x, na_rm, &count);
  *out = step->detail ? (double)(total / (long double)count)
                      : bw_extended_mean(x, na_rm, total, count);
  return bw_extended_is_settled(total);
}

BW_INLINE bool plain_var(const bw_instruction *step, const bw_vector *x, bool na_rm, double *out) {
  (void)step;
  *out = bw_extended_variance(x, na_rm);
  return true;
}

BW_INLINE bool plain_sd(const bw_instruction *step, const bw_vector *x, bool na_rm, double *out) {
  plain_var(step, x, na_rm, out);
  if (!isnan(*out)) *out = sqrt(*out);
  return true;
}

BW_INLINE bw_status run_moment(bw_site *site, moment *compute) {
  if (site->instruction->reduction) return run_engine(site);
  bool na_rm = false;
  void *out = NULL;
  BW_TRY(bw_site_flag(site, data_count(site->instruction), &na_rm));
  BW_TRY(bw_site_result(site, 1, &out));
  return compute(site->instruction, site->in, na_rm, out) ? BW_OK : BW_DEFERRED;
}

/* Whether every lane has plain doubles, and keeps its NAs. */
static bool is_plain_across(const bw_site *site) {
  const int flag = data_count(site->instruction);
  bool na_rm = true;
  return site->in->type == BW_DOUBLE && site->in[flag].lane_step == 0 &&
         bw_site_flag(site, flag, &na_rm) == BW_OK && !na_rm;
}

/* Counts and other sums of integers. An NA, or a sum that might not fit, is left to the general
 * way. */
BW_VECTORISED static bool count_across(const bw_vector *x, size_t lanes, int *out) {
  const unsigned limit = (unsigned)(INT_MAX / bw_size_max(x->length, 1));
  unsigned large = 0;
  if (x->lane_step != sizeof(int)) return false;
  memset(out, 0, lanes * sizeof *out);
  for (size_t i = 0; i < x->length; i++) {
    const unsigned *row = bw_vector_at(x, i);
    BW_SIMD_OR(large)
    for (size_t lane = 0; lane < lanes; lane++) {
      large |= row[lane] + limit > 2 * limit;
      out[lane] = (int)((unsigned)out[lane] + row[lane]);
    }
  }
  return !large;
}

BW_INLINE bool moment_across(const bw_site *site, size_t lanes, void *cells, moment *compute) {
  double *out = cells;
  if (compute == plain_sum && site->type == BW_INTEGER && site->instruction->count == 2)
    return site->instruction->values[1].length == 1 && count_across(site->in, lanes, cells);
  const bw_instruction step = {.count = 2, .detail = site->instruction->detail};
  if (site->instruction->reduction || site->instruction->count != 2 || !is_plain_across(site))
    return false;
  const bool has_spread = compute == plain_var || compute == plain_sd;
  const bool tried = (has_spread || (compute == plain_mean && !step.detail)) &&
                     bw_extended_abreast(site->in, lanes, has_spread, out);
  bool done = true;
  for (bw_vector x = *site->in; lanes > 0; lanes--, out++, x.data += x.lane_step) {
    if (!tried || isnan(*out))
      done &= compute(&step, &x, false, out);
    else if (compute == plain_sd)
      *out = sqrt(*out);
  }
  return done;
}

#define MOMENT(name)                                                                               \
  static bw_status run_##name(bw_site *site) { return run_moment(site, plain_##name); }            \
  static bool name##_across(const bw_site *site, size_t lanes, void *out) {                        \
    return moment_across(site, lanes, out, plain_##name);                                          \
  }

MOMENT(sum)
MOMENT(prod)
MOMENT(mean)
MOMENT(var)
MOMENT(sd)

/* The extreme of two plain doubles is elementwise, and cheap. */
static void type_extreme(bw_typing *typing) {
  double na_rm = 1;
  type_engine(typing);
  if (typing->count != 3 || typing->out.type != BW_DOUBLE || typing->out.is_boxed) return;
  if (typing->in[0].length == 1 && typing->in[1].length == 1 &&
      bw_typing_is_number(typing, 2, &na_rm) && na_rm == 0)
    typing->instruction->kernel =
        bw_kernel_for(strcmp(typing->instruction->routine->name, "max") == 0 ? "pmax" : "pmin", 2);
}

/* A tie keeps the first. Lanes with a NaN are left to the general way. */
BW_VECTORISED static bool extremes_of(const bw_vector *in, int count, size_t lanes, double *out,
                                      double sign) {
  int64_t unordered = 0;
  for (size_t lane = 0; lane < lanes; lane++) out[lane] = -sign * INFINITY;
  for (const bw_vector *x = in; x < in + count; x++) {
    const size_t each = x->lane_step != 0;
    if (x->length == 0 || (each && x->lane_step != sizeof(double))) return false;
    for (size_t i = 0; i < x->length; i++) {
      const double *row = bw_vector_at(x, i), shared = *row;
#define KEEP_EXTREME(element)                                                                      \
  BW_SIMD_OR(unordered)                                                                            \
  for (size_t lane = 0; lane < lanes; lane++) {                                                    \
    const double value = (element);                                                                \
    unordered |= value != value;                                                                   \
    out[lane] = sign * value > sign * out[lane] ? value : out[lane];                               \
  }
      if (each) {
        KEEP_EXTREME(row[lane])
      } else {
        KEEP_EXTREME(shared)
      }
    }
  }
  return !unordered;
}

static bool extreme_across(const bw_site *site, size_t lanes, double *out, double sign) {
  return lanes > 1 && is_plain_across(site) &&
         extremes_of(site->in, data_count(site->instruction), lanes, out, sign);
}

static bool max_across(const bw_site *site, size_t lanes, void *out) {
  return extreme_across(site, lanes, out, 1);
}

static bool min_across(const bw_site *site, size_t lanes, void *out) {
  return extreme_across(site, lanes, out, -1);
}

static void type_logical(bw_typing *typing) {
  if (take_data(typing, typing->count - 1) > BW_INTEGER)
    bw_typing_decline(typing, "needs logicals");
  for (int i = 0; i < typing->count; i++) typing->operands[i] = BW_LOGICAL;
  bw_typing_reduce(typing, typing->instruction->routine->name, typing->operands);
  typing->out.is_boxed = false;
}

static void type_position(bw_typing *typing) {
  type_engine(typing);
  typing->out.is_boxed = false;
  typing->out.names = bw_names_picked(typing->in);
}

/* With nothing to pick, R gives no position at all. */
static bw_status run_position(bw_site *site) {
  const bw_type *type = bw_types[site->in->type];
  for (size_t i = 0; i < site->in->length; i++) {
    const void *cell = bw_vector_at(site->in, i);
    if (!type->is_na(cell) && !type->is_nan(cell)) return run_engine(site);
  }
  return BW_DEFERRED;
}

/* The first position of each lane's extreme, found by going backward. */
BW_VECTORISED static bool position_across(const bw_site *site, size_t lanes, void *cells) {
  const bw_vector *x = site->in;
  const double sign = site->instruction->reduction->kind == BW_REDUCE_WHICH_MAX ? 1 : -1;
  double best[BW_BLOCK];
  int *out = cells;
  if (x->type != BW_DOUBLE || x->lane_step != sizeof(double) || lanes == 1) return false;
  if (!extremes_of(x, 1, lanes, best, sign)) return false;
  for (size_t i = x->length; i > 0; i--) {
    const double *row = bw_vector_at(x, i - 1);
    BW_SIMD
    for (size_t lane = 0; lane < lanes; lane++)
      out[lane] = row[lane] == best[lane] ? (int)i : out[lane];
  }
  return true;
}

static void type_scan(bw_typing *typing) {
  const char *name = typing->instruction->routine->name;
  const bw_type_id type = take_data(typing, 1);
  const bool is_product = strcmp(name, "cumprod") == 0;
  typing->out.length = typing->in->length;
  typing->out.names = typing->in->rows ? NULL : typing->in->names;
  typing->instruction->detail = is_product;
  typing->is_deferred = typing->in->is_null;
  if (type == BW_COMPLEX && !typing->out.is_boxed)
    bw_typing_complex(typing);
  else if (!typing->out.is_boxed &&
           (is_product || (type == BW_DOUBLE && strcmp(name, "cumsum") == 0)))
    typing->out.type = typing->operands[0] = BW_DOUBLE;
  else
    bw_typing_reduce(typing, name, &type);
}

/* R has a warning of its own for plain integers that overflow. */
static bw_status scan_by_engine(bw_site *site, void *cells) {
  const bw_operand data = bw_vector_cells(site->in, 0);
  bw_report *report = site->call->report;
  const unsigned before = report->warnings;
  report->warnings = 0;
  const bw_status status = bw_site_reduce(site, false, site->in->length, &data, cells);
  const bool is_left = report->warnings && !site->instruction->values->is_boxed;
  report->warnings = before | (is_left ? 0 : report->warnings);
  return is_left ? BW_DEFERRED : status;
}

static bw_status run_scan(bw_site *site) {
  const bw_vector *x = site->in;
  void *cells = NULL;
  BW_TRY(bw_site_result(site, x->length, &cells));
  if (x->length == 0) return BW_OK;
  if (site->instruction->reduction) return scan_by_engine(site, cells);
  const bool is_product = site->instruction->detail;
  long double total = is_product;
  double *out = cells;
  BW_EACH_DOUBLE(value, x, false) {
    total = is_product ? total * value : total + value;
    *out++ = (double)total;
  }
  return BW_OK;
}

const bw_routine bw_summary_routines[] = {
    {"sum", -1, type_moment, run_sum, sum_across, false},
    {"prod", -1, type_moment, run_prod, prod_across, false},
    {"mean", 2, type_moment, run_mean, mean_across, false},
    {"var", 2, type_moment, run_var, var_across, false},
    {"sd", 2, type_moment, run_sd, sd_across, false},
    {"max", -1, type_extreme, run_engine, max_across, false},
    {"min", -1, type_extreme, run_engine, min_across, false},
    {"any", -1, type_logical, run_engine, NULL, false},
    {"all", -1, type_logical, run_engine, NULL, false},
    {"which_max", 2, type_position, run_position, position_across, false},
    {"which_min", 2, type_position, run_position, position_across, false},
    {"cumsum", 1, type_scan, run_scan, NULL, false},
    {"cumprod", 1, type_scan, run_scan, NULL, false},
    {"cummax", 1, type_scan, run_scan, NULL, false},
    {"cummin", 1, type_scan, run_scan, NULL, false},
    {0}};
