/* Error functions, zeta, Lambert's W, the exponential integral and hypergeometric functions. */
#include "kernel/function.h"

#include BW_ARB(acb_hypgeom.h)
#include BW_ARB(arb_hypgeom.h)

static double erf_double(const double *x) { return erf(x[0]); }
static double erfc_double(const double *x) { return erfc(x[0]); }

static bool erfinv_edge(const double *x, double *value) {
  return bw_edge(fabs(x[0]) > 1, NAN, value) || bw_edge(fabs(x[0]) == 1, x[0] * INFINITY, value) ||
         bw_edge(x[0] == 0, x[0], value);
}

/* The work grows with the square root of the height, and Arb cannot be interrupted. */
static void complex_ball_zeta(acb_ptr out, acb_srcptr z, slong precision) {
  if (arf_cmpabs_2exp_si(arb_midref(acb_imagref(z)), 40) > 0)
    acb_indeterminate(out);
  else
    acb_zeta(out, z, precision);
}

/* Of Lambert's branches, 0 and -1 take real values. */
static bool branch_edge(const double *x, double *value) {
  const bool principal = x[1] == 0;
  return bw_edge(x[0] == -INFINITY || (!principal && (x[1] != -1 || x[0] > 0)), NAN, value) ||
         bw_edge(x[0] == 0 || x[0] == INFINITY, principal ? x[0] : -INFINITY, value);
}

static bool lambert_edge(const double *x, double *value) {
  return branch_edge((const double[]){x[0], 0}, value);
}

static void on_real_branch(arb_ptr out, arb_srcptr x, bool lower, slong precision) {
  arb_const_e(out, precision);
  arb_inv(out, out, precision);
  arb_neg(out, out);
  if (arb_lt(x, out))
    bw_arb_set_final(out, NAN);
  else
    arb_lambertw(out, x, lower, precision);
}

static void ball_lambert(arb_ptr out, arb_srcptr x, slong precision) {
  on_real_branch(out, x, false, precision);
}

static void ball_branch(arb_ptr out, arb_srcptr x, arb_srcptr branch, slong precision) {
  if (!arb_is_zero(branch) && !arb_equal_si(branch, -1))
    bw_arb_set_final(out, NAN);
  else
    on_real_branch(out, x, !arb_is_zero(branch), precision);
}

static void complex_ball_lambert(acb_ptr out, acb_srcptr z, slong precision) {
  acb_lambertw(out, z, &(const fmpz){0}, 0, precision);
}

static void complex_ball_branch(acb_ptr out, acb_srcptr z, acb_srcptr branch, slong precision) {
  const arf_struct *k = arb_midref(acb_realref(branch));
  if (acb_is_int(branch) && arf_cmpabs_2exp_si(k, 60) < 0)
    acb_lambertw(out, z, &(const fmpz){arf_get_si(k, ARF_RND_NEAR)}, 0, precision);
  else
    acb_indeterminate(out);
}

/* Hypergeometric series. The operands are the upper parameters, the lower one, then x. */

static bool ends_series(double parameter) { return parameter <= 0 && bw_is_whole(parameter); }

/* The index of the last term, or infinity. */
static double last_term(int uppers, const double *x) {
  double last = INFINITY;
  for (int k = 0; k < uppers; k++)
    if (ends_series(x[k])) last = fmin(last, -x[k]);
  return last;
}

static bool series_edge(int uppers, const double *x, double *value) {
  const double last = last_term(uppers, x), lower = x[uppers];
  return bw_edge(last == 0 || x[uppers + 1] == 0, 1, value) ||
         bw_edge(ends_series(lower) && -lower < last, NAN, value);
}

static bool confluent_edge(const double *x, double *value) { return series_edge(1, x, value); }

static bool gauss_edge(const double *x, double *value) { return series_edge(2, x, value); }

static bool is_ending(const fmpq *parameter) {
  return bw_rational_is_whole(parameter) && fmpq_sgn(parameter) <= 0;
}

#define MOST_TERMS 4096

/* The sum, if it is a polynomial, by Horner's rule on the ratios of its terms. */
static bw_status polynomial(bw_call *call, fmpq *out, int uppers, const fmpq *const *x) {
  slong last = MOST_TERMS;
  for (int k = 0; k < uppers; k++)
    if (is_ending(x[k]) && fmpq_cmp_si(x[k], -last) > 0) last = -fmpz_get_si(fmpq_numref(x[k]));
  if (last == MOST_TERMS || (is_ending(x[uppers]) && fmpq_cmp_si(x[uppers], -last) > 0))
    return bw_fail_irrational(call);
  fmpq_t factor;
  fmpq_init(factor);
  fmpq_one(out);
  bw_status status = BW_OK;
  for (slong n = last - 1; n >= 0 && status == BW_OK; n--) {
    for (int k = 0; k <= uppers; k++) {
      fmpq_add_si(factor, x[k], n);
      (k < uppers ? fmpq_mul : fmpq_div)(out, out, factor);
    }
    fmpq_mul(out, out, x[uppers + 1]);
    fmpq_div_fmpz(out, out, &(const fmpz){n + 1});
    fmpq_add_si(out, out, 1);
    status = bw_check_bits(call, bw_rational_bits(out));
    if (status == BW_OK) status = bw_task_poll(call->task);
  }
  fmpq_clear(factor);
  return status;
}

static bw_status rational_confluent(bw_call *call, fmpq *out, const fmpq *const *x) {
  return polynomial(call, out, 1, x);
}

/* F(a, b; c; x) = (1 - x)^(c - a - b) F(c - a, c - b; c; x)  (DLMF 15.8.1). */
static bw_status rational_gauss(bw_call *call, fmpq *out, const fmpq *const *x) {
  if (is_ending(x[0]) || is_ending(x[1])) return polynomial(call, out, 2, x);
  fmpq a[2], power[2];
  for (int k = 0; k < 2; k++) {
    fmpq_init(&a[k]);
    fmpq_init(&power[k]);
    fmpq_sub(&a[k], x[2], x[k]);
  }
  fmpq_sub(&power[0], &(const fmpq){1, 1}, x[3]);
  fmpq_sub(&power[1], &a[0], x[1]);
  bw_status status = polynomial(call, out, 2, (const fmpq *[]){&a[0], &a[1], x[2], x[3]});
  if (status == BW_OK && !fmpq_is_zero(out))
    status = bw_rational_power(call, &a[0], &power[0], &power[1]);
  if (status == BW_OK) fmpq_mul(out, out, &a[0]);
  for (int k = 0; k < 2; k++) {
    fmpq_clear(&a[k]);
    fmpq_clear(&power[k]);
  }
  return status;
}

static void ball_confluent(arb_ptr out, arb_srcptr x, slong precision) {
  arb_hypgeom_1f1(out, x, x + 1, x + 2, 0, precision);
}

static void complex_ball_confluent(acb_ptr out, acb_srcptr z, slong precision) {
  acb_hypgeom_1f1(out, z, z + 1, z + 2, 0, precision);
}

static bool might_end(arb_srcptr parameter) {
  return !arb_is_positive(parameter) && arb_contains_int(parameter);
}

/* Beyond 1 the value is real only for a polynomial, or one times a whole power of 1 - x. */
static bool is_on_cut(arb_srcptr x, slong precision) {
  arb_t term;
  arb_init(term);
  arb_one(term);
  const bool beyond = arb_gt(x + 3, term) && !might_end(x) && !might_end(x + 1);
  arb_sub(term, x + 2, x + 1, precision);
  bool is_polynomial = might_end(term);
  arb_sub(term, x + 2, x, precision);
  is_polynomial = is_polynomial || might_end(term);
  arb_sub(term, term, x + 1, precision);
  const bool whole_power = arb_contains_int(term);
  arb_clear(term);
  return beyond && !(is_polynomial && whole_power);
}

/* At 1 the series diverges unless c > a + b, with the sign of gamma(c) / (gamma(a) gamma(b)). */
static void ball_gauss(arb_ptr out, arb_srcptr x, slong precision) {
  if (is_on_cut(x, precision)) {
    bw_arb_set_final(out, NAN);
    return;
  }
  arb_hypgeom_2f1(out, x, x + 1, x + 2, x + 3, 0, precision);
  if (arb_is_finite(out) || !arb_is_one(x + 3)) return;
  arb_add(out, x, x + 1, precision);
  int sign = arb_le(x + 2, out);
  for (int k = 0; k < 3; k++) {
    arb_rgamma(out, x + k, precision);
    sign *= arb_is_positive(out) - arb_is_negative(out);
  }
  if (sign)
    bw_arb_set_final(out, copysign(INFINITY, sign));
  else
    arb_indeterminate(out);
}

static void complex_ball_gauss(acb_ptr out, acb_srcptr z, slong precision) {
  acb_hypgeom_2f1(out, z, z + 1, z + 2, z + 3, 0, precision);
}

#define BY_ARB BW_FLOATING_LOOPS(bw_double_by_float), BW_REAL_LOOPS
#define BY_ACB [BW_COMPLEX] = bw_complex_by_big, BW_COMPLEX_LOOPS

/* clang-format off */
static const bw_kernel rows[] = {
  {BW_ROW_1("erf", "x"), .rule = bw_rule_numeric, .silent = BW_ON_FLOATING,
   .loops = {BW_DOUBLE_LOOPS, BW_REAL_LOOPS, BY_ACB},
   .detail = &(const bw_function){.real = erf_double, .mpfr1 = mpfr_erf, .arb1 = arb_hypgeom_erf,
                                  .acb1 = acb_hypgeom_erf, .arb_first = true}},
  {BW_ROW_1("erfc", "x"), .rule = bw_rule_numeric, .silent = BW_ON_FLOATING,
   .loops = {BW_DOUBLE_LOOPS, BW_REAL_LOOPS, BY_ACB},
   .detail = &(const bw_function){.real = erfc_double, .mpfr1 = mpfr_erfc, .arb1 = arb_hypgeom_erfc,
                                  .acb1 = acb_hypgeom_erfc, .arb_first = true}},
  {BW_ROW_1("erfinv", "x"), .rule = bw_rule_numeric, .loops = {BY_ARB},
   .detail = &(const bw_function){.arb1 = arb_hypgeom_erfinv, .edge = erfinv_edge}},
  {BW_ROW_1("zeta", "x"), .rule = bw_rule_numeric, .loops = {BY_ARB, BY_ACB},
   .detail = &(const bw_function){.mpfr1 = mpfr_zeta, .arb1 = arb_zeta,
                                  .acb1 = complex_ball_zeta, .arb_first = true}},
  {BW_ROW_1("lambert_w", "x"), .rule = bw_rule_numeric, .loops = {BY_ARB, BY_ACB},
   .detail = &(const bw_function){.arb1 = ball_lambert, .acb1 = complex_ball_lambert,
                                  .edge = lambert_edge}},
  {BW_ROW_2("lambert_w", "x", "branch"), .rule = bw_rule_numeric, .loops = {BY_ARB, BY_ACB},
   .detail = &(const bw_function){.arb2 = ball_branch, .acb2 = complex_ball_branch,
                                  .edge = branch_edge, .whole = 1 << 1}},
  {BW_ROW_1("expint_ei", "x"), .rule = bw_rule_numeric, .loops = {BY_ARB, BY_ACB},
   .detail = &(const bw_function){.mpfr1 = mpfr_eint, .arb1 = arb_hypgeom_ei,
                                  .acb1 = acb_hypgeom_ei, .arb_first = true}},
  {BW_ROW_3("hyp1f1", "a", "b", "x"), .rule = bw_rule_numeric, .loops = {BY_ARB, BY_ACB},
   .detail = &(const bw_function){.rational = rational_confluent, .arbs = ball_confluent,
                                  .acbs = complex_ball_confluent, .edge = confluent_edge,
                                  .complex_edge = confluent_edge}},
  {BW_ROW("hyp2f1", {.name = "a"}, {.name = "b"}, {.name = "c"}, {.name = "x"}),
   .rule = bw_rule_numeric, .loops = {BY_ARB, BY_ACB},
   .detail = &(const bw_function){.rational = rational_gauss, .arbs = ball_gauss,
                                  .acbs = complex_ball_gauss, .edge = gauss_edge,
                                  .complex_edge = gauss_edge}},
};
/* clang-format on */

BW_FAMILY(bw_special_family, rows);
