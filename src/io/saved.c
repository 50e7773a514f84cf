#include "io/saved.h"

#include <string.h>

#include "core/host.h"
#include "core/memory.h"
#include "number/float.h"

#define MAGIC "BWSV"
enum { MAGIC_BYTES = 4, VERSION = 1, WORD_BYTES = 8, POLL_BYTES = 1 << 20 };

/* Lets the host interrupt, about once for each POLL_BYTES by which a count of bytes moves. */
static bw_status poll_between(size_t before, size_t after, size_t done, size_t total) {
  return before / POLL_BYTES == after / POLL_BYTES ? BW_OK : bw_host.poll(done, total);
}

static bw_status checksum(const void *data, size_t length, uint64_t *sum) {
  const uint8_t *bytes = data;
  uint64_t hash = UINT64_C(0xCBF29CE484222325);
  for (size_t i = 0; i < length; i++) {
    hash = (hash ^ bytes[i]) * UINT64_C(0x100000001B3);
    BW_TRY(poll_between(i, i + 1, i, length));
  }
  *sum = hash;
  return BW_OK;
}

static void put(bw_bytes *out, uint64_t value, size_t width) {
  uint8_t bytes[WORD_BYTES];
  for (size_t i = 0; i < width; i++) bytes[i] = (uint8_t)(value >> (8 * i));
  bw_bytes_append(out, bytes, width);
}

bw_status bw_saved_write(bw_bytes *out, const bw_view *view, int64_t precision, bw_report *report) {
  const bw_type *type = bw_types[view->type];
  const bw_layout *layout = &view->layout;
  if (!bw_memory_is_plausible(layout->count * type->size)) return bw_fail_memory(report);
  bw_bytes_append_text(out, MAGIC);
  put(out, VERSION, 1);
  put(out, strlen(type->name), 1);
  bw_bytes_append_text(out, type->name);
  put(out, layout->is_array ? (uint64_t)layout->rank : 0, 1);
  for (int axis = 0; axis < layout->rank; axis++) put(out, layout->dim[axis], WORD_BYTES);
  put(out, (uint64_t)precision, WORD_BYTES);
  for (size_t done = 0; done < layout->count && !out->failed;) {
    const bw_span span = bw_layout_span(layout, done, layout->count - done);
    const bw_operand cells = bw_view_span(view, span, NULL);
    for (size_t i = 0; i < span.count; i++) {
      const size_t before = out->length;
      type->save(out, bw_operand_at(cells, i));
      BW_TRY(poll_between(before, out->length, done + i, layout->count));
    }
    done += span.count;
  }
  uint64_t sum = 0;
  if (!out->failed) BW_TRY(checksum(out->data, out->length, &sum));
  put(out, sum, WORD_BYTES);
  return out->failed ? bw_fail_memory(report) : BW_OK;
}

typedef struct {
  const uint8_t *begin, *at, *end;
  bw_report *report;
} source;

static size_t left(const source *in) { return (size_t)(in->end - in->at); }

static bw_status damaged(const source *in, const char *problem) {
  return bw_fail(in->report, BW_PARSE,
                 "Can't read this saved batch: %s, at byte %zu. Save it again from the original.",
                 problem, (size_t)(in->at - in->begin) + 1);
}

static bw_status take(source *in, size_t width, uint64_t *value) {
  *value = 0;
  if (left(in) < width) return damaged(in, "it ends too soon");
  for (size_t i = 0; i < width; i++) *value |= (uint64_t)*in->at++ << (8 * i);
  return BW_OK;
}

/* Checks the magic, the version and the checksum, and leaves `in` round what lies between. */
static bw_status read_envelope(source *in) {
  uint64_t version = 0, expected = 0, sum = 0;
  if (left(in) < MAGIC_BYTES || memcmp(in->at, MAGIC, MAGIC_BYTES) != 0)
    return damaged(in, "it does not begin as a batch does");
  in->at += MAGIC_BYTES;
  BW_TRY(take(in, 1, &version));
  if (version != VERSION)
    return bw_fail(in->report, BW_PARSE,
                   "Can't read this saved batch: byte %d gives format %d, and this batchwise reads "
                   "format %d. Update batchwise.",
                   MAGIC_BYTES + 1, (int)version, VERSION);
  if (left(in) < WORD_BYTES) return damaged(in, "it ends too soon");
  source last = {in->begin, in->end - WORD_BYTES, in->end, in->report};
  in->end = last.at;
  BW_TRY(take(&last, WORD_BYTES, &expected));
  last.at = in->end;
  BW_TRY(checksum(in->begin, (size_t)(in->end - in->begin), &sum));
  return sum == expected ? BW_OK : damaged(&last, "its checksum does not match");
}

static bw_status read_type(source *in, bw_type_id *type) {
  char name[UINT8_MAX + 1] = "";
  uint64_t length = 0;
  BW_TRY(take(in, 1, &length));
  if (length > left(in)) return damaged(in, "it ends too soon");
  memcpy(name, in->at, length);
  *type = bw_type_named(name);
  if (*type == BW_TYPE_COUNT || *type == BW_LOGICAL || strlen(name) != length)
    return damaged(in, "the element type is unknown");
  in->at += length;
  return BW_OK;
}

static bw_status read_shape(source *in, bw_layout *layout) {
  size_t dim[BW_MAX_RANK];
  uint64_t declared = 0;
  BW_TRY(take(in, 1, &declared));
  if (declared > BW_MAX_RANK) return damaged(in, "it has too many axes");
  const int rank = declared ? (int)declared : 1;
  for (int axis = 0; axis < rank; axis++) {
    uint64_t extent = 0;
    BW_TRY(take(in, WORD_BYTES, &extent));
    if (declared && extent > INT32_MAX) return damaged(in, "an extent is too large");
    dim[axis] = extent;
  }
  if (bw_layout_array(layout, rank, dim, in->report) != BW_OK || layout->count > left(in))
    return damaged(in, "its shape needs more elements than it holds");
  layout->is_array = declared > 0;
  return BW_OK;
}

static bw_status read_elements(source *in, bw_buffer *buffer, const bw_call *call) {
  bw_context context = bw_context_default();
  context.max_bits = call->context->max_bits;
  bw_call loading = {.context = &context, .slab = &buffer->slab, .report = in->report};
  for (size_t i = 0; i < buffer->count; i++) {
    const uint8_t *next = in->at;
    void *cell = bw_cell_at(buffer->type, buffer->cells, i);
    const bw_status status = bw_types[buffer->type]->load(&loading, cell, &next, in->end);
    if (status == BW_LIMIT) return status;
    if (status != BW_OK) return damaged(in, "an element is malformed");
    BW_TRY(poll_between(left(in), (size_t)(in->end - next), i, buffer->count));
    in->at = next;
  }
  bw_buffer_seal(buffer);
  return left(in) == 0 ? BW_OK : damaged(in, "there is more than its shape needs");
}

bw_status bw_saved_read(bw_saved *saved, const uint8_t *bytes, size_t length, const bw_call *call) {
  source in = {bytes, bytes, bytes + length, call->report};
  bw_type_id type = BW_RAW;
  uint64_t precision = 0;
  saved->buffer = NULL;
  BW_TRY(read_envelope(&in));
  BW_TRY(read_type(&in, &type));
  BW_TRY(read_shape(&in, &saved->layout));
  BW_TRY(take(&in, WORD_BYTES, &precision));
  if (precision > BW_MAX_PRECISION) return damaged(&in, "the default precision is too large");
  saved->precision = (int64_t)precision;
  saved->buffer = bw_buffer_new(type, saved->layout.count, false);
  return saved->buffer ? read_elements(&in, saved->buffer, call) : bw_fail_memory(call->report);
}
