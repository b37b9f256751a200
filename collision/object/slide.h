// Moves a rigid thing (a head, a palm with its fingers and tool, a loose object) toward a pose,
// sliding along whatever stops it.
//
// Each try solves for the pose nearest to the target among the stops met so far, then sweeps there.
// Only a pose that a sweep has reached is ever returned, so a poor solution costs smoothness at
// worst, never a crossing.
#pragma once

#include "collision/geometry/assembly.h"

enum { SLIDE_MAX_STOPS = 64 };

typedef struct {
    const capsule *links; // In the mover's frame.
    int link_count;
    object_slot object; // An object that moves with it, or 0...
    pose object_pose;   // ...and where, in the mover's frame.
    vec3 centre;        // What it turns about when it cannot turn all the way.
    float radius;       // Bounds it, about that centre.
    // Objects, or 0, that the links pass through and so are not in the query set. The object meets
    // them.
    const object_slot *passed;
    int passed_count;
    const capsule *obstacles; // More that the object meets, in scene space: the links of hands.
    int obstacle_count;
    carrier_ref carrier; // The hand that it is, if that has riders; they are not in the query set.
    // It ends where it first runs hard into something, so that it can bounce from there.
    bool halts;
} mover;

// A part of the mover, in its frame, that must stay in front of a plane of the scene.
typedef struct {
    capsule part;
    vec3 point, normal;
    object_slot object; // Whose plane it is; 0 for the static scene.
} stop;

typedef struct {
    stop items[SLIDE_MAX_STOPS];
    int count;
} stop_list;

// An object by itself.
INLINE_IF_NATIVE mover mover_of_object(const collision_world *collision, object_slot slot) {
    return (mover){.object = slot,
                   .object_pose = POSE_IDENTITY,
                   .centre = object_shape_of(collision, slot)->centre,
                   .radius = assembly_radius(collision, slot)};
}

// How far the stop's part is behind where it would rest, with the mover at `at`.
float stop_shortfall(const stop *limit, pose at);

// A bound on how far any point of the mover is from where it was.
float slide_travel(const mover *mover, pose from, pose to);

// How far from the mover's centre at `from` a slide toward `to` may look: the query set it needs.
float slide_range(const mover *mover, pose from, pose to);

// Returns exactly `to` when the way is clear. `stops` may start with known contacts.
pose slide(const mover *mover, const query_set *near, pose from, pose to, stop_list *stops);
