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
    for (size_t i = 0; i < world->users.count; i++) {
        world_user *user = users_at(world, i)->user;
        for (hand *hand = user->state.hands; hand < user->state.hands + HAND_SIDES; hand++) {
            if (hand->waiting != slot)
                continue;
            user->restatement.owed = true;
            hand->waiting = 0;
            grasp_end(&hand->grasp, false);
        }
    }
    const user_entry *holder = users_find(world, object_at(world->objects.collision, slot)->holder);
    if (!holder)
        return;
    event_list events;
    user_drop(users_context(world, holder, &events), slot, reason);
    users_apply_events(world, &events, holder->user->state.rig.head.position);
}

// A body that stands still does not look for its ground again.
static void unsettle_standers(world *world, object_slot slot) {
    for (size_t i = 0; i < world->users.count; i++) {
        const user_entry *entry = users_at(world, i);
        if (entry->user->spectator || body_standing_on(&entry->user->state.rig.body) != slot)
            continue;
        event_list events;
        user_find_ground(users_context(world, entry, &events));
        entry->user->restatement.owed = true;
    }
}

static bool is_in_range(const baked_scene *baked, const double point[3]) {
    for (int axis = 0; axis < 3; axis++)
        if (!(fabs(point[axis] - baked->origin[axis]) <= SCENE_MAX_EXTENT))
            return false;
    return true;
}

static pose pose_of(const world *world, const object_placement *placement, quat kept) {
    const double *q = placement->rotation;
    double length = hypot(hypot(q[0], q[1]), hypot(q[2], q[3]));
    if (length > 0)
        kept = (quat){(float)(q[0] / length), (float)(q[1] / length), (float)(q[2] / length),
                      (float)(q[3] / length)};
    return (pose){baked_from_world(world->objects.collision.baked, placement->position), kept};
}

static const source_object *find_source(const scene_description *description, const char *name) {
    for (size_t i = 0; i < description->object_count; i++)
        if (strcmp(description->objects[i].name, name) == 0)
            return &description->objects[i];
    return NULL;
}

static const char *make_up_name(const world_objects *objects, const char *like, object_id number,
                                char made[SCENE_MAX_NAME_BYTES + 1]) {
    const char *stem =
        strlen(like) + sizeof "-4294967295" <= SCENE_MAX_NAME_BYTES ? like : "object";
    do
        snprintf(made, SCENE_MAX_NAME_BYTES + 1, "%s-%u", stem, number++);
    while (objects_has_name(objects, made));
    return made;
}

command_result command_spawn(world *world, const char *like, const char *name,
                             const object_placement *placement, object_id *id) {
    world_objects *objects = &world->objects;
    const source_object *source = find_source(&objects->scene->description, like);
    if (!source)
        return COMMAND_NO_OBJECT;
    if (!is_in_range(objects->collision.baked, placement->position))
        return COMMAND_OUT_OF_RANGE;
    if (name && objects_has_name(objects, name))
        return COMMAND_NAME_TAKEN;
    if (!objects_has_space(objects, source))
        return COMMAND_TOO_MANY;
    char made[SCENE_MAX_NAME_BYTES + 1];
    object_id next = objects->last_id + 1;
    if (!name)
        name = make_up_name(objects, like, next, made);
    quat authored =
        scene_pose(objects->scene, placement->position, source->placement.rotation).rotation;
    object_slot slot =
        objects_add(objects, source, name, next, pose_of(world, placement, authored));
    if (!slot)
        return COMMAND_NO_MEMORY;
    objects_emit(objects, (step_event){.kind = EVENT_ADDED, .slot = slot});
    objects_put_down(objects, slot, placement->falls);
    *id = next;
    return COMMAND_DONE;
}

static void remove_slot(world *world, object_slot slot, event_reason reason) {
    take_from_hands(world, slot, reason);
    objects_lift(&world->objects, slot);
    objects_change_zones(&world->objects, (step_event){.slot = slot},
                         &world->objects.infos[slot - 1].zones, (zone_marks){0});
    objects_emit(&world->objects, (step_event){.kind = EVENT_REMOVED, .slot = slot});
    objects_take_out(&world->objects, slot);
    unsettle_standers(world, slot);
}

command_result command_remove(world *world, object_id id) {
    object_slot slot = world_object_slot(world, id);
    if (!slot)
        return COMMAND_NO_OBJECT;
    remove_slot(world, slot, REASON_REMOVED);
    return COMMAND_DONE;
}

static void note_commanded(world_objects *objects, object_slot slot, event_kind kind) {
    objects->infos[slot - 1].commanded = true;
    objects_mark_changed(objects, slot);
    objects_emit(objects, (step_event){.kind = kind, .slot = slot});
}

command_result command_move(world *world, object_id id, const object_placement *placement) {
    world_objects *objects = &world->objects;
    object_slot slot = world_object_slot(world, id);
    if (!slot)
        return COMMAND_NO_OBJECT;
    const object_state *object = object_at(objects->collision, slot);
    if (object->joint && !objects->infos[slot - 1].own_name)
        return COMMAND_JOINTED;
    if (!is_in_range(objects->collision.baked, placement->position))
        return COMMAND_OUT_OF_RANGE;
    take_from_hands(world, slot, REASON_MOVED);
    objects_lift(objects, slot);
    objects_move(objects, slot, pose_of(world, placement, object->pose.rotation));
    note_commanded(objects, slot, EVENT_MOVED);
    objects_put_down(objects, slot, placement->falls);
    unsettle_standers(world, slot);
    return COMMAND_DONE;
}

command_result command_turn(world *world, object_id id, double value) {
    world_objects *objects = &world->objects;
    object_slot slot = world_object_slot(world, id);
    if (!slot)
        return COMMAND_NO_OBJECT;
    object_state *object = object_at(objects->collision, slot);
    if (!object->joint)
        return COMMAND_NOT_JOINTED;
    take_from_hands(world, slot, REASON_MOVED);
    const joint_def *joint = joint_of(objects->collision, slot);
    float goal = (float)fmin(fmax(value, joint->min), joint->max);
    grid_cache cache = {0};
    contact met;
    dynamics_take(objects->dynamics,
                  slot); // As by a hand, so that what lies in a drawer comes along.
    for (int i = 0; i < MOST_TURN_MOVES && object->value != goal; i++) {
        if (joint_move(objects->collision, slot, goal - object->value,
                       &(joint_obstacles){.cache = &cache}, &met) == 0)
            break;
        dynamics_bring_along(objects->dynamics, slot);
    }
    note_commanded(objects, slot, EVENT_MOVED);
    event_reason stop = joints_arrival(&objects->joints, objects->collision, slot);
    if (stop != REASON_NONE)
        objects_emit(objects, (step_event){.kind = EVENT_STOP, .reason = stop, .slot = slot});
    return COMMAND_DONE;
}

command_result command_lock(world *world, object_id id, bool locked) {
    world_objects *objects = &world->objects;
    object_slot slot = world_object_slot(world, id);
    if (!slot)
        return COMMAND_NO_OBJECT;
    object_state *object = object_at(objects->collision, slot);
    if (object->locked == locked)
        return COMMAND_DONE;
    if (locked)
        take_from_hands(world, slot, REASON_LOCKED);
    object->locked = locked;
    if (locked)
        dynamics_halt(objects->dynamics, slot);
    else
        dynamics_release(objects->dynamics, slot);
    note_commanded(objects, slot, locked ? EVENT_LOCKED : EVENT_UNLOCKED);
    return COMMAND_DONE;
}

static void relocate(world *world, const user_entry *entry, spawn_point to, event_reason reason) {
    event_list events;
    user_context user = users_context(world, entry, &events);
    user_release(user, reason);
    vec3 eyes = user.state->rig.head.position;
    user_place(user, to);
    user.state->rig.epoch++;
    event_add(&events, (step_event){.kind = EVENT_MOVED, .user = entry->id});
    users_apply_events(world, &events, eyes);
    users_find_zones(world, entry);
}

command_result command_move_user(world *world, user_id user, const double feet[3],
                                 const double *yaw) {
    const user_entry *entry = users_find(world, user);
    collision_world collision = world->objects.collision;
    if (entry->user->spectator)
        return COMMAND_NO_BODY;
    if (!is_in_range(collision.baked, feet))
        return COMMAND_OUT_OF_RANGE;
    const rig *rig = &entry->user->state.rig;
    spawn_point to = {baked_from_world(collision.baked, feet),
                      yaw ? rig_yaw_to_face(rig, (float)remainder(*yaw, 2 * M_PI)) : rig->yaw};
    if (!rig_find_landing(collision, &to.feet))
        return COMMAND_NO_FLOOR;
    if (!rig_fits(collision, to.feet, rig->body.height))
        return COMMAND_NO_SPACE;
    relocate(world, entry, to, REASON_MOVED);
    return COMMAND_DONE;
}

void command_reset(world *world, bool users) {
    world_objects *objects = &world->objects;
    for (object_slot slot = 1; slot <= objects->collision.object_count; slot++) {
        take_from_hands(world, slot, REASON_RESET);
        if (objects->infos[slot - 1].own_name && object_at(objects->collision, slot)->id)
            remove_slot(world, slot, REASON_RESET);
    }
    objects_reset(objects);
    for (uint32_t i = 0; i < objects->collision.joint_count; i++)
        unsettle_standers(world, objects->collision.joints[i].object);
    for (size_t i = 0; users && i < world->users.count; i++) {
        const user_entry *entry = users_at(world, i);
        if (entry->user->spectator)
            continue;
        spawn_point spawn = baked_spawn(objects->collision.baked, entry->user->state.rig.spawn);
        spawn.yaw = rig_yaw_to_face(&entry->user->state.rig, spawn.yaw);
        relocate(world, entry, spawn, REASON_RESET);
    }
    objects_emit(objects, (step_event){.kind = EVENT_RESET});
}
