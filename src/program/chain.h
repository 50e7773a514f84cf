/* A compiled function as a reducer: a left fold, in which each result is the next first operand.

   The accumulator starts as the lane's first element or the initial value, as it is, and then has
   whatever type the function returned. So there is a program for each type that it can reach. */
#ifndef BW_PROGRAM_CHAIN_H
#define BW_PROGRAM_CHAIN_H

#include <stdatomic.h>

#include "program/program.h"

/* The function for one type of accumulator. */
typedef struct {
  const bw_program *program; /* of two scalars, giving one; NULL if the type is never reached */
  /* In an exact fold, a step that makes a float of operands that have no precision is first run
     with this program, which rounds, to learn the precision of the total. */
  const bw_program *trial;
  unsigned returns; /* the BW_TYPE_BIT() of each type that it can give */
} bw_link;

typedef struct {
  bw_link links[BW_TYPE_COUNT];
  bw_type_id element; /* what the lane's elements are converted to */
  bw_operand initial; /* its data is NULL when there is none */
  bool is_exact;      /* a float total is rounded as it is stored */
  bool is_associative;
  atomic_uint *stored; /* gains the BW_TYPE_BIT() of each accumulator that is stored */
} bw_chain;

/* The types of a program's results, as bits. */
unsigned bw_program_returns(const bw_program *program);

/* No lane may be empty. `chain` must outlast the reduction. */
void bw_chain_bind(bw_reduction *reduction, const bw_chain *chain, bw_type_id input,
                   bw_type_id result, bool is_scan);

static inline bool bw_type_is_float(bw_type_id type) {
  return type == BW_BIG_FLOAT || type == BW_BIG_COMPLEX;
}

/* Rounds the total of an exact fold once, into a cell of a float type. `precision` is the largest
   among the operands so far. */
BW_CHECKED bw_status bw_chain_round(bw_call *call, bw_operand total, int64_t precision,
                                    bw_type_id type, void *out);

#endif
