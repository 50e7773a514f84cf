/* A growing run of bytes, for text and saved values. A zeroed one is empty. When memory runs out
   it stops growing and remembers that, so a writer checks once, at the end. */
#ifndef BW_CORE_BYTES_H
#define BW_CORE_BYTES_H

#include "core/status.h"

typedef struct {
  char *data;
  size_t length, capacity;
  bool failed;
} bw_bytes;

/* Room for `count` more bytes at the end, or NULL. The writer adds what it used to `length`. */
BW_CHECKED char *bw_bytes_reserve(bw_bytes *bytes, size_t count);
void bw_bytes_append(bw_bytes *bytes, const void *data, size_t count);
void bw_bytes_append_text(bw_bytes *bytes, const char *text);
void bw_bytes_free(bw_bytes *bytes);

#endif
