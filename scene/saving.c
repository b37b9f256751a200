#include "scene/saving.h"

#include <math.h>
#include <string.h>

#include "collision/loosen.h"
#include "scene/loose/touches.h"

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

static bool same_pose(pose a, pose b) {
    return vec_distance(a.position, b.position) == 0 && a.rotation.x == b.rotation.x &&
           a.rotation.y == b.rotation.y && a.rotation.z == b.rotation.z &&
           a.rotation.w == b.rotation.w;
}

bool saving_take_object(const contents *things, uint32_t id, saved_object *out) {
    if (!things->changed[id - 1])
        return false;
    const source_object *source = &things->loaded->description.objects[id - 1];
    const object_state *state = object_at(things->all, id);
    quat turn = state->pose.rotation;
    *out = (saved_object){.name = source->name,
                          .joint = source->joint.type,
                          .value = state->value,
                          .socket = scene_socket_name(things->loaded, state->socket),
                          .rotation = {turn.x, turn.y, turn.z, turn.w},
                          .motion = loose_motion_of(things->falling, id)};
    to_world(things->all.baked, state->pose.position, out->position);
    // A valve that has made a whole turn is where it was, too.
    return state->joint || out->motion.moving || state->socket != things->sockets.homes[id - 1] ||
           !same_pose(state->pose, contents_place_of(things, id));
}

// The id of the object that takes this state, or 0. Objects are saved in their order and mostly
// keep it, so the search begins after the `last` match.
static uint32_t match(const contents *things, const saved_object *saved, uint32_t *last) {
    uint32_t count = things->all.object_count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = (*last + i) % count;
        const source_object *source = &things->loaded->description.objects[index];
        if (strcmp(source->name, saved->name) != 0)
            continue;
        *last = index + 1;
        bool fits = source->joint.type == JOINT_NONE
                        ? is_in_range(things->all.baked, saved->position)
                        : !source->joint.locked;
        return fits && source->joint.type == saved->joint ? *last : 0;
    }
    return 0;
}

static void place(contents *things, uint32_t id, const saved_object *saved) {
    const double *q = saved->rotation;
    if (saved->joint != JOINT_NONE) {
        joints_set(&things->joints, things->all, id, (float)saved->value);
    } else {
        sockets_vacate(&things->sockets, id);
        object_move(things->all, id,
                    (pose){baked_from_world(things->all.baked, saved->position),
                           {(float)q[0], (float)q[1], (float)q[2], (float)q[3]}});
    }
    contents_mark_changed(things, id);
}

static void note_support(capsule part, const contact *met, void *supported) {
    (void)part;
    *(bool *)supported |= met->hit.normal.y > 0.1F;
}

// What was under the object may have gone, and a wall may now run through it.
static saved_motion refit(contents *things, uint32_t id, saved_motion motion, grid_cache *cache) {
    surroundings all = things->all;
    object_state *state = object_at(all, id);
    if (cargo_overlap(all, id, state->pose, cache) == OVERLAP_SCENE) {
        loosen(all, id, cache);
        motion.moving = true;
    }
    if (state->overlap == OVERLAP_SCENE) {
        object_move(all, id, contents_place_of(things, id));
        sockets_restore(&things->sockets, id);
        return (saved_motion){0};
    }
    vicinity near;
    cargo_gather(&near, all, id, state->pose, CONTACT_MARGIN, cache);
    bool supported = false;
    cargo_contacts(&near, id, state->pose, CONTACT_MARGIN, note_support, &supported);
    motion.moving |= motion.disturbed && !supported;
    return motion;
}

// Sockets can be filled only once all have been emptied, and objects woken once all are in place.
void saving_restore_objects(contents *things, const saved_object *objects, size_t count,
                            bool edited) {
    uint16_t ids[SCENE_MAX_OBJECTS];
    bool moving[SCENE_MAX_OBJECTS] = {0};
    count = count < SCENE_MAX_OBJECTS ? count : SCENE_MAX_OBJECTS;
    uint32_t last = 0;
    for (size_t i = 0; i < count; i++) {
        ids[i] = (uint16_t)match(things, &objects[i], &last);
        if (ids[i])
            place(things, ids[i], &objects[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (ids[i] && objects[i].socket && objects[i].joint == JOINT_NONE)
            moving[i] = !sockets_put(&things->sockets, ids[i], objects[i].socket);
    grid_cache cache = {0};
    for (size_t i = 0; i < count; i++) {
        if (!ids[i])
            continue;
        const object_state *state = object_at(things->all, ids[i]);
        saved_motion motion = objects[i].motion;
        motion.moving |= moving[i];
        if (edited && !state->joint && !state->socket)
            motion = refit(things, ids[i], motion, &cache);
        loose_restore(things->falling, ids[i], motion);
        moving[i] = motion.moving;
    }
    for (size_t i = 0; i < count; i++)
        if (moving[i])
            loose_release(things->falling, ids[i]);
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
    capsule least = body_capsule(&baked->walk, feet, body_min_height(&baked->walk));
    vicinity near;
    vicinity_of_barriers(&near, user.all, baked_statics(baked, LAYER_BODY), least);
    if (vicinity_overlaps(&near, least))
        return;
    rig *placed = &user.state->rig;
    const body_space *space = &(body_space){baked, &user.cache->rig.body, NULL, user.all};
    float height = placed->body.height;
    body_place(&placed->body, space, feet);
    body_resize(&placed->body, space, height);
    haven_land(&placed->refuge, feet);
    placed->yaw = stance->yaw;
    placed->frame = (pose){placed->body.feet, quat_about((vec3){0, 1, 0}, stance->yaw)};
    placed->tracked_head = vec_raise(placed->body.feet, placed->body.height - HEAD_RADIUS);
    placed->head = (pose){placed->tracked_head, placed->frame.rotation};
    if (user.own)
        *user.own = (presence){body_capsule(&baked->walk, placed->body.feet, placed->body.height),
                               placed->head.position, body_standing_on(&placed->body)};
}
