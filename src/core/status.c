#include "core/status.h"

#include <stdarg.h>
#include <stdio.h>

bw_status bw_fail(bw_report *report, bw_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(report->message, sizeof report->message, format, arguments);
  va_end(arguments);
  report->status = status;
  report->index = BW_NO_INDEX;
  return status;
}

bw_status bw_fail_memory(bw_report *report) {
  return bw_fail(report, BW_LIMIT, "There is not enough memory. Work on fewer or smaller numbers.");
}

const char *bw_status_name(bw_status status) {
  static const char *const names[BW_STATUS_COUNT] = {
      [BW_ARGUMENT] = "argument",
      [BW_TYPE] = "type",
      [BW_SHAPE] = "shape",
      [BW_INDEX] = "index",
      [BW_PARSE] = "parse",
      [BW_DOMAIN] = "domain",
      [BW_UNDECIDED] = "undecided",
      [BW_INEXACT] = "inexact",
      [BW_TRAP] = "trap",
      [BW_LIMIT] = "limit",
      [BW_CAPACITY] = "capacity",
      [BW_SCOPE] = "scope",
      [BW_INVALIDATED] = "invalidated",
      [BW_OWNERSHIP] = "ownership",
      [BW_COMPILE] = "compile",
      [BW_INTERNAL] = "internal",
  };
  return names[status];
}
