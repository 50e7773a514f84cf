/* Many small allocations that die together: the limbs of floats, the parts of a program. A zeroed
   slab is empty. One thread uses a slab at a time. */
#ifndef BW_CORE_SLAB_H
#define BW_CORE_SLAB_H

#include "core/size.h"

typedef struct bw_slab_page bw_slab_page;

typedef struct {
  bw_slab_page *pages;
  char *next;
  size_t room;  /* bytes left at `next` */
  size_t bytes; /* in all pages */
} bw_slab;

BW_CHECKED bool bw_slab_grow(bw_slab *slab, size_t bytes);

/* `bytes` of uninitialised memory, aligned to 8, or NULL. */
BW_CHECKED static inline void *bw_slab_take(bw_slab *slab, size_t bytes) {
  bytes = bw_size_round_up(bytes + (bytes == 0), 8);
  if (bytes > slab->room && !bw_slab_grow(slab, bytes)) return NULL;
  void *taken = slab->next;
  slab->next += bytes;
  slab->room -= bytes;
  return taken;
}

/* Moves all pages of `from` into `slab`. What was taken from them stays where it is. */
void bw_slab_absorb(bw_slab *slab, bw_slab *from);
void bw_slab_free(bw_slab *slab);

#endif
