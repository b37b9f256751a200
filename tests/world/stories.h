// Settings and gestures that the stories share.
#pragma once

#include "tests/support/play.h"

#define TABLE_TOP 0.9F
#define GRIP_CURL 0.75F

enum { PACES = 12 };

// Starts a story with one user, at one of the combinations of step time and speed.
play *story_at_pace(scene_builder builder, int pace, actor **user, float *speed);

// A floor, and a wall of no thickness 1 m from the spawn toward the level unit vector `way`.
scene_builder story_wall(vec3 way);

// The level unit vector at this angle from -Z, counter-clockwise seen from above.
vec3 story_heading(float angle);

// Moves the tracked head evenly, in tracking space.
void story_move_head(play *game, actor *user, vec3 to, float seconds);

// Asks for a teleport, and waits.
void story_teleport(play *game, actor *user, vec3 feet, float pause);

// A floor, and a table in front of the spawn whose top spans z from -0.3 to -1.1.
scene_builder story_table(void);

// Stands a bottle on the table at (x, z), and returns its id.
uint32_t story_bottle(scene_builder *builder, float x, float z, float radius);

// The wrist of a hand held as for a handshake, thumb up, with an upright thing at `middle` in its
// grip: a right hand from the right of it, a left hand from the left.
pose story_grip_around(hand_side side, vec3 middle);

// Makes an open hand appear beside the grip around `middle`, and brings it in.
void story_approach(play *game, actor *user, hand_side side, vec3 middle);

// Makes a controller appear with its grip at `grip`, and squeezes it.
acted_hand *story_squeeze(play *game, actor *user, hand_side side, vec3 grip);

// Approaches, closes, and checks that the hand holds `object`.
void story_take(play *game, actor *user, hand_side side, vec3 middle, uint32_t object);
