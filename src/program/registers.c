/* Fewer copies and fewer registers, so that a block of lanes stays in the first-level cache. */
#include <stdlib.h>

#include "program/routine.h"

static bool reads(const bw_instruction *step, int slot) {
  for (int i = 0; i < step->count; i++)
    if (step->in[i] == slot) return true;
  return step->guard == slot;
}

/* Whether `step` could leave its result in `slot` instead. */
static bool can_write_to(const bw_instruction *step, int slot) {
  if (step->op == BW_OP_ROUTINE) return !step->routine->in_place && !reads(step, slot);
  if (!reads(step, slot)) return true;
  return step->is_scalar && step->guard == BW_NO_SLOT && step->op != BW_OP_COPY &&
         !bw_type_is_big(step->binding->domain) && !bw_type_is_big(step->binding->result);
}

/* `live` is what is needed after the step. */
static bool is_needless(const bw_code *code, bw_instruction *step, const uint64_t *live) {
  const bw_binding *binding = step->binding;
  if (!binding || code->slots[step->out].kind != BW_SLOT_VARIABLE) return false;
  if (!bw_set_has(live, step->out) && bw_binding_is(binding, binding->kernel->silent) &&
      (step->is_scalar || step->op == BW_OP_COPY))
    return true;
  const int source = *step->in;
  if (step->op != BW_OP_COPY || code->slots[source].kind != BW_SLOT_VARIABLE) return false;
  if (bw_set_has(live, source)) return false;
  if (step->previous && step->previous->out == source && can_write_to(step->previous, step->out)) {
    step->previous->out = step->out;
    return true;
  }
  if (!step->is_scalar || bw_type_is_big(binding->result)) step->op = BW_OP_MOVE;
  return false;
}

void bw_program_prune(bw_program *program) {
  bw_code *code = &program->code;
  bw_code_find_live(code);
  uint64_t *live = bw_code_take(code, bw_set_words(code), sizeof *live);
  for (bw_block *block = code->first; block; block = block->next) {
    bw_live_after(code, block, live);
    for (bw_instruction *step = block->last; step; step = step->previous) {
      if (is_needless(code, step, live))
        bw_block_remove(block, step);
      else
        bw_live_before(code, step, live);
    }
  }
}

typedef struct {
  bw_block *block;
  int position;
} ranked;

static int by_order(const void *a, const void *b) {
  const ranked *x = a, *y = b;
  return x->block->order != y->block->order ? x->block->order - y->block->order
                                            : x->position - y->position;
}

static void order_blocks(bw_code *code) {
  ranked *blocks = bw_code_take(code, (size_t)code->block_count, sizeof *blocks);
  int count = 0;
  for (bw_block *block = code->first; block; block = block->next, count++)
    blocks[count] = (ranked){block, count};
  qsort(blocks, (size_t)count, sizeof *blocks, by_order);
  code->first = code->last = NULL;
  code->block_count = 0;
  for (int i = 0; i < count; i++) bw_block_place(code, blocks[i].block);
}

typedef struct {
  const bw_slot *old;
  bw_slot *slots;
  int count;
  int *numbers;                    /* one more than each old slot's new number, or 0 */
  const uint64_t *lasting;         /* old slots that are live between blocks */
  const bw_instruction **last_use; /* of each old slot, in the current block */
  int *next_spare;                 /* lists of free registers, counted like `numbers` */
  int spare[BW_TYPE_ROOM];
} packer;

static bool is_brief(const packer *pack, int slot) {
  return pack->old[slot].kind == BW_SLOT_VARIABLE && !bw_set_has(pack->lasting, slot);
}

/* The slots that a step mentions are its operands, then its guard and its result. */
static int *mention(bw_instruction *step, int i) {
  return i < step->count ? &step->in[i] : i == step->count ? &step->guard : &step->out;
}

static void number(packer *pack, int slot) {
  int *spare = &pack->spare[pack->old[slot].value.type];
  if (pack->numbers[slot]) return;
  if (is_brief(pack, slot) && *spare) {
    pack->numbers[slot] = *spare;
    *spare = pack->next_spare[*spare - 1];
  } else {
    pack->slots[pack->count] = pack->old[slot];
    pack->numbers[slot] = ++pack->count;
  }
}

/* A register is freed only after the step's result has one, so no result lands on an operand. */
static void renumber(packer *pack, bw_instruction *step) {
  for (int i = 0; i < step->count + 2; i++)
    if (*mention(step, i) != BW_NO_SLOT) number(pack, *mention(step, i));
  for (int i = 0; i < step->count + 2; i++) {
    const int slot = *mention(step, i);
    if (slot == BW_NO_SLOT) continue;
    *mention(step, i) = pack->numbers[slot] - 1;
    bool again = false;
    for (int later = i + 1; later < step->count + 2; later++)
      again |= *mention(step, later) == slot;
    if (again || !is_brief(pack, slot) || pack->last_use[slot] != step) continue;
    int *spare = &pack->spare[pack->old[slot].value.type];
    pack->next_spare[pack->numbers[slot] - 1] = *spare;
    *spare = pack->numbers[slot];
    pack->numbers[slot] = 0;
  }
}

void bw_program_pack(bw_program *program) {
  bw_code *code = &program->code;
  const size_t count = (size_t)code->slot_count;
  order_blocks(code);
  uint64_t *lasting = bw_code_take(code, bw_set_words(code), sizeof *lasting);
  for (const bw_block *block = code->first; block; block = block->next)
    for (size_t word = 0; word < bw_set_words(code); word++) lasting[word] |= block->live[word];
  packer pack = {.old = code->slots,
                 .slots = bw_code_take(code, count, sizeof(bw_slot)),
                 .numbers = bw_code_take(code, count, sizeof(int)),
                 .lasting = lasting,
                 .last_use = bw_code_take(code, count, sizeof(bw_instruction *)),
                 .next_spare = bw_code_take(code, count, sizeof(int))};
  for (bw_block *block = code->first; block; block = block->next) {
    for (bw_instruction *step = block->first; step; step = step->next)
      for (int i = 0; i < step->count + 2; i++)
        if (*mention(step, i) != BW_NO_SLOT) pack.last_use[*mention(step, i)] = step;
    for (bw_instruction *step = block->first; step; step = step->next) renumber(&pack, step);
  }
  code->slots = pack.slots;
  code->slot_count = code->slot_room = pack.count;
  bw_code_find_live(code);
}
