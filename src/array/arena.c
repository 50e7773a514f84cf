#include "array/arena.h"

#include <sys/mman.h>
#include <unistd.h>

#include "core/memory.h"

static char *map_pages(size_t bytes) {
  if (bytes > BW_MAX_SIZE || !bw_memory_is_plausible(bytes)) return NULL;
  void *base = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  if (base == MAP_FAILED) return NULL;
  bw_memory_will_fill(base, bytes);
  bw_memory_count((ptrdiff_t)bytes);
  return base;
}

static void unmap_pages(bw_arena *arena) {
  if (!arena->base) return;
  munmap(arena->base, arena->capacity);
  bw_memory_count(-(ptrdiff_t)arena->capacity);
  arena->base = NULL;
  arena->cursor = 0;
}

static void end_leases(bw_arena *arena) {
  for (int slot = 0; slot <= arena->depth; slot++) arena->scopes[slot].generation = 0;
}

bw_status bw_arena_new(bw_arena **arena, size_t capacity, int max_depth, bw_report *report) {
  bw_arena *made =
      bw_memory_zeroed(1, sizeof(bw_arena) + ((size_t)max_depth + 1) * sizeof(bw_arena_scope));
  if (!made) return bw_fail_memory(report);
  made->base = map_pages(capacity);
  if (!made->base) {
    bw_memory_free(made);
    return bw_fail(report, BW_LIMIT,
                   "This machine cannot provide an arena of %zu bytes. Use a smaller `capacity`.",
                   capacity);
  }
  made->capacity = capacity;
  made->owner = getpid();
  made->max_depth = max_depth;
  made->scopes = (bw_arena_scope *)(made + 1);
  made->scopes[0].generation = made->newest = 1;
  *arena = made;
  return BW_OK;
}

static void free_if_unused(bw_arena *arena) {
  if (!arena->is_orphaned || arena->pins > 0) return;
  unmap_pages(arena);
  bw_memory_free(arena);
}

void bw_arena_orphan(bw_arena *arena) {
  end_leases(arena);
  arena->is_orphaned = true;
  free_if_unused(arena);
}

void bw_arena_unpin(bw_arena *arena) {
  arena->pins--;
  free_if_unused(arena);
}

bw_status bw_arena_check_owner(const bw_arena *arena, bw_report *report) {
  if (arena && arena->owner == getpid()) return BW_OK;
  return bw_fail(report, BW_OWNERSHIP,
                 "An arena and its arrays cannot be used %s. Copy the elements out first, with "
                 "`as_plain()` or `batch()`.",
                 arena ? "in a forked process" : "after being saved, or sent to another process");
}

static bool is_open(const bw_arena *arena) { return arena->scopes[0].generation != 0; }

bw_status bw_arena_check_open(const bw_arena *arena, bw_report *report) {
  BW_TRY(bw_arena_check_owner(arena, report));
  if (is_open(arena)) return BW_OK;
  return bw_fail(report, BW_INVALIDATED, "The arena is closed. Make a new one with `arena()`.");
}

bw_status bw_arena_check_lease(const bw_arena *arena, bw_lease lease, bw_report *report) {
  BW_TRY(bw_arena_check_owner(arena, report));
  if (lease.slot <= arena->depth && arena->scopes[lease.slot].generation == lease.generation)
    return BW_OK;
  const char *cause = !is_open(arena)   ? "its arena was closed"
                      : lease.slot == 0 ? "its arena was reset"
                                        : "its scope ended";
  return bw_fail(report, BW_INVALIDATED,
                 "A scoped array was used after %s. To keep its elements, copy them out before "
                 "then, with `as_plain()` or `batch()`.",
                 cause);
}

static bw_status check_idle(const bw_arena *arena, const char *action, bw_report *report) {
  if (arena->depth > 0)
    return bw_fail(report, BW_SCOPE,
                   "An arena cannot be %s inside one of its scopes. Leave `with_scope()` first.",
                   action);
  if (arena->pins > 0)
    return bw_fail(report, BW_SCOPE,
                   "An arena cannot be %s while a call is using its arrays. Let that call return "
                   "first.",
                   action);
  return BW_OK;
}

static bw_status start_scope(bw_arena *arena, int slot, size_t cursor, bw_report *report) {
  if (arena->newest == UINT64_MAX)
    return bw_fail(report, BW_LIMIT,
                   "The arena has used up its generations of scopes. Make a new one.");
  arena->scopes[slot] = (bw_arena_scope){++arena->newest, cursor};
  arena->depth = slot;
  arena->cursor = cursor;
  return BW_OK;
}

bw_status bw_arena_reset(bw_arena *arena, bw_report *report) {
  BW_TRY(bw_arena_check_open(arena, report));
  BW_TRY(check_idle(arena, "reset", report));
  return start_scope(arena, 0, 0, report);
}

bw_status bw_arena_close(bw_arena *arena, bw_report *report) {
  BW_TRY(bw_arena_check_owner(arena, report));
  if (!is_open(arena)) return BW_OK;
  BW_TRY(check_idle(arena, "closed", report));
  end_leases(arena);
  unmap_pages(arena);
  return BW_OK;
}

bw_status bw_arena_enter(bw_arena *arena, bw_report *report) {
  BW_TRY(bw_arena_check_open(arena, report));
  if (arena->depth == arena->max_depth)
    return bw_fail(report, BW_SCOPE,
                   "Scopes in this arena can be nested only %d deep. Give `arena()` a larger "
                   "`max_scopes`.",
                   arena->max_depth);
  return start_scope(arena, arena->depth + 1, arena->cursor, report);
}

void bw_arena_leave(bw_arena *arena) {
  bw_arena_scope *scope = &arena->scopes[arena->depth--];
  scope->generation = 0;
  arena->cursor = scope->start;
}

bw_status bw_arena_take(bw_arena *arena, size_t count, size_t size, size_t alignment,
                        bw_arena_block *block, bw_report *report) {
  BW_TRY(bw_arena_check_open(arena, report));
  size_t bytes = 0;
  if (!bw_size_multiply(count, size, &bytes))
    return bw_fail(report, BW_LIMIT, "An array of %zu elements is too large.", count);
  /* The mapping starts on a page, so an aligned offset is an aligned address. */
  const size_t start = bw_size_round_up(arena->cursor, alignment);
  const size_t end = bytes > 0 ? start + bytes : arena->cursor;
  if (end > arena->capacity)
    return bw_fail(report, BW_CAPACITY,
                   "The arena is full: %zu bytes are needed, and %zu of its %zu are available. "
                   "Free temporaries with `with_scope()`, or make a larger arena.",
                   end - arena->cursor, arena->capacity - arena->cursor, arena->capacity);
  const bw_lease lease = {arena->depth, arena->scopes[arena->depth].generation};
  *block = (bw_arena_block){lease, arena->base + (bytes > 0 ? start : 0), arena->cursor, end};
  arena->cursor = end;
  return BW_OK;
}

void bw_arena_give_back(bw_arena *arena, const bw_arena_block *block) {
  if (arena->scopes[arena->depth].generation == block->lease.generation &&
      arena->cursor == block->after)
    arena->cursor = block->before;
}

void bw_arena_age(bw_arena *arena, uint64_t count) {
  if (UINT64_MAX - count > arena->newest) arena->newest = UINT64_MAX - count;
}
