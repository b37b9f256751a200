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
} site;

// Takes over the description. Returns false, with `error`, if it cannot be baked.
bool site_open(site *place, scene_description *description, failure *error);

// The same for a scene file, or the built-in workshop for NULL.
bool site_load(site *place, const char *path, failure *error);

void site_close(site *place);

static inline bool site_has_boxes(const site *place) {
    return place->for_heads.faces.count > place->for_bodies.faces.count;
}
