#include "kernel/primes.h"

#include <flint/ulong_extras.h>

#include "core/host.h"

#define TRIAL_PRIMES 2000

bool bw_is_prime(const fmpz_t n) {
  if (fmpz_sgn(n) <= 0) return false;
  return fmpz_abs_fits_ui(n) ? n_is_prime(fmpz_get_ui(n)) : fmpz_is_probabprime(n);
}

/* One elliptic curve at a time, with rising bounds. FLINT's own fmpz_factor() cannot be
   interrupted, and its sieve writes to the working directory. */
static bw_status find_divisor(fmpz_t divisor, const fmpz_t n) {
  if (fmpz_is_perfect_power(divisor, n)) return BW_OK;
  flint_rand_t state;
  BW_RANDOM_INIT(state);
  bw_status status = BW_OK;
  for (ulong bound = 200; status == BW_OK; bound = FLINT_MIN(bound + bound / 32, 250000)) {
    if (fmpz_factor_ecm(divisor, 1, bound, 100 * bound, state, n) && fmpz_cmp_ui(divisor, 1) > 0 &&
        fmpz_cmp(divisor, n) < 0 && fmpz_divisible(n, divisor))
      break;
    status = bw_host.poll(0, 0);
  }
  BW_RANDOM_CLEAR(state);
  return status;
}

static bw_status split(fmpz_factor_t factors, const fmpz_t n) {
  if (fmpz_abs_fits_ui(n)) {
    n_factor_t small;
    n_factor_init(&small);
    if (!fmpz_is_one(n)) n_factor(&small, fmpz_get_ui(n), 1);
    for (int i = 0; i < small.num; i++) _fmpz_factor_append_ui(factors, small.p[i], small.exp[i]);
    return BW_OK;
  }
  if (bw_is_prime(n)) {
    _fmpz_factor_append(factors, n, 1);
    return BW_OK;
  }
  fmpz_t divisor;
  fmpz_init(divisor);
  bw_status status = find_divisor(divisor, n);
  if (status == BW_OK) status = split(factors, divisor);
  if (status == BW_OK) {
    fmpz_divexact(divisor, n, divisor);
    status = split(factors, divisor);
  }
  fmpz_clear(divisor);
  return status;
}

bw_status bw_prime_factors(fmpz_factor_t factors, const fmpz_t n) {
  fmpz_t rest;
  fmpz_init_set(rest, n);
  const ulong *primes = n_primes_arr_readonly(TRIAL_PRIMES);
  for (int i = 0; i < TRIAL_PRIMES && !fmpz_abs_fits_ui(rest); i++) {
    const slong times = fmpz_remove(rest, rest, &(const fmpz){(slong)primes[i]});
    if (times) _fmpz_factor_append_ui(factors, primes[i], (ulong)times);
  }
  const bw_status status = split(factors, rest);
  fmpz_clear(rest);
  return status;
}
