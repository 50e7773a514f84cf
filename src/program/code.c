#include "program/code.h"

#include <string.h>

#include "number/machine.h"

enum { FIRST_SLOTS = 48, MOST_SLOTS = 1 << 15, MOST_BLOCKS = 1 << 12, FIRST_BYTES = 1 << 14 };

const bw_names bw_names_unknown;

bw_status bw_code_attempt(bw_code *code, void (*build)(void *data), void *data) {
  if (!code->slab.pages && !bw_slab_grow(&code->slab, FIRST_BYTES)) return BW_LIMIT;
  if (setjmp(code->escape)) return code->reason ? BW_COMPILE : BW_LIMIT;
  build(data);
  return BW_OK;
}

void bw_code_decline(bw_code *code, void *origin, const char *reason) {
  code->origin = origin;
  code->reason = reason;
  longjmp(code->escape, 1);
}

void bw_code_free(bw_code *code) { bw_slab_free(&code->slab); }

void *bw_code_take(bw_code *code, size_t count, size_t size) {
  size_t bytes = 0;
  void *taken = bw_size_multiply(count, size, &bytes) ? bw_slab_take(&code->slab, bytes) : NULL;
  if (!taken) bw_code_decline(code, NULL, NULL);
  return memset(taken, 0, bytes);
}

int bw_code_slot(bw_code *code, bw_slot_kind kind, bw_value value) {
  if (code->slot_count == code->slot_room) {
    if (code->slot_room >= MOST_SLOTS) bw_code_decline(code, NULL, "is too large to compile");
    code->slot_room = code->slot_room ? 2 * code->slot_room : FIRST_SLOTS;
    bw_slot *slots = bw_code_take(code, (size_t)code->slot_room, sizeof *slots);
    if (code->slots) memcpy(slots, code->slots, (size_t)code->slot_count * sizeof *slots);
    code->slots = slots;
  }
  value.slot = code->slot_count;
  code->slots[value.slot] = (bw_slot){.kind = kind, .value = value};
  return code->slot_count++;
}

int bw_code_constant(bw_code *code, bw_value value, bw_operand cells) {
  const int slot = bw_code_slot(code, BW_SLOT_CONSTANT, value);
  code->slots[slot].cells = cells;
  return slot;
}

int bw_code_number(bw_code *code, bw_type_id type, double number) {
  for (int slot = 0; slot < code->slot_count; slot++) {
    const bw_value *value = &code->slots[slot].value;
    double known = 0;
    if (value->type == type && !value->names && !value->rows && !value->is_boxed &&
        bw_code_is_number(code, slot, &known) && bw_double_bits(known) == bw_double_bits(number))
      return slot;
  }
  void *cell = bw_code_take(code, 1, sizeof(double));
  if (type == BW_DOUBLE)
    *(double *)cell = number;
  else
    *(int *)cell = isnan(number) ? BW_NA_INT : (int)number;
  return bw_code_constant(code, bw_value_of(type, 1), bw_operand_of(type, cell));
}

bool bw_code_is_number(const bw_code *code, int slot, double *number) {
  const bw_slot *own = &code->slots[slot];
  const bw_type_id type = own->value.type;
  if (own->kind != BW_SLOT_CONSTANT || own->text || own->value.length != 1) return false;
  if (type != BW_LOGICAL && type != BW_INTEGER && type != BW_DOUBLE) return false;
  *number = bw_machine_value(type, own->cells.data);
  return true;
}

bw_block *bw_block_new(bw_code *code) { return bw_code_take(code, 1, sizeof(bw_block)); }

void bw_block_place(bw_code *code, bw_block *block) {
  if (code->block_count == MOST_BLOCKS)
    bw_code_decline(code, NULL, "has too many paths, or too many combinations of types");
  block->order = code->block_count++;
  block->previous = code->last;
  block->next = NULL;
  *(code->last ? &code->last->next : &code->first) = block;
  code->last = block;
}

void bw_block_drop(bw_code *code, bw_block *block) {
  *(block->previous ? &block->previous->next : &code->first) = block->next;
  *(block->next ? &block->next->previous : &code->last) = block->previous;
}

void bw_block_append(bw_block *block, bw_instruction *instruction) {
  instruction->previous = block->last;
  instruction->next = NULL;
  *(block->last ? &block->last->next : &block->first) = instruction;
  block->last = instruction;
}

void bw_block_remove(bw_block *block, bw_instruction *instruction) {
  *(instruction->previous ? &instruction->previous->next : &block->first) = instruction->next;
  *(instruction->next ? &instruction->next->previous : &block->last) = instruction->previous;
}

bw_instruction *bw_block_add(bw_code *code, bw_block *block, bw_op op, int out, int count,
                             const int *in) {
  bw_instruction *added = bw_code_take(code, 1, sizeof *added + (size_t)count * sizeof *in);
  added->op = op;
  added->out = out;
  added->count = count;
  added->in = (void *)(added + 1);
  added->guard = BW_NO_SLOT;
  for (int i = 0; i < count; i++) added->in[i] = in[i];
  if (out != BW_NO_SLOT && op != BW_OP_FORGET) code->slots[out].assignments++;
  bw_block_append(block, added);
  return added;
}

void bw_live_after(const bw_code *code, const bw_block *block, uint64_t *live) {
  for (size_t word = 0; word < bw_set_words(code); word++)
    live[word] = (block->to[0] ? block->to[0]->live[word] : 0) |
                 (block->to[1] ? block->to[1]->live[word] : 0);
}

void bw_live_before(const bw_code *code, const bw_instruction *instruction, uint64_t *live) {
  const int out = instruction->out;
  if (out != BW_NO_SLOT) live[out / 64] &= ~((uint64_t)1 << (out % 64));
  if (instruction->guard != BW_NO_SLOT) bw_set_add(live, instruction->guard);
  for (int i = 0; i < instruction->count; i++)
    if (!bw_slot_is_shared(&code->slots[instruction->in[i]])) bw_set_add(live, instruction->in[i]);
}

void bw_code_find_live(bw_code *code) {
  code->live_count = code->slot_count;
  const size_t words = bw_set_words(code);
  uint64_t *live = bw_code_take(code, words, sizeof *live);
  for (bw_block *block = code->first; block; block = block->next)
    block->live = bw_code_take(code, words, sizeof *live);
  for (bool changed = true; changed;) {
    changed = false;
    for (bw_block *block = code->last; block; block = block->previous) {
      bw_live_after(code, block, live);
      for (const bw_instruction *step = block->last; step; step = step->previous)
        bw_live_before(code, step, live);
      changed |= memcmp(live, block->live, words * sizeof *live) != 0;
      memcpy(block->live, live, words * sizeof *live);
    }
  }
}
