#include "exec/fill.h"

typedef struct {
  bw_filler *fill;
  const void *data;
} filling;

static bw_status step(const bw_map *map, bw_mapper *mapper, size_t position, size_t count) {
  const filling *work = map->data;
  bw_call *call = &mapper->call;
  bw_operand in[BW_MAX_ARITY];
  for (int k = 0; k < map->input_count; k++)
    BW_TRY(bw_reader_read(&mapper->readers[k], call, position, count, &in[k]));
  void *cells = NULL;
  BW_TRY(bw_writer_begin(mapper->writers, call, position, count, &cells));
  for (size_t i = 0; i < count; i++) {
    void *cell = bw_cell_at(map->outputs->type, cells, i);
    const bw_status status = work->fill(work->data, call, cell, position + i, in);
    if (status != BW_OK) {
      call->report->index = i;
      return status;
    }
    for (int k = 0; k < map->input_count; k++) in[k].data = bw_operand_at(in[k], 1);
  }
  return bw_writer_commit(mapper->writers, call, position, count, cells);
}

bw_status bw_fill(const bw_target *out, int input_count, const bw_view *inputs, bw_filler *fill,
                  const void *data, const bw_call *call) {
  bw_target target = *out;
  bw_layout_simplify(&target.layout);
  const bw_map map = {.count = target.layout.count,
                      .block = BW_BLOCK / 4,
                      .input_count = input_count,
                      .output_count = 1,
                      .inputs = inputs,
                      .outputs = &target,
                      .step = step,
                      .data = &(filling){fill, data}};
  return bw_map_run(&map, call);
}
