/* big_complex: two floats, each rounded once. An NA has NA in both parts. It is read and written
   as a float is, through MPC. */
#ifndef BW_NUMBER_COMPLEX_H
#define BW_NUMBER_COMPLEX_H

#include "number/float.h"

typedef struct {
  bw_float real, imaginary;
} bw_big_complex;

static inline bool bw_big_complex_is_na(const bw_big_complex *z) { return z->real.missing; }

static inline void bw_big_complex_set_na(bw_big_complex *z, int64_t precision) {
  bw_float_set_na(&z->real, precision);
  bw_float_set_na(&z->imaginary, precision);
}

static inline int64_t bw_big_complex_precision(const bw_big_complex *z) {
  return FLINT_MAX(z->real.precision, z->imaginary.precision);
}

static inline mpc_rnd_t bw_call_complex_rounding(const bw_call *call) {
  return MPC_RND(bw_call_rounding(call), bw_call_rounding(call));
}

/* Some MPC functions swap or reallocate the limbs of their result, which must then be an ordinary
   mpc_t. So compute into one of those, and store it: `ternary` is what MPC returned. */
BW_CHECKED bw_status bw_big_complex_store(bw_call *call, bw_big_complex *cell, mpc_srcptr value,
                                          int ternary);

#endif
