#include "kernel/short_float.h"

enum { MOST_LIMBS = BW_SHORT_FLOAT_BITS / GMP_NUMB_BITS };

#define UNROLLED BW_PRAGMA(GCC unroll 9)

/* A fraction of n + 1 limbs, times 2^exponent. Its last bit may stand for any that were lost. */
typedef struct {
  mp_limb_t limbs[MOST_LIMBS + 1];
  int64_t exponent;
  bool negative;
} unrounded;

/* Limb i of the fraction of x as n + 1 limbs, after a shift to the right of 1 to 63 bits. */
BW_INLINE mp_limb_t shifted(const bw_float *x, size_t n, size_t i, int shift) {
  return (i > 0 ? x->limbs[i - 1] >> shift : 0) |
         (i < n ? x->limbs[i] << (GMP_NUMB_BITS - shift) : 0);
}

/* False when the operands are a limb apart, or so close that a whole limb may cancel. */
BW_INLINE bool short_sum(unrounded *out, size_t n, const bw_float *x, const bw_float *y,
                         bool negate) {
  const int64_t gap = x->exponent - y->exponent;
  const mp_limb_t x_top = x->limbs[n - 1], y_top = y->limbs[n - 1];
  const bool opposed = (x->kind != y->kind) != negate;
  if (FLINT_ABS(gap) > GMP_NUMB_BITS - 2 || (x_top == y_top && gap == 0 && opposed)) return false;
  const bool swap = 2 * gap + (x_top >= y_top) <= 0;
  const bw_float *pair[] = {x, y}, *larger = pair[swap], *smaller = pair[!swap];
  mp_limb_t carry = opposed;
  UNROLLED for (size_t i = 0; i <= n; i++) {
    const mp_limb_t term = shifted(smaller, n, i, (int)FLINT_ABS(gap) + 1) ^ -(mp_limb_t)opposed;
    const mp_limb_t sum = shifted(larger, n, i, 1) + term;
    out->limbs[i] = sum + carry;
    carry = (sum < term) + (out->limbs[i] < sum);
  }
  out->exponent = larger->exponent + 1;
  out->negative = (x->kind < 0) != (swap & opposed);
  return out->limbs[n] != 0;
}

BW_INLINE bool short_product(unrounded *out, size_t n, const bw_float *x, const bw_float *y) {
  mp_limb_t exact[2 * MOST_LIMBS], lost = 0;
  mpn_mul_n(exact, x->limbs, y->limbs, (mp_size_t)n);
  UNROLLED for (size_t i = 0; i + 1 < n; i++) lost |= exact[i];
  UNROLLED for (size_t i = 0; i <= n; i++) out->limbs[i] = exact[n - 1 + i];
  out->limbs[0] |= lost != 0;
  out->exponent = x->exponent + y->exponent;
  out->negative = x->kind != y->kind;
  return true;
}

/* Adds just under half a unit, and one more if the unit is odd, and truncates. False when that
   carries into a new bit, or the exponent is out of bounds. */
BW_INLINE bool round_nearest(bw_float *out, size_t n, int64_t precision, unrounded *x,
                             const bw_context *context) {
  const int shift = __builtin_clzl(x->limbs[n]);
  UNROLLED for (size_t i = n; i > 0; i--) {
    x->limbs[i] = x->limbs[i] << shift | x->limbs[i - 1] >> 1 >> (GMP_NUMB_BITS - 1 - shift);
  }
  const mp_limb_t unit = (mp_limb_t)1 << (-precision & (GMP_NUMB_BITS - 1));
  const mp_limb_t rest = x->limbs[0] << shift | ((x->limbs[1] & unit) != 0);
  mp_limb_t carry = unit > 1 ? unit / 2 - (rest == 0) : rest > (mp_limb_t)1 << (GMP_NUMB_BITS - 1);
  UNROLLED for (size_t i = 0; i < n; i++) {
    const mp_limb_t sum = x->limbs[i + 1] + carry;
    carry = sum < carry;
    out->limbs[i] = i > 0 ? sum : sum & -unit;
  }
  const int64_t exponent = x->exponent - shift;
  if (carry || exponent < context->emin || exponent > context->emax) return false;
  const int kind = x->negative ? -MPFR_REGULAR_KIND : MPFR_REGULAR_KIND;
  *out = (bw_float){out->limbs, exponent, (int32_t)precision, out->room, kind, false};
  return true;
}

BW_INLINE bw_status run(size_t n, bw_short_kind kind, bw_call *call, int32_t precision, size_t *at,
                        size_t count, bw_float *out, bw_operand first, bw_operand second) {
  size_t i = *at;
  for (; i < count; i++) {
    const bw_float *x = bw_operand_at(first, i), *y = bw_operand_at(second, i);
    if (x->precision != precision || y->precision != precision || !bw_float_is_regular(x) ||
        !bw_float_is_regular(y))
      break;
    BW_TRY(bw_at(call, i, bw_float_reserve(call, &out[i], precision)));
    unrounded value;
    const bool formed = kind == BW_SHORT_PRODUCT
                            ? short_product(&value, n, x, y)
                            : short_sum(&value, n, x, y, kind == BW_SHORT_DIFFERENCE);
    if (!formed || !round_nearest(&out[i], n, precision, &value, call->context)) break;
  }
  *at = i;
  return BW_OK;
}

typedef struct {
  bw_float cell;
  mp_limb_t limbs[MOST_LIMBS];
} stand_in;

/* A lone number of one limb passes for a float of this precision, with all its bits. A longer one
   is given as a NaN, which ends the run. */
static bw_operand as_floats(stand_in *own, bw_operand in, int32_t precision) {
  if (in.type == BW_BIG_FLOAT) return in;
  bw_dyadic holder;
  mpfr_srcptr value = bw_dyadic_view(&holder, in.type, in.data);
  *own = (stand_in){.cell = {.limbs = own->limbs, .kind = MPFR_NAN_KIND}};
  if (mpfr_get_prec(value) == GMP_NUMB_BITS) {
    bw_float_keep(&own->cell, value);
    own->cell.precision = precision;
    own->limbs[bw_float_limbs(precision) - 1] = holder.limbs[0];
  }
  bw_dyadic_release(&holder);
  return (bw_operand){.type = BW_BIG_FLOAT, .data = &own->cell};
}

bw_status bw_short_floats(bw_short_kind kind, bw_call *call, int32_t precision, size_t *at,
                          size_t count, bw_float *out, const bw_operand *in) {
  stand_in own[2];
  const bw_operand first = as_floats(&own[0], in[0], precision);
  const bw_operand second = as_floats(&own[1], in[1], precision);
#define LENGTH(n)                                                                                  \
  case n: return run(n, kind, call, precision, at, count, out, first, second)
  switch (bw_float_limbs(precision)) {
    LENGTH(1);
    LENGTH(2);
    LENGTH(3);
    LENGTH(4);
    LENGTH(5);
    LENGTH(6);
    LENGTH(7);
    LENGTH(MOST_LIMBS);
  default: return BW_OK;
  }
}
