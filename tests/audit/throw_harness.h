// Loose objects with no user: they are thrown and dropped, and checked after every step against the
// authored triangles of the scene and of one another, in double precision.
#pragma once

#include "tests/audit/audit_scene.h"
#include "tests/support/random.h"
#include "world/objects.h"

typedef struct {
    site place;
    solid *shapes; // For each object mesh.
    pose *checked; // For each object, where it last was.
    contents things;
    random_source random;
    float dt;

    int throws, steps;
    int crossings; // Steps after which an object cut something, or had leapt a static surface.
    int restless;  // Times that something was still awake after YARD_PATIENCE.
    int returns;   // Of objects that left the world.
    double waited, longest_wait; // For everything to sleep, in simulated seconds.
    double work, longest_work;   // Of the simulation's steps, in seconds of processor time.
} yard;

#define YARD_PATIENCE 30.0

// Takes over the description. Steps last 1/60 s until `dt` is changed.
yard *yard_open(scene_description *description);
void yard_close(yard *ground);

// Positions are in world space. Returns false, and does nothing, if the object has no room there.
bool yard_launch(yard *ground, uint32_t object, pose from, vec3 velocity, vec3 spin);
pose yard_pose(const yard *ground, uint32_t object);

void yard_step(yard *ground);

// Steps until everything sleeps, and returns how long that took.
double yard_settle(yard *ground);

// Throws the objects in turn from around `from`, every way, at 2 to 20 m/s and at several rates.
// Each lies where it fell until its next turn.
void yard_throw(yard *ground, vec3 from, int count);

// Lets all the objects fall on one another, from a column over `base`.
void yard_heap(yard *ground, vec3 base);

// Prints the figures so far on one line, and starts them again. Returns the number of faults.
int yard_report(yard *ground, const char *title);

// The processor time that this thread has used.
double yard_clock(void);
