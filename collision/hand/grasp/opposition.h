// Which fingers of a hand could keep an object: those that oppose the thumb, the palm or another
// finger across it, and those that are hooked under it. Everything is in the object's frame.
#pragma once

#include "collision/hand/grasp/contacts.h"

typedef struct {
    uint32_t fingers;
    float gaps[HAND_FINGERS]; // For each, its gap and that of what it opposes; negative inside.
} opposition;

// Adds the fingers with a contact, within `range`, that opposes one of the `against` links.
void opposition_of_contacts(opposition *found, const hand_contacts *hand, uint32_t against,
                            float range);

// Adds those that are hooked under a part of the object, such as a handle.
void opposition_of_hooks(opposition *found, const hand_contacts *hand, vec3 up, float range);

// The ray test. Adds those of the `fingers` whose tips have the object between them and the thumb
// or the palm, though either may have sunk into it. The mesh is `size` across at most.
void opposition_of_tips(opposition *found, const hand_contacts *hand, const mesh_bvh *mesh,
                        uint32_t fingers, float range, float size);

// The fingers of a resolved hand that the object has stopped against the thumb or the palm.
uint32_t opposition_of_proxy(const proxy *proxy, object_slot slot);
