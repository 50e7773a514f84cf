/* Numbers as people write them. Text is scanned once into an exact form, which keeps its exponents
   apart so that 1e1000000000 stays small; each type then takes what it can hold from that. */
#ifndef BW_NUMBER_NUMERAL_H
#define BW_NUMBER_NUMERAL_H

#include "number/ball.h"

typedef enum { BW_NUMERAL_FINITE, BW_NUMERAL_INFINITE, BW_NUMERAL_NAN } bw_numeral_kind;

/* numerator / denominator * 10^tens * 2^twos, with the sign apart so that -0 is kept. */
typedef struct {
  bw_numeral_kind kind;
  bool negative;
  fmpz numerator, denominator;
  int64_t tens, twos;
} bw_numeral;

/* All that one text can say. What it leaves out is zero. */
typedef struct {
  bool missing;
  bw_numeral mid[2], radius[2]; /* real, then imaginary */
} bw_reading;

/* Stores a reading in a cell, and may take its integers. */
typedef bw_status bw_reading_store(bw_call *call, void *cell, bw_reading *reading);

/* Scans text and hands it to `store`. A nonzero radius or imaginary part is refused unless `type`
   has one, and "" and "NA" are stored as the type's NA. */
BW_CHECKED bw_status bw_numeral_parse(bw_call *call, bw_type_id type, void *cell, const char *text,
                                      size_t length, const bw_text_options *options,
                                      bw_reading_store *store);

/* What text will cost, found without converting any digits. */
typedef struct {
  double digits;     /* all that are written, and the zeros that an exponent stands for if exact */
  int64_t precision; /* the bits that keep every digit of its longest number */
} bw_numeral_size;

bw_numeral_size bw_numeral_measure(const char *text, size_t length, const bw_text_options *options,
                                   bool exact);

static inline bool bw_numeral_is_zero(const bw_numeral *x) {
  return x->kind == BW_NUMERAL_FINITE && fmpz_is_zero(&x->numerator);
}

/* The exact value, which takes the numeral's integers. */
BW_CHECKED bw_status bw_numeral_exact(bw_call *call, fmpq_t out, bw_numeral *x);

/* Correctly rounded; gives MPFR's ternary value. */
int bw_numeral_round(mpfr_ptr out, const bw_numeral *x, mpfr_rnd_t rounding);

/* Exact if `precision` bits can hold the value. */
void bw_numeral_enclose(arb_t out, const bw_numeral *x, int64_t precision);

#endif
