/* Running a program at every position, on the elementwise executor. */
#ifndef BW_PROGRAM_MAP_H
#define BW_PROGRAM_MAP_H

#include "array/target.h"
#include "program/machine.h"

/* An argument: where each position's first element lies, and where the rest lie from there. */
typedef struct {
  bw_view view;
  bw_layout cell;
} bw_mapped;

typedef struct {
  const bw_program *program;
  size_t first, count; /* the positions of the arguments that are run */
  const bw_mapped *arguments;
  /* One of each for every outlet: see bw_machine_run(). Only the type and length of an outlet are
     set. A target has the elements of one result at consecutive positions, starting from 0. */
  bw_outlet *outlets;
  const bw_target *targets;
  bool serial; /* after BW_NEEDS_MAIN, start again with fresh targets and this set */

  bw_type_id *reached; /* for each output: see bw_machine_reached() */
  int64_t reached_precision;
  const bw_value *returned; /* after measuring: see bw_machine_returned() */
} bw_program_job;

/* With no targets, runs the first position only, to learn the outlets' lengths. A failure's index
   counts from `first`, and the results before it have been written. */
BW_CHECKED bw_status bw_program_map(bw_program_job *job, const bw_call *call);

#endif
