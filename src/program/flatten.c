/* Dividing lanes between the arms of a branch costs more than a few vector instructions do. So when
   both arms are short and cheap, every lane runs both and then selects. Such work cannot fail, and
   its warnings are held to the lanes that took the arm. */
#include "program/primitive.h"
#include "program/program.h"

enum { LONGEST_ARM = 32 };

/* The registers that an arm assigns, and where it now leaves their values. */
typedef struct {
  int count, variables[LONGEST_ARM], values[LONGEST_ARM];
} renaming;

static bool is_silent(const bw_binding *binding) {
  return bw_binding_is(binding, binding->kernel->silent);
}

static bool is_cheap_arm(const bw_code *code, const bw_block *arm) {
  if (arm->predecessors != 1 || arm->last->op != BW_OP_JUMP) return false;
  int length = 0;
  for (const bw_instruction *step = arm->first; step != arm->last; step = step->next) {
    const bw_binding *binding = step->binding;
    if (++length > LONGEST_ARM || !binding || !step->is_scalar) return false;
    if (!bw_binding_is(binding, binding->kernel->cheap) || binding->result == BW_RAW) return false;
    if (code->slots[step->out].value.length != 1) return false;
    if (binding->domain == BW_RAW || binding->domain > BW_DOUBLE) return false;
    if (code->slots[step->out].kind == BW_SLOT_UNIFORM && !is_silent(binding)) return false;
  }
  return true;
}

static bool assigns(const bw_block *arm, int slot) {
  for (const bw_instruction *step = arm->first; step; step = step->next)
    if (step->out == slot) return true;
  return false;
}

static int renamed(const renaming *names, int slot) {
  for (int i = names->count - 1; i >= 0; i--)
    if (names->variables[i] == slot) return names->values[i];
  return slot;
}

static int add_scalar(bw_code *code, bw_block *block, bw_op op, const bw_binding *binding, int out,
                      int count, const int *in) {
  if (out == BW_NO_SLOT)
    out = bw_code_slot(code, BW_SLOT_VARIABLE, bw_value_of(binding->result, 1));
  bw_instruction *added = bw_block_add(code, block, op, out, count, in);
  added->binding = binding;
  added->is_scalar = true;
  return out;
}

/* Moves an arm's work to the end of `block`, writing to new registers. A test within the arm takes
   the arm's mask, so the masks of nested arms are within it too. */
static void inline_arm(bw_code *code, bw_block *block, bw_block *const arms[2], int side, int mask,
                       renaming *names) {
  bw_block *arm = arms[side];
  bool kept[LONGEST_ARM] = {false};
  int position = 0;
  for (const bw_instruction *step = arm->first; step != arm->last; step = step->next)
    kept[position++] =
        step->op != BW_OP_COPY || assigns(arms[0], *step->in) || assigns(arms[1], *step->in);
  position = 0;
  for (const bw_instruction *step = arm->first; step != arm->last; step = step->next) {
    int in[BW_MAX_ARITY] = {0};
    for (int i = 0; i < step->count; i++) in[i] = renamed(names, step->in[i]);
    const bool is_uniform = code->slots[step->out].kind == BW_SLOT_UNIFORM;
    if (!is_uniform && step->op == BW_OP_TEST && code->slots[in[1]].kind == BW_SLOT_CONSTANT)
      in[1] = mask;
    int out = in[0];
    if (kept[position++] || is_uniform) {
      out = add_scalar(code, block, step->op, step->binding, is_uniform ? step->out : BW_NO_SLOT,
                       step->count, in);
      block->last->kernel = step->kernel;
      if (step->op != BW_OP_TEST && !is_silent(step->binding))
        block->last->guard = step->guard == BW_NO_SLOT ? mask : renamed(names, step->guard);
    }
    if (is_uniform) continue;
    names->variables[names->count] = step->out;
    names->values[names->count++] = out;
  }
}

static bool select_arms(bw_code *code, bw_block *block) {
  bw_block *const arms[] = {block->to[0], block->to[1]};
  if (block->last->op != BW_OP_BRANCH || bw_slot_is_shared(&code->slots[*block->last->in]))
    return false;
  if (!is_cheap_arm(code, arms[0]) || !is_cheap_arm(code, arms[1])) return false;
  bw_block *join = arms[0]->to[0];
  if (join != arms[1]->to[0]) return false;

  int masks[] = {*block->last->in, bw_code_number(code, BW_LOGICAL, 1)};
  bw_block_remove(block, block->last);
  masks[1] = add_scalar(code, block, BW_OP_TEST, bw_primitive_test(BW_TEST_NOT_TRUE), BW_NO_SLOT, 2,
                        masks);
  renaming names[2] = {{0}};
  for (int side = 0; side < 2; side++)
    inline_arm(code, block, arms, side, masks[side], &names[side]);
  for (int side = 0; side < 2; side++) {
    for (int i = 0; i < names[side].count; i++) {
      const int slot = names[side].variables[i];
      const int in[] = {masks[0], renamed(&names[0], slot), renamed(&names[1], slot)};
      if (slot >= code->live_count || !bw_set_has(join->live, slot)) continue;
      if (in[side + 1] != names[side].values[i] || (side == 1 && in[1] != slot)) continue;
      add_scalar(code, block, BW_OP_SELECT, bw_primitive_select(code->slots[slot].value.type), slot,
                 3, in);
    }
  }
  bw_block_add(code, block, BW_OP_JUMP, BW_NO_SLOT, 0, NULL);
  block->to[0] = join;
  block->to[1] = NULL;
  join->predecessors--;
  bw_block_drop(code, arms[0]);
  bw_block_drop(code, arms[1]);
  return true;
}

/* The joined block takes the later place, so that lanes still wait for each other there. */
static bool absorb_next(bw_code *code, bw_block *block) {
  bw_block *next = block->to[0];
  if (block->last->op != BW_OP_JUMP || next->predecessors != 1 || next == block) return false;
  bw_block_remove(block, block->last);
  for (bw_instruction *step = next->first, *after = NULL; step; step = after) {
    after = step->next;
    bw_block_append(block, step);
  }
  block->to[0] = next->to[0];
  block->to[1] = next->to[1];
  if (next->order > block->order) block->order = next->order;
  bw_block_drop(code, next);
  return true;
}

/* The live sets from before stay good enough: every register made here is used within a block. */
void bw_program_flatten(bw_program *program) {
  bw_code *code = &program->code;
  code->entry->predecessors = 1;
  for (const bw_block *block = code->first; block; block = block->next)
    for (int side = 0; side < 2; side++)
      if (block->to[side]) block->to[side]->predecessors++;
  for (bool changed = true; changed;) {
    changed = false;
    for (bw_block *block = code->first; block; block = block->next)
      while (absorb_next(code, block) || select_arms(code, block)) changed = true;
  }
}
