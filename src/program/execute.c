/* Registers, and the elementwise instructions that work on them. */
#include <string.h>

#include "array/view.h"
#include "core/memory.h"
#include "exec/map.h"
#include "program/primitive.h"
#include "program/state.h"

enum { MOST_ABREAST_CELLS = 1 << 15, BIG_COST = 4096 };

bw_status bw_register_reserve(bw_register *own, size_t count, bw_report *report) {
  if (count <= own->room && own->cells) return BW_OK;
  const size_t room = bw_size_max(count, own->room + own->room / 2);
  char *cells =
      (bw_type_is_big(own->vector.type) ? bw_memory_zeroed : bw_memory_new)(room, own->size);
  if (!cells) return bw_fail_memory(report);
  if (own->cells) memcpy(cells, own->cells, own->room * own->size);
  bw_memory_free(own->cells);
  own->cells = cells;
  own->room = room;
  return BW_OK;
}

static void lay_out(bw_register *own, size_t lanes, size_t length) {
  own->vector.data = own->cells;
  own->vector.length = length;
  own->vector.lane_step = own->kind == BW_SLOT_UNIFORM ? 0 : (ptrdiff_t)own->size;
  own->vector.step = (ptrdiff_t)(lanes * own->size);
}

bw_status bw_register_resize(bw_machine *machine, int slot, size_t length, bw_report *report) {
  bw_register *own = &machine->registers[slot];
  const size_t lanes = own->kind == BW_SLOT_UNIFORM ? 1 : machine->lanes;
  if (lanes > 1 && length != own->vector.length) {
    if (length > MOST_ABREAST_CELLS / lanes) return BW_DIVERGED;
    for (size_t i = 0; i < machine->waiting; i++)
      if (bw_set_has(machine->groups[i].block->live, slot)) return BW_DIVERGED;
  }
  BW_TRY(bw_register_reserve(own, length * lanes, report));
  lay_out(own, lanes, length);
  return BW_OK;
}

bw_status bw_register_own(const bw_machine *machine, bw_register *own, bw_report *report) {
  const bw_vector from = own->vector;
  const ptrdiff_t size = (ptrdiff_t)own->size;
  if (from.data == own->cells) return BW_OK;
  BW_TRY(bw_register_reserve(own, from.length * machine->lanes, report));
  lay_out(own, machine->lanes, from.length);
  if (machine->lanes == 1) {
    bw_cells_move(own->size, from.length, own->cells, size, from.data, from.step);
    return BW_OK;
  }
  for (size_t i = 0; i < from.length; i++)
    bw_cells_move(own->size, machine->lanes, own->cells + (ptrdiff_t)i * own->vector.step, size,
                  bw_vector_at(&from, i), from.lane_step);
  return BW_OK;
}

/* A loop that has warned under a guard is run again with the other lanes made copies of a guarded
   one, so that only a warning that R would give is kept. */
static bw_status confirm_warning(const bw_instruction *step, bw_call *call, size_t count,
                                 const int *mask, const bw_operand *in) {
  size_t first = 0;
  while (first < count && !mask[first]) first++;
  if (first == count) return BW_OK;
  double cells[BW_MAX_ARITY + 1][BW_BLOCK];
  bw_operand blended[BW_MAX_ARITY];
  for (int i = 0; i < step->count; i++) {
    const bw_binding *select = bw_primitive_select(in[i].type);
    const bw_operand choices[] = {
        bw_operand_of(BW_LOGICAL, mask), in[i], {bw_operand_at(in[i], first), 0, in[i].type}};
    BW_TRY(select->loop(select, call, count, cells[i], choices));
    blended[i] = bw_operand_of(in[i].type, cells[i]);
  }
  return step->binding->loop(step->binding, call, count, cells[BW_MAX_ARITY], blended);
}

static bw_status run_scalars(bw_machine *machine, bw_call *call, const bw_instruction *step,
                             size_t begin, size_t count) {
  bw_register *out = &machine->registers[step->out];
  if (out->vector.length != 1) BW_TRY(bw_register_resize(machine, step->out, 1, call->report));
  bw_operand in[BW_MAX_ARITY];
  for (int i = 0; i < step->count; i++)
    in[i] = bw_register_lanes(&machine->registers[step->in[i]], begin);
  const unsigned warnings = call->report->warnings;
  BW_TRY(step->binding->loop(step->binding, call, count, out->cells + begin * out->size, in));
  if (step->guard == BW_NO_SLOT || call->report->warnings == warnings) return BW_OK;
  call->report->warnings = warnings;
  const int *mask = bw_register_lanes(&machine->registers[step->guard], begin).data;
  return confirm_warning(step, call, count, mask, in);
}

/* R recycles other lengths, with a warning where they do not divide; that is left to R. */
static bw_status common_length(const bw_machine *machine, const bw_instruction *step,
                               size_t *length) {
  *length = 1;
  for (int i = 0; i < step->count; i++) {
    const size_t own = machine->registers[step->in[i]].vector.length;
    if (own != 1 && *length != 1 && own != *length) return BW_DEFERRED;
    if (own != 1) *length = own;
  }
  return BW_OK;
}

static bw_status run_vectors(bw_machine *machine, bw_call *call, const bw_instruction *step,
                             size_t begin, size_t count) {
  size_t length = 0;
  BW_TRY(common_length(machine, step, &length));
  BW_TRY(bw_register_resize(machine, step->out, length, call->report));
  const bw_register *out = &machine->registers[step->out];
  const bool is_alone = machine->lanes == 1 || out->kind == BW_SLOT_UNIFORM;
  bool is_whole = is_alone || count == machine->lanes;
  bw_operand in[BW_MAX_ARITY];
  ptrdiff_t steps[BW_MAX_ARITY];
  for (int i = 0; i < step->count; i++) {
    const bw_register *own = &machine->registers[step->in[i]];
    in[i] = bw_register_lanes(own, begin);
    steps[i] = own->vector.length == 1 ? 0 : own->vector.step;
    if (is_alone) in[i].step = steps[i];
    is_whole &= is_alone || steps[i] == in[i].step * (ptrdiff_t)count;
  }
  machine->work += length * count;
  if (length == 0) return BW_OK;
  if (is_whole) return step->binding->loop(step->binding, call, length * count, out->cells, in);
  char *cells = out->cells + begin * out->size;
  for (size_t element = 0; element < length; element++, cells += out->vector.step) {
    BW_TRY(step->binding->loop(step->binding, call, count, cells, in));
    for (int i = 0; i < step->count; i++) in[i].data = (const char *)in[i].data + steps[i];
  }
  return BW_OK;
}

/* Each operation decides for itself whether its doubles look typed. */
static void settle_warnings(bw_report *report, unsigned before) {
  if (report->warnings & BW_SAW_COMPUTED_DOUBLE)
    report->warnings &= ~(unsigned)(BW_SAW_COMPUTED_DOUBLE | BW_WARN_BINARY_DOUBLE);
  report->warnings |= before;
}

bw_status bw_machine_step(bw_machine *machine, bw_call *call, const bw_instruction *step,
                          size_t begin, size_t end) {
  bw_register *out = &machine->registers[step->out];
  if (out->kind == BW_SLOT_UNIFORM) {

    begin = 0;
    end = 1;
  }
  if (step->op == BW_OP_MOVE && machine->waiting == 0) {
    bw_register *from = &machine->registers[*step->in];
    const bw_register held = *out;
    *out = *from;
    *from = held;
    return BW_OK;
  }
  const unsigned warnings = call->report->warnings;
  call->precision = step->precision;
  bw_status status = BW_OK;
  if (step->op == BW_OP_ROUTINE)
    status = bw_machine_routine(machine, call, step, begin, end);
  else if (step->is_scalar)
    status = run_scalars(machine, call, step, begin, end - begin);
  else
    status = run_vectors(machine, call, step, begin, end - begin);
  if (call->report->warnings != warnings) settle_warnings(call->report, warnings);
  machine->work += (8 + end - begin) * (machine->program->has_big ? BIG_COST : 1);
  out->is_known = status == BW_OK && out->kind == BW_SLOT_UNIFORM;
  return status;
}
