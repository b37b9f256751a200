// The pose of an object in the fingers: the rigid fit to its contacts.
//
// Each link that touches is anchored to the object. When the anchored points move together, the
// object moves with them; when they do not, they slip. Closing and opening move nothing.
// Everything is in the object's frame.
#pragma once

#include "collision/hand/grasp/contacts.h"

typedef struct {
    vec3 anchor;  // Where the point `along` the link would have the object.
    float along;  // From 0 at the link's start to 1 at its joint.
    float weight; // 0 for a link that does not touch.
} fit_anchor;

// For the links in JAW_LINKS and FINGER_LINKS, in order.
enum { FIT_ANCHORS = 20 };

// All zero is the start of a grasp.
typedef struct {
    fit_anchor anchors[FIT_ANCHORS];
    float max_drift; // The farthest that the object's centre may be from the fingers' pads.
} rigid_fit;

typedef struct {
    const object_shape *shape;
    bool supported;    // It still lies on something, and is harder to move.
    bool squeezed;     // The fingers are closing or opening together, which moves nothing.
    float uncertainty; // See grasp_uncertainty.
    float noise;
} fit_conditions;

// Anchors the links where they touch now.
void fit_anchor_contacts(rigid_fit *fit, const hand_contacts *hand, float noise);

// The motion of the object that follows the joints.
pose fit_follow(rigid_fit *fit, const vec3 joints[HAND_JOINTS], const fit_conditions *given,
                float dt);
