#include "core/bytes.h"

#include <string.h>

#include "core/memory.h"
#include "core/size.h"

char *bw_bytes_reserve(bw_bytes *bytes, size_t count) {
  size_t needed = 0;
  if (bytes->failed || !bw_size_add(bytes->length, count, &needed)) {
    bytes->failed = true;
    return NULL;
  }
  if (needed > bytes->capacity || !bytes->data) {
    const size_t capacity = bw_size_max(needed, bw_size_max(2 * bytes->capacity, 64));
    char *data = bw_memory_new(capacity, 1);
    if (!data) {
      bytes->failed = true;
      return NULL;
    }
    if (bytes->data) memcpy(data, bytes->data, bytes->length);
    bw_memory_free(bytes->data);
    bytes->data = data;
    bytes->capacity = capacity;
  }
  return bytes->data + bytes->length;
}

void bw_bytes_append(bw_bytes *bytes, const void *data, size_t count) {
  char *end = bw_bytes_reserve(bytes, count);
  if (!end || count == 0) return;
  memcpy(end, data, count);
  bytes->length += count;
}

void bw_bytes_append_text(bw_bytes *bytes, const char *text) {
  bw_bytes_append(bytes, text, strlen(text));
}

void bw_bytes_free(bw_bytes *bytes) {
  bw_memory_free(bytes->data);
  *bytes = (bw_bytes){0};
}
