#include "io/text.h"

#include "core/memory.h"
#include "exec/fill.h"
#include "number/element.h"
#include "number/numeral.h"

int64_t bw_text_precision(const bw_string *strings, size_t count, const bw_text_options *options) {
  int64_t precision = BW_DEFAULT_PRECISION;
  for (size_t i = 0; i < count; i++) {
    /* Floats are written in decimal or hexadecimal, so no digit is worth more than four bits. */
    if (4 * (int64_t)strings[i].length < precision) continue;
    const bw_numeral_size size =
        bw_numeral_measure(strings[i].text, strings[i].length, options, false);
    if (size.precision > precision) precision = size.precision;
  }
  return precision;
}

bw_status bw_text_check(const bw_budget *limits, const bw_string *strings, size_t count,
                        const bw_text_options *options, bw_type_id type, int64_t precision,
                        bw_budget *used, bw_report *report) {
  const bool exact = bw_type_is_exact(type);
  for (size_t i = 0; limits && i < count; i++) {
    const bw_string string = strings[i];
    const double digits =
        string.text ? bw_numeral_measure(string.text, string.length, options, exact).digits : 0;
    used->of[BW_INPUT_BYTES] += (double)string.length;
    used->of[BW_DIGITS] += digits;
    bw_budget_add_value(used, type, exact ? digits * log2(options->base) : (double)precision);
  }
  return bw_budget_check(limits, used, report);
}

typedef struct {
  const bw_type *type;
  const bw_string *strings;
  const int *precisions;
  const bw_text_options *options;
} reading;

static bw_status read_one(const void *data, bw_call *call, void *cell, size_t position,
                          const bw_operand *in) {
  (void)in;
  const reading *work = data;
  const bw_string string = work->strings[position];
  if (work->precisions) call->precision = work->precisions[position];
  if (!string.text) return work->type->set_na(call, cell);
  return work->type->parse(call, cell, string.text, string.length, work->options);
}

bw_status bw_text_read(const bw_target *out, const bw_string *strings, const int *precisions,
                       const bw_text_options *options, const bw_call *call) {
  const reading work = {bw_types[out->type], strings, precisions, options};
  return bw_fill(out, 0, NULL, read_one, &work, call);
}

/* Each thread appends to its own page, which moves as it grows. */
struct bw_text_place {
  size_t offset;
  uint32_t length, page;
};

typedef struct {
  bw_texts *texts;
  bw_printer *print;
  const void *data;
} writing;

bw_status bw_text_print(const void *data, bw_call *call, bw_bytes *out, bw_type_id type,
                        const void *cell) {
  return bw_types[type]->is_na(cell) ? BW_OK : bw_types[type]->print(call, out, cell, data);
}

static bw_status write_block(const bw_map *map, bw_mapper *mapper, size_t position, size_t count) {
  const writing *work = map->data;
  bw_call *call = &mapper->call;
  bw_operand in;
  BW_TRY(bw_reader_read(mapper->readers, call, position, count, &in));
  const int thread = call->task->thread;
  /* A copy, so that threads do not share a cache line. */
  bw_bytes page = work->texts->pages[thread];
  bw_status status = BW_OK;
  for (size_t i = 0; i < count && status == BW_OK; i++) {
    const size_t offset = page.length;
    status = work->print(work->data, call, &page, in.type, bw_operand_at(in, i));
    if (status == BW_OK && (page.failed || page.length - offset > INT32_MAX))
      status = bw_fail_memory(call->report);
    if (status != BW_OK) call->report->index = i;
    work->texts->places[position + i] =
        (struct bw_text_place){offset, (uint32_t)(page.length - offset), (uint32_t)thread};
  }
  work->texts->pages[thread] = page;
  return status;
}

bw_status bw_text_write(bw_texts *texts, const bw_view *view, bw_printer *print, const void *data,
                        const bw_call *call) {
  texts->count = view->layout.count;
  texts->places = bw_memory_new(texts->count + 1, sizeof *texts->places);
  if (!texts->places) return bw_fail_memory(call->report);
  const bw_map map = {.count = texts->count,
                      .block = BW_BLOCK / 16,
                      .input_count = 1,
                      .inputs = view,
                      .step = write_block,
                      .data = &(writing){texts, print, data}};
  return bw_map_run(&map, call);
}

bw_string bw_texts_at(const bw_texts *texts, size_t i) {
  const struct bw_text_place place = texts->places[i];
  return (bw_string){place.length ? texts->pages[place.page].data + place.offset : NULL,
                     place.length};
}

void bw_texts_free(bw_texts *texts) {
  for (int thread = 0; thread < BW_MAX_THREADS; thread++) bw_bytes_free(&texts->pages[thread]);
  bw_memory_free(texts->places);
  texts->places = NULL;
}
