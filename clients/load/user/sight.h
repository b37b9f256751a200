// What a simulated user knows: only what the protocol tells a client.
//
// Positions are world space less any fixed offset, so scene space serves as well.
#pragma once

#include <stddef.h>

#include "collision/view.h"

typedef struct {
    uint32_t id;
    bool loose;    // Not on a joint, so it can be carried off.
    vec3 min, max; // Its bounds, in its own frame.
    object_view view;
} sight_object;

typedef struct {
    rig_view rig;
    vec3 feet;
    uint32_t holding[HAND_SIDES]; // An object id, or 0.
    const sight_object *objects;  // Always the same ones, in the same order.
    size_t object_count;
} sight;
