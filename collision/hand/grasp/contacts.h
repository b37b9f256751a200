// Where a hand meets one object's mesh. The hand may be a tracked one, and so inside the object.
// Everything is in the object's frame.
#pragma once

#include "collision/hand/proxy/state.h"

// Sets of links have bit j for link j.
#define FINGER_LINKS 0x1CE7380U // Those of the four fingers that bend.
#define JAW_LINKS 0x21085EU     // Those that fingers close against: the thumb's and the palm's.
#define RIGID_LINKS 0x318C63U   // Those that do not bend.

typedef struct {
    vec3 point, normal; // The normal points out of the object, or is zero if there is no telling.
    float gap;          // From the link's skin; negative inside.
} link_contact;

typedef struct {
    vec3 joints[HAND_JOINTS];
    const float *radii;
    uint32_t near; // The links whose contacts are set.
    link_contact contacts[HAND_JOINTS];
} hand_contacts;

// Starts with no contacts, for a hand whose palm is at `palm`.
void contacts_start(hand_contacts *hand, pose palm, const vec3 shape[HAND_JOINTS],
                    const float radii[HAND_JOINTS]);

// Finds those of the `links` that are within `range` of the mesh or go into it.
void contacts_find(hand_contacts *hand, const mesh_bvh *mesh, uint32_t links, float range);

// Whether that would find any.
bool contacts_any(const hand_contacts *hand, const mesh_bvh *mesh, uint32_t links, float range);

// Takes the contacts that a resolved hand has kept, and no joints.
void contacts_of_proxy(hand_contacts *hand, const proxy *proxy, object_slot slot);

// Whether two contacts press toward each other with the object between them. A fist inside a mug
// has opposite normals too, but they face one another.
bool contacts_oppose(const link_contact *a, const link_contact *b, float cosine);
