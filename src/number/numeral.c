#include "number/row.h"

bw_status bw_numeral_exact(bw_call *call, fmpq_t out, bw_numeral *x) {
  if (x->kind != BW_NUMERAL_FINITE)
    return bw_fail(call->report, BW_DOMAIN,
                   "An exact number cannot be %s. Use big_float(), or NA for a missing value.",
                   x->kind == BW_NUMERAL_NAN ? "NaN" : "infinite");
  if (bw_numeral_is_zero(x)) {
    fmpq_zero(out);
    return BW_OK;
  }
  fmpz *by_tens = x->tens < 0 ? &x->denominator : &x->numerator;
  fmpz *by_twos = x->twos < 0 ? &x->denominator : &x->numerator;
  const ulong tens = (ulong)FLINT_ABS(x->tens), twos = (ulong)FLINT_ABS(x->twos);
  if (tens) {
    BW_TRY(bw_check_bits(call, (double)fmpz_bits(by_tens) + (double)tens * M_LN10 / M_LN2));
    fmpz power = 10;
    fmpz_pow_ui(&power, &power, tens);
    fmpz_mul(by_tens, by_tens, &power);
    fmpz_clear(&power);
  }
  if (twos) {
    BW_TRY(bw_check_bits(call, (double)fmpz_bits(by_twos) + (double)twos));
    fmpz_mul_2exp(by_twos, by_twos, twos);
  }
  if (x->negative) fmpz_neg(&x->numerator, &x->numerator);
  fmpz_swap(fmpq_numref(out), &x->numerator);
  fmpz_swap(fmpq_denref(out), &x->denominator);
  if (!fmpz_is_one(fmpq_denref(out))) fmpq_canonicalise(out);
  return BW_OK;
}

void bw_numeral_enclose(arb_t out, const bw_numeral *x, int64_t precision) {
  if (x->kind == BW_NUMERAL_NAN) {
    arb_indeterminate(out);
    return;
  }
  if (x->kind == BW_NUMERAL_INFINITE) {
    arb_pos_inf(out);
  } else {
    /* If the value is a float of this precision, its power of five fits in this many bits. */
    const slong wide =
        precision + 128 + (slong)(fmpz_bits(&x->numerator) + fmpz_bits(&x->denominator));
    arb_t below, power;
    arb_init(below);
    arb_init(power);
    arb_set_fmpz(out, &x->numerator);
    arb_set_fmpz(below, &x->denominator);
    arb_ui_pow_ui(power, 5, (ulong)FLINT_ABS(x->tens), wide);
    arb_ptr scaled = x->tens < 0 ? below : out;
    arb_mul(scaled, scaled, power, wide);
    arb_div(out, out, below, precision);
    arb_mul_2exp_si(out, out, x->tens);
    arb_mul_2exp_si(out, out, x->twos);
    arb_clear(below);
    arb_clear(power);
  }
  if (x->negative) arb_neg(out, out);
}

/* One division of exact integers, which is quickest while the power of ten is modest. */
static int round_by_division(mpfr_ptr out, const bw_numeral *x, mpfr_rnd_t rounding) {
  fmpz scaled = 5;
  fmpz_pow_ui(&scaled, &scaled, (ulong)FLINT_ABS(x->tens));
  fmpz_mul(&scaled, &scaled, x->tens < 0 ? &x->denominator : &x->numerator);
  bw_dyadic above, below;
  bw_dyadic_copy(&above, BW_BIG_INTEGER, x->tens < 0 ? &x->numerator : &scaled);
  bw_dyadic_copy(&below, BW_BIG_INTEGER, x->tens < 0 ? &scaled : &x->denominator);
  if (x->negative) mpfr_neg(above.value, above.value, MPFR_RNDN);
  const int ternary = mpfr_div(out, above.value, below.value, rounding);
  mpfr_mul_2si(out, out, x->tens, rounding);
  bw_dyadic_release(&above);
  bw_dyadic_release(&below);
  fmpz_clear(&scaled);
  return ternary;
}

int bw_numeral_round(mpfr_ptr out, const bw_numeral *x, mpfr_rnd_t rounding) {
  const int sign = x->negative ? -1 : 1;
  int ternary = 0;
  if (x->kind == BW_NUMERAL_NAN) {
    mpfr_set_nan(out);
  } else if (x->kind == BW_NUMERAL_INFINITE) {
    mpfr_set_inf(out, sign);
  } else if (bw_numeral_is_zero(x)) {
    mpfr_set_zero(out, sign);
  } else if (FLINT_ABS(x->tens) <= 400 && x->twos == 0) {
    ternary = round_by_division(out, x, rounding);
  } else {
    /* This ends: a value on a rounding boundary is enclosed exactly. */
    arb_t value;
    arb_init(value);
    int64_t precision = mpfr_get_prec(out) + 32;
    do {
      bw_numeral_enclose(value, x, precision);
      precision *= 2;
    } while (!bw_arb_round(out, value, rounding, &ternary) || ternary == BW_UNKNOWN_TERNARY);
    arb_clear(value);
  }
  return ternary;
}
