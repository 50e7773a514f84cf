/* Copying the elements of a selection. */
#ifndef BW_EXEC_GATHER_H
#define BW_EXEC_GATHER_H

#include "array/selection.h"
#include "exec/map.h"

/* Writes the selected elements of `in` to `out`, converting as bw_convert() does. An NA index gives
   NA. */
BW_CHECKED bw_status bw_gather(const bw_view *in, const bw_selection *selection,
                               const bw_target *out, const bw_call *call);

/* Writes machine cells of the target's type, in order, to the selected cells of `out`, skipping NA
   indices. `values` may have a step of 0, and must not overlap `out`. */
void bw_scatter(bw_operand values, const bw_selection *selection, const bw_target *out);

#endif
