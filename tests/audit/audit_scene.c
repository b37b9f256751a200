#include "tests/audit/audit_scene.h"

#include <string.h>

#include "tests/audit/must.h"

static void *copy_of(const void *items, size_t bytes) {
    void *copy = must(malloc(bytes + 1));
    return bytes > 0 ? memcpy(copy, items, bytes) : copy;
}

static void free_shapes(list *shapes) {
    for (size_t i = 0; i < shapes->count; i++)
        solid_free((solid *)shapes->items + i);
    list_free(shapes);
}

bool audit_scene_open(audit_scene *audited, scene_description *description, failure *error) {
    // Baking drops the triangles, and only then is the origin known.
    source_mesh kept = description->geometry;
    kept.vertices = copy_of(kept.vertices, kept.vertex_count * sizeof *kept.vertices);
    kept.triangles = copy_of(kept.triangles, kept.triangle_count * sizeof *kept.triangles);
    list shapes = LIST_OF(solid);
    for (size_t i = 0; i < description->object_mesh_count; i++)
        *(solid *)must(list_add(&shapes, 1)) = solid_of_mesh(&description->object_meshes[i]);
    scene *scene = scene_bake(description, error);
    if (scene) {
        scene_description authored = scene->description;
        authored.geometry = kept;
        *audited = (audit_scene){scene, scene->baked, solid_build(&authored, scene->origin, false),
                                 solid_build(&authored, scene->origin, true), shapes};
    } else {
        free_shapes(&shapes);
    }
    free(kept.vertices);
    free(kept.triangles);
    return scene;
}

bool audit_scene_load(audit_scene *audited, const char *path, failure *error) {
    scene_description description;
    return scene_import(path, &description, error) &&
           audit_scene_open(audited, &description, error);
}

void audit_scene_close(audit_scene *audited) {
    scene_free(audited->loaded);
    solid_free(&audited->for_bodies);
    solid_free(&audited->for_heads);
    free_shapes(&audited->shapes);
}
