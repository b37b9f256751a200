#include "scene/import/gltf/tree.h"

#include <stdlib.h>
#include <string.h>

#include "scene/import/gltf/extras.h"
#include "scene/import/gltf/node_transform.h"
#include "scene/import/gltf/primitive.h"
#include "scene/import/intern.h"
#include "scene/progress.h"

// ---- Linked duplicates
//
// Finds the objects that are linked duplicates: the same meshes, in the same places below their
// nodes.

// One more mesh on top of those so far. Numbering these gives equal lists equal numbers.
typedef struct {
    affine place;
    uint64_t so_far, mesh, collider;
    uint64_t instances; // They are not read yet, so a node that has any is like no other.
} shape_key;

static bool is_in_object(const tree_node *at) {
    return at->owner != TREE_NONE && at->copies > 0;
}

// Leaves in each `shape` a number that only duplicates share.
static bool number_lists(const tree *tree, annotation *objects) {
    json_t *steps = json_object();
    bool numbered = steps;
    for (size_t i = 0; i < tree->count && numbered; i++) {
        const tree_node *at = &tree->visits[i];
        if (!is_in_object(at))
            continue;
        shape_key next = {at->to_owner, objects[at->owner].shape, at->mesh, at->collider,
                          at->instanced ? at->node : TREE_NONE};
        size_t number = intern_index(steps, &next, sizeof next);
        numbered = number != SIZE_MAX;
        objects[at->owner].shape = number + 1;
    }
    json_decref(steps);
    return numbered;
}

static bool share_shapes(tree *tree, file_annotations *annotations) {
    annotation *objects = annotations->objects.items;
    bool *repeated = calloc(annotations->objects.count + 1, sizeof *repeated);
    json_t *lists = json_object();
    bool shared = repeated && lists && number_lists(tree, objects);
    for (size_t i = 0; i < annotations->objects.count && shared; i++) {
        size_t known = json_object_size(lists);
        objects[i].shape = intern_index(lists, &objects[i].shape, sizeof objects[i].shape);
        repeated[i] = objects[i].shape < known;
        shared = objects[i].shape != SIZE_MAX;
    }
    for (size_t i = 0; i < tree->count && shared; i++)
        if (is_in_object(&tree->visits[i]) && repeated[tree->visits[i].owner])
            tree->visits[i].copies = 0;
    annotations->shapes = calloc(json_object_size(lists) + 1, sizeof *annotations->shapes);
    if (annotations->shapes)
        annotations->shape_count = json_object_size(lists);
    json_decref(lists);
    free(repeated);
    return shared && annotations->shapes;
}

// ---- The walk

typedef struct {
    bool known;
    size_t triangles;
    json_t *extras;
} mesh_summary;

typedef struct {
    json_field root;
    tree *nodes;          // A queue, so depth costs no stack.
    bool *seen;           // By node.
    mesh_summary *meshes; // By mesh.
    file_annotations *annotations;
    extras_warnings warnings;
} tree_walker;

// Each child starts as a copy of its parent, so that it is read only once, when its turn comes.
static void enqueue(tree_walker *walker, json_field references, const tree_node *parent) {
    for (size_t i = 0; i < field_count(references); i++) {
        size_t node = field_index(field_at(references, i), "nodes");
        if (!field_ok(references))
            return;
        if (walker->seen[node]) {
            field_fail(field_at(references, i),
                       "nodes[%zu] is reached twice; nodes must form a tree, with no cycle or "
                       "second parent",
                       node);
            return;
        }
        walker->seen[node] = true;
        walker->nodes->visits[walker->nodes->count++] = (tree_node){.to_owner = parent->to_owner,
                                                                    .node = (uint32_t)node,
                                                                    .owner = parent->owner,
                                                                    .collider = parent->collider};
    }
}

// Returns the extras of the node's mesh.
static json_t *visit_mesh(tree_walker *walker, json_field node, tree_node *at) {
    json_field reference = field_get(node, "mesh");
    size_t index = field_index(reference, "meshes");
    if (!reference.value || !field_ok(node))
        return NULL;
    mesh_summary *summary = &walker->meshes[index];
    if (!summary->known) {
        json_field mesh = field_follow(reference, "meshes"),
                   primitives = field_require(mesh, "primitives");
        for (size_t i = 0; i < field_count(primitives); i++)
            summary->triangles += primitive_count_triangles(field_at(primitives, i));
        summary->extras = extras_of_mesh(mesh, &walker->warnings);
        summary->known = true;
    }
    at->mesh = (uint32_t)index;
    at->triangles = summary->triangles;
    if (at->triangles > 0) {
        at->copies = node_transform_count(node);
        at->instanced = node_transform_is_instanced(node);
    }
    return summary->extras;
}

// The list gets a name of its own, and with `with_socket` takes over the socket.
static bool add_annotation(tree_walker *walker, list *annotations, annotation *details,
                           bool with_socket) {
    annotation copy = *details;
    copy.name = details->name ? strdup(details->name) : NULL;
    if ((details->name && !copy.name) ||
        !list_lengthen(annotations, annotations->count + 1, sizeof copy)) {
        free(copy.name);
        return field_fail(walker->root, OUT_OF_MEMORY);
    }
    *(with_socket ? &details->socket : &copy.socket) = (source_socket){0};
    *annotation_at(annotations, annotations->count - 1) = copy;
    return true;
}

static void start_object(tree_walker *walker, tree_node *at, annotation *details) {
    list *objects = &walker->annotations->objects;
    if (at->owner != TREE_NONE) {
        extras_warnings_add(&walker->warnings,
                            "it is within another object, and so a part of that one; to "
                            "make it an object of its own, give it another parent");
    } else if (affine_flattens(&details->world)) {
        extras_warnings_add(&walker->warnings,
                            "it is scaled to nothing, so it cannot be an object");
    } else if (add_annotation(walker, objects, details, false)) {
        at->owner = (uint32_t)objects->count - 1;
        at->to_owner = AFFINE_IDENTITY;
    }
}

static void visit_node(tree_walker *walker, tree_node *at) {
    json_field node = field_at(field_get(walker->root, "nodes"), at->node);
    affine local = node_transform_local(node);
    at->to_owner = affine_compose(&at->to_owner, &local);
    node_extras extras = extras_of_node(node, visit_mesh(walker, node, at), &walker->warnings);
    if (extras.collider != COLLIDER_UNSET)
        at->collider = extras.collider;
    file_annotations *annotations = walker->annotations;
    extras.details.node = at->node;
    extras.details.world =
        at->owner == TREE_NONE
            ? at->to_owner
            : affine_compose(&annotation_at(&annotations->objects, at->owner)->world,
                             &at->to_owner);
    if (extras.object)
        start_object(walker, at, &extras.details);
    if (extras.spawn)
        add_annotation(walker, &annotations->spawns, &extras.details, false);
    if (extras.socket)
        add_annotation(walker, &annotations->sockets, &extras.details, true);
    if (extras.zone)
        add_annotation(walker, &annotations->zones, &extras.details, false);
    annotation_free(&extras.details);
    enqueue(walker, field_get(node, "children"), at);
}

static json_field default_scene(json_field root) {
    json_field chosen = field_get(root, "scene"), scenes = field_get(root, "scenes");
    if (chosen.value)
        return field_follow(chosen, "scenes");
    return field_count(scenes) > 0 ? field_at(scenes, 0) : chosen;
}

// Only now is it known which objects have no triangles anywhere below them.
static void drop_empty_objects(tree_walker *walker) {
    list *objects = &walker->annotations->objects;
    uint32_t *moved_to = calloc(objects->count + 1, sizeof *moved_to), kept = 0;
    if (!moved_to) {
        field_fail(walker->root, OUT_OF_MEMORY);
        return;
    }
    tree_node *first = walker->nodes->visits, *end = first + walker->nodes->count;
    for (const tree_node *at = first; at < end; at++)
        if (at->owner != TREE_NONE && at->copies > 0)
            moved_to[at->owner] = 1;
    for (size_t i = 0; i < objects->count; i++) {
        annotation *object = annotation_at(objects, i);
        if (moved_to[i]) {
            moved_to[i] = kept;
            *annotation_at(objects, kept++) = *object;
            continue;
        }
        extras_warnings_about(&walker->warnings, "node", object->node, object->name);
        extras_warnings_add(&walker->warnings, "it has no triangles, so it cannot be an object");
        annotation_free(object);
        moved_to[i] = TREE_NONE;
    }
    objects->count = kept;
    for (tree_node *at = first; at < end; at++)
        if (at->owner != TREE_NONE)
            at->owner = moved_to[at->owner];
    free(moved_to);
}

static void walk_scene(tree_walker *walker, size_t node_count) {
    json_field scene = default_scene(walker->root);
    extras_of_scene(scene, walker->annotations, &walker->warnings);
    enqueue(
        walker, field_get(scene, "nodes"),
        &(tree_node){.to_owner = AFFINE_IDENTITY, .owner = TREE_NONE, .collider = COLLIDER_UNSET});
    for (size_t i = 0; i < walker->nodes->count && field_ok(walker->root); i++) {
        progress_report("reading nodes", i, node_count);
        document_release(walker->root.file);
        visit_node(walker, &walker->nodes->visits[i]);
    }
    if (field_ok(walker->root))
        drop_empty_objects(walker);
    if (field_ok(walker->root) && !share_shapes(walker->nodes, walker->annotations))
        field_fail(walker->root, OUT_OF_MEMORY);
}

bool tree_walk(json_field root, tree *tree, model *result) {
    size_t node_count = field_count(field_get(root, "nodes"));
    size_t mesh_count = field_count(field_get(root, "meshes"));
    tree->visits = calloc(node_count + 1, sizeof *tree->visits);
    tree_walker walker = {.root = root,
                          .nodes = tree,
                          .seen = calloc(node_count + 1, sizeof *walker.seen),
                          .meshes = calloc(mesh_count + 1, sizeof *walker.meshes),
                          .annotations = &result->annotations};
    bool allocated = tree->visits && walker.seen && walker.meshes;
    if (allocated)
        walk_scene(&walker, node_count);
    if (!extras_warnings_close(&walker.warnings, &result->warnings) || !allocated)
        field_fail(root, OUT_OF_MEMORY);
    for (size_t i = 0; walker.meshes && i < mesh_count; i++)
        json_decref(walker.meshes[i].extras);
    free(walker.seen);
    free(walker.meshes);
    return field_ok(root);
}
