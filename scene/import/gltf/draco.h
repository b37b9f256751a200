// Draco-compressed meshes. The library is C++ only, and this is its whole interface to C.
#pragma once

#include "base/failure.h"
#include "scene/description.h"

typedef struct {
    uint32_t id;     // Its unique id.
    bool normalized; // Whether integers stand for fractions.
    float *values;   // Not for the positions: four for each vertex. The caller frees them.
} draco_attribute;

typedef struct {
    const unsigned char *bytes;
    size_t size;
    draco_attribute positions;
    draco_attribute *others; // Such as joints and weights, whose `values` are filled in.
    size_t other_count;
    size_t max_triangles;
} draco_request;

typedef enum { DRACO_DECODED, DRACO_TOO_LARGE, DRACO_FAILED } draco_outcome;

// Fills the empty `mesh`, whose arrays the caller frees whatever the outcome. Its indexes are in
// range, but its positions may not be finite. DRACO_FAILED comes with a `cause`.
draco_outcome draco_decode(const draco_request *request, source_mesh *mesh, failure *cause);
