// A user who carries something about, for the stories of snags and cages. Their hands stay where
// they are in tracking space while they walk, turn and teleport.
#pragma once

#include "tests/world/stories.h"

// Each has an upright handle at its origin.
typedef enum {
    TOOL_WRENCH, // 25 cm across.
    TOOL_MUG,
    TOOL_POLE,  // 1.8 m across, with a second handle.
    TOOL_SPEAR, // 1.5 m ahead.
    TOOL_CRATE,
    TOOL_BOARD, // Wider than a doorway, with a second handle.
    TOOL_TRAY,  // The next object lies on it.
    TOOL_KINDS,
} tool_kind;

typedef enum { BY_CONTROLLER, BY_BARE_HAND, BY_TWO_CONTROLLERS, GRIP_KINDS } grip_kind;

typedef struct {
    play *game;
    actor *user;
    pose wrists[HAND_SIDES]; // In tracking space.
    vec3 in_wrist;           // Object 1's origin, as the right hand took it.
} porter;

// Adds a tool, with its handle at a point.
void porter_add_tool(scene_builder *builder, tool_kind kind, vec3 handle);

// Starts a story at 30 to 120 Hz, by the seed, and takes object 1 at a point. A second hand takes
// it 0.3 m to the left.
porter porter_start(scene_builder builder, int seed, grip_kind grip, vec3 handle);

void porter_step(porter *who);
void porter_wait(porter *who, float seconds);

// Goes straight for a point, by stick or on foot, for as long as that takes with nothing in the
// way.
void porter_walk(porter *who, vec3 to, float speed, bool on_foot);

// Each takes one step, with no `seconds`.
void porter_teleport(porter *who, vec3 feet);
void porter_turn(porter *who, float angle, float seconds);

// Moves the hands as one, and turns them about the right wrist, in tracking space.
void porter_move_hands(porter *who, vec3 motion, quat turn, float seconds);

// For some frames the right hand is reported at 0,0,0, or each time anywhere within `scatter` of
// where it is.
void porter_glitch(porter *who, int frames, float scatter);

// How far object 1 is from where the tracked right hand would have it.
float porter_lag(const porter *who);

int porter_releases(const porter *who);
