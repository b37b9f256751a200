// A rigid motion of the scene's space, given by one pose that it takes to another.
#pragma once

#include "collision/geometry/vec.h"

typedef struct {
    pose from, to;
    bool turns; // If not, it is a sum, and adds no rounding of a rotation to what it carries.
} motion;

INLINE_IF_NATIVE motion motion_between(pose from, pose to) {
    return (motion){from, to, !pose_equal((pose){to.position, from.rotation}, to)};
}

INLINE_IF_NATIVE vec3 motion_point(const motion *by, vec3 point) {
    return by->turns ? pose_apply(by->to, pose_unapply(by->from, point))
                     : vec_add(point, vec_sub(by->to.position, by->from.position));
}

INLINE_IF_NATIVE quat motion_turn(const motion *by) {
    return by->turns ? quat_mul(by->to.rotation, quat_inverse(by->from.rotation)) : QUAT_IDENTITY;
}

// Whether it turns about more than the vertical, beyond rounding. However little: strokes add up.
INLINE_IF_NATIVE bool motion_tilts(const motion *by) {
    quat turn = motion_turn(by);
    return abs_f(turn.x) + abs_f(turn.z) > 3e-7F;
}

INLINE_IF_NATIVE pose motion_pose(const motion *by, pose at) {
    return (pose){motion_point(by, at.position),
                  by->turns ? quat_unit(quat_mul(motion_turn(by), at.rotation)) : at.rotation};
}
