// Settings and gestures that the stories about hands share.
#pragma once

#include "tests/support/play.h"

#define TABLE_TOP 0.9F
#define GRIP_CURL 0.75F

// A floor, and a table in front of the spawn whose top spans z from -0.3 to -1.1.
sketch story_table(void);

// Stands a bottle on the table at (x, z), and returns its id.
uint32_t story_bottle(sketch *plan, float x, float z, float radius);

// The wrist of a hand held as for a handshake, thumb up, with an upright thing at `middle` in its
// grip: a right hand from the right of it, a left hand from the left.
pose story_grip_around(hand_side side, vec3 middle);

// Makes an open hand appear beside the grip around `middle`, and brings it in.
void story_approach(play *game, actor *user, hand_side side, vec3 middle);

// Approaches, closes, and checks that the hand holds `object`.
void story_take(play *game, actor *user, hand_side side, vec3 middle, uint32_t object);
