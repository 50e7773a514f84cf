/* Logicals, 64 at a time. These take any view of logicals, and are fastest on adjacent bits. */
#ifndef BW_ARRAY_LOGIC_H
#define BW_ARRAY_LOGIC_H

#include "array/buffer.h"

/* A bit is set in at most one of the two. */
typedef struct {
  uint64_t values, missing;
} bw_logic_word;

/* The 64 logicals from `position` on. Those past the end are FALSE. */
bw_logic_word bw_logic_read(const bw_view *view, size_t position);

typedef struct {
  size_t set, missing;
} bw_logic_tally;

bw_logic_tally bw_logic_count(const bw_view *view);

/* Lists the positions that are TRUE; and, if `keep_na`, BW_NO_INDEX for each NA among them. */
void bw_logic_which(const bw_view *view, bool keep_na, size_t *positions);

typedef enum { BW_LOGIC_COPY, BW_LOGIC_NOT, BW_LOGIC_AND, BW_LOGIC_OR, BW_LOGIC_XOR } bw_logic;

/* Fills a new packed buffer, with R's rules for NA. The first two operations ignore `b`. */
void bw_logic_apply(bw_logic operation, const bw_view *a, const bw_view *b, bw_buffer *out);

#endif
