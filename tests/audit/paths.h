// Where a person could walk from a given place, worked out from the authored triangles alone.
//
// The person is 2.5 cm wider than the scene's body all round, takes the same steps and nearly the
// same slopes, and keeps both feet on the ground, so every path is one that a walker has to manage.
#pragma once

#include "tests/audit/audit_scene.h"

#define PATHS_EYE_HEIGHT 1.7F

typedef struct {
    vec3 feet;
    size_t previous; // On a shortest path from the first spot, which names itself.
} spot;

// A list of up to `most` spots, nearest first, which the caller frees. It is empty if a person
// cannot stand at or beside `start`.
list paths_survey(const audit_scene *audited, vec3 start, size_t most);

size_t paths_nearest(const list *spots, vec3 point);

// The corners of the path between two spots, as a list of vec3 that the caller frees.
list paths_route(const list *spots, size_t from, size_t to);
