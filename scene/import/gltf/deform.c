#include "scene/import/gltf/deform.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "scene/import/gltf/node_transform.h"

// Many nodes and targets may name one accessor, so a small file could otherwise take hours.
enum { MAX_READS = 200000000 };

struct node_place {
    affine to_file; // To its parent's space, until it is `placed`.
    size_t parent;  // From 1; 0 for none.
    size_t below;   // From 1: the child by which a climb came here.
    bool placed;
};

typedef struct {
    const accessor *moves;
    double weight;
} morph_target;

static bool spend(deformer *deformer, json_field at, size_t reads) {
    deformer->reads += reads;
    return deformer->reads <= MAX_READS ||
           field_fail(at, "skins and morph targets move vertices over the limit of %d times",
                      MAX_READS);
}

// ---- Skins

// Joints may be anywhere in the file, and after the mesh in the tree.
static bool read_places(deformer *deformer, json_field root) {
    json_field nodes = field_get(root, "nodes");
    deformer->places = calloc(field_count(nodes), sizeof *deformer->places);
    deformer->skins = calloc(field_count(field_get(root, "skins")) + 1, sizeof *deformer->skins);
    if (!deformer->places || !deformer->skins)
        return field_fail(root, OUT_OF_MEMORY);
    deformer->skin_count = field_count(field_get(root, "skins"));
    for (size_t i = 0; i < field_count(nodes) && field_ok(root); i++) {
        document_release(root.file);
        json_field node = field_at(nodes, i), children = field_get(node, "children");
        deformer->places[i].to_file = node_transform_local(node);
        for (size_t k = 0; k < field_count(children); k++) {
            size_t child = field_index(field_at(children, k), "nodes");
            if (child < field_count(nodes))
                deformer->places[child].parent = i + 1;
        }
    }
    return field_ok(root);
}

// Climbs to a node that is placed, and places those on the way back. A cycle ends the climb too.
static const affine *place_of(node_place *places, size_t node) {
    node_place *at = &places[node];
    if (at->placed)
        return &at->to_file;
    at->placed = true;
    for (; at->parent && !places[at->parent - 1].placed; at = &places[at->parent - 1]) {
        places[at->parent - 1].below = (size_t)(at - places) + 1;
        places[at->parent - 1].placed = true;
    }
    for (;; at = &places[at->below - 1]) {
        if (at->parent)
            at->to_file = affine_compose(&places[at->parent - 1].to_file, &at->to_file);
        if (!at->below)
            return &at->to_file;
    }
}

static bool read_skin(deformer *deformer, json_field skin, list *result) {
    json_field joints = field_require(skin, "joints");
    json_field given = field_get(skin, "inverseBindMatrices");
    const accessor *inverses = given.value ? accessor_open(deformer->arrays, given, 16) : NULL;
    if (inverses && inverses->count < field_count(joints))
        field_fail(given, "it has %zu matrices, for %zu joints", inverses->count,
                   field_count(joints));
    *result = LIST_OF(affine);
    for (size_t i = 0; i < field_count(joints) && field_ok(skin); i++) {
        size_t node = field_index(field_at(joints, i), "nodes");
        if (!field_ok(skin))
            return false;
        affine whole = *place_of(deformer->places, node);
        if (inverses) {
            double columns[16];
            accessor_read(inverses, i, columns);
            affine inverse = node_transform_from_columns(columns);
            whole = affine_compose(&whole, &inverse);
        }
        if (!list_push(result, &whole))
            return field_fail(skin, OUT_OF_MEMORY);
    }
    return field_ok(skin);
}

bool deform_is_by_node(json_field node) {
    return field_get(node, "skin").value || field_get(node, "weights").value;
}

bool deform_choose_node(deformer *deformer, json_field node) {
    json_field root = document_root(node.file);
    size_t index = node.index, skin = field_index(field_get(node, "skin"), "skins");
    if (!field_ok(root) || (skin != SIZE_MAX && !deformer->places && !read_places(deformer, root)))
        return false;
    node = field_at(field_get(root, "nodes"), index);
    deformer->weights = field_get(node, "weights");
    if (!deformer->weights.value)
        deformer->weights = field_get(field_follow(field_get(node, "mesh"), "meshes"), "weights");
    deformer->joints = NULL;
    // Joints alone place a skinned mesh, so its node's transform is undone. But a node that is
    // scaled to nothing has no space to hold a shape, and stays so.
    if (skin == SIZE_MAX || affine_flattens(place_of(deformer->places, index)))
        return field_ok(root);
    deformer->to_node = affine_invert(place_of(deformer->places, index));
    deformer->joints = &deformer->skins[skin];
    return deformer->joints->count > 0 ||
           read_skin(deformer, field_at(field_get(root, "skins"), skin), &deformer->skins[skin]);
}

// ---- Primitives

size_t deform_name_sets(deformer *deformer, json_field primitive,
                        attribute_name names[2 * DEFORM_MAX_SETS]) {
    json_field attributes = field_get(primitive, "attributes");
    unsigned count = 0;
    for (; deformer->joints && count < DEFORM_MAX_SETS; count++) {
        char *joints = *names++, *weights = *names++;
        snprintf(joints, sizeof *names, "JOINTS_%u", count);
        snprintf(weights, sizeof *names, "WEIGHTS_%u", count);
        if (!field_get(attributes, joints).value || !field_get(attributes, weights).value)
            break;
    }
    deformer->set_count = count;
    return 2 * deformer->set_count;
}

bool deform_open_primitive(deformer *deformer, json_field primitive, size_t vertices, size_t used) {
    for (size_t i = 0; i < 2 * deformer->set_count && field_ok(primitive); i++)
        if (deformer->sets[i]->count < vertices)
            field_fail(primitive, "it has %zu vertices, and joints or weights for %zu", vertices,
                       deformer->sets[i]->count);
    json_field targets = field_get(primitive, "targets");
    size_t count = field_count(targets), weight_count = field_count(deformer->weights);
    list_free(&deformer->targets);
    deformer->targets = LIST_OF(morph_target);
    for (size_t i = 0; i < count && i < weight_count && spend(deformer, targets, 1); i++) {
        json_field moves = field_get(field_at(targets, i), "POSITION");
        morph_target target = {
            .weight = field_number(field_at(deformer->weights, i), 0, -DBL_MAX, DBL_MAX)};
        if (target.weight == 0 || !moves.value)
            continue;
        target.moves = accessor_open(deformer->arrays, moves, 3);
        if (!target.moves)
            return false;
        if (target.moves->count < vertices)
            return field_fail(moves, "it moves %zu vertices, and there are %zu",
                              target.moves->count, vertices);
        if (!list_push(&deformer->targets, &target))
            return field_fail(targets, OUT_OF_MEMORY);
    }
    return field_ok(primitive) &&
           spend(deformer, primitive, used * (deformer->targets.count + deformer->set_count));
}

// Weights that do not add up to 1 are taken as shares. With none, the first joint has the vertex.
static bool skin_vertex(const deformer *deformer, json_field primitive, size_t vertex,
                        double point[3]) {
    double joints[4 * DEFORM_MAX_SETS] = {0}, weights[4 * DEFORM_MAX_SETS] = {0}, total = 0;
    for (size_t i = 0; i < deformer->set_count; i++) {
        accessor_read(deformer->sets[2 * i], vertex, joints + 4 * i);
        accessor_read(deformer->sets[2 * i + 1], vertex, weights + 4 * i);
    }
    for (size_t i = 0; i < 4 * deformer->set_count; i++)
        total += weights[i];
    if (total == 0)
        weights[0] = total = 1;
    double sum[3] = {0}, moved[3];
    for (size_t i = 0; i < 4 * deformer->set_count; i++) {
        if (weights[i] == 0)
            continue;
        if (!(joints[i] >= 0 && joints[i] < (double)deformer->joints->count))
            return field_fail(primitive, "vertex %zu uses joint %g, and its skin has only %zu",
                              vertex, joints[i], deformer->joints->count);
        affine_point((const affine *)deformer->joints->items + (size_t)joints[i], point, moved);
        for (int axis = 0; axis < 3; axis++)
            sum[axis] += weights[i] / total * moved[axis];
    }
    affine_point(&deformer->to_node, sum, point);
    return true;
}

bool deform_vertex(const deformer *deformer, json_field primitive, size_t vertex, double point[3]) {
    const morph_target *targets = deformer->targets.items;
    for (size_t i = 0; i < deformer->targets.count; i++) {
        double move[3];
        accessor_read(targets[i].moves, vertex, move);
        for (int axis = 0; axis < 3; axis++)
            point[axis] += targets[i].weight * move[axis];
    }
    return deformer->set_count == 0 || skin_vertex(deformer, primitive, vertex, point);
}

void deform_close(deformer *deformer) {
    for (size_t i = 0; i < deformer->skin_count; i++)
        list_free(&deformer->skins[i]);
    list_free(&deformer->targets);
    free(deformer->skins);
    free(deformer->places);
}
