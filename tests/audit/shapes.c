#include "tests/audit/shapes.h"

#include "tests/audit/must.h"

enum { BALL_CUTS = 6 };

void shapes_ball(list *mesh, float radius) {
    static const vec3 AXES[] = {{2, 0, 0}, {0, 2, 0}, {0, 0, 2}};
    size_t first = mesh->count;
    for (int face = 0; face < 6; face++)
        mesh_sheet(mesh, vec_mad((vec3){-1, -1, -1}, AXES[face % 3], face < 3 ? 0 : 1),
                   AXES[(face + 1) % 3], AXES[(face + 2) % 3], BALL_CUTS);
    for (size_t i = 3 * first; i < 3 * mesh->count; i++) {
        vec3 *corner = &((triangle *)mesh->items)[i / 3].corner[i % 3];
        *corner = vec_scale(vec_unit(*corner, *corner), radius);
    }
}

static void add_block(list *mesh, vec3 half) {
    mesh_box(mesh, vec_scale(half, -1), half);
}

void shapes_add_all(scene_builder *builder, vec3 first) {
    list *meshes[8];
    for (int i = 0; i < 8; i++)
        meshes[i] = builder_object(builder, vec_mad(first, (vec3){0.45F, 0, 0}, (float)i));
    add_block(meshes[0], (vec3){0.1F, 0.03F, 0.05F});
    add_block(meshes[1], (vec3){0.0085F, 0.0085F, 0.0085F});
    shapes_ball(meshes[2], 0.11F);
    mesh_cylinder(meshes[3], (vec3){0, -0.25F, 0}, 0.006F, 0.5F, 8, true);
    mesh_cylinder(meshes[4], (vec3){0, -0.05F, 0}, 0.04F, 0.1F, 16, false);
    mesh_sheet(meshes[5], (vec3){-0.04F, 0, -0.03F}, (vec3){0.08F, 0, 0}, (vec3){0, 0, 0.06F}, 1);
    add_block(meshes[6], (vec3){0.2F, 0.15F, 0.15F});
    shapes_ball(meshes[7], 0.015F);
}

scene_builder shapes_room(void) {
    scene_builder builder = builder_empty();
    mesh_box(&builder.statics, (vec3){-3, 0, -3}, (vec3){3, 3, 3});
    mesh_sheet(&builder.statics, (vec3){-3, 0.9F, -3}, (vec3){6, 0, 0}, (vec3){0, 0, 0.8F}, 2);
    mesh_sheet(&builder.statics, (vec3){1.5F, 0, -1}, (vec3){0.5F, 0, 2}, (vec3){0, 2, 0}, 1);
    mesh_cylinder(&builder.statics, (vec3){-1.2F, 0, 0.5F}, 0.01F, 3, 6, false);
    return builder;
}

void shapes_bin(list *mesh, float height, float half, float depth) {
    vec3 corner = {-half, height, -half};
    vec3 side = {2 * half, 0, 0};
    mesh_sheet(mesh, corner, side, (vec3){0, 0, 2 * half}, 1);
    for (int wall = 0; wall < 4; wall++) {
        mesh_sheet(mesh, corner, side, (vec3){0, depth, 0}, 1);
        corner = vec_add(corner, side);
        side = (vec3){-side.z, 0, side.x};
    }
}

throw_harness *shapes_harness(scene_builder builder) {
    scene_description description = builder_describe(&builder);
    builder_free(&builder);
    return harness_open(&description);
}

void shapes_add_to(scene_description *description, scene_builder builder) {
    scene_description added = builder_describe(&builder);
    size_t objects = description->object_count + added.object_count;
    size_t meshes = description->object_mesh_count + added.object_count;
    description->objects = must(realloc(description->objects, objects * sizeof(source_object)));
    description->object_meshes =
        must(realloc(description->object_meshes, meshes * sizeof(source_mesh)));
    for (size_t i = 0; i < added.object_count; i++) {
        added.objects[i].mesh = description->object_mesh_count;
        description->objects[description->object_count++] = added.objects[i];
        description->object_meshes[description->object_mesh_count++] = added.object_meshes[i];
    }
    added.object_count = added.object_mesh_count = 0;
    description_free(&added);
    builder_free(&builder);
}
