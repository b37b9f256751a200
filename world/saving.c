#include "world/saving.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "collision/machine/drive.h"
#include "collision/object/climbable.h"
#include "collision/object/depenetrate.h"
#include "collision/object/joint.h"
#include "scene/assembly.h"
#include "scene/bake/models.h"
#include "world/dynamics/touches.h"
#include "world/handling.h"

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
    object_view view = object_show(objects->collision, slot);
    saved_lock lock = state->locked ? LOCK_ON : LOCK_OFF;
    *out = (saved_object){.name = object_info_name(info),
                          .removed = !state->id,
                          .lock = info->commanded ? lock : LOCK_AS_AUTHORED,
                          .joint = info->source->joint.type,
                          .value = state->value,
                          .running = view.running,
                          .target = view.running ? view.target : 0,
                          .out = info->source->joint.comes_out && !state->joint,
                          .socket = scene_socket_name(objects->scene, state->socket),
                          .parent = state->socket && state->parent
                                        ? object_info_name(&objects->infos[state->parent - 1])
                                        : NULL,
                          .motion = dynamics_motion_of(objects->dynamics, slot)};
    take_pose(objects->collision.baked, state->pose, out->position, out->rotation);
    if (info->own_name) {
        out->spawned =
            (saved_origin){.like = info->source->name, .id = state->id, .whole = info->whole};
        take_pose(objects->collision.baked, info->home, out->spawned.position,
                  out->spawned.rotation);
    }
    const source_joint *source = &info->source->joint;
    float first = source->has_value ? models_value(source, source->value)
                                    : joint_of(objects->collision, slot)->modelled;
    bool mounted = state->joint || state->socket;
    bool at_home = state->socket == info->home_seat.socket &&
                   state->parent == info->home_seat.parent &&
                   (mounted ? pose_equal(state->mount, info->home_mount)
                            : pose_equal(state->pose, info->home));
    return info->own_name || info->commanded || out->removed || out->running ||
           out->motion.moving || (state->joint && state->value != first) || !at_home;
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
    return objects_add(objects, source, saved->name, origin->id, origin->whole,
                       scene_pose(objects->scene, origin->position, origin->rotation));
}

// What is fastened to an object that was removed has been saved as removed too, unless the scene
// has gained it since.
static void take_out(world_objects *objects, object_slot slot) {
    const object_state *object = object_at(objects->collision, slot);
    while (object->first_child)
        take_out(objects, object->first_child);
    handling_take_out(objects, slot);
}

static bool is_loose(const saved_object *saved) {
    return saved->joint == JOINT_NONE || saved->out;
}

// The scene's object that can take this state, or of which a copy can; or NULL.
static const source_object *match(const world_objects *objects, const saved_object *saved,
                                  object_slot *last) {
    const char *like = saved->spawned.like;
    object_slot slot = find(&objects->scene->description, like ? like : saved->name, last);
    const source_object *source = slot ? objects->infos[slot - 1].source : NULL;
    if (!source || (source->absent && !like))
        return NULL;
    // A joint that its author has since locked goes back to where they locked it.
    bool fits = is_loose(saved) ? is_in_range(objects->collision.baked, saved->position)
                                : !source->joint.locked || saved->lock || like;
    return saved->removed || (fits && source->joint.type == saved->joint &&
                              (!saved->out || source->joint.comes_out))
               ? source
               : NULL;
}

static int depth_of(const scene_description *description, const source_object *source) {
    int depth = 0;
    for (; source->parent.id; source = &description->objects[source->parent.id - 1])
        depth++;
    return depth;
}

// Finds the slot that takes each state, or 0. A copy is added after the one that it is a part of.
static void find_slots(world_objects *objects, const saved_object *saved, size_t count,
                       object_slot *slots) {
    const scene_description *description = &objects->scene->description;
    const source_object *sources[SCENE_MAX_OBJECTS];
    object_slot last = 0;
    for (size_t i = 0; i < count; i++) {
        sources[i] = match(objects, &saved[i], &last);
        slots[i] = sources[i] && !saved[i].spawned.like
                       ? (object_slot)(sources[i] - description->objects) + 1
                       : 0;
    }
    for (int depth = 0; depth <= ASSEMBLY_MOST_DEPTH; depth++)
        for (size_t i = 0; i < count; i++)
            if (sources[i] && saved[i].spawned.like && !saved[i].removed &&
                (saved[i].spawned.whole ? depth_of(description, sources[i]) : 0) == depth)
                slots[i] = spawn_again(objects, sources[i], &saved[i]);
}

static void place(world_objects *objects, object_slot slot, const saved_object *saved) {
    const double *q = saved->rotation;
    if (saved->lock != LOCK_AS_AUTHORED) {
        object_at(objects->collision, slot)->locked = saved->lock == LOCK_ON;
        objects->infos[slot - 1].commanded = true;
    }
    if (is_loose(saved) || saved->socket) {
        socket_vacate(objects->collision, slot);
        if (!object_at(objects->collision, slot)->joint &&
            is_in_range(objects->collision.baked, saved->position))
            object_move(objects->collision, slot,
                        (pose){baked_from_world(objects->collision.baked, saved->position),
                               {(float)q[0], (float)q[1], (float)q[2], (float)q[3]}});
    }
    objects_mark_changed(objects, slot);
}

static object_slot find_present(const world_objects *objects, const char *name) {
    for (object_slot slot = 1; slot <= objects->collision.object_count; slot++)
        if (object_at(objects->collision, slot)->id &&
            strcmp(object_info_name(&objects->infos[slot - 1]), name) == 0)
            return slot;
    return 0;
}

// Returns whether the socket is still there, open, and takes it.
static bool put_in_socket(world_objects *objects, object_slot slot, const saved_object *saved) {
    const scene_description *description = &objects->scene->description;
    seat place = {assembly_find_socket(description, saved->socket), 0};
    if (!place.socket || object_at(objects->collision, slot)->joint)
        return false;
    uint32_t model = description->sockets[place.socket - 1].parent.id;
    if (model)
        place.parent = saved->parent ? find_present(objects, saved->parent) : (object_slot)model;
    const object_state *parent = place.parent ? object_at(objects->collision, place.parent) : NULL;
    if ((model && (!parent || !parent->id || parent->model != model)) ||
        !socket_is_open(objects->collision, place, slot))
        return false;
    socket_put(objects->collision, slot, place);
    return true;
}

static void set_joint(world_objects *objects, object_slot slot, const saved_object *saved) {
    objects_set_value(objects, slot, (float)fmin(fmax(saved->value, -FLT_MAX), FLT_MAX));
    const joint_def *joint = joint_of(objects->collision, slot);
    if (!joint->powered)
        return;
    // An animation may have been blocked on its way back to its start.
    if (joint->loops && saved->value > joint->max &&
        saved->value <= joint_period(objects->collision.baked, joint))
        joint_set(objects->collision, slot, (float)saved->value);
    drive_halt(objects->collision, slot);
    if (saved->running)
        drive_order(objects->collision, slot, (float)fmin(fmax(saved->target, -FLT_MAX), FLT_MAX),
                    (uint32_t)objects->stamp - 1);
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
        objects_reseat(objects, slot);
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
    find_slots(objects, saved, count, slots);
    for (size_t i = 0; i < count; i++)
        if (slots[i] && !saved[i].removed)
            place(objects, slots[i], &saved[i]);
    for (size_t i = 0; i < count; i++)
        if (slots[i] && saved[i].removed)
            take_out(objects, slots[i]);
    for (size_t i = 0; i < count; i++) {
        slots[i] = object_id_of(objects->collision, slots[i]) ? slots[i] : 0;
        if (slots[i] && saved[i].socket)
            moving[i] = !put_in_socket(objects, slots[i], &saved[i]);
        if (slots[i] && object_at(objects->collision, slots[i])->joint)
            set_joint(objects, slots[i], &saved[i]);
    }
    zones_follow(&objects->zones, objects->collision);
    dynamics_begin(objects->dynamics);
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
        moving[i] = motion.moving;
    }
    for (object_slot slot = 1; slot <= objects->collision.object_count; slot++)
        objects_find_zones(objects, slot, false);
    for (size_t i = 0; i < count; i++)
        if (moving[i])
            dynamics_release(objects->dynamics, slots[i]);
}

// How far a rotation turns about the vertical.
static float yaw_of(quat turn) {
    return 2 * atan2f(turn.y, turn.w);
}

saved_stance saving_take_stance(const user_state *user, collision_world collision) {
    const body *body = &user->rig.body;
    saved_stance stance = {
        .known = true, .yaw = user->rig.yaw, .ground = object_id_of(collision, body->ground)};
    to_world(collision.baked, body->feet, stance.feet);
    if (!stance.ground)
        return stance;
    pose frame = object_frame(collision, body->ground);
    vec3 feet = pose_unapply(frame, body->feet);
    memcpy(stance.feet_on_ground, (double[]){feet.x, feet.y, feet.z}, sizeof stance.feet_on_ground);
    stance.yaw_on_ground = stance.yaw - yaw_of(frame.rotation);
    return stance;
}

static bool place_if_fits(user_context user, spawn_point to) {
    bool fits = rig_fits(user.collision, to.feet, body_min_height(&user.collision.baked->walk));
    if (!fits)
        return false;
    user_place(user, to);
    rig_hang_on(&user.state->rig, &user.cache->rig, user.collision);
    user_update_collider(user);
    return true;
}

static bool place_on_ground(user_context user, const saved_stance *stance) {
    object_slot ground = stance->ground ? object_find(user.collision, stance->ground) : 0;
    if (!ground)
        return false;
    pose frame = object_frame(user.collision, ground);
    const double *at = stance->feet_on_ground;
    spawn_point to = {pose_apply(frame, (vec3){(float)at[0], (float)at[1], (float)at[2]}),
                      stance->yaw_on_ground + yaw_of(frame.rotation)};
    return (rig_find_landing(user.collision, &to.feet) ||
            object_is_climbable(user.collision, ground)) &&
           place_if_fits(user, to);
}

void saving_restore_stance(user_context user, const saved_stance *stance) {
    const baked_scene *baked = user.collision.baked;
    if (stance->known && is_in_range(baked, stance->feet) && !place_on_ground(user, stance))
        place_if_fits(user, (spawn_point){baked_from_world(baked, stance->feet), stance->yaw});
}
