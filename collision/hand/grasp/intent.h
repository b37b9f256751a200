// What a tracked hand is doing, whatever is near it: closing, opening or starting to lift. That is
// what tells a take from a touch.
#pragma once

#include "collision/hand/tracking/hand_form.h"

// Sets of fingers have bit f for finger f. The thumb is what they close against, and is in none.
enum { ALL_FINGERS = (1 << HAND_FINGERS) - 2 };

// A finger's openness is the distance from its pad to the thumb's plus that to the wrist, which
// falls all the way from a flat hand to a fist. Noise of 2 mm on each joint makes about 3 mm of it.
typedef struct {
    float quick, steady; // Openness, smoothed a little and much.
    float settled;       // The tightest that it has lately stayed at.
    float widest;        // Where it began to close. Forgotten once it has stopped.
    float tightest;      // Since then.
    uint32_t closing;    // It has not opened since it last closed...
    float fresh;         // ...which counts as under way for this many seconds more.
} finger_motion;

typedef struct intent {
    finger_motion fingers[HAND_FINGERS];
    vec3 wake;            // Trails the palm, to tell its speed through noise.
    float speed, peak;    // Now, and the highest of late.
    float height, lowest; // Of the fingers: now, and of late.
    float since_pause;    // Seconds.
    float parting;        // Seconds for which a rise is still the hand leaving what it put down.
    float loosening;      // Seconds since the gripping fingers, or the squeeze, began to open.

    uint32_t squeezed; // A controller's, with hysteresis.
    float squeeze, squeeze_fresh;
} intent;

// Forgets all motion, for a hand that has just appeared.
void intent_reset(intent *intent, const hand_form *tracked);

// Follows the tracked hand over one step. The `gripping` fingers settle more slowly.
void intent_track(intent *intent, const hand_form *tracked, const hand_input *input,
                  uint32_t gripping, float dt);

// The hand has opened on something. It must close anew, its slowest finger too.
void intent_note_release(intent *intent);

// How far a finger has opened from where it settled.
static inline float intent_opening(const intent *intent, int finger) {
    return intent->fingers[finger].quick - intent->fingers[finger].settled;
}

// How far a finger has closed, if it has not opened since.
static inline float intent_travel(const intent *intent, int finger) {
    const finger_motion *motion = &intent->fingers[finger];
    return motion->closing ? max_f(motion->widest - motion->tightest, 0) : 0;
}

uint32_t intent_opened_fingers(const intent *intent, float opening);

// The fingers that are not opening.
uint32_t intent_steady_fingers(const intent *intent);

// The fingers that have closed far enough to mean it, and are still closing.
uint32_t intent_closing_fingers(const intent *intent, float noise);

// The fingers that have closed a long way, and whose proxies are being held open by something.
uint32_t intent_squeezing_fingers(const intent *intent, const hand_form *resolved);

// The fingers that have closed a long way, and gained some more in this step.
uint32_t intent_wrapping_fingers(const intent *intent);

// Whether the hand is starting to rise after a pause.
bool intent_is_lifting(const intent *intent, float noise);
