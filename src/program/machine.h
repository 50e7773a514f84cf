/* Running a program on a block of lanes, each of which is one call of the closure.

   Every instruction is one loop over the lanes that have reached it. Where lanes part at a branch
   they are reordered so that each group is adjacent, and the group that is earliest in the program
   runs first, so groups meet again where paths join. A branch that is not taken is not run. If
   lanes need vectors of different lengths, or one fails, the block is run again a lane at a time;
   long vectors are run that way from the start, and then each loop runs along the vector. */
#ifndef BW_PROGRAM_MACHINE_H
#define BW_PROGRAM_MACHINE_H

#include "program/routine.h"

/* Where one output goes: `length` adjacent cells for each lane in turn. */
typedef struct {
  void *cells; /* NULL to learn the first lane's length instead */
  bw_slab *slab;
  bw_type_id type;
  size_t length;
  /* If set, machine cells lie the other way: the lanes are adjacent, and elements this many cells
     apart. */
  ptrdiff_t spacing;
} bw_outlet;

/* How many lanes suit a program. */
size_t bw_machine_width(const bw_program *program);

/* One thread's registers, for at most `width` lanes; or NULL. It must always be run under the same
   context, since it keeps the values that depend on no argument. */
BW_CHECKED bw_machine *bw_machine_new(const bw_program *program, size_t width);
void bw_machine_free(bw_machine *machine);

/* `arguments` has one entry for each of the program's, of its type and length. `outlets` has one
   for each output and, for an optional result, a last one of logicals that say where it is present;
   an absent result is NA. Outlets overlap no argument, unless the program cannot fail and they are
   the same machine cells. On failure the report's index is the lowest failing lane, and the lanes
   before it have been written. A result of another length than its outlet's is BW_SHAPE. */
BW_CHECKED bw_status bw_machine_run(bw_machine *machine, bw_call *call, size_t lanes,
                                    const bw_vector *arguments, bw_outlet *outlets);

/* The promoted type of all that an output has been given; BW_TYPE_COUNT if nothing. */
bw_type_id bw_machine_reached(const bw_machine *machine, int output);

/* The largest default precision of all that any output has been given. */
int64_t bw_machine_reached_precision(const bw_machine *machine);

/* What is known of the outputs of the last lane that returned; NULL if its result was absent. */
const bw_value *bw_machine_returned(const bw_machine *machine);

/* The error for results that do not stack, on every path. */
bw_status bw_fail_ragged(bw_report *report, const char *shape, const char *first_shape);

/* Whether a program of a double and a double or integer, giving a double, can use
 * bw_machine_fold(). */
bool bw_machine_can_fold(const bw_program *program);

/* A tight loop for one lane: `*total = f(*total, in[i])` for each of `count` elements, storing each
   total in `prefixes` unless that is NULL. The report's index is the failing element. */
BW_CHECKED bw_status bw_machine_fold(bw_machine *machine, bw_call *call, double *total,
                                     size_t count, bw_operand in, double *prefixes);

#endif
