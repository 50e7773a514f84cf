/* Conversion limits: one budget for one call that reads or writes text. */
#ifndef BW_IO_LIMITS_H
#define BW_IO_LIMITS_H

#include "array/view.h"

typedef enum {
  BW_INPUT_BYTES,
  BW_OUTPUT_BYTES,
  BW_DIGITS,
  BW_VALUES,
  BW_ALLOCATED_BYTES,
  BW_RESOURCE_COUNT
} bw_resource;

/* What a call uses, or the most that it may. Functions take NULL for no limits. */
typedef struct {
  double of[BW_RESOURCE_COUNT];
} bw_budget;

/* As the arguments of conversion_limits(). */
extern const char *const bw_limit_names[BW_RESOURCE_COUNT];

BW_CHECKED bw_status bw_budget_check(const bw_budget *limits, const bw_budget *used,
                                     bw_report *report);

/* Adds one new element. `bits` is a float's or ball's precision, or an exact number's size. */
void bw_budget_add_value(bw_budget *used, bw_type_id type, double bits);

/* Refuses a view whose text in `base` is sure to be over the limits, without writing any of it. */
BW_CHECKED bw_status bw_budget_check_output(const bw_budget *limits, const bw_view *view, int base,
                                            bw_report *report);

#endif
