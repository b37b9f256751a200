// What a simulated user knows: only what the protocol tells a client.
//
// Positions are world space less any fixed offset, so scene space serves as well.
#pragma once

#include <stddef.h>

#include "collision/view.h"

// The anchor and the axis are in the object's own frame.
typedef struct {
    bool slides, locked;
    vec3 anchor, axis;
    float min, max; // Radians or metres; for an animation, seconds.
    float pitch;    // Metres a turn.
    bool comes_out, animated;
    bool hands_off; // It is powered, or takes a tool.
} known_joint;

typedef struct {
    char *name;
    vec3 position;
    float radius;
    const bool *accepts; // For each of the view's objects, or NULL for all the loose ones.
    object_id parent;    // What carries it...
    vec3 in_parent;      // ...and where, in that object's frame.
} known_socket;

typedef struct {
    object_id id;
    bool loose;        // Not on a joint, so it can be carried off.
    vec3 min, max;     // Its bounds, in its own frame.
    known_joint joint; // Unless it is loose.
    object_id parent;  // In the scene.
    float mass;        // 0 if the scene gives none.
    object_view view;
} known_object;

typedef struct {
    rig_view rig;
    vec3 feet;
    object_id holding[HAND_SIDES];
    const known_object *objects; // Always the same ones, in the same order.
    const known_socket *sockets; // An object's `view.socket` counts these from 1.
    size_t object_count, socket_count;
} bot_view;

static inline vec3 vec_from_doubles(const double numbers[3]) {
    return (vec3){(float)numbers[0], (float)numbers[1], (float)numbers[2]};
}

// Half of how far a box of this size extends along a direction of its own frame.
static inline float half_extent(vec3 size, vec3 way) {
    return (abs_f(way.x) * size.x + abs_f(way.y) * size.y + abs_f(way.z) * size.z) / 2;
}

static inline bool known_socket_accepts(const known_socket *socket, size_t object) {
    return !socket->accepts || socket->accepts[object];
}
