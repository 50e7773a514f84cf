/* Vector exp() and log() with exactly the bits of glibc's.

   Since version 2.28 its sources bound the error of exp() by 0.511 ulp, and of log() by 0.520. So
   wherever the true value is within 0.48 ulp of a double, glibc gives that double. These find the
   value to 0.003 ulp, and give NaN for the few in a hundred that lie nearer to a midpoint, and for
   unusual arguments. They are fast only where fma() is an instruction. */
#ifndef BW_KERNEL_EXP_LOG_H
#define BW_KERNEL_EXP_LOG_H

#include <stdbool.h>
#include <stddef.h>

void bw_exp_or_nan(size_t count, double *out, const double *x);
void bw_log_or_nan(size_t count, double *out, const double *x);

/* The same for pow() with a small whole exponent, and at most BW_POWER_BLOCK elements. */
#define BW_POWER_BLOCK 256
void bw_power_or_nan(size_t count, double *out, const double *x, int n);

/* Whether these functions may stand in for this libm, and are fast on this processor. */
bool bw_libm_is_predictable(void);

#endif
