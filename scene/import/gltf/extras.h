// What the extras of a glTF's nodes, meshes and scene say. docs/scene-format.md lists the keys.
//
// Extras are shared with every other tool, so nothing in them is an error: a value that a manifest
// would be refused for gets a remark, and counts as absent.
#pragma once

#include "scene/import/document.h"
#include "scene/import/gltf/extras_warnings.h"
#include "scene/import/model.h"

typedef struct {
    bool object, spawn, socket, zone;
    collider_kind collider; // COLLIDER_UNSET if not given.
    mark details;           // Without `node`, `world` and `shape`. The caller frees it.
} node_extras;

// Our keys on a mesh, for extras_of_node; NULL if it has none. The caller releases them.
json_t *extras_of_mesh(field mesh, remarks *notes);

// The node's own keys win over those of its mesh. Further remarks are then about this node.
node_extras extras_of_node(field node, json_t *mesh, remarks *notes);

void extras_of_scene(field scene, markings *result, remarks *notes);
