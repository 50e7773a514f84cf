/* Vector loops, chosen when the library loads. A function marked BW_VECTORISED is compiled once
   for each instruction set; its loops are plain C, marked with BW_SIMD. */
#ifndef BW_CORE_SIMD_H
#define BW_CORE_SIMD_H

#if defined(BW_HAVE_CLONES) && !defined(__SANITIZE_THREAD__) && !defined(__clang_analyzer__)
#define BW_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define BW_VECTORISED
#endif

#define BW_INLINE static inline __attribute__((always_inline))
#define BW_PRAGMA(text) _Pragma(#text)

/* The turns of the next loop are independent; with BW_SIMD_OR, but for or-ing into `flag`. */
#define BW_SIMD BW_PRAGMA(omp simd)
#define BW_SIMD_OR(flag) BW_PRAGMA(omp simd reduction(| : flag))

/* The instruction set that BW_VECTORISED functions use on this processor. */
static inline const char *bw_simd_name(void) {
#ifdef BW_HAVE_CLONES
  if (__builtin_cpu_supports("avx512vl")) return "AVX-512";
  if (__builtin_cpu_supports("avx2")) return "AVX2";
#endif
  return "baseline";
}

#endif
