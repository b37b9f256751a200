// Boxes, and gestures with them, that the stories of loose objects share.
#pragma once

#include <check.h>

#include "tests/world/stories.h"

// Fails with the number of the run, which tells the sizes, the speed and the rate.
#define ASSERT_BETWEEN(value, low, high, run)                                                      \
    props_assert_between(value, low, high, run, #value, __LINE__)
void props_assert_between(double value, double low, double high, int run, const char *name,
                          int line);

// Adds a box whose origin is the middle of its base, and returns its id.
uint32_t props_box(scene_builder *builder, vec3 base, vec3 size);

// Puts the newest object on a joint through its origin.
void props_joint(scene_builder *builder, joint_type type, vec3 axis, double min, double max);

// Starts a story with one user, at the step time that goes with this run.
play *props_start(scene_builder builder, int run);

// Takes the object with a controller in the right hand.
acted_hand *props_take(play *game, uint32_t object, vec3 grip);

// Moves the right hand evenly, with its fingers as they are.
void props_move(play *game, vec3 motion, float speed);

// Lets go, and takes the hand out of tracking.
void props_drop(play *game);

// No two objects that have moved cut each other.
void props_assert_apart(const play *game);

// Whether the object is within 3 mm of the scene or of another.
bool props_is_borne(const play *game, uint32_t object);

// Steps until nothing moves, for at most 15 s, and checks that the objects are apart.
void props_settle(play *game);

vec3 props_position(const play *game, uint32_t object);

// The cosine of its tilt.
float props_upright(const play *game, uint32_t object);

// Whether the object stays asleep through the next `seconds`.
bool props_sleeps(play *game, uint32_t object, float seconds);
