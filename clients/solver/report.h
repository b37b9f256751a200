// What the SDK is told of a prediction, as MessagePack in world space. docs/packed-protocol.md
// lists the keys.
#pragma once

#include "clients/solver/predictor.h"
#include "proto/plain/writer.h"

// A list of two: the user, and the objects in their hands, as a plain `state`; then what a state
// has no keys for.
void report_view(byte_buffer *out, const predictor *predictor);

// The nearest thing along a unit direction, but for what the user holds. An empty map for none.
void report_ray(byte_buffer *out, predictor *predictor, const double from[3], vec3 direction,
                float range);

// What would come of a teleport now, but for the wait between two.
void report_teleport(byte_buffer *out, predictor *predictor, const double to[3]);

// For other reports. The points are in scene space, and become one flat list.
void report_points(map_writer *map, const char *key, const baked_scene *baked, const vec3 *points,
                   size_t count);
void report_contact(map_writer *map, const collision_world *collision, const contact *met);
