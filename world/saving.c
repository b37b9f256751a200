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
#include "world/enclosure.h"
#include "world/handling.h"

// A loose object that has settled by no more than this, as when its neighbour was taken, has not
// been moved.
#define SETTLING 0.02F

#define USUAL_HEIGHT 1.7F
#define ASIDE_SPACING 0.25F
enum { ASIDE_RINGS = 8, ASIDE_WAYS = 12 };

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
    const object_state *state = object_at(&objects->collision, slot);
    if (!info->changed || (info->own_name && !state->id))
        return false;
    object_view view = object_show(&objects->collision, slot);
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
    out->embedded = info->embedded && !out->motion.disturbed;
    take_pose(objects->collision.baked, state->pose, out->position, out->rotation);
    if (info->own_name) {
        out->spawned =
            (saved_origin){.like = info->source->name, .id = state->id, .whole = info->whole};
        take_pose(objects->collision.baked, info->home, out->spawned.position,
                  out->spawned.rotation);
    }
    const source_joint *source = &info->source->joint;
    float first = source->has_value ? models_value(source, source->value)
                                    : joint_of(&objects->collision, slot)->modelled;
    bool mounted = state->joint || state->socket;
    bool at_home = state->socket == info->home_seat.socket &&
                   state->parent == info->home_seat.parent &&
                   (mounted ? pose_equal(state->mount, info->home_mount)
                            : pose_equal(state->pose, info->home));
    bool turned = state->joint && (state->value != first || out->running);
    bool loops = turned && out->running && joint_of(&objects->collision, slot)->loops &&
                 out->target > joint_of(&objects->collision, slot)->max;
    bool settled = !mounted && !info->commanded && !info->home_seat.socket &&
                   object_travel(&objects->collision, slot, info->home, state->pose) < SETTLING;
    out->unmoved = !info->own_name && !out->removed && !state->holder && (!turned || loops) &&
                   (at_home || settled);
    return info->own_name || info->commanded || out->removed || out->motion.moving || turned ||
           state->holder || !at_home;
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

// The saved objects, on their way into a world.
typedef struct {
    world_objects *objects;
    const saved_object *saved;
    size_t count;
    bool edited;
    orphan_reason *outcomes;
    object_slot slots[SAVED_MOST_OBJECTS]; // That takes each state, or 0.
} restoration;

// One of the scene's objects that is about to be taken out leaves its name free.
static bool is_name_taken(const restoration *job, const char *name) {
    if (!objects_has_name(job->objects, name))
        return false;
    for (size_t i = 0; i < job->count; i++)
        if (job->slots[i] && job->saved[i].removed && strcmp(job->saved[i].name, name) == 0)
            return false;
    return true;
}

static bool is_orphan(const restoration *job, object_id id) {
    for (size_t i = 0; id && i < job->count; i++)
        if (job->saved[i].spawned.id == id && job->outcomes[i] &&
            job->outcomes[i] != ORPHAN_OUTDATED)
            return true;
    return false;
}

static orphan_reason spawn_again(restoration *job, size_t index, const source_object *source) {
    world_objects *objects = job->objects;
    const saved_object *saved = &job->saved[index];
    const saved_origin *origin = &saved->spawned;
    if (origin->id <= (object_id)SCENE_MAX_OBJECTS ||
        (origin->id <= objects->last_id && object_find(&objects->collision, origin->id)))
        return ORPHAN_OUTDATED;
    if (!is_in_range(objects->collision.baked, origin->position))
        return ORPHAN_TOO_FAR;
    if (is_orphan(job, origin->whole))
        return ORPHAN_NO_PARENT;
    if (job->edited && is_name_taken(job, saved->name))
        return ORPHAN_NAME_TAKEN;
    job->slots[index] = objects_add(objects, source, saved->name, origin->id, origin->whole,
                                    scene_pose(objects->scene, origin->position, origin->rotation));
    return job->slots[index] ? ORPHAN_NONE : ORPHAN_TOO_MANY;
}

// What is fastened to an object that was removed has been saved as removed too, unless the scene
// has gained it since.
static void take_out(world_objects *objects, object_slot slot) {
    const object_state *object = object_at(&objects->collision, slot);
    while (object->first_child)
        take_out(objects, object->first_child);
    handling_take_out(objects, slot);
}

static bool is_loose(const saved_object *saved) {
    return saved->joint == JOINT_NONE || saved->out;
}

static bool follows_scene(const restoration *job, size_t index) {
    return job->saved[index].unmoved && job->edited;
}

// Why the scene's object, which may be NULL, cannot take this state, or a copy of it cannot.
static orphan_reason find_misfit(const restoration *job, size_t index,
                                 const source_object *source) {
    const saved_object *saved = &job->saved[index];
    if (!source || (source->absent && !saved->spawned.like))
        return ORPHAN_MISSING;
    if (saved->removed || follows_scene(job, index))
        return ORPHAN_NONE;
    if (source->joint.type != saved->joint || (saved->out && !source->joint.comes_out))
        return ORPHAN_CHANGED;
    if (is_loose(saved))
        return is_in_range(job->objects->collision.baked, saved->position) ? ORPHAN_NONE
                                                                           : ORPHAN_TOO_FAR;
    // A joint that its author has since locked goes back to where they locked it.
    return source->joint.locked && !saved->lock && !saved->spawned.like ? ORPHAN_CHANGED
                                                                        : ORPHAN_NONE;
}

static int depth_of(const scene_description *description, const source_object *source) {
    int depth = 0;
    for (; source->parent.id; source = &description->objects[source->parent.id - 1])
        depth++;
    return depth;
}

// A copy is added after the one that it is a part of.
static void find_slots(restoration *job) {
    const scene_description *description = &job->objects->scene->description;
    object_slot sources[SAVED_MOST_OBJECTS];
    bool taken[SCENE_MAX_OBJECTS + 1] = {0};
    object_slot last = 0;
    for (size_t i = 0; i < job->count; i++) {
        const char *like = job->saved[i].spawned.like;
        object_slot slot = sources[i] = find(description, like ? like : job->saved[i].name, &last);
        job->outcomes[i] = find_misfit(job, i, slot ? &description->objects[slot - 1] : NULL);
        if (!job->outcomes[i] && !like && taken[slot])
            job->outcomes[i] = ORPHAN_OUTDATED;
        job->slots[i] = job->outcomes[i] || like ? 0 : slot;
        taken[job->slots[i]] = true;
    }
    for (int depth = 0; depth <= ASSEMBLY_MOST_DEPTH; depth++) {
        for (size_t i = 0; i < job->count; i++) {
            const saved_object *saved = &job->saved[i];
            if (job->outcomes[i] || !saved->spawned.like || saved->removed)
                continue;
            const source_object *source = &description->objects[sources[i] - 1];
            if ((saved->spawned.whole ? depth_of(description, source) : 0) == depth)
                job->outcomes[i] = spawn_again(job, i, source);
        }
    }
}

static void place(world_objects *objects, object_slot slot, const saved_object *saved,
                  bool follows) {
    const double *q = saved->rotation;
    if (saved->lock != LOCK_AS_AUTHORED) {
        object_at(&objects->collision, slot)->locked = saved->lock == LOCK_ON;
        objects->infos[slot - 1].commanded = true;
    }
    if (!follows && (is_loose(saved) || saved->socket)) {
        socket_vacate(&objects->collision, slot);
        if (!object_at(&objects->collision, slot)->joint &&
            is_in_range(objects->collision.baked, saved->position))
            object_move(&objects->collision, slot,
                        (pose){baked_from_world(objects->collision.baked, saved->position),
                               {(float)q[0], (float)q[1], (float)q[2], (float)q[3]}});
    }
    objects_mark_changed(objects, slot);
}

static object_slot find_present(const world_objects *objects, const char *name) {
    for (object_slot slot = 1; slot <= objects->collision.object_count; slot++)
        if (object_at(&objects->collision, slot)->id &&
            strcmp(object_info_name(&objects->infos[slot - 1]), name) == 0)
            return slot;
    return 0;
}

// Returns whether the socket is still there, open, and takes it.
static bool put_in_socket(world_objects *objects, object_slot slot, const saved_object *saved) {
    const scene_description *description = &objects->scene->description;
    seat place = {assembly_find_socket(description, saved->socket), 0};
    if (!place.socket || object_at(&objects->collision, slot)->joint)
        return false;
    uint32_t model = description->sockets[place.socket - 1].parent.id;
    if (model)
        place.parent = saved->parent ? find_present(objects, saved->parent) : (object_slot)model;
    const object_state *parent = place.parent ? object_at(&objects->collision, place.parent) : NULL;
    if ((model && (!parent || !parent->id || parent->model != model)) ||
        !socket_is_open(&objects->collision, place, slot))
        return false;
    socket_put(&objects->collision, slot, place);
    return true;
}

static void set_joint(world_objects *objects, object_slot slot, const saved_object *saved) {
    objects_set_value(objects, slot, (float)fmin(fmax(saved->value, -FLT_MAX), FLT_MAX));
    const joint_def *joint = joint_of(&objects->collision, slot);
    if (!joint->powered)
        return;
    // An animation may have been blocked on its way back to its start.
    if (joint->loops && saved->value > joint->max &&
        saved->value <= joint_period(objects->collision.baked, joint))
        joint_set(&objects->collision, slot, (float)saved->value);
    drive_halt(&objects->collision, slot);
    if (saved->running)
        drive_order(&objects->collision, slot, (float)fmin(fmax(saved->target, -FLT_MAX), FLT_MAX),
                    (uint32_t)objects->stamp - 1);
}

static void note_support(capsule part, const contact *met, void *supported) {
    (void)part;
    *(bool *)supported |= met->hit.normal.y > 0.1F;
}

// What was under the object may have gone, and a wall may now run through it. Returns false if it
// had to go back to its first place.
static bool refit(world_objects *objects, object_slot slot, saved_motion *motion,
                  grid_cache *cache) {
    collision_world collision = objects->collision;
    object_state *state = object_at(&collision, slot);
    overlap found = object_overlap(&collision, slot, state->pose, cache);
    if (found == OVERLAP_SCENE)
        depenetrate(&collision, slot, cache);
    motion->moving |= found == OVERLAP_SCENE || (found && !motion->overlap);
    if (state->overlap == OVERLAP_SCENE || enclosure_is_buried(collision.baked, state->centre)) {
        pose home = objects->infos[slot - 1].home;
        bool was_home =
            object_travel(&collision, slot, state->pose, home) <= 2 * MOST_DEPENETRATION;
        object_move(&collision, slot, home);
        objects_reseat(objects, slot);
        *motion = (saved_motion){0};
        return was_home;
    }
    query_set near;
    object_gather(&near, &collision, slot, state->pose, CONTACT_MARGIN, cache);
    bool supported = false;
    object_contacts(&near, slot, state->pose, CONTACT_MARGIN, note_support, &supported);
    motion->moving |= motion->disturbed && !supported;
    return true;
}

// Sockets can be filled only once all have been emptied.
static void put_in_place(restoration *job) {
    world_objects *objects = job->objects;
    const saved_object *saved = job->saved;
    object_slot *slots = job->slots;
    for (size_t i = 0; i < job->count; i++)
        if (slots[i] && !saved[i].removed)
            place(objects, slots[i], &saved[i], follows_scene(job, i));
    for (size_t i = 0; i < job->count; i++)
        if (slots[i] && saved[i].removed)
            take_out(objects, slots[i]);
    for (size_t i = 0; i < job->count; i++) {
        slots[i] = object_id_of(&objects->collision, slots[i]) ? slots[i] : 0;
        if (!slots[i])
            continue;
        bool follows = follows_scene(job, i);
        if (!follows && saved[i].socket && !put_in_socket(objects, slots[i], &saved[i]))
            job->outcomes[i] = ORPHAN_NO_SOCKET;
        if (object_at(&objects->collision, slots[i])->joint &&
            (!follows || (saved[i].running && joint_of(&objects->collision, slots[i])->loops)))
            set_joint(objects, slots[i], &saved[i]);
    }
}

// Objects can be woken only once all are in place.
static void set_in_motion(restoration *job) {
    world_objects *objects = job->objects;
    bool moving[SAVED_MOST_OBJECTS] = {0};
    dynamics_begin(objects->dynamics);
    grid_cache cache = {0};
    for (size_t i = 0; i < job->count; i++) {
        object_slot slot = job->slots[i];
        if (!slot || follows_scene(job, i))
            continue;
        const object_state *state = object_at(&objects->collision, slot);
        saved_motion motion = job->saved[i].motion;
        motion.moving |= job->outcomes[i] == ORPHAN_NO_SOCKET;
        bool embedded = objects->infos[slot - 1].embedded =
            job->saved[i].embedded && (!job->edited || handling_is_embedded(objects, slot));
        if (job->edited && !embedded && !state->joint && !state->socket && !state->locked &&
            !refit(objects, slot, &motion, &cache) && !job->outcomes[i])
            job->outcomes[i] = ORPHAN_BLOCKED;
        dynamics_restore(objects->dynamics, slot, motion);
        moving[i] = motion.moving;
    }
    for (object_slot slot = 1; slot <= objects->collision.object_count; slot++)
        objects_find_zones(objects, slot, false);
    for (size_t i = 0; i < job->count; i++)
        if (moving[i])
            dynamics_release(objects->dynamics, job->slots[i]);
}

void saving_restore_objects(world_objects *objects, const saved_object *saved, size_t count,
                            bool edited, orphan_reason *outcomes) {
    orphan_reason unwanted[SAVED_MOST_OBJECTS];
    restoration job = {objects, saved, count < SAVED_MOST_OBJECTS ? count : SAVED_MOST_OBJECTS,
                       .edited = edited};
    job.outcomes = outcomes ? outcomes : unwanted;
    find_slots(&job);
    put_in_place(&job);
    zones_follow(&objects->zones, &objects->collision);
    set_in_motion(&job);
    // Nothing is lost with an object that nobody had touched.
    for (size_t i = 0; i < job.count; i++)
        if (saved[i].unmoved && saved[i].lock == LOCK_AS_AUTHORED)
            job.outcomes[i] = ORPHAN_NONE;
}

// How far a rotation turns about the vertical.
static float yaw_of(quat turn) {
    return 2 * atan2f(turn.y, turn.w);
}

saved_stance saving_take_stance(const user_state *user, const collision_world *collision) {
    const body *body = &user->rig.body;
    saved_stance stance = {.known = true,
                           .height = body->height,
                           .yaw = user->rig.yaw,
                           .ground = object_id_of(collision, body->ground)};
    to_world(collision->baked, body->feet, stance.feet);
    if (!stance.ground)
        return stance;
    pose frame = object_frame(collision, body->ground);
    vec3 feet = pose_unapply(frame, body->feet);
    memcpy(stance.feet_on_ground, (double[]){feet.x, feet.y, feet.z}, sizeof stance.feet_on_ground);
    stance.yaw_on_ground = stance.yaw - yaw_of(frame.rotation);
    return stance;
}

static bool place_if_fits(user_context user, spawn_point to) {
    bool fits =
        landing_fits(&user.collision, to.feet, body_min_height(&user.collision.baked->walk));
    if (!fits)
        return false;
    user_place(user, to);
    rig_hang_on(&user.state->rig, &user.cache->rig, &user.collision);
    user_update_collider(user);
    return true;
}

static bool place_on_ground(user_context user, const saved_stance *stance) {
    object_slot ground = stance->ground ? object_find(&user.collision, stance->ground) : 0;
    if (!ground)
        return false;
    pose frame = object_frame(&user.collision, ground);
    const double *at = stance->feet_on_ground;
    spawn_point to = {pose_apply(frame, (vec3){(float)at[0], (float)at[1], (float)at[2]}),
                      stance->yaw_on_ground + yaw_of(frame.rotation)};
    return (landing_find(&user.collision, &to.feet) ||
            object_is_climbable(&user.collision, ground)) &&
           place_if_fits(user, to);
}

// `sealed` is around the last place that was found to be so, and spares a search from each spot in
// it.
static bool is_safe(const collision_world *collision, const saved_stance *stance, vec3 feet,
                    region *sealed) {
    float height = stance->height > 0 ? stance->height : USUAL_HEIGHT;
    vec3 middle = body_middle(&collision->baked->walk, feet, height);
    return landing_fits(collision, feet, height) &&
           (stance->sealed || (!region_contains(*sealed, (region){middle, middle}) &&
                               !enclosure_is_sealed(collision->baked, middle, sealed)));
}

// A landing may be on the very brink.
static bool is_firm(const collision_world *collision, vec3 feet) {
    static const vec3 WAYS[] = {{1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}};
    for (size_t i = 0; i < sizeof WAYS / sizeof *WAYS; i++) {
        vec3 beside = vec_mad(feet, WAYS[i], collision->baked->walk.radius);
        if (!landing_find(collision, &beside))
            return false;
    }
    return true;
}

// A ladder may hold them up, or an edge on which nobody would land. A floor that has risen counts
// first.
static bool stay_there(user_context user, spawn_point to) {
    user_state before = *user.state;
    const rig *rig = &user.state->rig;
    vec3 landing = to.feet;
    bool risen = landing_find(&user.collision, &landing) && landing.y > to.feet.y + LEVEL_GROUND;
    if (place_if_fits(user, to) && (rig->climb.mode || (rig->body.grounded && !risen)))
        return true;
    *user.state = before;
    user_update_collider(user);
    return false;
}

// Where they were, on a ladder or a floor; or else on the nearest floor that is safe.
static void place_after_edit(user_context user, const saved_stance *stance, vec3 feet) {
    region sealed = REGION_EMPTY;
    if (is_safe(&user.collision, stance, feet, &sealed) &&
        stay_there(user, (spawn_point){feet, stance->yaw}))
        return;
    for (int ring = 0; ring <= ASIDE_RINGS; ring++) {
        for (int way = 0; way < (ring ? ASIDE_WAYS : 1); way++) {
            quat turn = quat_about((vec3){0, 1, 0}, (float)way * 2 * VEC_PI / ASIDE_WAYS);
            vec3 spot = vec_add(feet, quat_rotate(turn, (vec3){0, 0, (float)ring * ASIDE_SPACING}));
            if (landing_find(&user.collision, &spot) &&
                ((!ring && spot.y >= feet.y) || is_firm(&user.collision, spot)) &&
                is_safe(&user.collision, stance, spot, &sealed) &&
                place_if_fits(user, (spawn_point){spot, stance->yaw}))
                return;
        }
    }
}

void saving_restore_stance(user_context user, const saved_stance *stance) {
    const baked_scene *baked = user.collision.baked;
    if (!stance->known || !is_in_range(baked, stance->feet))
        return;
    vec3 feet = baked_from_world(baked, stance->feet);
    if (stance->edited)
        place_after_edit(user, stance, feet);
    else if (!place_on_ground(user, stance))
        place_if_fits(user, (spawn_point){feet, stance->yaw});
}
