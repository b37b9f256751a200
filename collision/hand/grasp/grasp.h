// Whether a hand still keeps what it has, and how its fingers move that.
//
// An object is kept while some finger could keep it (opposition.h); which one may change at any
// moment. Fingers that have sunk deep into it say nothing about its surface, so for those it is how
// far they have opened from where they settled.
#pragma once

#include "collision/hand/grasp/intent.h"
#include "collision/hand/grasp/opposition.h"
#include "collision/hand/grasp/rigid_fit.h"
#include "collision/hand/tracking/smoothing.h"

// Of a finger's openness (intent.h), in the grasp in progress.
typedef struct {
    float travel;   // The most that it has closed in one go.
    float slow;     // Trails it, to tell which way it is going.
    float touching; // Where it would just touch the object.
} finger_grip;

// Where a hand is still to go on the object that it holds (grip_snap.h), in that object's frame.
typedef struct {
    int tries; // That are left.
    uint32_t snapped;
    pose palm;
    vec3 shape[HAND_JOINTS];
    vec3 normal;   // Of the surface, where a controller took it.
    vec3 tried_at; // Where the object's centre last was, in the scene.
} grip_snap;

// One side of a hold between two palms (two_palm_hold.h), in the object's frame.
typedef struct {
    uint32_t links; // That press on it. With none, the hold is of another kind.
    vec3 normal;
    float level; // Of the surface, along the normal.
} palm_press;

// It is made of 32-bit numbers alone, so that it can be copied as words.
typedef struct grasp {
    uint32_t controller;
    intent intent;
    smoothing smoothing;

    // Of the grasp in progress.
    finger_grip fingers[HAND_FINGERS];
    uint32_t gripping;   // The fingers that keep the object.
    uint32_t opposing;   // Those that were found to when the contacts were last tested...
    uint32_t near;       // ...whether any link was near it then...
    float untested;      // ...how far the hand has moved over it since...
    float wait;          // ...and the seconds until it may be tested again.
    float pinch;         // From the thumb's tip to the nearest other, at its least of late.
    float shifting;      // Grows while some fingers open and others close, and fades.
    uint32_t tightening; // The closing that took the object is not over.
    rigid_fit fit;
    uint32_t unmoved;             // The object still lies where it was taken...
    vec3 taken_at, taken_in_palm; // ...with its centre here, in the scene and in the palm.
    pose shared; // The object in the smoothed palm's frame, while both hands steer it.
    grip_snap snap;
    palm_press press;
} grasp;

// Forgets all motion, for a hand that has just appeared.
void grasp_reset(grasp *grasp, const hand_form *tracked, bool controller);

// Follows the tracked hand over one step.
void grasp_track(grasp *grasp, const hand_form *tracked, const hand_input *input, float dt);

static inline bool grasp_is_lifting(const grasp *grasp) {
    return intent_is_lifting(&grasp->intent, smoothing_noise(&grasp->smoothing));
}

// Begins a grasp by these fingers.
void grasp_start(grasp *grasp, const opposition *found);

// Begins afresh, with a controller squeezed or with these fingers deep in what the hand holds.
void grasp_resume(grasp *grasp, const hand_form *tracked, bool controller, uint32_t fingers);

// Forgets the last grasp.
void grasp_end(grasp *grasp, bool opened);

// Has the resolved hand go to this place on the object.
void grasp_plan_snap(grasp *grasp, pose palm, const vec3 shape[HAND_JOINTS]);

// Follows the fingers over an object that is at `in_palm` in the smoothed palm's frame. Returns how
// they move it, in its own frame.
pose grasp_follow(grasp *grasp, const hand_form *tracked, const collision_world *collision,
                  object_slot slot, pose in_palm, float dt);

// Strikes out the fingers that keep the object no longer, and returns whether any is left.
// `helped` says that the other hand has it too.
bool grasp_keeps(grasp *grasp, bool helped);

// From 0 to 1: how far the object may have moved unseen in fingers that are shifting their grip.
// Contacts are then judged more leniently.
float grasp_uncertainty(const grasp *grasp);

// How far the gripping fingers have opened.
float grasp_opening(const grasp *grasp);

// The gripping fingers that are deep in the object.
uint32_t grasp_sunk_fingers(const grasp *grasp);

// Whether the fingers rest on the surface and can move the object. Otherwise it is fixed in the
// palm.
static inline bool grasp_is_light(const grasp *grasp) {
    return !grasp->controller && !grasp->press.links && !grasp_sunk_fingers(grasp);
}

// Whether the resolved fingers are put where the tracked ones are (grip_snap.h). Otherwise they
// close toward them, until the object stops them.
bool grasp_is_placed(const grasp *grasp);

// The digits that may stay as they are while they rest on the object.
uint32_t grasp_still_fingers(const grasp *grasp);
