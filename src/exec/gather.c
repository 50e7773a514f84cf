#include "exec/gather.h"

#include <string.h>

#include "array/bits.h"
#include "core/simd.h"

enum { BLOCK_BYTES = 8192 };

typedef struct {
  const bw_view *in;
  const bw_selection *selection;
  bw_cell missing;
} gathering;

BW_INLINE void pick(size_t size, size_t count, char *out, const char *in, const ptrdiff_t *offsets,
                    const void *missing) {
  for (size_t i = 0; i < count; i++)
    memcpy(out + i * size, offsets[i] == BW_NO_OFFSET ? missing : in + offsets[i] * (ptrdiff_t)size,
           size);
}

static bw_status gather_block(const bw_map *map, bw_mapper *mapper, size_t position, size_t count) {
  const gathering *job = map->data;
  const bw_view *in = job->in;
  const size_t size = bw_type_size(in->type);
  ptrdiff_t offsets[BW_BLOCK];
  union {
    uint64_t aligned;
    char bytes[BLOCK_BYTES];
    int logicals[BW_BLOCK];
  } borrowed;
  bw_selection_offsets(job->selection, &in->layout, position, count, offsets);
  if (in->packed)
    for (size_t i = 0; i < count; i++)
      borrowed.logicals[i] = offsets[i] == BW_NO_OFFSET
                                 ? BW_NA_INT
                                 : bw_bits_logical(in->data, in->missing, (size_t)offsets[i]);
  else if (size == sizeof(double))
    pick(sizeof(double), count, borrowed.bytes, in->data, offsets, &job->missing);
  else
    pick(size, count, borrowed.bytes, in->data, offsets, &job->missing);
  return bw_writer_write(&mapper->writers[0], &mapper->call, position, count,
                         bw_operand_of(in->type, &borrowed));
}

bw_status bw_gather(const bw_view *in, const bw_selection *selection, const bw_target *out,
                    const bw_call *call) {
  gathering job = {.in = in, .selection = selection};
  bw_target simple = *out;
  bw_layout_simplify(&simple.layout);
  const bw_map map = {.count = selection->shape.count,
                      .block = bw_size_min(BW_BLOCK, BLOCK_BYTES / bw_type_size(in->type)),
                      .output_count = 1,
                      .outputs = &simple,
                      .step = gather_block,
                      .data = &job};
  bw_call filling = *call;
  BW_TRY(bw_types[in->type]->set_na(&filling, &job.missing));
  const bw_status status = bw_map_run(&map, call);
  bw_cells_release(in->type, &job.missing, 1);
  return status;
}

void bw_scatter(bw_operand values, const bw_selection *selection, const bw_target *out) {
  const size_t size = bw_type_size(out->type);
  ptrdiff_t offsets[BW_BLOCK];
  for (size_t done = 0; done < selection->shape.count; done += BW_BLOCK) {
    const size_t count = bw_size_min(BW_BLOCK, selection->shape.count - done);
    bw_selection_offsets(selection, &out->layout, done, count, offsets);
    for (size_t i = 0; i < count; i++)
      if (offsets[i] != BW_NO_OFFSET)
        memcpy((char *)out->data + offsets[i] * (ptrdiff_t)size, bw_operand_at(values, done + i),
               size);
  }
}
