// Outstretched fingers give way to a surface that does not: they straighten, and bend back at the
// knuckles, so that the palm can come down. A finger that is poked straight in, or curled under,
// stays stiff.
//
// The surface is taken as the plane of one kept contact. A finger that was lifted for nothing, such
// as one beyond a table's edge, goes back when the fingers next bend (finger.h).
#pragma once

#include "collision/hand/proxy/finger.h"

// The touching link of a finger that would be deepest in such a surface were the palm at `palm`, or
// -1. Besides the static scene, fingers give way to broad objects; to those that they could push,
// only with `on_pushable`.
int flatten_pressed_link(const proxy *proxy, const collision_world *collision, pose palm,
                         bool on_pushable);

typedef struct {
    uint32_t lifted; // Bit f: finger f was touching, and will be again...
    float shortfall; // ...once the palm is this far from its target, along the normal.
} flattening;

// Lifts the fingers as far as the palm needs to go toward `palm`, against that contact's plane.
flattening flatten_fingers(proxy *proxy, const link_obstacles *obstacles, const mesh_hit *plane,
                           pose palm);

// How much nearer to that plane the palm could come if the fingers gave way altogether.
float flatten_reserve(const hand_form *form, const mesh_hit *plane);

// A thumb that stands up from an upturned hand would tip off a book. Returns whether the thumb of
// `target` does, with some object over it or around it.
bool flatten_thumb_is_covered(const hand_form *now, const query_set *near, const hand_form *target);

// Sets the thumb in `shape` to that of `now`, laid level beside the palm.
void flatten_thumb(const hand_form *now, vec3 shape[HAND_JOINTS]);
