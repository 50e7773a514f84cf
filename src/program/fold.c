/* A sequential fold has one lane, so the cost of entering a kernel would be most of its time. Code
   without branches is decoded once into steps on single cells. The four arithmetic operations are
   done in line, and the running value stays in a processor register between them. */
#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "program/state.h"

typedef enum { ADD, SUBTRACT, MULTIPLY, DIVIDE, OPERATIONS } operation;

/* Which operand is the running value, if either; and whether the result becomes it. */
typedef enum { ASIDE, STARTS, ON_LEFT, ON_RIGHT, FORMS } form;

/* Choices are also made in line, but through memory, and the general way when they meet NA. */
enum { GENERAL = OPERATIONS * FORMS, BELOW, NOT_ABOVE, LARGER, SMALLER, TEST, PICK, WIDEN };

struct bw_fold_step {
  int code;
  const double *a, *b;
  double *out;
  const bw_instruction *instruction;
  const int *flags[2];
};

bool bw_machine_can_fold(const bw_program *program) {
  const bw_code *code = &program->code;
  if (code->first != code->last || code->entry->last->op != BW_OP_RETURN) return false;
  if (program->has_big || program->has_vectors || program->optional) return false;
  for (int i = 0; i < code->slot_count; i++)
    if (code->slots[i].kind == BW_SLOT_ARGUMENT && code->slots[i].value.type != BW_DOUBLE &&
        (code->slots[i].argument == 0 || code->slots[i].value.type != BW_INTEGER))
      return false;
  return program->output_count == 1 && program->outputs->type == BW_DOUBLE &&
         program->outputs->length == 1;
}

static operation operation_of(const bw_instruction *step) {
  static const char *const names[] = {"+", "-", "*", "/"};
  if (step->op != BW_OP_KERNEL || step->count != 2 || step->binding->domain != BW_DOUBLE)
    return OPERATIONS;
  operation found = ADD;
  while (found < OPERATIONS && strcmp(step->kernel->name, names[found]) != 0) found++;
  return found;
}

static const double *cell_of(const bw_machine *machine, int slot) {
  return (const void *)machine->registers[slot].vector.data;
}

static bool is_double(const bw_machine *machine, int slot) {
  const bw_vector *vector = &machine->registers[slot].vector;
  return vector->type == BW_DOUBLE && vector->length == 1;
}

static bw_fold_step decode_choice(const bw_machine *machine, const bw_instruction *step) {
  static const struct {
    const char *name;
    int code, first;
  } pairs[] = {{"<", BELOW, 0},    {">", BELOW, 1},     {"<=", NOT_ABOVE, 0}, {">=", NOT_ABOVE, 1},
               {"max", LARGER, 0}, {"pmax", LARGER, 0}, {"min", SMALLER, 0},  {"pmin", SMALLER, 0}};
  const void *in[3] = {NULL};
  for (int i = 0; i < step->count && i < 3; i++) in[i] = cell_of(machine, step->in[i]);
  double *out = (void *)machine->registers[step->out].cells;
  if (step->op == BW_OP_TEST) return (bw_fold_step){TEST, NULL, NULL, out, step, {in[0], in[1]}};
  if (step->op == BW_OP_SELECT && is_double(machine, step->out))
    return (bw_fold_step){PICK, in[1], in[2], out, step, {in[0]}};
  if (step->op == BW_OP_CONVERT && step->binding->operands[0] == BW_INTEGER &&
      is_double(machine, step->out))
    return (bw_fold_step){WIDEN, NULL, NULL, out, step, {in[0]}};
  /* A routine's last operand is `na.rm`. */
  const bool is_routine = step->op == BW_OP_ROUTINE;
  const bool is_pair = (is_routine || step->op == BW_OP_KERNEL) && step->count >= 2 &&
                       (!is_routine || step->count == 3) && is_double(machine, step->in[0]) &&
                       is_double(machine, step->in[1]);
  for (size_t i = 0; is_pair && i < BW_COUNT_OF(pairs); i++)
    if (strcmp(is_routine ? step->routine->name : step->kernel->name, pairs[i].name) == 0)
      return (bw_fold_step){pairs[i].code, in[pairs[i].first], in[!pairs[i].first], out, step,
                            {NULL}};
  return (bw_fold_step){.code = GENERAL, .instruction = step};
}

/* Every register has been written once, so all have their cells. `is_ready` marks those that depend
   on the total. Gives the number of steps, and the slot that the running value ends as. */
static size_t decode(bw_machine *machine, int *running) {
  const bw_code *code = &machine->program->code;
  size_t count = 0;
  *running = BW_NO_SLOT;
  for (int i = 0; i < code->slot_count; i++) {
    const bool is_total = code->slots[i].kind == BW_SLOT_ARGUMENT && code->slots[i].argument == 0;
    if (code->slots[i].kind != BW_SLOT_UNIFORM) machine->registers[i].is_ready = is_total;
    if (is_total) *running = i;
  }
  for (const bw_instruction *step = code->entry->first; step->next; step = step->next) {
    bw_register *out = &machine->registers[step->out];
    if (out->kind == BW_SLOT_UNIFORM) continue;
    bool depends = false;
    for (int i = 0; i < step->count; i++) {
      const bw_register *in = &machine->registers[step->in[i]];
      depends |= in->is_ready && in->kind != BW_SLOT_UNIFORM;
    }
    out->is_ready = depends;
    bw_fold_step *decoded = &machine->fold[count++];
    *decoded = decode_choice(machine, step);
    const operation what = operation_of(step);
    if (what < OPERATIONS) {
      const form how = step->in[0] == *running   ? ON_LEFT
                       : step->in[1] == *running ? ON_RIGHT
                       : depends                 ? STARTS
                                                 : ASIDE;
      *decoded = (bw_fold_step){(int)(what * FORMS + how),
                                cell_of(machine, step->in[0]),
                                cell_of(machine, step->in[1]),
                                (void *)out->cells,
                                step,
                                {NULL}};
      if (how != ASIDE) *running = step->out;
      if (how != ASIDE) continue;
    }
    if (step->out == *running) *running = BW_NO_SLOT;
  }
  return count;
}

#define CASES(what, sign)                                                                          \
  case what *FORMS + ASIDE: *step->out = *step->a sign * step->b; break;                           \
  case what *FORMS + STARTS: *step->out = value = *step->a sign * step->b; break;                  \
  case what *FORMS + ON_LEFT: *step->out = value = value sign * step->b; break;                    \
  case what *FORMS + ON_RIGHT:                                                                     \
    *step->out = value = *step->a sign value;                                                      \
    break;

#define CHOICE(code, Type, is_usual, result)                                                       \
  case code:                                                                                       \
    if (!(is_usual)) goto general;                                                                 \
    *(Type *)step->out = (result);                                                                 \
    break;

static inline bool passes(const bw_fold_step *step) {
  const bool is_true = *step->flags[0] != 0;
  return (is_true == (step->instruction->detail != BW_TEST_NOT_TRUE)) & *step->flags[1];
}

bw_status bw_machine_fold(bw_machine *machine, bw_call *call, double *total, size_t count,
                          bw_operand in, double *prefixes) {
  const bw_code *code = &machine->program->code;
  if (count == 0) return BW_OK;
  if (!machine->fold) {
    size_t length = 0;
    for (const bw_instruction *step = code->entry->first; step; step = step->next) length++;
    machine->fold = bw_memory_new(length, sizeof *machine->fold);
    if (!machine->fold) return bw_fail_memory(call->report);
  }

  /* The first element goes the general way, which sets up the registers. */
  double pair[] = {*total, 0};
  memcpy(&pair[1], in.data, bw_type_size(in.type));
  const bw_vector arguments[] = {{(const char *)&pair[0], 0, 0, 1, BW_DOUBLE},
                                 {(const char *)&pair[1], 0, 0, 1, in.type}};
  bw_outlet measured = {.type = BW_DOUBLE};
  BW_TRY(bw_machine_run(machine, call, 1, arguments, &measured));
  int running = BW_NO_SLOT;
  const bw_fold_step *first = machine->fold, *end = first + decode(machine, &running);
  const double *result = cell_of(machine, *code->entry->last->in);
  const bool is_running = running == *code->entry->last->in;

  double value = *result;
  for (size_t i = 1;; i++) {
    if (prefixes) prefixes[i - 1] = value;
    pair[0] = value;
    if (i == count) break;
    if (in.type == BW_DOUBLE)
      pair[1] = *(const double *)bw_operand_at(in, i);
    else
      memcpy(&pair[1], bw_operand_at(in, i), sizeof(int));
    for (const bw_fold_step *step = first; step < end; step++) {
      switch (step->code) {
        CASES(ADD, +)
        CASES(SUBTRACT, -)
        CASES(MULTIPLY, *)
        CASES(DIVIDE, /)
        CHOICE(BELOW, int, !isunordered(*step->a, *step->b), *step->a < *step->b)
        CHOICE(NOT_ABOVE, int, !isunordered(*step->a, *step->b), *step->a <= *step->b)
        CHOICE(LARGER, double, !isunordered(*step->a, *step->b),
               *step->b > *step->a ? *step->b : *step->a)
        CHOICE(SMALLER, double, !isunordered(*step->a, *step->b),
               *step->b < *step->a ? *step->b : *step->a)
        CHOICE(TEST, int, *step->flags[0] != BW_NA_INT, passes(step))
        CHOICE(WIDEN, double, *step->flags[0] != BW_NA_INT, *step->flags[0])
      case PICK: *step->out = *(*step->flags[0] ? step->a : step->b); break;
      default:
      general : {
        const bw_status status = bw_machine_step(machine, call, step->instruction, 0, 1);
        if (status == BW_OK) break;
        call->report->index = i;
        return status;
      }
      }
    }
    if (!is_running) value = *result;
  }
  *total = value;
  return BW_OK;
}
