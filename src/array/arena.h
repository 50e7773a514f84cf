/* An arena: one anonymous mapping, a cursor, and a stack of scopes.

   A block is known by its lease: a scope's slot and the generation that the slot had when the block
   was taken. Generations only rise and zero means dead, so a lease that has ended never holds
   again, even when its bytes are reused. Only the main thread may call these functions. */
#ifndef BW_ARRAY_ARENA_H
#define BW_ARRAY_ARENA_H

#include <sys/types.h>

#include "core/size.h"

#define BW_MAX_SCOPES (1 << 20)

typedef struct {
  int slot; /* 0 is the root scope */
  uint64_t generation;
} bw_lease;

typedef struct {
  uint64_t generation;
  size_t start; /* the cursor on entry */
} bw_arena_scope;

typedef struct {
  char *base; /* NULL once closed */
  size_t capacity, cursor;
  pid_t owner;
  int depth, max_depth;
  uint64_t newest;        /* the last generation that was given out */
  size_t pins;            /* native code is using the mapping */
  bool is_orphaned;       /* the last pin frees it */
  bw_arena_scope *scopes; /* max_depth + 1 slots */
} bw_arena;

typedef struct {
  bw_lease lease;
  char *cells;
  size_t before, after; /* the cursor */
} bw_arena_block;

BW_CHECKED bw_status bw_arena_new(bw_arena **arena, size_t capacity, int max_depth,
                                  bw_report *report);

/* The holder lets go. Every lease ends now; the memory goes once nothing pins it. */
void bw_arena_orphan(bw_arena *arena);

/* While an arena is pinned its mapping stays, whatever becomes of its scopes and its holder. */
static inline void bw_arena_pin(bw_arena *arena) { arena->pins++; }
void bw_arena_unpin(bw_arena *arena);

/* BW_OWNERSHIP unless this process made the arena. NULL stands for one that was saved and
   restored. */
BW_CHECKED bw_status bw_arena_check_owner(const bw_arena *arena, bw_report *report);

/* Each of these checks the owner first. */
BW_CHECKED bw_status bw_arena_check_open(const bw_arena *arena, bw_report *report);
BW_CHECKED bw_status bw_arena_check_lease(const bw_arena *arena, bw_lease lease, bw_report *report);
BW_CHECKED bw_status bw_arena_reset(bw_arena *arena, bw_report *report);
BW_CHECKED bw_status bw_arena_close(bw_arena *arena, bw_report *report);
BW_CHECKED bw_status bw_arena_enter(bw_arena *arena, bw_report *report);

/* Ends the innermost scope. */
void bw_arena_leave(bw_arena *arena);

/* Takes room for `count` cells in the innermost scope, or changes nothing. */
BW_CHECKED bw_status bw_arena_take(bw_arena *arena, size_t count, size_t size, size_t alignment,
                                   bw_arena_block *block, bw_report *report);

/* Undoes bw_arena_take(), unless something has been taken since. */
void bw_arena_give_back(bw_arena *arena, const bw_arena_block *block);

/* For tests: skips generations, so that at most `count` are left. */
void bw_arena_age(bw_arena *arena, uint64_t count);

#endif
