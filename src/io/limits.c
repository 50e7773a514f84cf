#include "io/limits.h"

#include "number/element.h"

const char *const bw_limit_names[] = {"max_input_bytes", "max_output_bytes", "max_digits",
                                      "max_values", "max_allocated_bytes"};

bw_status bw_budget_check(const bw_budget *limits, const bw_budget *used, bw_report *report) {
  static const char *const units[] = {"bytes of input", "bytes of output", "digits", "values",
                                      "bytes of memory"};
  for (int i = 0; limits && i < BW_RESOURCE_COUNT; i++)
    if (used->of[i] > limits->of[i])
      return bw_fail(report, BW_LIMIT,
                     "This conversion takes at least %.0f %s, and `%s` is %.0f. Raise that limit, "
                     "or convert less at a time.",
                     used->of[i], units[i], bw_limit_names[i], limits->of[i]);
  return BW_OK;
}

void bw_budget_add_value(bw_budget *used, bw_type_id type, double bits) {
  const double limbs = ceil(bits / GMP_NUMB_BITS) * sizeof(mp_limb_t);
  double bytes = (double)bw_type_size(type);
  if (bw_types[type]->precision)
    bytes += bw_type_is_complex(type) ? 2 * limbs : limbs;
  else if (bw_type_is_exact(type) && bits > FLINT_BITS - 2)
    bytes += sizeof(__mpz_struct) + limbs;
  used->of[BW_VALUES]++;
  used->of[BW_ALLOCATED_BYTES] += bytes;
}

/* fmpz_sizeinbase() may be one too many. */
static double fewest_digits(const fmpz *x, int base) {
  return bw_integer_is_na(x) ? 0 : (double)fmpz_sizeinbase(x, base) - 1;
}

bw_status bw_budget_check_output(const bw_budget *limits, const bw_view *view, int base,
                                 bw_report *report) {
  bw_budget used = {.of[BW_VALUES] = (double)view->layout.count};
  BW_TRY(bw_budget_check(limits, &used, report));
  if (!limits || !bw_type_is_exact(view->type)) return BW_OK;
  for (size_t i = 0; i < view->layout.count; i++) {
    bw_cell scratch;
    const fmpz *x = bw_view_borrow(view, i, 1, &scratch).data;
    used.of[BW_DIGITS] += fewest_digits(x, base);
    if (view->type == BW_BIG_RATIONAL) used.of[BW_DIGITS] += fewest_digits(x + 1, base);
  }
  used.of[BW_OUTPUT_BYTES] = used.of[BW_ALLOCATED_BYTES] = used.of[BW_DIGITS];
  return bw_budget_check(limits, &used, report);
}
