#include "kernel/part.h"

#include <float.h>

#define LARGEST_CHEAP_EXPONENT (1 << 22)

int64_t bw_parts_precision(const bw_call *call, const bw_part *x, int arity) {
  int64_t largest = 0;
  for (int k = 0; k < arity; k++)
    largest = FLINT_MAX(largest, bw_element_precision(x[k].type, x[k].cell));
  return bw_result_precision(call, largest);
}

bool bw_part_equals(bw_part x, int value) {
  int order = 0;
  return !bw_part_is_na(x) && !bw_part_is_nan(x) &&
         bw_compare(x.type, x.cell, BW_INTEGER, &value, &order) == BW_OK && order == 0;
}

bool bw_part_is_whole(bw_part x) {
  switch (x.type) {
  case BW_BIG_INTEGER: return true;
  case BW_BIG_RATIONAL: return bw_rational_is_whole(x.cell);
  case BW_BIG_FLOAT: return mpfr_integer_p(BW_MPFR(x.cell));
  case BW_BALL: return arb_is_int(((const bw_ball *)x.cell)->value);
  case BW_COMPLEX_BALL: return acb_is_int(((const bw_complex_ball *)x.cell)->value);
  case BW_COMPLEX:
  case BW_BIG_COMPLEX:
    return bw_part_is_whole(bw_part_real(x)) && bw_part_equals(bw_part_imaginary(x), 0);
  default: return bw_is_whole(bw_machine_value(x.type, x.cell));
  }
}

int64_t bw_part_bits(bw_part x) {
  if (x.type == BW_BIG_INTEGER) return bw_integer_bits_bound(x.cell);
  if (x.type == BW_BIG_RATIONAL) return 2 * bw_rational_bits_bound(x.cell);
  return bw_type_is_big(x.type) ? bw_element_precision(x.type, x.cell) : DBL_MANT_DIG;
}

bool bw_part_is_infinite(bw_part x) {
  if (x.type == BW_BIG_FLOAT) return mpfr_inf_p(BW_MPFR(x.cell));
  return !bw_type_is_big(x.type) && isinf(bw_machine_value(x.type, x.cell));
}

bool bw_part_is_dyadic(bw_part x) {
  if (x.type != BW_BIG_RATIONAL) return true;
  const fmpz *denominator = fmpq_denref((const fmpq *)x.cell);
  return fmpz_val2(denominator) + 1 == fmpz_bits(denominator);
}

int64_t bw_part_exponent(bw_part x) {
  const fmpq *fraction = x.cell;
  switch (x.type) {
  case BW_BIG_FLOAT: return ((const bw_float *)x.cell)->exponent;
  case BW_BIG_INTEGER: return (int64_t)fmpz_bits(x.cell);
  case BW_BIG_RATIONAL:
    return (int64_t)fmpz_bits(fmpq_numref(fraction)) - (int64_t)fmpz_bits(fmpq_denref(fraction)) +
           1;
  default: {
    const double value = bw_machine_value(x.type, x.cell);
    return isfinite(value) && value != 0 ? ilogb(value) + 1 : 0;
  }
  }
}

double bw_part_sketch(bw_part x) {
  unsigned out_of_range = 0;
  double near = bw_element_to_double(x.type, x.cell, &out_of_range);
  if (out_of_range) near = copysign(near == 0 ? DBL_MIN : DBL_MAX, near);
  if (!bw_is_whole(near) || bw_part_is_whole(x)) return near;
  if (fabs(near) >= 0x1p52) return copysign(0x1p52 - 0.5, near);
  int side = 0;
  if (bw_compare(x.type, x.cell, BW_DOUBLE, &near, &side) != BW_OK) return near;
  return nextafter(near, side < 0 ? -INFINITY : INFINITY);
}

bw_bit_range bw_part_range(bw_part x) {
  bw_bit_range range = {-INFINITY, INFINITY, 0};
  bw_dyadic holder;
  mpfr_srcptr value = bw_part_view(&holder, x, 0, MPFR_RNDN);
  if (mpfr_regular_p(value)) {
    range.top = (double)mpfr_get_exp(value);
    range.bottom = range.top - (double)mpfr_min_prec(value);
    range.value = bw_part_sketch(x);
  }
  bw_dyadic_release(&holder);
  return range;
}

bool bw_part_to_rational(fmpq *out, bw_part x) {
  if (x.type == BW_BIG_RATIONAL) {
    fmpq_set(out, x.cell);
    return true;
  }
  const int64_t exponent = bw_part_exponent(x);
  if (bw_part_is_infinite(x) || FLINT_ABS(exponent) > LARGEST_CHEAP_EXPONENT + bw_part_bits(x))
    return false;
  arb_t exact;
  arb_init(exact);
  bw_enclose(exact, x.type, x.cell, 0);
  arf_get_fmpq(out, arb_midref(exact));
  arb_clear(exact);
  return true;
}

mpfr_srcptr bw_part_view(bw_dyadic *holder, bw_part x, int64_t precision, mpfr_rnd_t direction) {
  if (x.type != BW_BIG_RATIONAL) return bw_dyadic_view(holder, x.type, x.cell);
  bw_mpq_holder fraction;
  holder->on_heap = true;
  mpfr_init2(holder->value, precision + bw_part_bits(x) + FLINT_BITS);
  mpfr_set_q(holder->value, bw_rational_view(&fraction, x.cell), direction);
  return holder->value;
}

void bw_part_gather_denominator(fmpz_t multiple, bw_part x) {
  if (x.type == BW_BIG_RATIONAL) fmpz_lcm(multiple, multiple, fmpq_denref((const fmpq *)x.cell));
}

void bw_part_init_scaled(mpfr_ptr out, bw_part x, const fmpz_t multiple) {
  fmpz_t factor;
  fmpz_init_set(factor, multiple);
  if (x.type == BW_BIG_RATIONAL) {
    const fmpq *fraction = x.cell;
    fmpz_divexact(factor, factor, fmpq_denref(fraction));
    x = (bw_part){BW_BIG_INTEGER, fmpq_numref(fraction)};
  }
  bw_dyadic holders[2];
  mpfr_srcptr a = bw_dyadic_view(&holders[0], x.type, x.cell);
  mpfr_srcptr b = bw_dyadic_view(&holders[1], BW_BIG_INTEGER, factor);
  mpfr_init2(out, mpfr_get_prec(a) + mpfr_get_prec(b));
  mpfr_mul(out, a, b, MPFR_RNDN);
  bw_dyadic_release(&holders[0]);
  bw_dyadic_release(&holders[1]);
  fmpz_clear(factor);
}
