#include "exec/store.h"

#include <string.h>

#include "exec/map.h"

enum { CELLS_AT_ONCE = 64 };

static bool always_fits(bw_type_id from, bw_type_id to) {
  if (from == BW_RAW) return to != BW_LOGICAL;
  if (to == BW_SINGLE) return from == BW_LOGICAL || from == BW_SINGLE || from == BW_DOUBLE;
  return from <= to;
}

static bool is_same(const bw_type *type, const void *a, const void *b) {
  if (type->is_na(a) || type->is_na(b)) return type->is_na(a) && type->is_na(b);
  if (type->is_nan(a) || type->is_nan(b)) return type->is_nan(a) && type->is_nan(b);
  int order = 0;
  return type->compare(a, b, &order) == BW_OK && order == 0;
}

/* Whether all of the elements come back unchanged from `type`. */
static bool survive(bw_call *call, bw_type_id type, size_t count, bw_operand in) {
  bw_cell there[CELLS_AT_ONCE / 8], back[CELLS_AT_ONCE];
  memset(back, 0, count * bw_type_size(in.type));
  bool same = bw_convert(call, type, count, there, in) == BW_OK &&
              bw_convert(call, in.type, count, back, bw_operand_of(type, there)) == BW_OK;
  for (size_t i = 0; same && i < count; i++)
    same = is_same(bw_types[in.type], bw_operand_at(in, i), bw_cell_at(in.type, back, i));
  bw_cells_release(in.type, back, count);
  return same;
}

static bw_operand from_position(bw_operand in, size_t position) {
  return (bw_operand){bw_operand_at(in, position), in.step, in.type};
}

static size_t first_loss(bw_call *call, bw_type_id type, size_t count, bw_operand in) {
  for (size_t first = 0; first < count; first += CELLS_AT_ONCE) {
    const size_t run = bw_size_min(CELLS_AT_ONCE, count - first);
    if (survive(call, type, run, from_position(in, first))) continue;
    for (size_t i = first; i < first + run; i++)
      if (!survive(call, type, 1, from_position(in, i))) return i;
  }
  return BW_NO_INDEX;
}

bw_status bw_store_check_cells(bw_call *call, bw_type_id type, size_t count, bw_operand in) {
  if (always_fits(in.type, type)) return BW_OK;
  /* The way back must not round, whatever context the user has set. */
  bw_report ignored;
  bw_report_init(&ignored);
  bw_slab slab = {0};
  const bw_context context = bw_context_default();
  bw_call exact = {.context = &context, .slab = &slab, .report = &ignored};
  const bool may_round = in.type == BW_COMPLEX && type == BW_SINGLE;
  const size_t loss = first_loss(&exact, may_round ? BW_DOUBLE : type, count, in);
  bw_slab_free(&slab);
  if (loss == BW_NO_INDEX) return BW_OK;
  bw_fail(call->report, BW_INEXACT,
          "This %s value would change if it were stored as %s. Round or convert it first.",
          bw_types[in.type]->name, bw_types[type]->name);
  call->report->index = loss;
  return BW_INEXACT;
}

static bw_status check_step(const bw_map *map, bw_mapper *mapper, size_t position, size_t count) {
  const bw_type_id *type = map->data;
  bw_operand in;
  BW_TRY(bw_reader_read(mapper->readers, &mapper->call, position, count, &in));
  return bw_store_check_cells(&mapper->call, *type, count, in);
}

bw_status bw_store_check(const bw_view *in, bw_type_id type, const bw_call *call) {
  if (always_fits(in->type, type)) return BW_OK;
  const bw_map map = {.count = in->layout.count,
                      .block = BW_BLOCK,
                      .input_count = 1,
                      .inputs = in,
                      .step = check_step,
                      .data = &type};
  return bw_map_run(&map, call);
}
