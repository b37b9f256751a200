// The model hand at any size and with a tracker's noise, for an actor who stands at the spawn.
#pragma once

#include "tests/support/jitter.h"
#include "tests/support/play.h"

typedef struct {
    play *game;
    actor *user;
    hand_side side;
    float size; // 1 is 190 mm.
    jitter noise;
    acted_hand acted;
    vec3 glitch; // Added to the whole hand in the next frame only.
} mime;

// The side, size (140 to 220 mm), rate and kind of noise all go by `run`. One in three has no
// noise.
mime mime_start(scene_builder builder, int run);

// With no noise.
void mime_joints(const mime *acting, vec3 joints[HAND_JOINTS]);

void mime_fill(mime *acting, hand_input *input, float dt);
void mime_step(mime *acting);

// Moves evenly to a wrist position and to one curl for all the fingers.
void mime_reach(mime *acting, vec3 wrist, float curl, float seconds);

// Holds the hand as it is.
void mime_wait(mime *acting, float seconds);

static inline const hand_view *mime_seen(const mime *acting) {
    return &acting->user->seen.hands[acting->side];
}
