/* The language's own elementwise steps, bound like kernels so that they run like them. */
#ifndef BW_PROGRAM_PRIMITIVE_H
#define BW_PROGRAM_PRIMITIVE_H

#include "program/code.h"

/* As bw_convert(). A nonzero `precision` overrides the context's, and `fallback` the call's. With
   `rounds`, a float or ball is rounded as its constructor would, even to its own type. */
const bw_binding *bw_primitive_convert(bw_code *code, bw_type_id from, bw_type_id to, bool rounds,
                                       int64_t precision, int64_t fallback);

static inline const bw_binding *bw_primitive_copy(bw_code *code, bw_type_id type) {
  return bw_primitive_convert(code, type, type, false, 0, 0);
}

/* Takes a logical and a mask of 0 or 1, and gives 0 wherever the mask does. For BW_TEST_TRUE, an NA
   where the mask is 1 is BW_STOPPED. */
const bw_binding *bw_primitive_test(bw_test test);

/* Takes a mask and two values of a type that is logical, integer or double. */
const bw_binding *bw_primitive_select(bw_type_id type);

#endif
