// The walking body: an upright capsule from step height to the crown of the head, over a footprint.
//
// Every move keeps one invariant, and is refused otherwise: the capsule's axis stays a radius away
// from both faces of every triangle of the static scene and of anchored joints.
#pragma once

#include "collision/geometry/motion.h"
#include "collision/walk/body_query.h"
#include "collision/walk/bump.h"

typedef struct body {
    vec3 feet;
    float height; // From the feet to the top of the capsule.
    float fall_speed;
    bool grounded;
    object_slot ground; // What it stands on or falls within, and so moves with; 0 for the scene.
    bump_result bump;   // As cast from where it stands.
} body;

// Is told where a body is after each of the straight moves that make up a step, so that an audit
// can check every one. `swept` is false when the body was put there.
typedef struct body_observer {
    void (*notice)(struct body_observer *self, vec3 feet, float height, bool swept);
} body_observer;

// What a body moves among.
typedef struct {
    const baked_scene *baked;
    body_cache *cache;
    body_observer *observer; // May be NULL.
    collision_world doors;   // Its jointed objects are solid too. All zero has none.
} body_space;

static inline float body_axis_bottom(const walk_settings *walk) {
    return walk->step + STEP_MARGIN + walk->radius;
}

// The height of a body whose capsule has shrunk to a ball.
static inline float body_min_height(const walk_settings *walk) {
    return body_axis_bottom(walk) + walk->radius;
}

// Where the BUMP segments start.
static inline vec3 body_middle(const walk_settings *walk, vec3 feet, float height) {
    return vec_raise(feet, max_f(height / 2, body_axis_bottom(walk)));
}

static inline capsule body_capsule(const walk_settings *walk, vec3 feet, float height) {
    return (capsule){vec_raise(feet, body_axis_bottom(walk)),
                     vec_raise(feet, height - walk->radius), walk->radius};
}

// Looks for walkable ground up to `range` above or below `point`, and moves the point onto it.
bool body_find_ground(const baked_scene *baked, vec3 *point, float range);

// Whether a body of this height has space at `feet`.
bool body_fits(const baked_scene *baked, vec3 feet, float height);

// Puts a body at `feet` with no sweep, at its least height.
void body_place(body *body, const body_space *space, vec3 feet);

// Shrinks to `height` at once, or grows toward it as far as there is headroom.
void body_resize(body *body, const body_space *space, float height);

// Moves by the level `motion`: along walls, over steps and up walkable slopes. Returns the level
// length of the way that it went.
float body_walk(body *body, const body_space *space, vec3 motion);

// Lets gravity act on a body that has no ground under it.
void body_fall(body *body, const body_space *space, float dt);

// For a body that something holds up. Both move it in any direction, and only its capsule is
// stopped. The first slides along what that meets; the second goes all the way or not at all.
void body_glide(body *body, const body_space *space, vec3 motion);
void body_nudge(body *body, const body_space *space, vec3 motion);

// Casts the upright segments, and finds the ground from `below` under the feet to a step over them.
bool body_feel_ground(body *body, const body_space *space, float below, float *height,
                      object_slot *object);

// Whether nothing but the parts of the object `except` is in the way of any motion.
bool body_can_shift(const body *body, const body_space *space, vec3 motion, object_slot except);

// Moves a body with its ground, with no sweep. It stays upright.
void body_ride(body *body, const body_space *space, const motion *by);

// Whether nothing but the parts of `machine` is under the body or over it.
bool body_is_alone_on(const body *body, const body_space *space, object_slot machine);

// Steps onto what has risen under the feet, or off what has sunk into the floor.
void body_settle(body *body, const body_space *space);

// Casts the level BUMP segments, which turn with the head, once the body has finished moving.
void body_feel(body *body, const body_space *space, quat head);
