/* Arithmetic on sizes that cannot wrap. */
#ifndef BW_CORE_SIZE_H
#define BW_CORE_SIZE_H

#include "core/status.h"

/* The most elements in an array and the most bytes in a block: R's longest vector. */
#define BW_MAX_SIZE ((size_t)1 << 52)

BW_CHECKED static inline bool bw_size_multiply(size_t a, size_t b, size_t *product) {
  return !__builtin_mul_overflow(a, b, product) && *product <= BW_MAX_SIZE;
}

BW_CHECKED static inline bool bw_size_add(size_t a, size_t b, size_t *sum) {
  return !__builtin_add_overflow(a, b, sum) && *sum <= BW_MAX_SIZE;
}

static inline size_t bw_size_min(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t bw_size_max(size_t a, size_t b) { return a > b ? a : b; }

/* How many pieces of `unit` it takes to hold `size`. */
static inline size_t bw_size_pieces(size_t size, size_t unit) { return (size + unit - 1) / unit; }

static inline size_t bw_size_round_up(size_t size, size_t unit) {
  return bw_size_pieces(size, unit) * unit;
}

#endif
