#include "array/buffer.h"

#include <string.h>

#include "array/bits.h"
#include "core/memory.h"

enum { SHARED_RELEASE = 1024 }; /* fewer cells are released by the caller */

bw_buffer *bw_buffer_new(bw_type_id type, size_t count, bool packed) {
  bw_buffer *buffer = bw_memory_new(1, sizeof *buffer);
  if (!buffer) return NULL;
  *buffer = (bw_buffer){.references = 1, .type = type, .packed = packed, .count = count};
  if (packed) {
    buffer->missing = bw_memory_zeroed(bw_bits_words(count), sizeof(uint64_t));
    if (buffer->missing) buffer->cells = bw_memory_zeroed(bw_bits_words(count), sizeof(uint64_t));
  } else {
    buffer->cells =
        (bw_type_is_big(type) ? bw_memory_zeroed : bw_memory_new)(count, bw_type_size(type));
  }
  if (buffer->cells) return buffer;
  bw_memory_free(buffer->missing);
  bw_memory_free(buffer);
  return NULL;
}

static void release_claims(void *data, int thread) {
  const bw_buffer *buffer = data;
  for (const bw_claim *claim = buffer->claims; claim; claim = claim->next) {
    if (claim->thread != thread) continue;
    void *cells = bw_cell_at(buffer->type, buffer->cells, claim->begin);
    bw_cells_release(buffer->type, cells, claim->end - claim->begin);
    memset(cells, 0, (claim->end - claim->begin) * bw_type_size(buffer->type));
  }
}

static void release_cells(bw_buffer *buffer) {
  size_t claimed = 0;
  int threads = 1;
  for (const bw_claim *claim = buffer->claims; claim; claim = claim->next) {
    claimed += claim->end - claim->begin;
    if (claim->thread >= threads) threads = claim->thread + 1;
  }
  if (threads > 1 && buffer->heap_bytes > 0 && buffer->count >= SHARED_RELEASE) {
    bw_pool_visit(threads, release_claims, buffer);
    if (claimed == buffer->count) return;
  }
  bw_cells_release(buffer->type, buffer->cells, buffer->count);
}

void bw_buffer_release(bw_buffer *buffer) {
  if (!buffer || --buffer->references > 0) return;
  if (bw_types[buffer->type]->release) release_cells(buffer);
  bw_memory_count(-(ptrdiff_t)buffer->heap_bytes);
  bw_slab_free(&buffer->slab);
  bw_memory_free(buffer->missing);
  bw_memory_free(buffer->cells);
  bw_memory_free(buffer);
}

void bw_buffer_seal(bw_buffer *buffer) {
  if (buffer->missing) {
    uint64_t any = 0;
    for (size_t i = 0; i < bw_bits_words(buffer->count); i++) any |= buffer->missing[i];
    if (any) return;
    bw_memory_free(buffer->missing);
    buffer->missing = NULL;
  }
  const bw_type *type = bw_types[buffer->type];
  if (!type->heap_bytes || buffer->claims || buffer->heap_bytes > 0) return;
  buffer->heap_bytes = type->heap_bytes(buffer->cells, buffer->count);
  bw_memory_count((ptrdiff_t)buffer->heap_bytes);
}

void bw_buffer_view(const bw_buffer *buffer, const bw_layout *layout, bw_view *view) {
  view->type = buffer->type;
  view->packed = buffer->packed;
  view->data = buffer->cells;
  view->missing = buffer->missing;
  view->layout = *layout;
}
