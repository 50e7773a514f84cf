#include "program/certify.h"

#include <float.h>

#include "core/memory.h"
#include "program/state.h"

enum { GUARD_BITS = 75, MOST_LEVELS = 32, SERIES_BITS = 8192 };

/* A machine keeps the values that depend on no argument, so each precision has its own. */
struct bw_ladder {
  bw_machine *levels[MOST_LEVELS];
  bw_vector *arguments; /* of one lane */
  bw_outlet *staged;    /* one lane's results, before they are rounded */
};

void bw_certify_free(bw_machine *machine) {
  bw_ladder *ladder = machine->ladder;
  if (!ladder) return;
  for (int level = 0; level < MOST_LEVELS; level++) bw_machine_free(ladder->levels[level]);
  for (int i = 0; i < machine->program->output_count; i++) {
    const bw_outlet *staged = &ladder->staged[i];
    if (staged->cells) bw_cells_release(BW_CERTIFIED, staged->cells, staged->length);
    bw_memory_free(staged->cells);
  }
  bw_memory_free(ladder);
}

/* A machine's outlets have the same lengths in every run. */
static bw_status equip(bw_machine *machine, const bw_outlet *outlets, bw_report *report) {
  const size_t arguments = (size_t)machine->program->argument_count;
  const size_t outputs = (size_t)machine->program->output_count;
  bw_ladder *ladder = machine->ladder = bw_memory_zeroed(
      1, sizeof *ladder + arguments * sizeof(bw_vector) + outputs * sizeof(bw_outlet));
  if (!ladder) return bw_fail_memory(report);
  ladder->arguments = (void *)(ladder + 1);
  ladder->staged = (void *)(ladder->arguments + arguments);
  for (size_t i = 0; i < outputs; i++) {
    bw_outlet *staged = &ladder->staged[i];
    *staged = (bw_outlet){.type = BW_CERTIFIED, .length = outlets[i].length};
    if (staged->length == BW_ANY_LENGTH) staged->length = 1;
    if (!outlets[i].cells) continue;
    staged->cells = bw_memory_zeroed(staged->length + 1, sizeof(bw_certified));
    if (!staged->cells) return bw_fail_memory(report);
  }
  return BW_OK;
}

/* A ball round 0 may round to it, but unless it `may_be_zero` is narrowed further, to learn whether
   that deserves a warning. A true zero would never tell. */
static bw_status round_to_double(bw_call *call, double *out, bw_part x, bool may_be_zero) {
  unsigned *warnings = &call->report->warnings, unheard = 0;
  if (x.type != BW_BALL) {
    *out = bw_element_to_double(x.type, x.cell, warnings);
    return BW_OK;
  }
  const bw_ball *ball = x.cell;
  bw_ball end = {0};
  arb_get_lbound_arf(arb_midref(end.value), ball->value, ball->precision + GUARD_BITS);
  const double lower = bw_element_to_double(BW_BALL, &end, &unheard);
  arb_get_ubound_arf(arb_midref(end.value), ball->value, ball->precision + GUARD_BITS);
  *out = bw_element_to_double(BW_BALL, &end, &unheard);
  arb_clear(end.value);
  if (lower != *out) return BW_UNDECIDED;
  if (arb_contains_zero(ball->value)) {
    *out = 0;
    return may_be_zero ? BW_OK : BW_UNDECIDED;
  }
  *warnings |= unheard;
  return BW_OK;
}

static bw_status round_to_float(bw_call *call, bw_float *out, bw_part x) {
  if (x.type != BW_BALL)
    BW_TRY(bw_float_set(call, out, x.type, x.cell, call->precision));
  else
    BW_TRY(bw_float_set_arb(call, out, ((const bw_ball *)x.cell)->value, call->precision));
  const bool is_zero = x.type == BW_BIG_RATIONAL && fmpq_is_zero(x.cell);
  if (x.type != BW_BIG_FLOAT && !is_zero && !mpfr_regular_p(BW_MPFR(out)))
    call->report->warnings |= BW_WARN_FLOAT_RANGE;
  return BW_OK;
}

static bw_status round_one(bw_call *call, bw_type_id type, void *out, bw_part x, bool may_be_zero) {
  if (type == BW_DOUBLE) return round_to_double(call, out, x, may_be_zero);
  if (type == BW_BIG_FLOAT) return round_to_float(call, out, x);
  return bw_convert(call, type, 1, out, bw_operand_of(x.type, x.cell));
}

/* With `is_last`, what is undecided becomes NA: everything, unless the lane `has_returned`. */
static bw_status deliver(const bw_machine *machine, const bw_call *call, bw_outlet *outlets,
                         size_t lane, bool has_returned, bool is_last) {
  bw_context context = *call->context;
  context.precision = 0;
  bw_call own = *call;
  own.context = &context;
  own.precision = machine->program->precision;
  for (int i = 0; i < machine->program->output_count; i++) {
    const bw_outlet *staged = &machine->ladder->staged[i];
    bw_outlet *outlet = &outlets[i];
    outlet->length = staged->length;
    own.slab = outlet->slab;
    for (size_t k = 0; outlet->cells && k < outlet->length; k++) {
      const size_t at =
          outlet->spacing ? lane + k * (size_t)outlet->spacing : lane * outlet->length + k;
      void *out = bw_cell_at(outlet->type, outlet->cells, at);
      const bw_part x = bw_certified_part((const bw_certified *)staged->cells + k);
      const bool may_be_zero = is_last || (machine->program->has_long_series && x.type == BW_BALL &&
                                           ((const bw_ball *)x.cell)->precision >= SERIES_BITS);
      bw_status status =
          has_returned ? round_one(&own, outlet->type, out, x, may_be_zero) : BW_UNDECIDED;
      if (status == BW_UNDECIDED && is_last) {
        own.report->warnings |= BW_WARN_UNDECIDED;
        status = bw_types[outlet->type]->set_na(&own, out);
      }
      BW_TRY(status);
    }
  }
  return BW_OK;
}

static bw_status run_lane(bw_machine *machine, bw_call *call, bw_outlet *outlets, size_t lane) {
  const bw_program *program = machine->program;
  const int64_t most = program->certainty.most_bits;
  bw_ladder *ladder = machine->ladder;
  bw_context context = bw_context_default();
  context.max_bits = call->context->max_bits;
  context.precision = (program->precision ? program->precision : DBL_MANT_DIG) + GUARD_BITS;
  bw_call working = *call;
  working.context = &context;
  working.fast_math = false;
  for (bw_machine **level = ladder->levels;; level++, context.precision *= 2) {
    const bool is_last = context.precision >= most;
    if (is_last) context.precision = most;
    if (!*level) *level = bw_machine_new(program, 1);
    if (!*level) return bw_fail_memory(call->report);
    (*level)->is_level = true;
    bw_status status = bw_machine_run(*level, &working, 1, ladder->arguments, ladder->staged);
    const bool has_returned = status == BW_OK;
    machine->returned = has_returned ? bw_machine_returned(*level) : program->outputs;
    if (has_returned || (status == BW_UNDECIDED && is_last))
      status = deliver(machine, call, outlets, lane, has_returned, is_last);
    if (status != BW_UNDECIDED) return status;
    BW_TRY(bw_task_poll(call->task));
  }
}

bw_status bw_certify_run(bw_machine *machine, bw_call *call, size_t lanes,
                         const bw_vector *arguments, bw_outlet *outlets) {
  const bw_program *program = machine->program;
  call->report->index = 0;
  if (!machine->ladder) BW_TRY(equip(machine, outlets, call->report));
  for (int i = 0; i < program->output_count; i++) machine->reached[i] = program->outputs[i].type;
  for (size_t lane = 0; lane < lanes; lane++) {
    for (int i = 0; i < program->argument_count; i++) {
      machine->ladder->arguments[i] = arguments[i];
      machine->ladder->arguments[i].data += (ptrdiff_t)lane * arguments[i].lane_step;
    }
    BW_TRY(bw_at(call, lane, run_lane(machine, call, outlets, lane)));
  }
  call->report->status = BW_OK;
  call->report->index = BW_NO_INDEX;
  return BW_OK;
}
