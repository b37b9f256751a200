#include "world/migration.h"

#include <string.h>

#include "collision/object/object_sweep.h"
#include "collision/serialize.h"
#include "world/users.h"

// A spawned object may get another slot, so the one that is held goes by its id. The next step
// finds the rest again.
static void forget_slots(hand *used, collision_world all) {
    used->holding = (object_slot)object_id_of(all, used->holding);
    used->waiting = used->spared = 0;
    used->proxy = (proxy){.form = used->proxy.form};
    used->device.path = (trail){0};
}

size_t migration_write_grasp(const world *world, user_id user,
                             uint8_t bytes[MIGRATION_MOST_BYTES]) {
    const user_state *holder = &seat_of(world, user)->user->state;
    if (!holder->hands[HAND_LEFT].holding && !holder->hands[HAND_RIGHT].holding)
        return 0;
    user_state copy = *holder;
    copy.seq = copy.rig.body.bump.touching = 0;
    for (hand *used = copy.hands; used < copy.hands + HAND_SIDES; used++) {
        if (used->holding)
            forget_slots(used, world->things.all);
        else
            *used = (hand){0};
    }
    transfer to = transfer_writing(bytes, MIGRATION_MOST_BYTES);
    transfer_count(&to, &(uint32_t){TRANSFER_FORMAT}, UINT32_MAX);
    transfer_user(&to, &copy);
    return to.at;
}

static bool find_slot(hand *used, collision_world all) {
    if (!used->holding)
        return true;
    used->holding = object_find(all, (object_id)used->holding);
    const object_state *object = used->holding ? object_at(all, used->holding) : NULL;
    return object && !object->holder && !object->locked && !object->socket;
}

// The world was restored with nothing held, so one that was wedged has been shifted free to fall.
static void put_in_hand(collision_world all, const hand *carrier) {
    object_state *object = object_at(all, carrier->holding);
    pose held = pose_compose(carrier->proxy.form.palm, carrier->in_palm);
    if (cargo_travel(all, carrier->holding, object->pose, held) < OBJECT_MESH_ERROR)
        return;
    object_move(all, carrier->holding, held);
    object->overlap = cargo_overlap(all, carrier->holding, held, &(grid_cache){0});
}

bool migration_read_grasp(world *world, user_id user, const uint8_t *bytes, size_t size) {
    contents *things = &world->things;
    user_state read = {0};
    transfer from = transfer_reading(bytes, size);
    uint32_t format = 0;
    transfer_count(&from, &format, UINT32_MAX);
    if (format < 1 || format > TRANSFER_FORMAT)
        return false;
    from.first_format = format == 1;
    transfer_user(&from, &read);
    if (from.at != size || read.id != user || !find_slot(&read.hands[HAND_LEFT], things->all) ||
        !find_slot(&read.hands[HAND_RIGHT], things->all))
        return false;
    seat_of(world, user)->user->state = read;
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        object_slot slot = read.hands[side].holding;
        if (!slot)
            continue;
        object_state *object = object_at(things->all, slot);
        object->holder = user;
        object->hands |= 1U << side;
        if (read.hands[side].carrying && !object->joint)
            put_in_hand(things->all, &read.hands[side]);
        loose_take(things->falling, slot);
        contents_mark_changed(things, slot);
    }
    return true;
}

bool migration_in_zones(const world *world, user_id user) {
    return memcmp(&seat_of(world, user)->user->zones, &(zone_marks){0}, sizeof(zone_marks)) != 0;
}

void migration_find_zones(world *world, user_id user) {
    size_t events = world->things.events.count;
    seat_find_zones(world, seat_of(world, user));
    world->things.events.count = events;
}
