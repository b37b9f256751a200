#include "scene/import/gltf/instances.h"

#include <stdlib.h>

#include "scene/import/intern.h"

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
