/* The commonest scalar instructions, done in line on one lane. When there are only a few lanes,
   entering a kernel's loop would be most of the time. Anything unusual, such as NA or overflow, is
   left to the kernel. */
#ifndef BW_PROGRAM_QUICK_H
#define BW_PROGRAM_QUICK_H

#include <math.h>
#include <string.h>

#include "core/simd.h"
#include "program/code.h"

typedef enum {
  BW_QUICK_NONE,
  BW_QUICK_ADD,
  BW_QUICK_SUBTRACT,
  BW_QUICK_MULTIPLY,
  BW_QUICK_DIVIDE,
  BW_QUICK_NEGATE,
  BW_QUICK_ABS,
  BW_QUICK_SQRT,
  BW_QUICK_LARGER,
  BW_QUICK_SMALLER,
  BW_QUICK_COMPARE,
  BW_QUICK_COMPARE_INTS,
  BW_QUICK_ADD_INTS,
  BW_QUICK_SUBTRACT_INTS,
  BW_QUICK_WIDEN,
  BW_QUICK_COPY,
  BW_QUICK_COPY_INT,
  BW_QUICK_TEST,
  BW_QUICK_PICK,
  /* x[i] and x[i] <- value on doubles, which the machine does itself. */
  BW_QUICK_ELEMENT,
  BW_QUICK_REPLACE
} bw_quick;

/* A comparison's detail: the orders for which it is true. */
enum { BW_QUICK_BELOW = 1, BW_QUICK_EQUAL = 2, BW_QUICK_ABOVE = 4 };

/* Sets `quick` in the instructions of a typed program. */
void bw_code_mark_quick(bw_code *code);

/* `x`, `y` and `z` are the operands' cells. False if nothing was done. */
BW_INLINE bool bw_quick_run(const bw_instruction *step, void *out, const void *x, const void *y,
                            const void *z) {
#define A(Type) (*(const Type *)x)
#define B(Type) (*(const Type *)y)
#define GIVE(Type, is_usual, value)                                                                \
  if (!(is_usual)) return false;                                                                   \
  *(Type *)out = (Type)(value);                                                                    \
  return true
#define ORDERED !isunordered(A(double), B(double))
#define KNOWN A(int) != BW_NA_INT &&B(int) != BW_NA_INT
#define HOLDS(Type) (step->detail >> ((A(Type) >= B(Type)) + (A(Type) > B(Type)))) & 1
#define FITS(sum) KNOWN && (sum) > INT32_MIN && (sum) <= INT32_MAX
  switch (step->quick) {
  case BW_QUICK_ADD: GIVE(double, true, A(double) + B(double));
  case BW_QUICK_SUBTRACT: GIVE(double, true, A(double) - B(double));
  case BW_QUICK_MULTIPLY: GIVE(double, true, A(double) * B(double));
  case BW_QUICK_DIVIDE: GIVE(double, true, A(double) / B(double));
  case BW_QUICK_NEGATE: GIVE(double, true, -A(double));
  case BW_QUICK_ABS: GIVE(double, true, fabs(A(double)));
  case BW_QUICK_SQRT: GIVE(double, A(double) >= 0, sqrt(A(double)));
  case BW_QUICK_LARGER: GIVE(double, ORDERED, B(double) > A(double) ? B(double) : A(double));
  case BW_QUICK_SMALLER: GIVE(double, ORDERED, B(double) < A(double) ? B(double) : A(double));
  case BW_QUICK_COMPARE: GIVE(int, ORDERED, HOLDS(double));
  case BW_QUICK_COMPARE_INTS: GIVE(int, KNOWN, HOLDS(int));
  case BW_QUICK_ADD_INTS: GIVE(int, FITS((int64_t)A(int) + B(int)), A(int) + B(int));
  case BW_QUICK_SUBTRACT_INTS: GIVE(int, FITS((int64_t)A(int) - B(int)), A(int) - B(int));
  case BW_QUICK_WIDEN: GIVE(double, A(int) != BW_NA_INT, A(int));
  case BW_QUICK_COPY: GIVE(double, true, A(double));
  case BW_QUICK_COPY_INT: GIVE(int, true, A(int));
  case BW_QUICK_TEST:
    GIVE(int, A(int) != BW_NA_INT, ((A(int) != 0) == (step->detail != BW_TEST_NOT_TRUE)) & B(int));
  case BW_QUICK_PICK: GIVE(double, true, *(const double *)(A(int) ? y : z));
  default: return false;
  }
#undef A
#undef B
#undef GIVE
#undef ORDERED
#undef KNOWN
#undef HOLDS
#undef FITS
}

#endif
