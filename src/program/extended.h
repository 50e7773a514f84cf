/* Sums and moments of plain doubles as base R computes them: in long double, in order. The exact
   reductions in exec/ are better, but a compiled closure must give R's own bits. */
#ifndef BW_PROGRAM_EXTENDED_H
#define BW_PROGRAM_EXTENDED_H

#include <float.h>

#include "core/simd.h"
#include "number/machine.h"
#include "program/routine.h"

#define BW_EACH_DOUBLE(value, x, na_rm)                                                            \
  for (size_t i_ = 0; i_ < (x)->length; i_++)                                                      \
    for (double value = *(const double *)bw_vector_at(x, i_), once_ = !((na_rm) && isnan(value));  \
         once_ != 0; once_ = 0)

BW_INLINE double bw_extended_narrow(long double total) {
  return total > DBL_MAX ? INFINITY : total < -DBL_MAX ? -INFINITY : (double)total;
}

BW_INLINE long double bw_extended_sum(const bw_vector *x, bool na_rm, size_t *count) {
  long double total = 0;
  *count = 0;
  BW_EACH_DOUBLE(value, x, na_rm) {
    total += value;
    ++*count;
  }
  return total;
}

BW_INLINE double bw_extended_product(const bw_vector *x, bool na_rm) {
  long double total = 1;
  BW_EACH_DOUBLE(value, x, na_rm) total *= value;
  return bw_extended_narrow(total);
}

/* Versions of R differ over the mean of a total that only a long double can hold. */
BW_INLINE bool bw_extended_is_settled(long double total) {
  return !isinf((double)total) || isinf(total);
}

/* The second pass corrects the first. */
BW_INLINE double bw_extended_mean(const bw_vector *x, bool na_rm, long double total, size_t count) {
  const long double divisor = (long double)(ptrdiff_t)count, mean = total / divisor;
  if (!isfinite((double)mean)) return (double)mean;
  long double residue = 0;
  BW_EACH_DOUBLE(value, x, na_rm) residue += value - mean;
  return (double)(mean + residue / divisor);
}

BW_INLINE double bw_extended_variance(const bw_vector *x, bool na_rm) {
  size_t count = 0;
  const long double total = bw_extended_sum(x, na_rm, &count);
  if (count < 2) return bw_double_na();
  if (!na_rm && isnan(total)) {
    BW_EACH_DOUBLE(value, x, false) if (isnan(value)) return bw_double_na();
  }
  const long double mean = bw_extended_mean(x, na_rm, total, count);
  long double squares = 0;
  BW_EACH_DOUBLE(value, x, na_rm) squares += (value - mean) * (value - mean);
  return (double)(squares / (long double)(ptrdiff_t)(count - 1));
}

/* The means or variances of adjacent lanes, with NaN wherever the functions above must decide.
   False if it did nothing. */
bool bw_extended_abreast(const bw_vector *x, size_t lanes, bool variances, double *out);

#endif
