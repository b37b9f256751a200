#include "world/migration.h"

#include <string.h>

#include "collision/object/object_sweep.h"
#include "collision/object/weight.h"
#include "collision/serialize.h"
#include "world/users.h"

// A spawned object may get another slot, so the one that is held goes by its id. The next step
// finds the rest again.
static void forget_slots(hand *hand, collision_world collision) {
    hand->holding = (object_slot)object_id_of(collision, hand->holding);
    hand->part = (object_slot)object_id_of(collision, hand->part);
    hand->engagement = (engagement){0};
    hand->waiting = hand->spared = 0;
    hand->proxy = (proxy){.form = hand->proxy.form};
    hand->tracker.history = (pose_history){0};
}

// Turns the slots of what a user stands on or climbs into ids, or back.
static void rename_ground(user_state *user, collision_world collision, bool to_ids) {
    climb *climb = &user->rig.climb;
    object_slot *slots[] = {&user->rig.body.ground,
                            &climb->object,
                            &climb->hands[HAND_LEFT].object,
                            &climb->hands[HAND_RIGHT].object,
                            &user->hands[HAND_LEFT].handhold.object,
                            &user->hands[HAND_RIGHT].handhold.object};
    for (size_t i = 0; i < sizeof slots / sizeof *slots; i++)
        *slots[i] = to_ids ? (object_slot)object_id_of(collision, *slots[i])
                           : object_find(collision, (object_id)*slots[i]);
}

size_t migration_write_grasp(const world *world, user_id user,
                             uint8_t bytes[MIGRATION_MOST_BYTES]) {
    const user_state *holder = &users_find(world, user)->user->state;
    if (!holder->hands[HAND_LEFT].holding && !holder->hands[HAND_RIGHT].holding &&
        !holder->rig.climb.mode)
        return 0;
    user_state copy = *holder;
    copy.seq = copy.rig.body.bump.touching = 0;
    rename_ground(&copy, world->objects.collision, true);
    for (hand *used = copy.hands; used < copy.hands + HAND_SIDES; used++) {
        if (used->holding || used->handhold.held)
            forget_slots(used, world->objects.collision);
        else
            *used = (hand){0};
    }
    serial_stream stream = serial_writing(bytes, MIGRATION_MOST_BYTES);
    serialize_count(&stream, &(uint32_t){SERIALIZE_FORMAT}, UINT32_MAX);
    serialize_user(&stream, &copy);
    return stream.at;
}

static bool find_slot(hand *hand, collision_world collision) {
    if (!hand->holding)
        return true;
    hand->holding = object_find(collision, (object_id)hand->holding);
    const object_state *object = hand->holding ? object_at(collision, hand->holding) : NULL;
    hand->part = object_find(collision, (object_id)hand->part);
    hand->engagement = (engagement){0};
    return object && !object->locked && (object->joint || !object->socket) &&
           assembly_has(collision, hand->holding, hand->part) &&
           (!object->holder || (!object->joint && object->hand_count < OBJECT_MOST_HOLDERS &&
                                weight_share(collision, hand->holding, 1) > 1));
}

// The world was restored with nothing held, so one that was wedged has been shifted free to fall.
static void put_in_hand(collision_world collision, const hand *leader) {
    object_state *object = object_at(collision, leader->holding);
    pose held = pose_compose(leader->proxy.form.palm, leader->in_palm);
    if (object_travel(collision, leader->holding, object->pose, held) < OBJECT_MESH_ERROR)
        return;
    object_move(collision, leader->holding, held);
    object->overlap = object_overlap(collision, leader->holding, held, &(grid_cache){0});
}

bool migration_read_grasp(world *world, user_id user, const uint8_t *bytes, size_t size) {
    world_objects *objects = &world->objects;
    user_state read = {0};
    serial_stream stream = serial_reading(bytes, size);
    uint32_t format = 0;
    serialize_count(&stream, &format, UINT32_MAX);
    if (format < 1 || format > SERIALIZE_FORMAT)
        return false;
    stream.first_format = format == 1;
    serialize_user(&stream, &read);
    if (stream.at != size || read.id != user ||
        !find_slot(&read.hands[HAND_LEFT], objects->collision) ||
        !find_slot(&read.hands[HAND_RIGHT], objects->collision))
        return false;
    rename_ground(&read, objects->collision, false);
    users_find(world, user)->user->state = read;
    users_find(world, user)->user->in_transit = true;
    user_update_collider(users_context(world, users_find(world, user), &(event_list){0}));
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        object_slot slot = read.hands[side].holding;
        if (!slot)
            continue;
        object_state *object = object_at(objects->collision, slot);
        object->holder = object->holder ? object->holder : user;
        object->hands |= (uint32_t)(object->holder == user) << side;
        object->hand_count++;
        object->fastened &= object->joint;
        if (read.hands[side].carrying && !object->joint && object->holder == user)
            put_in_hand(objects->collision, &read.hands[side]);
        users_note_hold(world, slot);
        dynamics_take(objects->dynamics, slot);
        objects_mark_changed(objects, slot);
    }
    return true;
}

bool migration_in_zones(const world *world, user_id user) {
    return memcmp(&users_find(world, user)->user->zones, &(zone_marks){0}, sizeof(zone_marks)) != 0;
}

void migration_find_zones(world *world, user_id user) {
    size_t events = world->objects.events.count;
    users_find_zones(world, users_find(world, user));
    world->objects.events.count = events;
}
