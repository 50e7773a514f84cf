#include "program/primitive.h"

#include "kernel/loop.h"
#include "number/decimal.h"
#include "number/pair.h"
#include "program/certify.h"

enum { SIMPLE = BW_ON_LOGICAL | BW_ON_INTEGER | BW_ON_DOUBLE };

static const bw_kernel harmless = {.name = "copy", .cheap = SIMPLE, .silent = ~0u};
static const bw_kernel lossy = {.name = "convert", .arity = 1};
static const bw_kernel joining = {.name = "join", .arity = 2};
static const bw_kernel strict = {.name = "if", .cheap = SIMPLE};

typedef struct converter converter;

struct converter {
  bw_binding binding;
  bw_conversion how;
  const char *text;
  /* Makes one element; NULL where the type's own loop serves. */
  bw_status (*make)(const converter *own, bw_call *call, void *cell, const bw_operand *in);
};

static BW_LOOP(convert_machine) { return bw_convert(call, binding->result, count, out, in[0]); }

static bw_status convert_cells(const converter *own, bw_call *call, size_t count, void *out,
                               const bw_operand *in) {
  const bw_type *type = bw_types[own->how.type];
  if (!own->make && own->how.rounds && type->precision) return type->convert(call, count, out, *in);
  if (!own->make) return bw_convert(call, own->how.type, count, out, *in);
  for (size_t i = 0; i < count; i++) {
    bw_operand cells[] = {in[0], in[own->binding.kernel->arity - 1]};
    for (int k = 0; k < 2; k++) cells[k].data = bw_operand_at(cells[k], i);
    const bw_status status = own->make(own, call, bw_cell_at(own->how.type, out, i), cells);
    if (status == BW_OK) continue;
    call->report->index = i;
    return status;
  }
  return BW_OK;
}

static BW_LOOP(convert_big) {
  const converter *own = (const converter *)binding;
  const unsigned muted = own->how.doubles ? BW_WARN_BINARY_DOUBLE & ~call->report->warnings : 0;
  bw_context context = *call->context;
  bw_call converting = *call;
  converting.context = &context;
  if (own->how.precision) context.precision = own->how.precision;
  const bw_status status = convert_cells(own, &converting, count, out, in);
  call->report->warnings &= ~muted;
  return status;
}

static converter *new_converter(bw_code *code, bw_type_id from, bw_conversion how) {
  converter *own = bw_code_take(code, 1, sizeof *own);
  const bool is_big = bw_type_is_big(from) || bw_type_is_big(how.type);
  own->how = how;
  own->binding = (bw_binding){.kernel = !is_big && from <= how.type ? &harmless : &lossy,
                              .domain = from > how.type ? from : how.type,
                              .loop = is_big ? convert_big : convert_machine,
                              .operands = {from, from},
                              .result = how.type};
  return own;
}

static bw_status make_decimal(const converter *own, bw_call *call, void *cell,
                              const bw_operand *in) {
  return bw_decimal_set(call, own->how.type, cell, in->type, in->data);
}

const bw_binding *bw_primitive_convert(bw_code *code, bw_type_id from, bw_conversion how) {
  converter *own = new_converter(code, from, how);
  if (how.doubles == BW_DOUBLES_DECIMAL && (from == BW_DOUBLE || from == BW_COMPLEX))
    own->make = make_decimal;
  if (from == BW_CERTIFIED && how.type != from) own->binding.loop = bw_certified_narrow_loop;
  return &own->binding;
}

static bw_status make_pair(const converter *own, bw_call *call, void *cell, const bw_operand *in) {
  return bw_pairs[own->how.type].join(call, cell, in);
}

const bw_binding *bw_primitive_join(bw_code *code, bw_conversion how) {
  converter *own = new_converter(code, bw_pairs[how.type].part, how);
  own->binding.kernel = &joining;
  own->make = make_pair;
  return &own->binding;
}

static bw_status make_parsed(const converter *own, bw_call *call, void *cell,
                             const bw_operand *in) {
  (void)in;
  return bw_types[own->how.type]->parse(call, cell, own->text, strlen(own->text),
                                        &(bw_text_options){'.', "", 10});
}

const bw_binding *bw_primitive_parse(bw_code *code, const char *text, bw_conversion how) {
  converter *own = new_converter(code, BW_LOGICAL, how);
  own->text = text;
  own->make = make_parsed;
  return &own->binding;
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
