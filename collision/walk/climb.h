// Climbing: a body that a ladder holds up, and that hands or the stick move along it.
//
// A hand that has taken hold moves the rig, so that the tracked hand stays where it took hold. The
// stick goes up toward the ladder and down away from it. At the top both follow a way onto the
// floor (ledge.h). What is climbed is the body's ground, and all places here are in that object's
// frame.
#pragma once

#include "collision/input.h"
#include "collision/walk/ledge.h"

typedef enum {
    CLIMB_NONE,
    CLIMB_BY_HAND,
    CLIMB_BY_STICK,
    CLIMB_OVER_LEDGE, // By the stick.
    CLIMB_HELPED_UP,  // Over the ledge, with no more to do for it...
    CLIMB_HELPED_DOWN,
    CLIMB_MODES
} climb_mode;

typedef struct {
    uint32_t held;
    uint32_t seen; // In the last input.
    object_slot object;
    vec3 anchor; // Where the tracked hand is to stay, in that object's frame.
    vec3 last;   // Where it was, in tracking space.
} climb_hand;

// It is made of 32-bit numbers alone. All zero is a user who walks.
typedef struct {
    // The stick as it was when the climb began or ended with it pointing the wrong way. Until that
    // changes, it means down on a ladder, and nothing off one. In scene space.
    vec3 stale_stick;
    float pushed; // Metres that the stick has asked for in vain.
    float wait;   // Seconds until the next search for a way.
    uint32_t mode;

    // Zero without a mode.
    object_slot object;
    vec3 facing;
    uint32_t leader; // A hand_side.
    climb_hand hands[HAND_SIDES];
    ledge_path path;
} climb;

typedef struct {
    climb *climb;
    body *body;
    const body_space *space;
} climber;

// One input of a user who is climbing.
typedef struct {
    pose rig_frame;
    const hand_input *hands; // Both.
    bool jumped;             // The rig has turned or been recentred, which is no motion of theirs.
    vec3 stick;
    float budget; // How far the body may go.
    float dt;
} climb_input;

// Begins each input. Returns the stick as it is to be taken.
vec3 climb_read_stick(climb *climb, vec3 stick, float dt);

// Moves the body. If that ends the climb, the body is yet to land or fall.
void climb_step(climber who, const climb_input *input);

// Follows a walker whom the stick has just asked to go by `asked`, from `from`. It starts a climb
// if they push at a ladder, or have stepped off a floor where one goes down.
void climb_watch(climber who, vec3 from, bool was_grounded, vec3 asked);

// A tracked hand has taken hold of an object, or (0) of the scene, and now leads.
void climb_take(climber who, hand_side side, object_slot object, pose rig_frame,
                const hand_input *input);

// The next step ends the climb if no hand is left.
void climb_let_go(climb *climb, hand_side side);

// Has a body that was put in the air hang on, if there is a ladder at hand.
void climb_resume(climber who);
