/* The machine types, laid out as R lays them out. NA is a NaN with R's payload. */
#ifndef BW_NUMBER_MACHINE_H
#define BW_NUMBER_MACHINE_H

#include <math.h>
#include <string.h>

#include "number/type.h"

#define BW_NA_PAYLOAD 1954

typedef struct {
  double real, imaginary;
} bw_complex;

static inline uint64_t bw_double_bits(double x) {
  uint64_t bits = 0;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

static inline double bw_double_from_bits(uint64_t bits) {
  double x = 0;
  memcpy(&x, &bits, sizeof x);
  return x;
}

static inline double bw_double_na(void) {
  return bw_double_from_bits(UINT64_C(0x7FF0000000000000) | BW_NA_PAYLOAD);
}

static inline bool bw_double_is_na(double x) {
  return isnan(x) && (uint32_t)bw_double_bits(x) == BW_NA_PAYLOAD;
}

static inline float bw_single_na(void) {
  const uint32_t bits = UINT32_C(0x7FC00000) | BW_NA_PAYLOAD;
  float x = 0;
  memcpy(&x, &bits, sizeof x);
  return x;
}

static inline bool bw_single_is_na(float x) {
  uint32_t bits = 0;
  memcpy(&bits, &x, sizeof bits);
  return (bits & UINT32_C(0x7FBFFFFF)) == (UINT32_C(0x7F800000) | BW_NA_PAYLOAD);
}

/* A cast alone would turn NA into NaN. */
static inline double bw_double_from_single(float x) {
  return bw_single_is_na(x) ? bw_double_na() : x;
}

static inline float bw_single_from_double(double x) {
  return bw_double_is_na(x) ? bw_single_na() : (float)x;
}

static inline double bw_double_from_int(int x) { return x == BW_NA_INT ? bw_double_na() : x; }

static inline bw_complex bw_complex_na(void) {
  return (bw_complex){bw_double_na(), bw_double_na()};
}

static inline bool bw_complex_is_na(bw_complex z) {
  return bw_double_is_na(z.real) || bw_double_is_na(z.imaginary);
}

/* An element of a real machine type, exactly. */
static inline double bw_machine_value(bw_type_id type, const void *cell) {
  switch (type) {
  case BW_DOUBLE: return *(const double *)cell;
  case BW_SINGLE: return bw_double_from_single(*(const float *)cell);
  case BW_RAW: return *(const uint8_t *)cell;
  default: return bw_double_from_int(*(const int *)cell);
  }
}

#endif
