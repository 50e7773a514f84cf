#include <stdio.h>
#include <string.h>

#include "array/layout.h"
#include "core/memory.h"
#include "exec/map.h"
#include "number/machine.h"
#include "program/certify.h"
#include "program/quick.h"
#include "program/state.h"

enum {
  LONGEST_ABREAST = 128, /* longer vectors fill the vector registers by themselves */
  CELLS_ABREAST = 2048,
  BIG_WIDTH = 32,
  FEW_LANES = 3, /* are quicker one by one */
  POLL_WORK = 1 << 20,
  POLLS_IN_A_TURN = 16,
};

size_t bw_machine_width(const bw_program *program) {
  if (program->longest > LONGEST_ABREAST || (program->has_big && program->has_vectors)) return 1;
  if (program->has_big) return BIG_WIDTH;
  const size_t fitting = CELLS_ABREAST / bw_size_max(program->longest, 1);
  return bw_size_min(BW_BLOCK, fitting / 16 * 16);
}

static void *part(char **next, size_t count, size_t size) {
  void *taken = *next;
  *next += bw_size_round_up(count * size, 8);
  return taken;
}

bw_machine *bw_machine_new(const bw_program *program, size_t width) {
  const bw_code *code = &program->code;
  const size_t slots = (size_t)code->slot_count, outputs = (size_t)program->output_count;
  size_t operands = 0;
  for (const bw_block *block = code->first; block; block = block->next)
    for (const bw_instruction *step = block->first; step; step = step->next)
      operands = bw_size_max(operands, (size_t)step->count);
  char *next = bw_memory_zeroed(
      1, sizeof(bw_machine) + slots * sizeof(bw_register) + operands * sizeof(bw_vector) +
             ((size_t)program->reduction_count + outputs + 4) * sizeof(void *) +
             (width + 1) * (sizeof(bw_group) + 3 * sizeof(uint32_t)));
  if (!next) return NULL;
  bw_machine *machine = part(&next, 1, sizeof *machine);
  machine->program = program;
  machine->width = width;
  machine->registers = part(&next, slots, sizeof(bw_register));
  machine->operands = part(&next, operands, sizeof(bw_vector));
  machine->states = part(&next, (size_t)program->reduction_count, sizeof(void *));
  machine->reached = part(&next, outputs, sizeof(bw_type_id));
  machine->groups = part(&next, width + 1, sizeof(bw_group));
  machine->origins = part(&next, width, sizeof(uint32_t));
  machine->swaps = part(&next, 2 * (width + 1), sizeof(uint32_t));
  machine->staged.size = 1;
  for (size_t i = 0; i < outputs; i++) machine->reached[i] = BW_TYPE_COUNT;
  for (size_t i = 0; i < slots; i++) {
    const bw_slot *slot = &code->slots[i];
    bw_register *own = &machine->registers[i];
    own->kind = slot->kind;
    own->size = bw_type_size(slot->value.type);
    own->vector.type = slot->value.type;
    if (slot->kind == BW_SLOT_CONSTANT)
      own->vector =
          (bw_vector){slot->cells.data, 0, slot->cells.step, slot->value.length, slot->value.type};
  }
  return machine;
}

void bw_machine_free(bw_machine *machine) {
  if (!machine) return;
  bw_certify_free(machine);
  const bw_code *code = &machine->program->code;
  for (int i = 0; i < code->slot_count; i++) {
    bw_register *own = &machine->registers[i];
    if (own->cells && own->kind != BW_SLOT_ARGUMENT)
      bw_cells_release(own->vector.type, own->cells, own->room);
    bw_memory_free(own->cells);
  }
  for (const bw_block *block = code->first; block; block = block->next)
    for (const bw_instruction *step = block->first; step; step = step->next)
      if (step->reduction) bw_reduction_free(step->reduction, machine->states[step->number]);
  bw_memory_free(machine->staged.cells);
  bw_memory_free(machine->scratch);
  bw_memory_free(machine->fold);
  bw_slab_free(&machine->slab);
  bw_memory_free(machine);
}

bw_type_id bw_machine_reached(const bw_machine *machine, int output) {
  return machine->reached[output];
}

int64_t bw_machine_reached_precision(const bw_machine *machine) {
  return machine->reached_precision;
}

const bw_value *bw_machine_returned(const bw_machine *machine) { return machine->returned; }

bw_status bw_fail_ragged(bw_report *report, const char *shape, const char *first_shape) {
  return bw_fail(report, BW_SHAPE,
                 "The result has %s, but should have %s. All results must have one shape; use "
                 "lapply() for results that vary.",
                 shape, first_shape);
}

static bw_status fail_length(bw_report *report, size_t length, size_t wanted) {
  bw_layout own, first;
  bw_layout_vector(&own, length);
  bw_layout_vector(&first, wanted);
  return bw_fail_ragged(report, bw_layout_describe(&own).text, bw_layout_describe(&first).text);
}

/* The run of a block of lanes, which fill the outlets from lane `first` on. */
typedef struct {
  bw_machine *machine;
  bw_call *call;
  bw_outlet *outlets;
  size_t first;
} pass;

static char *outlet_cells(const pass *run, const bw_outlet *outlet, size_t lane) {
  const size_t origin = run->machine->is_reordered ? run->machine->origins[lane] : lane;
  return bw_cell_at(outlet->type, outlet->cells, (run->first + origin) * outlet->length);
}

BW_INLINE void scatter(size_t size, char *cells, const uint32_t *origins, size_t count,
                       const char *from, ptrdiff_t step) {
  for (size_t i = 0; i < count; i++, from += step) memcpy(cells + size * origins[i], from, size);
}

static bw_status deliver(const pass *run, bw_outlet *outlet, const bw_vector *from,
                         bw_group group) {
  const bw_machine *machine = run->machine;
  if (!outlet->cells) outlet->length = from->length;
  if (!outlet->cells) return BW_OK;
  if (from->length != outlet->length)
    return fail_length(run->call->report, from->length, outlet->length);
  for (size_t i = 0; outlet->spacing && i < from->length; i++) {
    const bw_vector element = {bw_vector_at(from, i), from->lane_step, 0, 1, from->type};
    const ptrdiff_t offset = (ptrdiff_t)(i * bw_type_size(outlet->type)) * outlet->spacing;
    bw_outlet row = {(char *)outlet->cells + offset, NULL, outlet->type, 1, 0};
    BW_TRY(deliver(run, &row, &element, group));
  }
  if (outlet->spacing) return BW_OK;
  bw_call call = *run->call;
  call.slab = outlet->slab;
  call.precision = machine->program->precision;
  const char *data = from->data + (ptrdiff_t)group.begin * from->lane_step;
  if (from->length == 1 && !machine->is_reordered)
    return bw_convert(&call, outlet->type, group.end - group.begin,
                      outlet_cells(run, outlet, group.begin),
                      (bw_operand){data, from->lane_step, from->type});
  const size_t size = bw_type_size(from->type);
  if (from->length == 1 && from->type == outlet->type && !bw_type_is_big(from->type) &&
      (size == 4 || size == 8)) {
    char *cells = (char *)outlet->cells + run->first * size;
    const uint32_t *origins = machine->origins + group.begin;
    if (size == 8)
      scatter(8, cells, origins, group.end - group.begin, data, from->lane_step);
    else
      scatter(4, cells, origins, group.end - group.begin, data, from->lane_step);
    return BW_OK;
  }
  for (size_t lane = group.begin; lane < group.end; lane++, data += from->lane_step)
    BW_TRY(bw_convert(&call, outlet->type, from->length, outlet_cells(run, outlet, lane),
                      (bw_operand){data, from->step, from->type}));
  return BW_OK;
}

static void note_return(bw_machine *machine, const bw_instruction *exit) {
  machine->returned = exit->count ? exit->values : NULL;
  for (int i = 0; i < exit->count; i++) {
    const bw_type_id type = exit->values[i].type, before = machine->reached[i];
    if (exit->values[i].precision > machine->reached_precision)
      machine->reached_precision = exit->values[i].precision;
    if (type != before)
      machine->reached[i] = before == BW_TYPE_COUNT ? type : bw_type_promote(before, type);
  }
}

static bw_status run_return(const pass *run, const bw_instruction *exit, bw_group group) {
  static const int flags[] = {0, 1, BW_NA_INT};
  bw_machine *machine = run->machine;
  const bw_program *program = machine->program;
  note_return(machine, exit);
  for (int i = 0; i < program->output_count; i++) {
    const bw_vector absent = {(const char *)&flags[2], 0, 0, run->outlets[i].length, BW_LOGICAL};
    BW_TRY(deliver(run, &run->outlets[i],
                   exit->count ? &machine->registers[exit->in[i]].vector : &absent, group));
  }
  if (!program->optional) return BW_OK;
  const bw_vector present = {(const char *)&flags[exit->count > 0], 0, 0, 1, BW_LOGICAL};
  return deliver(run, &run->outlets[program->output_count], &present, group);
}

/* A last scalar kernel can write straight to the only outlet. */
static bool is_final(const pass *run, const bw_instruction *step) {
  const bw_machine *machine = run->machine;
  const bw_instruction *exit = step->next;
  return exit->op == BW_OP_RETURN && exit->count == 1 && *exit->in == step->out && step->binding &&
         step->is_scalar && step->guard == BW_NO_SLOT && !machine->is_reordered &&
         !machine->program->optional && machine->registers[step->out].kind == BW_SLOT_VARIABLE &&
         run->outlets->cells && run->outlets->length == 1 &&
         run->outlets->type == step->binding->result && step->op != BW_OP_COPY;
}

static bw_status run_final(const pass *run, const bw_instruction *step, bw_group group) {
  bw_operand in[BW_MAX_ARITY];
  for (int i = 0; i < step->count; i++)
    in[i] = bw_register_lanes(&run->machine->registers[step->in[i]], group.begin);
  bw_call call = *run->call;
  call.slab = run->outlets->slab;
  call.precision = step->precision;
  note_return(run->machine, step->next);
  return step->binding->loop(step->binding, &call, group.end - group.begin,
                             outlet_cells(run, run->outlets, group.begin), in);
}

BW_INLINE const char *lane_cell(const bw_machine *machine, int slot, size_t lane) {
  const bw_vector *vector = &machine->registers[slot].vector;
  return vector->data + (ptrdiff_t)lane * vector->lane_step;
}

BW_INLINE bool run_quickly(const bw_machine *machine, const bw_instruction *step, size_t lane) {
  const bw_register *out = &machine->registers[step->out];
  const char *x = lane_cell(machine, step->in[0], lane);
  const char *y = lane_cell(machine, step->in[step->count > 1], lane);
  const char *z = lane_cell(machine, step->in[step->count - 1], lane);
  if (out->vector.length != 1 && step->quick != BW_QUICK_REPLACE) return false;
  char *cell = out->cells + lane * out->size;
  if (step->quick < BW_QUICK_ELEMENT) return bw_quick_run(step, cell, x, y, z);
  const bw_vector *vector = &machine->registers[*step->in].vector;
  const double at = bw_machine_value(step->values[1].type, y);
  if (!(at >= 1 && at <= (double)vector->length)) return false;
  const ptrdiff_t offset = ((ptrdiff_t)at - 1) * vector->step;
  if (step->quick == BW_QUICK_ELEMENT)
    memcpy(cell, x + offset, sizeof(double));
  else
    memcpy(cell + offset, z, sizeof(double));
  return true;
}

static bw_status run_exit(const pass *run, const bw_instruction *exit, bw_group group) {
  if (exit->op == BW_OP_RETURN) return run_return(run, exit, group);
  if (exit->op == BW_OP_DEFER) return BW_DEFERRED;
  return bw_fail(run->call->report, BW_STOPPED, "The function stopped.");
}

/* Follows a group for as long as it stays whole and ahead of the others. */
static bw_status run_group(const pass *run, bw_group group) {
  bw_machine *machine = run->machine;
  const bw_group *next = machine->waiting ? &machine->groups[machine->waiting - 1] : NULL;
  const size_t lanes = group.end - group.begin;
  do {
    const bw_instruction *step = group.block->first;
    for (; step->next; step = step->next) {
      size_t lane = group.begin;
      if (step->quick && lanes <= FEW_LANES)
        while (lane < group.end && run_quickly(machine, step, lane)) lane++;
      if (lane == group.end || machine->registers[step->out].is_known) continue;
      if (lane == group.begin && is_final(run, step)) return run_final(run, step, group);
      BW_TRY(bw_machine_step(machine, run->call, step, lane, group.end));
    }
    machine->work += 16;
    if (step->op > BW_OP_BRANCH) return run_exit(run, step, group);
    bool taken = true;
    if (step->op == BW_OP_BRANCH) {
      const bw_operand mask = bw_register_lanes(&machine->registers[*step->in], 0);
      taken = *(const int *)bw_operand_at(mask, group.begin);
      bool may_part = mask.step != 0 && lanes > FEW_LANES;
      for (size_t lane = group.begin + 1; lanes <= FEW_LANES && lane < group.end; lane++)
        may_part |= *(const int *)bw_operand_at(mask, lane) != taken;
      if (may_part) return bw_groups_branch(machine, group, mask.data, run->call->report);
    }
    group.block = group.block->to[!taken];
  } while (machine->work <= POLL_WORK &&
           (!next || (group.turn == next->turn && group.block->order < next->block->order)));
  return bw_groups_add(machine, group, run->call->report);
}

static bw_status load(bw_machine *machine, size_t lanes, size_t first, const bw_vector *arguments,
                      bw_report *report) {
  const bw_code *code = &machine->program->code;
  const bool is_resized = lanes != machine->lanes;
  machine->lanes = lanes;
  machine->is_reordered = false;
  for (int i = 0; i < code->slot_count; i++) {
    bw_register *own = &machine->registers[i];
    if (own->kind == BW_SLOT_VARIABLE && is_resized) own->vector.length = 0;
    if (own->kind != BW_SLOT_ARGUMENT) continue;
    own->vector = arguments[code->slots[i].argument];
    own->vector.data += (ptrdiff_t)first * own->vector.lane_step;
    const ptrdiff_t step = lanes > 1 ? own->vector.lane_step : own->vector.step;
    const bool is_spread = step != 0 && step != (ptrdiff_t)own->size;
    if (is_spread && lanes * own->vector.length > 1 && !bw_type_is_big(own->vector.type))
      BW_TRY(bw_register_own(machine, own, report));
  }
  return BW_OK;
}

/* Lanes in a long loop give way now and then, in case one that is waiting has an error to give. */
static bw_status run_lanes(const pass *run, size_t lanes, const bw_vector *arguments) {
  bw_machine *machine = run->machine;
  BW_TRY(load(machine, lanes, run->first, arguments, run->call->report));
  machine->groups[0] = (bw_group){machine->program->code.entry, 0, lanes, 0};
  machine->waiting = 1;
  for (size_t polls = 0; machine->waiting > 0;) {
    bw_group group = machine->groups[--machine->waiting];
    if (machine->work > POLL_WORK) {
      machine->work = 0;
      BW_TRY(bw_task_poll(run->call->task));
      group.turn += ++polls % POLLS_IN_A_TURN == 0;
    }
    BW_TRY(run_group(run, group));
  }
  return BW_OK;
}

bw_status bw_machine_run(bw_machine *machine, bw_call *call, size_t lanes,
                         const bw_vector *arguments, bw_outlet *outlets) {
  if (bw_program_is_certified(machine->program) && !machine->is_level)
    return bw_certify_run(machine, call, lanes, arguments, outlets);
  bw_call own = *call;
  own.slab = &machine->slab;
  pass run = {machine, &own, outlets, 0};
  if (lanes > 1 && !machine->is_narrow) {
    const bw_status status = run_lanes(&run, lanes, arguments);
    if (status == BW_OK) return status;
    call->report->index = 0;
    if (status == BW_INTERRUPTED || status == BW_NEEDS_MAIN) return status;
    machine->is_narrow = status == BW_DIVERGED;
  }
  for (; run.first < lanes; run.first++) {
    const bw_status status = run_lanes(&run, 1, arguments);
    if (status == BW_OK) continue;
    call->report->index = run.first;
    return status;
  }
  return BW_OK;
}
