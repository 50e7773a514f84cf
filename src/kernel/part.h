/* Questions about one operand of any type, and the ways in which floats take operands that are not
   floats. */
#ifndef BW_KERNEL_PART_H
#define BW_KERNEL_PART_H

#include "kernel/function.h"

static inline bw_part bw_part_at(bw_operand operand, size_t i) {
  return (bw_part){operand.type, bw_operand_at(operand, i)};
}

static inline bool bw_part_is_na(bw_part x) { return bw_types[x.type]->is_na(x.cell); }
static inline bool bw_part_is_nan(bw_part x) { return bw_types[x.type]->is_nan(x.cell); }

/* A part of an operand that is not a complex_ball. */
static inline bw_part bw_part_real(bw_part z) {
  return bw_element_part(z.type, z.cell, false, NULL);
}
static inline bw_part bw_part_imaginary(bw_part z) {
  return bw_element_part(z.type, z.cell, true, NULL);
}

/* The precision of a result with these operands. */
int64_t bw_parts_precision(const bw_call *call, const bw_part *x, int arity);

/* These take any type. */
bool bw_part_equals(bw_part x, int value);
bool bw_part_is_whole(bw_part x);
/* About how many bits it takes to write down, its exponent aside. */
int64_t bw_part_bits(bw_part x);

/* The rest take real types other than balls. */
bool bw_part_is_infinite(bw_part x);
bool bw_part_is_dyadic(bw_part x);
/* About log2 of the magnitude; 0 for zero, infinities and NaN. */
int64_t bw_part_exponent(bw_part x);
double bw_part_sketch(bw_part x);
bw_bit_range bw_part_range(bw_part x);

/* False if `x` is not finite, or its exponent is too large for that to be cheap. */
bool bw_part_to_rational(fmpq *out, bw_part x);

/* `x` exactly if it is dyadic. Otherwise it is rounded in `direction`, so finely that it stays
   strictly between the same integers, and the same floats of `precision` bits. */
mpfr_srcptr bw_part_view(bw_dyadic *holder, bw_part x, int64_t precision, mpfr_rnd_t direction);

/* Multiplies `multiple` by what it takes to be a multiple of the denominator of `x`, if any. */
void bw_part_gather_denominator(fmpz_t multiple, bw_part x);
/* Initialises `out` to exactly `x` times such a multiple. */
void bw_part_init_scaled(mpfr_ptr out, bw_part x, const fmpz_t multiple);

#endif
