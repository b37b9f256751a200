#include "server/room/changeover/orphans.h"

#include <stdlib.h>
#include <string.h>

#include "scene/assembly.h"
#include "server/runtime/memory.h"

const char *const orphan_reasons[] = {
    "none",         "missing",   "changed", "no_parent", "name_taken", "too_many_objects",
    "out_of_range", "no_socket", "blocked", NULL};

orphan *orphans_add(list *orphans, const saved_object *object, bool is_layer) {
    orphans->size = sizeof(orphan);
    orphan *added = memory_add(orphans);
    *added = (orphan){*object, .is_layer = is_layer};
    const char **texts[] = {&added->object.name, &added->object.spawned.like, &added->object.socket,
                            &added->object.parent};
    enum { TEXTS = sizeof texts / sizeof *texts };
    size_t size = 0;
    for (int i = 0; i < TEXTS; i++)
        size += *texts[i] ? strlen(*texts[i]) + 1 : 0;
    char *next = added->strings = memory_zeroed(size, 1);
    for (int i = 0; i < TEXTS; i++) {
        if (!*texts[i])
            continue;
        size = strlen(*texts[i]) + 1;
        *texts[i] = memcpy(next, *texts[i], size);
        next += size;
    }
    return added;
}

void orphans_free_list(list *orphans) {
    for (size_t i = 0; i < orphans->count; i++)
        free(orphan_at(orphans, i)->strings);
    list_free(orphans);
    *orphans = (list){0};
}

void orphans_free(room_orphans *orphans) {
    orphans_free_list(&orphans->kept);
    orphans_free_list(&orphans->restored);
    orphans->dropped = 0;
}

// Frees those that are orphans no longer.
static void sweep(list *orphans) {
    size_t kept = 0;
    for (size_t i = 0; i < orphans->count; i++) {
        if (orphan_at(orphans, i)->object.orphaned)
            *orphan_at(orphans, kept++) = *orphan_at(orphans, i);
        else
            free(orphan_at(orphans, i)->strings);
    }
    orphans->count = kept;
}

// Its object is in the room, in another place.
static bool is_displaced(const orphan *orphan) {
    return orphan->object.orphaned == ORPHAN_NO_SOCKET || orphan->object.orphaned == ORPHAN_BLOCKED;
}

void orphans_forget_place(room_orphans *orphans, const char *name) {
    for (size_t i = 0; i < orphans->kept.count; i++) {
        orphan *each = orphan_at(&orphans->kept, i);
        if (is_displaced(each) && strcmp(each->object.name, name) == 0)
            each->object.orphaned = ORPHAN_NONE;
    }
    sweep(&orphans->kept);
}

static void bring_back(room_orphans *orphans, orphan *back) {
    back->object.orphaned = ORPHAN_NONE;
    orphans_add(&orphans->restored, &back->object, back->is_layer);
}

static void add_new(room_orphans *orphans, saved_object object, orphan_reason why, bool is_layer) {
    object.orphaned = why;
    orphans_add(&orphans->kept, &object, is_layer)->is_new = true;
}

static layer_set restore_layers(room_orphans *orphans, const scene *scene, const char *const *names,
                                size_t count) {
    layer_set off = 0;
    for (size_t i = 0; i < orphans->kept.count; i++) {
        orphan *each = orphan_at(&orphans->kept, i);
        uint32_t layer = each->is_layer ? scene_find_layer(scene, each->object.name) : 0;
        off |= layer_bit(layer);
        if (layer)
            bring_back(orphans, each);
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t layer = scene_find_layer(scene, names[i]);
        off |= layer_bit(layer);
        if (!layer)
            add_new(orphans, (saved_object){.name = names[i]}, ORPHAN_MISSING, true);
    }
    return off;
}

// The states to try, in the order in which they count, and for each its index among the orphans.
typedef struct {
    saved_object *objects;
    size_t *sources; // SIZE_MAX for one that the room has now.
    size_t count;
} candidates;

static void add_candidate(candidates *all, const saved_object *object, size_t source) {
    all->objects[all->count] = *object;
    all->sources[all->count++] = source;
}

// The newest first. One that has no socket to go back to is left where it has fallen.
static void add_orphans(candidates *all, const list *orphans, const scene *scene, bool displaced) {
    for (size_t i = orphans->count; i-- > 0;) {
        const orphan *each = orphan_at(orphans, i);
        if (!each->is_layer && is_displaced(each) == displaced &&
            (each->object.orphaned != ORPHAN_NO_SOCKET ||
             (each->object.socket &&
              assembly_find_socket(&scene->description, each->object.socket))))
            add_candidate(all, &each->object, i);
    }
}

// Whether one that counts for more is an orphan of the same object.
static bool is_repeat(const candidates *all, const orphan_reason *outcomes, size_t index) {
    const saved_object *object = &all->objects[index];
    for (size_t i = 0; i < index; i++) {
        const saved_object *other = &all->objects[i];
        if ((all->sources[i] == SIZE_MAX) != (all->sources[index] == SIZE_MAX) &&
            outcomes[i] == outcomes[index] && other->spawned.id == object->spawned.id &&
            other->joint == object->joint && strcmp(other->name, object->name) == 0)
            return true;
    }
    return false;
}

static void note_outcomes(room_orphans *orphans, const candidates *all,
                          const orphan_reason *outcomes) {
    for (size_t i = 0; i < all->count; i++) {
        orphan_reason why = outcomes[i];
        bool stays = why && why != ORPHAN_OUTDATED && !is_repeat(all, outcomes, i);
        if (all->sources[i] == SIZE_MAX) {
            if (stays)
                add_new(orphans, all->objects[i], why, false);
            continue;
        }
        orphan *old = orphan_at(&orphans->kept, all->sources[i]);
        if (!why)
            bring_back(orphans, old);
        old->is_new |= why != old->object.orphaned && stays;
        old->object.orphaned = stays ? why : ORPHAN_NONE;
    }
}

static void keep_newest(room_orphans *orphans) {
    sweep(&orphans->kept);
    for (size_t i = 0; i + SAVED_MOST_ORPHANS < orphans->kept.count; i++) {
        orphan_at(&orphans->kept, i)->object.orphaned = ORPHAN_NONE;
        orphans->dropped++;
    }
    sweep(&orphans->kept);
}

world *orphans_restore_world(room_orphans *orphans, const scene *scene, saved_world saved,
                             const char *const *layers_off, size_t layer_count) {
    size_t most = saved.object_count + orphans->kept.count;
    candidates all = {memory_zeroed(most, sizeof *all.objects),
                      memory_zeroed(most, sizeof *all.sources), 0};
    // Where a displaced object is now is nobody's doing, so its orphan counts for more.
    if (saved.edited)
        add_orphans(&all, &orphans->kept, scene, true);
    for (size_t i = 0; i < saved.object_count; i++)
        add_candidate(&all, &saved.objects[i], SIZE_MAX);
    if (saved.edited)
        add_orphans(&all, &orphans->kept, scene, false);
    saved.objects = all.objects;
    saved.object_count = all.count;
    saved.outcomes = memory_zeroed(most, sizeof *saved.outcomes);
    saved.layers_off = restore_layers(orphans, scene, layers_off, layer_count);
    world *world = world_restore(scene, &saved);
    if (world)
        note_outcomes(orphans, &all, saved.outcomes);
    keep_newest(orphans);
    free(saved.outcomes);
    free(all.sources);
    free(all.objects);
    return world;
}
