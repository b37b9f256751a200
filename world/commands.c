#include "world/commands.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "collision/object/joint.h"
#include "world/users.h"

// joint_move goes some three radians at a time, and a valve may have many turns.
enum { MOST_TURN_MOVES = 256 };

// Hands that wait for it are turned away first, or they would take over.
static void take_from_hands(world *world, object_slot slot, event_reason reason) {
    for (size_t i = 0; i < world->seats.count; i++) {
        world_user *user = seat_at(world, i)->user;
        for (hand *used = user->state.hands; used < user->state.hands + HAND_SIDES; used++) {
            if (used->waiting != slot)
                continue;
            user->restatement.owed = true;
            used->waiting = 0;
            grasp_end(&used->grasp, false);
        }
    }
    const seat *holder = seat_of(world, object_at(world->things.all, slot)->holder);
    if (!holder)
        return;
    event_list events;
    user_drop(seat_context(world, holder, &events), slot, reason);
    seat_settle(world, &events, holder->user->state.rig.head.position);
}

// A body that stands still does not look for its ground again.
static void unsettle_standers(world *world, object_slot slot) {
    for (size_t i = 0; i < world->seats.count; i++) {
        const seat *place = seat_at(world, i);
        if (place->user->spectator || body_standing_on(&place->user->state.rig.body) != slot)
            continue;
        event_list events;
        user_find_ground(seat_context(world, place, &events));
        place->user->restatement.owed = true;
    }
}

static bool is_in_range(const baked_scene *baked, const double point[3]) {
    for (int axis = 0; axis < 3; axis++)
        if (!(fabs(point[axis] - baked->origin[axis]) <= SCENE_MAX_EXTENT))
            return false;
    return true;
}

static pose pose_of(const world *world, const object_placement *place, quat kept) {
    const double *q = place->rotation;
    double length = hypot(hypot(q[0], q[1]), hypot(q[2], q[3]));
    if (length > 0)
        kept = (quat){(float)(q[0] / length), (float)(q[1] / length), (float)(q[2] / length),
                      (float)(q[3] / length)};
    return (pose){baked_from_world(world->things.all.baked, place->position), kept};
}

static const source_object *find_source(const scene_description *description, const char *name) {
    for (size_t i = 0; i < description->object_count; i++)
        if (strcmp(description->objects[i].name, name) == 0)
            return &description->objects[i];
    return NULL;
}

static const char *make_up_name(const contents *things, const char *like, object_id number,
                                char made[SCENE_MAX_NAME_BYTES + 1]) {
    const char *stem =
        strlen(like) + sizeof "-4294967295" <= SCENE_MAX_NAME_BYTES ? like : "object";
    do
        snprintf(made, SCENE_MAX_NAME_BYTES + 1, "%s-%u", stem, number++);
    while (stock_has_name(things, made));
    return made;
}

command_result command_spawn(world *world, const char *like, const char *name,
                             const object_placement *place, object_id *id) {
    contents *things = &world->things;
    const source_object *source = find_source(&things->loaded->description, like);
    if (!source)
        return COMMAND_NO_OBJECT;
    if (!is_in_range(things->all.baked, place->position))
        return COMMAND_OUT_OF_RANGE;
    if (name && stock_has_name(things, name))
        return COMMAND_NAME_TAKEN;
    if (!stock_has_space(things, source))
        return COMMAND_TOO_MANY;
    char made[SCENE_MAX_NAME_BYTES + 1];
    object_id next = things->last_id + 1;
    if (!name)
        name = make_up_name(things, like, next, made);
    quat authored =
        scene_pose(things->loaded, place->position, source->placement.rotation).rotation;
    object_slot slot = stock_add(things, source, name, next, pose_of(world, place, authored));
    if (!slot)
        return COMMAND_NO_MEMORY;
    contents_record(things, (step_event){.kind = EVENT_ADDED, .slot = slot});
    stock_put_down(things, slot, place->falls);
    *id = next;
    return COMMAND_DONE;
}

static void remove_slot(world *world, object_slot slot, event_reason reason) {
    take_from_hands(world, slot, reason);
    stock_lift(&world->things, slot);
    contents_change_zones(&world->things, (step_event){.slot = slot},
                          &world->things.items[slot - 1].zones, (zone_marks){0});
    contents_record(&world->things, (step_event){.kind = EVENT_REMOVED, .slot = slot});
    stock_take_out(&world->things, slot);
    unsettle_standers(world, slot);
}

command_result command_remove(world *world, object_id id) {
    object_slot slot = world_object_slot(world, id);
    if (!slot)
        return COMMAND_NO_OBJECT;
    remove_slot(world, slot, REASON_REMOVED);
    return COMMAND_DONE;
}

static void note_steered(contents *things, object_slot slot, event_kind kind) {
    things->items[slot - 1].steered = true;
    contents_mark_changed(things, slot);
    contents_record(things, (step_event){.kind = kind, .slot = slot});
}

command_result command_move(world *world, object_id id, const object_placement *place) {
    contents *things = &world->things;
    object_slot slot = world_object_slot(world, id);
    if (!slot)
        return COMMAND_NO_OBJECT;
    const object_state *object = object_at(things->all, slot);
    if (object->joint && !things->items[slot - 1].own_name)
        return COMMAND_JOINTED;
    if (!is_in_range(things->all.baked, place->position))
        return COMMAND_OUT_OF_RANGE;
    take_from_hands(world, slot, REASON_MOVED);
    stock_lift(things, slot);
    stock_move(things, slot, pose_of(world, place, object->pose.rotation));
    note_steered(things, slot, EVENT_MOVED);
    stock_put_down(things, slot, place->falls);
    unsettle_standers(world, slot);
    return COMMAND_DONE;
}

command_result command_turn(world *world, object_id id, double value) {
    contents *things = &world->things;
    object_slot slot = world_object_slot(world, id);
    if (!slot)
        return COMMAND_NO_OBJECT;
    object_state *object = object_at(things->all, slot);
    if (!object->joint)
        return COMMAND_NOT_JOINTED;
    take_from_hands(world, slot, REASON_MOVED);
    const linkage *pivot = joint_of(things->all, slot);
    float goal = (float)fmin(fmax(value, pivot->min), pivot->max);
    grid_cache cache = {0};
    contact met;
    loose_take(things->falling, slot); // As by a hand, so that what lies in a drawer comes along.
    for (int i = 0; i < MOST_TURN_MOVES && object->value != goal; i++) {
        if (joint_move(things->all, slot, goal - object->value, &(joint_company){.cache = &cache},
                       &met) == 0)
            break;
        loose_bring_along(things->falling, slot);
    }
    note_steered(things, slot, EVENT_MOVED);
    event_reason stop = joints_arrival(&things->joints, things->all, slot);
    if (stop != REASON_NONE)
        contents_record(things, (step_event){.kind = EVENT_STOP, .reason = stop, .slot = slot});
    return COMMAND_DONE;
}

command_result command_lock(world *world, object_id id, bool locked) {
    contents *things = &world->things;
    object_slot slot = world_object_slot(world, id);
    if (!slot)
        return COMMAND_NO_OBJECT;
    object_state *object = object_at(things->all, slot);
    if (object->locked == locked)
        return COMMAND_DONE;
    if (locked)
        take_from_hands(world, slot, REASON_LOCKED);
    object->locked = locked;
    if (locked)
        loose_halt(things->falling, slot);
    else
        loose_release(things->falling, slot);
    note_steered(things, slot, locked ? EVENT_LOCKED : EVENT_UNLOCKED);
    return COMMAND_DONE;
}

static void relocate(world *world, const seat *place, spawn_point to, event_reason reason) {
    event_list events;
    user_context user = seat_context(world, place, &events);
    user_release(user, reason);
    vec3 eyes = user.state->rig.head.position;
    user_place(user, to);
    user.state->rig.epoch++;
    event_add(&events, (step_event){.kind = EVENT_MOVED, .user = place->id});
    seat_settle(world, &events, eyes);
    seat_find_zones(world, place);
}

command_result command_move_user(world *world, user_id user, const double feet[3],
                                 const double *yaw) {
    const seat *place = seat_of(world, user);
    collision_world all = world->things.all;
    if (place->user->spectator)
        return COMMAND_NO_BODY;
    if (!is_in_range(all.baked, feet))
        return COMMAND_OUT_OF_RANGE;
    const rig *placed = &place->user->state.rig;
    spawn_point to = {baked_from_world(all.baked, feet),
                      yaw ? rig_yaw_to_face(placed, (float)remainder(*yaw, 2 * M_PI))
                          : placed->yaw};
    if (!rig_find_landing(all, &to.feet))
        return COMMAND_NO_FLOOR;
    if (!rig_has_room(all, to.feet, placed->body.height))
        return COMMAND_NO_SPACE;
    relocate(world, place, to, REASON_MOVED);
    return COMMAND_DONE;
}

void command_reset(world *world, bool users) {
    contents *things = &world->things;
    for (object_slot slot = 1; slot <= things->all.object_count; slot++) {
        take_from_hands(world, slot, REASON_RESET);
        if (things->items[slot - 1].own_name && object_at(things->all, slot)->id)
            remove_slot(world, slot, REASON_RESET);
    }
    stock_reset(things);
    for (uint32_t i = 0; i < things->all.joint_count; i++)
        unsettle_standers(world, things->all.joints[i].object);
    for (size_t i = 0; users && i < world->seats.count; i++) {
        const seat *place = seat_at(world, i);
        if (place->user->spectator)
            continue;
        spawn_point spawn = baked_spawn(things->all.baked, place->user->state.rig.spawn);
        spawn.yaw = rig_yaw_to_face(&place->user->state.rig, spawn.yaw);
        relocate(world, place, spawn, REASON_RESET);
    }
    contents_record(things, (step_event){.kind = EVENT_RESET});
}
