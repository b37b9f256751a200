// What becomes of a user when layers of the scene are switched. The server and a predictor both do
// this, between two steps.
#pragma once

#include "collision/geometry/layers.h"
#include "collision/serialize.h"

// The `changed` layers have just gone or come. It empties the user's caches, and leaves the state
// of a user who is far from them as it is. Nothing that came is in the body's way.
void scene_change_notice(user_context user, layer_set changed);

// Whether these triangles cut the hand, or run between it and the head.
bool scene_change_cuts_hand(const user_state *user, hand_side side, const mesh_bvh *triangles);

static inline void scene_change_serialize(serial_stream *stream, layer_set *off) {
    uint32_t halves[2] = {(uint32_t)*off, (uint32_t)(*off >> 32)};
    serialize_count(stream, &halves[0], UINT32_MAX);
    serialize_count(stream, &halves[1], UINT32_MAX);
    *off = (layer_set)halves[1] << 32 | halves[0];
}
