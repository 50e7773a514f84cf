/* Routines that sort. The second operand is a flag. */
#include "exec/sort.h"
#include "number/machine.h"
#include "program/routine.h"

static void type_sorted(bw_typing *typing) {
  const bw_value *x = typing->in;
  if (x->type == BW_RAW || x->type == BW_COMPLEX || x->is_null)
    bw_typing_decline(typing, "sorts values that are not real numbers");
  typing->operands[1] = BW_LOGICAL;
  typing->out = (bw_value){.type = x->type,
                           .length = BW_ANY_LENGTH,
                           .names = bw_names_picked(x),
                           .is_boxed = x->is_boxed};
}

static bw_status find_order(bw_site *site, bool decreasing, size_t **order, size_t *ordered) {
  *order = bw_site_scratch(site, site->in->length + 1, sizeof **order);
  if (!*order) return bw_fail_memory(site->call->report);
  return bw_sort_order(site->call, bw_vector_cells(site->in, 0), site->in->length, decreasing,
                       *order, ordered);
}

/* sort(x, decreasing) */
static bw_status run_sort(bw_site *site) {
  bool decreasing = false;
  size_t *order = NULL, count = 0;
  BW_TRY(bw_site_flag(site, 1, &decreasing));
  BW_TRY(find_order(site, decreasing, &order, &count));
  return bw_site_gather(site, site->in, count, order);
}

static void type_order(bw_typing *typing) {
  type_sorted(typing);
  typing->out = bw_value_of(BW_INTEGER, typing->in->length);
}

static bw_status run_order(bw_site *site) {
  bool decreasing = false;
  size_t *order = NULL, count = 0;
  void *cells = NULL;
  BW_TRY(bw_site_flag(site, 1, &decreasing));
  if (site->in->length > INT32_MAX) return BW_DEFERRED;
  BW_TRY(find_order(site, decreasing, &order, &count));
  BW_TRY(bw_site_result(site, site->in->length, &cells));
  for (size_t i = 0; i < site->in->length; i++) ((int *)cells)[i] = (int)order[i] + 1;
  return BW_OK;
}

/* Moves the values below `pivot`, or with `or_equal` not above it, to the front, without a branch
   that depends on them. Gives their number. */
static size_t divide(double *values, size_t count, double pivot, bool or_equal) {
  size_t front = 0;
  for (size_t i = 0; i < count; i++) {
    const double value = values[i];
    values[i] = values[front];
    values[front] = value;
    front += or_equal ? value <= pivot : value < pivot;
  }
  return front;
}

/* Leaves the value of this rank in its place, and none greater before it. Pivots come from a
   generator, so that no ordinary pattern in the data is slow. */
static double select_rank(double *values, size_t count, size_t rank) {
  for (uint64_t seed = count; count > 1;) {
    seed = seed * UINT64_C(6364136223846793005) + 1;
    const double pivot = values[(seed >> 32) % count];
    size_t front = divide(values, count, pivot, false);
    if (rank < front) {
      count = front;
      continue;
    }
    if (front == 0) front = divide(values, count, pivot, true);
    if (rank < front) return pivot;
    values += front;
    count -= front;
    rank -= front;
  }
  return *values;
}

static bw_status middle_of_doubles(bw_site *site, bool na_rm) {
  const bw_vector *x = site->in;
  double *values = bw_site_scratch(site, x->length + 1, sizeof *values);
  if (!values) return bw_fail_memory(site->call->report);
  size_t count = 0;
  for (size_t i = 0; i < x->length; i++) {
    values[count] = *(const double *)bw_vector_at(x, i);
    count += !isnan(values[count]);
  }
  if (count < x->length && !na_rm) count = 0;
  void *cells = NULL;
  BW_TRY(bw_site_result(site, 2, &cells));
  double *out = cells;
  out[0] = out[1] = count ? select_rank(values, count, count / 2) : bw_double_na();
  if (count % 2 == 1 || count == 0) return BW_OK;
  out[0] = *values;
  for (size_t i = 1; i < count / 2; i++) out[0] = values[i] > out[0] ? values[i] : out[0];
  return BW_OK;
}

/* middle(x, na.rm): the elements whose mean is the median. There is one when the count is odd, but
   plain doubles, whose type does not depend on that, give it twice. */
static void type_middle(bw_typing *typing) {
  type_sorted(typing);
  typing->out.names = NULL;
  if (typing->out.type == BW_DOUBLE) typing->out.length = 2;
}

static bw_status run_middle(bw_site *site) {
  bool na_rm = false;
  size_t *order = NULL, count = 0;
  BW_TRY(bw_site_flag(site, 1, &na_rm));
  if (site->type == BW_DOUBLE) return middle_of_doubles(site, na_rm);
  BW_TRY(find_order(site, false, &order, &count));
  const size_t none = BW_NO_INDEX;
  if (count == 0 || (count < site->in->length && !na_rm))
    return bw_site_gather(site, site->in, 1, &none);
  return bw_site_gather(site, site->in, 2 - count % 2, order + (count - 1) / 2);
}

const bw_routine bw_order_routines[] = {{"sort", 2, type_sorted, run_sort, NULL, false},
                                        {"order", 2, type_order, run_order, NULL, false},
                                        {"middle", 2, type_middle, run_middle, NULL, false},
                                        {0}};
