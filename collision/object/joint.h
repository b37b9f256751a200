// Hinges and sliders: objects whose whole state is one number.
//
// A joint is moved only by hands, and stays where it is left. It stops at its stops, at users'
// bodies and heads, at loose objects, and where a hand that holds it is stopped. It passes through
// the static scene and other joints, since a door is modelled flush in its frame and a valve's stem
// inside its pipe.
#pragma once

#include "collision/geometry/collision_world.h"

// What else a move has to respect. Capsules are in scene space, as they are before the move.
typedef struct {
    const capsule *attached; // They move with the object.
    int attached_count;
    const capsule *fixed; // They stand still.
    int fixed_count;
    grid_cache *cache;
} joint_obstacles;

static inline const joint_def *joint_of(collision_world collision, object_slot slot) {
    return &collision.joints[object_at(collision, slot)->joint - 1];
}

pose joint_pose(const joint_def *joint, float value);

// How a point of the object moves as the value rises, in metres for a radian or a metre.
vec3 joint_rate(const joint_def *joint, vec3 point);

// The change of value that would bring the point `grip` of the object, in its frame, nearest to
// where it is in the pose `wanted`. Near a hinge's axis it goes by the twist instead. At most half
// a turn.
float joint_lead(collision_world collision, object_slot slot, vec3 grip, pose wanted);

// Changes the value by as much of `change` as it can, and returns by how much. Sets `met` if a
// loose object was in the way.
float joint_move(collision_world collision, object_slot slot, float change,
                 const joint_obstacles *obstacles, contact *met);
