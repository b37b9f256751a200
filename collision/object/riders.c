#include "collision/object/riders.h"

void passengers_seat(collision_world all, object_slot slot, carrier_ref carrier) {
    object_state *state = object_at(all, slot);
    if (state->carrier && !carrier_is_hand(state->carrier))
        object_at(all, carrier_slot(state->carrier))->passengers--;
    if (carrier && !carrier_is_hand(carrier))
        object_at(all, carrier_slot(carrier))->passengers++;
    state->carrier = carrier;
}

object_slot passengers_next(collision_world all, carrier_ref carrier, object_slot after) {
    bool any = carrier_is_hand(carrier) || object_at(all, carrier_slot(carrier))->passengers;
    for (object_slot slot = after + 1; any && slot <= all.object_count; slot++)
        if (object_rides_on(all, slot, carrier))
            return slot;
    return 0;
}

void passengers_vicinity(query_set *near, collision_world all, object_slot passenger, pose at,
                         float margin) {
    const object_state *state = object_at(all, passenger);
    grid_cache cache;
    cache.filled = false;
    cargo_gather(near, all, passenger, at, margin, &cache);
    near->statics = baked_statics(all.baked, LAYER_FINE); // The cache does not outlive this call.
    query_set_remove(near, carrier_slot(state->carrier));
    if (state->carrier)
        query_set_remove_riders(near, state->carrier);
}

typedef struct {
    pose seat; // The passenger, in the carrier's frame.
    cargo_listener *listen;
    void *context;
} relay;

static void relay_part(capsule part, const contact *met, void *context) {
    const relay *to = context;
    if (to->listen)
        to->listen(capsule_from(to->seat, part), met, to->context);
}

bool passengers_sweep(collision_world all, carrier_ref carrier, pose laden, pose from, pose to,
                      cargo_listener *listen, void *context) {
    bool stopped = false;
    for (object_slot slot = 0; (slot = passengers_next(all, carrier, slot));) {
        relay onward = {pose_relative(laden, object_at(all, slot)->pose), listen, context};
        pose start = pose_compose(from, onward.seat);
        pose end = pose_compose(to, onward.seat);
        query_set near;
        passengers_vicinity(&near, all, slot, start,
                            cargo_travel(all, slot, start, end) + 2 * FINE_SKIN);
        stopped |= cargo_sweep(&near, slot, start, end, relay_part, &onward);
    }
    return stopped;
}

bool passenger_bring(collision_world all, object_slot passenger, pose from, pose to, vec3 middle) {
    const object_state *object = object_at(all, passenger);
    pose end = passenger_carried(from, to, object->pose);
    vec3 arrival = cargo_middle(all, passenger, end);
    query_set near;
    passengers_vicinity(&near, all, passenger, end, FINE_SKIN);
    if (cargo_cuts(&near, passenger, end) ||
        (bvh_overlaps(&near.statics, (capsule){object->centre, arrival, 0}) &&
         bvh_overlaps(&near.statics, (capsule){middle, arrival, 0})))
        return false;
    object_move(all, passenger, end);
    return true;
}
