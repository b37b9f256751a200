// What the extras of a glTF's nodes, meshes and scene say. docs/scene-format.md lists the keys.
//
// Extras are shared with every other tool, so nothing in them is an error: a value that a manifest
// would be refused for gets a remark, and counts as absent.
#pragma once

#include "scene/import/document.h"
#include "scene/import/gltf/extras.h"
#include "scene/import/model.h"

// Warnings about extras. Another tool may put the same key on every node, so each is given once,
// with the first place and a count of the others.
// Zeroed is empty.
typedef struct {
    const char *kind, *name;
    size_t index;

    json_t *by_text; // [first place, count]
    bool out_of_memory;
} remarks;

// Says what the next remarks are about: a "node", "mesh" or "scene". `name` is borrowed, or NULL.
void remarks_turn_to(remarks *all, const char *kind, size_t index, const char *name);

void remarks_add(remarks *all, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Moves them to `warnings`. Returns false if memory ran out at any time.
bool remarks_close(remarks *all, list *warnings);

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
