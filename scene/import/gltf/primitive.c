#include "scene/import/gltf/primitive.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "scene/import/gltf/draco.h"

enum { MODE_TRIANGLES = 4, MODE_STRIP = 5, MODE_FAN = 6 };

typedef struct {
    json_field at;
    size_t mode, triangles;
    const accessor *positions, *indexes; // No indexes: the vertices in order.
    const deformer *deformer;
} triangle_source;

static size_t read_mode(json_field primitive) {
    return field_whole(field_get(primitive, "mode"), MODE_TRIANGLES, 0, MODE_FAN);
}

static json_field position_field(json_field owner) {
    return field_get(field_require(owner, "attributes"), "POSITION");
}

size_t primitive_count_triangles(json_field primitive) {
    size_t mode = read_mode(primitive);
    json_field positions = position_field(primitive), indexes = field_get(primitive, "indices");
    if (mode < MODE_TRIANGLES || !positions.value)
        return 0;
    size_t corners = accessor_count(indexes.value ? indexes : positions);
    if (mode == MODE_TRIANGLES)
        return corners / 3;
    return corners < 3 ? 0 : corners - 2;
}

static bool check_finite(json_field primitive, const double point[3]) {
    return (isfinite(point[0]) && isfinite(point[1]) && isfinite(point[2])) ||
           field_fail(position_field(primitive), "a vertex is at (%g, %g, %g), which is not finite",
                      point[0], point[1], point[2]);
}

static size_t corner_vertex(const triangle_source *source, size_t triangle, size_t corner) {
    size_t position = 3 * triangle + corner;
    // Every other triangle of a strip runs backwards.
    if (source->mode == MODE_STRIP)
        position = triangle + (triangle % 2 && corner > 0 ? 3 - corner : corner);
    else if (source->mode == MODE_FAN)
        position = corner == 2 ? 0 : triangle + corner + 1;
    return source->indexes ? accessor_read_index(source->indexes, position) : position;
}

static bool add_triangles(const triangle_source *source, uint32_t *slots, source_mesh *mesh) {
    for (size_t i = 0; i < source->triangles; i++, mesh->triangle_count++) {
        for (size_t corner = 0; corner < 3; corner++) {
            size_t vertex = corner_vertex(source, i, corner);
            if (vertex >= source->positions->count)
                return field_fail(field_get(source->at, "indices"),
                                  "triangle %zu uses vertex %zu, and there are only %zu", i, vertex,
                                  source->positions->count);
            if (!slots[vertex]) {
                double *point = mesh->vertices[mesh->vertex_count];
                accessor_read(source->positions, vertex, point);
                if (!deform_vertex(source->deformer, source->at, vertex, point) ||
                    !check_finite(source->at, point))
                    return false;
                slots[vertex] = (uint32_t)++mesh->vertex_count;
            }
            mesh->triangles[mesh->triangle_count][corner] = slots[vertex] - 1;
        }
    }
    for (size_t i = 0; i < 3 * source->triangles; i++)
        slots[corner_vertex(source, i / 3, i % 3)] = 0;
    return true;
}

static bool reserve_slots(primitive_reader *reader, size_t count) {
    if (count < reader->slot_count)
        return true;
    free(reader->slots);
    reader->slots = calloc(2 * count + 1, sizeof *reader->slots);
    reader->slot_count = reader->slots ? 2 * count + 1 : 0;
    return reader->slots;
}

static bool read_plain(primitive_reader *reader, json_field primitive, size_t triangles,
                       model *result) {
    triangle_source source = {.at = primitive,
                              .mode = read_mode(primitive),
                              .triangles = triangles,
                              .deformer = &reader->deformer};
    json_field indexes = field_get(primitive, "indices");
    source.positions = accessor_open(&reader->arrays, position_field(primitive), 3);
    if (indexes.value)
        source.indexes = accessor_open_indexes(&reader->arrays, indexes);
    attribute_name names[2 * DEFORM_MAX_SETS];
    size_t name_count = deform_name_sets(&reader->deformer, primitive, names);
    for (size_t i = 0; i < name_count; i++)
        reader->deformer.sets[i] = accessor_open(
            &reader->arrays, field_get(field_get(primitive, "attributes"), names[i]), 4);
    if (!source.positions || !field_ok(primitive))
        return false;
    size_t vertices = source.positions->count;
    size_t used = vertices < 3 * triangles ? vertices : 3 * triangles;
    if (!deform_open_primitive(&reader->deformer, primitive, vertices, used))
        return false;
    if (!reserve_slots(reader, vertices) || !model_reserve(result, used, triangles))
        return field_fail(primitive, OUT_OF_MEMORY);
    return add_triangles(&source, reader->slots, &result->mesh);
}

static draco_attribute find_in_draco(json_field primitive, json_field compression,
                                     const char *name) {
    json_field id = field_require(field_require(compression, "attributes"), name);
    json_field entry =
        field_follow(field_get(field_get(primitive, "attributes"), name), "accessors");
    return (draco_attribute){.id = (uint32_t)field_whole(id, 0, 0, UINT32_MAX),
                             .normalized = field_flag(field_get(entry, "normalized"), false)};
}

// `request` has been decoded into `mesh`.
static bool deform_draco(deformer *deformer, json_field primitive, const draco_request *request,
                         source_mesh *mesh) {
    accessor sets[2 * DEFORM_MAX_SETS];
    for (size_t i = 0; i < request->other_count; i++) {
        sets[i] = accessor_of_floats(request->others[i].values, mesh->vertex_count, 4);
        deformer->sets[i] = &sets[i];
    }
    deform_open_primitive(deformer, primitive, mesh->vertex_count, mesh->vertex_count);
    for (size_t i = 0; i < mesh->vertex_count && field_ok(primitive); i++)
        deform_vertex(deformer, primitive, i, mesh->vertices[i]);
    memset(deformer->sets, 0, sizeof deformer->sets);
    return field_ok(primitive);
}

static bool read_draco(primitive_reader *reader, json_field primitive, json_field compression,
                       size_t max_triangles, model *result) {
    attribute_name names[2 * DEFORM_MAX_SETS];
    draco_attribute sets[2 * DEFORM_MAX_SETS];
    draco_request request = {.positions = find_in_draco(primitive, compression, "POSITION"),
                             .others = sets,
                             .other_count = deform_name_sets(&reader->deformer, primitive, names),
                             .max_triangles = max_triangles};
    for (size_t i = 0; i < request.other_count; i++)
        sets[i] = find_in_draco(primitive, compression, names[i]);
    byte_span packed;
    if (!buffers_view(reader->arrays.data, compression, &packed, NULL))
        return false;
    request.bytes = packed.bytes;
    request.size = packed.size;
    model decoded = {0};
    failure cause;
    draco_outcome outcome = draco_decode(&request, &decoded.mesh, &cause);
    if (outcome != DRACO_DECODED)
        field_fail(compression, "%s",
                   outcome == DRACO_TOO_LARGE ? TOO_MANY_TRIANGLES : cause.message);
    else if (deform_draco(&reader->deformer, primitive, &request, &decoded.mesh) &&
             (!model_drop_unused_vertices(&decoded) ||
              !model_append(result, &decoded, &AFFINE_IDENTITY, TRAITS_UNSET)))
        field_fail(compression, OUT_OF_MEMORY);
    for (size_t i = 0; i < decoded.mesh.vertex_count && field_ok(primitive); i++)
        check_finite(primitive, decoded.mesh.vertices[i]);
    for (size_t i = 0; i < request.other_count; i++)
        free(sets[i].values);
    model_free(&decoded);
    return field_ok(primitive);
}

bool primitive_read(primitive_reader *reader, json_field primitive, size_t max_triangles,
                    model *result) {
    size_t triangles = primitive_count_triangles(primitive);
    size_t triangles_left = max_triangles - result->mesh.triangle_count;
    json_field draco = field_get(field_get(primitive, "extensions"), "KHR_draco_mesh_compression");
    if (triangles > triangles_left)
        return field_fail(primitive, TOO_MANY_TRIANGLES);
    if (triangles == 0 || !field_ok(primitive))
        return field_ok(primitive);
    return draco.value ? read_draco(reader, primitive, draco, triangles_left, result)
                       : read_plain(reader, primitive, triangles, result);
}

void primitive_reader_close(primitive_reader *reader) {
    deform_close(&reader->deformer);
    free(reader->arrays.opened);
    free(reader->slots);
}
