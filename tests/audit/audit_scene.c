#include "tests/audit/audit_scene.h"

#include <string.h>

#include "scene/import/import.h"
#include "tests/audit/must.h"

static void *copy_of(const void *items, size_t bytes) {
    void *copy = must(malloc(bytes + 1));
    return bytes > 0 ? memcpy(copy, items, bytes) : copy;
}

bool site_open(site *place, scene_description *description, failure *error) {
    // Baking drops the triangles, and only then is the origin known.
    source_mesh kept = description->geometry;
    kept.vertices = copy_of(kept.vertices, kept.vertex_count * sizeof *kept.vertices);
    kept.triangles = copy_of(kept.triangles, kept.triangle_count * sizeof *kept.triangles);
    scene *scene = scene_bake(description, error);
    if (scene) {
        scene_description authored = scene->description;
        authored.geometry = kept;
        *place = (site){scene, scene->baked, solid_build(&authored, scene->origin, false),
                        solid_build(&authored, scene->origin, true)};
    }
    free(kept.vertices);
    free(kept.triangles);
    return scene;
}

bool site_load(site *place, const char *path, failure *error) {
    scene_description description;
    return import_scene(path ? path : EMBEDDED_WORKSHOP_MANIFEST, path ? NULL : embedded_workshop,
                        &description, error) &&
           site_open(place, &description, error);
}

void site_close(site *place) {
    scene_free(place->loaded);
    solid_free(&place->for_bodies);
    solid_free(&place->for_heads);
}
