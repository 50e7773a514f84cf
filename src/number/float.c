#include "number/decimal.h"
#include "number/row.h"
#include "number/saved.h"

/* Outgrown limbs stay in the slab, so a cell that is reused at least doubles its room. */
bw_status bw_float_grow(bw_call *call, bw_float *cell, int64_t precision) {
  BW_TRY(bw_check_precision(call, precision));
  const size_t room = bw_size_max(bw_float_limbs(precision), 2 * (size_t)cell->room);
  mp_limb_t *limbs = bw_slab_take(call->slab, room * sizeof *limbs);
  if (!limbs) return bw_fail_memory(call->report);
  cell->limbs = limbs;
  cell->room = (unsigned)room;
  cell->kind = MPFR_NAN_KIND;
  return BW_OK;
}

static inline bw_status copy_one(bw_call *call, void *to, bw_type_id type, const void *cell) {
  (void)type;
  const bw_float from = *(const bw_float *)cell;
  bw_float *x = to;
  if (bw_float_is_regular(&from)) {
    const size_t limbs = bw_float_limbs(from.precision);
    if (limbs > x->room) BW_TRY(bw_float_grow(call, x, from.precision));
    memmove(x->limbs, from.limbs, limbs * sizeof(mp_limb_t));
  }
  *x = (bw_float){x->limbs, from.exponent, from.precision, x->room, from.kind, from.missing};
  return BW_OK;
}

bw_status bw_float_copy(bw_call *call, bw_float *cell, const bw_float *from) {
  return copy_one(call, cell, BW_BIG_FLOAT, from);
}

static bw_status copy(bw_call *call, size_t count, void *out, bw_operand in) {
  return bw_set_each(call, count, out, sizeof(bw_float), in, copy_one);
}

static bw_status set_zero(bw_call *call, void *cell) {
  bw_float *x = cell;
  bw_float_set_nan(x, bw_result_precision(call, 0));
  x->kind = MPFR_ZERO_KIND;
  return BW_OK;
}

static bw_status set_na(bw_call *call, void *cell) {
  bw_float_set_na(cell, bw_result_precision(call, 0));
  return BW_OK;
}

static bool is_na(const void *cell) { return bw_float_is_na(cell); }
static bool is_nan(const void *cell) { return bw_float_is_na_or_nan(cell) && !is_na(cell); }
static int64_t precision_of(const void *cell) { return ((const bw_float *)cell)->precision; }

static bw_status compare(const void *a, const void *b, int *order) {
  *order = bw_sign(mpfr_cmp(BW_MPFR(a), BW_MPFR(b)));
  return BW_OK;
}

static uint64_t hash(const void *cell) {
  const bw_float *x = cell;
  if (FLINT_ABS(x->kind) == MPFR_ZERO_KIND) return 0;
  if (!bw_float_is_regular(x)) return bw_hash_mix(x->missing ? 8 : 0, (uint64_t)x->kind);
  uint64_t mixed = bw_hash_mix(0, 2 * (uint64_t)x->exponent + (x->kind < 0));
  for (size_t i = 0; i < bw_float_limbs(x->precision); i++)
    if (x->limbs[i]) mixed = bw_hash_mix(mixed, x->limbs[i]);
  return mixed;
}

bw_status bw_numeral_store_float(bw_call *call, bw_float *cell, const bw_numeral *x) {
  const int64_t precision = bw_result_precision(call, 0);
  if (x->kind == BW_NUMERAL_NAN) {
    bw_float_set_nan(cell, precision);
    return BW_OK;
  }
  mpfr_t out;
  BW_TRY(bw_float_begin(call, cell, precision, out));
  return bw_float_finish(call, cell, out, bw_numeral_round(out, x, bw_call_rounding(call)));
}

static bw_status store(bw_call *call, void *cell, bw_reading *reading) {
  return bw_numeral_store_float(call, cell, &reading->mid[0]);
}

static bw_status parse(bw_call *call, void *cell, const char *text, size_t length,
                       const bw_text_options *options) {
  return bw_numeral_parse(call, BW_BIG_FLOAT, cell, text, length, options, store);
}

static bw_status print(bw_call *call, bw_bytes *out, const void *cell,
                       const bw_print_options *options) {
  bw_decimal_print(out, BW_MPFR(cell), options);
  return bw_printed(call, out);
}

/* Saved as a count that holds the precision and, in its low bits, the kind's place in this list;
   then, for a regular number, the exponent and every limb, so that a few bytes cannot ask for much
   memory. */
static const int saved_kinds[] = {MPFR_NAN_KIND,     MPFR_ZERO_KIND,     -MPFR_ZERO_KIND,
                                  MPFR_REGULAR_KIND, -MPFR_REGULAR_KIND, MPFR_INF_KIND,
                                  -MPFR_INF_KIND,    MPFR_NAN_KIND};
enum { SAVED_NA = 7, KIND_BITS = 3 };

static void save(bw_bytes *out, const void *cell) {
  const bw_float *x = cell;
  unsigned place = x->missing ? SAVED_NA : 0;
  while (place < SAVED_NA && saved_kinds[place] != x->kind) place++;
  bw_save_count(out, (uint64_t)x->precision << KIND_BITS | place);
  if (!bw_float_is_regular(x)) return;
  bw_save_fmpz(out, &(fmpz){x->exponent});
  bw_save_limbs(out, x->limbs, bw_float_limbs(x->precision));
}

static bw_status load(bw_call *call, void *cell, const uint8_t **from, const uint8_t *end) {
  bw_float *x = cell;
  uint64_t head = 0;
  BW_TRY(bw_loaded(call, bw_load_count(from, end, &head)));
  const int64_t precision = (int64_t)(head >> KIND_BITS);
  const int kind = saved_kinds[head & SAVED_NA];
  BW_TRY(bw_loaded(call, precision >= MPFR_PREC_MIN && precision <= BW_MAX_PRECISION));
  fmpz exponent = 0;
  if (FLINT_ABS(kind) == MPFR_REGULAR_KIND) {
    const size_t limbs = bw_float_limbs(precision);
    const bool valid = bw_load_fmpz(from, end, &exponent) && !COEFF_IS_MPZ(exponent) &&
                       !bw_integer_is_na(&exponent) && bw_holds_limbs(*from, end, limbs);
    if (!valid) fmpz_zero(&exponent);
    BW_TRY(bw_loaded(call, valid));
    if (limbs > x->room) BW_TRY(bw_float_grow(call, x, precision));
    bw_load_limbs(from, x->limbs, limbs);
    const mp_limb_t unused = ((mp_limb_t)1 << (limbs * GMP_NUMB_BITS - (size_t)precision)) - 1;
    BW_TRY(bw_loaded(call, x->limbs[limbs - 1] >> (GMP_NUMB_BITS - 1) && !(x->limbs[0] & unused)));
  }
  *x = (bw_float){x->limbs, exponent, (int32_t)precision, x->room, kind, (head & 7) == SAVED_NA};
  return BW_OK;
}

static bw_status set(bw_call *call, void *cell, bw_type_id type, const void *from) {
  bw_ball holder;
  bw_part real;
  BW_TRY(bw_real_only(call, type, from, &holder, &real));
  const int64_t precision = bw_result_precision(call, bw_element_precision(type, from));
  return bw_float_set(call, cell, real.type, real.cell, precision);
}

static bw_status convert(bw_call *call, size_t count, void *out, bw_operand in) {
  return bw_set_each(call, count, out, sizeof(bw_float), in, set);
}

const bw_type bw_float_row = {
    .name = "big_float",
    .size = sizeof(bw_float),
    .alignment = _Alignof(bw_float),
    .set_zero = set_zero,
    .set_na = set_na,
    .is_na = is_na,
    .is_nan = is_nan,
    .copy = copy,
    .precision = precision_of,
    .compare = compare,
    .hash = hash,
    .parse = parse,
    .print = print,
    .save = save,
    .load = load,
    .convert = convert,
};
