#include "world/joints.h"

#include <math.h>
#include <stdlib.h>

#include "base/list.h"
#include "collision/object/joint.h"

// A joint is at a stop when this near, and until it is eight times as far.
#define HINGE_AT_STOP 0.008F
#define SLIDER_AT_STOP 0.001F

static vec3 vec_of(const double v[3]) {
    return (vec3){(float)v[0], (float)v[1], (float)v[2]};
}

static event_reason stop_at(const joint_def *joint, float value, event_reason before) {
    float near =
        min_f(joint->slides ? SLIDER_AT_STOP : HINGE_AT_STOP, (joint->max - joint->min) / 16);
    if (value <= joint->min + near * (before == REASON_MIN ? 8.0F : 1.0F))
        return REASON_MIN;
    return value >= joint->max - near * (before == REASON_MAX ? 8.0F : 1.0F) ? REASON_MAX
                                                                             : REASON_NONE;
}

static joint_def joint_from(const source_joint *source, object_slot slot, pose placed) {
    double unit = source->type == JOINT_SLIDER ? 1 : M_PI / 180;
    joint_def made = {.object = slot,
                      .slides = source->type == JOINT_SLIDER,
                      .anchor = pose_apply(placed, vec_of(source->anchor)),
                      .axis = quat_rotate(placed.rotation, vec_of(source->axis)),
                      .min = (float)(source->min * unit),
                      .max = (float)(source->max * unit),
                      .placed = placed};
    made.placed_value = clamp_f(0, made.min, made.max);
    return made;
}

bool joints_add(joint_set *set, collision_world *collision, object_slot slot) {
    size_t count = collision->joint_count + 1;
    bool fits = list_reserve(&set->joints, &set->joint_capacity, count, sizeof(joint_def)) &&
                list_reserve(&set->stops, &set->stop_capacity, count, sizeof(event_reason));
    collision->joints = set->joints;
    if (!fits)
        return false;
    set->joints[collision->joint_count] = (joint_def){.object = slot};
    object_at(*collision, slot)->joint = ++collision->joint_count;
    return true;
}

void joints_fit(joint_set *set, collision_world collision, object_slot slot,
                const source_joint *source) {
    object_state *state = object_at(collision, slot);
    joint_def *made = &set->joints[state->joint - 1];
    *made = joint_from(source, slot, state->pose);
    set->stops[state->joint - 1] = stop_at(made, made->placed_value, REASON_NONE);
    state->value = made->placed_value;
    state->locked = source->locked;
}

void joints_free(joint_set *set) {
    free(set->joints);
    free(set->stops);
}

void joints_set(joint_set *set, collision_world collision, object_slot slot, float value) {
    object_state *state = object_at(collision, slot);
    const joint_def *joint = &set->joints[state->joint - 1];
    state->value = clamp_f(value, joint->min, joint->max);
    object_move(collision, slot, joint_pose(joint, state->value));
    set->stops[state->joint - 1] = stop_at(joint, state->value, REASON_NONE);
}

event_reason joints_arrival(joint_set *set, collision_world collision, object_slot slot) {
    const object_state *moved = object_at(collision, slot);
    if (!moved->joint)
        return REASON_NONE;
    event_reason *stop = &set->stops[moved->joint - 1];
    event_reason before = *stop;
    *stop = stop_at(&set->joints[moved->joint - 1], moved->value, before);
    return *stop == before ? REASON_NONE : *stop;
}
