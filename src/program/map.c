#include "program/map.h"

#include "core/memory.h"
#include "exec/map.h"

typedef struct {
  bw_program_job *job;
  size_t width;
  int outlet_count;
  bool *in_place; /* for each argument: whether its vectors are read where they lie */
} mapping;

typedef struct {
  bw_machine *machine;
  bw_vector *arguments;
  bw_outlet *outlets;
} equipment;

static bw_status equip(const bw_map *map, bw_mapper *mapper) {
  const mapping *run = map->data;
  const size_t inputs = (size_t)map->input_count, outlets = (size_t)run->outlet_count;
  equipment *own =
      bw_memory_zeroed(1, sizeof *own + inputs * sizeof(bw_vector) + outlets * sizeof(bw_outlet));
  mapper->state = own;
  if (own) own->machine = bw_machine_new(run->job->program, run->width);
  if (!own || !own->machine) return bw_fail_memory(mapper->call.report);
  own->arguments = (void *)(own + 1);
  own->outlets = (void *)(own->arguments + inputs);
  for (size_t i = 0; i < inputs; i++) mapper->readers[i].block *= run->job->arguments[i].cell.count;
  for (size_t i = 0; i < outlets; i++) own->outlets[i] = run->job->outlets[i];
  for (int i = 0; i < map->output_count; i++) mapper->writers[i].block *= own->outlets[i].length;
  return BW_OK;
}

static bw_status read_argument(const bw_map *map, bw_mapper *mapper, int i, size_t position,
                               size_t lanes, bw_vector *vector) {
  const mapping *run = map->data;
  const bw_view *view = &map->inputs[i];
  const size_t length = run->job->arguments[i].cell.count;
  *vector = (bw_vector){(const char *)vector, 0, 0, length, map->input_types[i]};
  if (length == 0) return BW_OK;
  if (run->in_place[i]) {
    const ptrdiff_t size = (ptrdiff_t)bw_type_size(view->type);
    vector->step = view->layout.stride[0] * size;
    vector->lane_step = view->layout.stride[1] * size;
    vector->data = (const char *)view->data + view->layout.offset * size +
                   (ptrdiff_t)position * vector->lane_step;
    return BW_OK;
  }
  bw_operand cells;
  BW_TRY(bw_reader_read(&mapper->readers[i], &mapper->call, position * length, lanes * length,
                        &cells));
  *vector = (bw_vector){cells.data, cells.step * (ptrdiff_t)length, cells.step, length, cells.type};
  return BW_OK;
}

/* Instructions take turns at the arguments, which hides from the processor that each is read from
   end to end. So the next block's are asked for while this one is worked on. */
static void prefetch(const bw_vector *vector, size_t lanes) {
  enum { LINE = 64 };
  if (vector->lane_step <= 0 || vector->lane_step > LINE / 4) return;
  const size_t bytes = lanes * (size_t)vector->lane_step;
  for (size_t i = 0; i < vector->length && lanes > 1; i++) {
    const char *next = (const char *)bw_vector_at(vector, i) + bytes;
    for (size_t at = 0; at < bytes; at += LINE) __builtin_prefetch(next + at, 0, 2);
  }
}

/* Whether short results are the rows of a matrix, which the machine can then write directly. */
static bool has_adjacent_lanes(const bw_target *target, size_t length) {
  const bw_layout *layout = &target->layout;
  return layout->rank == 2 && layout->dim[0] == length && layout->stride[1] == 1 && length <= 128 &&
         layout->offset == 0 && !bw_type_is_big(target->type) &&
         !(target->buffer && target->buffer->packed);
}

static bw_status step(const bw_map *map, bw_mapper *mapper, size_t position, size_t lanes) {
  const mapping *run = map->data;
  bw_call *call = &mapper->call;
  if (!mapper->state) BW_TRY(equip(map, mapper));
  equipment *own = mapper->state;
  for (int i = 0; i < map->input_count; i++)
    BW_TRY(read_argument(map, mapper, i, run->job->first + position, lanes, &own->arguments[i]));
  for (int i = 0; i < map->output_count; i++) {
    bw_outlet *outlet = &own->outlets[i];
    outlet->cells = own;
    if (outlet->length == 0) continue;
    const bw_target *target = &map->outputs[i];
    if (has_adjacent_lanes(target, outlet->length)) {
      outlet->cells = bw_cell_at(target->type, target->data, position);
      outlet->spacing = target->layout.stride[0];
      continue;
    }
    BW_TRY(bw_writer_begin(&mapper->writers[i], call, position * outlet->length,
                           lanes * outlet->length, &outlet->cells));
    outlet->slab = call->slab;
  }
  for (int i = 0; i < map->input_count; i++)
    if (run->in_place[i] && position + 2 * lanes <= map->count) prefetch(&own->arguments[i], lanes);
  const bw_status status = bw_machine_run(own->machine, call, lanes, own->arguments, own->outlets);
  if (status != BW_OK) lanes = call->report->index;
  for (int i = 0; i < map->output_count; i++) {
    const bw_outlet *outlet = &own->outlets[i];
    if (lanes * outlet->length == 0 || outlet->spacing) continue;
    BW_TRY(bw_writer_commit(&mapper->writers[i], call, position * outlet->length,
                            lanes * outlet->length, outlet->cells));
  }
  return status;
}

static void finish(const bw_map *map, bw_mapper *mapper) {
  const mapping *run = map->data;
  bw_program_job *job = run->job;
  equipment *own = mapper->state;
  if (!own) return;
  for (int i = 0; own->machine && i < job->program->output_count; i++) {
    const bw_type_id type = bw_machine_reached(own->machine, i), before = job->reached[i];
    if (type != BW_TYPE_COUNT)
      job->reached[i] = before == BW_TYPE_COUNT ? type : bw_type_promote(before, type);
    const int64_t precision = bw_machine_reached_precision(own->machine);
    if (precision > job->reached_precision) job->reached_precision = precision;
    if (job->targets) continue;
    job->outlets[i].length = own->outlets[i].length;
    job->returned = bw_machine_returned(own->machine);
  }
  bw_machine_free(own->machine);
  bw_memory_free(own);
}

/* One view of all an argument's elements, each position's together. It is left as two axes when
   both are evenly spaced and nothing needs converting. */
static bw_status join_axes(const bw_mapped *argument, bw_view *view, bool *in_place,
                           bw_report *report) {
  bw_layout positions = argument->view.layout;
  bw_layout_simplify(&positions);
  *view = argument->view;
  view->layout = argument->cell;
  view->layout.offset = positions.offset;
  bw_layout_simplify(&view->layout);
  *in_place =
      view->layout.rank == 1 && positions.rank == 1 && !view->packed && view->type != BW_SINGLE;
  for (int axis = 0; axis < positions.rank; axis++)
    BW_TRY(bw_layout_append(&view->layout, positions.dim[axis], positions.stride[axis], report));
  if (!*in_place) bw_layout_simplify(&view->layout);
  return BW_OK;
}

bw_status bw_program_map(bw_program_job *job, const bw_call *call) {
  const bw_program *program = job->program;
  const size_t inputs = (size_t)program->argument_count;
  mapping run = {job, bw_machine_width(program), program->output_count + program->optional, NULL};
  bw_view *views = bw_memory_new(inputs, sizeof(bw_view) + sizeof(bw_type_id) + sizeof(bool));
  if (!views) return bw_fail_memory(call->report);
  bw_type_id *types = (void *)(views + inputs);
  run.in_place = (void *)(types + inputs);
  bw_status status = BW_OK;
  for (size_t i = 0; i < inputs && status == BW_OK; i++) {
    status = join_axes(&job->arguments[i], &views[i], &run.in_place[i], call->report);
    types[i] = views[i].type == BW_SINGLE ? BW_DOUBLE : views[i].type;
  }
  for (int i = 0; i < program->output_count; i++) {
    job->reached[i] = BW_TYPE_COUNT;
    if (job->targets && job->outlets[i].length > BW_BLOCK) run.width = 1;
  }
  const bw_map map = {.count = job->targets ? job->count : 1,
                      .block = run.width = bw_size_min(run.width, job->count),
                      .input_count = program->argument_count,
                      .output_count = job->targets ? run.outlet_count : 0,
                      .inputs = views,
                      .input_types = types,
                      .outputs = job->targets,
                      .step = step,
                      .finish = finish,
                      .data = &run,
                      .serial = job->serial || !job->targets};
  if (status == BW_OK) status = bw_map_run_once(&map, call);
  bw_memory_free(views);
  return status;
}
