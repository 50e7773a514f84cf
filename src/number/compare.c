/* Exact comparison across types. */
#include "number/row.h"

/* An element of an exact type, borrowed. */
static fmpq as_rational(bw_part x) {
  return x.type == BW_BIG_RATIONAL ? *(const fmpq *)x.cell : (fmpq){*(const fmpz *)x.cell, 1};
}

static int compare_float_rational(mpfr_srcptr x, const fmpq *q) {
  /* No rational that fits in memory comes near an exponent of this size. */
  const mpfr_exp_t remote = (mpfr_exp_t)1 << 48;
  const int sign = mpfr_sgn(x);
  if (sign != fmpq_sgn(q) || sign == 0) return sign - fmpq_sgn(q);
  if (mpfr_inf_p(x) || mpfr_get_exp(x) > remote) return sign;
  if (mpfr_get_exp(x) < -remote) return -sign;
  bw_mpq_holder holder;
  return mpfr_cmp_q(x, bw_rational_view(&holder, q));
}

static int compare_points(bw_part a, bw_part b) {
  if (bw_type_is_exact(a.type) && bw_type_is_exact(b.type)) {
    const fmpq p = as_rational(a), q = as_rational(b);
    return fmpq_cmp(&p, &q);
  }
  if (a.type == BW_BIG_RATIONAL) return -bw_sign(compare_points(b, a));
  bw_dyadic left, right;
  mpfr_srcptr x = bw_dyadic_view(&left, a.type, a.cell);
  int order = 0;
  if (b.type == BW_BIG_RATIONAL) {
    order = compare_float_rational(x, b.cell);
  } else {
    order = mpfr_cmp(x, bw_dyadic_view(&right, b.type, b.cell));
    bw_dyadic_release(&right);
  }
  bw_dyadic_release(&left);
  return order;
}

static bool is_point(const arb_t x) {
  return arb_is_exact(x) || (arf_is_inf(arb_midref(x)) && mag_is_finite(arb_radref(x)));
}

static bw_status compare_balls(const arb_t a, const arb_t b, int *order) {
  *order = bw_sign(arf_cmp(arb_midref(a), arb_midref(b)));
  if (is_point(a) && is_point(b)) return BW_OK;
  return (*order < 0 ? arb_lt(a, b) : arb_gt(a, b)) ? BW_OK : BW_UNDECIDED;
}

/* By the signs of (mid +/- radius) * denominator - numerator, which arf_sum() finds exactly. */
static bw_status compare_ball_rational(const arb_t x, const fmpq *q, int *order) {
  arf_struct terms[4];
  for (int i = 0; i < 4; i++) arf_init(&terms[i]);
  arf_mul_fmpz(&terms[0], arb_midref(x), fmpq_denref(q), ARF_PREC_EXACT, ARF_RND_DOWN);
  arf_set_mag(&terms[1], arb_radref(x));
  arf_mul_fmpz(&terms[1], &terms[1], fmpq_denref(q), ARF_PREC_EXACT, ARF_RND_DOWN);
  arf_set_fmpz(&terms[2], fmpq_numref(q));
  arf_neg(&terms[2], &terms[2]);
  arf_sum(&terms[3], terms, 3, 2, ARF_RND_DOWN);
  *order = arf_sgn(&terms[3]);
  arf_neg(&terms[1], &terms[1]);
  arf_sum(&terms[3], terms, 3, 2, ARF_RND_DOWN);
  const bool decided = *order == arf_sgn(&terms[3]) && mag_is_finite(arb_radref(x));
  for (int i = 0; i < 4; i++) arf_clear(&terms[i]);
  return decided ? BW_OK : BW_UNDECIDED;
}

static bw_status compare_reals(bw_part a, bw_part b, int *order) {
  if (a.type != BW_BALL && b.type != BW_BALL) {
    *order = bw_sign(compare_points(a, b));
    return BW_OK;
  }
  if (a.type != BW_BALL) {
    BW_TRY(compare_reals(b, a, order));
    *order = -*order;
    return BW_OK;
  }
  arb_srcptr x = ((const bw_ball *)a.cell)->value;
  if (b.type == BW_BALL) return compare_balls(x, ((const bw_ball *)b.cell)->value, order);
  if (b.type == BW_BIG_RATIONAL) return compare_ball_rational(x, b.cell, order);
  arb_t y;
  arb_init(y);
  bw_enclose(y, b.type, b.cell, 0);
  const bw_status status = compare_balls(x, y, order);
  arb_clear(y);
  return status;
}

bw_status bw_compare(bw_type_id a_type, const void *a, bw_type_id b_type, const void *b,
                     int *order) {
  if (!bw_type_is_complex(a_type) && !bw_type_is_complex(b_type))
    return compare_reals((bw_part){a_type, a}, (bw_part){b_type, b}, order);
  bw_ball left, right;
  BW_TRY(compare_reals(bw_element_part(a_type, a, false, &left),
                       bw_element_part(b_type, b, false, &right), order));
  if (*order != 0) return BW_OK;
  return compare_reals(bw_element_part(a_type, a, true, &left),
                       bw_element_part(b_type, b, true, &right), order);
}
