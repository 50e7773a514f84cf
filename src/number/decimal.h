/* Binary floats as decimal digits. */
#ifndef BW_NUMBER_DECIMAL_H
#define BW_NUMBER_DECIMAL_H

#include "number/float.h"

/* digits[0].digits[1]... * 10^exponent, without trailing zeros; zero is one digit. */
typedef struct {
  bool negative;
  char *digits;
  size_t count;
  int64_t exponent;
  char small[104];
} bw_decimal;

/* Rounds a finite `x` to `digits` significant digits; with 0, to the fewest that read back as `x`
   at its precision. */
void bw_decimal_init(bw_decimal *decimal, mpfr_srcptr x, size_t digits);
void bw_decimal_clear(bw_decimal *decimal);

/* How many decimal digits survive a trip through this many bits; at least one. */
size_t bw_decimal_guaranteed(int64_t precision);

/* These append with `decimals` digits after the point, padding with zeros and dropping none. */
void bw_decimal_print_fixed(bw_bytes *out, const bw_decimal *decimal, int64_t decimals);
void bw_decimal_print_scientific(bw_bytes *out, const bw_decimal *decimal, int64_t decimals);

/* Appends any float in fixed or scientific notation, whichever is shorter, as R does. */
void bw_decimal_print(bw_bytes *out, mpfr_srcptr x, const bw_print_options *options);

/* Adds BW_WARN_BINARY_DOUBLE to `*warnings` if `x` looks like a typed decimal of at most 15 digits
   that it does not equal, or BW_SAW_COMPUTED_DOUBLE if it does not look typed. */
void bw_decimal_note_double(double x, unsigned *warnings);

/* Stores the shortest decimal that gives the double `x`, as any type. */
BW_CHECKED bw_status bw_decimal_convert(bw_call *call, bw_type_id type, void *cell, double x);

#endif
