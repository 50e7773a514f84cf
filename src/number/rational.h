/* big_rational: a cell is a reduced fmpq. NA has the NA of big_integer as its numerator. */
#ifndef BW_NUMBER_RATIONAL_H
#define BW_NUMBER_RATIONAL_H

#include "number/integer.h"

static inline bool bw_rational_is_na(const fmpq *x) { return bw_integer_is_na(fmpq_numref(x)); }

static inline void bw_rational_set_na(fmpq *x) {
  bw_integer_set_na(fmpq_numref(x));
  fmpz_one(fmpq_denref(x));
}

/* At least the number of bits in the longer of numerator and denominator. */
static inline int64_t bw_rational_bits_bound(const fmpq *x) {
  return FLINT_MAX(bw_integer_bits_bound(fmpq_numref(x)), bw_integer_bits_bound(fmpq_denref(x)));
}

/* `x` as an mpq that borrows its limbs, and those of `holder`. */
typedef struct {
  mpq_t value;
  mp_limb_t small[2];
} bw_mpq_holder;

mpq_srcptr bw_rational_view(bw_mpq_holder *holder, const fmpq *x);

/* The exact value of an element of any real type, or an error if it has none. */
BW_CHECKED bw_status bw_rational_set(bw_call *call, fmpq *cell, bw_type_id type, const void *from);

#endif
