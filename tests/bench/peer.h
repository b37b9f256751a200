// An engine that is measured: Holdfast, or a peer behind an adapter.
#pragma once

#include <stddef.h>

#include "collision/geometry/settings.h"
#include "collision/geometry/vec.h"

#ifdef __cplusplus
extern "C" {
#endif

#define STEP_SECONDS (1.0F / 60)
#define WALKER_HEIGHT 1.8F

// One input of a walk.
typedef struct {
    vec3 stick; // Metres a second.
    pose head;  // In tracking space.
    vec3 sway;  // The head's level velocity, which a peer adds to the stick's.
} walk_input;

typedef struct {
    vec3 from, to;
    float radius;
} sphere_sweep;

// `stage` is what `open` returned: one static mesh, with a walker in it.
typedef struct {
    const char *name;
    void *(*open)(const vec3 *corners, size_t triangles, const walk_settings *walk);
    void (*close)(void *stage);
    // Starts the walker afresh, standing at `feet`.
    void (*place)(void *stage, vec3 feet);
    // Takes the steps, and returns where the feet are then.
    vec3 (*walk)(void *stage, const walk_input *inputs, size_t count);
    // Finds the first contact of each sphere, and returns how many had one.
    size_t (*sweep)(void *stage, const sphere_sweep *spheres, size_t count);
} peer;

extern const peer peer_bullet;
extern const peer peer_jolt __attribute__((weak)); // Its address is NULL in a build without Jolt.

#ifdef __cplusplus
}
#endif
