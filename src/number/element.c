#include "number/row.h"

bw_part bw_element_part(bw_type_id type, const void *cell, bool imaginary, bw_ball *holder) {
  static const int zero = 0;
  if (type == BW_COMPLEX) {
    const bw_complex *z = cell;
    return (bw_part){BW_DOUBLE, imaginary ? &z->imaginary : &z->real};
  }
  if (type == BW_BIG_COMPLEX) {
    const bw_big_complex *z = cell;
    return (bw_part){BW_BIG_FLOAT, imaginary ? &z->imaginary : &z->real};
  }
  if (type == BW_COMPLEX_BALL) {
    const bw_complex_ball *z = cell;
    *holder = (bw_ball){{imaginary ? z->value->imag : z->value->real}, z->precision, z->missing};
    return (bw_part){BW_BALL, holder};
  }
  return imaginary ? (bw_part){BW_INTEGER, &zero} : (bw_part){type, cell};
}

bw_status bw_real_only(bw_call *call, bw_type_id type, const void *cell, bw_ball *holder,
                       bw_part *real) {
  static const int zero = 0, missing = BW_NA_INT;
  *real = (bw_part){type, cell};
  if (!bw_type_is_complex(type)) return BW_OK;
  if (bw_types[type]->is_na(cell)) {
    *real = (bw_part){BW_INTEGER, &missing};
    return BW_OK;
  }
  const bw_part imaginary = bw_element_part(type, cell, true, holder);
  int order = 0;
  if (bw_types[imaginary.type]->is_nan(imaginary.cell) ||
      bw_compare(imaginary.type, imaginary.cell, BW_INTEGER, &zero, &order) != BW_OK || order != 0)
    return bw_fail_value(call, BW_INEXACT, type, cell,
                         "has an imaginary part. Take Re() first, or use big_complex().");
  *real = bw_element_part(type, cell, false, holder);
  return BW_OK;
}

bw_status bw_fail_value(bw_call *call, bw_status status, bw_type_id type, const void *cell,
                        const char *problem) {
  bw_bytes text = {0};
  const bw_print_options options = {.digits = bw_type_is_big(type) ? 20 : 0, .exact = true};
  if (bw_types[type]->print(call, &text, cell, &options) == BW_OK)
    bw_fail(call->report, status, "%.*s%s %s", (int)bw_size_min(text.length, 60), text.data,
            text.length > 60 ? "..." : "", problem);
  bw_bytes_free(&text);
  return call->report->status;
}

bw_status bw_print_parts(bw_call *call, bw_bytes *out, bw_type_id type, const void *cell,
                         const bw_print_options *options) {
  bw_ball holder;
  bw_part part = bw_element_part(type, cell, false, &holder);
  BW_TRY(bw_types[part.type]->print(call, out, part.cell, options));
  const size_t plus = out->length;
  bw_bytes_append_text(out, "+");
  part = bw_element_part(type, cell, true, &holder);
  BW_TRY(bw_types[part.type]->print(call, out, part.cell, options));
  if (out->data[plus + 1] == '-')
    memmove(out->data + plus, out->data + plus + 1, --out->length - plus);
  bw_bytes_append_text(out, "i");
  return bw_printed(call, out);
}

/* magnitude * 2^exponent, in one limb. */
static mpfr_srcptr view_word(bw_dyadic *holder, bool negative, uint64_t magnitude, int exponent) {
  const int shift = magnitude ? __builtin_clzll(magnitude) : 0;
  const int kind = magnitude ? MPFR_REGULAR_KIND : MPFR_ZERO_KIND;
  holder->limbs[0] = magnitude << shift;
  mpfr_custom_init_set(holder->value, negative ? -kind : kind, exponent + 64 - shift, 64,
                       holder->limbs);
  return holder->value;
}

static mpfr_srcptr view_double(bw_dyadic *holder, double x) {
  const uint64_t bits = bw_double_bits(x), hidden = UINT64_C(1) << 52;
  const int biased = (int)(bits >> 52 & 0x7FF);
  view_word(holder, signbit(x), (bits & (hidden - 1)) | (biased ? hidden : 0),
            (biased ? biased : 1) - 1075);
  if (!isfinite(x)) {
    const int kind = isnan(x) ? MPFR_NAN_KIND : x < 0 ? -MPFR_INF_KIND : MPFR_INF_KIND;
    mpfr_custom_init_set(holder->value, kind, 0, 64, holder->limbs);
  }
  return holder->value;
}

mpfr_srcptr bw_dyadic_copy(bw_dyadic *holder, bw_type_id type, const void *cell) {
  holder->on_heap = false;
  if (type != BW_BIG_INTEGER) return view_double(holder, bw_machine_value(type, cell));
  const fmpz x = *(const fmpz *)cell;
  if (bw_integer_is_na(&x)) return view_double(holder, NAN);
  if (!COEFF_IS_MPZ(x)) return view_word(holder, x < 0, (uint64_t)FLINT_ABS(x), 0);
  mpz_srcptr z = COEFF_TO_PTR(x);
  const mpfr_prec_t precision = (mpfr_prec_t)mpz_size(z) * GMP_NUMB_BITS;
  holder->on_heap = mpz_size(z) > BW_COUNT_OF(holder->limbs);
  if (holder->on_heap)
    mpfr_init2(holder->value, precision);
  else
    mpfr_custom_init_set(holder->value, MPFR_NAN_KIND, 0, precision, holder->limbs);
  mpfr_set_z(holder->value, z, MPFR_RNDN);
  return holder->value;
}

void bw_enclose(arb_t out, bw_type_id type, const void *cell, int64_t precision) {
  if (type == BW_BALL) {
    arb_set(out, ((const bw_ball *)cell)->value);
  } else if (bw_types[type]->is_na(cell) || bw_types[type]->is_nan(cell)) {
    arb_indeterminate(out);
  } else if (type == BW_BIG_INTEGER) {
    arb_set_fmpz(out, cell);
  } else if (type == BW_BIG_RATIONAL) {
    arb_set_fmpq(out, cell, precision);
  } else {
    bw_dyadic holder;
    arf_set_mpfr(arb_midref(out), bw_dyadic_view(&holder, type, cell));
    mag_zero(arb_radref(out));
  }
}

void bw_enclose_complex(acb_t out, bw_type_id type, const void *cell, int64_t precision) {
  bw_ball holder;
  bw_part part = bw_element_part(type, cell, false, &holder);
  bw_enclose(acb_realref(out), part.type, part.cell, precision);
  part = bw_element_part(type, cell, true, &holder);
  bw_enclose(acb_imagref(out), part.type, part.cell, precision);
}

int bw_element_round(mpfr_ptr out, bw_type_id type, const void *cell, mpfr_rnd_t rounding) {
  if (type == BW_BALL)
    return bw_arf_round(out, arb_midref(((const bw_ball *)cell)->value), rounding);
  bw_dyadic above, below;
  int ternary = 0;
  if (type == BW_BIG_RATIONAL) {
    const fmpq *x = cell;
    ternary = mpfr_div(out, bw_dyadic_copy(&above, BW_BIG_INTEGER, fmpq_numref(x)),
                       bw_dyadic_copy(&below, BW_BIG_INTEGER, fmpq_denref(x)), rounding);
    bw_dyadic_release(&below);
  } else {
    ternary = mpfr_set(out, bw_dyadic_view(&above, type, cell), rounding);
  }
  bw_dyadic_release(&above);
  return ternary;
}
