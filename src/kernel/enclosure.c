/* Balls as sets of numbers. Any other number stands for the ball that holds only itself. */
#include "kernel/part.h"

#define PART(holder, x, imaginary) bw_element_part((x).type, (x).cell, imaginary, holder)

static int count_parts(const bw_binding *binding) { return binding->domain == BW_BALL ? 1 : 2; }

/* The real or imaginary part of a big_float or big_complex result. */
static bw_float *float_part(const bw_binding *binding, void *out, int imaginary) {
  if (binding->result == BW_BIG_FLOAT) return out;
  return imaginary ? &((bw_big_complex *)out)->imaginary : &((bw_big_complex *)out)->real;
}

/* A ball's own description is not subject to the context. */
static int64_t own_precision(const bw_call *call, bw_part x) {
  const int64_t precision = bw_element_precision(x.type, x.cell);
  return precision ? precision : bw_result_precision(call, 0);
}

static bw_status store(bw_call *call, bw_float *out, const arf_t value, int64_t precision,
                       mpfr_rnd_t rounding) {
  mpfr_t stored;
  BW_TRY(bw_float_begin(call, out, FLINT_MAX(precision, arf_bits(value)), stored));
  bw_arf_round(stored, value, rounding);
  bw_float_keep(out, stored);
  return BW_OK;
}

/* Stores what `measure` finds in each part that the result has. */
static bw_status describe(const bw_binding *binding, bw_call *call, void *out, bw_part x,
                          void (*measure)(arf_t, const acb_t, slong), mpfr_rnd_t rounding) {
  const int64_t precision = own_precision(call, x);
  acb_t ball;
  arf_t value;
  acb_init(ball);
  arf_init(value);
  bw_enclose_complex(ball, x.type, x.cell, precision);
  bw_status status = BW_OK;
  for (int part = 0; part <= (binding->result == BW_BIG_COMPLEX) && status == BW_OK; part++) {
    measure(value, ball, precision);
    status = store(call, float_part(binding, out, part), value, precision, rounding);
    arb_swap(acb_realref(ball), acb_imagref(ball));
  }
  acb_clear(ball);
  arf_clear(value);
  return status;
}

static void mid(arf_t out, const acb_t z, BW_UNUSED slong precision) {
  arf_set(out, arb_midref(acb_realref(z)));
}

/* Of a disc that covers a complex ball's rectangle. */
static void radius(arf_t out, const acb_t z, BW_UNUSED slong precision) {
  if (mag_is_zero(arb_radref(acb_imagref(z))))
    arf_set_mag(out, arb_radref(acb_realref(z)));
  else
    acb_get_rad_ubound_arf(out, z, MAG_BITS);
}

static void lower(arf_t out, const acb_t z, slong precision) {
  arb_get_lbound_arf(out, acb_realref(z), precision);
}

static void upper(arf_t out, const acb_t z, slong precision) {
  arb_get_ubound_arf(out, acb_realref(z), precision);
}

#define DESCRIBE(name, rounding)                                                                   \
  static BW_STEP(name##_step) { return describe(binding, call, out, x[0], name, rounding); }       \
  static BW_STEP_LOOP(name##_loop, name##_step)

DESCRIBE(mid, MPFR_RNDN)
DESCRIBE(radius, MPFR_RNDU)
DESCRIBE(lower, MPFR_RNDD)
DESCRIBE(upper, MPFR_RNDU)

static BW_STEP(compare_step) {
  int order = 0;
  const bool decided = !bw_part_is_nan(x[0]) && !bw_part_is_nan(x[1]) &&
                       bw_compare(x[0].type, x[0].cell, x[1].type, x[1].cell, &order) == BW_OK;
  *(int *)out = decided ? order : BW_NA_INT;
  return BW_OK;
}

/* Whether all of `b`, or with `partly` some of it, lies in `a`. Fractions are never rounded. */
static bool covers(bw_part a, bw_part b, bool partly) {
  int order = 0;
  if (a.type != BW_BALL && b.type == BW_BALL && partly) return covers(b, a, false);
  if (a.type != BW_BALL)
    return !bw_part_is_nan(a) && !bw_part_is_nan(b) &&
           bw_compare(a.type, a.cell, b.type, b.cell, &order) == BW_OK && order == 0;
  arb_srcptr outer = ((const bw_ball *)a.cell)->value;
  if (b.type == BW_BIG_RATIONAL) return arb_contains_fmpq(outer, b.cell);
  arb_t inner;
  arb_init(inner);
  bw_enclose(inner, b.type, b.cell, 0);
  const bool covered = partly ? arb_overlaps(outer, inner) : arb_contains(outer, inner);
  arb_clear(inner);
  return covered;
}

static bool covers_each_part(const bw_binding *binding, const bw_part *x, bool partly) {
  bw_ball holders[2];
  for (int part = 0; part < count_parts(binding); part++)
    if (!covers(PART(&holders[0], x[0], part), PART(&holders[1], x[1], part), partly)) return false;
  return true;
}

static BW_STEP(contains_step) {
  *(int *)out = covers_each_part(binding, x, false);
  return BW_OK;
}

static BW_STEP(overlaps_step) {
  *(int *)out = covers_each_part(binding, x, true);
  return BW_OK;
}

static void ball_union(arb_ptr out, arb_srcptr a, arb_srcptr b, slong precision) {
  if (arb_contains(a, b) || arb_contains(b, a))
    arb_set_round(out, arb_contains(a, b) ? a : b, precision);
  else
    arb_union(out, a, b, precision);
}

/* The balls are known to overlap. */
static void ball_intersection(arb_ptr out, arb_srcptr a, arb_srcptr b, slong precision) {
  if (arb_contains(a, b) || arb_contains(b, a))
    arb_set_round(out, arb_contains(a, b) ? b : a, precision);
  else if (!arb_intersection(out, a, b, precision))
    arb_indeterminate(out);
}

#define PARTWISE(name)                                                                             \
  static void complex_##name(acb_ptr out, acb_srcptr a, acb_srcptr b, slong precision) {           \
    name(acb_realref(out), acb_realref(a), acb_realref(b), precision);                             \
    name(acb_imagref(out), acb_imagref(a), acb_imagref(b), precision);                             \
  }

PARTWISE(ball_union)
PARTWISE(ball_intersection)

static BW_STEP(intersection_step) {
  if (!covers_each_part(binding, x, true))
    return bw_fail(call->report, BW_DOMAIN,
                   "The balls have no point in common. Select with ball_overlaps() first.");
  const bw_operand pair[] = {{x[0].cell, 0, x[0].type}, {x[1].cell, 0, x[1].type}};
  bw_loop *loop = binding->domain == BW_BALL ? bw_ball_loop : bw_complex_ball_loop;
  return loop(binding, call, 1, out, pair);
}

static BW_STEP(round_step) {
  const double bits = *(const double *)x[1].cell;
  if (!bw_is_whole(bits) || bits < 1)
    return bw_fail(call->report, BW_ARGUMENT,
                   "`precision` must be a positive whole number of bits.");
  BW_TRY(bw_check_bits(call, bits));
  const int64_t precision = (int64_t)bits;
  bw_status status = BW_OK;
  for (int part = 0; part < count_parts(binding) && status == BW_OK; part++) {
    bw_ball holder;
    const bw_part from = PART(&holder, x[0], part);
    const bw_ball *ball = from.cell;
    bw_float *cell = float_part(binding, out, part);
    status = from.type == BW_BALL && !arb_is_exact(ball->value)
                 ? bw_float_set_arb(call, cell, ball->value, precision)
                 : bw_float_set(call, cell, from.type, from.cell, precision);
  }
  if (status != BW_UNDECIDED) return status;
  for (int part = 0; part < count_parts(binding); part++)
    bw_float_set_na(float_part(binding, out, part), precision);
  return BW_OK;
}

static BW_STEP_LOOP(compare_loop, compare_step)
static BW_STEP_LOOP(contains_loop, contains_step)
static BW_STEP_LOOP(overlaps_loop, overlaps_step)
static BW_STEP_LOOP(intersection_loop, intersection_step)
static BW_STEP_LOOP(round_loop, round_step)

#define RULE(name, real_result, complex_result)                                                    \
  static bw_status name(bw_binding *binding, unsigned scalars, bw_report *report) {                \
    const bool is_complex = bw_type_is_complex(bw_binding_promoted(binding, scalars));             \
    BW_TRY(bw_binding_choose(binding, is_complex ? BW_COMPLEX_BALL : BW_BALL, report));            \
    binding->result = is_complex ? complex_result : real_result;                                   \
    return BW_OK;                                                                                  \
  }

RULE(gives_ball, BW_BALL, BW_COMPLEX_BALL)
RULE(gives_point, BW_BIG_FLOAT, BW_BIG_COMPLEX)
RULE(gives_float, BW_BIG_FLOAT, BW_BIG_FLOAT)
RULE(gives_logical, BW_LOGICAL, BW_LOGICAL)
RULE(gives_integer, BW_INTEGER, BW_INTEGER)

static bw_status round_rule(bw_binding *binding, unsigned scalars, bw_report *report) {
  binding->operands[1] = BW_DOUBLE;
  return gives_point(binding, scalars, report);
}

/* clang-format off */
#define BOTH(loop) {[BW_BALL] = loop, [BW_COMPLEX_BALL] = loop}

static const bw_kernel rows[] = {
  {BW_ROW_1("ball_mid", "x"), .rule = gives_point, .loops = BOTH(mid_loop)},
  {BW_ROW_1("ball_radius", "x"), .rule = gives_float, .loops = BOTH(radius_loop)},
  {BW_ROW_1("ball_lower", "x"), .rule = gives_float, .loops = {[BW_BALL] = lower_loop}},
  {BW_ROW_1("ball_upper", "x"), .rule = gives_float, .loops = {[BW_BALL] = upper_loop}},
  {BW_ROW_2("ball_compare", "x", "y"), .rule = gives_integer, .loops = {[BW_BALL] = compare_loop}},
  {BW_ROW_2("ball_contains", "x", "y"), .rule = gives_logical, .loops = BOTH(contains_loop)},
  {BW_ROW_2("ball_overlaps", "x", "y"), .rule = gives_logical, .loops = BOTH(overlaps_loop)},
  {BW_ROW_2("ball_union", "x", "y"), .rule = gives_ball,
   .loops = {[BW_BALL] = bw_ball_loop, [BW_COMPLEX_BALL] = bw_complex_ball_loop},
   .detail = &(const bw_function){.arb2 = ball_union, .acb2 = complex_ball_union}},
  {BW_ROW_2("ball_intersection", "x", "y"), .rule = gives_ball, .loops = BOTH(intersection_loop),
   .detail = &(const bw_function){.arb2 = ball_intersection, .acb2 = complex_ball_intersection}},
  {BW_ROW_2("ball_round", "x", "precision"), .rule = round_rule, .loops = BOTH(round_loop)},
};
/* clang-format on */

BW_FAMILY(bw_enclosure_family, rows);
