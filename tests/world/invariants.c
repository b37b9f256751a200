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

static void check_pose(const contents *things, uint32_t id) {
    const object_state *object = object_at(things->all, id);
    quat q = object->pose.rotation;
    HOLDS(id, vec_length(object->pose.position) < SCENE_MAX_EXTENT);
    HOLDS(id, fabsf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w - 1) < 1e-3F);
    HOLDS(id, !object->label || object_labelled(things->all, object->label) == id);
    if (!object->joint)
        return;
    const linkage *pivot = joint_of(things->all, id);
    HOLDS(id, pivot->object == id && object->value >= pivot->min && object->value <= pivot->max);
    pose turned = joint_pose(pivot, object->value);
    HOLDS(id, cargo_travel(things->all, id, object->pose, turned) < 1e-4F);
}

static void check_hold(const world *world, uint32_t id) {
    const object_state *object = object_at(world->things.all, id);
    const seat *holder = seat_of(world, object->holder);
    HOLDS(id, !holder == !object->holder && !holder == !object->hands);
    if (!holder)
        return;
    HOLDS(id, object->label && !object->locked && !object->socket);
    int carriers = 0;
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        const hand *used = &holder->user->state.hands[side];
        HOLDS(id, (used->holding == id) == (object->hands >> side & 1));
        carriers += used->holding == id && used->carrying;
    }
    HOLDS(id, carriers == 1);
}

static void check_hands(const world *world, const seat *place) {
    collision_world all = world->things.all;
    const hand *hands = place->user->state.hands;
    for (const hand *used = hands; used < hands + HAND_SIDES; used++) {
        HOLDS(used->holding, !used->holding || object_at(all, used->holding)->holder == place->id);
        HOLDS(used->waiting, !used->waiting || object_at(all, used->waiting)->label);
    }
}

static void check_ride(const world *world, uint32_t id) {
    collision_world all = world->things.all;
    const object_state *object = object_at(all, id);
    uint32_t passengers = 0;
    for (uint32_t other = 1; other <= all.object_count; other++)
        passengers += object_at(all, other)->carrier == id;
    HOLDS(id, object->passengers == passengers);
    HOLDS(id, !passengers || (object->label && (object->holder || object->joint)));
    HOLDS(id, !object->carrier || (object->label && object_is_free(object)));
    if (carrier_is_hand(object->carrier))
        HOLDS(id, seat_of(world, (object->carrier & ~CARRIER_HAND) >> 1));
}

static void check_simulation(const loose *bodies) {
    size_t awake = 0;
    for (uint32_t id = 1; id <= bodies->all.object_count; id++) {
        const awake_object *moving = awake_of(bodies, id);
        const object_state *object = object_at(bodies->all, id);
        HOLDS(id, !moving || (moving->object == id && object->label && object_is_free(object)));
        awake += moving != NULL;
    }
    HOLDS(awake, awake == bodies->awake.count);
    for (size_t i = 0; i < bodies->on_hands.count; i++) {
        uint32_t id = ((const sleeper_on_hand *)bodies->on_hands.items)[i].object;
        HOLDS(id, object_at(bodies->all, id)->label && is_sleeper(bodies, id));
    }
}

static void check_sockets(const contents *things) {
    for (uint32_t socket = 1; socket <= things->loaded->description.socket_count; socket++) {
        int seated = 0;
        for (uint32_t id = 1; id <= things->all.object_count; id++) {
            const object_state *object = object_at(things->all, id);
            seated += object->socket == socket;
            HOLDS(id, object->label || !object->socket);
        }
        HOLDS(socket, seated == things->sockets.taken[socket - 1]);
    }
}

// Only what was put into the scene may be in it.
static void check_clear_of_scene(const play *game, uint32_t id) {
    const contents *things = &game->room->things;
    const object_state *object = object_at(things->all, id);
    if (!object->label || object->joint || object->socket || object->overlap == OVERLAP_SCENE ||
        !notes_of(things->falling, id)->disturbed ||
        things->items[id - 1].changed + 1 < things->stamp)
        return;
    const list *mesh = &game->plan.objects[world_view_item(game->room, id).source].mesh;
    const list *statics = &game->plan.statics;
    pose now = play_object(game, id).pose;
    for (size_t i = 0; i < 3 * mesh->count; i++) {
        const vec3 *corners = ((const triangle *)mesh->items)[i / 3].corner;
        vec3 a = pose_apply(now, corners[i % 3]);
        vec3 b = pose_apply(now, corners[(i + 1) % 3]);
        HOLDS(id, reference_crossing(statics->items, statics->count, a, b, 0) > 1);
    }
}

static bool stays_up_by_itself(const world *world, uint32_t id) {
    const loose *bodies = world->things.falling;
    const object_state *object = object_at(bodies->all, id);
    if (!is_sleeper(bodies, id) || !notes_of(bodies, id)->disturbed)
        return true;
    for (size_t i = 0; i < world->seats.count; i++) {
        const hand *hands = seat_at(world, i)->user->state.hands;
        for (const hand *used = hands; used < hands + HAND_SIDES; used++)
            if (form_is_within(&used->proxy.form, bodies->all, id, BORNE_GAP))
                return true;
    }
    query_set walls;
    query_set_start(&walls, bodies->all, baked_statics(bodies->all.baked, LAYER_FINE));
    return cargo_cuts(&walls, id, object->pose) ||
           cargo_contacts(&walls, id, object->pose, BORNE_GAP, NULL, NULL);
}

static bool touch_each_other(collision_world all, uint32_t id, uint32_t other) {
    const object_state *object = object_at(all, id);
    if (!region_overlaps(region_grown(object->box, BORNE_GAP), object_at(all, other)->box))
        return false;
    query_set one;
    query_set_of_object(&one, all, other);
    return cargo_cuts(&one, id, object->pose) ||
           cargo_contacts(&one, id, object->pose, BORNE_GAP, NULL, NULL);
}

// Whatever has fallen asleep is borne, perhaps through others, by something that can stay up.
static void check_nothing_hangs(const world *world) {
    collision_world all = world->things.all;
    bool borne[SCENE_MAX_OBJECTS + 1] = {0};
    uint32_t queue[SCENE_MAX_OBJECTS];
    size_t count = 0;
    for (uint32_t id = 1; id <= all.object_count; id++)
        if (object_at(all, id)->label && (borne[id] = stays_up_by_itself(world, id)))
            queue[count++] = id;
    for (size_t i = 0; i < count; i++)
        for (uint32_t id = 1; id <= all.object_count; id++)
            if (object_at(all, id)->label && !borne[id] &&
                (borne[id] = touch_each_other(all, id, queue[i])))
                queue[count++] = id;
    for (uint32_t id = 1; id <= all.object_count; id++)
        HOLDS(id, !object_at(all, id)->label || borne[id]);
}

const char *invariants_broken(const play *game) {
    const world *world = game->room;
    *broken = 0;
    for (uint32_t id = 1; id <= world->things.all.object_count; id++) {
        check_pose(&world->things, id);
        check_hold(world, id);
        check_ride(world, id);
        check_clear_of_scene(game, id);
    }
    for (size_t i = 0; i < world->seats.count; i++)
        check_hands(world, seat_at(world, i));
    check_simulation(world->things.falling);
    check_sockets(&world->things);
    check_nothing_hangs(world);
    return *broken ? broken : NULL;
}
