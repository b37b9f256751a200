// What a user's devices report for one step. Poses and joints are in the user's tracking space.
//
// Whoever fills one in makes sure that every number is finite and that no coordinate in tracking
// space exceeds INPUT_MAX_COORDINATE. The step itself normalises rotations and clamps the rest.
#pragma once

#include <stdint.h>

#include "collision/geometry/vec.h"
#include "collision/ids.h"

#define INPUT_MAX_COORDINATE 1e6F
#define INPUT_MIN_DT (1.0F / 240)
#define INPUT_MAX_DT 0.1F

// The WebXR joints: wrist 0, thumb 1-4, index 5-9, middle 10-14, ring 15-19, little 20-24.
enum { HAND_JOINTS = 25 };

typedef enum { HAND_LEFT, HAND_RIGHT, HAND_SIDES } hand_side;

typedef enum { HAND_UNTRACKED, HAND_BARE, HAND_CONTROLLER } hand_source;

typedef struct {
    hand_source source;

    // HAND_BARE
    bool has_radii; // Without them, the last ones stand.
    vec3 joints[HAND_JOINTS];
    float radii[HAND_JOINTS];

    // HAND_CONTROLLER
    pose grip;              // WebXR's grip space.
    float squeeze, trigger; // 0 to 1.
} hand_input;

typedef struct {
    uint32_t seq;
    float dt;
    pose head;
    bool has_yaw, has_teleport, has_epoch;
    bool recenter;
    bool restate; // The client predicts, and asks for the whole state. No step reads this.
    bool stays;   // Set only by a predictor that lacks the scene here: the body does not move.
    float yaw;
    float move_x, move_z; // World metres a second.
    double teleport[3];   // World space, where the feet go.
    uint32_t epoch;
    bool has_tick;
    uint32_t tick; // The low bits of the room's tick that it was predicted for. No step reads this,
    int32_t lead;  // nor by how many ticks that is ahead of the last state that the client had,
    int32_t margin; // nor by how many it came early.
    hand_input hands[HAND_SIDES];
} user_input;
