/* Updates in constant time that leave older values as they were.

   A version is the contents of a buffer at one moment. Only the newest holds the buffer. An update
   writes in place, and turns the version that it started from into an undo record: the cells that
   were replaced, and the version that followed. Reading an older version rebuilds it. All of this
   happens on the main thread. */
#ifndef BW_ARRAY_VERSION_H
#define BW_ARRAY_VERSION_H

#include "array/buffer.h"

typedef struct bw_version {
  size_t references;
  struct bw_version *newer; /* NULL in the newest */
  /* In the newest, the contents. Otherwise the cells that stood at `offsets`, whose limbs are in
     the slab of the newest. */
  bw_buffer *buffer;
  ptrdiff_t *offsets;
  size_t spare; /* cells at the end that are NA and that no one sees: room to lengthen a vector */
  size_t debt;  /* bytes that undo records may be holding */
} bw_version;

/* Takes a reference of its own to `buffer`. NULL when memory runs out. */
BW_CHECKED bw_version *bw_version_new(bw_buffer *buffer);

static inline bw_version *bw_version_retain(bw_version *version) {
  version->references++;
  return version;
}

void bw_version_release(bw_version *version);

/* Whether an update of `count` cells, seen through `layout`, should be made in place. If not, copy
   first: that also pays off the debt, so that the cost of copying is constant for each update. */
bool bw_version_is_writable(const bw_version *version, const bw_layout *layout, size_t count);

/* Exchanges the cells of `values`, in order, with those at `offsets`. Limbs pass to `buffer`.
   `values` has the buffer's type, and is never packed. On failure nothing has changed. */
BW_CHECKED bool bw_buffer_exchange(bw_buffer *buffer, const ptrdiff_t *offsets, bw_buffer *values);

/* Does that to a writable version, and gives the version that follows it. NULL, with nothing
   changed, when memory runs out. */
BW_CHECKED bw_version *bw_version_update(bw_version *version, const ptrdiff_t *offsets,
                                         bw_buffer *values);

/* Whether a version is older than the newest, but by so little that rebuilding a few of its cells
   takes constant time. */
bool bw_version_is_recent(const bw_version *version);

/* Gives a new buffer with as much of an older version as `layout` sees, and changes `layout` to
   match. */
BW_CHECKED bw_status bw_version_rebuild(const bw_version *version, bw_layout *layout,
                                        bw_buffer **rebuilt, bw_call *call);

#endif
