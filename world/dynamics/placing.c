// Objects that come, go or are put elsewhere with no hand and no sweep.
#include <stdlib.h>

#include "collision/object/object_sweep.h"
#include "world/dynamics/hands.h"
#include "world/dynamics/riding.h"
#include "world/dynamics/sleep.h"

bool loose_rebind(loose *bodies, collision_world all, const item *items, uint32_t capacity) {
    bodies->all = bodies->touches.all = all;
    bodies->items = items;
    object_notes *notes = realloc(bodies->notes, (capacity + 1) * sizeof *notes);
    if (!notes)
        return false;
    bodies->notes = notes;
    for (uint32_t i = all.object_count; i < capacity; i++)
        notes[i] = (object_notes){0};
    return touches_reserve(&bodies->touches, capacity);
}

void loose_halt(loose *bodies, uint32_t object) {
    ride_on(bodies, object, 0);
    hands_forget_sleeper(bodies, object);
    sleep_remove(bodies, object);
    sleep_burden(bodies, object);
}

void loose_lift(loose *bodies, uint32_t object) {
    ride_end(bodies, object);
    loose_halt(bodies, object);
    sleep_wake_burden(bodies, object, true);
    loose_halt(bodies, object); // Those that woke may have woken it in their turn.
    touches_forget(&bodies->touches);
}

static void start_notes(loose *bodies, uint32_t object) {
    *notes_of(bodies, object) =
        (object_notes){.driven.after = object_at(bodies->all, object)->pose};
    sleep_burden(bodies, object);
}

void loose_put(loose *bodies, uint32_t object) {
    object_state *state = object_at(bodies->all, object);
    state->overlap = OVERLAP_NONE;
    state->velocity = state->spin = (vec3){0, 0, 0};
    start_notes(bodies, object);
    query_set near;
    cargo_gather(&near, bodies->all, object, state->pose, CONTACT_MARGIN, &bodies->cache);
    for (uint32_t i = 0; i < near.count; i++)
        sleep_burden(bodies, near.ids[i]);
}

void loose_bring_along(loose *bodies, uint32_t object) {
    ride_along(bodies, object);
    sleep_wake_burden(bodies, object, false);
}

void loose_clear(loose *bodies) {
    for (uint32_t id = 1; id <= bodies->all.object_count; id++)
        loose_halt(bodies, id);
    touches_forget(&bodies->touches);
}

void loose_begin(loose *bodies) {
    for (uint32_t id = 1; id <= bodies->all.object_count; id++)
        start_notes(bodies, id);
}
