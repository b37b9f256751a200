// The state of a proxy, which is the resolved hand, and what it touches. proxy.h moves it.
#pragma once

#include "collision/hand/tracking/hand_form.h"

enum { PROXY_MAX_IGNORED = 4, PROXY_MAX_BEARINGS = 8 };

#define FACING_UP 0.6F  // The least upward part of the normal of a palm that things lie on...
#define BEARING_UP 0.5F // ...and of a contact that bears one.

// In the frame of the object that was touched, or (0) of the scene.
typedef struct {
    object_slot object;
    uint32_t triangle;
    vec3 point, normal;
} kept_contact;

typedef struct proxy {
    hand_form form;
    uint32_t touching; // Bit j: contacts[j] is set.
    kept_contact contacts[HAND_JOINTS];
    uint32_t blocked; // Bit f: something kept finger f from its tracked shape.

    // Parts of a carried object that rested on something, in the palm's frame.
    capsule bearings[PROXY_MAX_BEARINGS];
    int bearing_count;

    // For the keep-contact rule, as of the last real test.
    bool pressing;
    int pressed_link;              // Its target lay deepest behind its contact plane.
    vec3 tested[1 + HAND_FINGERS]; // The tracked palm's middle, and from there to each finger's.
    int tested_frames;             // That the fingers' are the mean of.
    uint32_t neighbours;           // A query_set_stamp.
    bool supple;                   // The fingers may be able to give way further (flatten.h).
    bool stalled; // They have held the palm back, and no neighbour has moved since.

    object_slot ignored[PROXY_MAX_IGNORED]; // Objects that overtook the hand, until they are clear.

    // For what lies on the hand (palm_support.h).
    float noise;         // For dead_zone.h, while it bears anything.
    bool has_riders;     // Objects ride on it (riders.h).
    bool restarted;      // In this step, and its riders have yet to follow.
    carrier_ref carrier; // Its number, in a step in which it may have any; or 0.
} proxy;

typedef struct {
    grid_cache statics;
    uint64_t links_kept, links_tested; // Steps of links near something, by how they were settled.
} proxy_cache;

// Whether the object, or (0) the scene, is a rider of the hand.
static inline bool proxy_carries(const proxy *proxy, const collision_world *collision,
                                 object_slot slot) {
    return proxy->has_riders && slot && object_rides_on(collision, slot, proxy->carrier);
}

// A kept contact in scene space.
INLINE_IF_NATIVE contact proxy_contact(const proxy *proxy, const collision_world *collision,
                                       int link) {
    const kept_contact *kept = &proxy->contacts[link];
    pose frame = object_frame(collision, kept->object);
    return (contact){{.point = pose_apply(frame, kept->point),
                      .normal = quat_rotate(frame.rotation, kept->normal),
                      .triangle = kept->triangle},
                     kept->object};
}

// The links, as bits, that touch an object.
INLINE_IF_NATIVE uint32_t proxy_links_on(const proxy *proxy, object_slot slot) {
    uint32_t links = 0;
    for (uint32_t left = slot ? proxy->touching : 0; left; left &= left - 1)
        links |= proxy->contacts[__builtin_ctz(left)].object == slot ? left & -left : 0;
    return links;
}

INLINE_IF_NATIVE bool proxy_ignores(const proxy *proxy, object_slot slot) {
    for (int i = 0; i < PROXY_MAX_IGNORED; i++)
        if (proxy->ignored[i] == slot)
            return true;
    return false;
}

INLINE_IF_NATIVE bool proxy_faces_up(const proxy *proxy, hand_side side) {
    vec3 out = {0, side == HAND_LEFT ? 1.0F : -1.0F, 0};
    return quat_rotate(proxy->form.palm.rotation, out).y > FACING_UP;
}

// The links, as bits, that touch a loose object from below.
INLINE_IF_NATIVE uint32_t proxy_bearing_links(const proxy *proxy,
                                              const collision_world *collision) {
    uint32_t links = 0;
    for (uint32_t left = proxy->touching; left; left &= left - 1) {
        int link = __builtin_ctz(left);
        object_slot slot = proxy->contacts[link].object;
        if (slot && object_is_free(object_at(collision, assembly_body(collision, slot))) &&
            proxy_contact(proxy, collision, link).hit.normal.y < -BEARING_UP)
            links |= 1U << link;
    }
    return links;
}
