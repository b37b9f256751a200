#include "collision/object/riders.h"

#include "collision/geometry/tolerance.h"

void passengers_seat(collision_world all, uint32_t object, uint32_t carrier) {
    object_state *state = object_at(all, object);
    if (state->carrier && !carrier_is_hand(state->carrier))
        object_at(all, state->carrier)->passengers--;
    if (carrier && !carrier_is_hand(carrier))
        object_at(all, carrier)->passengers++;
    state->carrier = carrier;
}

uint32_t passengers_next(collision_world all, uint32_t carrier, uint32_t after) {
    bool any = carrier_is_hand(carrier) || object_at(all, carrier)->passengers;
    for (uint32_t id = after + 1; any && id <= all.object_count; id++)
        if (object_rides_on(all, id, carrier))
            return id;
    return 0;
}

bool passengers_remove(query_set *near, uint32_t carrier) {
    uint32_t before = near->count;
    for (uint32_t i = near->count; i-- > 0;)
        if (object_rides_on(near->all, near->ids[i], carrier))
            near->ids[i] = near->ids[--near->count];
    return near->count < before;
}

void passengers_vicinity(query_set *near, collision_world all, uint32_t passenger, pose at,
                         float margin) {
    const object_state *state = object_at(all, passenger);
    grid_cache cache;
    cache.filled = false;
    cargo_gather(near, all, passenger, at, margin, &cache);
    near->statics = baked_statics(all.baked, LAYER_FINE); // The cache does not outlive this call.
    query_set_remove(near, state->carrier);
    if (state->carrier)
        passengers_remove(near, state->carrier);
}

typedef struct {
    pose seat; // The passenger, in the carrier's frame.
    cargo_listener *listen;
    void *context;
} relay;

static void relay_part(capsule part, const contact *met, void *context) {
    const relay *to = context;
    if (to->listen)
        to->listen(
            (capsule){pose_apply(to->seat, part.a), pose_apply(to->seat, part.b), part.radius}, met,
            to->context);
}

bool passengers_sweep(collision_world all, uint32_t carrier, pose laden, pose from, pose to,
                      cargo_listener *listen, void *context) {
    bool stopped = false;
    for (uint32_t id = 0; (id = passengers_next(all, carrier, id));) {
        relay onward = {pose_relative(laden, object_at(all, id)->pose), listen, context};
        pose start = pose_compose(from, onward.seat);
        pose end = pose_compose(to, onward.seat);
        query_set near;
        passengers_vicinity(&near, all, id, start,
                            cargo_travel(all, id, start, end) + 2 * FINE_SKIN);
        stopped |= cargo_sweep(&near, id, start, end, relay_part, &onward);
    }
    return stopped;
}

bool passenger_bring(collision_world all, uint32_t passenger, pose from, pose to, vec3 middle) {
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
