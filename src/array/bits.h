/* Logicals packed into two planes of bits: the values, and which are NA. */
#ifndef BW_ARRAY_BITS_H
#define BW_ARRAY_BITS_H

#include "array/layout.h"
#include "number/type.h"

static inline size_t bw_bits_words(size_t count) { return bw_size_pieces(count, 64); }

static inline bool bw_bits_get(const uint64_t *plane, size_t i) {
  return (plane[i / 64] >> (i % 64)) & 1;
}

/* `missing` may be NULL, in these two. */
static inline int bw_bits_logical(const uint64_t *values, const uint64_t *missing, size_t i) {
  return missing && bw_bits_get(missing, i) ? BW_NA_INT : bw_bits_get(values, i);
}

void bw_bits_unpack(const uint64_t *values, const uint64_t *missing, bw_span span, int *out);

/* Sets bits that are still clear. Threads may write to spans that share a word. */
void bw_bits_pack(uint64_t *values, uint64_t *missing, bw_span span, const int *in);

#endif
