#include "scene/import/gltf/nodes.h"

#include <stdlib.h>

#include "scene/import/gltf/material.h"
#include "scene/import/gltf/node_transform.h"
#include "scene/import/gltf/primitive.h"
#include "scene/import/gltf/tree.h"
#include "scene/progress.h"

typedef struct {
    size_t users; // Nodes still to be built; the last one frees `shape`.
    model *shape; // NULL until it is decoded.
} mesh_state;

typedef struct {
    json_field root;
    tree nodes;
    mesh_state *meshes; // By mesh.
    primitive_reader primitives;
    size_t triangles_left; // Triangles that may yet be built.
    model *result;
} node_reader;

static json_field node_of(const node_reader *reader, const tree_node *at) {
    return field_at(field_get(reader->root, "nodes"), at->node);
}

static void count_triangles(node_reader *reader) {
    size_t triangles_left = reader->triangles_left;
    for (size_t i = 0; i < reader->nodes.count; i++) {
        const tree_node *at = &reader->nodes.visits[i];
        if (at->copies == 0)
            continue;
        if (at->copies > triangles_left / at->triangles) {
            field_fail(node_of(reader, at), "%zu x %zu triangles: " TOO_MANY_TRIANGLES, at->copies,
                       at->triangles);
            return;
        }
        triangles_left -= at->copies * at->triangles;
        reader->meshes[at->mesh].users += !at->deformed;
    }
}

static bool decode_mesh(node_reader *reader, const tree_node *at, mesh_state *state) {
    if (!deform_choose_node(&reader->primitives.deformer, node_of(reader, at)))
        return false;
    json_field mesh = field_at(field_get(reader->root, "meshes"), at->mesh);
    json_field primitives = field_get(mesh, "primitives");
    state->shape = calloc(1, sizeof *state->shape);
    if (!state->shape)
        return field_fail(mesh, OUT_OF_MEMORY);
    for (size_t i = 0; i < field_count(primitives); i++)
        if (!primitive_read(&reader->primitives, field_at(primitives, i), reader->triangles_left,
                            state->shape))
            return false;
    if (!model_end_part(state->shape))
        return field_fail(mesh, OUT_OF_MEMORY);
    if (state->shape->part_count > 0)
        state->shape->parts->opacity = material_opacity(primitives);
    return true;
}

static void free_mesh(mesh_state *state) {
    if (state->shape)
        model_free(state->shape);
    free(state->shape);
    state->shape = NULL;
}

static void add_copies(node_reader *reader, const tree_node *at, const model *shape) {
    const file_annotations *annotations = &reader->result->annotations;
    model *target =
        at->owner == MODEL_NONE
            ? reader->result
            : &annotations->shapes[annotated_object_at(&annotations->objects, at->owner)->shape];
    // The objects that share a shape may differ in the rest.
    part_traits traits = at->settings.traits;
    if (at->owner != MODEL_NONE)
        traits.climb = traits.layer = TRAIT_UNSET;
    // Checked again, since a Draco stream may hold more than its accessors claim.
    size_t triangles = at->copies * shape->mesh.triangle_count;
    if (triangles > reader->triangles_left) {
        field_fail(node_of(reader, at), TOO_MANY_TRIANGLES);
        return;
    }
    reader->triangles_left -= triangles;
    size_t known = target->part_count;
    if (triangles == 0 && at->owner != MODEL_NONE)
        field_fail(node_of(reader, at), "its mesh has none of the triangles that it claims");
    else if (at->instanced)
        node_transform_apply(&reader->primitives.arrays, node_of(reader, at), shape, &at->to_owner,
                             traits, target);
    else if (!model_append(target, shape, &at->to_owner, traits))
        field_fail(reader->root, OUT_OF_MEMORY);
    const char *name = json_string_value(json_object_get(node_of(reader, at).value, "name"));
    if (!model_name_parts(target, known, reader->result, name))
        field_fail(reader->root, OUT_OF_MEMORY);
}

static void build_nodes(node_reader *reader) {
    for (size_t i = 0; i < reader->nodes.count && field_ok(reader->root); i++) {
        const tree_node *at = &reader->nodes.visits[i];
        if (at->copies == 0)
            continue;
        progress_report("reading meshes", i, reader->nodes.count);
        document_release(reader->root.file);
        mesh_state own = {.users = 1}, *state = at->deformed ? &own : &reader->meshes[at->mesh];
        if ((state->shape || decode_mesh(reader, at, state)) && state->shape)
            add_copies(reader, at, state->shape);
        if (--state->users == 0)
            free_mesh(state);
    }
}

bool nodes_read(json_field root, buffers *buffers, const model_input *input, model *result) {
    size_t mesh_count = field_count(field_get(root, "meshes"));
    node_reader reader = {.root = root,
                          .meshes = calloc(mesh_count + 1, sizeof *reader.meshes),
                          .primitives = {.arrays = {.data = buffers}},
                          .triangles_left = input->max_triangles,
                          .result = result};
    reader.primitives.deformer.arrays = &reader.primitives.arrays;
    if (!reader.meshes)
        return field_fail(root, OUT_OF_MEMORY);
    if (tree_walk(root, buffers, input, &reader.nodes, result)) {
        count_triangles(&reader);
        build_nodes(&reader);
    }
    for (size_t i = 0; i < mesh_count; i++)
        free_mesh(&reader.meshes[i]);
    primitive_reader_close(&reader.primitives);
    free(reader.nodes.visits);
    free(reader.meshes);
    return field_ok(root);
}
