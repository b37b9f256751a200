#include "world/commands.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "collision/machine/drive.h"
#include "collision/object/joint.h"
#include "scene/assembly.h"
#include "world/handling.h"
#include "world/layers.h"
#include "world/machines.h"

// Radians. A value that was only rounded takes no screw out.
#define PAST_THE_END 0.01

// Hands that wait for it are turned away first, or they would take over.
static void take_from_hands(world *world, object_slot slot, event_reason reason) {
    for (size_t i = 0; i < world->users.count; i++) {
        world_user *user = users_at(world, i)->user;
        for (hand *hand = user->state.hands; hand < user->state.hands + HAND_SIDES; hand++) {
            if (!assembly_has(&world->objects.collision, slot, hand->waiting))
                continue;
            user->restatement.owed = true;
            hand->waiting = 0;
            grasp_end(&hand->grasp, false);
        }
    }
    for (size_t i = 0; i < world->users.count; i++) {
        event_list events;
        user_context user = users_context(world, users_at(world, i), &events);
        user_drop(user, slot, reason);
        users_apply_events(world, &events, user.state->rig.head.position);
    }
}

static void take_parts_from_hands(world *world, object_slot slot, event_reason reason) {
    for (object_slot part = slot; part; part = assembly_next(&world->objects.collision, slot, part))
        take_from_hands(world, part, reason);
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

static const char *make_up_name(const world_objects *objects, const char *like, object_id number,
                                char made[SCENE_MAX_NAME_BYTES + 1]) {
    const char *stem =
        strlen(like) + sizeof "-4294967295" <= SCENE_MAX_NAME_BYTES ? like : "object";
    do
        snprintf(made, SCENE_MAX_NAME_BYTES + 1, "%s-%u", stem, number++);
    while (objects_has_name(objects, made));
    return made;
}

// Whether a copy of `like` gets a copy of this object too. What is only there to be copied stays
// behind, unless all of it is.
static bool is_part_of(const scene_description *description, const source_object *like,
                       const source_object *part) {
    bool absent = part->absent;
    while (part != like && part->parent.id)
        part = &description->objects[part->parent.id - 1];
    return part == like && (like->absent || !absent);
}

// Adds the parts below one that has been added. Returns false when out of memory.
static bool spawn_parts(world_objects *objects, const source_object *like, object_slot above,
                        object_slot top) {
    const scene_description *description = &objects->scene->description;
    for (size_t i = 0; i < description->object_count; i++) {
        const source_object *part = &description->objects[i];
        if (part->parent.id != object_at(&objects->collision, above)->model ||
            !is_part_of(description, like, part))
            continue;
        object_id id = objects->last_id + 1;
        char made[SCENE_MAX_NAME_BYTES + 1];
        if (snprintf(made, sizeof made, "%s/%s", objects->infos[top - 1].own_name, part->name) >=
                (int)sizeof made ||
            objects_has_name(objects, made))
            make_up_name(objects, part->name, id, made);
        object_slot slot =
            objects_add(objects, part, made, id, objects->infos[top - 1].whole, POSE_IDENTITY);
        if (!slot)
            return false;
        objects_emit(objects, (step_event){.kind = EVENT_ADDED, .slot = slot});
        if (!spawn_parts(objects, like, slot, top))
            return false;
    }
    return true;
}

command_result command_spawn(world *world, const char *like, const char *name,
                             const object_placement *placement, object_id *id) {
    world_objects *objects = &world->objects;
    const scene_description *description = &objects->scene->description;
    uint32_t model = assembly_find_object(description, like);
    if (!model)
        return COMMAND_NO_OBJECT;
    const source_object *source = &description->objects[model - 1];
    if (!is_in_range(objects->collision.baked, placement->position))
        return COMMAND_OUT_OF_RANGE;
    if (name && objects_has_name(objects, name))
        return COMMAND_NAME_TAKEN;
    uint32_t count = 0;
    for (size_t i = 0; i < description->object_count; i++)
        count += is_part_of(description, source, &description->objects[i]);
    if (!objects_has_space(objects, count))
        return COMMAND_TOO_MANY;
    char made[SCENE_MAX_NAME_BYTES + 1];
    object_id next = objects->last_id + 1;
    if (!name)
        name = make_up_name(objects, like, next, made);
    quat authored =
        scene_pose(objects->scene, placement->position, source->placement.rotation).rotation;
    object_slot slot = objects_add(objects, source, name, next, count > 1 ? next : 0,
                                   pose_of(world, placement, authored));
    if (!slot)
        return COMMAND_NO_MEMORY;
    objects_emit(objects, (step_event){.kind = EVENT_ADDED, .slot = slot});
    bool whole = spawn_parts(objects, source, slot, slot);
    handling_put_down(objects, slot, placement->falls);
    *id = next;
    return whole ? COMMAND_DONE : COMMAND_NO_MEMORY;
}

static void remove_slot(world *world, object_slot slot, event_reason reason) {
    const object_state *object = object_at(&world->objects.collision, slot);
    take_from_hands(world, slot, reason);
    while (object->first_child)
        remove_slot(world, object->first_child, reason);
    handling_lift(&world->objects, slot);
    objects_change_zones(&world->objects, (step_event){.slot = slot},
                         &world->objects.infos[slot - 1].zones, (zone_marks){0});
    objects_emit(&world->objects, (step_event){.kind = EVENT_REMOVED, .slot = slot});
    handling_take_out(&world->objects, slot);
    users_find_ground(world, slot, false);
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
    const object_state *object = object_at(&objects->collision, slot);
    if (object->joint && !object->socket && (!objects->infos[slot - 1].own_name || object->parent))
        return COMMAND_JOINTED;
    if (!is_in_range(objects->collision.baked, placement->position))
        return COMMAND_OUT_OF_RANGE;
    take_parts_from_hands(world, slot, REASON_MOVED);
    handling_lift(objects, slot);
    handling_move(objects, slot, pose_of(world, placement, object->pose.rotation));
    note_commanded(objects, slot, EVENT_MOVED);
    handling_put_down(objects, slot, placement->falls);
    users_find_ground(world, slot, false);
    return COMMAND_DONE;
}

command_result command_turn(world *world, object_id id, double value) {
    world_objects *objects = &world->objects;
    object_slot slot = world_object_slot(world, id);
    if (!slot)
        return COMMAND_NO_OBJECT;
    object_state *object = object_at(&objects->collision, slot);
    if (!object->joint)
        return COMMAND_NOT_JOINTED;
    const joint_def *joint = joint_of(&objects->collision, slot);
    if (joint->powered && object->fastened && (float)value != object->value)
        return COMMAND_INTERLOCKED;
    if (!machines_can_send(world, slot, value))
        return COMMAND_BLOCKED;
    take_from_hands(world, slot, REASON_MOVED);
    machines_send(world, slot, value);
    note_commanded(objects, slot, EVENT_MOVED);
    if (!joint->powered)
        objects_emit_stop(objects, (step_event){.slot = slot});
    if (joint->comes_out && object->value == joint->max && value > joint->max + PAST_THE_END) {
        handling_lift(objects, slot);
        dynamics_release(objects->dynamics, slot);
        users_find_ground(world, slot, false);
    }
    return COMMAND_DONE;
}

command_result command_lock(world *world, object_id id, bool locked) {
    world_objects *objects = &world->objects;
    object_slot slot = world_object_slot(world, id);
    if (!slot)
        return COMMAND_NO_OBJECT;
    object_state *object = object_at(&objects->collision, slot);
    if (object->locked == locked)
        return COMMAND_DONE;
    if (locked)
        take_from_hands(world, slot, REASON_LOCKED);
    object->locked = locked;
    if (object->joint)
        drive_start(&objects->collision, slot, (uint32_t)world->tick);
    if (locked)
        dynamics_halt(objects->dynamics, slot);
    else
        dynamics_release(objects->dynamics, slot);
    users_find_ground(world, slot, true);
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
    if (!landing_find(&collision, &to.feet))
        return COMMAND_NO_FLOOR;
    if (!landing_fits(&collision, to.feet, rig->body.height))
        return COMMAND_NO_SPACE;
    relocate(world, entry, to, REASON_MOVED);
    return COMMAND_DONE;
}

command_result command_layer(world *world, uint32_t layer, bool on, layer_blocker *blocker) {
    layer_set off = world_layers_off(world);
    layer_set coming = on ? off & layer_bit(layer) : 0;
    *blocker = (layer_blocker){0};
    for (size_t i = 0; i < world->users.count && !blocker->user; i++)
        if (layers_meet_user(world, users_at(world, i)->id, coming))
            blocker->user = users_at(world, i)->id;
    if (coming && !blocker->user)
        blocker->object = layers_find_immovable(world, coming);
    if (blocker->user || blocker->object)
        return COMMAND_BLOCKED;
    layers_apply(world, on ? off & ~coming : off | layer_bit(layer));
    return COMMAND_DONE;
}

// These two spare a reset from asking each user about each object.
static void mark_handled(const world *world, bool marks[SCENE_MAX_OBJECTS + 1]) {
    for (size_t i = 0; i < world->users.count; i++) {
        const hand *hands = users_at(world, i)->user->state.hands;
        for (const hand *hand = hands; hand < hands + HAND_SIDES; hand++)
            marks[hand->holding] = marks[hand->part] = marks[hand->waiting] = true;
    }
}

static void find_grounds_again(world *world) {
    const collision_world *collision = &world->objects.collision;
    bool stood_on[SCENE_MAX_OBJECTS + 1] = {0};
    for (size_t i = 0; i < world->users.count; i++)
        if (collision->users[i].ground)
            stood_on[assembly_root(collision, collision->users[i].ground)] = true;
    for (object_slot slot = 1; slot <= collision->object_count; slot++)
        if (stood_on[slot])
            users_find_ground(world, slot, false);
}

void command_reset(world *world, bool users) {
    world_objects *objects = &world->objects;
    bool handled[SCENE_MAX_OBJECTS + 1] = {0};
    mark_handled(world, handled);
    for (object_slot slot = 1; slot <= objects->collision.object_count; slot++) {
        const object_state *object = object_at(&objects->collision, slot);
        if (handled[slot])
            take_from_hands(world, slot, REASON_RESET);
        // The scene's own objects are not to go with a spawned one that they sit in.
        if (!objects->infos[slot - 1].own_name && object->parent &&
            objects->infos[object->parent - 1].own_name) {
            objects_mark_changed(objects, slot);
            socket_vacate(&objects->collision, slot);
        }
    }
    for (object_slot slot = 1; slot <= objects->collision.object_count; slot++)
        if (objects->infos[slot - 1].own_name && object_at(&objects->collision, slot)->id)
            remove_slot(world, slot, REASON_RESET);
    objects_reset(objects);
    find_grounds_again(world);
    layer_set coming = world_layers_off(world);
    layers_apply(world, 0);
    for (size_t i = 0; users && i < world->users.count; i++)
        objects->collision.users[i].trunk.radius =
            0; // Where they stood is free for the first back.
    for (size_t i = 0; i < world->users.count; i++) {
        const user_entry *entry = users_at(world, i);
        if (entry->user->spectator || !(users || layers_meet_user(world, entry->id, coming)))
            continue;
        spawn_point spawn = landing_at_spawn(&objects->collision, entry->user->state.rig.spawn);
        spawn.yaw = rig_yaw_to_face(&entry->user->state.rig, spawn.yaw);
        relocate(world, entry, spawn, REASON_RESET);
    }
    objects_emit(objects, (step_event){.kind = EVENT_RESET});
}
