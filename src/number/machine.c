/* The rows of the machine types. Each operation is written once, over the type, and inlined into
   the row's own function by MACHINE_ROW. */
#include <float.h>

#include "number/decimal.h"
#include "number/row.h"
#include "number/saved.h"

BW_INLINE bool is_na(bw_type_id type, const void *cell) {
  if (type == BW_COMPLEX) return bw_complex_is_na(*(const bw_complex *)cell);
  return bw_double_is_na(bw_machine_value(type, cell));
}

BW_INLINE bool is_nan(bw_type_id type, const void *cell) {
  if (is_na(type, cell)) return false;
  const bw_complex *z = cell;
  return type == BW_COMPLEX ? isnan(z->real) || isnan(z->imaginary)
                            : isnan(bw_machine_value(type, cell));
}

BW_INLINE bw_status copy(size_t size, size_t count, char *out, bw_operand in) {
  if (count && in.step == (ptrdiff_t)size)
    memmove(out, in.data, count * size);
  else
    for (size_t i = 0; i < count; i++) memmove(out + i * size, bw_operand_at(in, i), size);
  return BW_OK;
}

BW_INLINE bw_status compare(bw_type_id type, const void *a, const void *b, int *order) {
  if (type == BW_COMPLEX) return bw_compare(type, a, type, b, order);
  const double x = bw_machine_value(type, a), y = bw_machine_value(type, b);
  *order = (x > y) - (x < y);
  return BW_OK;
}

/* One pattern stands for every NA, and one for every other NaN. */
static uint64_t double_pattern(double x) {
  if (!isnan(x)) return bw_double_bits(x);
  return bw_double_is_na(x) ? UINT64_C(0x7FF0000000000000) | BW_NA_PAYLOAD
                            : UINT64_C(0x7FF8000000000000);
}

static uint64_t hash_double(uint64_t mixed, double x) {
  return bw_hash_mix(mixed, x == 0 ? 0 : double_pattern(x));
}

BW_INLINE uint64_t hash(bw_type_id type, const void *cell) {
  if (type != BW_COMPLEX) return hash_double(0, bw_machine_value(type, cell));
  const bw_complex z = is_na(type, cell) ? bw_complex_na() : *(const bw_complex *)cell;
  return hash_double(hash_double(0, z.real), z.imaginary);
}

static bw_status print(bw_call *call, bw_bytes *out, bw_type_id type, const void *cell,
                       const bw_print_options *options) {
  if (type == BW_COMPLEX) return bw_print_parts(call, out, type, cell, options);
  const double x = bw_machine_value(type, cell);
  if (type == BW_LOGICAL) {
    bw_bytes_append_text(out, x != 0 ? "TRUE" : "FALSE");
  } else if (type < BW_SINGLE) {
    char text[16];
    snprintf(text, sizeof text, type == BW_RAW ? "%02x" : "%d", (int)x);
    bw_bytes_append_text(out, text);
  } else {
    /* A subnormal number has fewer bits, and so needs fewer digits. */
    const int bits = type == BW_SINGLE ? FLT_MANT_DIG : DBL_MANT_DIG;
    const int lowest = (type == BW_SINGLE ? FLT_MIN_EXP : DBL_MIN_EXP) - bits;
    const int precision = isfinite(x) && x != 0 ? FLINT_MIN(bits, ilogb(x) + 1 - lowest) : bits;
    mp_limb_t limb = 0;
    mpfr_t value;
    mpfr_custom_init_set(value, MPFR_NAN_KIND, 0, precision, &limb);
    mpfr_set_d(value, x, MPFR_RNDN);
    bw_decimal_print(out, value, options);
  }
  return bw_printed(call, out);
}

/* The saved bits of a real cell. */
BW_INLINE uint64_t pattern(bw_type_id type, const void *cell) {
  if (type == BW_RAW) return *(const uint8_t *)cell;
  if (type == BW_DOUBLE) return double_pattern(*(const double *)cell);
  if (type == BW_LOGICAL && !is_na(type, cell)) return *(const int *)cell != 0;
  if (type == BW_SINGLE && isnan(*(const float *)cell))
    return UINT32_C(0x7FC00000) | (is_na(type, cell) ? BW_NA_PAYLOAD : 0);
  uint32_t bits = 0;
  memcpy(&bits, cell, sizeof bits);
  return bits;
}

BW_INLINE void save(bw_bytes *out, bw_type_id type, size_t size, const void *cell) {
  if (type == BW_COMPLEX) {
    bw_double_row.save(out, &((const bw_complex *)cell)->real);
    bw_double_row.save(out, &((const bw_complex *)cell)->imaginary);
  } else {
    bw_save_word(out, pattern(type, cell), size);
  }
}

BW_INLINE bw_status load(bw_call *call, bw_type_id type, size_t size, void *cell,
                         const uint8_t **from, const uint8_t *end) {
  if (type == BW_COMPLEX) {
    BW_TRY(bw_double_row.load(call, &((bw_complex *)cell)->real, from, end));
    return bw_double_row.load(call, &((bw_complex *)cell)->imaginary, from, end);
  }
  uint64_t word = 0;
  BW_TRY(bw_loaded(call, bw_load_word(from, end, size, &word)));
  if (type == BW_RAW)
    *(uint8_t *)cell = (uint8_t)word;
  else if (type == BW_DOUBLE)
    memcpy(cell, &word, sizeof word);
  else
    memcpy(cell, &(uint32_t){(uint32_t)word}, sizeof(uint32_t));
  return bw_loaded(call, pattern(type, cell) == word);
}

#define MACHINE_ROW(row, label, TYPE, cell_type, na)                                               \
  static bw_status row##_set_zero(bw_call *call, void *cell) {                                     \
    (void)call;                                                                                    \
    memset(cell, 0, sizeof(cell_type));                                                            \
    return BW_OK;                                                                                  \
  }                                                                                                \
  static bw_status row##_set_na(bw_call *call, void *cell) {                                       \
    (void)call;                                                                                    \
    *(cell_type *)cell = na;                                                                       \
    return BW_OK;                                                                                  \
  }                                                                                                \
  static bool row##_is_na(const void *cell) { return is_na(TYPE, cell); }                          \
  static bool row##_is_nan(const void *cell) { return is_nan(TYPE, cell); }                        \
  static bw_status row##_copy(bw_call *call, size_t count, void *out, bw_operand in) {             \
    (void)call;                                                                                    \
    return copy(sizeof(cell_type), count, out, in);                                                \
  }                                                                                                \
  static bw_status row##_compare(const void *a, const void *b, int *order) {                       \
    return compare(TYPE, a, b, order);                                                             \
  }                                                                                                \
  static uint64_t row##_hash(const void *cell) { return hash(TYPE, cell); }                        \
  static bw_status row##_store(bw_call *call, void *cell, bw_reading *reading) {                   \
    return bw_machine_store(call, TYPE, cell, reading);                                            \
  }                                                                                                \
  static bw_status row##_parse(bw_call *call, void *cell, const char *text, size_t length,         \
                               const bw_text_options *options) {                                   \
    return bw_numeral_parse(call, TYPE, cell, text, length, options, row##_store);                 \
  }                                                                                                \
  static bw_status row##_print(bw_call *call, bw_bytes *out, const void *cell,                     \
                               const bw_print_options *options) {                                  \
    return print(call, out, TYPE, cell, options);                                                  \
  }                                                                                                \
  static void row##_save(bw_bytes *out, const void *cell) {                                        \
    save(out, TYPE, sizeof(cell_type), cell);                                                      \
  }                                                                                                \
  static bw_status row##_load(bw_call *call, void *cell, const uint8_t **from,                     \
                              const uint8_t *end) {                                                \
    return load(call, TYPE, sizeof(cell_type), cell, from, end);                                   \
  }                                                                                                \
  static bw_status row##_convert(bw_call *call, size_t count, void *out, bw_operand in) {          \
    return bw_machine_convert(call, TYPE, count, out, in);                                         \
  }                                                                                                \
  const bw_type row = {.name = label,                                                              \
                       .size = sizeof(cell_type),                                                  \
                       .alignment = _Alignof(cell_type),                                           \
                       .set_zero = row##_set_zero,                                                 \
                       .set_na = row##_set_na,                                                     \
                       .is_na = row##_is_na,                                                       \
                       .is_nan = row##_is_nan,                                                     \
                       .copy = row##_copy,                                                         \
                       .compare = row##_compare,                                                   \
                       .hash = row##_hash,                                                         \
                       .parse = row##_parse,                                                       \
                       .print = row##_print,                                                       \
                       .save = row##_save,                                                         \
                       .load = row##_load,                                                         \
                       .convert = row##_convert}

MACHINE_ROW(bw_raw_row, "raw", BW_RAW, uint8_t, 0);
MACHINE_ROW(bw_logical_row, "logical", BW_LOGICAL, int, BW_NA_INT);
MACHINE_ROW(bw_int_row, "integer", BW_INTEGER, int, BW_NA_INT);
MACHINE_ROW(bw_single_row, "single", BW_SINGLE, float, bw_single_na());
MACHINE_ROW(bw_double_row, "double", BW_DOUBLE, double, bw_double_na());
MACHINE_ROW(bw_complex_row, "complex", BW_COMPLEX, bw_complex, bw_complex_na());
