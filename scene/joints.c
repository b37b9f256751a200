#include "scene/joints.h"

#include <math.h>
#include <stdlib.h>

// A joint is at a stop when this near, and until it is eight times as far.
#define HINGE_AT_STOP 0.008F
#define SLIDER_AT_STOP 0.001F

static vec3 vec_of(const double v[3]) {
    return (vec3){(float)v[0], (float)v[1], (float)v[2]};
}

static event_reason stop_at(const linkage *pivot, float value, event_reason before) {
    float near =
        min_f(pivot->slides ? SLIDER_AT_STOP : HINGE_AT_STOP, (pivot->max - pivot->min) / 16);
    if (value <= pivot->min + near * (before == REASON_MIN ? 8.0F : 1.0F))
        return REASON_MIN;
    return value >= pivot->max - near * (before == REASON_MAX ? 8.0F : 1.0F) ? REASON_MAX
                                                                             : REASON_NONE;
}

static linkage joint_from(const source_joint *source, uint32_t object, pose placed) {
    double unit = source->type == JOINT_SLIDER ? 1 : M_PI / 180;
    linkage made = {.object = object,
                    .slides = source->type == JOINT_SLIDER,
                    .anchor = pose_apply(placed, vec_of(source->anchor)),
                    .axis = quat_rotate(placed.rotation, vec_of(source->axis)),
                    .min = (float)(source->min * unit),
                    .max = (float)(source->max * unit),
                    .placed = placed};
    made.placed_value = clamp_f(0, made.min, made.max);
    return made;
}

bool joints_fit(joint_set *set, surroundings *all, const source_object *sources) {
    size_t count = 0;
    for (uint32_t i = 0; i < all->object_count; i++)
        count += sources[i].joint.type != JOINT_NONE;
    *set = (joint_set){calloc(count + 1, sizeof(linkage)), calloc(count + 1, sizeof(event_reason))};
    if (!set->joints || !set->stops)
        return false;
    all->joints = set->joints;
    for (uint32_t i = 0; i < all->object_count; i++) {
        if (sources[i].joint.type == JOINT_NONE)
            continue;
        object_state *object = &all->objects[i];
        linkage *made = &set->joints[all->joint_count];
        *made = joint_from(&sources[i].joint, i + 1, object->pose);
        set->stops[all->joint_count] = stop_at(made, made->placed_value, REASON_NONE);
        object->joint = ++all->joint_count;
        object->value = made->placed_value;
        object->locked = sources[i].joint.locked;
    }
    return true;
}

void joints_free(joint_set *set) {
    free(set->joints);
    free(set->stops);
}

void joints_set(joint_set *set, surroundings all, uint32_t object, float value) {
    object_state *state = object_at(all, object);
    const linkage *pivot = &set->joints[state->joint - 1];
    state->value = clamp_f(value, pivot->min, pivot->max);
    float offset = state->value - pivot->placed_value;
    pose to = pivot->placed;
    if (pivot->slides)
        to.position = vec_mad(to.position, pivot->axis, offset);
    else
        to = pose_compose((pose){pivot->anchor, quat_about(pivot->axis, offset)},
                          (pose){vec_sub(to.position, pivot->anchor), to.rotation});
    object_move(all, object, to);
    set->stops[state->joint - 1] = stop_at(pivot, state->value, REASON_NONE);
}

event_reason joints_arrival(joint_set *set, surroundings all, uint32_t object) {
    const object_state *moved = object_at(all, object);
    if (!moved->joint)
        return REASON_NONE;
    event_reason *stop = &set->stops[moved->joint - 1];
    event_reason before = *stop;
    *stop = stop_at(&set->joints[moved->joint - 1], moved->value, before);
    return *stop == before ? REASON_NONE : *stop;
}
