#include "tests/audit/audit_scene.h"

#include <string.h>

#include "scene/import/import.h"
#include "tests/audit/must.h"

static void *copy_of(const void *items, size_t bytes) {
    void *copy = must(malloc(bytes + 1));
    return bytes > 0 ? memcpy(copy, items, bytes) : copy;
}

bool audit_scene_open(audit_scene *audited, scene_description *description, failure *error) {
    // Baking drops the triangles, and only then is the origin known.
    source_mesh kept = description->geometry;
    kept.vertices = copy_of(kept.vertices, kept.vertex_count * sizeof *kept.vertices);
    kept.triangles = copy_of(kept.triangles, kept.triangle_count * sizeof *kept.triangles);
    scene *scene = scene_bake(description, error);
    if (scene) {
        scene_description authored = scene->description;
        authored.geometry = kept;
        *audited = (audit_scene){scene, scene->baked, solid_build(&authored, scene->origin, false),
                                 solid_build(&authored, scene->origin, true)};
    }
    free(kept.vertices);
    free(kept.triangles);
    return scene;
}

bool audit_scene_load(audit_scene *audited, const char *path, failure *error) {
    scene_description description;
    return import_scene(path ? path : EMBEDDED_WORKSHOP_MANIFEST, path ? NULL : embedded_workshop,
                        &description, error) &&
           audit_scene_open(audited, &description, error);
}

void audit_scene_close(audit_scene *audited) {
    scene_free(audited->loaded);
    solid_free(&audited->for_bodies);
    solid_free(&audited->for_heads);
}
