/* complex_ball: an acb, with the precision at which it is worked. */
#ifndef BW_NUMBER_COMPLEX_BALL_H
#define BW_NUMBER_COMPLEX_BALL_H

#include "number/ball.h"

typedef struct {
  acb_t value;
  int32_t precision;
  bool missing; /* NA; the value is then indeterminate */
} bw_complex_ball;

static inline bool bw_complex_ball_is_na(const bw_complex_ball *z) { return z->missing; }

/* Ends a write to `z->value`. */
static inline void bw_complex_ball_finish(bw_complex_ball *z, int64_t precision) {
  z->precision = (int32_t)precision;
  z->missing = false;
}

static inline void bw_complex_ball_set_na(bw_complex_ball *z, int64_t precision) {
  acb_indeterminate(z->value);
  z->precision = (int32_t)precision;
  z->missing = true;
}

#endif
