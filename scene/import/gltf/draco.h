// Draco-compressed meshes. The library is C++ only, and this is its whole interface to C.
#pragma once

#include "base/failure.h"
#include "scene/description.h"

typedef struct {
    const unsigned char *bytes;
    size_t size;
    uint32_t attribute; // The unique id of the positions.
    bool normalized;    // Whether integer positions stand for fractions.
    size_t max_triangles;
} draco_request;

typedef enum { DRACO_DECODED, DRACO_TOO_LARGE, DRACO_FAILED } draco_outcome;

// Fills the empty `mesh`, whose arrays the caller frees whatever the outcome. Its indexes are in
// range, but its positions may not be finite. DRACO_FAILED comes with a `cause`.
draco_outcome draco_decode(const draco_request *request, source_mesh *mesh, failure *cause);
