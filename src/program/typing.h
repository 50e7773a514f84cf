/* Typing the instructions of one block: what program.c, which follows the paths, asks of step.c. */
#ifndef BW_PROGRAM_TYPING_H
#define BW_PROGRAM_TYPING_H

#include "program/routine.h"

typedef struct bw_uniform bw_uniform;

typedef struct {
  bw_program *program;
  bw_code *code;
  int variable_count;         /* the slots of the untyped code */
  bw_value *values;           /* of each of those, at this point of this path */
  int (*homes)[BW_TYPE_ROOM]; /* the register of each for each type; 0 if there is none yet */
  bw_uniform *uniforms;       /* so that a uniform value has one slot on every path */
  int64_t precision;          /* the largest among the operands of the current instruction */
  bw_block *block;            /* the typed block that is being written */
} bw_typer;

/* Writes the typed form of an instruction that is not an exit, and updates the values. False when
   only R can go on from here. */
bool bw_typer_step(bw_typer *typer, const bw_instruction *step);

#endif
