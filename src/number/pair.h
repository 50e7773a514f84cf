/* Numbers that are made from two: a ratio, a midpoint and radius, or real and imaginary parts. */
#ifndef BW_NUMBER_PAIR_H
#define BW_NUMBER_PAIR_H

#include "number/type.h"

enum { BW_RADIUS_PRECISION = 64 }; /* to make a radius at, which then keeps 30 bits */

/* Both numbers are made as `part`, and then joined. */
typedef struct {
  const char *names[2];
  bw_type_id part;
  bw_status (*join)(bw_call *call, void *cell, const bw_operand *in); /* NULL for other types */
} bw_pair;

extern const bw_pair bw_pairs[BW_TYPE_ROOM];

#endif
