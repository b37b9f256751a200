#include "scene/import/model.h"

#include <stdlib.h>
#include <string.h>

bool model_reserve(model *target, size_t vertices, size_t triangles) {
    source_mesh *mesh = &target->mesh;
    return array_reserve(&mesh->vertices, &target->vertex_capacity, mesh->vertex_count + vertices,
                         sizeof *mesh->vertices) &&
           array_reserve(&mesh->triangles, &target->triangle_capacity,
                         mesh->triangle_count + triangles, sizeof *mesh->triangles);
}

static bool add_part(model *target, size_t first, size_t count) {
    if (!array_reserve(&target->parts, &target->part_capacity, target->part_count + 1,
                       sizeof *target->parts))
        return false;
    target->parts[target->part_count++] = (source_part){first, count, COLLIDER_MESH};
    return true;
}

bool model_end_part(model *target) {
    size_t first = 0;
    if (target->part_count > 0) {
        const source_part *last = &target->parts[target->part_count - 1];
        first = last->first_triangle + last->triangle_count;
    }
    size_t count = target->mesh.triangle_count - first;
    return count == 0 || add_part(target, first, count);
}

bool model_append(model *target, const model *source, const transform *by) {
    const source_mesh *from = &source->mesh;
    source_mesh *to = &target->mesh;
    if (!model_reserve(target, from->vertex_count, from->triangle_count))
        return false;
    for (size_t i = 0; i < source->part_count; i++)
        if (!add_part(target, to->triangle_count + source->parts[i].first_triangle,
                      source->parts[i].triangle_count))
            return false;
    uint32_t base = (uint32_t)to->vertex_count;
    int mirrored = transform_mirrors(by);
    for (size_t i = 0; i < from->triangle_count; i++) {
        uint32_t *corners = to->triangles[to->triangle_count++];
        corners[0] = base + from->triangles[i][0];
        corners[1] = base + from->triangles[i][1 + mirrored];
        corners[2] = base + from->triangles[i][2 - mirrored];
    }
    for (size_t i = 0; i < from->vertex_count; i++)
        transform_point(by, from->vertices[i], to->vertices[to->vertex_count++]);
    return true;
}

bool model_drop_unused_vertices(model *target) {
    source_mesh *mesh = &target->mesh;
    uint32_t *moved_to = calloc(mesh->vertex_count + 1, sizeof *moved_to);
    if (!moved_to)
        return false;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (int corner = 0; corner < 3; corner++)
            moved_to[mesh->triangles[i][corner]] = 1;
    uint32_t kept = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        if (moved_to[i]) {
            memmove(mesh->vertices[kept], mesh->vertices[i], sizeof *mesh->vertices);
            moved_to[i] = kept++;
        }
    }
    mesh->vertex_count = kept;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (int corner = 0; corner < 3; corner++)
            mesh->triangles[i][corner] = moved_to[mesh->triangles[i][corner]];
    free(moved_to);
    return true;
}

void model_free(model *target) {
    free(target->mesh.vertices);
    free(target->mesh.triangles);
    free(target->parts);
    string_list_free(&target->resources);
    string_list_free(&target->libraries);
    string_list_free(&target->warnings);
    *target = (model){0};
}
