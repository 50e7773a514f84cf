#include "number/row.h"
#include "number/saved.h"

static bw_status store_part(bw_call *call, bw_float *cell, mpfr_srcptr value, int ternary) {
  const mpfr_flags_t flags = mpfr_flags_save();
  mpfr_t out;
  BW_TRY(bw_float_begin(call, cell, mpfr_get_prec(value), out));
  mpfr_set(out, value, MPFR_RNDN);
  mpfr_flags_restore(flags, MPFR_FLAGS_ALL);
  return bw_float_finish(call, cell, out, ternary);
}

bw_status bw_big_complex_store(bw_call *call, bw_big_complex *cell, mpc_srcptr value, int ternary) {
  BW_TRY(store_part(call, &cell->real, mpc_realref(value), MPC_INEX_RE(ternary)));
  return store_part(call, &cell->imaginary, mpc_imagref(value), MPC_INEX_IM(ternary));
}

static bw_status set_zero(bw_call *call, void *cell) {
  bw_big_complex *z = cell;
  BW_TRY(bw_float_row.set_zero(call, &z->real));
  return bw_float_row.set_zero(call, &z->imaginary);
}

static bw_status set_na(bw_call *call, void *cell) {
  bw_big_complex_set_na(cell, bw_result_precision(call, 0));
  return BW_OK;
}

static bool is_na(const void *cell) { return bw_big_complex_is_na(cell); }

static bool is_nan(const void *cell) {
  const bw_big_complex *z = cell;
  return bw_float_row.is_nan(&z->real) || bw_float_row.is_nan(&z->imaginary);
}

static bw_status copy_one(bw_call *call, void *cell, bw_type_id type, const void *from) {
  (void)type;
  bw_big_complex *z = cell;
  const bw_big_complex *w = from;
  BW_TRY(bw_float_copy(call, &z->real, &w->real));
  return bw_float_copy(call, &z->imaginary, &w->imaginary);
}

static bw_status copy(bw_call *call, size_t count, void *out, bw_operand in) {
  return bw_set_each(call, count, out, sizeof(bw_big_complex), in, copy_one);
}

static int64_t precision_of(const void *cell) { return bw_big_complex_precision(cell); }

static bw_status compare(const void *a, const void *b, int *order) {
  return bw_compare(BW_BIG_COMPLEX, a, BW_BIG_COMPLEX, b, order);
}

static uint64_t hash(const void *cell) {
  const bw_big_complex *z = cell;
  return bw_hash_mix(3 * bw_float_row.hash(&z->real), bw_float_row.hash(&z->imaginary));
}

static bw_status store(bw_call *call, void *cell, bw_reading *reading) {
  bw_big_complex *z = cell;
  BW_TRY(bw_numeral_store_float(call, &z->real, &reading->mid[0]));
  return bw_numeral_store_float(call, &z->imaginary, &reading->mid[1]);
}

static bw_status parse(bw_call *call, void *cell, const char *text, size_t length,
                       const bw_text_options *options) {
  return bw_numeral_parse(call, BW_BIG_COMPLEX, cell, text, length, options, store);
}

static bw_status print(bw_call *call, bw_bytes *out, const void *cell,
                       const bw_print_options *options) {
  return bw_print_parts(call, out, BW_BIG_COMPLEX, cell, options);
}

static void save(bw_bytes *out, const void *cell) {
  const bw_big_complex *z = cell;
  bw_float_row.save(out, &z->real);
  bw_float_row.save(out, &z->imaginary);
}

static bw_status load(bw_call *call, void *cell, const uint8_t **from, const uint8_t *end) {
  bw_big_complex *z = cell;
  BW_TRY(bw_float_row.load(call, &z->real, from, end));
  BW_TRY(bw_float_row.load(call, &z->imaginary, from, end));
  return bw_loaded(call, z->real.missing == z->imaginary.missing);
}

static bw_status set(bw_call *call, void *cell, bw_type_id type, const void *from) {
  bw_big_complex *z = cell;
  const int64_t precision = bw_result_precision(call, bw_element_precision(type, from));
  if (bw_types[type]->is_na(from)) {
    bw_big_complex_set_na(z, precision);
    return BW_OK;
  }
  bw_ball holder;
  bw_part part = bw_element_part(type, from, false, &holder);
  BW_TRY(bw_float_set(call, &z->real, part.type, part.cell, precision));
  part = bw_element_part(type, from, true, &holder);
  return bw_float_set(call, &z->imaginary, part.type, part.cell, precision);
}

static bw_status convert(bw_call *call, size_t count, void *out, bw_operand in) {
  return bw_set_each(call, count, out, sizeof(bw_big_complex), in, set);
}

const bw_type bw_big_complex_row = {
    .name = "big_complex",
    .size = sizeof(bw_big_complex),
    .alignment = _Alignof(bw_big_complex),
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
