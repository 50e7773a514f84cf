/* The pieces from which elements are saved. Each value has one spelling, the same on every
   platform, and a reader refuses any other: equal bytes mean identical values.

   A reader advances `*from`, never looks at `end` or beyond, and gives false on bad input. */
#ifndef BW_NUMBER_SAVED_H
#define BW_NUMBER_SAVED_H

#include "number/integer.h"

/* Seven bits to a byte, lowest first. */
void bw_save_count(bw_bytes *out, uint64_t count);
BW_CHECKED bool bw_load_count(const uint8_t **from, const uint8_t *end, uint64_t *count);

/* The low `size` bytes of a word, lowest first. */
void bw_save_word(bw_bytes *out, uint64_t word, size_t size);
BW_CHECKED bool bw_load_word(const uint8_t **from, const uint8_t *end, size_t size, uint64_t *word);

void bw_save_limbs(bw_bytes *out, const mp_limb_t *limbs, size_t count);
/* Ask bw_holds_limbs() before making room for them. */
void bw_load_limbs(const uint8_t **from, mp_limb_t *limbs, size_t count);

static inline bool bw_holds_limbs(const uint8_t *from, const uint8_t *end, uint64_t count) {
  return count <= (size_t)(end - from) / sizeof(mp_limb_t);
}

/* NA included. */
void bw_save_fmpz(bw_bytes *out, const fmpz *x);
BW_CHECKED bool bw_load_fmpz(const uint8_t **from, const uint8_t *end, fmpz *x);

/* BW_OK if `valid`, and otherwise the error for damaged bytes. */
BW_CHECKED bw_status bw_loaded(bw_call *call, bool valid);

#endif
