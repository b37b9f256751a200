// The rig places a user's tracking space in the scene: scene = origin + rotateY(yaw) * tracked.
//
// Stick motion moves the rig by as much as the body really moved. Physical motion never moves it
// sideways: the body follows the head as far as it can, and the view fades where the head cannot.
// What is no motion, such as a recentring or a jump in tracking, the rig takes up unseen.
#pragma once

#include "collision/input.h"
#include "collision/walk/climb.h"
#include "collision/walk/landing.h"
#include "collision/walk/unstuck.h"

typedef struct rig {
    body body;
    pose frame; // The origin, `raised` above the feet, and the rotation by `yaw`.
    float yaw;
    uint32_t epoch;
    uint32_t spawn;
    bool anchored;     // False until the first input.
    vec3 tracked_head; // In scene space.
    pose head;         // Resolved.
    float fade;
    float teleport_wait;
    float raised; // More than 0 only for a tracking space whose origin is not on the floor.
    unstuck unstuck;
    climb climb;
} rig;

typedef struct {
    body_cache body;
    grid_cache head;
    body_observer *observer; // NULL but in an audit.
} rig_cache;

typedef struct {
    bool turned;          // By a snap.
    bool recentered;      // The tracking space jumped, and the user stayed where they were.
    bool jumped;          // The rig was moved with no sweep, so the hands must start again.
    bool respawned;       // The server moved it: it had fallen out of the world, or...
    bool lifted;          // ...was in a pit.
    event_reason refusal; // Of a teleport.
    pose old_space;       // If `recentered`: the tracking space as it was, in the new one.
} rig_outcome;

// Puts a user at the spawn point whose turn it is.
void rig_start(rig *rig, rig_cache *cache, const collision_world *collision, uint32_t spawn);

// Puts a user anywhere, with no sweep. The next input anchors the rig there.
void rig_place(rig *rig, rig_cache *cache, const collision_world *collision, spawn_point spawn);

// The yaw at which the head, turned as it last was, faces `heading` in the scene.
float rig_yaw_to_face(const rig *rig, float heading);

// Whether a user on a part of `machine` could go with it, from where it is, with nothing meeting
// their body or head. The motion is given by that object's poses.
bool rig_can_ride(const rig *rig, rig_cache *cache, const collision_world *collision,
                  object_slot machine, const motion *ground);
void rig_ride(rig *rig, rig_cache *cache, const collision_world *collision, const motion *ground);

// As climb_take, and as climb_resume.
void rig_take_hold(rig *rig, rig_cache *cache, const collision_world *collision, hand_side side,
                   object_slot object, const hand_input *input);
void rig_hang_on(rig *rig, rig_cache *cache, const collision_world *collision);

// As body_settle.
void rig_settle(rig *rig, rig_cache *cache, const collision_world *collision);

// One input, whose `dt` has been clamped.
rig_outcome rig_step(rig *rig, rig_cache *cache, const collision_world *collision,
                     const user_input *input, float dt);
