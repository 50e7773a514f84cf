#include "array/view.h"

#include <string.h>

#include "array/bits.h"
#include "core/memory.h"
#include "core/simd.h"

void bw_view_of_cells(bw_view *view, bw_type_id type, const void *cells, size_t count) {
  view->type = type;
  view->packed = false;
  view->data = cells;
  view->missing = NULL;
  bw_layout_vector(&view->layout, count);
}

BW_INLINE void move(size_t size, size_t count, char *out, ptrdiff_t out_step, const char *in,
                    ptrdiff_t in_step) {
  if (in_step == 0 && out_step == (ptrdiff_t)size && size <= sizeof(uint64_t)) {
    uint64_t value = 0;
    memcpy(&value, in, size);
    BW_SIMD
    for (size_t i = 0; i < count; i++) memcpy(out + i * size, &value, size);
    return;
  }
  for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++)
    memmove(out + i * out_step, in + i * in_step, size);
}

BW_VECTORISED static void move_stepped(size_t size, size_t count, char *out, ptrdiff_t out_step,
                                       const char *in, ptrdiff_t in_step) {
  switch (size) {
  case 4: move(4, count, out, out_step, in, in_step); break;
  case 8: move(8, count, out, out_step, in, in_step); break;
  case 16: move(16, count, out, out_step, in, in_step); break;
  default: move(size, count, out, out_step, in, in_step);
  }
}

void bw_cells_move(size_t size, size_t count, void *out, ptrdiff_t out_step, const void *in,
                   ptrdiff_t in_step) {
  if (count == 0) return;
  if (out_step == (ptrdiff_t)size && in_step == out_step)
    memmove(out, in, count * size);
  else
    move_stepped(size, count, out, out_step, in, in_step);
}

bw_operand bw_view_span(const bw_view *view, bw_span span, void *scratch) {
  if (view->packed) {
    bw_bits_unpack(view->data, view->missing, span, scratch);
    return bw_operand_of(BW_LOGICAL, scratch);
  }
  const ptrdiff_t size = (ptrdiff_t)bw_type_size(view->type);
  return (bw_operand){(const char *)view->data + span.offset * size, span.stride * size,
                      view->type};
}

bw_operand bw_view_borrow(const bw_view *view, size_t position, size_t count, void *scratch) {
  const size_t size = bw_type_size(view->type);
  for (size_t done = 0; done < count;) {
    const bw_span span = bw_layout_span(&view->layout, position + done, count - done);
    char *out = done ? (char *)scratch + done * size : scratch;
    const bw_operand cells = bw_view_span(view, span, out);
    if (span.count == count) return cells;
    if (!view->packed)
      bw_cells_move(size, span.count, out, (ptrdiff_t)size, cells.data, cells.step);
    done += span.count;
  }
  return bw_operand_of(view->type, scratch);
}

static void byte_reach(const bw_view *view, uintptr_t *begin, uintptr_t *end) {
  const ptrdiff_t size = (ptrdiff_t)bw_type_size(view->type);
  ptrdiff_t lowest = 0, highest = 0;
  bw_layout_reach(&view->layout, &lowest, &highest);
  *begin = (uintptr_t)view->data + (uintptr_t)(lowest * size);
  *end = (uintptr_t)view->data + (uintptr_t)((highest + 1) * size);
}

bool bw_view_overlaps(const bw_view *a, const bw_view *b) {
  if (a->layout.count == 0 || b->layout.count == 0) return false;
  if (a->packed || b->packed) return a->data == b->data;
  uintptr_t a_begin = 0, a_end = 0, b_begin = 0, b_end = 0;
  byte_reach(a, &a_begin, &a_end);
  byte_reach(b, &b_begin, &b_end);
  return a_begin < b_end && b_begin < a_end;
}

bw_status bw_reader_read(bw_reader *reader, bw_call *call, size_t position, size_t count,
                         bw_operand *out) {
  const bw_view *view = reader->view;
  if (!reader->gathered && (view->packed || view->layout.rank > 1)) {
    reader->gathered = bw_memory_new(reader->block, bw_type_size(view->type));
    if (!reader->gathered) return bw_fail_memory(call->report);
  }
  const bw_operand own = bw_view_borrow(view, position, count, reader->gathered);
  *out = own;
  if (reader->type == view->type) return BW_OK;

  if (!reader->converted) {
    reader->converted = bw_memory_zeroed(reader->block, bw_type_size(reader->type));
    if (!reader->converted) return bw_fail_memory(call->report);
  }
  *out = bw_operand_of(reader->type, reader->converted);
  if (own.step == 0) out->step = 0;
  bw_call converting = *call;
  converting.slab = &reader->slab;
  return bw_convert(&converting, reader->type, own.step ? count : 1, reader->converted, own);
}

void bw_reader_free(bw_reader *reader) {
  if (reader->converted) bw_cells_release(reader->type, reader->converted, reader->block);
  bw_memory_free(reader->converted);
  bw_memory_free(reader->gathered);
  bw_slab_free(&reader->slab);
  reader->gathered = reader->converted = NULL;
}
