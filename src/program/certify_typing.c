/* What must change type so that nothing is rounded. Doubles that are only moved, compared or used
   as counts stay doubles, since they are exact as they stand. */
#include "program/certify.h"

static bool is_among(const char *name, const char *const *names) {
  while (*names && strcmp(*names, name) != 0) names++;
  return *names != NULL;
}

#define IS_AMONG(name, ...) is_among(name, (const char *const[]){__VA_ARGS__, NULL})

bw_type_id bw_certify_operand(bw_code *code, const bw_instruction *step, int i,
                              const bw_value *in) {
  const char *routine = step->op == BW_OP_ROUTINE ? step->routine->name : "";
  if (in->type == BW_RAW || bw_type_is_complex(in->type))
    bw_code_decline(code, step->origin, "uses raw or complex values");
  if (in->is_null || step->op == BW_OP_COPY) return in->type;
  if (i == 0 && IS_AMONG(routine, "length", "subset", "element", "matrix_subset", "matrix_cells"))
    return in->type;
  if (IS_AMONG(routine, "product", "cumsum", "cumprod")) return BW_CERTIFIED;
  if (i < step->count - 1 && IS_AMONG(routine, "sum", "prod", "mean", "var", "sd"))
    return BW_CERTIFIED;
  if (!bw_type_is_big(in->type)) return in->type;
  return step->op == BW_OP_TEST || IS_AMONG(routine, "truth") ? BW_LOGICAL : BW_CERTIFIED;
}

bool bw_certify_is_boxed(const bw_instruction *step, bw_type_id type) {
  return bw_type_is_big(type) &&
         !(step->op == BW_OP_ROUTINE &&
           IS_AMONG(step->routine->name, "subset", "matrix_subset", "replace", "plain"));
}

void bw_certify_check(const bw_typing *typing) {
  if (typing->out.type == BW_DOUBLE &&
      !IS_AMONG(typing->instruction->routine->name, "one", "plain", "bare", "as_long_as", "c",
                "rep", "rev", "without_ends", "subset", "element", "matrix_subset", "replace",
                "sort", "middle", "max", "min", "cummax", "cummin", "drop", "t", "matrix_cells"))
    bw_typing_decline(typing, "would be rounded to doubles");
}

/* Whether the machine's own arithmetic is exact. */
static bool stays_plain(const bw_binding *binding, const bw_instruction *step,
                        const bw_type_id *types) {
  bool of_logicals = true;
  for (int k = 0; k < step->count; k++) {
    of_logicals &= types[k] == BW_LOGICAL;
  }
  if (binding->result != BW_INTEGER) return binding->result == BW_LOGICAL;
  return of_logicals || step->detail == BW_COUNTS_TURNS ||
         (bw_binding_is(binding, step->kernel->silent) && step->count == 1);
}

static bw_status bind_as(bw_binding *binding, const bw_instruction *step, const bw_type_id *types,
                         bw_type_id number, bw_report *report) {
  bw_type_id seen[BW_MAX_ARITY] = {number};
  for (int k = 1; k < step->count; k++) seen[k] = types[k] == BW_LOGICAL ? BW_LOGICAL : number;
  return bw_kernel_bind(binding, step->kernel, seen, 0, report);
}

/* A kernel that refuses balls may take whole numbers, which it does not round. */
bw_status bw_certify_bind(bw_program *program, bw_binding *binding, const bw_instruction *step,
                          const bw_type_id *types, bw_report *report) {
  const bw_kernel *kernel = step->kernel;
  program->has_long_series |=
      IS_AMONG(kernel->name, "zeta", "psigamma", "trigamma", "hyp1f1", "hyp2f1", "pt", "qt",
               "pchisq", "qchisq", "pf", "pgamma", "pbeta", "pbinom", "ppois");
  bool is_plain = true;
  for (int k = 0; k < step->count; k++) is_plain &= !bw_type_is_big(types[k]);
  if (is_plain && bw_kernel_bind(binding, kernel, types, 0, report) == BW_OK &&
      stays_plain(binding, step, types))
    return BW_OK;
  if (strncmp(kernel->name, "ball_", strlen("ball_")) == 0) return BW_TYPE;
  if (bind_as(binding, step, types, BW_BALL, report) != BW_OK) {
    BW_TRY(bind_as(binding, step, types, BW_BIG_INTEGER, report));
    return bw_type_is_exact(binding->domain) && !kernel->loops[BW_BIG_FLOAT] ? BW_OK : BW_TYPE;
  }
  if (binding->domain == BW_LOGICAL) return BW_OK;
  const bool only_picks = strcmp(kernel->name, "ifelse") == 0;
  for (int k = only_picks; k < step->count; k++) binding->operands[k] = BW_CERTIFIED;
  binding->domain = BW_CERTIFIED;
  if (binding->result == BW_LOGICAL) {
    binding->loop = bw_certified_test_loop;
    return BW_OK;
  }
  binding->result = BW_CERTIFIED;
  binding->loop = only_picks ? kernel->loops[BW_BALL] : bw_certified_loop;
  return BW_OK;
}

void bw_certify_outputs(bw_program *program) {
  program->precision = program->certainty.precision;
  program->has_big = program->may_fail = true;
  for (bw_value *output = program->outputs; output < program->outputs + program->output_count;
       output++) {
    if (output->type == BW_RAW || bw_type_is_complex(output->type))
      bw_code_decline(&program->code, NULL, "gives raw or complex values");
    if (output->type != BW_LOGICAL) output->type = program->precision ? BW_BIG_FLOAT : BW_DOUBLE;
  }
}
