/* Text whose bytes sort as numbers do, for code that can compare only strings. */
#ifndef BW_IO_ORDER_KEY_H
#define BW_IO_ORDER_KEY_H

#include "core/bytes.h"
#include "number/type.h"

/* Appends the key of a real element that is not NA or NaN. Keys of one type can be compared,
   whatever their precisions. False for a ball that has a radius. */
BW_CHECKED bool bw_order_key(bw_bytes *out, bw_type_id type, const void *cell);

#endif
