// The hand's bones, and a model hand for users who have no tracked fingers.
//
// The wrist frame is WebXR's: -Z along the fingers, +Y out of the back of the hand. The thumb of a
// right hand is on the -X side.
#pragma once

#include "collision/input.h"

enum { HAND_FINGERS = 5, FINGER_THUMB = 0, FINGER_INDEX = 1 };

// Joints, as WebXR numbers them.
enum {
    THUMB_TIP = 4,
    INDEX_KNUCKLE = 6,
    INDEX_TIP = 9,
    MIDDLE_ROOT = 10,
    MIDDLE_KNUCKLE = 11,
    MIDDLE_TIP = 14,
    LITTLE_KNUCKLE = 21
};

// A finger's joints run from skeleton_root to skeleton_tip; its last three bones bend.
static inline int skeleton_root(int finger) {
    return finger == FINGER_THUMB ? 1 : 5 * finger;
}

static inline int skeleton_tip(int finger) {
    return 5 * finger + 4;
}

// The joint that the bone ending in `joint` starts from. The wrist is its own parent.
static inline int skeleton_parent(int joint) {
    return joint % 5 == 0 ? 0 : joint - 1;
}

// The radius of a joint of an average adult hand.
float skeleton_radius(int joint);
void skeleton_radii(float radii[HAND_JOINTS]); // Of them all.

// The frame of the palm that these joints imply: at the wrist, -Z toward the knuckles and +X toward
// the little finger. For a left hand that is the wrist frame rolled half a turn.
pose skeleton_frame(const vec3 joints[HAND_JOINTS]);

// Poses a hand 19 cm long. Each curl runs from 0 (open, with the thumb opposite the fingers) to 1
// (a fist). With all at SKELETON_PINCH, the tips of thumb and index finger meet.
#define SKELETON_PINCH 0.55F
void skeleton_pose(hand_side side, pose wrist, const float curl[HAND_FINGERS],
                   vec3 joints[HAND_JOINTS]);

// Turns every finger's bones by this share of the way to those of the open model hand.
void skeleton_open(vec3 shape[HAND_JOINTS], hand_side side, float share);

// The middle of what the model hand closes around, in its wrist frame.
vec3 skeleton_hollow(hand_side side);

// The same in skeleton_frame's frame.
vec3 skeleton_palm_hollow(hand_side side);

// The wrist of the model hand that holds a controller at `grip`.
pose skeleton_wrist_for_grip(hand_side side, pose grip);

// Brings bone lengths into the human range. Joints of a plausible hand are left exactly as given.
void skeleton_clamp(vec3 joints[HAND_JOINTS]);
