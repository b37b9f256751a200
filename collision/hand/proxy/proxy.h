// The resolved hand: a proxy that moves from its last legal pose toward the tracked one.
//
// First, fingers that are pressed on a firm surface give way (flatten.h). Then the palm moves as a
// rigid body with the fingers as they are, and each finger bends (finger.h). A link casts its
// motion as a ray of its own thickness and keeps the contact that it finds.
//
// The keep-contact rule: a hand that touched last time and still approaches stays where it is, with
// no test. Sliding, leaving, and neighbours that came or moved get the real test.
#pragma once

#include "collision/hand/proxy/state.h"

// What a proxy has in its grasp.
typedef struct {
    object_slot object; // Or 0.
    object_slot part;   // Of that, which the fingers are on.
    object_slot passed; // What it is a tool on, and so passes through; or 0.
    bool carried;       // It moves with this palm, rather than with the other hand.
    pose in_palm;
    const hand_form *follower; // The other hand, if that is on what this one carries.
    uint32_t still_fingers;    // Bit f: finger f stays as it is while it touches the object...
    uint32_t wrapping_fingers; // ...or, with this bit too, while its tip does.
    bool fixed_fingers;        // None of them is to move over the object in this step.
} proxy_load;

// Starts the hand afresh by a sweep from the head, or from the body (`fallback`) where the head has
// no space for it, so that it never appears behind a wall.
void proxy_restart(proxy *proxy, proxy_cache *cache, const collision_world *collision,
                   const hand_form *target, vec3 head, vec3 fallback);

// Moves the hand toward `target`, and with it an object that it carries, or its riders.
void proxy_step(proxy *proxy, proxy_cache *cache, const collision_world *collision,
                const hand_form *target, const proxy_load *load);
