#include "collision/throw.h"

#include "collision/tolerance.h"

void throw_from(const hand *holder, quat rig_rotation, object_state *object) {
    const hand_form *form = &holder->proxy.form;
    vec3 wanted = pose_apply(holder->target_palm, holder->slack.position);
    float unseen = holder->grasp.controller ? 0 : THROW_UNSEEN_SECONDS;
    float ago = min_f(holder->grasp.loosening + unseen, THROW_MAX_AGE);
    trail_motion then;
    if (vec_distance(form->palm.position, wanted) > GRASP_BLOCKED_CONTACT ||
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
