#include "clients/solver/predicted_state.h"

#include <stdlib.h>
#include <string.h>

#include "collision/object/riders.h"

#define RESTING_GAP 0.003F
#define LEAST_UPWARD 0.5F

bool draft_fit(draft *version, collision_world shared) {
    bool fits = list_lengthen(&version->objects, shared.object_count, sizeof(object_state)) &&
                list_lengthen(&version->strips, strips_groups_for(shared.object_count),
                              sizeof(strip_group));
    if (fits)
        version->all = shared;
    version->all.objects = version->objects.items;
    version->all.strips = version->strips.items;
    return fits;
}

void draft_close(draft *version) {
    free(version->objects.items);
    free(version->strips.items);
}

void draft_copy(draft *to, const draft *from) {
    uint32_t count = from->all.object_count;
    to->user = from->user;
    memcpy(to->all.objects, from->all.objects, count * sizeof(object_state));
    memcpy(to->all.strips, from->all.strips, strips_groups_for(count) * sizeof(strip_group));
}

static void bring_passengers(collision_world all, object_slot carrier, pose before) {
    pose now = object_at(all, carrier)->pose;
    for (object_slot slot = 0; (slot = passengers_next(all, carrier_of_object(carrier), slot));)
        object_move(all, slot, passenger_carried(before, now, object_at(all, slot)->pose));
}

typedef struct {
    object_slot carrier;
    bool borne, elsewhere;
} footing;

static void note_footing(capsule part, const contact *met, void *context) {
    (void)part;
    footing *found = context;
    found->borne |= met->object == found->carrier && met->hit.normal.y > LEAST_UPWARD;
    found->elsewhere |= met->object != found->carrier;
}

// The server decides this by its simulation, and says so a round trip later. Until then, a drawer
// would stick at what lies in it.
static void guess_passengers(collision_world all, object_slot carrier, grid_cache *cache) {
    query_set around;
    cargo_gather(&around, all, carrier, object_at(all, carrier)->pose, RESTING_GAP, cache);
    for (uint32_t i = 0; i < around.count; i++) {
        object_slot slot = around.slots[i];
        const object_state *object = object_at(all, slot);
        if (!object_is_free(object))
            continue;
        query_set near;
        cargo_gather(&near, all, slot, object->pose, RESTING_GAP, cache);
        footing found = {.carrier = carrier};
        cargo_contacts(&near, slot, object->pose, RESTING_GAP, note_footing, &found);
        if (found.borne && !found.elsewhere)
            passengers_seat(all, slot, carrier_of_object(carrier));
    }
}

void draft_step(draft *version, user_cache *cache, const user_input *input, event_list *events) {
    collision_world all = version->all;
    object_slot carried[HAND_SIDES];
    pose before[HAND_SIDES];
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        const hand *used = &version->user.hands[side];
        carried[side] = used->carrying ? used->holding : 0;
        before[side] = object_frame(all, carried[side]);
    }
    events->count = 0;
    user_step((user_context){&version->user, cache, all, events, all.users}, input);

    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        if (carried[side])
            bring_passengers(all, carried[side], before[side]);
    for (const step_event *event = events->items; event < events->items + events->count; event++) {
        if (event->kind == EVENT_GRAB) {
            passengers_seat(all, event->slot, 0);
            guess_passengers(all, event->slot, &cache->hands[event->hand].statics);
        }
        object_state *object = event->kind == EVENT_RELEASE ? object_at(all, event->slot) : NULL;
        if (object && vec_length(object->velocity) > DRAFT_FLYING_SPEED)
            object->solid = false;
    }
}
