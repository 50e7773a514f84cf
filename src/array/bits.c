#include "array/bits.h"

#include "core/simd.h"
#include "number/type.h"

/* How many of the span's bits from `bit` on can be handled as part of one word. */
static size_t in_word(bw_span span, size_t bit, size_t left) {
  return span.stride == 1 ? bw_size_min(64 - bit % 64, left) : 1;
}

BW_VECTORISED static void unpack(const uint64_t *values, const uint64_t *missing, bw_span span,
                                 int *out) {
  for (size_t done = 0, count = 0; done < span.count; done += count) {
    const size_t bit = (size_t)(span.offset + (ptrdiff_t)done * span.stride);
    const uint64_t set = values[bit / 64] >> (bit % 64);
    const uint64_t unknown = missing ? missing[bit / 64] >> (bit % 64) : 0;
    count = in_word(span, bit, span.count - done);
    BW_SIMD
    for (uint64_t i = 0; i < count; i++)
      out[done + i] = (unknown >> i) & 1 ? BW_NA_INT : (int)((set >> i) & 1);
  }
}

void bw_bits_unpack(const uint64_t *values, const uint64_t *missing, bw_span span, int *out) {
  unpack(values, missing, span, out);
}

BW_INLINE void set_bits(uint64_t *word, uint64_t bits, bool whole) {
  if (whole)
    *word = bits;
  else if (bits)
    __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
}

BW_VECTORISED static void pack(uint64_t *values, uint64_t *missing, bw_span span, const int *in) {
  for (size_t done = 0, count = 0; done < span.count; done += count) {
    const size_t bit = (size_t)(span.offset + (ptrdiff_t)done * span.stride);
    uint64_t set = 0, unknown = 0;
    count = in_word(span, bit, span.count - done);
    BW_PRAGMA(omp simd reduction(| : set, unknown))
    for (uint64_t i = 0; i < count; i++) {
      set |= (uint64_t)(in[done + i] != 0) << i;
      unknown |= (uint64_t)(in[done + i] == BW_NA_INT) << i;
    }
    set_bits(&values[bit / 64], (set & ~unknown) << (bit % 64), count == 64);
    set_bits(&missing[bit / 64], unknown << (bit % 64), count == 64);
  }
}

void bw_bits_pack(uint64_t *values, uint64_t *missing, bw_span span, const int *in) {
  pack(values, missing, span, in);
}
