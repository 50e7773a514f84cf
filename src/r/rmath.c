/* Hands R's special functions down to src/kernel/. */
#include "kernel/rmath.h"
#include "r/bridge.h"

#include <Rmath.h>

void bw_r_rmath_setup(DllInfo *library) {
  (void)library;
  bw_rmath = (bw_rmath_functions){
      .cos_pi = cospi,
      .sin_pi = sinpi,
      .tan_pi = Rtanpi,
      .gamma = gammafn,
      .log_gamma = lgammafn,
      .polygamma = psigamma,
      .psi = digamma,
      .psi_prime = trigamma,
      .beta_function = beta,
      .log_beta = lbeta,
      .binomial = choose,
      .log_binomial = lchoose,
      .round = fround,
      .signif = fprec,
  };
}
