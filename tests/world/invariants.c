#include "tests/world/invariants.h"

#include <math.h>
#include <stdio.h>

#include "collision/hand/palm.h"
#include "collision/object/joint.h"
#include "collision/object/riders.h"
#include "tests/support/reference.h"
#include "world/dynamics/state.h"
#include "world/users.h"

#define BORNE_GAP 0.005F

static char broken[200];

#define HOLDS(id, condition)                                                                       \
    do {                                                                                           \
        if (!(condition) && !*broken)                                                              \
            snprintf(broken, sizeof broken, "for %u, not %s", (unsigned)(id), #condition);         \
    } while (0)

static void check_pose(const contents *things, object_slot slot) {
    const object_state *object = object_at(things->all, slot);
    quat q = object->pose.rotation;
    HOLDS(slot, vec_length(object->pose.position) < SCENE_MAX_EXTENT);
    HOLDS(slot, fabsf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w - 1) < 1e-3F);
    HOLDS(slot, !object->id || object_find(things->all, object->id) == slot);
    if (!object->joint)
        return;
    const linkage *pivot = joint_of(things->all, slot);
    HOLDS(slot,
          pivot->object == slot && object->value >= pivot->min && object->value <= pivot->max);
    pose turned = joint_pose(pivot, object->value);
    HOLDS(slot, cargo_travel(things->all, slot, object->pose, turned) < 1e-4F);
}

static void check_hold(const world *world, object_slot slot) {
    const object_state *object = object_at(world->things.all, slot);
    const seat *holder = seat_of(world, object->holder);
    HOLDS(slot, !holder == !object->holder && !holder == !object->hands);
    if (!holder)
        return;
    HOLDS(slot, object->id && !object->locked && !object->socket);
    int carriers = 0;
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        const hand *used = &holder->user->state.hands[side];
        HOLDS(slot, (used->holding == slot) == (object->hands >> side & 1));
        carriers += used->holding == slot && used->carrying;
    }
    HOLDS(slot, carriers == 1);
}

static void check_hands(const world *world, const seat *place) {
    collision_world all = world->things.all;
    const hand *hands = place->user->state.hands;
    for (const hand *used = hands; used < hands + HAND_SIDES; used++) {
        HOLDS(used->holding, !used->holding || object_at(all, used->holding)->holder == place->id);
        HOLDS(used->waiting, !used->waiting || object_at(all, used->waiting)->id);
    }
}

static void check_ride(const world *world, object_slot slot) {
    collision_world all = world->things.all;
    const object_state *object = object_at(all, slot);
    uint32_t passengers = 0;
    for (object_slot other = 1; other <= all.object_count; other++)
        passengers += object_at(all, other)->carrier == carrier_of_object(slot);
    HOLDS(slot, object->passengers == passengers);
    HOLDS(slot, !passengers || (object->id && (object->holder || object->joint)));
    HOLDS(slot, !object->carrier || (object->id && object_is_free(object)));
    if (carrier_is_hand(object->carrier))
        HOLDS(slot, seat_of(world, (object->carrier & ~CARRIER_HAND) >> 1));
}

static void check_simulation(const loose *bodies) {
    size_t awake = 0;
    for (object_slot slot = 1; slot <= bodies->all.object_count; slot++) {
        const awake_object *moving = awake_of(bodies, slot);
        const object_state *object = object_at(bodies->all, slot);
        HOLDS(slot, !moving || (moving->object == slot && object->id && object_is_free(object)));
        awake += moving != NULL;
    }
    HOLDS(awake, awake == bodies->awake.count);
    for (size_t i = 0; i < bodies->on_hands.count; i++) {
        object_slot slot = ((const sleeper_on_hand *)bodies->on_hands.items)[i].object;
        HOLDS(slot, object_at(bodies->all, slot)->id && is_sleeper(bodies, slot));
    }
}

static void check_sockets(const contents *things) {
    for (uint32_t socket = 1; socket <= things->loaded->description.socket_count; socket++) {
        int seated = 0;
        for (object_slot slot = 1; slot <= things->all.object_count; slot++) {
            const object_state *object = object_at(things->all, slot);
            seated += object->socket == socket;
            HOLDS(slot, object->id || !object->socket);
        }
        HOLDS(socket, seated == things->sockets.taken[socket - 1]);
    }
}

// Only what was put into the scene may be in it.
static void check_clear_of_scene(const play *game, object_slot slot) {
    const contents *things = &game->room->things;
    const object_state *object = object_at(things->all, slot);
    if (!object->id || object->joint || object->socket || object->overlap == OVERLAP_SCENE ||
        !notes_of(things->falling, slot)->disturbed ||
        things->items[slot - 1].changed + 1 < things->stamp)
        return;
    const list *mesh = &game->plan.objects[world_view_item(game->room, slot).source].mesh;
    const list *statics = &game->plan.statics;
    pose now = play_object(game, slot).pose;
    for (size_t i = 0; i < 3 * mesh->count; i++) {
        const vec3 *corners = ((const triangle *)mesh->items)[i / 3].corner;
        vec3 a = pose_apply(now, corners[i % 3]);
        vec3 b = pose_apply(now, corners[(i + 1) % 3]);
        HOLDS(slot, reference_crossing(statics->items, statics->count, a, b, 0) > 1);
    }
}

static bool stays_up_by_itself(const world *world, object_slot slot) {
    const loose *bodies = world->things.falling;
    const object_state *object = object_at(bodies->all, slot);
    if (!is_sleeper(bodies, slot) || !notes_of(bodies, slot)->disturbed)
        return true;
    for (size_t i = 0; i < world->seats.count; i++) {
        const hand *hands = seat_at(world, i)->user->state.hands;
        for (const hand *used = hands; used < hands + HAND_SIDES; used++)
            if (form_is_within(&used->proxy.form, bodies->all, slot, BORNE_GAP))
                return true;
    }
    query_set walls;
    query_set_start(&walls, bodies->all, baked_statics(bodies->all.baked, LAYER_FINE));
    return cargo_cuts(&walls, slot, object->pose) ||
           cargo_contacts(&walls, slot, object->pose, BORNE_GAP, NULL, NULL);
}

static bool touch_each_other(collision_world all, object_slot slot, object_slot other) {
    const object_state *object = object_at(all, slot);
    if (!region_overlaps(region_grown(object->box, BORNE_GAP), object_at(all, other)->box))
        return false;
    query_set one;
    query_set_of_object(&one, all, other);
    return cargo_cuts(&one, slot, object->pose) ||
           cargo_contacts(&one, slot, object->pose, BORNE_GAP, NULL, NULL);
}

// Whatever has fallen asleep is borne, perhaps through others, by something that can stay up.
static void check_nothing_hangs(const world *world) {
    collision_world all = world->things.all;
    bool borne[SCENE_MAX_OBJECTS + 1] = {0};
    object_slot queue[SCENE_MAX_OBJECTS];
    size_t count = 0;
    for (object_slot slot = 1; slot <= all.object_count; slot++)
        if (object_at(all, slot)->id && (borne[slot] = stays_up_by_itself(world, slot)))
            queue[count++] = slot;
    for (size_t i = 0; i < count; i++)
        for (object_slot slot = 1; slot <= all.object_count; slot++)
            if (object_at(all, slot)->id && !borne[slot] &&
                (borne[slot] = touch_each_other(all, slot, queue[i])))
                queue[count++] = slot;
    for (object_slot slot = 1; slot <= all.object_count; slot++)
        HOLDS(slot, !object_at(all, slot)->id || borne[slot]);
}

const char *invariants_broken(const play *game) {
    const world *world = game->room;
    *broken = 0;
    for (object_slot slot = 1; slot <= world->things.all.object_count; slot++) {
        check_pose(&world->things, slot);
        check_hold(world, slot);
        check_ride(world, slot);
        check_clear_of_scene(game, slot);
    }
    for (size_t i = 0; i < world->seats.count; i++)
        check_hands(world, seat_at(world, i));
    check_simulation(world->things.falling);
    check_sockets(&world->things);
    check_nothing_hangs(world);
    return *broken ? broken : NULL;
}
