#include "array/broadcast.h"

static bw_status mismatch(const bw_layout *a, const bw_layout *b, bw_report *report) {
  return bw_fail(report, BW_SHAPE,
                 "Can't pair %s with %s. Nothing is recycled: use rep() or reshape one of them.",
                 bw_layout_describe(a).text, bw_layout_describe(b).text);
}

/* The axis of `layout` that pairs with `axis` of a result of this rank, or -1. */
static int paired_axis(const bw_layout *layout, int axis, int rank, bw_align align) {
  const int own = align == BW_ALIGN_TRAILING ? axis - (rank - layout->rank) : axis;
  return own >= 0 && own < layout->rank ? own : -1;
}

bw_status bw_broadcast_to(bw_layout *layout, const bw_layout *shape, bw_align align,
                          bw_report *report) {
  ptrdiff_t stride[BW_MAX_RANK];
  if (layout->rank > shape->rank) return mismatch(layout, shape, report);
  for (int axis = 0; axis < shape->rank; axis++) {
    const int own = paired_axis(layout, axis, shape->rank, align);
    const size_t extent = own < 0 ? 1 : layout->dim[own];
    if (extent != 1 && extent != shape->dim[axis]) return mismatch(layout, shape, report);
    stride[axis] = extent == 1 ? 0 : layout->stride[own];
  }
  layout->rank = shape->rank;
  layout->is_array = shape->is_array;
  layout->count = shape->count;
  for (int axis = 0; axis < shape->rank; axis++) {
    layout->dim[axis] = shape->dim[axis];
    layout->stride[axis] = stride[axis];
  }
  return BW_OK;
}

/* The smallest shape to which the views of at least this rank might stretch. */
static bw_status common_shape(const bw_view *views, int count, int least_rank, bw_align align,
                              bw_layout *shape, bw_report *report) {
  size_t dim[BW_MAX_RANK];
  int rank = 1;
  bool is_array = false;
  for (int i = 0; i < count; i++) {
    if (views[i].layout.rank > rank) rank = views[i].layout.rank;
    is_array |= views[i].layout.is_array;
  }
  for (int axis = 0; axis < rank; axis++) {
    dim[axis] = 1;
    for (int i = 0; i < count && dim[axis] == 1; i++) {
      const bw_layout *layout = &views[i].layout;
      const int own = paired_axis(layout, axis, rank, align);
      if (own >= 0 && layout->rank >= least_rank) dim[axis] = layout->dim[own];
    }
  }
  BW_TRY(bw_layout_array(shape, rank, dim, report));
  shape->is_array = is_array;
  return BW_OK;
}

static bw_status pair_shortest(bw_view *views, int count, bw_layout *shape, bw_report *report) {
  size_t length = SIZE_MAX;
  for (int i = 0; i < count; i++)
    if (!bw_layout_is_scalar(&views[i].layout)) length = bw_size_min(length, views[i].layout.count);
  bw_layout_vector(shape, length == SIZE_MAX ? 1 : length);
  for (int i = 0; i < count; i++)
    if (bw_layout_is_scalar(&views[i].layout))
      BW_TRY(bw_broadcast_to(&views[i].layout, shape, BW_ALIGN_LEADING, report));
  return BW_OK;
}

bw_status bw_broadcast(bw_view *views, int count, bw_align align, bw_layout *shape,
                       bw_report *report) {
  int lowest = BW_MAX_RANK, highest = 1;
  for (int i = 0; i < count; i++) {
    const bw_layout *layout = &views[i].layout;
    if (bw_layout_is_scalar(layout)) continue;
    if (layout->rank < lowest) lowest = layout->rank;
    if (layout->rank > highest) highest = layout->rank;
  }
  if (align == BW_ALIGN_SHORTEST && (highest == 1 || lowest != highest))
    return pair_shortest(views, count, shape, report);

  const bool strict = align == BW_ALIGN_OPERATOR;
  BW_TRY(common_shape(views, count, strict && highest > 1 ? 2 : 1, align, shape, report));
  for (int i = 0; i < count; i++) {
    bw_layout *layout = &views[i].layout;
    if (strict && layout->rank == 1 && !bw_layout_is_scalar(layout)) {
      if (layout->count == shape->count) continue;
      if (layout->count != shape->dim[0]) return mismatch(shape, layout, report);
    }
    BW_TRY(bw_broadcast_to(layout, shape, align, report));
  }
  return BW_OK;
}
