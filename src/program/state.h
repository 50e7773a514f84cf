/* The inside of a machine, shared by the files that run it. */
#ifndef BW_PROGRAM_STATE_H
#define BW_PROGRAM_STATE_H

#include "program/machine.h"

/* A register holds a vector of one length in every lane. In its own storage, the lanes of each
   element are adjacent. Arguments and constants are read where they are; an argument that must be
   reordered is copied bitwise, and its cells are still only borrowed. */
typedef struct {
  bw_vector vector;
  char *cells;
  size_t room, size;
  bw_slot_kind kind;
  bool is_known;   /* a uniform value that has been computed */
  bool is_running; /* in a fold, it depends on the total */
} bw_register;

/* Lanes [begin, end) are about to enter `block`. */
typedef struct {
  const bw_block *block;
  size_t begin, end;
  uint64_t turn; /* groups that have run long give way to those of an earlier turn */
} bw_group;

typedef struct bw_fold_step bw_fold_step;
typedef struct bw_ladder bw_ladder;

struct bw_machine {
  const bw_program *program;
  size_t width, lanes;
  bw_register *registers;
  bw_register staged; /* one lane's result, on its way to a register */
  bw_slab slab;
  bw_vector *operands;
  void *scratch;
  size_t scratch_bytes;
  void **states; /* of the program's reductions */

  /* The groups that are waiting, the next to run last. They lie side by side in that order. */
  bw_group *groups;
  size_t waiting;
  uint32_t *origins; /* where each lane started, once they are reordered */
  uint32_t *swaps;
  bool is_reordered;
  bool is_narrow; /* lanes have diverged before, so they go one at a time */
  size_t work;    /* since the last poll */

  bw_type_id *reached;
  int64_t reached_precision;
  const bw_value *returned;
  bw_fold_step *fold;

  bw_ladder *ladder; /* the machines that run a certified program for this one */
  bool is_level;     /* this is one of those */
};

static inline bw_operand bw_register_lanes(const bw_register *own, size_t lane) {
  const bw_vector *vector = &own->vector;
  return (bw_operand){vector->data + (ptrdiff_t)lane * vector->lane_step, vector->lane_step,
                      vector->type};
}

/* Room for `count` cells, keeping those that are there. */
BW_CHECKED bw_status bw_register_reserve(bw_register *own, size_t count, bw_report *report);

/* Gives a register this length in all lanes: BW_DIVERGED if a waiting lane needs its old one. */
BW_CHECKED bw_status bw_register_resize(bw_machine *machine, int slot, size_t length,
                                        bw_report *report);

/* Copies an argument into the register's own storage, if it is not there yet. */
BW_CHECKED bw_status bw_register_own(const bw_machine *machine, bw_register *own,
                                     bw_report *report);

void bw_cells_swap(size_t bytes, char *a, char *b);

/* Runs an instruction that is not an exit on lanes [begin, end). */
BW_CHECKED bw_status bw_machine_step(bw_machine *machine, bw_call *call, const bw_instruction *step,
                                     size_t begin, size_t end);
BW_CHECKED bw_status bw_machine_routine(bw_machine *machine, bw_call *call,
                                        const bw_instruction *step, size_t begin, size_t end);

/* Adds a group that lies just before those that are waiting, and moves it to its place. */
BW_CHECKED bw_status bw_groups_add(bw_machine *machine, bw_group group, bw_report *report);

/* Sends each lane of a group down the arm of its block's branch that `mask` picks. */
BW_CHECKED bw_status bw_groups_branch(bw_machine *machine, bw_group group, const int *mask,
                                      bw_report *report);

#endif
