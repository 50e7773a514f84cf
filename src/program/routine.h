/* Routines: the operations on short vectors that are not elementwise. Each says what it makes of
   known types and lengths, and does the work of one lane. On plain values it must give exactly what
   base R gives, or BW_DEFERRED. */
#ifndef BW_PROGRAM_ROUTINE_H
#define BW_PROGRAM_ROUTINE_H

#include "program/program.h"

/* A vector in each of several lanes. The steps are in bytes. */
typedef struct {
  const char *data;
  ptrdiff_t lane_step, step;
  size_t length;
  bw_type_id type;
} bw_vector;

static inline const void *bw_vector_at(const bw_vector *vector, size_t i) {
  return vector->data + (ptrdiff_t)i * vector->step;
}

static inline bw_operand bw_vector_cells(const bw_vector *vector, size_t from) {
  return (bw_operand){bw_vector_at(vector, from), vector->step, vector->type};
}

typedef struct {
  bw_program *program;
  /* Typed, and not yet in a block. If its `kernel` is set, that does the work instead, on the first
 operands. */
  bw_instruction *instruction;
  int count;
  const bw_value *in;
  bw_type_id *operands; /* what to convert each operand to; at first, its own type */
  bw_value out;
  /* If this is set, nothing need run: the result has the elements of this slot. */
  int same_as;
  /* R takes over if this is reached, as it is for a NULL that a loop would have filled. */
  bool is_deferred;
} bw_typing;

_Noreturn void bw_typing_decline(const bw_typing *typing, const char *reason);

/* The result is this number, which is known now. */
void bw_typing_know(bw_typing *typing, bw_type_id type, double number);

/* Whether an operand is a constant number, and if so its value. */
static inline bool bw_typing_is_number(const bw_typing *typing, int operand, double *number) {
  return bw_code_is_number(&typing->program->code, typing->in[operand].slot, number);
}

/* The work is this named reduction, whose result type the routine takes. */
void bw_typing_reduce(bw_typing *typing, const char *name, const bw_type_id *types);

/* The work is the routine's form for plain complex numbers, or is declined if it has none. */
void bw_typing_complex(bw_typing *typing);

/* Versions of R differ over complex arithmetic that is not finite, so that is left to it. */
bool bw_complex_is_finite(const void *cell);

/* Names that depend on which elements are picked. */
static inline const bw_names *bw_names_picked(const bw_value *from) {
  return from->names ? &bw_names_unknown : NULL;
}

typedef struct bw_machine bw_machine;

/* One use of a routine. `in` starts at the current lane. */
typedef struct {
  bw_machine *machine;
  const bw_instruction *instruction;
  bw_call *call;
  bw_vector *in;
  bw_type_id type;  /* of the result */
  size_t lane, end; /* the rest is the machine's own */
  bool is_sized, is_staged;
} bw_site;

/* Adjacent cells for this lane's result, which may hold old elements. Call it once. */
BW_CHECKED bw_status bw_site_result(bw_site *site, size_t length, void **cells);

/* Instead of that, a routine may do all the lanes that are left at once. Each element of their
   machine-typed results is then a row of adjacent cells, and rows are `*step` bytes apart. */
static inline size_t bw_site_lanes(const bw_site *site) { return site->end - site->lane; }
BW_CHECKED bw_status bw_site_rows(bw_site *site, size_t length, char **cells, ptrdiff_t *step);

/* For a routine that works in place: its first operand, made at least this long. Added cells are
   not set. */
BW_CHECKED bw_status bw_site_extend(bw_site *site, size_t length, char **cells, ptrdiff_t *step);

/* Memory that is good until this is next called; or NULL. */
BW_CHECKED void *bw_site_scratch(bw_site *site, size_t count, size_t size);

/* Runs the instruction's reduction on one lane. */
BW_CHECKED bw_status bw_site_reduce(bw_site *site, bool na_rm, size_t count, const bw_operand *in,
                                    void *out);

/* Writes the elements of `from` at these positions as the result; BW_NO_INDEX gives NA. */
BW_CHECKED bw_status bw_site_gather(bw_site *site, const bw_vector *from, size_t count,
                                    const size_t *positions);

/* An operand that must be one number, or one logical that is not NA; anything else is left to R. */
BW_CHECKED bw_status bw_site_number(const bw_site *site, int operand, double *number);
BW_CHECKED bw_status bw_site_flag(const bw_site *site, int operand, bool *flag);

static inline bw_status bw_site_stop(const bw_site *site, const char *message) {
  return bw_fail(site->call->report, BW_STOPPED, "%s", message);
}

struct bw_routine {
  const char *name;
  int arity; /* -1 for any number */
  void (*type)(bw_typing *typing);
  bw_status (*run)(bw_site *site);
  /* May be NULL. Does all the lanes at once when the result is known to be a machine scalar, or
     gives false to leave them to `run`. */
  bool (*across)(const bw_site *site, size_t lanes, void *out);
  bool in_place; /* the result replaces the first operand, in its slot */
};

/* Each table ends with a row that has no name. */
extern const bw_routine bw_sequence_routines[], bw_index_routines[], bw_summary_routines[],
    bw_order_routines[], bw_matrix_routines[];

const bw_routine *bw_routine_find(const char *name);

#endif
