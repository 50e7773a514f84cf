/* The executor for work that is written for one element: constructors and readers of text. */
#ifndef BW_EXEC_FILL_H
#define BW_EXEC_FILL_H

#include "exec/map.h"

/* Writes the cell at `position`, given the inputs' elements there. */
typedef bw_status bw_filler(const void *data, bw_call *call, void *cell, size_t position,
                            const bw_operand *in);

/* Fills every cell of `out`, on the pool. There are at most BW_MAX_ARITY inputs. */
BW_CHECKED bw_status bw_fill(const bw_target *out, int input_count, const bw_view *inputs,
                             bw_filler *fill, const void *data, const bw_call *call);

#endif
