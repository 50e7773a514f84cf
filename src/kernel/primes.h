/* Primality and factoring. */
#ifndef BW_KERNEL_PRIMES_H
#define BW_KERNEL_PRIMES_H

#include "number/integer.h"

#include <flint/fmpz_factor.h>

/* The Baillie-PSW test: certain below 2^64, and with no known exception above. */
bool bw_is_prime(const fmpz_t n);

/* Adds the prime factors of the positive `n` to `factors`, in no order and perhaps repeated. It may
   take for ever, so it runs on the main thread and polls the host. */
BW_CHECKED bw_status bw_prime_factors(fmpz_factor_t factors, const fmpz_t n);

#endif
