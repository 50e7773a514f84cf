#include "kernel/vector.h"

#define BLOCK 256
#define LANES 8

/* Does a multiple of LANES elements. Where it gives NaN, libm is asked instead. */
typedef void attempt(size_t count, double *out, const double *x);

#ifdef BW_HAVE_SLEEF
#include <immintrin.h>

/* sleef.h declares a function only if the whole file is compiled for its instruction set. */
#define SLEEF(name, Vector, lanes, set, feature)                                                   \
  __attribute__((target(feature))) Vector Sleef_##name##d##lanes##_u10##set(Vector);               \
  __attribute__((target(feature))) static void name##_##set(size_t count, double *out,             \
                                                            const double *x) {                     \
    for (size_t i = 0; i < count; i += lanes) {                                                    \
      Vector values;                                                                               \
      memcpy(&values, x + i, sizeof values);                                                       \
      values = Sleef_##name##d##lanes##_u10##set(values);                                          \
      memcpy(out + i, &values, sizeof values);                                                     \
    }                                                                                              \
  }
#define BOTH_WIDTHS(name)                                                                          \
  SLEEF(name, __m512d, 8, avx512f, "avx512f") SLEEF(name, __m256d, 4, avx2, "avx2,fma")
BW_VECTOR_FUNCTIONS(BOTH_WIDTHS)

static attempt *fast_attempt(bw_vector_function function) {
#define PAIR(name) {name##_avx512f, name##_avx2},
  static attempt *const attempts[][2] = {BW_VECTOR_FUNCTIONS(PAIR)};
  if (__builtin_cpu_supports("avx512f")) return attempts[function][0];
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? attempts[function][1]
                                                                         : NULL;
}
#else
static attempt *fast_attempt(BW_UNUSED bw_vector_function function) { return NULL; }
#endif

#define POINTER(name) name,
static double (*const libm[])(double) = {BW_VECTOR_FUNCTIONS(POINTER)};

static inline double by_libm(bw_vector_function function, bw_call *call, double x) {
  if (isnan(x)) return x;
  const double value = libm[function](x);
  if (isnan(value)) call->report->warnings |= BW_WARN_NAN;
  return value;
}

/* SLEEF overflows early near the top of the range, so infinities are checked too. */
BW_VECTORISED static bool any_doubtful(size_t count, const double *values) {
  int64_t doubtful = 0;
  BW_SIMD_OR(doubtful)
  for (size_t i = 0; i < count; i++) doubtful |= !(fabs(values[i]) < INFINITY);
  return doubtful;
}

void bw_vector_apply(bw_vector_function function, bw_call *call, size_t count, double *out,
                     bw_operand in) {
  attempt *try_lanes = call->fast_math ? fast_attempt(function) : NULL;
  if (!try_lanes) {
    for (size_t i = 0; i < count; i++)
      out[i] = by_libm(function, call, *(const double *)bw_operand_at(in, i));
    return;
  }
  for (size_t start = 0; start < count; start += BLOCK) {
    const size_t size = bw_size_min(BLOCK, count - start), padded = bw_size_round_up(size, LANES);
    _Alignas(64) double gathered[BLOCK], values[BLOCK];
    const double *x = bw_operand_at(in, start);
    if (in.step != sizeof(double) || padded != size) {
      for (size_t i = 0; i < padded; i++)
        gathered[i] = *(const double *)bw_operand_at(in, start + bw_size_min(i, size - 1));
      x = gathered;
    }
    try_lanes(padded, values, x);
    if (any_doubtful(padded, values))
      for (size_t i = 0; i < size; i++)
        if (!isfinite(values[i])) values[i] = by_libm(function, call, x[i]);
    memcpy(out + start, values, size * sizeof(double));
  }
}
