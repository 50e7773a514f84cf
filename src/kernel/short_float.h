/* Sums and products of floats of a few limbs. There, most of MPFR's time goes on its generality and
   on branches that random digits mispredict. So the ordinary case is formed exactly and rounded to
   nearest, in straight-line code for each length. */
#ifndef BW_KERNEL_SHORT_FLOAT_H
#define BW_KERNEL_SHORT_FLOAT_H

#include "kernel/loop.h"

#define BW_SHORT_FLOAT_BITS 512

typedef enum { BW_SHORT_NONE, BW_SHORT_SUM, BW_SHORT_DIFFERENCE, BW_SHORT_PRODUCT } bw_short_kind;

/* Writes results from position `*at` for as long as the case is ordinary, and leaves `*at` at
   `count` or at one that needs MPFR. An operand is floats of this precision, or one number of a
   dyadic type. The context must round to nearest at this precision, and trap nothing. */
BW_CHECKED bw_status bw_short_floats(bw_short_kind kind, bw_call *call, int32_t precision,
                                     size_t *at, size_t count, bw_float *out, const bw_operand *in);

#endif
