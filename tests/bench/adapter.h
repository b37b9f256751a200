// Makes a peer of a C++ class that has its functions as members.
#pragma once

#include "tests/bench/peer.h"

template <typename stage> constexpr peer peer_of(const char *name) {
    return {name,
            [](const vec3 *corners, size_t triangles, const walk_settings *walk) -> void * {
                return new stage(corners, triangles, *walk);
            },
            [](void *self) { delete static_cast<stage *>(self); },
            [](void *self, vec3 feet) { static_cast<stage *>(self)->place(feet); },
            [](void *self, const walk_input *inputs, size_t count) {
                return static_cast<stage *>(self)->walk(inputs, count);
            },
            [](void *self, const sphere_sweep *spheres, size_t count) {
                size_t hits = 0;
                for (size_t i = 0; i < count; i++)
                    hits += static_cast<stage *>(self)->sweep(spheres[i]);
                return hits;
            }};
}
