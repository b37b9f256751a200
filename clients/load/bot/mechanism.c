#include "clients/load/bot/mechanism.h"

#include <math.h>

// Of the way from the hinge to the far side: on a rim, and clear of a door's frame.
#define LEVER_SHARE 0.87F
#define MOSTLY 0.7F // The cosine within which one direction counts as another.

pose mechanism_motion(const known_object *object, float change) {
    vec3 axis = quat_rotate(object->view.pose.rotation, object->joint.axis);
    if (object->joint.slides)
        return (pose){vec_scale(axis, change), QUAT_IDENTITY};
    vec3 anchor = pose_apply(object->view.pose, object->joint.anchor);
    vec3 half = vec_scale(axis, sinf(change / 2));
    quat turn = {half.x, half.y, half.z, cosf(change / 2)};
    vec3 advance = vec_scale(axis, object->joint.pitch * change / (2 * VEC_PI));
    return (pose){vec_add(vec_sub(anchor, quat_rotate(turn, anchor)), advance), turn};
}

// From the hinge's axis to a point, in the object's frame.
static vec3 spoke(const known_joint *joint, vec3 point) {
    vec3 way = vec_sub(point, joint->anchor);
    return vec_mad(way, joint->axis, -vec_dot(way, joint->axis));
}

float mechanism_lever(const known_object *object, vec3 point) {
    vec3 own = pose_unapply(object->view.pose, point);
    return object->joint.slides ? 1 : vec_length(spoke(&object->joint, own));
}

float mechanism_far_stop(const known_object *object) {
    const known_joint *joint = &object->joint;
    return object->view.value < (joint->min + joint->max) / 2 ? joint->max : joint->min;
}

// A door or a wheel is held by its broad side. A drawer lies flat, and is held by the end that
// comes out, since the other is inside something.
static vec3 find_face(const known_object *object, vec3 size, vec3 toward_eyes) {
    vec3 thinnest = size.x <= min_f(size.y, size.z) ? (vec3){1, 0, 0}
                    : size.y <= size.z              ? (vec3){0, 1, 0}
                                                    : (vec3){0, 0, 1};
    const known_joint *joint = &object->joint;
    if (joint->slides && abs_f(quat_rotate(object->view.pose.rotation, thinnest).y) > MOSTLY)
        return vec_scale(joint->axis, joint->max > -joint->min ? 1.0F : -1.0F);
    return vec_scale(thinnest, vec_dot(thinnest, toward_eyes) < 0 ? -1.0F : 1.0F);
}

mechanism_handle mechanism_find_handle(const known_object *object, vec3 eyes) {
    pose at = object->view.pose;
    vec3 size = vec_sub(object->max, object->min);
    vec3 point = vec_lerp(object->min, object->max, 0.5F);
    vec3 face = find_face(object, size, vec_sub(pose_unapply(at, eyes), point));
    if (!object->joint.slides) {
        vec3 offset = spoke(&object->joint, point);
        vec3 across = {abs_f(face.y), abs_f(face.z), abs_f(face.x)};
        bool wheel = vec_length(offset) < half_extent(size, across) / 4;
        vec3 way = wheel ? across : vec_unit(vec_mad(offset, face, -vec_dot(offset, face)), across);
        float near = vec_dot(offset, way);
        point = vec_mad(point, way, LEVER_SHARE * (near + half_extent(size, way)) - near);
    }
    point = vec_mad(point, face, half_extent(size, face));
    return (mechanism_handle){pose_apply(at, point), quat_rotate(at.rotation, face)};
}

vec3 mechanism_gap(const known_object *object, float change, vec3 point) {
    pose at = pose_compose(mechanism_motion(object, change), object->view.pose);
    vec3 own = pose_unapply(at, point);
    return quat_rotate(at.rotation, vec_sub(own, vec_max(object->min, vec_min(own, object->max))));
}
