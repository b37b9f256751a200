// What the recorded fingers do: close, hold and open again, or stay open.
#pragma once

#include "base/failure.h"
#include "base/list.h"
#include "collision/hand/tracking/skeleton.h"

enum { GESTURES_CLOSING = 18, GESTURES = 30 }; // The rest stay open.

// A gesture's phase runs from 0 to GESTURE_END. One that stays open has only the holding part.
enum { GESTURE_CLOSED = 1, GESTURE_OPENING = 2, GESTURE_END = 3 };

typedef struct {
    const char *file;
    hand_side side;
    int lead;                     // The finger that is aimed with, against the thumb.
    float times[GESTURE_END + 1]; // Of each whole phase, in recorded motion.
    const char *open, *closed;    // Or else the names of two poses, which are blended.
} gesture_source;

typedef struct {
    const gesture_source *source;
    list keys;
} gesture;

bool gesture_load(gesture *loaded, int index, const char *data, failure *error);
void gesture_free(gesture *gesture);

// The joints at a phase, in the wrist's frame, for a hand this long from wrist to fingertip.
void gesture_shape(const gesture *gesture, float phase, hand_side side, float length,
                   vec3 joints[HAND_JOINTS]);

// Starts and ends at rest, as an arm does: the curve of least jerk from 0 to 1.
static inline float gesture_ease(float share) {
    float t = clamp_f(share, 0, 1);
    return t * t * t * (10 + t * (6 * t - 15));
}
