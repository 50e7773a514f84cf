#include "program/primitive.h"

#include "kernel/loop.h"
#include "program/certify.h"

enum { SIMPLE = BW_ON_LOGICAL | BW_ON_INTEGER | BW_ON_DOUBLE };

static const bw_kernel harmless = {.name = "copy", .cheap = SIMPLE, .silent = ~0u};
static const bw_kernel lossy = {.name = "convert"};
static const bw_kernel strict = {.name = "if", .cheap = SIMPLE};

typedef struct {
  bw_binding binding;
  bool rounds;
  int64_t precision, fallback;
} conversion;

static BW_LOOP(convert_machine) { return bw_convert(call, binding->result, count, out, in[0]); }

static BW_LOOP(convert_big) {
  const conversion *how = (const conversion *)binding;
  bw_context context = *call->context;
  bw_call own = *call;
  own.context = &context;
  if (how->precision) context.precision = how->precision;
  if (how->fallback) own.precision = how->fallback;
  if (how->rounds && context.precision)
    return bw_types[binding->result]->convert(&own, count, out, in[0]);
  return bw_convert(&own, binding->result, count, out, in[0]);
}

const bw_binding *bw_primitive_convert(bw_code *code, bw_type_id from, bw_type_id to, bool rounds,
                                       int64_t precision, int64_t fallback) {
  conversion *how = bw_code_take(code, 1, sizeof *how);
  const bool is_big = bw_type_is_big(from) || bw_type_is_big(to);
  *how = (conversion){{.kernel = !is_big && from <= to ? &harmless : &lossy,
                       .domain = from > to ? from : to,
                       .loop = is_big ? convert_big : convert_machine,
                       .operands = {from},
                       .result = to},
                      rounds && bw_types[to]->precision,
                      precision,
                      fallback};
  if (from == BW_CERTIFIED && to != from) how->binding.loop = bw_certified_narrow_loop;
  return &how->binding;
}

enum { SAW_NA = 1 };
BW_BINARY_WARNING(test_true, int, int, (a != 0) & b, int, (a == BW_NA_INT) & b, SAW_NA)
BW_BINARY(test_not_false, int, int, (a != 0) & b)
BW_BINARY(test_not_true, int, int, ((a == 0) | (a == BW_NA_INT)) & b)

static BW_LOOP(test_strictly) {
  const unsigned warnings = call->report->warnings;
  call->report->warnings = 0;
  BW_TRY(test_true(binding, call, count, out, in));
  const bool saw_na = call->report->warnings != 0;
  call->report->warnings = warnings;
  return saw_na ? bw_fail(call->report, BW_STOPPED, "missing value where TRUE/FALSE needed")
                : BW_OK;
}

const bw_binding *bw_primitive_test(bw_test test) {
  static const bw_binding tests[] = {
      [BW_TEST_TRUE] = {&strict, BW_LOGICAL, test_strictly, {BW_LOGICAL, BW_LOGICAL}, BW_LOGICAL},
      [BW_TEST_NOT_FALSE] =
          {&harmless, BW_LOGICAL, test_not_false, {BW_LOGICAL, BW_LOGICAL}, BW_LOGICAL},
      [BW_TEST_NOT_TRUE] = {
          &harmless, BW_LOGICAL, test_not_true, {BW_LOGICAL, BW_LOGICAL}, BW_LOGICAL}};
  return &tests[test];
}

#define CHOOSE(Type, yes, no)                                                                      \
  BW_SIMD                                                                                          \
  for (size_t i = 0; i < count; i++) {                                                             \
    const Type a = (yes), b = (no);                                                                \
    ((Type *)out)[i] = mask[i] ? a : b;                                                            \
  }

#define SELECT(name, Type)                                                                         \
  BW_VECTORISED static BW_LOOP(name) {                                                             \
    const int *mask = in[0].data;                                                                  \
    const Type *x = in[1].data, *y = in[2].data, first_x = *x, first_y = *y;                       \
    const bool each_x = BW_IS_ADJACENT(Type, 1), each_y = BW_IS_ADJACENT(Type, 2);                 \
    if (!BW_IS_ADJACENT(int, 0) || (!each_x && in[1].step) || (!each_y && in[2].step)) {           \
      for (size_t i = 0; i < count; i++)                                                           \
        ((Type *)out)[i] = BW_AT(int, 0) ? BW_AT(Type, 1) : BW_AT(Type, 2);                        \
    } else if (each_x && each_y) {                                                                 \
      CHOOSE(Type, x[i], y[i])                                                                     \
    } else if (each_x) {                                                                           \
      CHOOSE(Type, x[i], first_y)                                                                  \
    } else if (each_y) {                                                                           \
      CHOOSE(Type, first_x, y[i])                                                                  \
    } else {                                                                                       \
      CHOOSE(Type, first_x, first_y)                                                               \
    }                                                                                              \
    return BW_OK;                                                                                  \
  }

SELECT(select_int, int)
SELECT(select_double, double)

const bw_binding *bw_primitive_select(bw_type_id type) {
#define ROW(type, loop) [type] = { &harmless, type, loop, {BW_LOGICAL, type, type}, type }
  static const bw_binding selections[] = {ROW(BW_LOGICAL, select_int), ROW(BW_INTEGER, select_int),
                                          ROW(BW_DOUBLE, select_double)};
  return &selections[type];
}
