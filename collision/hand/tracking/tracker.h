// A hand as its device reports it, made safe to use: posed if it is a controller, and within human
// proportions whatever the client sent.
#pragma once

#include "collision/hand/proxy/proxy.h"
#include "collision/hand/tracking/pose_history.h"

typedef struct {
    // In tracking space, so the rig's motion is no throw.
    hand_form form;
    vec3 velocity, spin; // Of the wrist, smoothed.
    float pace;          // Its speed, which drops at once when it stops.
    trail path;          // Of the middle of the palm, since tracking was last lost.

    bool has_radii; // The client has sent its own.
} tracker;

// Takes in a tracked hand. `continuous` says that the last input had it too.
void tracker_read(tracker *hand, const hand_input *input, hand_side side, bool continuous,
                  float dt);

// The hand in scene space, no farther than `reach` from the resolved head.
hand_form tracker_target(const tracker *hand, pose rig_frame, vec3 head, float reach);
