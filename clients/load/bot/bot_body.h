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
} figure_hand;

typedef struct {
    float facing; // A heading.
    float pitch;  // Of the head; negative looks down.
    float height; // Of the head.
    float lean;   // How far the head is ahead of where the user stands.
    figure_hand hands[HAND_SIDES];
} figure_posture;

typedef struct {
    float stature; // The head's height when standing.
    float stride;  // The phase of the gait.
    float glance;  // The phase of looking about.
    figure_posture posture;
} figure;

void figure_start(figure *body, dice *chance);

// The frame of the chest: under the head, upright, and facing the way that the user does.
pose figure_chest(const figure *body);

// Standing upright as now facing, with relaxed hands that swing with the gait.
figure_posture figure_at_ease(const figure *body);

// Moves toward `wanted` for `dt` seconds, while walking at `pace` metres a second.
void figure_move(figure *body, const figure_posture *wanted, float pace, float dt);

bool figure_hand_arrived(const figure *body, const figure_posture *wanted, hand_side side);

// Fills in the head and hands of `input`, with tracking noise.
void figure_track(const figure *body, dice *chance, user_input *input);
