#include "collision/object/riders.h"

void rider_set_carrier(const collision_world *collision, object_slot slot, carrier_ref carrier) {
    object_state *state = object_at(collision, slot);
    if (state->carrier && !carrier_is_hand(state->carrier))
        object_at(collision, carrier_slot(state->carrier))->rider_count--;
    if (carrier && !carrier_is_hand(carrier))
        object_at(collision, carrier_slot(carrier))->rider_count++;
    state->carrier = carrier;
}

bool riders_any(const collision_world *collision, object_slot slot) {
    object_slot part = slot;
    while (part && !object_at(collision, part)->rider_count)
        part = assembly_next(collision, slot, part);
    return part;
}

object_slot riders_next(const collision_world *collision, carrier_ref carrier, object_slot after) {
    bool any = carrier_is_hand(carrier) || riders_any(collision, carrier_slot(carrier));
    for (object_slot slot = after + 1; any && slot <= collision->object_count; slot++)
        if (object_at(collision, slot)->carrier && object_rides_on(collision, slot, carrier))
            return slot;
    return 0;
}

void rider_gather(query_set *near, const collision_world *collision, object_slot rider, pose at,
                  float margin) {
    const object_state *state = object_at(collision, rider);
    grid_cache cache;
    cache.filled = false;
    object_gather(near, collision, rider, at, margin, &cache);
    near->statics =
        baked_statics(collision->baked, FILTER_FINE); // The cache does not outlive this call.
    carrier_ref carrier = state->carrier;
    if (carrier && !carrier_is_hand(carrier)) {
        // What is fastened to the carrier moves with it, but the next joint up may not.
        object_slot top = carrier_slot(carrier);
        while (!object_at(collision, top)->joint && object_at(collision, top)->parent)
            top = object_at(collision, top)->parent;
        query_set_remove_parts(near, top);
        carrier = carrier_of_object(top);
    }
    if (carrier)
        query_set_remove_riders(near, carrier);
}

typedef struct {
    pose in_carrier; // The rider, in the carrier's frame.
    sweep_listener *listen;
    void *context;
} relay;

static void relay_part(capsule part, const contact *met, void *context) {
    const relay *to = context;
    if (to->listen)
        to->listen(capsule_from(to->in_carrier, part), met, to->context);
}

bool riders_sweep(const collision_world *collision, carrier_ref carrier, pose carrier_start,
                  pose from, pose to, sweep_listener *listen, void *context) {
    bool stopped = false;
    for (object_slot slot = 0; (slot = riders_next(collision, carrier, slot));) {
        relay onward = {pose_relative(carrier_start, object_at(collision, slot)->pose), listen,
                        context};
        pose start = pose_compose(from, onward.in_carrier);
        pose end = pose_compose(to, onward.in_carrier);
        query_set near;
        rider_gather(&near, collision, slot, start,
                     object_travel(collision, slot, start, end) + 2 * FINE_SKIN);
        if (!carrier_is_hand(carrier)) {
            query_set_remove_parts(&near, carrier_slot(carrier));
            query_set_remove_riders(&near, carrier);
        }
        stopped |= object_sweep(&near, slot, start, end, relay_part, &onward);
    }
    return stopped;
}

bool rider_bring(const collision_world *collision, object_slot rider, pose from, pose to,
                 vec3 middle) {
    const object_state *object = object_at(collision, rider);
    pose end = rider_carried(from, to, object->pose);
    vec3 arrival = object_centre_at(collision, rider, end);
    query_set near;
    rider_gather(&near, collision, rider, end, FINE_SKIN);
    if (object_cuts(&near, rider, end) ||
        (bvh_overlaps(&near.statics, (capsule){object->centre, arrival, 0}) &&
         bvh_overlaps(&near.statics, (capsule){middle, arrival, 0})))
        return false;
    object_move(collision, rider, end);
    return true;
}
