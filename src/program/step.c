#include <string.h>

#include "number/machine.h"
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

static bool same_work(const bw_typer *typer, const bw_instruction *a, const bw_instruction *b,
                      bw_type_id type) {
  return a->op == b->op && a->origin == b->origin && a->kernel == b->kernel &&
         a->routine == b->routine && a->detail == b->detail && a->count == b->count &&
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
  typed->is_scalar = out.length == 1;
  bool is_uniform = variable == BW_NO_SLOT || code->slots[variable].assignments == 1;
  for (int i = 0; i < count; i++) {
    typed->in[i] = in[i].slot;
    is_uniform &= bw_slot_is_shared(&code->slots[in[i].slot]);
    if (typed->op != BW_OP_ROUTINE) typed->is_scalar &= in[i].length == 1;
  }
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

static bw_value convert(bw_typer *typer, int variable, bw_value value, bw_type_id type) {
  const bw_instruction form = {.op = value.type == type ? BW_OP_COPY : BW_OP_CONVERT,
                               .binding = bw_primitive_convert(typer->code, value.type, type, false,
                                                               0, typer->program->precision)};
  bw_value out = value;
  out.type = type;
  out.is_null = false;
  out.is_boxed |= bw_type_is_big(type);
  return emit(typer, &form, variable, 1, &value, out);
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

/* Text is read as the big type beside it, as the operators read it. */
static bw_value read_text(bw_typer *typer, const bw_instruction *step, const char *text,
                          bw_type_id beside) {
  bw_code *code = typer->code;
  bw_report report;
  bw_report_init(&report);
  bw_call call = {.context = typer->program->context,
                  .slab = &code->slab,
                  .precision = typer->program->precision,
                  .report = &report};
  const bw_text_options options = {'.', "", 10};
  void *cell = bw_code_take(code, 1, sizeof(bw_cell));
  if (beside != BW_BIG_FLOAT ||
      bw_types[beside]->parse(&call, cell, text, strlen(text), &options) != BW_OK)
    bw_code_decline(code, step->origin, "uses text; wrap a number in its constructor");
  const int slot = bw_code_constant(code, bw_value_of(beside, 1), bw_operand_of(beside, cell));
  return code->slots[slot].value;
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
    if (in[i].rows) out.rows = in[i].rows;
    if (!in[i].names || (in[i].length == 1 && out.length != 1 && out.length != BW_ANY_LENGTH))
      continue;
    out.names = out.length == BW_ANY_LENGTH ? &bw_names_unknown : in[i].names;
  }
  if (out.rows && out.names) out.names = &bw_names_unknown;
  return out;
}

static bw_value type_kernel(bw_typer *typer, const bw_instruction *step, bw_value *in) {
  bw_type_id types[BW_MAX_ARITY], widest = BW_RAW;
  for (int i = 0; i < step->count; i++)
    if (in[i].type > widest) widest = in[i].type;
  for (int i = 0; i < step->count; i++) {
    const char *text = typer->code->slots[in[i].slot].text;
    if (text) in[i] = read_text(typer, step, text, widest);
    types[i] = in[i].type;
  }
  bw_binding *binding = bw_code_take(typer->code, 1, sizeof *binding);
  bw_report report;
  if ((bw_program_is_certified(typer->program)
           ? bw_certify_bind(binding, step, types, &report)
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
  bw_typing typing = {typer->program, &form, step->count, in, operands, {0}, BW_NO_SLOT};
  for (int i = 0; i < step->count; i++) operands[i] = in[i].type;
  step->routine->type(&typing);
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
  const bool is_kept =
      bw_program_is_certified(typer->program) &&
      (step->type == BW_BIG_RATIONAL || (step->type == BW_DOUBLE && value.type == BW_CERTIFIED));
  const bw_type_id type = is_kept ? BW_CERTIFIED : step->type;
  bw_value out = bw_value_of(type, value.length);
  if (bw_type_is_big(step->type)) {
    out.rows = value.rows;
    out.names = value.names;
  } else if (value.type == type) {
    out.slot = value.slot;
    return assign(typer, step->out, out);
  }
  bw_instruction form = *step;
  form.binding = bw_primitive_convert(typer->code, value.type, type, true, step->detail, 0);
  return emit(typer, &form, step->out, 1, &value, out);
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
  for (int i = 0; i < step->count; i++) {
    in[i] = typer->values[step->in[i]];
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
  case BW_OP_CONVERT: out = type_conversion(typer, step, *in); break;
  case BW_OP_TEST: out = type_test(typer, step, *in); break;
  default: break;
  }
  typer->values[step->out] = out;
  return true;
}
