#include "collision/hand/grasp/throw.h"

#include "collision/geometry/tolerance.h"
#include "collision/hand/hold.h"

void throw_from(const hand *holder, quat rig_rotation, object_state *object) {
    const hand_form *form = &holder->proxy.form;
    vec3 wanted = pose_apply(hold_target(holder), holder->slack.position);
    float unseen = holder->grasp.controller ? 0 : THROW_UNSEEN_SECONDS;
    float ago = min_f(holder->grasp.meant.loosening + unseen, THROW_MAX_AGE);
    trail_motion then;
    if (vec_distance(form->palm.position, wanted) > THROW_MOST_LAG ||
        !trail_motion_at(&holder->device.path, ago, &then))
        return;
    vec3 lever = vec_sub(pose_unapply(form->palm, object->centre), form_palm_middle(form));
    lever = quat_rotate(then.rotation, lever);
    vec3 spin = vec_limit(then.spin, THROW_MAX_SPIN);
    // A long tool would magnify the noise in the spin, so the speed in the grip decides.
    vec3 in_grip = vec_add(then.velocity, vec_cross(spin, vec_limit(lever, THROW_GRIP_LEVER)));
    if (vec_length(in_grip) < THROW_MIN_SPEED)
        return;
    vec3 velocity = vec_add(then.velocity, vec_cross(spin, lever));
    object->velocity = quat_rotate(rig_rotation, vec_limit(velocity, THROW_MAX_SPEED));
    object->spin = quat_rotate(rig_rotation, spin);
}

vec3 throw_between(const hand hands[HAND_SIDES], quat rig_rotation) {
    trail_motion left;
    trail_motion right;
    if (!trail_motion_at(&hands[HAND_LEFT].device.path, THROW_WINDOW, &left) ||
        !trail_motion_at(&hands[HAND_RIGHT].device.path, THROW_WINDOW, &right))
        return (vec3){0, 0, 0};
    // One hand may leave the other where it is, so along their line only what both do counts.
    vec3 line = vec_unit(vec_sub(hands[HAND_RIGHT].device.form.palm.position,
                                 hands[HAND_LEFT].device.form.palm.position),
                         (vec3){1, 0, 0});
    float one = vec_dot(left.velocity, line);
    float other = vec_dot(right.velocity, line);
    vec3 velocity = vec_mad(vec_lerp(left.velocity, right.velocity, 0.5F), line,
                            clamp_f(0, min_f(one, other), max_f(one, other)) - (one + other) / 2);
    return vec_length(velocity) < THROW_MIN_SPEED
               ? (vec3){0, 0, 0}
               : quat_rotate(rig_rotation, vec_limit(velocity, THROW_MAX_SPEED));
}
