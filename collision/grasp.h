// Whether a hand is closing or has opened, from its tracked fingers alone. With no force feedback
// those sit deep inside whatever they hold, so nothing here measures them against the object.
#pragma once

#include "collision/proxy.h"

// A finger's openness is the distance from its pad to the thumb's plus that to the wrist, which
// falls all the way from a flat hand to a fist. The thumb has none of its own.
typedef struct {
    float quick, steady; // Openness, smoothed a little and much.
    float widest;        // Where it began to close. Forgotten once it has stopped.
    float tightest;      // Since then.
    uint32_t closing;    // It has not opened since it last closed...
    float fresh;         // ...which counts as under way for this many seconds more.
} finger_motion;

// What a finger closes against.
typedef enum { JAW_THUMB, JAW_PALM, JAWS } jaw;

// What has been between a closing finger and a jaw.
typedef struct {
    uint32_t object; // Or 0.
    float openness;  // Of the finger, when it came between them.
    float width;
    vec3 off; // From the middle of the two to the middle of that, when it last lay between them.
} bite;

// Where a hand is still to go on the object that it holds (seat.h).
typedef struct {
    int tries;               // That are left.
    pose palm;               // In the object's frame.
    vec3 shape[HAND_JOINTS]; // Of the tracked hand when it had closed on the object.
    vec3 tried_at;           // Where the object's centre last was.
} seating;

// It is made of 32-bit numbers alone, so that it can be copied as words.
typedef struct {
    uint32_t controller;
    finger_motion fingers[HAND_FINGERS];
    bite bites[HAND_FINGERS][JAWS];
    vec3 open_shape[HAND_JOINTS]; // Each finger as it was before it closed.
    vec3 wake;                    // Trails the tracked palm, to tell its speed through noise.
    float speed;

    uint32_t squeezed; // A controller's, with hysteresis.
    float squeeze, squeeze_fresh;

    // Of the grasp in progress.
    uint32_t gripping; // Bit f: finger f bears on the object.
    float first[HAND_FINGERS], tightest[HAND_FINGERS], travel[HAND_FINGERS];
    float loosening; // Seconds since the hand began to open.
    seating seat;
} grasp;

// Forgets all motion, for a hand that has just appeared.
void grasp_reset(grasp *hold, const hand_form *tracked, const hand_input *input);

// Follows the tracked hand over one step.
void grasp_track(grasp *hold, const hand_form *tracked, const hand_input *input, float dt);

// The fingers, as bits, that are closing by more than noise explains.
uint32_t grasp_stirring_fingers(const grasp *hold);

// The fingers, as bits, that have closed far enough to mean it, and are still closing or are being
// held open by something.
uint32_t grasp_closing_fingers(const grasp *hold, const hand_form *resolved);

// Counts these fingers, too, among those that must open to let go.
void grasp_add_fingers(grasp *hold, uint32_t fingers);

// Whether the hand has opened since its grasp started.
bool grasp_opened(const grasp *hold);

// Forgets the last grasp. A hand that opened must close anew, its slowest finger too.
void grasp_end(grasp *hold);

// The fingers, as bits, that are not opening: those that rest on the object may stay as they are.
uint32_t grasp_still_fingers(const grasp *hold);

// Those of them that have just closed further, and so go on round it until their tips arrive.
uint32_t grasp_wrapping_fingers(const grasp *hold);
