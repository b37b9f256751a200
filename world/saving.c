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

bool saving_take_object(const contents *things, object_slot slot, saved_object *out) {
    const item *known = &things->items[slot - 1];
    const object_state *state = object_at(things->all, slot);
    if (!known->changed || (known->own_name && !state->id))
        return false;
    saved_lock lock = state->locked ? LOCK_ON : LOCK_OFF;
    *out = (saved_object){.name = item_name(known),
                          .removed = !state->id,
                          .lock = known->steered ? lock : LOCK_AS_AUTHORED,
                          .joint = known->source->joint.type,
                          .value = state->value,
                          .socket = scene_socket_name(things->loaded, state->socket),
                          .motion = loose_motion_of(things->falling, slot)};
    take_pose(things->all.baked, state->pose, out->position, out->rotation);
    if (known->own_name) {
        out->spawned = (saved_origin){.like = known->source->name, .id = state->id};
        take_pose(things->all.baked, known->home, out->spawned.position, out->spawned.rotation);
    }
    // A valve that has made a whole turn is where it was, too.
    bool turned = state->joint && state->value != joint_of(things->all, slot)->placed_value;
    return known->own_name || known->steered || out->removed || turned || out->motion.moving ||
           state->socket != sockets_home(&things->sockets, slot) ||
           !pose_equal(state->pose, known->home);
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

static object_slot spawn_again(contents *things, const source_object *source,
                               const saved_object *saved) {
    const saved_origin *origin = &saved->spawned;
    if (origin->id <= (object_id)SCENE_MAX_OBJECTS || object_find(things->all, origin->id) ||
        !is_in_range(things->all.baked, origin->position))
        return 0;
    return stock_add(things, source, saved->name, origin->id,
                     scene_pose(things->loaded, origin->position, origin->rotation));
}

// The slot of the object that takes this state, or 0.
static object_slot match(contents *things, const saved_object *saved, object_slot *last) {
    const char *like = saved->spawned.like;
    object_slot slot = find(&things->loaded->description, like ? like : saved->name, last);
    const source_object *source = slot ? things->items[slot - 1].source : NULL;
    if (!source || (source->absent && !like))
        return 0;
    if (saved->removed) {
        sockets_vacate(&things->sockets, slot);
        stock_take_out(things, slot);
        return 0;
    }
    // A joint that its author has since locked goes back to where they locked it.
    bool fits = source->joint.type == JOINT_NONE ? is_in_range(things->all.baked, saved->position)
                                                 : !source->joint.locked || saved->lock || like;
    if (!fits || source->joint.type != saved->joint)
        return 0;
    return like ? spawn_again(things, source, saved) : slot;
}

static void place(contents *things, object_slot slot, const saved_object *saved) {
    const double *q = saved->rotation;
    if (saved->joint != JOINT_NONE) {
        joints_set(&things->joints, things->all, slot, (float)saved->value);
    } else {
        sockets_vacate(&things->sockets, slot);
        object_move(things->all, slot,
                    (pose){baked_from_world(things->all.baked, saved->position),
                           {(float)q[0], (float)q[1], (float)q[2], (float)q[3]}});
    }
    if (saved->lock != LOCK_AS_AUTHORED) {
        object_at(things->all, slot)->locked = saved->lock == LOCK_ON;
        things->items[slot - 1].steered = true;
    }
    contents_mark_changed(things, slot);
}

static void note_support(capsule part, const contact *met, void *supported) {
    (void)part;
    *(bool *)supported |= met->hit.normal.y > 0.1F;
}

// What was under the object may have gone, and a wall may now run through it.
static saved_motion refit(contents *things, object_slot slot, saved_motion motion,
                          grid_cache *cache) {
    collision_world all = things->all;
    object_state *state = object_at(all, slot);
    if (cargo_overlap(all, slot, state->pose, cache) == OVERLAP_SCENE) {
        loosen(all, slot, cache);
        motion.moving = true;
    }
    if (state->overlap == OVERLAP_SCENE) {
        object_move(all, slot, things->items[slot - 1].home);
        sockets_restore(&things->sockets, slot);
        return (saved_motion){0};
    }
    query_set near;
    cargo_gather(&near, all, slot, state->pose, CONTACT_MARGIN, cache);
    bool supported = false;
    cargo_contacts(&near, slot, state->pose, CONTACT_MARGIN, note_support, &supported);
    motion.moving |= motion.disturbed && !supported;
    return motion;
}

// Sockets can be filled only once all have been emptied, and objects woken once all are in place.
void saving_restore_objects(contents *things, const saved_object *objects, size_t count,
                            bool edited) {
    object_slot slots[SCENE_MAX_OBJECTS];
    bool moving[SCENE_MAX_OBJECTS] = {0};
    count = count < SCENE_MAX_OBJECTS ? count : SCENE_MAX_OBJECTS;
    object_slot last = 0;
    for (size_t i = 0; i < count; i++) {
        slots[i] = match(things, &objects[i], &last);
        if (slots[i])
            place(things, slots[i], &objects[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (slots[i] && objects[i].socket && objects[i].joint == JOINT_NONE)
            moving[i] = !sockets_put(&things->sockets, slots[i], objects[i].socket);
    grid_cache cache = {0};
    for (size_t i = 0; i < count; i++) {
        if (!slots[i])
            continue;
        const object_state *state = object_at(things->all, slots[i]);
        saved_motion motion = objects[i].motion;
        motion.moving |= moving[i];
        if (edited && !state->joint && !state->socket && !state->locked)
            motion = refit(things, slots[i], motion, &cache);
        loose_restore(things->falling, slots[i], motion);
        contents_find_zones(things, slots[i], false);
        moving[i] = motion.moving;
    }
    for (size_t i = 0; i < count; i++)
        if (moving[i])
            loose_release(things->falling, slots[i]);
}

saved_stance saving_take_stance(const user_state *user, const baked_scene *baked) {
    saved_stance stance = {.known = true, .yaw = user->rig.yaw};
    to_world(baked, user->rig.body.feet, stance.feet);
    return stance;
}

void saving_restore_stance(user_context user, const saved_stance *stance) {
    const baked_scene *baked = user.all.baked;
    if (!stance->known || !is_in_range(baked, stance->feet))
        return;
    vec3 feet = baked_from_world(baked, stance->feet);
    if (rig_has_room(user.all, feet, body_min_height(&baked->walk)))
        user_place(user, (spawn_point){feet, stance->yaw});
}
