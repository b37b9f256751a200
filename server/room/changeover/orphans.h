// What a room had stored, and its scene has no place for since an edit: an object's place, a
// spawned copy, or a layer that was off. Orphans are saved with the room, and tried again at each
// edit, so that undoing one brings them back.
#pragma once

#include "base/list.h"
#include "world/world.h"

typedef struct {
    saved_object object; // Of a layer, only `name` and `orphaned`.
    char *strings;       // Owned. The object's point into it.
    bool is_layer;
    bool is_new; // It has yet to be reported.
} orphan;

// Zero is none.
typedef struct {
    list kept;      // Of orphan, the oldest first, up to SAVED_MOST_ORPHANS.
    list restored;  // Of orphan: those that have come back, and have yet to be reported...
    size_t dropped; // ...and how many have had to give way to newer ones.
} room_orphans;

void orphans_free(room_orphans *orphans);

static inline orphan *orphan_at(const list *orphans, size_t index) {
    return (orphan *)orphans->items + index;
}

// Appends a copy to a list of orphans, which may be all zero.
orphan *orphans_add(list *orphans, const saved_object *object, bool is_layer);
void orphans_free_list(list *orphans);

// Indexed by orphan_reason, and ends in NULL.
extern const char *const orphan_reasons[];

// world_restore, with the layers that are off by name. What does not fit joins the orphans, and if
// the scene was `edited`, those that now fit leave them.
world *orphans_restore_world(room_orphans *orphans, const scene *scene, saved_world saved,
                             const char *const *layers_off, size_t layer_count);

// Someone has moved this object, so it is no longer to go back to where an edit took it from.
void orphans_forget_place(room_orphans *orphans, const char *name);
