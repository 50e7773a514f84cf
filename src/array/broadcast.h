/* Pairing up the elements of several arrays. */
#ifndef BW_ARRAY_BROADCAST_H
#define BW_ARRAY_BROADCAST_H

#include "array/view.h"

typedef enum {
  BW_ALIGN_LEADING,  /* axes pair from the first; missing ones and extents of 1 stretch */
  BW_ALIGN_TRAILING, /* the same from the last, as in NumPy */
  BW_ALIGN_SHORTEST, /* by position up to the shortest length, unless all have one higher rank */
  BW_ALIGN_OPERATOR  /* as leading, but a vector fills an array or its first axis, and never less */
} bw_align;

/* Finds the dense `shape` of the result, and changes each view's layout so that its element at any
   position of the result is the one to use there. */
BW_CHECKED bw_status bw_broadcast(bw_view *views, int count, bw_align align, bw_layout *shape,
                                  bw_report *report);

/* Stretches one layout to a given shape, with leading or trailing alignment. */
BW_CHECKED bw_status bw_broadcast_to(bw_layout *layout, const bw_layout *shape, bw_align align,
                                     bw_report *report);

#endif
