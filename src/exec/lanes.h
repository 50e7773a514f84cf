/* The lane driver. It runs every reduction and scan of an array: a lane is the elements, in logical
   order, that differ only along the chosen axes. Threads share out whole lanes or, when those are
   few and long, pieces of them that are then combined in pairs. The pieces depend on the shape
   alone, so neither results nor errors depend on the number of threads. */
#ifndef BW_EXEC_LANES_H
#define BW_EXEC_LANES_H

#include "array/target.h"
#include "exec/reduction.h"

/* `inputs` has one view for each input of the reduction, all of one shape; `axes` has a bit for
   each axis that is folded. `out` has the reduction's result type, and one position for each lane
   or, for a scan, the inputs' shape; a lone single may also go to a double. A failure's index is
   the lowest failing position of the inputs. */
BW_CHECKED bw_status bw_lanes_run(const bw_reduction *reduction, const bw_view *inputs,
                                  uint32_t axes, const bw_target *out, const bw_call *call);

#define BW_MAX_ABREAST 256

/* Lanes that a reducer takes side by side, one step of all of them at a time, so that short or
   interleaved lanes fill the vector registers. The driver then does, one at a time, the lanes that
   the reducer has marked as left, or all of them if it failed. */
struct bw_abreast {
  size_t count, length; /* of lanes, and of each; neither is 0 */
  void *out;            /* a cell for each lane, unless this is a scan */
  bool left[BW_MAX_ABREAST];
};

/* The element at `step` of each lane, good until the next read of that input. */
BW_CHECKED bw_status bw_abreast_read(bw_abreast *lanes, int input, size_t step, bw_operand *out);

/* Delivers a scan's result at `step` of each lane, converting it to the result type. */
BW_CHECKED bw_status bw_abreast_write(bw_abreast *lanes, size_t step, bw_operand in);

#endif
