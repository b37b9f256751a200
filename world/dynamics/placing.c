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

void loose_halt(loose *bodies, object_slot slot) {
    ride_on(bodies, slot, 0);
    hands_forget_sleeper(bodies, slot);
    sleep_remove(bodies, slot);
    sleep_burden(bodies, slot);
}

void loose_lift(loose *bodies, object_slot slot) {
    ride_end(bodies, carrier_of_object(slot));
    loose_halt(bodies, slot);
    sleep_wake_burden(bodies, slot, true);
    loose_halt(bodies, slot); // Those that woke may have woken it in their turn.
    touches_forget(&bodies->touches);
}

static void start_notes(loose *bodies, object_slot slot) {
    *notes_of(bodies, slot) = (object_notes){.driven.after = object_at(bodies->all, slot)->pose};
    sleep_burden(bodies, slot);
}

void loose_put(loose *bodies, object_slot slot) {
    object_state *state = object_at(bodies->all, slot);
    state->overlap = OVERLAP_NONE;
    state->velocity = state->spin = (vec3){0, 0, 0};
    start_notes(bodies, slot);
    query_set near;
    cargo_gather(&near, bodies->all, slot, state->pose, CONTACT_MARGIN, &bodies->cache);
    for (uint32_t i = 0; i < near.count; i++)
        sleep_burden(bodies, near.slots[i]);
}

void loose_bring_along(loose *bodies, object_slot slot) {
    ride_along(bodies, slot);
    sleep_wake_burden(bodies, slot, false);
}

void loose_clear(loose *bodies) {
    for (object_slot slot = 1; slot <= bodies->all.object_count; slot++)
        loose_halt(bodies, slot);
    touches_forget(&bodies->touches);
}

void loose_begin(loose *bodies) {
    for (object_slot slot = 1; slot <= bodies->all.object_count; slot++)
        start_notes(bodies, slot);
}
