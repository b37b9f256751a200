// Everything solid around one place: the static triangles there, and the objects.
#pragma once

#include "collision/geometry/broadphase.h"
#include "collision/geometry/grid.h"
#include "collision/geometry/tolerance.h"
#include "collision/ids.h"

enum { QUERY_SET_MAX_OBJECTS = 4096 };

// An object that its author wedged into something passes through that until it is clear.
typedef enum {
    OVERLAP_NONE,
    OVERLAP_OBJECTS, // It meets all but the objects that it is in.
    OVERLAP_SCENE,   // Only its middle meets anything.
} overlap;

// Where a powered joint or a spring is going. Ticks are the low bits of the room's. It is made of
// 32-bit numbers alone.
typedef struct {
    float from, goal; // A goal beyond the end of an animation makes it loop.
    uint32_t start;   // The tick in which it was at `from`.
    uint32_t stalled; // An animation is waiting for something to get out of its way.
    uint32_t ordered; // It has another goal from a tick that is yet to come.
    float next_goal;
    uint32_t next_start;
} joint_drive;

// What a step needs to know of an object, and may change. The one at index i has the slot i + 1.
typedef struct {
    vec3 centre; // Of its bounding sphere, in scene space; object_move keeps it up.
    float radius;
    pose pose;
    object_id id; // What clients call it; 0 while it is not in the world.
    uint32_t shape, model;
    uint32_t moves;      // Counts changes of pose, so that a hand can tell that nothing has moved.
    user_id holder;      // A user id, or 0.
    uint32_t hands;      // Bit s: the holder's hand_side s is on it.
    uint32_t hand_count; // Of all users.
    bool solid;          // False for `"collider": "none"`.
    bool pushable;       // Fingers push it.
    bool locked;         // No hand moves it.
    bool unmet;          // What it requires does not hold...
    bool fastened;       // ...and it is where that counts, so no hand moves it either.
    bool joint;          // It is on its model's joint, which a screw that is out is not.
    float value;         // Of its joint.
    uint32_t socket;     // From 1: the one that it sits in, or 0.
    object_slot parent, first_child, next_sibling; // See assembly.h.
    carrier_ref carrier;                           // What it is a rider of, or 0: see riders.h.
    uint32_t rider_count;                          // How many it has.
    overlap overlap;
    region box; // Encloses it, in scene space; object_move keeps it up.

    // With a joint or in a socket, in the frame of its parent or else of the scene.
    pose mount; // Where it is before its joint moves it...
    pose local; // ...and after.
    joint_drive drive;

    vec3 velocity, spin; // As it was let go.
    uint64_t own_name;   // If it was spawned.
} object_state;

// A user, as something that a door stops at. A spectator's trunk has no radius.
typedef struct {
    capsule trunk;
    vec3 head;
    object_slot ground; // The object that they stand on, or 0.
} user_collider;

// The scene, and the objects and users in it.
typedef struct {
    const baked_scene *baked;
    object_state *objects;
    uint32_t object_count;     // At most QUERY_SET_MAX_OBJECTS.
    const object_slot *joints; // The objects whose models have a joint.
    uint32_t joint_count;
    user_collider *users;
    uint32_t user_count;
    broadphase_group
        *broadphase; // An index that object_move keeps up, or NULL. It changes no result.
} collision_world;

typedef struct {
    collision_world collision;
    mesh_bvh statics;
    float skin; // Of sweeps: the fine one, unless it is changed.
    uint32_t count;
    object_slot slots[QUERY_SET_MAX_OBJECTS];
} query_set;

// A hit in scene space, on an object or (0) on the static scene.
typedef struct {
    mesh_hit hit;
    object_slot object;
} contact;

// The point of a capsule's axis that is nearest to `point`.
static inline vec3 capsule_nearest(capsule shape, vec3 point) {
    vec3 along = vec_sub(shape.b, shape.a);
    float share = vec_dot(vec_sub(point, shape.a), along) / max_f(vec_length2(along), 1e-24F);
    return vec_mad(shape.a, along, clamp_f(share, 0, 1));
}

static inline object_state *object_at(const collision_world *collision, object_slot slot) {
    return &collision->objects[slot - 1];
}

// Both go by its bounding sphere.
static inline bool object_is_near(const object_state *object, vec3 point, float distance) {
    float reach = object->radius + distance;
    return vec_length2(vec_sub(point, object->centre)) <= reach * reach;
}

static inline bool object_is_reached(const object_state *object, capsule probe) {
    return object_is_near(object, capsule_nearest(probe, object->centre), probe.radius);
}

// No id for no slot.
static inline object_id object_id_of(const collision_world *collision, object_slot slot) {
    return slot ? object_at(collision, slot)->id : 0;
}

// The slot of the object with this id, or 0.
object_slot object_find(const collision_world *collision, object_id id);

// Whether it would fall, or give way to a push.
static inline bool object_is_free(const object_state *object) {
    return !object->joint && !object->socket && !object->holder && !object->hand_count &&
           !object->locked && !object->fastened;
}

// Whether more users than its holder have hands on it.
static inline bool object_is_shared(const object_state *object) {
    return object->hand_count > (object->hands & 1) + (object->hands >> 1);
}

// A carrier is an object's slot, or a hand's number, which has this bit.
#define CARRIER_HAND 0x80000000U

static inline bool carrier_is_hand(carrier_ref carrier) {
    return carrier & CARRIER_HAND;
}

static inline carrier_ref carrier_of_object(object_slot slot) {
    return (carrier_ref)slot;
}

// Of a carrier that is no hand.
static inline object_slot carrier_slot(carrier_ref carrier) {
    return (object_slot)carrier;
}

static inline const object_model *object_model_of(const collision_world *collision,
                                                  object_slot slot) {
    return baked_model(collision->baked, object_at(collision, slot)->model);
}

// Whether one of these names is the object's, or its model's.
bool object_is_named(const collision_world *collision, object_slot slot, baked_run names);

static inline const object_shape *object_shape_of(const collision_world *collision,
                                                  object_slot slot) {
    return baked_shape(collision->baked, object_at(collision, slot)->shape);
}

// The pose of an object, or (0) of the static scene.
INLINE_IF_NATIVE pose object_frame(const collision_world *collision, object_slot slot) {
    return slot ? object_at(collision, slot)->pose : POSE_IDENTITY;
}

INLINE_IF_NATIVE mesh_bvh object_bvh(const collision_world *collision, object_slot slot) {
    return baked_bvh(collision->baked, object_shape_of(collision, slot)->root);
}

// Its parts come along.
void object_move(const collision_world *collision, object_slot slot, pose to);

// As bvh_nearest, for one object and in scene space. With no `found`, as bvh_overlaps.
bool object_nearest(const collision_world *collision, object_slot slot, capsule probe,
                    contact *found);

// Begins with these triangles and no object.
static inline void query_set_start(query_set *near, const collision_world *collision,
                                   mesh_bvh statics) {
    near->collision = *collision;
    near->statics = statics;
    near->skin = FINE_SKIN;
    near->count = 0;
}

static inline void query_set_copy(query_set *to, const query_set *from) {
    __builtin_memcpy(to, from, offsetof(query_set, slots) + from->count * sizeof *from->slots);
}

static inline bool query_set_is_empty(const query_set *near) {
    return near->statics.top_count == 0 && near->count == 0;
}

// One object and nothing else.
void query_set_of_object(query_set *near, const collision_world *collision, object_slot slot);

// Collects what lies within `radius` of `centre`.
void query_set_gather(query_set *near, const collision_world *collision, vec3 centre, float radius,
                      grid_cache *cache);

// Adds only the objects there.
void query_set_add_around(query_set *near, vec3 centre, float radius);

// Takes an object out, and returns whether it was there.
bool query_set_remove(query_set *near, object_slot slot);

void query_set_add(query_set *near, object_slot slot);

// Changes when an object comes near, leaves or moves.
uint32_t query_set_stamp(const query_set *near);

// As the queries of mesh_bvh.h, over all that is near.
bool query_set_sweep_move(const query_set *near, const capsule_move *move, contact *found);
bool query_set_nearest_to(const query_set *near, const capsule *probe, contact *found);
unsigned query_set_line(const query_set *near, vec3 origin, vec3 direction, float forward,
                        float backward, contact *found);
bool query_set_overlaps(const query_set *near, capsule probe);

// Whether a sweep would be stopped, which is quicker to tell than where.
bool query_set_stops(const query_set *near, const capsule_move *move);

static inline bool query_set_sweep(const query_set *near, capsule from, vec3 to_a, vec3 to_b,
                                   contact *found) {
    return query_set_sweep_move(near, &(capsule_move){from, to_a, to_b}, found);
}

static inline bool query_set_nearest(const query_set *near, capsule probe, contact *found) {
    return query_set_nearest_to(near, &probe, found);
}
