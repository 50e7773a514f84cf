/* Typed programs. R lets a variable change type, so a block of untyped code is copied once for each
   combination of types that reaches it. No value is ever promoted just because two paths meet, and
   every operation sees the types that R would see. */
#ifndef BW_PROGRAM_PROGRAM_H
#define BW_PROGRAM_PROGRAM_H

#include "program/code.h"

/* What certify() asks for: see program/certify.h. `most_bits` is 0 in any other program. */
typedef struct {
  int64_t precision; /* of the floats that it gives; 0 for doubles */
  int64_t most_bits;
} bw_certainty;

typedef struct {
  bw_code code;

  /* Set before typing. */
  int argument_count, output_count;
  bool optional;     /* the result may be NULL; one more output then says whether it is there */
  bool cautious;     /* do not assume that a scalar index is positive */
  int64_t precision; /* the arguments' largest default precision; typing adds the results' */
  const bw_context *context;
  bw_certainty certainty;

  /* Found by typing. An output is what its returns have in common: the promoted type, and a length
     and names that may be unknown. Its slot is BW_NO_SLOT if no return gives it. */
  bw_value *outputs;
  size_t longest; /* the greatest length that is known */
  int reduction_count;
  bool has_big;         /* some value has a big type */
  bool has_loop;        /* an element may take any time */
  bool has_vectors;     /* some value that differs between elements may not be a scalar */
  bool may_fail;        /* or defer, or need the main thread */
  bool has_assumed;     /* a cautious program would differ */
  bool may_need_main;   /* a kernel may have to call R */
  bool has_long_series; /* a certified kernel takes seconds at the greatest precisions */
} bw_program;

static inline bool bw_program_is_certified(const bw_program *program) {
  return program->certainty.most_bits > 0;
}

/* Replaces the untyped code with typed code. Call it inside bw_code_attempt(). */
void bw_program_type(bw_program *program);

/* The passes that bw_program_type() ends with. */

/* Joins blocks, and turns branches with short, cheap arms into selections. */
void bw_program_flatten(bw_program *program);
/* Drops unused work and needless copies. */
void bw_program_prune(bw_program *program);
/* Orders the blocks, and renumbers the slots so that short-lived values share a few. */
void bw_program_pack(bw_program *program);

#endif
