// When a hand takes hold of something, and when it lets go.
//
// Contacts come from the resolved fingers. Closing and opening come from the tracked ones, which
// with no force feedback sit deep inside whatever they hold.
#pragma once

#include "collision/proxy.h"

// A finger's openness is the distance from its tip to the thumb's plus that to the wrist, which
// falls all the way from a flat hand to a fist. The thumb has none of its own.
typedef struct {
    float openness; // Smoothed.
    float extreme;  // The least since it began to close, or the most since it began to open.
    bool closing;
    float fresh; // Seconds for which its closing still counts as under way.
} finger_motion;

typedef struct {
    bool controller;
    finger_motion fingers[HAND_FINGERS];
    bool squeezed; // A controller's, with hysteresis.
    float squeeze_fresh;

    // Of the grasp in progress.
    uint32_t gripping; // Bit f: finger f bears on the object.
    float first[HAND_FINGERS], tightest[HAND_FINGERS];
} grasp;

// Forgets all motion, for a hand that has just appeared.
void grasp_reset(grasp *hold, const hand_form *tracked, const hand_input *input);

// Follows the tracked hand over one step.
void grasp_track(grasp *hold, const hand_form *tracked, const hand_input *input, float dt);

// The object that the hand has just closed on, or 0. Starts the grasp when there is one.
uint32_t grasp_find(grasp *hold, const proxy *hand, surroundings all, hand_side side,
                    grid_cache *cache);

// Whether the hand has opened since its grasp started.
bool grasp_opened(const grasp *hold);

// The fingers, as bits, that are not opening: those that rest on the object may stay as they are.
uint32_t grasp_still_fingers(const grasp *hold);
