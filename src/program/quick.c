#include "program/quick.h"

#include "program/primitive.h"
#include "program/routine.h"

static void mark_kernel(bw_instruction *step) {
  static const struct {
    const char *name;
    int count;
    bw_quick doubles, ints;
    int orders;
  } rows[] = {
#define COMPARISON(name, orders) {name, 2, BW_QUICK_COMPARE, BW_QUICK_COMPARE_INTS, orders}
      {"+", 2, BW_QUICK_ADD, BW_QUICK_ADD_INTS, 0},
      {"-", 2, BW_QUICK_SUBTRACT, BW_QUICK_SUBTRACT_INTS, 0},
      {"*", 2, BW_QUICK_MULTIPLY, BW_QUICK_NONE, 0},
      {"/", 2, BW_QUICK_DIVIDE, BW_QUICK_NONE, 0},
      COMPARISON("<", BW_QUICK_BELOW),
      COMPARISON(">", BW_QUICK_ABOVE),
      COMPARISON("==", BW_QUICK_EQUAL),
      COMPARISON("!=", BW_QUICK_BELOW | BW_QUICK_ABOVE),
      COMPARISON("<=", BW_QUICK_BELOW | BW_QUICK_EQUAL),
      COMPARISON(">=", BW_QUICK_ABOVE | BW_QUICK_EQUAL),
      {"-", 1, BW_QUICK_NEGATE, BW_QUICK_NONE, 0},
      {"abs", 1, BW_QUICK_ABS, BW_QUICK_NONE, 0},
      {"sqrt", 1, BW_QUICK_SQRT, BW_QUICK_NONE, 0},
      {"pmax", 2, BW_QUICK_LARGER, BW_QUICK_NONE, 0},
      {"pmin", 2, BW_QUICK_SMALLER, BW_QUICK_NONE, 0}};
  const bw_binding *binding = step->binding;
  const bw_type_id type = *binding->operands;
  if (type != binding->operands[step->count - 1] || type != binding->domain) return;
  for (size_t i = 0; i < BW_COUNT_OF(rows) && (type == BW_DOUBLE || type == BW_INTEGER); i++) {
    if (rows[i].count != step->count || strcmp(rows[i].name, binding->kernel->name) != 0) continue;
    step->quick = (int)(type == BW_DOUBLE ? rows[i].doubles : rows[i].ints);
    step->detail = rows[i].orders;
    return;
  }
}

static bw_quick quick_routine(const bw_code *code, const bw_instruction *step) {
  const char *name = step->routine->name;
  if (step->count < 2 || code->slots[step->out].value.type != BW_DOUBLE) return BW_QUICK_NONE;
  const bw_value *index = &step->values[1];
  if (index->length != 1 || (index->type != BW_INTEGER && index->type != BW_DOUBLE))
    return BW_QUICK_NONE;
  if (strcmp(name, "replace") == 0 && step->values[2].length == 1) return BW_QUICK_REPLACE;
  const bool picks = strcmp(name, "subset") == 0 || strcmp(name, "element") == 0;
  return picks && step->is_scalar ? BW_QUICK_ELEMENT : BW_QUICK_NONE;
}

static bool is_int(bw_type_id type) { return type == BW_INTEGER || type == BW_LOGICAL; }

static bw_quick quick_primitive(bw_instruction *step) {
  const bw_type_id from = *step->binding->operands, to = step->binding->result;
  if (step->op == BW_OP_SELECT) return to == BW_DOUBLE ? BW_QUICK_PICK : BW_QUICK_NONE;
  if (step->op == BW_OP_TEST) {
    step->detail =
        step->binding == bw_primitive_test(BW_TEST_NOT_TRUE) ? BW_TEST_NOT_TRUE : BW_TEST_TRUE;
    return BW_QUICK_TEST;
  }
  if (to == BW_DOUBLE)
    return from == to ? BW_QUICK_COPY : is_int(from) ? BW_QUICK_WIDEN : BW_QUICK_NONE;
  return is_int(from) && is_int(to) && from <= to ? BW_QUICK_COPY_INT : BW_QUICK_NONE;
}

void bw_code_mark_quick(bw_code *code) {
  for (const bw_block *block = code->first; block; block = block->next) {
    for (bw_instruction *step = block->first; step->next; step = step->next) {
      if (code->slots[step->out].kind == BW_SLOT_UNIFORM) continue;
      if (step->op == BW_OP_ROUTINE)
        step->quick = (int)quick_routine(code, step);
      else if (step->is_scalar && step->op == BW_OP_KERNEL)
        mark_kernel(step);
      else if (step->is_scalar)
        step->quick = (int)quick_primitive(step);
    }
  }
}
