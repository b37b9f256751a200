#include "world/handling.h"

#include "collision/object/depenetrate.h"
#include "collision/object/joint.h"
#include "collision/object/riders.h"
#include "collision/object/socket.h"
#include "world/dynamics/pushing.h"
#include "world/dynamics/riding.h"
#include "world/enclosure.h"

void handling_unseat(world_objects *objects, const step_event *unsocket) {
    objects->infos[unsocket->slot - 1].stop = REASON_NONE;
    dynamics_part(objects->dynamics, unsocket->slot, unsocket->parent);
    objects_mark_changed(objects, unsocket->slot);
}

void handling_seat(world_objects *objects, const step_event *socket) {
    objects->infos[socket->slot - 1].stop = REASON_MAX;
    dynamics_reshape(objects->dynamics, socket->parent);
    objects_mark_changed(objects, socket->slot);
}

void handling_take(world_objects *objects, const step_event *grab) {
    dynamics_take(objects->dynamics, grab->slot);
    objects_mark_changed(objects, grab->slot);
}

static void offer(world_objects *objects, step_event cause, vec3 eyes) {
    objects_note_seated(objects, cause,
                        socket_offer(&objects->collision, cause.slot, eyes, &(grid_cache){0}));
}

void handling_release(world_objects *objects, const step_event *release, vec3 eyes) {
    if (release->reason == REASON_OPENED)
        offer(objects, *release, eyes);
    dynamics_release(objects->dynamics, release->slot);
    objects_mark_changed(objects, release->slot);
}

static void follow_hand(world_objects *objects, const user_state *user, hand_side side,
                        float seconds) {
    const hand *hand = &user->hands[side];
    vec3 effort = quat_rotate(user->rig.frame.rotation, hand->tracker.velocity);
    riding_follow_hand(objects->dynamics, carrier_of_hand(user->id, side), effort, seconds);
    const object_slot moved[] = {hand->moved, hand->turned};
    for (size_t i = 0; i < sizeof moved / sizeof *moved; i++) {
        if (!moved[i])
            continue;
        objects_mark_changed(objects, moved[i]);
        if (side == HAND_LEFT || moved[i] != user->hands[HAND_LEFT].moved)
            riding_follow(objects->dynamics, moved[i], effort, seconds);
        object_slot below =
            assembly_has(&objects->collision, moved[i], hand->holding) ? hand->holding : moved[i];
        for (; assembly_has(&objects->collision, moved[i], below);
             below = object_at(&objects->collision, below)->parent)
            if (!joint_of(&objects->collision, below)->powered)
                objects_emit_stop(objects,
                                  (step_event){.user = user->id, .slot = below, .hand = side});
    }
    if (hand->push.object)
        pushing_add(objects->dynamics, &hand->push, side, seconds);
}

void handling_follow(world_objects *objects, const user_state *user, float seconds) {
    follow_hand(objects, user, HAND_LEFT, seconds);
    follow_hand(objects, user, HAND_RIGHT, seconds);
}

void handling_lift(world_objects *objects, object_slot slot) {
    seat left = socket_vacate(&objects->collision, slot);
    step_event event = {.slot = slot, .parent = left.parent};
    objects_emit_socket(objects, event, EVENT_UNSOCKET, left.socket);
    if (left.socket)
        handling_unseat(objects, &event);
    dynamics_lift(objects->dynamics, slot);
}

void handling_move(world_objects *objects, object_slot slot, pose to) {
    object_state *object = object_at(&objects->collision, slot);
    if (!object->joint) {
        object_move(&objects->collision, slot, to);
        return;
    }
    object_info *info = &objects->infos[slot - 1];
    info->home = pose_compose(to, pose_relative(object->pose, info->home));
    info->home.rotation = quat_unit(info->home.rotation);
    object->mount = info->home_mount = info->home;
    joint_set(&objects->collision, slot, object->value);
}

bool handling_is_embedded(const world_objects *objects, object_slot slot) {
    const object_state *object = object_at(&objects->collision, slot);
    if (object->joint || object->socket)
        return false;
    query_set near;
    grid_cache cache = {0};
    object_gather(&near, &objects->collision, slot, object->pose, 2 * MOST_DEPENETRATION, &cache);
    return !depenetrate_find_shift(&near, slot, object->pose, &(vec3){0}) ||
           enclosure_is_buried(objects->collision.baked, object->centre);
}

void handling_put_down(world_objects *objects, object_slot slot, bool falls) {
    offer(objects, (step_event){.slot = slot}, object_at(&objects->collision, slot)->centre);
    dynamics_put(objects->dynamics, slot);
    objects->infos[slot - 1].embedded = !falls && handling_is_embedded(objects, slot);
    if (falls)
        dynamics_release(objects->dynamics, slot);
    objects_find_parts_zones(objects, slot);
}

void handling_take_out(world_objects *objects, object_slot slot) {
    object_state *object = object_at(&objects->collision, slot);
    object_slot parent = object->parent;
    socket_vacate(&objects->collision, slot);
    assembly_attach(&objects->collision, slot, 0);
    dynamics_reshape(objects->dynamics, parent);
    object->id = 0;
    object->solid = object->joint = false;
    objects_mark_changed(objects, slot);
}
