// Stories in scenes that are written as manifests, of boxes.
#pragma once

#include "tests/support/suite.h"
#include "tests/world/fixtures/props.h"
#include "world/commands.h"

// The keys of a box with this size, whose origin is the middle of its base.
#define BOX(x, y, z, width, height, depth)                                                         \
    "'mesh': 'box.obj', 'position': [" #x ", " #y ", " #z "], 'scale': [" #width ", " #height      \
    ", " #depth "]"

// A bench in front of the spawn, with its top at 0.9 m.
#define BENCH ", {" BOX(0, 0.85, -0.8, 1.6, 0.05, 0.8) "}"

// Starts a story with one user at the origin, on a floor. `scenery` is more entries of `world`,
// each after a comma, and `keys` the rest of the manifest. In both, ' stands for ".
play *plant_start(const char *scenery, const char *keys);

// Saves the world, and goes on in one that is restored from that, with nobody in it.
void plant_restart(play *play);

// Takes a step, and checks what must be true of any world.
void plant_step(play *play);
void plant_wait(play *play, float seconds);

// Squeezes a controller of this user at a point, and returns the object that it then holds.
uint32_t plant_grab(play *play, test_user *user, hand_side side, vec3 point);

// Opens the hand where it is, and takes it out of tracking.
void plant_let_go(play *play, test_hand *hand);

void plant_move(play *play, test_hand *hand, vec3 motion, float seconds);

// Swings a hand, and turns it, about an axis through a point.
void plant_swing(play *play, test_hand *hand, vec3 pivot, vec3 axis, float angle, float seconds);

float plant_value(const play *play, uint32_t object);

// Gives a command that must succeed, and takes a step.
void plant_send(play *play, uint32_t object, double value);

#define ASSERT_NEAR(point, x, y, z, within)                                                        \
    plant_assert_near(point, (vec3){x, y, z}, within, #point, __FILE__, __LINE__)
void plant_assert_near(vec3 point, vec3 wanted, float within, const char *name, const char *file,
                       int line);
