#include "array/logic.h"

#include "array/bits.h"
#include "core/simd.h"

static uint64_t low_bits(size_t count) {
  return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

BW_INLINE uint64_t read_plane(const uint64_t *plane, bw_span span) {
  const size_t first = (size_t)span.offset, shift = first % 64;
  uint64_t bits = 0;
  if (!plane) return 0;
  if (span.stride == 1) {
    bits = plane[first / 64] >> shift;
    if (shift + span.count > 64) bits |= plane[first / 64 + 1] << (64 - shift);
    return bits & low_bits(span.count);
  }
  for (size_t i = 0; i < span.count; i++)
    bits |= (uint64_t)bw_bits_get(plane, (size_t)(span.offset + (ptrdiff_t)i * span.stride)) << i;
  return bits;
}

static bw_logic_word read_unpacked(const int *logicals, bw_span span) {
  uint64_t set = 0, missing = 0;
  for (size_t i = 0; i < span.count; i++) {
    const int value = logicals[span.offset + (ptrdiff_t)i * span.stride];
    set |= (uint64_t)(value != 0) << i;
    missing |= (uint64_t)(value == BW_NA_INT) << i;
  }
  return (bw_logic_word){set & ~missing, missing};
}

BW_INLINE bw_logic_word read_word(const bw_view *view, size_t position) {
  const size_t count = bw_size_min(64, view->layout.count - position);
  bw_logic_word word = {0, 0};
  for (size_t done = 0; done < count;) {
    const bw_span span = bw_layout_span(&view->layout, position + done, count - done);
    const bw_logic_word part = view->packed ? (bw_logic_word){read_plane(view->data, span),
                                                              read_plane(view->missing, span)}
                                            : read_unpacked(view->data, span);
    word.values |= part.values << done;
    word.missing |= part.missing << done;
    done += span.count;
  }
  return word;
}

bw_logic_word bw_logic_read(const bw_view *view, size_t position) {
  return read_word(view, position);
}

static bw_view simplified(const bw_view *view) {
  bw_view simple = *view;
  bw_layout_simplify(&simple.layout);
  return simple;
}

BW_VECTORISED static bw_logic_tally count(const bw_view *view) {
  bw_logic_tally tally = {0, 0};
  for (size_t position = 0; position < view->layout.count; position += 64) {
    const bw_logic_word word = read_word(view, position);
    tally.set += (size_t)__builtin_popcountll(word.values);
    tally.missing += (size_t)__builtin_popcountll(word.missing);
  }
  return tally;
}

bw_logic_tally bw_logic_count(const bw_view *view) {
  const bw_view simple = simplified(view);
  return count(&simple);
}

void bw_logic_which(const bw_view *view, bool keep_na, size_t *positions) {
  const bw_view simple = simplified(view);
  for (size_t position = 0; position < simple.layout.count; position += 64) {
    const bw_logic_word word = read_word(&simple, position);
    for (uint64_t bits = word.values | (keep_na ? word.missing : 0); bits; bits &= bits - 1) {
      const unsigned bit = (unsigned)__builtin_ctzll(bits);
      *positions++ = (word.missing >> bit) & 1 ? BW_NO_INDEX : position + bit;
    }
  }
}

BW_INLINE bw_logic_word combine(bw_logic operation, bw_logic_word a, bw_logic_word b) {
  const uint64_t missing = a.missing | b.missing;
  switch (operation) {
  case BW_LOGIC_NOT: return (bw_logic_word){~(a.values | a.missing), a.missing};
  case BW_LOGIC_AND:
    return (bw_logic_word){a.values & b.values,
                           missing & (a.values | a.missing) & (b.values | b.missing)};
  case BW_LOGIC_OR: return (bw_logic_word){a.values | b.values, missing & ~(a.values | b.values)};
  case BW_LOGIC_XOR: return (bw_logic_word){(a.values ^ b.values) & ~missing, missing};
  default: return a;
  }
}

void bw_logic_apply(bw_logic operation, const bw_view *a, const bw_view *b, bw_buffer *out) {
  const bool is_binary = operation > BW_LOGIC_NOT;
  const bw_view left = simplified(a), right = simplified(is_binary ? b : a);
  uint64_t *values = out->cells;
  for (size_t position = 0; position < out->count; position += 64) {
    const bw_logic_word first = read_word(&left, position);
    const bw_logic_word word =
        combine(operation, first, is_binary ? read_word(&right, position) : first);
    values[position / 64] = word.values & low_bits(out->count - position);
    if (word.missing) out->missing[position / 64] = word.missing;
  }
}
