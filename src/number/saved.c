#include "number/saved.h"

void bw_save_count(bw_bytes *out, uint64_t count) {
  uint8_t bytes[10];
  size_t length = 0;
  for (; count >= 0x80; count >>= 7) bytes[length++] = (uint8_t)(count | 0x80);
  bytes[length++] = (uint8_t)count;
  bw_bytes_append(out, bytes, length);
}

bool bw_load_count(const uint8_t **from, const uint8_t *end, uint64_t *count) {
  *count = 0;
  for (int shift = 0; *from < end; shift += 7) {
    const uint8_t byte = *(*from)++;
    if (shift == 63 && byte > 1) return false;
    *count |= (uint64_t)(byte & 0x7F) << shift;
    if (byte < 0x80) return byte != 0 || shift == 0;
  }
  return false;
}

static inline void put_word(char *to, uint64_t word, size_t size) {
#pragma GCC unroll 8
  for (size_t i = 0; i < size; i++) to[i] = (char)(word >> (8 * i));
}

static inline uint64_t take_word(const uint8_t **from, size_t size) {
  uint64_t word = 0;
#pragma GCC unroll 8
  for (size_t i = 0; i < size; i++) word |= (uint64_t)(*from)[i] << (8 * i);
  *from += size;
  return word;
}

void bw_save_word(bw_bytes *out, uint64_t word, size_t size) {
  char bytes[8];
  put_word(bytes, word, sizeof bytes);
  bw_bytes_append(out, bytes, size);
}

bool bw_load_word(const uint8_t **from, const uint8_t *end, size_t size, uint64_t *word) {
  if ((size_t)(end - *from) < size) return false;
  *word = take_word(from, size);
  return true;
}

void bw_save_limbs(bw_bytes *out, const mp_limb_t *limbs, size_t count) {
  char *to = bw_bytes_reserve(out, 8 * count);
  if (!to) return;
  for (size_t i = 0; i < count; i++) put_word(to + 8 * i, limbs[i], 8);
  out->length += 8 * count;
}

void bw_load_limbs(const uint8_t **from, mp_limb_t *limbs, size_t count) {
  for (size_t i = 0; i < count; i++) limbs[i] = take_word(from, 8);
}

/* An integer begins with a word whose low bits are these. The rest of the word is the magnitude,
   if that is below 2^62, or else the number of limbs that follow. NA is a negative zero. */
enum { NEGATIVE = 1, HAS_LIMBS = 2, FLAG_BITS = 2 };

void bw_save_fmpz(bw_bytes *out, const fmpz *x) {
  if (bw_integer_is_na(x)) {
    bw_save_word(out, NEGATIVE, 8);
  } else if (!COEFF_IS_MPZ(*x)) {
    bw_save_word(out, (uint64_t)FLINT_ABS(*x) << FLAG_BITS | (*x < 0 ? NEGATIVE : 0), 8);
  } else {
    mpz_srcptr z = COEFF_TO_PTR(*x);
    bw_save_word(out, mpz_size(z) << FLAG_BITS | HAS_LIMBS | (mpz_sgn(z) < 0 ? NEGATIVE : 0), 8);
    bw_save_limbs(out, mpz_limbs_read(z), mpz_size(z));
  }
}

bool bw_load_fmpz(const uint8_t **from, const uint8_t *end, fmpz *x) {
  uint64_t head = 0;
  if (!bw_load_word(from, end, 8, &head)) return false;
  const slong size = (slong)(head >> FLAG_BITS), signed_size = head & NEGATIVE ? -size : size;
  if (!(head & HAS_LIMBS)) {
    fmpz_set_si(x, signed_size);
    if (head == NEGATIVE) bw_integer_set_na(x);
    return true;
  }
  if (size == 0 || size > INT32_MAX || !bw_holds_limbs(*from, end, (uint64_t)size)) return false;
  mpz_ptr z = _fmpz_promote(x);
  bw_load_limbs(from, mpz_limbs_write(z, size), (size_t)size);
  mpz_limbs_finish(z, signed_size);
  const bool trimmed = mpz_size(z) == (size_t)size;
  _fmpz_demote_val(x);
  return trimmed && COEFF_IS_MPZ(*x);
}

bw_status bw_loaded(bw_call *call, bool valid) {
  if (valid) return BW_OK;
  return bw_fail(call->report, BW_PARSE,
                 "The saved bytes of this batch are damaged. Read it from another copy.");
}
