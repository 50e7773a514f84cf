#include "number/pair.h"

#include "number/element.h"

static bw_status join_floats(bw_call *call, void *cell, const bw_operand *in) {
  const bw_big_complex parts = {*(const bw_float *)in[0].data, *(const bw_float *)in[1].data};
  if (!parts.real.missing && !parts.imaginary.missing)
    return bw_convert(call, BW_BIG_COMPLEX, 1, cell, bw_operand_of(BW_BIG_COMPLEX, &parts));
  bw_big_complex_set_na(cell, bw_big_complex_precision(&parts));
  return BW_OK;
}

static bw_status join_balls(bw_call *call, void *cell, const bw_operand *in) {
  const bw_ball *real = in[0].data, *imaginary = in[1].data;
  bw_complex_ball *z = cell;
  acb_set_arb_arb(z->value, real->value, imaginary->value);
  bw_complex_ball_finish(z, bw_operands_precision(call, in, 2, 0));
  if (real->missing || imaginary->missing) bw_complex_ball_set_na(z, z->precision);
  return BW_OK;
}

static bw_status join_radius(bw_call *call, void *cell, const bw_operand *in) {
  const bw_ball *mid = in[0].data, *radius = in[1].data;
  bw_ball *x = cell;
  if (mid->missing || radius->missing) {
    bw_ball_set_na(x, mid->precision);
    return BW_OK;
  }
  if (arf_is_nan(arb_midref(radius->value)) || arf_sgn(arb_midref(radius->value)) < 0)
    return bw_fail(call->report, BW_DOMAIN, "A `radius` must be 0 or more.");
  arb_set(x->value, mid->value);
  bw_arb_widen(x->value, radius->value);
  bw_ball_finish(x, mid->precision);
  return BW_OK;
}

static bw_status join_ratio(bw_call *call, void *cell, const bw_operand *in) {
  const fmpq *above = in[0].data, *below = in[1].data;
  if (bw_rational_is_na(above) || bw_rational_is_na(below))
    return bw_types[BW_BIG_RATIONAL]->set_na(call, cell);
  if (fmpq_is_zero(below))
    return bw_fail(call->report, BW_DOMAIN, "A `denominator` must not be zero.");
  BW_TRY(bw_check_bits(call, (double)(fmpq_height_bits(above) + fmpq_height_bits(below) - 1)));
  fmpq_div(cell, above, below);
  return BW_OK;
}

const bw_pair bw_pairs[BW_TYPE_ROOM] = {
    [BW_BIG_RATIONAL] = {{"x", "denominator"}, BW_BIG_RATIONAL, join_ratio},
    [BW_BIG_COMPLEX] = {{"real", "imaginary"}, BW_BIG_FLOAT, join_floats},
    [BW_BALL] = {{"mid", "radius"}, BW_BALL, join_radius},
    [BW_COMPLEX_BALL] = {{"real", "imaginary"}, BW_BALL, join_balls},
};
