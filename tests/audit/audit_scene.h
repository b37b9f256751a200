// A scene under audit: baked as the server has it, and as authored for the checks.
#pragma once

#include "collision/geometry/baked.h"
#include "scene/scene.h"
#include "tests/audit/solid.h"

typedef struct {
    scene *loaded;
    const baked_scene *baked;
    // In scene space. Bodies meet a `box` collider as a box, so its triangles are only for heads.
    solid for_bodies, for_heads;
    list shapes; // Of solid: the objects' meshes.
} audit_scene;

// Takes over the description. Returns false, with `error`, if it cannot be baked.
bool audit_scene_open(audit_scene *audited, scene_description *description, failure *error);

// The same for a scene file, or the built-in workshop for NULL.
bool audit_scene_load(audit_scene *audited, const char *path, failure *error);

void audit_scene_close(audit_scene *audited);

static inline bool audit_scene_has_boxes(const audit_scene *audited) {
    return audited->for_heads.faces.count > audited->for_bodies.faces.count;
}
