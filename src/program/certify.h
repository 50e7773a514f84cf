/* Certified programs, which give the correctly rounded value of a formula. Typing moves everything
   that could round into the type of number/certified.h. Each lane is then run at a rising
   precision, until no step is undecided and the result can be rounded. */
#ifndef BW_PROGRAM_CERTIFY_H
#define BW_PROGRAM_CERTIFY_H

#include "kernel/loop.h"
#include "number/certified.h"
#include "program/machine.h"

/* certify_typing.c */

/* The type that an operand must have before a step is typed. */
bw_type_id bw_certify_operand(bw_code *code, const bw_instruction *step, int i, const bw_value *in);

/* Certified numbers are reduced as batches are, but indexed as the plain vectors in the formula. */
bool bw_certify_is_boxed(const bw_instruction *step, bw_type_id type);

/* These two stand in for bw_kernel_bind() and bw_reduction_bind(). */
BW_CHECKED bw_status bw_certify_bind(bw_program *program, bw_binding *binding,
                                     const bw_instruction *step, const bw_type_id *types,
                                     bw_report *report);
BW_CHECKED bw_status bw_certify_reduction(bw_reduction *reduction, const char *name,
                                          bw_report *report);

/* Declines a typed routine that would compute a double. */
void bw_certify_check(const bw_typing *typing);

/* Gives the outputs the types to which they are rounded. */
void bw_certify_outputs(bw_program *program);

/* certify_kernel.c */

/* Any kernel that takes balls. `out` is an element, or a logical if that is the kernel's result. */
BW_CHECKED bw_status bw_certified_apply(const bw_kernel *kernel, bw_call *call, void *out,
                                        const bw_certified *const *x);
bw_loop bw_certified_loop, bw_certified_test_loop;

/* From certified elements. A double is only good as a count or an index: it is on the same side of
   every integer as the number. */
bw_loop bw_certified_narrow_loop;

/* certify.c */

/* bw_machine_run() for the machine that a caller has. It makes another for each precision. */
BW_CHECKED bw_status bw_certify_run(bw_machine *machine, bw_call *call, size_t lanes,
                                    const bw_vector *arguments, bw_outlet *outlets);
void bw_certify_free(bw_machine *machine);

#endif
