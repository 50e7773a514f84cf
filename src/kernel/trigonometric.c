/* Circular and hyperbolic functions, and their inverses. */
#include "kernel/machine.h"
#include "kernel/rmath.h"
#include "kernel/vector.h"

BW_VECTOR_LOOP(sin_double, sin)
BW_VECTOR_LOOP(cos_double, cos)
BW_VECTOR_LOOP(tan_double, tan)
BW_VECTOR_LOOP(asin_double, asin)
BW_VECTOR_LOOP(acos_double, acos)
BW_VECTOR_LOOP(atan_double, atan)
BW_VECTOR_LOOP(sinh_double, sinh)
BW_VECTOR_LOOP(cosh_double, cosh)
BW_VECTOR_LOOP(tanh_double, tanh)
BW_VECTOR_LOOP(asinh_double, asinh)
BW_VECTOR_LOOP(acosh_double, acosh)
BW_VECTOR_LOOP(atanh_double, atanh)

static double sinpi_double(const double *x) { return bw_rmath.sin_pi(x[0]); }
static double cospi_double(const double *x) { return bw_rmath.cos_pi(x[0]); }
static double tanpi_double(const double *x) { return bw_rmath.tan_pi(x[0]); }
static double atan2_double(const double *x) { return atan2(x[0], x[1]); }

/* On a branch cut R ignores the sign of zero, and takes the side that Abramowitz and Stegun do. */

static bool is_on_real_cut(double complex z) { return cimag(z) == 0 && fabs(creal(z)) > 1; }

static double complex tan_complex(double complex z) {
  const double y = cimag(z);
  return isfinite(y) && fabs(y) > 25 ? bw_make_c(creal(ctan(z)), y < 0 ? -1 : 1) : ctan(z);
}

static double complex asin_complex(double complex z) {
  if (!is_on_real_cut(z)) return casin(z);
  const double x = creal(z), far = fabs(x + 1) / 2, near = fabs(x - 1) / 2, mean = far + near;
  const double height = log(mean + sqrt(mean * mean - 1));
  return asin(far - near) + (x > 1 ? -height : height) * I;
}

static double complex acos_complex(double complex z) {
  return is_on_real_cut(z) ? M_PI_2 - asin_complex(z) : cacos(z);
}

static double complex atan_complex(double complex z) {
  const double y = cimag(z);
  if (creal(z) != 0 || !(fabs(y) > 1)) return catan(z);
  return copysign(M_PI_2, y) + log(((y + 1) * (y + 1)) / ((y - 1) * (y - 1))) / 4 * I;
}

static double complex asinh_complex(double complex z) { return asin_complex(z * I) / I; }
static double complex acosh_complex(double complex z) { return acos_complex(z) * I; }
static double complex atanh_complex(double complex z) { return -I * atan_complex(I * z); }

static double complex atan2_complex(double complex y, double complex x) {
  if (x == 0 && y == 0) return bw_to_c(bw_complex_na());
  if (x == 0) return isnan(creal(y)) ? creal(y) : creal(y) >= 0 ? M_PI_2 : -M_PI_2;
  double complex angle = catan(y / x);
  if (creal(x) < 0) angle += M_PI;
  return creal(angle) > M_PI ? angle - 2 * M_PI : angle;
}

/* MPC follows the sign of zero, so on a cut it is given the sign that picks R's side, as Arb's. */
#define ON_R_SIDE(name, along, across, sign)                                                       \
  static int name##_big(mpc_ptr out, mpc_srcptr z, mpc_rnd_t rounding) {                           \
    __mpc_struct sided = *z;                                                                       \
    if (mpfr_zero_p(sided.across) && !mpfr_nan_p(sided.along) &&                                   \
        (mpfr_cmp_si(sided.along, 1) > 0 || mpfr_cmp_si(sided.along, -1) < 0))                     \
      mpfr_set_zero(sided.across, (sign)*mpfr_sgn(sided.along));                                   \
    return mpc_##name(out, &sided, rounding);                                                      \
  }

ON_R_SIDE(asin, re, im, -1)
ON_R_SIDE(acos, re, im, -1)
ON_R_SIDE(atanh, re, im, -1)
ON_R_SIDE(atan, im, re, 1)
ON_R_SIDE(asinh, im, re, 1)

/* Niven's theorem: of rational multiples of pi, only these twelfths have rational values. */
static bw_status from_twelfths(bw_call *call, fmpq *out, const fmpq *x, int shift,
                               const int halves[12]) {
  if (fmpz_cmp_ui(fmpq_denref(x), 12) > 0 || 12 % fmpz_get_si(fmpq_denref(x)) != 0)
    return bw_fail_irrational(call);
  const slong turn = (slong)fmpz_fdiv_ui(fmpq_numref(x), 24) * (12 / fmpz_get_si(fmpq_denref(x)));
  const int value = halves[(turn + shift) % 12];
  if (value == BW_NA_INT) return bw_fail_irrational(call);
  fmpq_set_si(out, (turn + shift) % 24 < 12 ? value : -value, 2);
  return BW_OK;
}

#define NO BW_NA_INT
static const int sine_halves[12] = {0, NO, 1, NO, NO, NO, 2, NO, NO, NO, 1, NO};

static bw_status rational_sinpi(bw_call *call, fmpq *out, const fmpq *const *x) {
  return from_twelfths(call, out, x[0], 0, sine_halves);
}

static bw_status rational_cospi(bw_call *call, fmpq *out, const fmpq *const *x) {
  return from_twelfths(call, out, x[0], 6, sine_halves);
}

static bw_status rational_tanpi(bw_call *call, fmpq *out, const fmpq *const *x) {
  const fmpz *denominator = fmpq_denref(x[0]);
  if (fmpz_is_one(denominator))
    fmpq_zero(out);
  else if (fmpz_equal_ui(denominator, 4))
    fmpq_set_si(out, 2 - (slong)fmpz_fdiv_ui(fmpq_numref(x[0]), 4), 1);
  else
    return bw_fail_irrational(call);
  return BW_OK;
}

/* Arb gives up on a huge argument, even one that is plainly a whole number of turns. */
static bool is_whole_turns(arb_srcptr x) { return arb_is_int_2exp_si(x, 1); }

static void ball_sinpi(arb_ptr out, arb_srcptr x, slong precision) {
  if (is_whole_turns(x))
    arb_zero(out);
  else
    arb_sin_pi(out, x, precision);
}

static void ball_cospi(arb_ptr out, arb_srcptr x, slong precision) {
  if (is_whole_turns(x))
    arb_one(out);
  else
    arb_cos_pi(out, x, precision);
}

static void ball_tanpi(arb_ptr out, arb_srcptr x, slong precision) {
  if (arb_is_int(x))
    arb_zero(out);
  else if (arb_is_int_2exp_si(x, -1))
    bw_arb_set_final(out, NAN);
  else
    arb_tan_pi(out, x, precision);
}

/* clang-format off */
#define ROW(name, complex_function, mpc_function, quiet, ...)                                      \
  {BW_ROW_1(#name, "x"), .rule = bw_rule_numeric, .silent = (quiet),                               \
   .loops = {BW_FLOATING_LOOPS(name##_double), [BW_COMPLEX] = bw_complex_loop, BW_REAL_LOOPS,      \
             BW_COMPLEX_LOOPS},                                                                    \
   .detail = &(const bw_function){.complex_unary = complex_function, .mpfr1 = mpfr_##name,         \
                                  .mpc1 = mpc_function, .arb1 = arb_##name, .acb1 = acb_##name,    \
                                  .arb_first = true, __VA_ARGS__}}

#define HALF_TURN_ROW(name, acb_function)                                                          \
  {BW_ROW_1(#name, "x"), .rule = bw_rule_numeric,                                                  \
   .loops = {BW_DOUBLE_LOOPS, BW_REAL_LOOPS, BW_COMPLEX_LOOPS},                                    \
   .detail = &(const bw_function){.real = name##_double, .rational = rational_##name,              \
                                  .arb1 = ball_##name, .acb1 = acb_function}}

static const bw_kernel rows[] = {
  ROW(sin, csin, mpc_sin, 0, .periodic = true),
  ROW(cos, ccos, mpc_cos, 0, .periodic = true),
  ROW(tan, tan_complex, mpc_tan, 0, .periodic = true),
  ROW(asin, asin_complex, asin_big, 0, ),
  ROW(acos, acos_complex, acos_big, 0, ),
  ROW(atan, atan_complex, atan_big, BW_ON_FLOATING, ),
  ROW(sinh, csinh, mpc_sinh, BW_ON_FLOATING, .periodic_in_complex = true),
  ROW(cosh, ccosh, mpc_cosh, BW_ON_FLOATING, .periodic_in_complex = true),
  ROW(tanh, ctanh, mpc_tanh, BW_ON_FLOATING, .periodic_in_complex = true),
  ROW(asinh, asinh_complex, asinh_big, BW_ON_FLOATING, ),
  ROW(acosh, acosh_complex, mpc_acosh, 0, ),
  ROW(atanh, atanh_complex, atanh_big, 0, ),
  HALF_TURN_ROW(sinpi, acb_sin_pi),
  HALF_TURN_ROW(cospi, acb_cos_pi),
  HALF_TURN_ROW(tanpi, acb_tan_pi),
  {BW_ROW_2("atan2", "y", "x"), .rule = bw_rule_numeric, .silent = BW_ON_FLOATING,
   .loops = {BW_DOUBLE_LOOPS, [BW_COMPLEX] = bw_complex_loop, BW_REAL_LOOPS},
   .detail = &(const bw_function){.real = atan2_double, .complex_binary = atan2_complex,
                                  .mpfr2 = mpfr_atan2, .arb2 = arb_atan2, .degree = BW_DEGREE_0,
                                  .arb_first = true}},
};
/* clang-format on */

BW_FAMILY(bw_trigonometric_family, rows);
