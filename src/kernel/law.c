#include "kernel/law.h"

#include BW_ARB(arb_hypgeom.h)

/* Temporary balls, which last until CLEAR(). Zero bytes are the ball 0. */
#define TEMPORARY(name, count) arb_struct name[count] = {0}
#define CLEAR(name)                                                                                \
  for (size_t i = 0; i < BW_COUNT_OF(name); i++) arb_clear(&name[i])

static bool set_final(arb_ptr out, double value) {
  bw_arb_set_final(out, value);
  return false;
}

static bool set_unknown(arb_ptr out) {
  arb_indeterminate(out);
  return false;
}

/* Arb's quotient gives up on zero and infinity. `y` is not negative. */
static void extended_divide(arb_ptr out, arb_srcptr x, arb_srcptr y, slong precision) {
  const int sign = arb_is_positive(x) - arb_is_negative(x);
  if (bw_arb_is_infinite(y))
    set_final(out, bw_arb_is_infinite(x) ? NAN : 0);
  else if (bw_arb_is_infinite(x) || (arb_is_zero(y) && sign))
    set_final(out, copysign(INFINITY, sign));
  else
    arb_div(out, x, y, precision);
}

/* Adds (a - 1) log x, where x may be 0. */
static void add_log_power(arb_ptr out, arb_srcptr a, arb_srcptr x, slong precision) {
  TEMPORARY(t, 2);
  arb_sub_ui(t, a, 1, precision);
  arb_log(t + 1, x, precision);
  if (!arb_is_nonnegative(x))
    set_unknown(out);
  else if (arb_is_zero(x) && arb_is_nonzero(t))
    set_final(out, arb_is_positive(t) ? -INFINITY : INFINITY);
  else if (!arb_is_zero(t) && !bw_arb_is_infinite(out))
    arb_addmul(out, t, t + 1, precision);
  CLEAR(t);
}

static void add_log(arb_ptr out, int sign, arb_srcptr x, slong precision) {
  TEMPORARY(t, 1);
  arb_log(t, x, precision);
  if (arb_is_finite(out)) arb_addmul_si(out, t, sign, precision);
  CLEAR(t);
}

/* The log density of a law that is all at the point where `offset` is 0. */
static void point_mass(arb_ptr out, arb_srcptr offset) {
  set_final(out, arb_is_zero(offset) ? INFINITY : -INFINITY);
  if (!arb_is_zero(offset) && !arb_is_nonzero(offset)) set_unknown(out);
}

/* Symmetric laws with a location and a scale. */

/* Gives false when there is no answer, which it has written instead. */
static bool standardise(arb_ptr z, arb_srcptr x, slong precision) {
  const bool is_far = bw_arb_is_infinite(x) || bw_arb_is_infinite(x + 1);
  if (is_far && arb_equal(x, x + 1)) return set_final(z, NAN);
  if (is_far)
    set_final(z, arb_lt(x, x + 1) ? -INFINITY : INFINITY);
  else
    arb_sub(z, x, x + 1, precision);
  if (arb_is_zero(z) && arb_is_zero(x + 2)) set_final(z, INFINITY);
  if (!bw_arb_is_infinite(z)) extended_divide(z, z, x + 2, precision);
  return arb_is_finite(z) || bw_arb_is_infinite(z) || set_unknown(z);
}

/* Both of these work in place. The tail is the upper one. */
typedef void standard_function(arb_ptr z, slong precision);

static void scaled_log_density(arb_ptr out, arb_srcptr x, standard_function *f, slong precision) {
  if (!bw_arb_is_infinite(x + 2) && !standardise(out, x, precision)) return;
  if (arb_is_zero(x + 2) && arb_eq(x, x + 1)) return;
  if (bw_arb_is_infinite(out) || bw_arb_is_infinite(x + 2)) {
    set_final(out, -INFINITY);
    return;
  }
  f(out, precision);
  add_log(out, -1, x + 2, precision);
}

static bool scaled_tail(arb_ptr out, arb_srcptr x, standard_function *f, slong precision) {
  if (!standardise(out, x, precision)) return false;
  const bool upper = arf_sgn(arb_midref(out)) > 0;
  if (bw_arb_is_infinite(out)) return bw_tail_empty(out, upper);
  if (!upper) arb_neg(out, out);
  f(out, precision);
  return upper;
}

static void scaled_quantile(arb_ptr out, arb_srcptr x, bool upper, standard_function *f,
                            slong precision) {
  if (arb_is_zero(x)) {
    set_final(out, upper ? INFINITY : -INFINITY);
    return;
  }
  arb_set(out, x);
  f(out, precision);
  if (!upper) arb_neg(out, out);
  if (!bw_arb_is_infinite(x + 1) && !bw_arb_is_infinite(x + 2)) {
    arb_mul(out, out, x + 2, precision);
    arb_add(out, out, x + 1, precision);
  } else if (arb_is_zero(out) || arb_is_nonzero(out)) {
    const double scale = bw_arb_is_infinite(x + 2) ? INFINITY : 0;
    const double location = bw_arb_is_infinite(x + 1) ? INFINITY : 0;
    set_final(out,
              copysign(location, arf_sgn(arb_midref(x + 1))) + scale * arf_sgn(arb_midref(out)));
  } else {
    set_unknown(out);
  }
}

static void normal_log_density(arb_ptr z, slong precision) {
  TEMPORARY(t, 1);
  arb_const_log_sqrt2pi(t, precision);
  arb_sqr(z, z, precision);
  arb_mul_2exp_si(z, z, -1);
  arb_add(z, z, t, precision);
  arb_neg(z, z);
  CLEAR(t);
}

/* Arb's erfc gives up on astronomical arguments. */
static void normal_tail(arb_ptr z, slong precision) {
  TEMPORARY(t, 2);
  arb_rsqrt_ui(t, 2, precision);
  arb_mul(z, z, t, precision);
  if (arf_cmp_2exp_si(arb_midref(z), 20) < 0) {
    arb_hypgeom_erfc(z, z, precision);
  } else {
    arb_set_d(t, 0.5);
    arb_sqr(t + 1, z, precision);
    bw_gamma_tail(z, t, t + 1, precision);
  }
  arb_mul_2exp_si(z, z, -1);
  CLEAR(t);
}

static void normal_quantile(arb_ptr p, slong precision) {
  TEMPORARY(t, 1);
  arb_mul_2exp_si(t, p, 1);
  arb_hypgeom_erfcinv(p, t, precision);
  arb_sqrt_ui(t, 2, precision);
  arb_mul(p, p, t, precision);
  CLEAR(t);
}

static void logistic_log_density(arb_ptr z, slong precision) {
  arb_mul_2exp_si(z, z, -1);
  arb_cosh(z, z, precision);
  arb_mul_2exp_si(z, z, 1);
  arb_log(z, z, precision);
  arb_mul_si(z, z, -2, precision);
}

static void logistic_tail(arb_ptr z, slong precision) {
  arb_exp(z, z, precision);
  arb_add_ui(z, z, 1, precision);
  arb_inv(z, z, precision);
}

static void logistic_quantile(arb_ptr p, slong precision) {
  arb_inv(p, p, precision);
  arb_sub_ui(p, p, 1, precision);
  arb_log(p, p, precision);
}

#define SCALED(name)                                                                               \
  static void d_##name(arb_ptr out, arb_srcptr x, slong precision) {                               \
    scaled_log_density(out, x, name##_log_density, precision);                                     \
  }                                                                                                \
  static bool p_##name(arb_ptr out, arb_srcptr x, slong precision) {                               \
    return scaled_tail(out, x, name##_tail, precision);                                            \
  }                                                                                                \
  static void q_##name(arb_ptr out, arb_srcptr x, bool upper, slong precision) {                   \
    scaled_quantile(out, x, upper, name##_quantile, precision);                                    \
  }

SCALED(normal)
SCALED(logistic)

/* The standard normal's operands, borrowing the point. */
static arb_srcptr as_normal(arb_struct operands[3], arb_srcptr x) {
  operands[0] = *x;
  arb_init(operands + 1);
  arb_init(operands + 2);
  arb_one(operands + 2);
  return operands;
}

/* The gamma family. */

static void gamma_log_density(arb_ptr out, arb_srcptr x, arb_srcptr a, arb_srcptr scale,
                              slong precision) {
  if (arb_is_zero(a)) {
    point_mass(out, x);
    return;
  }
  if (arb_is_negative(x) || bw_arb_is_infinite(x) || bw_arb_is_infinite(a) ||
      bw_arb_is_infinite(scale)) {
    set_final(out, -INFINITY);
    return;
  }
  TEMPORARY(z, 1);
  arb_div(z, x, scale, precision);
  arb_lgamma(out, a, precision);
  arb_add(out, out, z, precision);
  arb_neg(out, out);
  add_log(out, -1, scale, precision);
  add_log_power(out, a, z, precision);
  CLEAR(z);
}

/* The parameters are the shape, the rate and the scale. */
static void d_gamma(arb_ptr out, arb_srcptr x, slong precision) {
  TEMPORARY(scale, 1);
  extended_divide(scale, x + 3, x + 2, precision);
  if (arb_is_zero(scale))
    set_final(out, NAN);
  else
    gamma_log_density(out, x, x + 1, scale, precision);
  CLEAR(scale);
}

static bool p_gamma(arb_ptr out, arb_srcptr x, slong precision) {
  if (bw_arb_is_infinite(x + 2)) return set_final(out, NAN);
  TEMPORARY(z, 1);
  extended_divide(z, x + 3, x + 2, precision);
  extended_divide(z, x, z, precision);
  const bool is_undefined = arf_is_nan(arb_midref(z)) && arb_is_exact(z);
  const bool upper = is_undefined ? set_final(out, NAN) : bw_gamma_tail(out, x + 1, z, precision);
  CLEAR(z);
  return upper;
}

static void d_chi_squared(arb_ptr out, arb_srcptr x, slong precision) {
  TEMPORARY(t, 2);
  arb_mul_2exp_si(t, x + 1, -1);
  arb_set_ui(t + 1, 2);
  gamma_log_density(out, x, t, t + 1, precision);
  CLEAR(t);
}

static bool p_chi_squared(arb_ptr out, arb_srcptr x, slong precision) {
  TEMPORARY(half, 2);
  for (int k = 0; k < 2; k++) arb_mul_2exp_si(half + k, x + k, -1);
  const bool upper = bw_gamma_tail(out, half + 1, half, precision);
  CLEAR(half);
  return upper;
}

static void q_chi_squared(arb_ptr out, arb_srcptr x, bool upper, slong precision) {
  if (arb_is_zero(x))
    set_final(out, upper ? INFINITY : 0);
  else if (arb_is_zero(x + 1) || bw_arb_is_infinite(x + 1))
    arb_set(out, x + 1);
  else
    bw_law_invert(out, &bw_laws[BW_CHI_SQUARED], x, upper, x + 1, precision);
}

static void d_poisson(arb_ptr out, arb_srcptr x, slong precision) {
  TEMPORARY(t, 2);
  arb_add_ui(t, x, 1, precision);
  arb_one(t + 1);
  if (arb_is_negative(x))
    set_final(out, -INFINITY);
  else
    gamma_log_density(out, x + 1, t, t + 1, precision);
  CLEAR(t);
}

static bool p_poisson(arb_ptr out, arb_srcptr x, slong precision) {
  if (arb_is_negative(x) || bw_arb_is_infinite(x)) return bw_tail_empty(out, !arb_is_negative(x));
  TEMPORARY(a, 1);
  arb_add_ui(a, x, 1, precision);
  const bool upper = !bw_gamma_tail(out, a, x + 1, precision);
  CLEAR(a);
  return upper;
}

/* The beta family. */

static void beta_log_density(arb_ptr out, arb_srcptr a, arb_srcptr b, arb_srcptr x, arb_srcptr y,
                             slong precision) {
  bw_arb_log_beta(out, a, b, precision);
  arb_neg(out, out);
  add_log_power(out, a, x, precision);
  add_log_power(out, b, y, precision);
}

static void d_beta(arb_ptr out, arb_srcptr x, slong precision) {
  arb_srcptr a = x + 1, b = x + 2;
  TEMPORARY(y, 1);
  arb_one(y);
  arb_sub(y, y, x, precision);
  if (arb_is_negative(x) || bw_arb_is_infinite(x) || arb_is_negative(y)) {
    set_final(out, -INFINITY);
  } else if (arb_is_zero(a) || arb_is_zero(b) || bw_arb_is_infinite(a) || bw_arb_is_infinite(b)) {
    if (arb_equal(a, b)) (arb_is_zero(a) ? arb_mul : arb_sub)(y, y, x, precision);
    point_mass(out, arb_lt(a, b) ? x : y);
  } else {
    beta_log_density(out, a, b, x, y, precision);
  }
  CLEAR(y);
}

static bool p_beta(arb_ptr out, arb_srcptr x, slong precision) {
  if (bw_arb_is_infinite(x)) return bw_tail_empty(out, arb_is_positive(x));
  TEMPORARY(y, 1);
  arb_one(y);
  arb_sub(y, y, x, precision);
  const bool upper = bw_beta_tail(out, x + 1, x + 2, x, y, precision);
  CLEAR(y);
  return upper;
}

/* Writes u / (u + v) and v / (u + v) over the two. */
static void to_shares(arb_ptr u, arb_ptr v, slong precision) {
  TEMPORARY(total, 1);
  arb_add(total, u, v, precision);
  arb_div(u, u, total, precision);
  arb_div(v, v, total, precision);
  CLEAR(total);
}

/* t^2 / (t^2 + df) is beta(1/2, df/2). */
static void student_as_beta(arb_ptr t, arb_srcptr x, slong precision) {
  arb_set_d(t, 0.5);
  arb_mul_2exp_si(t + 1, x + 1, -1);
  arb_sqr(t + 2, x, precision);
  arb_set(t + 3, x + 1);
  to_shares(t + 2, t + 3, precision);
}

static void d_student(arb_ptr out, arb_srcptr x, slong precision) {
  TEMPORARY(t, 4);
  if (bw_arb_is_infinite(x) || bw_arb_is_infinite(x + 1)) {
    d_normal(out, as_normal((arb_struct[3]){0}, x), precision);
    return;
  }
  student_as_beta(t, x, precision);
  bw_arb_log_beta(out, t, t + 1, precision);
  arb_neg(out, out);
  arb_add(t + 1, t + 1, t, precision);
  arb_log(t + 3, t + 3, precision);
  arb_addmul(out, t + 1, t + 3, precision);
  arb_log(t + 3, x + 1, precision);
  arb_submul(out, t, t + 3, precision);
  CLEAR(t);
}

static bool p_student(arb_ptr out, arb_srcptr x, slong precision) {
  if (bw_arb_is_infinite(x) || bw_arb_is_infinite(x + 1))
    return p_normal(out, as_normal((arb_struct[3]){0}, x), precision);
  TEMPORARY(t, 4);
  /* The tail may be found as a complement, from shares that must be finer than it. */
  student_as_beta(t, x, 3 * precision);
  if (!bw_beta_tail(out, t, t + 1, t + 2, t + 3, precision)) {
    arb_sub_ui(out, out, 1, precision);
    arb_neg(out, out);
  }
  arb_mul_2exp_si(out, out, -1);
  CLEAR(t);
  return arb_is_positive(x);
}

static void q_student(arb_ptr out, arb_srcptr x, bool upper, slong precision) {
  TEMPORARY(guess, 1);
  q_normal(guess, as_normal((arb_struct[3]){0}, x), true, precision);
  if (arb_is_zero(guess) || bw_arb_is_infinite(guess) || bw_arb_is_infinite(x + 1))
    arb_set(out, guess);
  else if (arb_is_positive(guess))
    bw_law_invert(out, &bw_laws[BW_STUDENT], x, true, guess, precision);
  else
    set_unknown(out);
  if (!upper) arb_neg(out, out);
  CLEAR(guess);
}

/* df1 x / (df1 x + df2) is beta(df1/2, df2/2). */
static void fisher_as_beta(arb_ptr t, arb_srcptr x, slong precision) {
  for (int k = 0; k < 2; k++) arb_mul_2exp_si(t + k, x + k + 1, -1);
  if (bw_arb_is_infinite(t) || bw_arb_is_infinite(t + 1)) return;
  arb_mul(t + 2, x, x + 1, precision);
  arb_set(t + 3, x + 2);
  to_shares(t + 2, t + 3, precision);
}

/* With one infinite df, x or 1/x is a gamma variable whose mean is 1. */
static void d_fisher(arb_ptr out, arb_srcptr x, slong precision) {
  TEMPORARY(t, 4);
  fisher_as_beta(t, x, precision);
  const bool inverted = bw_arb_is_infinite(t), is_limit = inverted || bw_arb_is_infinite(t + 1);
  if (arb_is_negative(x) || bw_arb_is_infinite(x) || (inverted && arb_is_zero(x))) {
    set_final(out, -INFINITY);
  } else if (inverted && bw_arb_is_infinite(t + 1)) {
    arb_sub_ui(t, x, 1, precision);
    point_mass(out, t);
  } else if (is_limit) {
    arb_inv(t + 2, t + inverted, precision);
    arb_inv(t + 3, x, precision);
    gamma_log_density(out, inverted ? t + 3 : x, t + inverted, t + 2, precision);
    if (inverted) add_log(out, -2, x, precision);
  } else {
    beta_log_density(out, t, t + 1, t + 2, t + 3, precision);
    add_log(out, 2, t + 3, precision);
    arb_div(t, t, t + 1, precision);
    add_log(out, 1, t, precision);
  }
  CLEAR(t);
}

static bool p_fisher(arb_ptr out, arb_srcptr x, slong precision) {
  if (arb_is_nonpositive(x) || bw_arb_is_infinite(x)) return bw_tail_empty(out, arb_is_positive(x));
  TEMPORARY(t, 4);
  fisher_as_beta(t, x, 3 * precision);
  const bool inverted = bw_arb_is_infinite(t);
  bool upper = false;
  if (inverted && bw_arb_is_infinite(t + 1)) {
    arb_sub_ui(t, x, 1, precision);
    upper = arb_is_nonzero(t) ? bw_tail_empty(out, arb_is_positive(t)) : set_unknown(out);
    if (arb_is_zero(t)) arb_set_d(out, 0.5);
  } else if (inverted || bw_arb_is_infinite(t + 1)) {
    (inverted ? arb_div : arb_mul)(t + 2, t + inverted, x, 3 * precision);
    upper = bw_gamma_tail(out, t + inverted, t + 2, precision) != inverted;
  } else {
    upper = bw_beta_tail(out, t, t + 1, t + 2, t + 3, precision);
  }
  CLEAR(t);
  return upper;
}

/* Counts. */

static void add_log_choose(arb_ptr out, int sign, arb_srcptr n, arb_srcptr k, slong precision) {
  if (arb_is_zero(k) || arb_eq(k, n)) return;
  TEMPORARY(t, 3);
  arb_add_ui(t, k, 1, precision);
  arb_sub(t + 1, n, k, precision);
  bw_arb_log_beta(t + 2, t, t + 1, precision);
  add_log(t + 2, 1, t + 1, precision);
  arb_submul_si(out, t + 2, sign, precision);
  CLEAR(t);
}

/* x + 1, size - x + `more`, and 1 - prob. */
static void binomial_as_beta(arb_ptr t, arb_srcptr x, ulong more, slong precision) {
  arb_add_ui(t, x, 1, precision);
  arb_sub(t + 1, x + 1, x, precision);
  arb_add_ui(t + 1, t + 1, more, precision);
  arb_one(t + 2);
  arb_sub(t + 2, t + 2, x + 2, precision);
}

static void d_binomial(arb_ptr out, arb_srcptr x, slong precision) {
  if (arb_is_negative(x) || arb_gt(x, x + 1)) {
    set_final(out, -INFINITY);
    return;
  }
  TEMPORARY(t, 3);
  binomial_as_beta(t, x, 1, precision);
  arb_zero(out);
  add_log_choose(out, 1, x + 1, x, precision);
  add_log_power(out, t, x + 2, precision);
  add_log_power(out, t + 1, t + 2, precision);
  CLEAR(t);
}

static bool p_binomial(arb_ptr out, arb_srcptr x, slong precision) {
  if (arb_is_negative(x) || arb_ge(x, x + 1)) return bw_tail_empty(out, !arb_is_negative(x));
  TEMPORARY(t, 3);
  binomial_as_beta(t, x, 0, 3 * precision);
  const bool upper = !bw_beta_tail(out, t, t + 1, x + 2, t + 2, precision);
  CLEAR(t);
  return upper;
}

static void d_hypergeometric(arb_ptr out, arb_srcptr x, slong precision) {
  TEMPORARY(t, 2);
  arb_add(t, x + 1, x + 2, precision);
  arb_sub(t + 1, x + 3, x, precision);
  arb_zero(out);
  if (arb_gt(x + 3, t)) {
    set_final(out, NAN);
  } else if (arb_is_negative(x) || arb_gt(x, x + 1) || arb_is_negative(t + 1) ||
             arb_gt(t + 1, x + 2)) {
    set_final(out, -INFINITY);
  } else if (!arb_is_zero(x + 1) && !arb_is_zero(x + 2)) {
    add_log_choose(out, 1, x + 1, x, precision);
    add_log_choose(out, 1, x + 2, t + 1, precision);
    add_log_choose(out, -1, t, x + 3, precision);
  }
  CLEAR(t);
}

/* More than x white balls is at most k - x - 1 black ones. */
static bool p_hypergeometric(arb_ptr out, arb_srcptr x, slong precision) {
  TEMPORARY(t, 4);
  arb_add(t, x + 1, x + 2, precision);
  const bool is_valid = !arb_gt(x + 3, t);
  arb_mul(t, t, x, precision);
  arb_submul(t, x + 1, x + 3, precision);
  const bool upper = bw_arb_is_infinite(x) ? arb_is_positive(x)
                                           : !arb_is_negative(x) && arf_sgn(arb_midref(t)) >= 0;
  arb_sub(t, x + 3, x, precision);
  arb_sub_ui(t, t, 1, precision);
  if (!upper) arb_set(t, x);
  arb_set(t + 1, x + 1 + upper);
  arb_set(t + 2, x + 2 - upper);
  arb_set(t + 3, x + 3);
  d_hypergeometric(out, t, precision);
  if (!is_valid) {
    set_final(out, NAN);
  } else if (bw_arb_is_infinite(out)) {
    arb_zero(out);
  } else {
    TEMPORARY(sum, 1);
    bw_hypergeometric_sum(sum, t, t + 1, t + 2, t + 3, precision);
    arb_exp(out, out, precision);
    arb_mul(out, out, sum, precision);
    CLEAR(sum);
  }
  CLEAR(t);
  return upper;
}

#define FUNCTIONS(name) .log_density = d_##name, .tail = p_##name

/* clang-format off */
const bw_law bw_laws[BW_LAW_COUNT] = {
  [BW_NORMAL] = {2, {BW_ANY_REAL, BW_NOT_NEGATIVE}, FUNCTIONS(normal), .quantile = q_normal},
  [BW_LOGISTIC] = {2, {BW_ANY_REAL, BW_POSITIVE}, FUNCTIONS(logistic), .quantile = q_logistic},
  [BW_GAMMA] = {3, {BW_SHAPE_OR_ZERO, BW_NOT_NEGATIVE, BW_POSITIVE}, FUNCTIONS(gamma)},
  [BW_CHI_SQUARED] = {1, {BW_SHAPE_OR_ZERO}, .has_ncp = true, FUNCTIONS(chi_squared),
                      .quantile = q_chi_squared},
  [BW_POISSON] = {1, {BW_NOT_NEGATIVE}, .is_discrete = true, FUNCTIONS(poisson)},
  [BW_BETA] = {2, {BW_SHAPE_OR_ZERO, BW_SHAPE_OR_ZERO}, .has_ncp = true, .uses_beta = true,
               FUNCTIONS(beta), .exact_density = bw_beta_density, .exact_tail = bw_beta_exact_tail},
  [BW_STUDENT] = {1, {BW_POSITIVE_SHAPE}, .has_ncp = true, .uses_beta = true, FUNCTIONS(student),
                  .quantile = q_student},
  [BW_FISHER] = {2, {BW_POSITIVE_SHAPE, BW_POSITIVE_SHAPE}, .has_ncp = true, .uses_beta = true,
                 FUNCTIONS(fisher)},
  [BW_BINOMIAL] = {2, {BW_COUNT, BW_PROBABILITY}, .is_discrete = true, .uses_beta = true,
                   FUNCTIONS(binomial), .exact_density = bw_binomial_density,
                   .exact_tail = bw_binomial_tail},
  [BW_HYPERGEOMETRIC] = {3, {BW_COUNT, BW_COUNT, BW_COUNT}, .is_discrete = true,
                         FUNCTIONS(hypergeometric), .exact_density = bw_hypergeometric_density,
                         .exact_tail = bw_hypergeometric_tail},
};
/* clang-format on */
