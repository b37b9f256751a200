// The module's malloc, since the C library's is a twentieth of the download.
//
// The module's blocks are lists that double, and those of states and parts, whose sizes repeat. So
// a freed block only waits for another request of its size class, and none is split or joined.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __wasm__

enum { PAGE = 1 << 16, ALIGNMENT = 64, CLASSES = 8 * 32 };

// Each growth makes the host replace its view of the memory, and may set off its garbage collector.
enum { LEAST_PAGES = 32 };

typedef struct header {
    _Alignas(ALIGNMENT) size_t size; // Of the bytes that follow it.
    struct header **list;            // The free blocks of its class.
    struct header *next;
} header;

static header *free_lists[CLASSES];
static uintptr_t unused, end; // What is left of the last pages.

static header *take_new(size_t size) {
    if (size > end - unused) {
        size_t pages = (size - (end - unused)) / PAGE + LEAST_PAGES;
        size_t first = __builtin_wasm_memory_grow(0, pages);
        if (first == SIZE_MAX)
            return NULL;
        unused = end ? unused : first * PAGE;
        end = (first + pages) * PAGE;
    }
    unused += size;
    return (header *)(unused - size);
}

void *malloc(size_t size) {
    if (size > SIZE_MAX / 4 * 3)
        return NULL;
    // There are eight classes between one power of two and the next.
    unsigned shift = 28 - (unsigned)__builtin_clz(size | 8 * ALIGNMENT);
    size_t steps = (size >> shift) + 1;
    header **list = &free_lists[8 * (shift - 6) + steps];
    header *block = *list ? *list : take_new(sizeof *block + (steps << shift));
    if (!block)
        return NULL;
    *list = *list ? block->next : NULL;
    *block = (header){.size = steps << shift, .list = list};
    return block + 1;
}

void free(void *bytes) {
    if (!bytes)
        return;
    header *block = (header *)bytes - 1;
    block->next = *block->list;
    *block->list = block;
}

void *calloc(size_t count, size_t size) {
    void *bytes = __builtin_mul_overflow(count, size, &size) ? NULL : malloc(size);
    return bytes ? memset(bytes, 0, size) : NULL;
}

void *realloc(void *bytes, size_t size) {
    size_t had = bytes ? ((header *)bytes - 1)->size : 0;
    if (bytes && size <= had)
        return bytes;
    void *moved = malloc(size);
    if (moved) {
        memcpy(moved, bytes, had);
        free(bytes);
    }
    return moved;
}

#endif
