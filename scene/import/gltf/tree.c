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
    transform place;
    uint64_t so_far, mesh, collider;
    uint64_t instances; // They are not read yet, so a node that has any is like no other.
} step;

static bool is_in_object(const visit *at) {
    return at->owner != TREE_NONE && at->copies > 0;
}

// Leaves in each `shape` a number that only duplicates share.
static bool number_lists(const tree *nodes, mark *objects) {
    json_t *steps = json_object();
    bool numbered = steps;
    for (size_t i = 0; i < nodes->count && numbered; i++) {
        const visit *at = &nodes->visits[i];
        if (!is_in_object(at))
            continue;
        step next = {at->to_owner, objects[at->owner].shape, at->mesh, at->collider,
                     at->instanced ? at->node : TREE_NONE};
        size_t number = numbering_of(steps, &next, sizeof next);
        numbered = number != SIZE_MAX;
        objects[at->owner].shape = number + 1;
    }
    json_decref(steps);
    return numbered;
}

bool twins_share_shapes(tree *nodes, markings *marked) {
    mark *objects = marked->objects.items;
    bool *repeated = calloc(marked->objects.count + 1, sizeof *repeated);
    json_t *lists = json_object();
    bool shared = repeated && lists && number_lists(nodes, objects);
    for (size_t i = 0; i < marked->objects.count && shared; i++) {
        size_t known = json_object_size(lists);
        objects[i].shape = numbering_of(lists, &objects[i].shape, sizeof objects[i].shape);
        repeated[i] = objects[i].shape < known;
        shared = objects[i].shape != SIZE_MAX;
    }
    for (size_t i = 0; i < nodes->count && shared; i++)
        if (is_in_object(&nodes->visits[i]) && repeated[nodes->visits[i].owner])
            nodes->visits[i].copies = 0;
    marked->shapes = calloc(json_object_size(lists) + 1, sizeof *marked->shapes);
    if (marked->shapes)
        marked->shape_count = json_object_size(lists);
    json_decref(lists);
    free(repeated);
    return shared && marked->shapes;
}

// ---- The walk

typedef struct {
    bool known;
    size_t triangles;
    json_t *extras;
} mesh_facts;

typedef struct {
    field root;
    tree *nodes;        // A queue, so depth costs no stack.
    bool *seen;         // By node.
    mesh_facts *meshes; // By mesh.
    markings *marked;
    remarks notes;
} walker;

// Each child starts as a copy of its parent, so that it is read only once, when its turn comes.
static void enqueue(walker *walk, field references, const visit *parent) {
    for (size_t i = 0; i < field_count(references); i++) {
        size_t node = field_index(field_at(references, i), "nodes");
        if (!field_ok(references))
            return;
        if (walk->seen[node]) {
            field_fail(field_at(references, i),
                       "nodes[%zu] is reached twice; nodes must form a tree, with no cycle or "
                       "second parent",
                       node);
            return;
        }
        walk->seen[node] = true;
        walk->nodes->visits[walk->nodes->count++] = (visit){.to_owner = parent->to_owner,
                                                            .node = (uint32_t)node,
                                                            .owner = parent->owner,
                                                            .collider = parent->collider};
    }
}

// Returns the extras of the node's mesh.
static json_t *visit_mesh(walker *walk, field node, visit *at) {
    field reference = field_get(node, "mesh");
    size_t index = field_index(reference, "meshes");
    if (!reference.value || !field_ok(node))
        return NULL;
    mesh_facts *facts = &walk->meshes[index];
    if (!facts->known) {
        field mesh = field_follow(reference, "meshes"),
              primitives = field_require(mesh, "primitives");
        for (size_t i = 0; i < field_count(primitives); i++)
            facts->triangles += primitive_count_triangles(field_at(primitives, i));
        facts->extras = extras_of_mesh(mesh, &walk->notes);
        facts->known = true;
    }
    at->mesh = (uint32_t)index;
    at->triangles = facts->triangles;
    if (at->triangles > 0) {
        at->copies = placing_count(node);
        at->instanced = placing_is_instanced(node);
    }
    return facts->extras;
}

// The list gets a name of its own, and with `with_socket` takes over the socket.
static bool add_mark(walker *walk, mark_list *list, mark *details, bool with_socket) {
    mark copy = *details;
    copy.name = details->name ? strdup(details->name) : NULL;
    if ((details->name && !copy.name) ||
        !list_reserve(&list->items, &list->capacity, list->count + 1, sizeof copy)) {
        free(copy.name);
        return field_fail(walk->root, OUT_OF_MEMORY);
    }
    *(with_socket ? &details->socket : &copy.socket) = (source_socket){0};
    list->items[list->count++] = copy;
    return true;
}

static void start_object(walker *walk, visit *at, mark *details) {
    mark_list *objects = &walk->marked->objects;
    if (at->owner != TREE_NONE) {
        remarks_add(&walk->notes, "it is within another object, and so a part of that one; to "
                                  "make it an object of its own, give it another parent");
    } else if (transform_flattens(&details->world)) {
        remarks_add(&walk->notes, "it is scaled to nothing, so it cannot be an object");
    } else if (add_mark(walk, objects, details, false)) {
        at->owner = (uint32_t)objects->count - 1;
        at->to_owner = TRANSFORM_IDENTITY;
    }
}

static void visit_node(walker *walk, visit *at) {
    field node = field_at(field_get(walk->root, "nodes"), at->node);
    transform local = placing_local(node);
    at->to_owner = transform_compose(&at->to_owner, &local);
    node_extras said = extras_of_node(node, visit_mesh(walk, node, at), &walk->notes);
    if (said.collider != COLLIDER_UNSET)
        at->collider = said.collider;
    markings *marked = walk->marked;
    said.details.node = at->node;
    said.details.world =
        at->owner == TREE_NONE
            ? at->to_owner
            : transform_compose(&marked->objects.items[at->owner].world, &at->to_owner);
    if (said.object)
        start_object(walk, at, &said.details);
    if (said.spawn)
        add_mark(walk, &marked->spawns, &said.details, false);
    if (said.socket)
        add_mark(walk, &marked->sockets, &said.details, true);
    if (said.zone)
        add_mark(walk, &marked->zones, &said.details, false);
    mark_free(&said.details);
    enqueue(walk, field_get(node, "children"), at);
}

static field default_scene(field root) {
    field chosen = field_get(root, "scene"), scenes = field_get(root, "scenes");
    if (chosen.value)
        return field_follow(chosen, "scenes");
    return field_count(scenes) > 0 ? field_at(scenes, 0) : chosen;
}

// Only now is it known which objects have no triangles anywhere below them.
static void drop_empty_objects(walker *walk) {
    mark_list *objects = &walk->marked->objects;
    uint32_t *moved_to = calloc(objects->count + 1, sizeof *moved_to), kept = 0;
    if (!moved_to) {
        field_fail(walk->root, OUT_OF_MEMORY);
        return;
    }
    visit *first = walk->nodes->visits, *end = first + walk->nodes->count;
    for (const visit *at = first; at < end; at++)
        if (at->owner != TREE_NONE && at->copies > 0)
            moved_to[at->owner] = 1;
    for (size_t i = 0; i < objects->count; i++) {
        mark *object = &objects->items[i];
        if (moved_to[i]) {
            moved_to[i] = kept;
            objects->items[kept++] = *object;
            continue;
        }
        remarks_turn_to(&walk->notes, "node", object->node, object->name);
        remarks_add(&walk->notes, "it has no triangles, so it cannot be an object");
        mark_free(object);
        moved_to[i] = TREE_NONE;
    }
    objects->count = kept;
    for (visit *at = first; at < end; at++)
        if (at->owner != TREE_NONE)
            at->owner = moved_to[at->owner];
    free(moved_to);
}

static void walk_scene(walker *walk, size_t node_count) {
    field scene = default_scene(walk->root);
    extras_of_scene(scene, walk->marked, &walk->notes);
    enqueue(
        walk, field_get(scene, "nodes"),
        &(visit){.to_owner = TRANSFORM_IDENTITY, .owner = TREE_NONE, .collider = COLLIDER_UNSET});
    for (size_t i = 0; i < walk->nodes->count && field_ok(walk->root); i++) {
        progress_report("reading nodes", i, node_count);
        document_put_back(walk->root.file);
        visit_node(walk, &walk->nodes->visits[i]);
    }
    if (field_ok(walk->root))
        drop_empty_objects(walk);
}

bool tree_walk(field root, tree *nodes, model *result) {
    size_t node_count = field_count(field_get(root, "nodes"));
    size_t mesh_count = field_count(field_get(root, "meshes"));
    nodes->visits = calloc(node_count + 1, sizeof *nodes->visits);
    result->marked = calloc(1, sizeof *result->marked);
    walker walk = {.root = root,
                   .nodes = nodes,
                   .seen = calloc(node_count + 1, sizeof *walk.seen),
                   .meshes = calloc(mesh_count + 1, sizeof *walk.meshes),
                   .marked = result->marked};
    bool allocated = nodes->visits && walk.marked && walk.seen && walk.meshes;
    if (allocated)
        walk_scene(&walk, node_count);
    if (!remarks_close(&walk.notes, &result->warnings) || !allocated)
        field_fail(root, OUT_OF_MEMORY);
    for (size_t i = 0; walk.meshes && i < mesh_count; i++)
        json_decref(walk.meshes[i].extras);
    free(walk.seen);
    free(walk.meshes);
    return field_ok(root);
}
