#include "io/format.h"

#include "core/host.h"
#include "number/decimal.h"
#include "number/element.h"

typedef struct {
  int digits;
  bool fixed;
  int decimals;
} notation;

/* An element as a float, for mpfr_clear(). A rational gets so many bits that only a true tie could
   round to other digits than its own. */
static void init_float(mpfr_t x, bw_type_id type, const void *cell, int64_t digits) {
  int64_t precision = bw_element_precision(type, cell);
  if (type == BW_BIG_INTEGER) precision = bw_integer_bits_bound(cell);
  if (type == BW_BIG_RATIONAL) precision = 2 * bw_rational_bits_bound(cell) + 4 * digits;
  mpfr_init2(x, precision);
  bw_element_round(x, type, cell, MPFR_RNDN);
  if (mpfr_zero_p(x)) mpfr_set_zero(x, 1);
}

static bw_status choose_notation(notation *chosen, const bw_view *view,
                                 const bw_print_options *options) {
  int64_t left = 1, right = 0, longest = 1, exponent_width = 4;
  bool negative = false;
  mpfr_t x;
  for (size_t i = 0; i < view->layout.count; i++) {
    bw_cell scratch;
    init_float(x, view->type, bw_view_borrow(view, i, 1, &scratch).data, options->digits);
    if (mpfr_number_p(x)) {
      int64_t count = 0, exponent = 0;
      bw_decimal_measure(x, (size_t)options->digits, &count, &exponent);
      left = FLINT_MAX(left, FLINT_MAX(exponent, 0) + 1 + (mpfr_sgn(x) < 0));
      right = FLINT_MAX(right, count - exponent - 1);
      longest = FLINT_MAX(longest, count);
      negative |= mpfr_sgn(x) < 0;
      if (FLINT_ABS(exponent) >= 100) exponent_width = 5;
    }
    mpfr_clear(x);
    if (i % 4096 == 4095) BW_TRY(bw_host.poll(i, view->layout.count));
  }
  const int64_t scientific = negative + longest + (longest > 1) + exponent_width;
  chosen->fixed = left + right + (right > 0) <= scientific + options->penalty;
  chosen->decimals = (int)(chosen->fixed ? FLINT_MAX(right, options->decimals) : longest - 1);
  chosen->digits = options->digits;
  return BW_OK;
}

static bw_status print_in_notation(const void *data, bw_call *call, bw_bytes *out, bw_type_id type,
                                   const void *cell) {
  (void)call;
  const notation *chosen = data;
  if (bw_types[type]->is_na(cell)) return BW_OK;
  mpfr_t x;
  init_float(x, type, cell, (int64_t)chosen->digits + chosen->decimals);
  if (mpfr_number_p(x))
    bw_bytes_append_mpfr(out, chosen->fixed ? "%.*RNf" : "%.*RNe", chosen->decimals, x);
  else
    bw_decimal_print(out, x, &(bw_print_options){0});
  mpfr_clear(x);
  return BW_OK;
}

bw_status bw_format(bw_texts *texts, const bw_view *view, const bw_print_options *options,
                    const bw_call *call) {
  const bool in_common = view->type == BW_BIG_FLOAT || view->type == BW_BIG_RATIONAL ||
                         (view->type == BW_BIG_INTEGER && options->penalty == -BW_MAX_PENALTY);
  if (!options->digits || !in_common)
    return bw_text_write(texts, view, bw_text_print, options, call);
  notation chosen;
  BW_TRY(choose_notation(&chosen, view, options));
  return bw_text_write(texts, view, print_in_notation, &chosen, call);
}
