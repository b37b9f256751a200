// Walks the node tree of a glTF's default scene, and finds where each mesh goes: into the static
// geometry, or into the shape of an object. Reads no buffer but for animations.
#pragma once

#include "scene/import/gltf/extras.h"

typedef struct {
    affine to_owner; // From the node's own space to the file's, or to that of its object's node.
    uint32_t node, mesh;
    uint32_t owner; // Into the annotated objects; MODEL_NONE for scenery.
    node_settings settings;
    size_t copies, triangles; // Of its mesh, and as claimed in each. No copies if it has none.
    bool instanced;
    bool deformed; // By a skin or weights of its own, so it shares its mesh's shape with no other.
    bool hidden;   // By KHR_node_visibility, on it or above it. It then has no copies.
    uint8_t unplayed; // UNPLAYED_ flags.
} tree_node;

typedef struct {
    tree_node *visits; // Parents first. The caller frees them.
    size_t count;
} tree;

// Fills in the empty `tree`, and the annotations of `result`. Each object gets a shape, as yet
// empty. Only the first object with each shape keeps the `copies` of its visits, so only it is
// counted and built.
bool tree_walk(json_field root, buffers *buffers, const model_input *input, tree *tree,
               model *result);
