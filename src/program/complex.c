/* Sums, products and means of plain complex numbers as base R computes them: in long double, in
   order. The last operand of a reduction is `na.rm`. */
#include "number/machine.h"
#include "program/routine.h"

typedef struct {
  long double real, imaginary;
} wide;

bool bw_complex_is_finite(const void *cell) {
  const bw_complex *z = cell;
  return isfinite(z->real) && isfinite(z->imaginary);
}

static bw_complex narrow(wide z) { return (bw_complex){(double)z.real, (double)z.imaginary}; }

static wide step(wide total, bool is_product, const bw_complex *z) {
  if (!is_product) return (wide){total.real + z->real, total.imaginary + z->imaginary};
  return (wide){total.real * z->real - total.imaginary * z->imaginary,
                total.real * z->imaginary + total.imaginary * z->real};
}

static bool is_dropped(const bw_complex *z, bool na_rm) {
  return na_rm && (isnan(z->real) || isnan(z->imaginary));
}

static wide fold(const bw_vector *x, bool is_product, bool na_rm, size_t *count) {
  wide total = {is_product, 0};
  *count = 0;
  for (size_t i = 0; i < x->length; i++) {
    if (is_dropped(bw_vector_at(x, i), na_rm)) continue;
    total = step(total, is_product, bw_vector_at(x, i));
    ++*count;
  }
  return total;
}

static bw_status give(bw_site *site, bw_complex z) {
  void *cell = NULL;
  BW_TRY(bw_site_result(site, 1, &cell));
  *(bw_complex *)cell = z;
  return bw_complex_is_finite(cell) ? BW_OK : BW_DEFERRED;
}

/* A product starts from 1, which can change the sign of a zero. */
static bw_status run_total(bw_site *site) {
  const bool is_product = site->instruction->detail;
  bool na_rm = false;
  size_t count = 0;
  BW_TRY(bw_site_flag(site, 1, &na_rm));
  const bw_complex total = narrow(fold(site->in, is_product, na_rm, &count));
  return give(site, narrow(step((wide){is_product, 0}, is_product, &total)));
}

static bw_status run_mean(bw_site *site) {
  bool na_rm = false;
  size_t count = 0;
  BW_TRY(bw_site_flag(site, 1, &na_rm));
  wide mean = fold(site->in, false, na_rm, &count), residue = {0, 0};
  const long double n = (long double)count;
  mean = (wide){mean.real / n, mean.imaginary / n};
  for (size_t i = 0; i < site->in->length; i++) {
    const bw_complex *z = bw_vector_at(site->in, i);
    if (is_dropped(z, na_rm)) continue;
    residue.real += z->real - mean.real;
    residue.imaginary += z->imaginary - mean.imaginary;
  }
  return give(site,
              narrow((wide){mean.real + residue.real / n, mean.imaginary + residue.imaginary / n}));
}

/* Unlike the totals, these round at every step. */
static bw_status run_scan(bw_site *site) {
  const bool is_product = site->instruction->detail;
  void *cells = NULL;
  BW_TRY(bw_site_result(site, site->in->length, &cells));
  bw_complex *out = cells;
  bw_complex total = {is_product, 0};
  for (size_t i = 0; i < site->in->length; i++) {
    const bw_complex *z = bw_vector_at(site->in, i);
    total = is_product ? (bw_complex){total.real * z->real - total.imaginary * z->imaginary,
                                      total.real * z->imaginary + total.imaginary * z->real}
                       : (bw_complex){total.real + z->real, total.imaginary + z->imaginary};
    out[i] = total;
    if (!bw_complex_is_finite(&out[i])) return BW_DEFERRED;
  }
  return BW_OK;
}

void bw_typing_complex(bw_typing *typing) {
  static const bw_routine routines[] = {{.name = "sum", .arity = 2, .run = run_total},
                                        {.name = "prod", .arity = 2, .run = run_total},
                                        {.name = "mean", .arity = 2, .run = run_mean},
                                        {.name = "cumsum", .arity = 1, .run = run_scan},
                                        {.name = "cumprod", .arity = 1, .run = run_scan}};
  bw_instruction *own = typing->instruction;
  for (size_t i = 0; i < BW_COUNT_OF(routines); i++) {
    if (strcmp(routines[i].name, own->routine->name) != 0 || routines[i].arity != typing->count)
      continue;
    own->routine = &routines[i];
    own->detail = strstr(own->routine->name, "prod") != NULL;
    typing->out.type = BW_COMPLEX;
    return;
  }
  bw_typing_decline(typing, "does not compile for complex numbers");
}
