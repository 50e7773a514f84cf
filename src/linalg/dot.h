/* The dot product that is allowed to vary with the hardware. */
#ifndef BW_LINALG_DOT_H
#define BW_LINALG_DOT_H

#include "number/type.h"

/* The sum of `count` products, in vector lanes, or by BLAS when it is long. The operands are both
   double or both single, with any steps. Safe on any thread. */
double bw_dot_fast(size_t count, bw_operand x, bw_operand y);

#endif
