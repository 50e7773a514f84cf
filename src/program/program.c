/* Following every path through untyped code, and copying each block for the values that reach it.
 */
#include "program/certify.h"
#include "program/quick.h"
#include "program/typing.h"

/* A typed copy of an untyped block, for these values of its live variables, in order. */
typedef struct version {
  const bw_block *source;
  bw_block *block;
  bw_value *values;
  struct version *sibling, *waiting;
} version;

typedef struct {
  bw_typer typer;
  version *waiting;
} explorer;

static int gather_live(const bw_typer *typer, const bw_block *source, bw_value *values) {
  int count = 0;
  for (int variable = 0; variable < typer->variable_count; variable++) {
    if (!bw_set_has(source->live, variable)) continue;
    if (values) values[count] = typer->values[variable];
    count++;
  }
  return count;
}

/* Whether the same code could serve both, if it assumed less about lengths and names. */
static bool are_alike(const bw_value *a, const bw_value *b, int count) {
  for (int i = 0; i < count; i++) {
    if (a[i].slot != b[i].slot && !(a[i].is_null && b[i].is_null)) return false;
    if (a[i].is_boxed != b[i].is_boxed || a[i].rows != b[i].rows) return false;
    if (a[i].precision != b[i].precision) return false;
    if (a[i].rows && a[i].length != b[i].length) return false;
  }
  return true;
}

static void forget_differences(bw_value *value, const bw_value *other) {
  if (value->length != other->length) value->length = BW_ANY_LENGTH;
  if (value->names != other->names) value->names = &bw_names_unknown;
}

static bool covers(const bw_value *general, const bw_value *particular, int count) {
  for (int i = 0; i < count; i++) {
    bw_value widened = general[i];
    forget_differences(&widened, &particular[i]);
    if (widened.length != general[i].length || widened.names != general[i].names) return false;
  }
  return true;
}

/* Lengths and names are forgotten as soon as they vary, so a loop has only a few versions. */
static bw_block *reach(explorer *search, bw_block *source) {
  bw_code *code = search->typer.code;
  const int count = gather_live(&search->typer, source, NULL);
  bw_value *values = bw_code_take(code, (size_t)count, sizeof *values);
  gather_live(&search->typer, source, values);
  for (const version *known = source->versions; known; known = known->sibling) {
    if (!are_alike(known->values, values, count)) continue;
    if (covers(known->values, values, count)) return known->block;
    for (int i = 0; i < count; i++) forget_differences(&values[i], &known->values[i]);
  }
  version *added = bw_code_take(code, 1, sizeof *added);
  *added = (version){source, bw_block_new(code), values, source->versions, search->waiting};
  source->versions = search->waiting = added;
  bw_block_place(code, added->block);
  added->block->order = source->order;
  return added->block;
}

static void note_output(bw_typer *typer, void *origin, bw_value *output, const bw_value *value) {
  if (output->slot == BW_NO_SLOT) *output = *value;
  if (output->rows != value->rows)
    bw_code_decline(typer->code, origin, "gives results of more than one shape");
  output->type = bw_type_promote(output->type, value->type);
  forget_differences(output, value);
  if (value->precision > typer->program->precision) typer->program->precision = value->precision;
}

static bool type_return(bw_typer *typer, const bw_instruction *exit) {
  bw_program *program = typer->program;
  const bw_value *whole = &typer->values[exit->in[0]];
  if (whole->slot == BW_NO_SLOT || (whole->is_null && !program->optional)) return false;
  const int count = whole->is_null ? 0 : program->output_count;
  bw_value *values = bw_code_take(typer->code, (size_t)count, sizeof *values);
  for (int i = 0; i < count; i++) {
    values[i] = typer->values[exit->in[i + 1]];
    if (values[i].slot == BW_NO_SLOT || values[i].is_null) return false;
    if (typer->code->slots[values[i].slot].text) bw_code_decline(typer->code, NULL, "gives text");
  }
  bw_instruction *typed =
      bw_block_add(typer->code, typer->block, BW_OP_RETURN, BW_NO_SLOT, count, exit->in);
  typed->values = values;
  for (int i = 0; i < count; i++) {
    typed->in[i] = values[i].slot;
    note_output(typer, exit->origin, &program->outputs[i], &values[i]);
  }
  return true;
}

static bool type_exit(explorer *search, const bw_block *source) {
  bw_typer *typer = &search->typer;
  const bw_instruction *exit = source->last;
  bw_block *block = typer->block;
  if (exit->op == BW_OP_RETURN) return type_return(typer, exit);
  if (!source->to[0]) {
    bw_block_add(typer->code, block, exit->op, BW_NO_SLOT, 0, NULL);
    return true;
  }
  const int slot = exit->count ? typer->values[exit->in[0]].slot : BW_NO_SLOT;
  double taken = exit->op != BW_OP_IF_DEFINED || slot != BW_NO_SLOT;
  if (exit->op == BW_OP_BRANCH && !bw_code_is_number(typer->code, slot, &taken)) {
    bw_block_add(typer->code, block, BW_OP_BRANCH, BW_NO_SLOT, 1, &slot);
    block->to[1] = reach(search, source->to[1]);
  } else {
    bw_block_add(typer->code, block, BW_OP_JUMP, BW_NO_SLOT, 0, NULL);
  }
  block->to[0] = reach(search, source->to[taken == 0]);
  return true;
}

static void type_version(explorer *search, const version *next) {
  bw_typer *typer = &search->typer;
  for (int variable = 0, live = 0; variable < typer->variable_count; variable++)
    if (bw_set_has(next->source->live, variable)) typer->values[variable] = next->values[live++];
  typer->block = next->block;
  const bw_instruction *step = next->source->first;
  while (step != next->source->last && bw_typer_step(typer, step)) step = step->next;
  if (step != next->source->last || !type_exit(search, next->source))
    bw_block_add(typer->code, typer->block, BW_OP_DEFER, BW_NO_SLOT, 0, NULL);
}

static void summarise(bw_program *program) {
  for (int i = 0; i < program->code.slot_count; i++) {
    const bw_slot *slot = &program->code.slots[i];
    program->has_big |= bw_type_is_big(slot->value.type);
    if (slot->kind != BW_SLOT_ARGUMENT || slot->value.length == 1) continue;
    program->has_vectors = true;
    program->longest = bw_size_max(program->longest, slot->value.length);
  }
  for (const bw_block *block = program->code.first; block; block = block->next) {
    for (int side = 0; side < 2; side++)
      program->has_loop |= block->to[side] && block->to[side]->order <= block->order;
    for (const bw_instruction *step = block->first; step; step = step->next) {
      const bw_binding *binding = step->binding;
      program->may_fail |= step->op == BW_OP_ROUTINE || step->op >= BW_OP_STOP;
      if (!binding) continue;
      program->may_need_main |= bw_binding_is(binding, binding->kernel->may_call_r);
      program->may_fail |= !step->is_scalar || !bw_binding_is(binding, binding->kernel->silent);
    }
  }
}

void bw_program_type(bw_program *program) {
  bw_code *code = &program->code;
  bw_code_find_live(code);
  const size_t count = (size_t)code->slot_count;
  explorer search = {.typer = {.program = program, .code = code, .variable_count = (int)count}};
  search.typer.values = bw_code_take(code, count, sizeof(bw_value));
  search.typer.homes = bw_code_take(code, count, sizeof *search.typer.homes);
  for (size_t i = 0; i < count; i++) {
    search.typer.values[i] = code->slots[i].value;
    if (code->slots[i].kind == BW_SLOT_VARIABLE) search.typer.values[i].slot = BW_NO_SLOT;
  }
  program->outputs = bw_code_take(code, (size_t)program->output_count, sizeof(bw_value));
  for (int i = 0; i < program->output_count; i++)
    program->outputs[i] = (bw_value){.slot = BW_NO_SLOT, .type = BW_LOGICAL, .length = 1};

  code->first = code->last = NULL;
  code->block_count = 0;
  code->entry = reach(&search, code->entry);
  while (search.waiting) {
    const version *next = search.waiting;
    search.waiting = next->waiting;
    type_version(&search, next);
  }
  bw_program_prune(program);
  bw_program_flatten(program);
  bw_program_prune(program);
  bw_program_pack(program);
  bw_code_mark_quick(code);
  summarise(program);
  if (bw_program_is_certified(program)) bw_certify_outputs(program);
}
