/* Small products in C, where R's dispatch does not hide the difference: kernels that a static shape
   chose once, against the choice that a dynamic shape makes at each call, and a plain triple loop.

   Run it with bench/small_products.sh, which links the objects of an installed source tree. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "linalg/product.h"

enum { CALLS = 2000, TRIALS = 500, MOST = 16 };

static double a[MOST * MOST], b[MOST * MOST], c[MOST * MOST];
static bw_small_kernels kernels;

static void as_static(const bw_product *p) {
  if (!bw_small_kernels_run(&kernels, p)) abort();
}

static void as_dynamic(const bw_product *p) {
  if (bw_product_run(p) != BW_OK) abort();
}

static void as_triple_loop(const bw_product *p) {
  const size_t n = p->a.rows;
  for (size_t j = 0; j < p->b.columns; j++) {
    for (size_t i = 0; i < n; i++) {
      double sum = 0;
      for (size_t l = 0; l < n; l++) sum += a[i + l * n] * b[l + j * n];
      c[i + j * n] = sum;
    }
  }
}

static double nanoseconds(bw_product_loop *volatile run, const bw_product *p) {
  const double start = bw_clock();
  for (int call = 0; call < CALLS; call++) run(p);
  return (bw_clock() - start) / CALLS * 1e9;
}

/* The best of many trials, taken in turn, since other work on the machine only ever adds time. */
static void compare(size_t n, size_t columns) {
  const ptrdiff_t lead = (ptrdiff_t)n;
  const bw_product p = {BW_DOUBLE, {a, n, n, 1, lead}, {b, n, columns, 1, lead}, c, n, 1, 0};
  kernels = bw_small_kernels_static(n, n);
  bw_product_loop *const ways[] = {as_static, as_dynamic, as_triple_loop};
  double best[] = {INFINITY, INFINITY, INFINITY};
  for (int trial = 0; trial < TRIALS; trial++)
    for (size_t way = 0; way < BW_COUNT_OF(ways); way++)
      best[way] = fmin(best[way], nanoseconds(ways[way], &p));
  printf("%2zu x %2zu by %2zu x %zu %8.1f %8.1f %8.1f %8.2f\n", n, n, n, columns, best[0], best[1],
         best[2], best[1] / best[0]);
}

int main(void) {
  for (size_t i = 0; i < BW_COUNT_OF(a); i++) {
    a[i] = 1.0 / (double)(i + 1);
    b[i] = (double)(i % 7) - 2.5;
  }
  printf("%-17s %8s %8s %8s %8s\n", "nanoseconds", "static", "dynamic", "loop", "gain");
  for (size_t n = 2; n <= 4; n++) compare(n, n);
  const size_t sizes[] = {2, 3, 4, 6, 8, 9, 12, 16};
  for (size_t i = 0; i < BW_COUNT_OF(sizes); i++) compare(sizes[i], 1);
  return 0;
}
