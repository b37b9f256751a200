#include "scene/import/gltf/nodes.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "scene/import/gltf/primitive.h"

// Translation, rotation and scale, in the order of transform_from_parts.
enum { PART_COUNT = 3 };
static const size_t part_widths[PART_COUNT] = {3, 4, 3};
static const char *const node_keys[PART_COUNT] = {"translation", "rotation", "scale"};
static const char *const instance_keys[PART_COUNT] = {"TRANSLATION", "ROTATION", "SCALE"};

typedef struct {
    double values[PART_COUNT][4];
} parts;

#define PARTS_IDENTITY ((parts){{{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}})

typedef struct {
    field node;
    transform world;
    size_t copies; // Of its mesh; 0 if it has no triangles.
} visit;

typedef struct {
    bool counted;
    size_t triangles; // As claimed.
    size_t users;     // Nodes still to be built; the last one frees `shape`.
    bool decoded;
    model shape;
} mesh_state;

typedef struct {
    visit *visits; // Each node of the scene, parents first: a queue, so depth costs no stack.
    size_t visit_count;
    bool *seen;         // By node.
    mesh_state *meshes; // By mesh.
    primitive_reader primitives;
    size_t max_triangles, claimed;
    model *result;
} node_reader;

static transform from_parts(const parts *given) {
    return transform_from_parts(given->values[0], given->values[1], given->values[2]);
}

static transform local_transform(field node) {
    field matrix = field_get(node, "matrix");
    if (matrix.value) {
        double columns[16] = {0};
        field_numbers(matrix, columns, 16, DBL_MAX);
        transform local;
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 4; column++)
                local.rows[row][column] = columns[4 * column + row];
        return local;
    }
    parts given = PARTS_IDENTITY;
    for (int i = 0; i < PART_COUNT; i++)
        field_numbers(field_get(node, node_keys[i]), given.values[i], part_widths[i], DBL_MAX);
    return from_parts(&given);
}

static void enqueue(node_reader *reader, field references, const transform *parent) {
    for (size_t i = 0; i < field_count(references); i++) {
        field node = field_follow(field_at(references, i), "nodes");
        if (!field_ok(node))
            return;
        if (reader->seen[node.index]) {
            field_fail(field_at(references, i),
                       "nodes[%zu] is reached twice; nodes must form a tree, with no cycle or "
                       "second parent",
                       node.index);
            return;
        }
        reader->seen[node.index] = true;
        transform local = local_transform(node);
        reader->visits[reader->visit_count++] = (visit){node, transform_compose(parent, &local), 0};
    }
}

static field instance_attributes(field node) {
    return field_get(field_get(field_get(node, "extensions"), "EXT_mesh_gpu_instancing"),
                     "attributes");
}

static size_t count_copies(field node) {
    size_t copies = SIZE_MAX;
    for (int i = 0; i < PART_COUNT; i++) {
        field attribute = field_get(instance_attributes(node), instance_keys[i]);
        if (!attribute.value)
            continue;
        size_t count = accessor_count(attribute);
        if (copies != SIZE_MAX && count != copies)
            field_fail(attribute, "it has %zu instances, and another attribute %zu", count, copies);
        copies = count;
    }
    return copies == SIZE_MAX ? 1 : copies;
}

static field mesh_of(field node) {
    return field_follow(field_get(node, "mesh"), "meshes");
}

static void count_node(node_reader *reader, visit *at) {
    field mesh = mesh_of(at->node);
    if (!mesh.value)
        return;
    mesh_state *state = &reader->meshes[mesh.index];
    field primitives = field_require(mesh, "primitives");
    for (size_t i = 0; !state->counted && i < field_count(primitives); i++)
        state->triangles += primitive_count_triangles(field_at(primitives, i));
    state->counted = true;
    if (state->triangles == 0)
        return;
    at->copies = count_copies(at->node);
    if (at->copies > (reader->max_triangles - reader->claimed) / state->triangles)
        field_fail(at->node, "%zu x %zu triangles: " TOO_MANY_TRIANGLES, at->copies,
                   state->triangles);
    reader->claimed += at->copies * state->triangles;
    state->users += at->copies > 0;
}

static bool decode_mesh(node_reader *reader, field mesh, mesh_state *state) {
    field primitives = field_get(mesh, "primitives");
    size_t room = reader->max_triangles - reader->result->mesh.triangle_count;
    state->decoded = true;
    for (size_t i = 0; i < field_count(primitives); i++)
        if (!primitive_read(&reader->primitives, field_at(primitives, i), room, &state->shape))
            return false;
    return model_end_part(&state->shape) || field_fail(mesh, OUT_OF_MEMORY);
}

static bool add_copies(node_reader *reader, const visit *at, const model *shape) {
    const accessor *arrays[PART_COUNT] = {0};
    field attributes = instance_attributes(at->node);
    for (int i = 0; i < PART_COUNT; i++) {
        field attribute = field_get(attributes, instance_keys[i]);
        if (attribute.value)
            arrays[i] = accessor_open(&reader->primitives.arrays, attribute, part_widths[i]);
    }
    // Checked again, since a Draco stream may hold more than its accessors claim.
    size_t triangles = at->copies * shape->mesh.triangle_count;
    if (triangles > reader->max_triangles - reader->result->mesh.triangle_count)
        return field_fail(at->node, TOO_MANY_TRIANGLES);
    for (size_t copy = 0; copy < at->copies && field_ok(at->node); copy++) {
        parts given = PARTS_IDENTITY;
        for (int i = 0; i < PART_COUNT; i++) {
            if (arrays[i])
                accessor_read(arrays[i], copy, given.values[i]);
            const double *numbers = given.values[i];
            if (!isfinite(numbers[0] + numbers[1] + numbers[2] + numbers[3]))
                return field_fail(field_get(attributes, instance_keys[i]),
                                  "instance %zu is not finite", copy);
        }
        transform instance = from_parts(&given);
        transform whole = transform_compose(&at->world, &instance);
        if (!model_append(reader->result, shape, &whole))
            return field_fail(at->node, OUT_OF_MEMORY);
    }
    return field_ok(at->node);
}

static void build_node(node_reader *reader, const visit *at) {
    field mesh = mesh_of(at->node);
    mesh_state *state = &reader->meshes[mesh.index];
    if (state->decoded || decode_mesh(reader, mesh, state))
        add_copies(reader, at, &state->shape);
    if (--state->users == 0)
        model_free(&state->shape);
}

static field default_scene(field root) {
    field chosen = field_get(root, "scene"), scenes = field_get(root, "scenes");
    if (chosen.value)
        return field_follow(chosen, "scenes");
    return field_count(scenes) > 0 ? field_at(scenes, 0) : chosen;
}

static void read_scene(node_reader *reader, field root) {
    enqueue(reader, field_get(default_scene(root), "nodes"), &TRANSFORM_IDENTITY);
    for (size_t i = 0; i < reader->visit_count && field_ok(root); i++) {
        visit *at = &reader->visits[i];
        count_node(reader, at);
        enqueue(reader, field_get(at->node, "children"), &at->world);
    }
    for (size_t i = 0; i < reader->visit_count && field_ok(root); i++)
        if (reader->visits[i].copies > 0)
            build_node(reader, &reader->visits[i]);
}

bool nodes_read(field root, buffers *data, size_t max_triangles, model *result) {
    size_t node_count = field_count(field_get(root, "nodes"));
    size_t mesh_count = field_count(field_get(root, "meshes"));
    node_reader reader = {.visits = calloc(node_count + 1, sizeof *reader.visits),
                          .seen = calloc(node_count + 1, sizeof *reader.seen),
                          .meshes = calloc(mesh_count + 1, sizeof *reader.meshes),
                          .primitives = {.arrays = {.data = data}},
                          .max_triangles = max_triangles,
                          .result = result};
    if (reader.visits && reader.seen && reader.meshes)
        read_scene(&reader, root);
    else
        field_fail(root, OUT_OF_MEMORY);
    for (size_t i = 0; reader.meshes && i < mesh_count; i++)
        model_free(&reader.meshes[i].shape);
    primitive_reader_close(&reader.primitives);
    free(reader.visits);
    free(reader.seen);
    free(reader.meshes);
    return field_ok(root);
}
