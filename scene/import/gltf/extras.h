// What the extras of a glTF's nodes, meshes and scene say. docs/scene-format.md lists the keys.
//
// Extras are shared with every other tool, so nothing in them is an error: a value that a manifest
// would be refused for gets a warning, and counts as absent.
#pragma once

#include "scene/import/document.h"
#include "scene/import/gltf/clips.h"
#include "scene/import/model.h"

// Warnings about extras. Another tool may put the same key on every node, so each is given once,
// with the first place and a count of the others.
// Zeroed is empty.
typedef struct {
    const char *kind, *name;
    size_t index;

    json_t *by_text; // [first place, count]
    bool out_of_memory;
} extras_warnings;

// Says what the next warnings are about: a "node", "mesh" or "scene". `name` is borrowed, or NULL.
void extras_warnings_about(extras_warnings *warnings, const char *kind, size_t index,
                           const char *name);

void extras_warnings_add(extras_warnings *warnings, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// Moves them to `warnings`. Returns false if memory ran out at any time.
bool extras_warnings_close(extras_warnings *all, list *warnings);

// What a node passes down to those below it.
typedef struct {
    part_traits traits;
    uint8_t animation; // An animation_mode.
    uint32_t clip;     // Or CLIPS_ANY.
} node_settings;

typedef struct {
    node_settings settings; // Its own, or else those from above; but for the layer.
    bool has_layer;
    list layers; // Their names. Empty with `has_layer`: it is in none.

    bool object, spawn, socket, zone;
    bool merged;        // It is told to be no object.
    annotation details; // Without `node`, `world` and `owner`.
    source_object given;
    bool has_axis;
    source_mate mate;    // In its own space: its own, or else its owner's.
    clip_choice playing; // With a duration, `given` has a JOINT_ANIMATION.
    bool overruled;      // It has an animation, which gives way to its joint.
} node_extras;

// Our keys on a mesh, for extras_of_node; NULL if it has none. The caller releases them.
json_t *extras_of_mesh(json_field mesh, extras_warnings *warnings);

// The node's own keys win over those of its mesh. Further warnings are then about this node.
node_extras extras_of_node(json_field node, json_t *mesh, node_settings above, const clips *clips,
                           extras_warnings *warnings);
void extras_free(node_extras *extras);

// `settings` are for the scene's top nodes.
void extras_of_scene(json_field scene, file_annotations *result, node_settings *settings,
                     const clips *clips, extras_warnings *warnings);
