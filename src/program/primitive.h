/* The language's own elementwise steps, bound like kernels so that they run like them. */
#ifndef BW_PROGRAM_PRIMITIVE_H
#define BW_PROGRAM_PRIMITIVE_H

#include "program/code.h"

/* As bw_convert(), or as a constructor of one number. */
const bw_binding *bw_primitive_convert(bw_code *code, bw_type_id from, bw_conversion how);

/* Joins two parts: see number/pair.h. */
const bw_binding *bw_primitive_join(bw_code *code, bw_conversion how);

/* Reads `text`, and ignores its operand. */
const bw_binding *bw_primitive_parse(bw_code *code, const char *text, bw_conversion how);

/* Takes a logical and a mask of 0 or 1, and gives 0 wherever the mask does. For BW_TEST_TRUE, an NA
   where the mask is 1 is BW_STOPPED. */
const bw_binding *bw_primitive_test(bw_test test);

/* Takes a mask and two values of a type that is logical, integer or double. */
const bw_binding *bw_primitive_select(bw_type_id type);

#endif
