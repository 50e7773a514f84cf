/* A JSON document up to its values: its nesting, keys, family, shape and size. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "io/json.h"
#include "number/element.h"

/* A complex_ball batch needs five levels. */
enum { DEEPEST = 8 };

bw_status bw_json_screen(bw_string text, bw_report *report) {
  ptrdiff_t depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.length; i++) {
    const char c = text.text[i];
    if (c == '"') {
      quoted = !quoted;
    } else if (quoted && c == '\\') {
      if (strncmp(text.text + ++i, "u0000", 5) == 0)
        return bw_fail(report, BW_PARSE, "The JSON has a NUL character at byte %zu.", i);
    } else if (quoted) {
      continue;
    } else if (c == '/') {
      return bw_fail(report, BW_PARSE,
                     "The text is not JSON: it has a \"/\" at byte %zu. Remove any comments, and "
                     "for a file give readLines() of it.",
                     i + 1);
    } else if (c == ']' || c == '}') {
      depth--;
    } else if ((c == '[' || c == '{') && ++depth > DEEPEST) {
      return bw_fail(report, BW_PARSE,
                     "The JSON is nested more deeply than any batch, at byte %zu.", i + 1);
    }
  }
  return BW_OK;
}

const bw_json *bw_json_find(const bw_json *object, const char *key) {
  for (size_t i = 0; object->kind == BW_JSON_OBJECT && i < object->count; i++)
    if (strcmp(object->items[i].key, key) == 0) return &object->items[i];
  return NULL;
}

bw_status bw_json_expect_keys(const bw_json *object, const char *const *keys, bw_report *report) {
  if (object->kind != BW_JSON_OBJECT)
    return bw_fail(report, BW_PARSE, "\"%.40s\" must %s an object with the key \"%s\".",
                   object->key ? object->key : "values", object->key ? "be" : "hold", keys[0]);
  unsigned seen = 0;
  for (size_t i = 0; i < object->count; i++) {
    const char *key = object->items[i].key;
    size_t k = 0;
    while (keys[k] && strcmp(keys[k], key) != 0) k++;
    if (!keys[k]) return bw_fail(report, BW_PARSE, "The key \"%.40s\" does not belong here.", key);
    if (seen & 1U << k) return bw_fail(report, BW_PARSE, "The key \"%s\" is repeated.", key);
    seen |= 1U << k;
  }
  for (size_t k = 0; keys[k]; k++)
    if (!(seen & 1U << k)) return bw_fail(report, BW_PARSE, "The key \"%s\" is missing.", keys[k]);
  return BW_OK;
}

bw_status bw_json_expect_digits(const bw_json *value, const char *name, bw_report *report) {
  if (value->kind != BW_JSON_STRING)
    return bw_fail(report, BW_PARSE, "Numbers in \"%s\" must be in quotes, as \"12\" is.", name);
  const bool negative = value->text[0] == '-';
  const char *digits = value->text + negative;
  const size_t count = value->count - negative;
  if (count > 0 && strspn(digits, "0123456789") == count && (digits[0] != '0' || value->count == 1))
    return BW_OK;
  return bw_fail(report, BW_PARSE,
                 "Numbers in \"%s\" must be whole and in plain digits, with no plus sign, space, "
                 "leading zero or negative zero.",
                 name);
}

bw_status bw_json_int64(const bw_json *value, int64_t least, int64_t most, int64_t *out,
                        bw_report *report) {
  const char *name = value->key ? value->key : "shape";
  BW_TRY(bw_json_expect_digits(value, name, report));
  errno = 0;
  *out = strtoll(value->text, NULL, 10);
  if (errno == 0 && *out >= least && *out <= most) return BW_OK;
  return bw_fail(report, BW_PARSE, "\"%s\" must be from %" PRId64 " to %" PRId64 ", not %.30s.",
                 name, least, most, value->text);
}

bw_status bw_json_read_format(bw_json_format *format, const bw_json *object, bw_call *call) {
  bw_report *report = call->report;
  BW_TRY(
      bw_json_int64(bw_json_find(object, "precision"), 1, INT64_MAX, &format->precision, report));
  BW_TRY(bw_check_precision(call, format->precision));
  BW_TRY(bw_json_int64(bw_json_find(object, "emin"), BW_JSON_EMIN, BW_JSON_EMAX, &format->emin,
                       report));
  return bw_json_int64(bw_json_find(object, "emax"), format->emin, BW_JSON_EMAX, &format->emax,
                       report);
}

static bw_status read_default(int64_t *precision, const bw_json *object, bool is_complex,
                              bw_call *call) {
  if (is_complex) {
    BW_TRY(bw_json_expect_keys(object, (const char *[]){"real", "imag", NULL}, call->report));
    BW_TRY(read_default(precision, &object->items[0], false, call));
    return read_default(precision, &object->items[1], false, call);
  }
  bw_json_format format;
  BW_TRY(bw_json_expect_keys(object, (const char *[]){"precision", "emin", "emax", NULL},
                             call->report));
  BW_TRY(bw_json_read_format(&format, object, call));
  *precision = FLINT_MAX(*precision, format.precision);
  return BW_OK;
}

static bw_status read_family(bw_json_header *header, const bw_json *document, bw_report *report) {
  const bw_json *family = bw_json_find(document, "family");
  if (!family || family->kind != BW_JSON_STRING)
    return bw_fail(report, BW_PARSE,
                   "The JSON must be an object with the key \"family\", as to_json() writes. Read "
                   "other JSON with jsonlite.");
  for (header->type = BW_BIG_INTEGER; header->type < BW_TYPE_COUNT; header->type++) {
    const size_t length = strlen(bw_json_families[header->type]);
    if (strncmp(family->text, bw_json_families[header->type], length) != 0) continue;
    header->is_scalar = family->count == length;
    if (header->is_scalar || strcmp(family->text + length, "-batch") == 0) return BW_OK;
  }
  return bw_fail(report, BW_PARSE, "There is no \"family\" called \"%.40s\".", family->text);
}

/* The extents are compared with the count before anything is made from them. */
static bw_status read_shape(bw_layout *layout, const bw_json *shape, size_t count,
                            bw_report *report) {
  if (shape->kind != BW_JSON_ARRAY || shape->count > BW_MAX_RANK)
    return bw_fail(report, BW_PARSE, "\"shape\" must be an array of at most %d extents.",
                   BW_MAX_RANK);
  size_t dim[BW_MAX_RANK];
  double product = 1;
  for (size_t axis = 0; axis < shape->count; axis++) {
    int64_t extent = 0;
    BW_TRY(bw_json_int64(&shape->items[axis], 0, INT32_MAX, &extent, report));
    dim[axis] = (size_t)extent;
    product *= (double)extent;
  }
  if (product != (double)count)
    return bw_fail(report, BW_PARSE, "\"shape\" calls for %.15g elements, but \"values\" has %zu.",
                   product, count);
  return shape->count > 1 ? bw_layout_array(layout, (int)shape->count, dim, report) : BW_OK;
}

static bw_status read_batch(bw_json_header *header, const bw_json *document, bw_call *call) {
  bw_report *report = call->report;
  const bw_json *version = bw_json_find(document, "version");
  if (!version || version->kind != BW_JSON_INTEGER || version->integer < 1 || version->integer > 2)
    return bw_fail(report, BW_PARSE, "\"version\" must be 1 or 2, without quotes.");
  const char *keys[6] = {"version", "family", "values"}, **next = keys + 3;
  if (version->integer == 2) *next++ = "shape";
  if (bw_types[header->type]->precision) *next++ = "default_format";
  BW_TRY(bw_json_expect_keys(document, keys, report));

  const bw_json *values = bw_json_find(document, "values");
  if (values->kind != BW_JSON_ARRAY)
    return bw_fail(report, BW_PARSE, "\"values\" must be an array.");
  header->values = values->items;
  bw_layout_vector(&header->shape, values->count);
  if (version->integer == 2)
    BW_TRY(read_shape(&header->shape, bw_json_find(document, "shape"), values->count, report));
  if (!bw_types[header->type]->precision) return BW_OK;
  return read_default(&header->precision, bw_json_find(document, "default_format"),
                      bw_type_is_complex(header->type), call);
}

/* The digits of the numbers that make up a value, rather than describe it. */
static size_t count_digits(const bw_json *value) {
  static const char *const counted[] = {"value", "numerator", "denominator", "significand"};
  size_t digits = 0;
  for (size_t i = 0; value->kind == BW_JSON_OBJECT && i < value->count; i++)
    digits += count_digits(&value->items[i]);
  if (value->kind != BW_JSON_STRING) return digits;
  bool counts = !value->key;
  for (size_t k = 0; !counts && k < BW_COUNT_OF(counted); k++)
    counts = strcmp(value->key, counted[k]) == 0;
  return counts ? value->count - (value->text[0] == '-') : 0;
}

bw_status bw_json_open(bw_json_header *header, const bw_json *document, const bw_budget *limits,
                       bw_call *call) {
  BW_TRY(read_family(header, document, call->report));
  header->precision = 0;
  header->values = document;
  bw_layout_vector(&header->shape, 1);
  if (!header->is_scalar) BW_TRY(read_batch(header, document, call));
  bw_budget used = {0};
  for (size_t i = 0; limits && i < header->shape.count; i++) {
    const double digits = (double)count_digits(&header->values[i]);
    const double parts = bw_type_is_complex(header->type) ? 2 : 1;
    used.of[BW_DIGITS] += digits;
    bw_budget_add_value(&used, header->type, floor(digits / parts * M_LN10 / M_LN2));
  }
  return bw_budget_check(limits, &used, call->report);
}
