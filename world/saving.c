#include "world/saving.h"

#include <math.h>
#include <string.h>

#include "collision/object/depenetrate.h"
#include "collision/object/joint.h"
#include "world/dynamics/touches.h"

static void to_world(const baked_scene *baked, vec3 point, double out[3]) {
    out[0] = baked->origin[0] + point.x;
    out[1] = baked->origin[1] + point.y;
    out[2] = baked->origin[2] + point.z;
}

static bool is_in_range(const baked_scene *baked, const double point[3]) {
    for (int axis = 0; axis < 3; axis++)
        if (!(fabs(point[axis] - baked->origin[axis]) < INPUT_MAX_COORDINATE))
            return false;
    return true;
}

static void take_pose(const baked_scene *baked, pose at, double position[3], double rotation[4]) {
    to_world(baked, at.position, position);
    memcpy(rotation, (double[]){at.rotation.x, at.rotation.y, at.rotation.z, at.rotation.w},
           sizeof(double[4]));
}

bool saving_take_object(const world_objects *objects, object_slot slot, saved_object *out) {
    const object_info *info = &objects->infos[slot - 1];
    const object_state *state = object_at(objects->collision, slot);
    if (!info->changed || (info->own_name && !state->id))
        return false;
    saved_lock lock = state->locked ? LOCK_ON : LOCK_OFF;
    *out = (saved_object){.name = object_info_name(info),
                          .removed = !state->id,
                          .lock = info->commanded ? lock : LOCK_AS_AUTHORED,
                          .joint = info->source->joint.type,
                          .value = state->value,
                          .socket = scene_socket_name(objects->scene, state->socket),
                          .motion = dynamics_motion_of(objects->dynamics, slot)};
    take_pose(objects->collision.baked, state->pose, out->position, out->rotation);
    if (info->own_name) {
        out->spawned = (saved_origin){.like = info->source->name, .id = state->id};
        take_pose(objects->collision.baked, info->home, out->spawned.position,
                  out->spawned.rotation);
    }
    // A valve that has made a whole turn is where it was, too.
    bool turned = state->joint && state->value != joint_of(objects->collision, slot)->placed_value;
    return info->own_name || info->commanded || out->removed || turned || out->motion.moving ||
           state->socket != sockets_home(&objects->sockets, slot) ||
           !pose_equal(state->pose, info->home);
}

// The slot of the scene's object with this name, or 0. Objects are saved in their order and mostly
// keep it, so the search begins after the `last` match.
static object_slot find(const scene_description *description, const char *name, object_slot *last) {
    uint32_t count = (uint32_t)description->object_count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = (*last + i) % count;
        if (strcmp(description->objects[index].name, name) == 0)
            return *last = index + 1;
    }
    return 0;
}

static object_slot spawn_again(world_objects *objects, const source_object *source,
                               const saved_object *saved) {
    const saved_origin *origin = &saved->spawned;
    if (origin->id <= (object_id)SCENE_MAX_OBJECTS || object_find(objects->collision, origin->id) ||
        !is_in_range(objects->collision.baked, origin->position))
        return 0;
    return objects_add(objects, source, saved->name, origin->id,
                       scene_pose(objects->scene, origin->position, origin->rotation));
}

// The slot of the object that takes this state, or 0.
static object_slot match(world_objects *objects, const saved_object *saved, object_slot *last) {
    const char *like = saved->spawned.like;
    object_slot slot = find(&objects->scene->description, like ? like : saved->name, last);
    const source_object *source = slot ? objects->infos[slot - 1].source : NULL;
    if (!source || (source->absent && !like))
        return 0;
    if (saved->removed) {
        sockets_vacate(&objects->sockets, slot);
        objects_take_out(objects, slot);
        return 0;
    }
    // A joint that its author has since locked goes back to where they locked it.
    bool fits = source->joint.type == JOINT_NONE
                    ? is_in_range(objects->collision.baked, saved->position)
                    : !source->joint.locked || saved->lock || like;
    if (!fits || source->joint.type != saved->joint)
        return 0;
    return like ? spawn_again(objects, source, saved) : slot;
}

static void place(world_objects *objects, object_slot slot, const saved_object *saved) {
    const double *q = saved->rotation;
    if (saved->joint != JOINT_NONE) {
        joints_set(&objects->joints, objects->collision, slot, (float)saved->value);
    } else {
        sockets_vacate(&objects->sockets, slot);
        object_move(objects->collision, slot,
                    (pose){baked_from_world(objects->collision.baked, saved->position),
                           {(float)q[0], (float)q[1], (float)q[2], (float)q[3]}});
    }
    if (saved->lock != LOCK_AS_AUTHORED) {
        object_at(objects->collision, slot)->locked = saved->lock == LOCK_ON;
        objects->infos[slot - 1].commanded = true;
    }
    objects_mark_changed(objects, slot);
}

static void note_support(capsule part, const contact *met, void *supported) {
    (void)part;
    *(bool *)supported |= met->hit.normal.y > 0.1F;
}

// What was under the object may have gone, and a wall may now run through it.
static saved_motion refit(world_objects *objects, object_slot slot, saved_motion motion,
                          grid_cache *cache) {
    collision_world collision = objects->collision;
    object_state *state = object_at(collision, slot);
    if (object_overlap(collision, slot, state->pose, cache) == OVERLAP_SCENE) {
        depenetrate(collision, slot, cache);
        motion.moving = true;
    }
    if (state->overlap == OVERLAP_SCENE) {
        object_move(collision, slot, objects->infos[slot - 1].home);
        sockets_restore(&objects->sockets, slot);
        return (saved_motion){0};
    }
    query_set near;
    object_gather(&near, collision, slot, state->pose, CONTACT_MARGIN, cache);
    bool supported = false;
    object_contacts(&near, slot, state->pose, CONTACT_MARGIN, note_support, &supported);
    motion.moving |= motion.disturbed && !supported;
    return motion;
}

// Sockets can be filled only once all have been emptied, and objects woken once all are in place.
void saving_restore_objects(world_objects *objects, const saved_object *saved, size_t count,
                            bool edited) {
    object_slot slots[SCENE_MAX_OBJECTS];
    bool moving[SCENE_MAX_OBJECTS] = {0};
    count = count < SCENE_MAX_OBJECTS ? count : SCENE_MAX_OBJECTS;
    object_slot last = 0;
    for (size_t i = 0; i < count; i++) {
        slots[i] = match(objects, &saved[i], &last);
        if (slots[i])
            place(objects, slots[i], &saved[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (slots[i] && saved[i].socket && saved[i].joint == JOINT_NONE)
            moving[i] = !sockets_put(&objects->sockets, slots[i], saved[i].socket);
    grid_cache cache = {0};
    for (size_t i = 0; i < count; i++) {
        if (!slots[i])
            continue;
        const object_state *state = object_at(objects->collision, slots[i]);
        saved_motion motion = saved[i].motion;
        motion.moving |= moving[i];
        if (edited && !state->joint && !state->socket && !state->locked)
            motion = refit(objects, slots[i], motion, &cache);
        dynamics_restore(objects->dynamics, slots[i], motion);
        objects_find_zones(objects, slots[i], false);
        moving[i] = motion.moving;
    }
    for (size_t i = 0; i < count; i++)
        if (moving[i])
            dynamics_release(objects->dynamics, slots[i]);
}

saved_stance saving_take_stance(const user_state *user, const baked_scene *baked) {
    saved_stance stance = {.known = true, .yaw = user->rig.yaw};
    to_world(baked, user->rig.body.feet, stance.feet);
    return stance;
}

void saving_restore_stance(user_context user, const saved_stance *stance) {
    const baked_scene *baked = user.collision.baked;
    if (!stance->known || !is_in_range(baked, stance->feet))
        return;
    vec3 feet = baked_from_world(baked, stance->feet);
    if (rig_fits(user.collision, feet, body_min_height(&baked->walk)))
        user_place(user, (spawn_point){feet, stance->yaw});
}
