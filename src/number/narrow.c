/* Conversion to the machine types, as R's as.integer() and its kin do it. */
#include <float.h>

#include "number/row.h"

/* Given a value that was rounded toward zero, sets its last bit if anything was dropped. Rounding
   that again to a shorter format gives what one rounding would have. */
static void round_to_odd(mpfr_ptr x, int ternary) {
  if (ternary == 0 || mpfr_min_prec(x) == mpfr_get_prec(x)) return;
  (ternary < 0 ? mpfr_nextabove : mpfr_nextbelow)(x);
}

/* The value that a machine type would take from `odd`, as a double. */
static double narrow_odd(bw_type_id to, mpfr_srcptr odd, unsigned *warnings) {
  if (to < BW_SINGLE) return mpfr_get_d(odd, MPFR_RNDZ);
  const double x = to == BW_SINGLE ? mpfr_get_flt(odd, MPFR_RNDN) : mpfr_get_d(odd, MPFR_RNDN);
  if (mpfr_regular_p(odd) && (x == 0 || isinf(x))) *warnings |= BW_WARN_DOUBLE_RANGE;
  return x;
}

static double narrow_big(bw_type_id to, bw_type_id type, const void *cell, unsigned *warnings) {
  if (bw_types[type]->is_na(cell)) return bw_double_na();
  if (type == BW_BIG_FLOAT) return narrow_odd(to, BW_MPFR(cell), warnings);
  if (bw_type_is_exact(type) && to == BW_DOUBLE) {
    /* The hardware rounds a quotient of two exact doubles correctly. */
    const fmpz limit = WORD(1) << DBL_MANT_DIG, above = *(const fmpz *)cell;
    const fmpz below = type == BW_BIG_RATIONAL ? ((const fmpq *)cell)->den : 1;
    if (FLINT_ABS(above) <= limit && below <= limit) return (double)above / (double)below;
  }
  MPFR_DECL_INIT(odd, 64);
  round_to_odd(odd, bw_element_round(odd, type, cell, MPFR_RNDZ));
  return narrow_odd(to, odd, warnings);
}

static inline double narrow(bw_type_id to, bw_type_id type, const void *cell, unsigned *warnings) {
  return bw_type_is_big(type) ? narrow_big(to, type, cell, warnings) : bw_machine_value(type, cell);
}

double bw_element_to_double(bw_type_id type, const void *cell, unsigned *warnings) {
  return narrow(BW_DOUBLE, type, cell, warnings);
}

static inline int truncate_to_int(double x, unsigned *warnings) {
  if (fabs(x) < 0x1p31) return (int)x;
  if (!isnan(x)) *warnings |= BW_WARN_INT_RANGE;
  return BW_NA_INT;
}

BW_INLINE bw_status store_double(bw_call *call, bw_type_id to, void *cell, double x) {
  switch (to) {
  case BW_RAW:
    if (!(x > -1 && x < 256))
      return bw_fail(call->report, BW_INEXACT, "A raw value must be from 0 to 255, and not NA.");
    *(uint8_t *)cell = (uint8_t)x;
    break;
  case BW_LOGICAL: *(int *)cell = isnan(x) ? BW_NA_INT : x != 0; break;
  case BW_INTEGER: *(int *)cell = truncate_to_int(x, &call->report->warnings); break;
  case BW_SINGLE: *(float *)cell = bw_single_from_double(x); break;
  case BW_DOUBLE: *(double *)cell = x; break;
  default: *(bw_complex *)cell = bw_double_is_na(x) ? bw_complex_na() : (bw_complex){x, 0};
  }
  return BW_OK;
}

static bool is_number(bw_type_id type, const void *cell) {
  return !bw_types[type]->is_na(cell) && !bw_types[type]->is_nan(cell);
}

static bw_status store_truth(bw_call *call, int *cell, bw_type_id type, const void *from) {
  static const int zero = 0;
  *cell = BW_NA_INT;
  if (!is_number(type, from)) return BW_OK;
  if (bw_compare(type, from, BW_INTEGER, &zero, cell) != BW_OK)
    return bw_fail_value(call, BW_UNDECIDED, type, from,
                         "may or may not be zero, so it is neither TRUE nor FALSE.");
  *cell = *cell != 0;
  return BW_OK;
}

static bw_status store_any(bw_call *call, bw_type_id to, void *cell, bw_type_id type,
                           const void *from) {
  unsigned *warnings = &call->report->warnings, ignored = 0;
  if (to == BW_LOGICAL) return store_truth(call, cell, type, from);
  if (!bw_type_is_complex(type))
    return store_double(call, to, cell, narrow(to, type, from, warnings));
  if (bw_types[type]->is_na(from)) return store_double(call, to, cell, bw_double_na());
  bw_ball holder;
  bw_part part = bw_element_part(type, from, false, &holder);
  const double real = narrow(to, part.type, part.cell, warnings);
  part = bw_element_part(type, from, true, &holder);
  if (to == BW_COMPLEX) {
    *(bw_complex *)cell = (bw_complex){real, narrow(to, part.type, part.cell, warnings)};
    return BW_OK;
  }
  const double imaginary = narrow(BW_DOUBLE, part.type, part.cell, &ignored);
  if (fabs(imaginary) > 0 || ignored) *warnings |= BW_WARN_IMAGINARY;
  return store_double(call, to, cell, isnan(imaginary) ? imaginary : real);
}

BW_VECTORISED static void widen_ints(size_t count, double *out, const int *in) {
  const double na = bw_double_na();
  BW_SIMD
  for (size_t i = 0; i < count; i++) out[i] = in[i] == BW_NA_INT ? na : in[i];
}

BW_VECTORISED static void widen_singles(size_t count, double *out, const float *in) {
  BW_SIMD
  for (size_t i = 0; i < count; i++) out[i] = bw_double_from_single(in[i]);
}

BW_VECTORISED static void round_doubles(size_t count, float *out, const double *in) {
  BW_SIMD
  for (size_t i = 0; i < count; i++) out[i] = bw_single_from_double(in[i]);
}

/* The conversions that arithmetic makes all the time. False if this is not one of them. */
static bool convert_adjacent(bw_type_id to, size_t count, void *out, bw_operand in) {
  const bool from_int = in.type == BW_INTEGER || in.type == BW_LOGICAL;
  if (to == BW_DOUBLE && from_int)
    widen_ints(count, out, in.data);
  else if (to == BW_DOUBLE && in.type == BW_SINGLE)
    widen_singles(count, out, in.data);
  else if (to == BW_SINGLE && in.type == BW_DOUBLE)
    round_doubles(count, out, in.data);
  else if (to == BW_INTEGER && from_int)
    memcpy(out, in.data, count * sizeof(int));
  else
    return false;
  return true;
}

bw_status bw_machine_convert(bw_call *call, bw_type_id to, size_t count, void *out, bw_operand in) {
  if (count && in.step == (ptrdiff_t)bw_type_size(in.type) && convert_adjacent(to, count, out, in))
    return BW_OK;
  const size_t size = bw_type_size(to);
  for (size_t i = 0; i < count; i++) {
    void *cell = (char *)out + i * size;
    const void *from = bw_operand_at(in, i);
    const bw_status status = in.type <= BW_DOUBLE
                                 ? store_double(call, to, cell, bw_machine_value(in.type, from))
                                 : store_any(call, to, cell, in.type, from);
    if (status != BW_OK) {
      call->report->index = i;
      return status;
    }
  }
  return BW_OK;
}

static double narrow_numeral(bw_type_id to, const bw_numeral *x, unsigned *warnings) {
  MPFR_DECL_INIT(odd, 64);
  round_to_odd(odd, bw_numeral_round(odd, x, MPFR_RNDZ));
  return narrow_odd(to, odd, warnings);
}

bw_status bw_machine_store(bw_call *call, bw_type_id to, void *cell, const bw_reading *reading) {
  unsigned *warnings = &call->report->warnings;
  const double real = narrow_numeral(to, &reading->mid[0], warnings);
  if (to != BW_COMPLEX) return store_double(call, to, cell, real);
  *(bw_complex *)cell = (bw_complex){real, narrow_numeral(to, &reading->mid[1], warnings)};
  return BW_OK;
}
