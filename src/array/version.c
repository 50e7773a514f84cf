#include "array/version.h"

#include <string.h>

#include "array/bits.h"
#include "core/memory.h"

enum { RECORD_BYTES = 256 }; /* about what an undo record costs before its cells */

bw_version *bw_version_new(bw_buffer *buffer) {
  bw_version *version = bw_memory_new(1, sizeof *version);
  if (version) *version = (bw_version){.references = 1, .buffer = bw_buffer_retain(buffer)};
  return version;
}

void bw_version_release(bw_version *version) {
  while (version && --version->references == 0) {
    bw_version *newer = version->newer;
    bw_buffer_release(version->buffer);
    bw_memory_free(version->offsets);
    bw_memory_free(version);
    version = newer;
  }
}

static size_t footprint(const bw_buffer *buffer) {
  const size_t cells =
      buffer->packed ? buffer->count / 8 : buffer->count * bw_type_size(buffer->type);
  return cells + buffer->heap_bytes + buffer->slab.bytes;
}

/* Writing through a small view would make the whole array pay for a rebuild. */
bool bw_version_is_writable(const bw_version *version, const bw_layout *layout, size_t count) {
  const bw_buffer *buffer = version->buffer;
  if (version->newer || buffer->references > 1) return false;
  for (int axis = 0; axis < layout->rank; axis++)
    if (layout->stride[axis] == 0 && layout->dim[axis] > 1) return false;
  return layout->count + version->spare == buffer->count && count <= buffer->count / 4 &&
         version->debt <= footprint(buffer) / 2;
}

static void put_bit(uint64_t *plane, size_t i, bool value) {
  plane[i / 64] = (plane[i / 64] & ~(UINT64_C(1) << (i % 64))) | (uint64_t)value << (i % 64);
}

static bool exchange_bits(bw_buffer *buffer, const ptrdiff_t *offsets, int *values, size_t count) {
  for (size_t i = 0; i < count && !buffer->missing; i++) {
    if (values[i] != BW_NA_INT) continue;
    buffer->missing = bw_memory_zeroed(bw_bits_words(buffer->count), sizeof(uint64_t));
    if (!buffer->missing) return false;
  }
  for (size_t i = 0; i < count; i++) {
    const size_t bit = (size_t)offsets[i];
    const int value = values[i];
    values[i] = bw_bits_logical(buffer->cells, buffer->missing, bit);
    put_bit(buffer->cells, bit, value && value != BW_NA_INT);
    if (buffer->missing) put_bit(buffer->missing, bit, value == BW_NA_INT);
  }
  return true;
}

bool bw_buffer_exchange(bw_buffer *buffer, const ptrdiff_t *offsets, bw_buffer *values) {
  if (buffer->packed) return exchange_bits(buffer, offsets, values->cells, values->count);
  const bw_type *type = bw_types[buffer->type];
  for (size_t i = 0; i < values->count; i++) {
    void *old = bw_cell_at(buffer->type, buffer->cells, (size_t)offsets[i]);
    void *value = bw_cell_at(buffer->type, values->cells, i);
    bw_cell held;
    memcpy(&held, old, type->size);
    memcpy(old, value, type->size);
    memcpy(value, &held, type->size);
  }
  values->claims = NULL;
  bw_slab_absorb(&buffer->slab, &values->slab);
  if (type->heap_bytes) {
    const size_t total = buffer->heap_bytes + values->heap_bytes;
    values->heap_bytes = bw_size_min(type->heap_bytes(values->cells, values->count), total);
    buffer->heap_bytes = total - values->heap_bytes;
  }
  return true;
}

bw_version *bw_version_update(bw_version *version, const ptrdiff_t *offsets, bw_buffer *values) {
  const size_t cost = RECORD_BYTES + values->count * sizeof *offsets + footprint(values);
  bw_version *newer = bw_memory_new(1, sizeof *newer);
  ptrdiff_t *kept = bw_memory_new(values->count, sizeof *kept);
  if (!newer || !kept || !bw_buffer_exchange(version->buffer, offsets, values)) {
    bw_memory_free(kept);
    bw_memory_free(newer);
    return NULL;
  }
  memcpy(kept, offsets, values->count * sizeof *kept);
  *newer = (bw_version){.references = 2,
                        .buffer = version->buffer,
                        .spare = version->spare,
                        .debt = version->debt + cost};
  version->newer = newer;
  version->buffer = bw_buffer_retain(values);
  version->offsets = kept;
  return newer;
}

bool bw_version_is_recent(const bw_version *version) {
  enum { MOST_STEPS = 1024 };
  size_t steps = 0;
  for (; version->newer && steps <= MOST_STEPS; version = version->newer)
    steps += 1 + version->buffer->count;
  return steps > 0 && steps <= MOST_STEPS;
}

/* Evenly spaced cells that include all those of `layout`, which is changed to count in them. */
static bw_span narrow(bw_layout *layout) {
  bw_layout simple = *layout;
  bw_layout_simplify(&simple);
  if (layout->count == 0 || (simple.rank == 1 && simple.stride[0] != 0)) {
    bw_layout_dense(layout, layout);
    return (bw_span){simple.offset, layout->count ? simple.stride[0] : 1, layout->count};
  }
  ptrdiff_t lowest = 0, highest = 0;
  bw_layout_reach(layout, &lowest, &highest);
  layout->offset -= lowest;
  return (bw_span){lowest, 1, (size_t)(highest - lowest) + 1};
}

/* Bitwise copies of the span's cells. The first record of a cell has the value that is wanted. */
static void borrow_old(const bw_version *version, const bw_buffer *newest, bw_span span,
                       void *cells, uint64_t *undone) {
  const size_t size = bw_type_size(newest->type);
  bw_view view;
  bw_layout whole;
  bw_layout_vector(&whole, newest->count);
  bw_buffer_view(newest, &whole, &view);
  const bw_operand now = bw_view_span(&view, span, cells);
  if (!view.packed) bw_cells_move(size, span.count, cells, (ptrdiff_t)size, now.data, now.step);
  for (; version->newer; version = version->newer) {
    for (size_t i = 0; i < version->buffer->count; i++) {
      const ptrdiff_t distance = version->offsets[i] - span.offset;
      const size_t at = (size_t)(distance / span.stride);
      if (distance % span.stride != 0 || at >= span.count || bw_bits_get(undone, at)) continue;
      put_bit(undone, at, true);
      memcpy(bw_cell_at(view.type, cells, at), bw_cell_at(view.type, version->buffer->cells, i),
             size);
    }
  }
}

static bw_status own(bw_buffer *buffer, const void *cells, bw_call *call) {
  bw_status status = BW_OK;
  bw_call copying = *call;
  copying.slab = &buffer->slab;
  if (buffer->packed)
    bw_bits_pack(buffer->cells, buffer->missing, (bw_span){0, 1, buffer->count}, cells);
  else
    status = bw_convert(&copying, buffer->type, buffer->count, buffer->cells,
                        bw_operand_of(buffer->type, cells));
  if (status == BW_OK) bw_buffer_seal(buffer);
  return status;
}

bw_status bw_version_rebuild(const bw_version *version, bw_layout *layout, bw_buffer **rebuilt,
                             bw_call *call) {
  const bw_version *newest = version;
  while (newest->newer) newest = newest->newer;
  const bw_type_id type = newest->buffer->type;
  const bw_span span = narrow(layout);
  void *cells = bw_memory_new(span.count, bw_type_size(type));
  uint64_t *undone = bw_memory_zeroed(bw_bits_words(span.count), sizeof *undone);
  *rebuilt = cells && undone ? bw_buffer_new(type, span.count, newest->buffer->packed) : NULL;
  if (*rebuilt) borrow_old(version, newest->buffer, span, cells, undone);
  const bw_status status = *rebuilt ? own(*rebuilt, cells, call) : bw_fail_memory(call->report);
  bw_memory_free(undone);
  bw_memory_free(cells);
  if (status != BW_OK) bw_buffer_release(*rebuilt);
  return status;
}
