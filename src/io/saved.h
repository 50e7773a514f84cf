/* The saved form of a batch: the same bytes on every platform, for the same logical value.

     4 bytes   "BWSV"
     1 byte    the format's version: 1
     1 byte    the length of the element type's name, and then that name
     1 byte    the rank, or 0 for a vector without `dim`
     8 bytes   for each axis, its extent
     8 bytes   the default precision, or 0
     ...       the elements in column-major order, as the type's `save` writes them
     8 bytes   the FNV-1a hash of all the bytes before it

   Numbers are unsigned, with the lowest byte first. Every element takes at least one byte. Both
   functions poll the host, so they belong to the main thread. */
#ifndef BW_IO_SAVED_H
#define BW_IO_SAVED_H

#include "array/buffer.h"

BW_CHECKED bw_status bw_saved_write(bw_bytes *out, const bw_view *view, int64_t precision,
                                    bw_report *report);

typedef struct {
  bw_buffer *buffer; /* the caller releases it, whatever the status */
  bw_layout layout;
  int64_t precision;
} bw_saved;

/* Trusts nothing: BW_PARSE names the byte at which the data stop making sense. */
BW_CHECKED bw_status bw_saved_read(bw_saved *saved, const uint8_t *bytes, size_t length,
                                   const bw_call *call);

#endif
