/* One element of any type, read exactly: what lets an operation take mixed operands without
   rounding any of them first. */
#ifndef BW_NUMBER_ELEMENT_H
#define BW_NUMBER_ELEMENT_H

#include "number/complex.h"
#include "number/complex_ball.h"
#include "number/machine.h"
#include "number/rational.h"

static inline bool bw_type_is_exact(bw_type_id type) {
  return type == BW_BIG_INTEGER || type == BW_BIG_RATIONAL;
}

static inline bool bw_type_is_ball(bw_type_id type) { return type >= BW_BALL; }

static inline bool bw_type_is_complex(bw_type_id type) {
  return type == BW_COMPLEX || type == BW_BIG_COMPLEX || type == BW_COMPLEX_BALL;
}

/* Whether every value of the type is exactly some float. */
static inline bool bw_type_is_dyadic(bw_type_id type) {
  return type <= BW_DOUBLE || type == BW_BIG_INTEGER || type == BW_BIG_FLOAT;
}

/* 0 for types that have no precision. See bw_result_precision(). */
static inline int64_t bw_element_precision(bw_type_id type, const void *cell) {
  switch (type) {
  case BW_BIG_FLOAT: return ((const bw_float *)cell)->precision;
  case BW_BIG_COMPLEX: return bw_big_complex_precision(cell);
  case BW_BALL: return ((const bw_ball *)cell)->precision;
  case BW_COMPLEX_BALL: return ((const bw_complex_ball *)cell)->precision;
  default: return 0;
  }
}

/* The precision of the result at position `i` of `arity` operands. */
static inline int64_t bw_operands_precision(const bw_call *call, const bw_operand *in, int arity,
                                            size_t i) {
  int64_t largest = 0;
  for (int k = 0; k < arity; k++) {
    const int64_t precision = bw_element_precision(in[k].type, bw_operand_at(in[k], i));
    if (precision > largest) largest = precision;
  }
  return bw_result_precision(call, largest);
}

/* A borrowed real or imaginary part, which has a real type. A real element is its own real part,
   and its imaginary part is an integer 0. */
typedef struct {
  bw_type_id type;
  const void *cell;
} bw_part;

/* `holder` is used for the parts of a complex_ball, and must outlast the result. */
bw_part bw_element_part(bw_type_id type, const void *cell, bool imaginary, bw_ball *holder);

/* An element of a dyadic type as an mpfr, exactly; NA is seen as NaN. MPFR wants the top bit of the
   limbs set, so an integer is copied: into the holder, or to the heap beyond 2,048 bits. */
typedef struct {
  mpfr_t value;
  bool on_heap;
  mp_limb_t limbs[32];
} bw_dyadic;

mpfr_srcptr bw_dyadic_copy(bw_dyadic *holder, bw_type_id type, const void *cell);

static inline mpfr_srcptr bw_dyadic_view(bw_dyadic *holder, bw_type_id type, const void *cell) {
  if (type != BW_BIG_FLOAT) return bw_dyadic_copy(holder, type, cell);
  holder->on_heap = false;
  holder->value[0] = bw_float_borrow(cell);
  return holder->value;
}

static inline void bw_dyadic_release(bw_dyadic *holder) {
  if (holder->on_heap) mpfr_clear(holder->value);
}

/* A ball round an element; NA and NaN give the indeterminate ball. Only a rational is rounded, to
   `precision`. bw_enclose() takes real types, and bw_enclose_complex() any. */
void bw_enclose(arb_t out, bw_type_id type, const void *cell, int64_t precision);
void bw_enclose_complex(acb_t out, bw_type_id type, const void *cell, int64_t precision);

/* Orders two elements of any types exactly, neither NA nor NaN: -1, 0 or 1, by real and then
   imaginary part. BW_UNDECIDED when a ball leaves it open. The cost does not grow with a float's
   exponent. */
BW_CHECKED bw_status bw_compare(bw_type_id a_type, const void *a, bw_type_id b_type, const void *b,
                                int *order);

/* The nearest double to an element of a real type, or to a ball's midpoint. Adds
   BW_WARN_DOUBLE_RANGE to `*warnings` if a nonzero finite value became 0 or infinite. */
double bw_element_to_double(bw_type_id type, const void *cell, unsigned *warnings);

/* Rounds an element of a real type, or a ball's midpoint, once; gives MPFR's ternary value. */
int bw_element_round(mpfr_ptr out, bw_type_id type, const void *cell, mpfr_rnd_t rounding);

#endif
