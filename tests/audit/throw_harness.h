// Loose objects with no user: they are thrown and dropped, and checked after every step against the
// authored triangles of the scene and of one another, in double precision.
#pragma once

#include "tests/audit/audit_scene.h"
#include "tests/support/random.h"
#include "world/objects.h"

typedef struct {
    audit_scene audited;
    solid *shapes; // For each object mesh.
    pose *checked; // For each object, where it last was.
    world_objects objects;
    random_source random;
    float dt;

    int throws, steps;
    int crossings; // Steps after which an object cut something, or had leapt a static surface.
    int restless;  // Times that something was still awake after HARNESS_PATIENCE.
    int returns;   // Of objects that left the world.
    double waited, longest_wait; // For everything to sleep, in simulated seconds.
    double work, longest_work;   // Of the simulation's steps, in seconds of processor time.
} throw_harness;

#define HARNESS_PATIENCE 30.0

// Takes over the description. Steps last 1/60 s until `dt` is changed.
throw_harness *harness_open(scene_description *description);
void harness_close(throw_harness *harness);

// Positions are in world space. Returns false, and does nothing, if the object has no room there.
bool harness_launch(throw_harness *harness, uint32_t object, pose from, vec3 velocity, vec3 spin);
pose harness_pose(const throw_harness *harness, uint32_t object);

void harness_step(throw_harness *harness);

// Steps until everything sleeps, and returns how long that took.
double harness_settle(throw_harness *harness);

// Throws the objects in turn from around `from`, every way, at 2 to 20 m/s and at several rates.
// Each lies where it fell until its next turn.
void harness_throw(throw_harness *harness, vec3 from, int count);

// Lets all the objects fall on one another, from a column over `base`.
void harness_heap(throw_harness *harness, vec3 base);

// Prints the figures so far on one line, and starts them again. Returns the number of faults.
int harness_report(throw_harness *harness, const char *title);

// The processor time that this thread has used.
double harness_clock(void);
