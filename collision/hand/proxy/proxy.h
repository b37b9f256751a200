// The resolved hand: a proxy that moves from its last legal pose toward the tracked one.
//
// It has 25 links. Link j is the capsule from the parent of joint j to joint j, with that joint's
// radius; the wrist's link is a ball. First fingers that are pressed on a firm surface give way
// (flatten.h). Then the palm moves as a rigid body with the fingers as they are, and each finger
// bends (finger.h). A link casts its motion as a ray of its own thickness and keeps the contact
// that it finds.
//
// The keep-contact rule: a hand that touched last time and still approaches stays where it is, with
// no test. Sliding, leaving, and neighbours that came or moved get the real test.
#pragma once

#include "collision/geometry/collision_world.h"
#include "collision/hand/tracking/skeleton.h"

enum { PROXY_MAX_IGNORED = 4, PROXY_MAX_BEARINGS = 8 };

// A hand as a palm and the joints around it.
typedef struct {
    pose palm;
    vec3 shape[HAND_JOINTS]; // In the palm's frame.
    float radii[HAND_JOINTS];
} hand_form;

// In the frame of the object that was touched, or (0) of the scene.
typedef struct {
    object_slot object;
    uint32_t triangle;
    vec3 point, normal;
} kept_contact;

typedef struct {
    hand_form form;
    uint32_t touching; // Bit j: contacts[j] is set.
    kept_contact contacts[HAND_JOINTS];
    uint32_t blocked; // Bit f: something kept finger f from its tracked shape.

    // Parts of a carried object that rested on something, in the palm's frame.
    capsule bearings[PROXY_MAX_BEARINGS];
    int bearing_count;

    // For the keep-contact rule, as of the last real test.
    bool pressing;
    int pressed_link; // Its target lay deepest behind its contact plane.
    vec3 tested[1 +
                HAND_FINGERS]; // The middle of the tracked palm, and from there to each finger's.
    int tested_frames;         // That the fingers' are the mean of.
    uint32_t neighbours;       // A query_set_stamp.
    bool supple;               // The fingers could give way further (flatten.h).
    bool stalled;              // They have held the palm back, and no neighbour has moved since.

    object_slot ignored[PROXY_MAX_IGNORED]; // Objects that overtook the hand, until they are clear.

    // For what lies on the hand (palm.h).
    float noise;         // For steady.h, while it bears anything.
    bool laden;          // It has passengers.
    bool restarted;      // In this step, and they have yet to follow.
    carrier_ref carrier; // Its number, in a step in which it may have any; or 0.
} proxy;

typedef struct {
    grid_cache statics;
    uint64_t links_kept, links_tested; // Steps of links near something, by how they were settled.
} proxy_cache;

// What a proxy has in its grasp.
typedef struct {
    object_slot object; // Or 0.
    bool carried;       // It moves with this palm, rather than with the other hand.
    pose in_palm;
    const hand_form *rider;    // The other hand, if that is on what this one carries.
    uint32_t still_fingers;    // Bit f: finger f stays as it is while it touches the object...
    uint32_t wrapping_fingers; // ...or, with this bit too, while its tip does.
    bool fixed_fingers;        // None of them is to move over the object in this step.
    bool soft_fingers;         // They give way to any object, as they do to a table.
} proxy_load;

INLINE_IF_NATIVE capsule form_link(const hand_form *form, int joint) {
    return (capsule){pose_apply(form->palm, form->shape[skeleton_parent(joint)]),
                     pose_apply(form->palm, form->shape[joint]), form->radii[joint]};
}

static inline void form_links(const hand_form *form, capsule links[HAND_JOINTS]) {
    for (int link = 0; link < HAND_JOINTS; link++)
        links[link] = form_link(form, link);
}

// In the palm's frame. It is the mean of nine joints, so it has a third of their noise.
INLINE_IF_NATIVE vec3 form_palm_middle(const hand_form *form) {
    vec3 sum = form->shape[0];
    for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++) {
        int root = skeleton_root(finger);
        sum = vec_add(sum, vec_add(form->shape[root], form->shape[root + 1]));
    }
    return vec_scale(sum, 1.0F / 9);
}

// The links of a finger that bend, as bits.
static inline uint32_t finger_links(int finger) {
    return 7U << (skeleton_tip(finger) - 2);
}

// Whether any link comes within `gap` of an object.
bool form_is_within(const hand_form *form, collision_world all, object_slot slot, float gap);

// A kept contact in scene space.
contact proxy_contact(const proxy *hand, collision_world all, int link);

// The links, as bits, that touch an object.
uint32_t proxy_links_on(const proxy *hand, object_slot slot);

bool proxy_ignores(const proxy *hand, object_slot slot);

// Whether the object, or (0) the scene, is a passenger of the hand.
static inline bool proxy_carries(const proxy *hand, collision_world all, object_slot slot) {
    return hand->laden && slot && object_rides_on(all, slot, hand->carrier);
}

bool proxy_faces_up(const proxy *hand, hand_side side);

// The links, as bits, that touch a loose object from below.
uint32_t proxy_bearing_links(const proxy *hand, collision_world all);

// Starts the hand afresh by a sweep from the head, or from the body (`fallback`) where the head has
// no room for it, so that it never appears behind a wall. It passes through the object `except`.
void proxy_restart(proxy *hand, proxy_cache *cache, collision_world all, const hand_form *target,
                   vec3 head, vec3 fallback, object_slot except);

// Moves the hand toward `target`, and with it an object that it carries, or its passengers.
void proxy_step(proxy *hand, proxy_cache *cache, collision_world all, const hand_form *target,
                const proxy_load *load);
