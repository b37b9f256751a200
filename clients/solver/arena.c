#include "clients/solver/arena.h"

#include <stdlib.h>

struct arena_block {
    arena next;
    double content[];
};

void *arena_allocate(void *owner, size_t size) {
    arena *blocks = owner;
    arena added = calloc(1, sizeof *added + size);
    if (!added)
        return NULL;
    added->next = *blocks;
    *blocks = added;
    return added->content;
}

void arena_free(arena *blocks) {
    for (arena next; *blocks; *blocks = next) {
        next = (*blocks)->next;
        free(*blocks);
    }
}
