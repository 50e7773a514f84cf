/* Counted storage for the elements of batches and masks. Only the main thread counts references. */
#ifndef BW_ARRAY_BUFFER_H
#define BW_ARRAY_BUFFER_H

#include "array/view.h"

/* Adjacent cells that one thread wrote. */
typedef struct bw_claim {
  struct bw_claim *next;
  size_t begin, end;
  int thread;
} bw_claim;

typedef struct {
  size_t references;
  bw_type_id type;
  bool packed;
  size_t count;
  void *cells;       /* or the plane of values, when packed */
  uint64_t *missing; /* the plane of NAs, when packed and there may be any */
  bw_slab slab;      /* limbs and claims */
  size_t heap_bytes; /* owned by the cells, and counted with bw_memory_count() */
  bw_claim *claims;
} bw_buffer;

/* A buffer with one reference, or NULL. Big cells are blank, bits are clear, and machine cells are
   not initialised. */
BW_CHECKED bw_buffer *bw_buffer_new(bw_type_id type, size_t count, bool packed);

static inline bw_buffer *bw_buffer_retain(bw_buffer *buffer) {
  buffer->references++;
  return buffer;
}

/* Heap blocks go back through the threads that made them, which is cheaper for the allocator. */
void bw_buffer_release(bw_buffer *buffer);

/* Ends the filling of a buffer: drops an empty NA plane, and counts the heap blocks of cells that
   were written directly rather than through a writer. */
void bw_buffer_seal(bw_buffer *buffer);

void bw_buffer_view(const bw_buffer *buffer, const bw_layout *layout, bw_view *view);

#endif
