/* A sequential fold has one lane, so the cost of entering a kernel would be most of its time. Code
   without branches is decoded once into steps on single cells. The four arithmetic operations are
   done in line, and the running value stays in a processor register between them. */
#include <string.h>

#include "core/memory.h"
#include "program/quick.h"
#include "program/state.h"

typedef enum { ADD, SUBTRACT, MULTIPLY, DIVIDE, OPERATIONS } operation;

/* Which operand is the running value, if either; and whether the result becomes it. */
typedef enum { ASIDE, STARTS, ON_LEFT, ON_RIGHT, FORMS } form;

enum { GENERAL = OPERATIONS * FORMS };

struct bw_fold_step {
  int code;
  const double *a, *b, *c;
  double *out;
  const bw_instruction *instruction;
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

static const double *cell_of(const bw_machine *machine, int slot) {
  return (const void *)machine->registers[slot].vector.data;
}

/* Every register has been written once, so all have their cells. `is_running` marks those that
   depend on the total. Gives the number of steps, and the slot that the running value ends as. */
static size_t decode(bw_machine *machine, int *running) {
  const bw_code *code = &machine->program->code;
  size_t count = 0;
  *running = BW_NO_SLOT;
  for (int i = 0; i < code->slot_count; i++) {
    const bool is_total = code->slots[i].kind == BW_SLOT_ARGUMENT && code->slots[i].argument == 0;
    machine->registers[i].is_running = is_total;
    if (is_total) *running = i;
  }
  for (const bw_instruction *step = code->entry->first; step->next; step = step->next) {
    bw_register *out = &machine->registers[step->out];
    if (out->kind == BW_SLOT_UNIFORM) continue;
    bool depends = false;
    for (int i = 0; i < step->count; i++) {
      const bw_register *in = &machine->registers[step->in[i]];
      depends |= in->is_running;
    }
    out->is_running = depends;
    bw_fold_step *decoded = &machine->fold[count++];
    *decoded = (bw_fold_step){GENERAL,
                              cell_of(machine, step->in[0]),
                              cell_of(machine, step->in[step->count > 1]),
                              cell_of(machine, step->in[step->count - 1]),
                              (void *)out->cells,
                              step};
    if (step->quick >= BW_QUICK_ADD && step->quick <= BW_QUICK_DIVIDE) {
      const form how = step->in[0] == *running   ? ON_LEFT
                       : step->in[1] == *running ? ON_RIGHT
                       : depends                 ? STARTS
                                                 : ASIDE;
      decoded->code = (step->quick - BW_QUICK_ADD) * FORMS + (int)how;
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
  case what *FORMS + ON_RIGHT: *step->out = value = *step->a sign value; break;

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
      default: {
        if (bw_quick_run(step->instruction, step->out, step->a, step->b, step->c)) break;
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
