/* The running R's own special functions, whose bits differ between versions. src/r/ fills this in
   when the library loads. Some of them call R: see `is_quiet` in function.h. */
#ifndef BW_KERNEL_RMATH_H
#define BW_KERNEL_RMATH_H

typedef struct {
  double (*cos_pi)(double), (*sin_pi)(double), (*tan_pi)(double);
  double (*gamma)(double), (*log_gamma)(double), (*polygamma)(double, double);
  double (*psi)(double), (*psi_prime)(double);
  double (*beta_function)(double, double), (*log_beta)(double, double);
  double (*binomial)(double, double), (*log_binomial)(double, double);
  double (*round)(double, double), (*signif)(double, double);
} bw_rmath_functions;

extern bw_rmath_functions bw_rmath;

#endif
