// Finds a way with no map: walks straight, and turns away from what stops it.
#pragma once

#include "clients/load/bot/bot_view.h"
#include "clients/load/bot/rng.h"

typedef struct {
    float speed;    // This user's pace, in metres a second.
    float heading;  // Where they are walking, in world space.
    float detour;   // Seconds until they head for their goal again.
    float side;     // Which way they go round things: 1 is left, -1 right.
    unsigned stops; // How often they were stopped since navigation_start.

    // Progress is judged by the inputs that the server has applied, so lag is not taken for a wall.
    uint32_t since_seq;
    bool measuring;
    vec3 since_feet;

    // The inputs of the latest unbroken walk.
    uint32_t first_step, last_step;
    bool pausing;         // To learn where those inputs have led.
    float pause_distance; // From the goal, at the last pause.
} navigation;

// One step's circumstances.
typedef struct {
    const bot_view *view;
    rng *rng;
    uint32_t seq; // Of the input being made.
    float dt;
} navigation_frame;

void navigation_start(navigation *navigation, float heading, uint32_t seq);

// Returns the velocity to ask for.
vec3 navigation_roam(navigation *navigation, const navigation_frame *now);

// A place to walk to: as `near` as that, or within `enough` if something is in the way.
typedef struct {
    vec3 point;
    float near, enough;
} navigation_goal;

// Sets the velocity to ask for. Returns true once the view shows the user at rest at the goal.
bool navigation_seek(navigation *navigation, const navigation_frame *now, navigation_goal goal,
                     vec3 *velocity);
