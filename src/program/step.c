#include <string.h>

#include "number/machine.h"
#include "number/pair.h"
#include "program/certify.h"
#include "program/primitive.h"
#include "program/typing.h"

struct bw_uniform {
  const bw_instruction *instruction;
  bw_uniform *next;
};

void bw_typing_decline(const bw_typing *typing, const char *reason) {
  bw_code_decline(&typing->program->code, typing->instruction->origin, reason);
}

void bw_typing_know(bw_typing *typing, bw_type_id type, double number) {
  typing->out = bw_value_of(type, 1);
  typing->same_as = bw_code_number(&typing->program->code, type, number);
}

void bw_typing_reduce(bw_typing *typing, const char *name, const bw_type_id *types) {
  bw_reduction *reduction = bw_code_take(&typing->program->code, 1, sizeof *reduction);
  bw_report report;
  if ((*types == BW_CERTIFIED ? bw_certify_reduction(reduction, name, &report)
                              : bw_reduction_bind(reduction, name, types, &report)) != BW_OK)
    bw_typing_decline(typing, "is not defined for the types that it is given");
  typing->instruction->reduction = reduction;
  typing->out.type = reduction->result;
}

const bw_routine *bw_routine_find(const char *name) {
  const bw_routine *tables[] = {bw_sequence_routines, bw_index_routines, bw_summary_routines,
                                bw_order_routines, bw_matrix_routines};
  for (size_t i = 0; i < BW_COUNT_OF(tables); i++)
    for (const bw_routine *routine = tables[i]; routine->name; routine++)
      if (strcmp(routine->name, name) == 0) return routine;
  return NULL;
}

/* The register of an untyped variable, or a new one for BW_NO_SLOT. */
static int home(bw_typer *typer, int variable, bw_type_id type) {
  if (variable != BW_NO_SLOT && typer->homes[variable][type]) return typer->homes[variable][type];
  const int slot = bw_code_slot(typer->code, BW_SLOT_VARIABLE, bw_value_of(type, 1));
  if (variable != BW_NO_SLOT) typer->homes[variable][type] = slot;
  return slot;
}

static bool same_conversion(const bw_conversion *a, const bw_conversion *b) {
  return a->doubles == b->doubles && a->rounds == b->rounds && a->precision == b->precision;
}

static bool same_work(const bw_typer *typer, const bw_instruction *a, const bw_instruction *b,
                      bw_type_id type) {
  return a->op == b->op && a->origin == b->origin && a->kernel == b->kernel &&
         a->routine == b->routine && a->detail == b->detail && a->count == b->count &&
         a->precision == b->precision && same_conversion(&a->conversion, &b->conversion) &&
         typer->code->slots[a->out].value.type == type &&
         memcmp(a->in, b->in, (size_t)a->count * sizeof *a->in) == 0;
}

static int uniform_slot(bw_typer *typer, const bw_instruction *typed, bw_value value) {
  for (const bw_uniform *known = typer->uniforms; known; known = known->next)
    if (same_work(typer, known->instruction, typed, value.type)) return known->instruction->out;
  bw_uniform *added = bw_code_take(typer->code, 1, sizeof *added);
  *added = (bw_uniform){typed, typer->uniforms};
  typer->uniforms = added;
  return bw_code_slot(typer->code, BW_SLOT_UNIFORM, value);
}

/* Appends `form` with these operands. Its result is `variable`'s, and has the facts in `out`. */
static bw_value emit(bw_typer *typer, const bw_instruction *form, int variable, int count,
                     const bw_value *in, bw_value out) {
  bw_code *code = typer->code;
  bw_instruction *typed = bw_code_take(code, 1, sizeof *typed);
  *typed = *form;
  typed->count = count;
  typed->in = bw_code_take(code, (size_t)count, sizeof *typed->in);
  typed->guard = BW_NO_SLOT;
  typed->precision = typer->precision;
  typed->is_scalar = out.length == 1;
  bool is_uniform = variable == BW_NO_SLOT || code->slots[variable].assignments == 1;
  for (int i = 0; i < count; i++) {
    typed->in[i] = in[i].slot;
    is_uniform &= bw_slot_is_shared(&code->slots[in[i].slot]);
    if (typed->op != BW_OP_ROUTINE) typed->is_scalar &= in[i].length == 1;
  }
  out.precision = form->conversion.precision ? form->conversion.precision : typer->precision;
  if (!out.precision) out.precision = BW_DEFAULT_PRECISION;
  if (!bw_types[out.type]->precision) out.precision = 0;
  out.slot = is_uniform ? uniform_slot(typer, typed, out) : home(typer, variable, out.type);
  typed->out = out.slot;
  if (!is_uniform && out.length != 1) code->slots[out.slot].value.length = BW_ANY_LENGTH;
  bw_block_append(typer->block, typed);

  bw_program *program = typer->program;
  program->has_big |= bw_type_is_big(out.type);
  program->has_vectors |= !is_uniform && out.length != 1;
  if (!is_uniform && out.length != BW_ANY_LENGTH)
    program->longest = bw_size_max(program->longest, out.length);
  return out;
}

static bw_value convert_as(bw_typer *typer, int variable, bw_value value, bw_conversion how) {
  const bw_instruction form = {.op = value.type == how.type && !how.rounds ? BW_OP_COPY
                                                                           : BW_OP_CONVERT,
                               .conversion = how,
                               .binding = bw_primitive_convert(typer->code, value.type, how)};
  bw_value out = value;
  out.type = how.type;
  out.is_null = false;
  out.is_boxed |= bw_type_is_big(how.type);
  return emit(typer, &form, variable, 1, &value, out);
}

static bw_value convert(bw_typer *typer, int variable, bw_value value, bw_type_id type) {
  return convert_as(typer, variable, value, (bw_conversion){.type = type});
}

static bw_value as_type(bw_typer *typer, bw_value value, bw_type_id type) {
  return value.type == type ? value : convert(typer, BW_NO_SLOT, value, type);
}

/* A variable that is assigned once can stand for a slot that never changes. */
static bw_value assign(bw_typer *typer, int variable, bw_value value) {
  const bw_slot *slots = typer->code->slots;
  const bool stands_for =
      slots[value.slot].kind != BW_SLOT_VARIABLE && slots[variable].assignments == 1;
  const bool is_home = value.slot != 0 && value.slot == typer->homes[variable][value.type];
  if (value.is_null || stands_for || is_home) return value;
  if (slots[value.slot].text) bw_code_decline(typer->code, NULL, "computes with text");
  return convert(typer, variable, value, value.type);
}

/* Text is read as the first big operand's type, as the operators read it: see read_operand(). */
static bw_value read_text(bw_typer *typer, const bw_instruction *step, const bw_value *in, int i) {
  const bw_slot *slots = typer->code->slots;
  const bw_value *beside = in;
  while (beside < in + step->count && !bw_type_is_big(beside->type)) beside++;
  if (beside == in + step->count || bw_program_is_certified(typer->program))
    bw_code_decline(typer->code, step->origin, "uses text; wrap a number in its constructor");
  bw_instruction form = {.op = BW_OP_CONVERT, .conversion = {.type = beside->type}};
  if (beside->type == BW_BIG_INTEGER && strchr("=!<>/", *step->kernel->name))
    form.conversion.type = BW_BIG_RATIONAL;
  form.binding = bw_primitive_parse(typer->code, slots[in[i].slot].text, form.conversion);
  return emit(typer, &form, BW_NO_SLOT, 1, &in[i], bw_value_of(form.conversion.type, 1));
}

/* The length and attributes of an elementwise result, by R's rules. */
static bw_value combine_shapes(bw_typer *typer, const bw_instruction *step, const bw_value *in) {
  bw_value out = bw_value_of(BW_LOGICAL, 1);
  for (int i = 0; i < step->count; i++) {
    if (in[i].length != 1)
      out.length = out.length == 1 || out.length == in[i].length ? in[i].length : BW_ANY_LENGTH;
    out.is_boxed |= in[i].is_boxed;
  }
  for (int i = step->count - 1; i >= 0; i--) {
    if (in[i].rows && (in[i].length != out.length || (out.rows && out.rows != in[i].rows)))
      bw_code_decline(typer->code, step->origin, "pairs a matrix with something of another shape");
    if (step->detail == BW_FIRST_DRESSES && !out.is_boxed && in[i].length == out.length) {
      out.rows = 0;
      if (out.length != BW_ANY_LENGTH) out.names = NULL;
    }
    if (in[i].rows) out.rows = in[i].rows;
    if (!in[i].names || (in[i].length == 1 && out.length != 1 && out.length != BW_ANY_LENGTH))
      continue;
    out.names = out.length == BW_ANY_LENGTH ? &bw_names_unknown : in[i].names;
  }
  if (out.rows && out.names) out.names = &bw_names_unknown;
  return out;
}

static bw_value type_kernel(bw_typer *typer, const bw_instruction *step, bw_value *in) {
  bw_type_id types[BW_MAX_ARITY];
  for (int i = 0; i < step->count; i++) {
    if (typer->code->slots[in[i].slot].text) in[i] = read_text(typer, step, in, i);
    types[i] = in[i].type;
  }
  bw_binding *binding = bw_code_take(typer->code, 1, sizeof *binding);
  bw_report report;
  if ((bw_program_is_certified(typer->program)
           ? bw_certify_bind(typer->program, binding, step, types, &report)
           : bw_kernel_bind(binding, step->kernel, types, 0, &report)) != BW_OK)
    bw_code_decline(typer->code, step->origin, "is not defined for the types that it is given");
  bw_value out = combine_shapes(typer, step, in);
  out.type = binding->result;
  if (out.type == BW_LOGICAL && out.length == 1) out.is_boxed = false;
  bw_instruction form = *step;
  double exponent = 0;
  if (binding->domain == BW_DOUBLE && strcmp(step->kernel->name, "^") == 0 &&
      bw_code_is_number(typer->code, in[1].slot, &exponent) && exponent == 2) {
    /* R squares by multiplying, which is cheap enough to do on both sides of a branch. */
    in[0] = in[1] = as_type(typer, in[0], BW_DOUBLE);
    types[0] = types[1] = BW_DOUBLE;
    form.kernel = bw_kernel_for("*", 2);
    if (bw_kernel_bind(binding, form.kernel, types, 0, &report) != BW_OK)
      bw_code_decline(typer->code, NULL, NULL);
  }
  for (int i = 0; i < step->count; i++) in[i] = as_type(typer, in[i], binding->operands[i]);
  form.binding = binding;
  return emit(typer, &form, step->out, step->count, in, out);
}

static bw_value type_routine(bw_typer *typer, const bw_instruction *step, int variable,
                             bw_value *in) {
  bw_instruction form = *step;
  bw_type_id *operands = bw_code_take(typer->code, (size_t)step->count, sizeof *operands);
  bw_typing typing = {typer->program, &form, step->count, in, operands, {0}, BW_NO_SLOT, false};
  for (int i = 0; i < step->count; i++) operands[i] = in[i].type;
  step->routine->type(&typing);
  if (typing.is_deferred) return (bw_value){.slot = BW_NO_SLOT};
  if (bw_program_is_certified(typer->program)) bw_certify_check(&typing);
  if (form.kernel) {
    form = (bw_instruction){.op = BW_OP_KERNEL,
                            .out = variable,
                            .count = form.kernel->arity,
                            .kernel = form.kernel,
                            .origin = form.origin};
    bw_value out = type_kernel(typer, &form, in);
    out.names = NULL;
    out.rows = 0;
    return out;
  }
  if (typing.same_as != BW_NO_SLOT) {
    typing.out.slot = typing.same_as;
    if (typing.same_as == in->slot) typing.out.precision = in->precision;
    return variable == BW_NO_SLOT ? typing.out : assign(typer, variable, typing.out);
  }
  for (int i = 0; i < step->count; i++) {
    if (i > 0 || !step->routine->in_place)
      in[i] = as_type(typer, in[i], operands[i]);
    else if (in[0].slot != home(typer, variable, operands[0]))
      in[0] = convert(typer, variable, in[0], operands[0]);
  }
  form.values = in;
  if (form.reduction) form.number = typer->program->reduction_count++;
  return emit(typer, &form, variable, step->count, in, typing.out);
}

static bw_value type_conversion(bw_typer *typer, const bw_instruction *step, bw_value value) {
  bw_conversion how = step->conversion;
  if (!bw_type_is_big(how.type)) {
    value.rows = 0;
    value.names = NULL;
    value.is_boxed = value.is_null = false;
  }
  if (bw_program_is_certified(typer->program) &&
      (how.type == BW_BIG_RATIONAL || (how.type == BW_DOUBLE && value.type == BW_CERTIFIED))) {
    how.type = BW_CERTIFIED;
    how.rounds = false;
  }
  if (value.type == how.type && !how.rounds) return assign(typer, step->out, value);
  return convert_as(typer, step->out, value, how);
}

/* A radius has no say in the precision of its ball. */
static bw_value type_pair(bw_typer *typer, const bw_instruction *step, bw_value *in) {
  bw_instruction form = *step;
  if (step->conversion.type == BW_BALL) typer->precision = in->precision;
  form.binding = bw_primitive_join(typer->code, form.conversion);
  bw_conversion part = form.conversion;
  part.type = bw_pairs[part.type].part;
  in[0] = convert_as(typer, BW_NO_SLOT, in[0], part);
  if (step->conversion.type == BW_BALL) part.precision = BW_RADIUS_PRECISION;
  in[1] = convert_as(typer, BW_NO_SLOT, in[1], part);
  bw_value out = combine_shapes(typer, step, in);
  out.type = step->conversion.type;
  return emit(typer, &form, step->out, 2, in, out);
}

static bw_value type_test(bw_typer *typer, const bw_instruction *step, bw_value value) {
  bw_code *code = typer->code;
  double known = 0;
  if (bw_code_is_number(code, value.slot, &known) && !isnan(known)) {
    const bool passes = (known != 0) == (step->detail != BW_TEST_NOT_TRUE);
    const int slot = bw_code_number(code, BW_LOGICAL, passes);
    return code->slots[slot].value;
  }
  if (value.type > BW_DOUBLE || value.type == BW_RAW)
    bw_code_decline(code, step->origin, "has a condition that is not logical");
  bw_value *in = bw_code_take(code, 2, sizeof *in);
  *in = as_type(typer, value, BW_LOGICAL);
  const bw_instruction one = {
      .op = BW_OP_ROUTINE, .count = 1, .routine = bw_routine_find("one"), .origin = step->origin};
  const int everywhere = bw_code_number(code, BW_LOGICAL, 1);
  const bw_value operands[] = {type_routine(typer, &one, BW_NO_SLOT, in),
                               code->slots[everywhere].value};
  bw_instruction form = *step;
  form.binding = bw_primitive_test((bw_test)step->detail);
  return emit(typer, &form, step->out, 2, operands, bw_value_of(BW_LOGICAL, 1));
}

bool bw_typer_step(bw_typer *typer, const bw_instruction *step) {
  bw_value *in = bw_code_take(typer->code, (size_t)step->count, sizeof *in);
  typer->precision = 0;
  for (int i = 0; i < step->count; i++) {
    in[i] = typer->values[step->in[i]];
    if (in[i].precision > typer->precision) typer->precision = in[i].precision;
    if (in[i].slot == BW_NO_SLOT || (in[i].is_null && step->op == BW_OP_KERNEL)) return false;
    if (typer->code->slots[in[i].slot].text && step->op != BW_OP_KERNEL && step->op != BW_OP_COPY)
      bw_code_decline(typer->code, step->origin, "uses text");
  }
  for (int i = 0; bw_program_is_certified(typer->program) && i < step->count; i++) {
    const bw_type_id type = bw_certify_operand(typer->code, step, i, &in[i]);
    if (type != in[i].type && bw_type_is_big(in[i].type))
      in[i] = as_type(typer, in[i], BW_CERTIFIED);
    in[i] = as_type(typer, in[i], type);
    in[i].is_boxed = bw_certify_is_boxed(step, type);
  }
  bw_value out = {.slot = BW_NO_SLOT};
  switch (step->op) {
  case BW_OP_KERNEL: out = type_kernel(typer, step, in); break;
  case BW_OP_ROUTINE: out = type_routine(typer, step, step->out, in); break;
  case BW_OP_COPY: out = assign(typer, step->out, *in); break;
  case BW_OP_CONVERT:
    out = step->count == 2 ? type_pair(typer, step, in) : type_conversion(typer, step, *in);
    break;
  case BW_OP_TEST: out = type_test(typer, step, *in); break;
  default: break;
  }
  typer->values[step->out] = out;
  return step->op != BW_OP_ROUTINE || out.slot != BW_NO_SLOT;
}
