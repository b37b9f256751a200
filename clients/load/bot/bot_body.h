// A simulated user's real body, as a headset would track it: a head and two hands that move toward
// where they are wanted at human speeds, and are never quite still. All in tracking space.
#pragma once

#include "clients/load/bot/rng.h"
#include "collision/input.h"

typedef struct {
    pose wrist;
    float curl; // Of every finger; see skeleton_pose. On a controller, the squeeze.
    vec3 swing; // If not zero in a wanted hand, it goes at this velocity and not to `wrist`.
    bool controller;
} body_hand;

typedef struct {
    float facing; // A heading.
    float pitch;  // Of the head; negative looks down.
    float height; // Of the head.
    float lean;   // How far the head is ahead of where the user stands.
    body_hand hands[HAND_SIDES];
} body_posture;

typedef struct {
    float stature; // The head's height when standing.
    float stride;  // The phase of the gait.
    float glance;  // The phase of looking about.
    body_posture posture;
} bot_body;

void bot_body_start(bot_body *body, rng *rng);

// The frame of the chest: under the head, upright, and facing the way that the user does.
pose bot_body_chest(const bot_body *body);

// Standing upright as now facing, with relaxed hands that swing with the gait.
body_posture bot_body_at_ease(const bot_body *body);

// Moves toward `wanted` for `dt` seconds, while walking at `pace` metres a second.
void bot_body_move(bot_body *body, const body_posture *wanted, float pace, float dt);

bool bot_body_hand_arrived(const bot_body *body, const body_posture *wanted, hand_side side);

// Fills in the head and hands of `input`, with tracking noise.
void bot_body_track(const bot_body *body, rng *rng, user_input *input);
