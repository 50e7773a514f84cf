/* Running a routine in each lane, and what it may ask of the machine. */
#include "array/view.h"
#include "core/memory.h"
#include "number/machine.h"
#include "program/state.h"

static bw_register *result_of(const bw_site *site) {
  return &site->machine->registers[site->instruction->out];
}

/* The first lane decides the length. */
static bw_status size_result(bw_site *site, size_t length) {
  if (site->is_sized) return length == result_of(site)->vector.length ? BW_OK : BW_DIVERGED;
  site->is_sized = true;
  return bw_register_resize(site->machine, site->instruction->out, length, site->call->report);
}

bw_status bw_site_result(bw_site *site, size_t length, void **cells) {
  const bw_register *out = result_of(site);
  bw_register *staged = &site->machine->staged;
  BW_TRY(size_result(site, length));
  if (length <= 1 || out->vector.step == (ptrdiff_t)out->size) {
    *cells = out->cells + site->lane * out->size;
    return BW_OK;
  }
  BW_TRY(bw_register_reserve(staged, length * out->size, site->call->report));
  site->is_staged = true;
  *cells = staged->cells;
  if (bw_type_is_big(site->type))
    bw_cells_move(out->size, length, staged->cells, (ptrdiff_t)out->size,
                  out->cells + site->lane * out->size, out->vector.step);
  return BW_OK;
}

bw_status bw_site_rows(bw_site *site, size_t length, char **cells, ptrdiff_t *step) {
  const bw_register *out = result_of(site);
  BW_TRY(size_result(site, length));
  *cells = out->cells + site->lane * out->size;
  *step = out->vector.step;
  site->lane = site->end - 1;
  return BW_OK;
}

bw_status bw_site_extend(bw_site *site, size_t length, char **cells, ptrdiff_t *step) {
  const bw_register *out = result_of(site);
  if (length > out->vector.length && site->machine->lanes > 1) return BW_DIVERGED;
  BW_TRY(size_result(site, bw_size_max(length, out->vector.length)));
  *cells = out->cells + site->lane * out->size;
  *step = out->vector.step;
  return BW_OK;
}

void *bw_site_scratch(bw_site *site, size_t count, size_t size) {
  bw_machine *machine = site->machine;
  size_t bytes = 0;
  if (!bw_size_multiply(count, size, &bytes)) return NULL;
  if (bytes > machine->scratch_bytes || !machine->scratch) {
    bytes = bw_size_max(bytes, 2 * machine->scratch_bytes);
    bw_memory_free(machine->scratch);
    machine->scratch = bw_memory_new(bytes, 1);
    machine->scratch_bytes = machine->scratch ? bytes : 0;
  }
  return machine->scratch;
}

bw_status bw_site_reduce(bw_site *site, bool na_rm, size_t count, const bw_operand *in, void *out) {
  bw_reduction reduction = *site->instruction->reduction;
  reduction.na_rm = na_rm;
  void **state = &site->machine->states[site->instruction->number];
  return bw_reduction_apply(&reduction, site->call, state, count, in, out);
}

bw_status bw_site_gather(bw_site *site, const bw_vector *from, size_t count,
                         const size_t *positions) {
  const bw_type *type = bw_types[site->type];
  void *cells = NULL;
  BW_TRY(bw_site_result(site, count, &cells));
  for (size_t i = 0; i < count; i++) {
    void *cell = (char *)cells + i * type->size;
    if (positions[i] == BW_NO_INDEX)
      BW_TRY(type->set_na(site->call, cell));
    else if (site->type == BW_DOUBLE)
      memcpy(cell, bw_vector_at(from, positions[i]), sizeof(double));
    else
      BW_TRY(type->copy(site->call, 1, cell, bw_vector_cells(from, positions[i])));
  }
  return BW_OK;
}

bw_status bw_site_number(const bw_site *site, int operand, double *number) {
  if (site->in[operand].length != 1) return BW_DEFERRED;
  *number = bw_machine_value(site->in[operand].type, site->in[operand].data);
  return BW_OK;
}

bw_status bw_site_flag(const bw_site *site, int operand, bool *flag) {
  double number = 0;
  BW_TRY(bw_site_number(site, operand, &number));
  *flag = number != 0;
  return isnan(number) ? BW_DEFERRED : BW_OK;
}

bw_status bw_machine_routine(bw_machine *machine, bw_call *call, const bw_instruction *step,
                             size_t begin, size_t end) {
  const bw_register *out = &machine->registers[step->out];
  bw_site site = {machine, step,  call, machine->operands, out->vector.type, begin,
                  end,     false, false};
  for (int i = 0; i < step->count; i++) {
    site.in[i] = machine->registers[step->in[i]].vector;
    site.in[i].data += (ptrdiff_t)begin * site.in[i].lane_step;
  }
  if (step->routine->across && step->is_scalar && !bw_type_is_big(site.type)) {
    BW_TRY(size_result(&site, 1));
    if (step->routine->across(&site, end - begin, out->cells + begin * out->size)) return BW_OK;
  }
  for (; site.lane < end; site.lane++) {
    site.is_staged = false;
    const bw_status status = step->routine->run(&site);
    /* Staged cells go back even after a failure, since big ones were moved out of the register. */
    if (site.is_staged)
      bw_cells_move(out->size, out->vector.length, out->cells + site.lane * out->size,
                    out->vector.step, machine->staged.cells, (ptrdiff_t)out->size);
    BW_TRY(status);
    for (int i = 0; i < step->count; i++) site.in[i].data += site.in[i].lane_step;
    if (!step->routine->in_place) machine->work += out->vector.length;
  }
  return BW_OK;
}
