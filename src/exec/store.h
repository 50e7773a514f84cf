/* Writing into an array whose machine type is fixed. Doubles round to single; any other value
   must arrive unchanged, or it is refused with BW_INEXACT. */
#ifndef BW_EXEC_STORE_H
#define BW_EXEC_STORE_H

#include "array/target.h"

/* Whether these elements can be stored as `type`. On failure the report's index is the first that
   cannot. Safe on any thread. */
BW_CHECKED bw_status bw_store_check_cells(bw_call *call, bw_type_id type, size_t count,
                                          bw_operand in);

/* The same for a whole view, from the main thread. */
BW_CHECKED bw_status bw_store_check(const bw_view *in, bw_type_id type, const bw_call *call);

#endif
