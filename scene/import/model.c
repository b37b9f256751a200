#include "scene/import/model.h"

#include <stdlib.h>
#include <string.h>

part_traits model_fill_traits(part_traits own, part_traits fallback) {
    return (part_traits){own.collider == TRAIT_UNSET ? fallback.collider : own.collider,
                         own.climb == TRAIT_UNSET ? fallback.climb : own.climb,
                         own.layer == TRAIT_UNSET ? fallback.layer : own.layer};
}

bool model_reserve(model *target, size_t vertices, size_t triangles) {
    source_mesh *mesh = &target->mesh;
    return list_reserve(&mesh->vertices, &target->vertex_capacity, mesh->vertex_count + vertices,
                        sizeof *mesh->vertices) &&
           list_reserve(&mesh->triangles, &target->triangle_capacity,
                        mesh->triangle_count + triangles, sizeof *mesh->triangles);
}

static bool add_part(model *target, size_t first, size_t count, part_traits traits) {
    if (!list_reserve(&target->parts, &target->part_capacity, target->part_count + 1,
                      sizeof *target->parts))
        return false;
    target->parts[target->part_count++] =
        (model_part){.first_triangle = first, .triangle_count = count, .traits = traits};
    return true;
}

bool model_end_part(model *target) {
    size_t first = 0;
    if (target->part_count > 0) {
        const model_part *last = &target->parts[target->part_count - 1];
        first = last->first_triangle + last->triangle_count;
    }
    size_t count = target->mesh.triangle_count - first;
    return count == 0 || add_part(target, first, count, TRAITS_UNSET);
}

bool model_append(model *target, const model *source, const affine *by, part_traits traits) {
    const source_mesh *from = &source->mesh;
    source_mesh *to = &target->mesh;
    if (!model_reserve(target, from->vertex_count, from->triangle_count))
        return false;
    for (size_t i = 0; i < source->part_count; i++) {
        const model_part *part = &source->parts[i];
        if (!add_part(target, to->triangle_count + part->first_triangle, part->triangle_count,
                      model_fill_traits(part->traits, traits)))
            return false;
        target->parts[target->part_count - 1].name = part->name;
        target->parts[target->part_count - 1].opacity = part->opacity;
    }
    uint32_t base = (uint32_t)to->vertex_count;
    int mirrored = affine_mirrors(by);
    for (size_t i = 0; i < from->triangle_count; i++) {
        uint32_t *corners = to->triangles[to->triangle_count++];
        corners[0] = base + from->triangles[i][0];
        corners[1] = base + from->triangles[i][1 + mirrored];
        corners[2] = base + from->triangles[i][2 - mirrored];
    }
    for (size_t i = 0; i < from->vertex_count; i++)
        affine_point(by, from->vertices[i], to->vertices[to->vertex_count++]);
    return true;
}

bool model_append_with_objects(model *target, const model *source, size_t first, const affine *by,
                               part_traits traits) {
    const file_annotations *annotations = &source->annotations;
    bool added = model_append(target, source, by, traits);
    for (size_t i = 0; first < annotations->tree_count && i < annotations->objects.count; i++) {
        const annotated_object *object = annotated_object_at(&annotations->objects, i);
        affine whole = affine_compose(by, &object->at.world);
        added = added && (object->tree < first ||
                          model_append(target, &annotations->shapes[object->shape], &whole,
                                       model_fill_traits(object->traits, traits)));
    }
    return added;
}

size_t model_count_with_objects(const model *source, size_t first) {
    const file_annotations *annotations = &source->annotations;
    size_t count = source->mesh.triangle_count;
    for (size_t i = 0; first < annotations->tree_count && i < annotations->objects.count; i++) {
        const annotated_object *object = annotated_object_at(&annotations->objects, i);
        if (object->tree >= first)
            count += annotations->shapes[object->shape].mesh.triangle_count;
    }
    return count;
}

bool model_name_parts(model *target, size_t first, model *file, const char *name) {
    list *names = &file->part_names;
    if (!name || !*name || first == target->part_count)
        return true;
    if (!list_add_string(names, "%s", name))
        return false;
    for (size_t i = first; i < target->part_count; i++)
        target->parts[i].name = list_string(names, names->count - 1);
    return true;
}

bool model_filter(model *target, triangle_test *passes, const void *context) {
    source_mesh *mesh = &target->mesh;
    size_t parts = 0, triangles = 0;
    for (size_t i = 0; i < target->part_count; i++) {
        model_part part = target->parts[i];
        size_t first = triangles;
        for (size_t k = part.first_triangle; k < part.first_triangle + part.triangle_count; k++)
            if (passes(target, &part, k, context))
                memmove(mesh->triangles[triangles++], mesh->triangles[k], sizeof *mesh->triangles);
        part.first_triangle = first;
        part.triangle_count = triangles - first;
        if (part.triangle_count > 0)
            target->parts[parts++] = part;
    }
    target->part_count = parts;
    mesh->triangle_count = triangles;
    return model_drop_unused_vertices(target);
}

static bool is_solid(const model *source, const model_part *part, size_t triangle,
                     const void *context) {
    (void)source, (void)triangle, (void)context;
    return part->traits.collider != COLLIDER_NONE;
}

bool model_keep_solid(model *target) {
    size_t solid = 0;
    for (size_t i = 0; i < target->part_count; i++)
        solid += target->parts[i].traits.collider != COLLIDER_NONE;
    return solid == 0 || solid == target->part_count || model_filter(target, is_solid, NULL);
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

void annotation_free(annotation *target) {
    free(target->name);
    free(target->parent);
    description_free_socket(&target->socket);
}

void annotated_object_free(annotated_object *target) {
    annotation_free(&target->at);
    description_free_object(&target->given);
    motion_free(target->motion);
}

static void free_annotation_list(list *annotations) {
    for (size_t i = 0; i < annotations->count; i++)
        annotation_free(annotation_at(annotations, i));
    list_free(annotations);
}

void model_free(model *target) {
    file_annotations *annotations = &target->annotations;
    for (size_t i = 0; i < annotations->objects.count; i++)
        annotated_object_free(annotated_object_at(&annotations->objects, i));
    list_free(&annotations->objects);
    list_free(&annotations->layer_nodes);
    free(annotations->tree_sizes);
    free(annotations->node_parents);
    free_annotation_list(&annotations->spawns);
    free_annotation_list(&annotations->sockets);
    free_annotation_list(&annotations->zones);
    for (size_t i = 0; i < annotations->shape_count; i++)
        model_free(&annotations->shapes[i]);
    free(annotations->shapes);
    free(target->mesh.vertices);
    free(target->mesh.triangles);
    free(target->parts);
    list_free_strings(&target->part_names);
    list_free_strings(&target->geometry_buffers);
    list_free_strings(&target->other_buffers);
    list_free_strings(&target->unused_buffers);
    list_free_strings(&target->images);
    list_free_strings(&target->libraries);
    list_free_strings(&target->warnings);
    *target = (model){0};
}
