// A hand as its device reports it, made safe to use: posed if it is a controller, and within human
// proportions whatever the client sent.
#pragma once

#include "collision/hand/tracking/hand_form.h"
#include "collision/hand/tracking/pose_history.h"

typedef struct {
    // In tracking space, so the rig's motion is no throw.
    hand_form form;
    vec3 velocity, spin;  // Of the wrist, smoothed.
    float pace;           // Its speed, which drops at once when it stops.
    pose_history history; // Of the middle of the palm, since tracking was last lost.

    bool has_radii; // The client has sent its own.
} tracker;

// Takes in a tracked hand. `continuous` says that the last input had it too.
void tracker_read(tracker *tracker, const hand_input *input, hand_side side, bool continuous,
                  float dt);

// The hand in scene space, no farther than `reach` from the resolved head.
void tracker_target(const tracker *tracker, pose rig_frame, vec3 head, float reach,
                    hand_form *target);

// Finds wrong frames from the device of a hand that holds something. The hand goes where they say,
// as it must after a gap in tracking, but they push, jolt and throw nothing. It is made of 32-bit
// numbers alone.
typedef struct {
    vec3 velocity;  // Of the wrist from one frame to the next, with no smoothing.
    uint32_t leaps; // Frames in a row in which that changed by more than an arm can manage.
} outlier_filter;

// A bare hand whose joints are all at one point has no fingers to tell closed from open by.
bool tracker_is_blank(const hand_input *input);

// As tracker_read, for a hand that the last input had too.
void tracker_read_filtered(outlier_filter *filter, tracker *tracker, const hand_input *input,
                           hand_side side, float dt);
