/* Whole arrays from text and to text, on the pool. */
#ifndef BW_IO_TEXT_H
#define BW_IO_TEXT_H

#include "array/target.h"
#include "io/limits.h"

/* Borrowed UTF-8. NA has NULL for its text. */
typedef struct {
  const char *text;
  size_t length;
} bw_string;

/* The precision that keeps every digit of the longest of the strings, and at least the default. */
int64_t bw_text_precision(const bw_string *strings, size_t count, const bw_text_options *options);

/* Refuses strings that would go over the limits as `type`, before any is converted. */
BW_CHECKED bw_status bw_text_check(const bw_budget *limits, const bw_string *strings, size_t count,
                                   const bw_text_options *options, bw_type_id type,
                                   int64_t precision, bw_budget *used, bw_report *report);

/* Reads one string for each position of `out`. `precisions` is NULL, or has one for each. */
BW_CHECKED bw_status bw_text_read(const bw_target *out, const bw_string *strings,
                                  const int *precisions, const bw_text_options *options,
                                  const bw_call *call);

/* The text of each element of a view. A zeroed one is empty. */
typedef struct {
  size_t count;
  struct bw_text_place *places;
  bw_bytes pages[BW_MAX_THREADS];
} bw_texts;

/* Appends the text of one element, which may be NA. Appending nothing stands for NA. */
typedef bw_status bw_printer(const void *data, bw_call *call, bw_bytes *out, bw_type_id type,
                             const void *cell);

/* The type's own `print`; `data` is its bw_print_options. */
bw_printer bw_text_print;

/* Free `texts` whether or not this succeeds. */
BW_CHECKED bw_status bw_text_write(bw_texts *texts, const bw_view *view, bw_printer *print,
                                   const void *data, const bw_call *call);
bw_string bw_texts_at(const bw_texts *texts, size_t i);
void bw_texts_free(bw_texts *texts);

#endif
