#include "scene/import/gltf/tree.h"

#include <stdlib.h>
#include <string.h>

#include "collision/geometry/assembly.h"
#include "scene/import/gltf/deform.h"
#include "scene/import/gltf/node_transform.h"
#include "scene/import/gltf/primitive.h"
#include "scene/import/intern.h"
#include "scene/import/property.h"
#include "scene/progress.h"

// ---- Linked duplicates
//
// Finds the objects that are linked duplicates: the same meshes, in the same places below their
// nodes.

// One more mesh on top of those so far. Numbering these gives equal lists equal numbers.
typedef struct {
    affine place;
    uint64_t so_far, mesh, collider;
    uint64_t node; // Instances and skins are not read yet, so a node that has any is like no other.
} shape_key;

static bool is_in_object(const tree_node *at) {
    return at->owner != MODEL_NONE && at->copies > 0;
}

// Leaves in each `shape` a number that only duplicates share.
static bool number_lists(const tree *tree, annotated_object *objects) {
    json_t *steps = json_object();
    bool numbered = steps;
    for (size_t i = 0; i < tree->count && numbered; i++) {
        const tree_node *at = &tree->visits[i];
        if (!is_in_object(at))
            continue;
        shape_key next = {at->to_owner, objects[at->owner].shape, at->mesh,
                          at->settings.traits.collider,
                          at->instanced || at->deformed ? at->node : MODEL_NONE};
        size_t number = intern_index(steps, &next, sizeof next);
        numbered = number != SIZE_MAX;
        objects[at->owner].shape = number + 1;
    }
    json_decref(steps);
    return numbered;
}

static bool share_shapes(tree *tree, file_annotations *annotations) {
    annotated_object *objects = annotations->objects.items;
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
    const model_input *input;
    clips clips;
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
        walker->annotations->node_parents[node] = parent->node;
        walker->nodes->visits[walker->nodes->count++] = (tree_node){.to_owner = parent->to_owner,
                                                                    .node = (uint32_t)node,
                                                                    .owner = parent->owner,
                                                                    .settings = parent->settings,
                                                                    .hidden = parent->hidden};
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
    if (at->triangles > 0 && !at->hidden) {
        at->deformed = deform_is_by_node(node);
        at->copies = node_transform_count(node);
        at->instanced = node_transform_is_instanced(node);
    }
    return summary->extras;
}

static annotated_object *find_object(const tree_walker *walker, uint32_t index) {
    return index == MODEL_NONE ? NULL : annotated_object_at(&walker->annotations->objects, index);
}

// With names of its own, and no socket.
static annotation copy_details(tree_walker *walker, const annotation *details) {
    annotation copy = *details;
    copy.name = details->name ? strdup(details->name) : NULL;
    copy.parent = details->parent ? strdup(details->parent) : NULL;
    copy.socket = (source_socket){0};
    if ((details->name && !copy.name) || (details->parent && !copy.parent))
        field_fail(walker->root, OUT_OF_MEMORY);
    return copy;
}

// NULL when out of memory.
static annotation *add_annotation(tree_walker *walker, list *annotations,
                                  const annotation *details) {
    if (!list_lengthen(annotations, annotations->count + 1, sizeof *details)) {
        field_fail(walker->root, OUT_OF_MEMORY);
        return NULL;
    }
    annotation *added = annotation_at(annotations, annotations->count - 1);
    *added = copy_details(walker, details);
    return added;
}

// An object is climbable or not as a whole, so a node that differs from it has to be a part.
static bool differs_in_climbing(const annotated_object *owner, const node_extras *extras) {
    return owner && !extras->merged &&
           (owner->traits.climb == true) != (extras->settings.traits.climb == true);
}

static bool can_be_object(tree_walker *walker, const tree_node *at, const node_extras *extras) {
    const annotated_object *owner = find_object(walker, extras->details.owner);
    if (at->hidden || affine_flattens(&extras->details.world)) {
        if (extras->object)
            extras_warnings_add(&walker->warnings, "it is %s, so it cannot be an object",
                                at->hidden ? "hidden" : "scaled to nothing");
        return false;
    }
    if (!owner || owner->depth < ASSEMBLY_MOST_DEPTH)
        return true;
    extras_warnings_add(&walker->warnings,
                        "it is within over %d objects, and so is merged into the nearest",
                        ASSEMBLY_MOST_DEPTH);
    return false;
}

// Takes over what the extras give the object.
static bool start_object(tree_walker *walker, json_field node, tree_node *at, node_extras *extras) {
    list *objects = &walker->annotations->objects;
    if (!list_lengthen(objects, objects->count + 1, sizeof(annotated_object)))
        return field_fail(node, OUT_OF_MEMORY);
    const annotated_object *above = find_object(walker, at->owner);
    bool in_scenery = !above || above->given.scenery;
    annotated_object *object = annotated_object_at(objects, objects->count - 1);
    *object = (annotated_object){.at = copy_details(walker, &extras->details),
                                 .given = extras->given,
                                 .has_axis = extras->has_axis,
                                 .traits = at->settings.traits,
                                 .marked = extras->object,
                                 .outermost = extras->object && in_scenery,
                                 .depth = above ? above->depth + 1 : 0};
    extras->given = (source_object){0};
    object->given.scenery = !extras->object && in_scenery;
    object->given.locked |= !extras->object && extras->playing.duration == 0;
    if (extras->playing.duration > 0) {
        object->motion = clips_read_motion(&walker->clips, extras->playing, node);
        if (!object->motion)
            field_fail(node, OUT_OF_MEMORY);
    }
    at->owner = (uint32_t)objects->count - 1;
    at->to_owner = AFFINE_IDENTITY;
    return true;
}

static void set_mate(tree_walker *walker, const tree_node *at, const source_mate *mate) {
    annotated_object *owner = find_object(walker, at->owner);
    if (!owner || owner->has_mate) {
        extras_warnings_add(&walker->warnings, "%s, so \"mate\" is ignored",
                            owner ? "its object has a mate already" : "it is within no object");
        return;
    }
    affine local = affine_from_parts(mate->position, mate->rotation, (double[3]){1, 1, 1});
    owner->mate = affine_compose(&at->to_owner, &local);
    owner->has_mate = true;
}

static void set_layer(tree_walker *walker, tree_node *at, const list *names) {
    if (!walker->input->scenery_of)
        return;
    if (at->owner != MODEL_NONE) {
        if (names->count > 0)
            extras_warnings_add(&walker->warnings, "it is an object or within one, and only "
                                                   "scenery is in layers, so \"layer\" is ignored");
        return;
    }
    size_t number = property_find_layers(walker->input->scenery_of, names);
    list *listed = &walker->annotations->layer_nodes;
    if (names->count > 0 && number == 0) {
        bool is_full = walker->input->scenery_of->layers.count == SCENE_MAX_LAYERS;
        extras_warnings_add(&walker->warnings,
                            "the scene has the limit of %d %s, so \"layer\" is ignored",
                            is_full ? SCENE_MAX_LAYERS : SCENE_MAX_INTERSECTIONS,
                            is_full ? "layers" : "different lists of layers");
    } else if (number == SIZE_MAX ||
               (number != at->settings.traits.layer &&
                !list_push(listed, &(source_layer_node){at->node, (uint32_t)number}))) {
        field_fail(walker->root, OUT_OF_MEMORY);
    } else {
        at->settings.traits.layer = (uint8_t)number;
    }
}

// A socket on an object's own node is on that object, unless it is where the object is kept.
static bool keeps_object(const source_socket *socket, const annotated_object *object) {
    for (size_t i = 0; i < socket->accept_count; i++)
        if (object->at.name && strcmp(socket->accepts[i], object->at.name) == 0)
            return true;
    return socket->accept_count == 0 && object->given.joint.type == JOINT_NONE;
}

// `object` is the one that the node itself is, or NULL.
static void add_marks(tree_walker *walker, const tree_node *at, node_extras *extras,
                      const annotated_object *object) {
    file_annotations *annotations = walker->annotations;
    annotation *details = &extras->details, within = *details;
    if (object) {
        within.owner = at->owner;
        within.parent = NULL;
        within.detached = false;
    }
    if (extras->spawn)
        add_annotation(walker, &annotations->spawns, details);
    if (extras->zone)
        add_annotation(walker, &annotations->zones, &within);
    if (!extras->socket)
        return;
    annotation *socket =
        add_annotation(walker, &annotations->sockets,
                       object && keeps_object(&details->socket, object) ? details : &within);
    if (socket) {
        socket->socket = details->socket;
        details->socket = (source_socket){0};
    }
}

static void visit_node(tree_walker *walker, tree_node *at) {
    json_field node = field_at(field_get(walker->root, "nodes"), at->node);
    affine local = node_transform_local(node);
    at->to_owner = affine_compose(&at->to_owner, &local);
    json_field visibility = field_get(field_get(node, "extensions"), "KHR_node_visibility");
    at->hidden |= !field_flag(field_get(visibility, "visible"), true);
    node_extras extras = extras_of_node(node, visit_mesh(walker, node, at), at->settings,
                                        &walker->clips, &walker->warnings);
    const annotated_object *owner = find_object(walker, at->owner);
    at->settings = extras.settings;
    at->unplayed = (uint8_t)extras.playing.unplayed;
    extras.details.node = at->node;
    extras.details.owner = at->owner;
    extras.details.world = owner ? affine_compose(&owner->at.world, &at->to_owner) : at->to_owner;
    if (extras.overruled)
        extras_warnings_add(&walker->warnings,
                            "it has a joint, so its animation is not played; remove the joint, or "
                            "set \"animation\" to false");
    if (owner && extras.merged)
        at->settings.traits.climb = owner->traits.climb;
    bool started =
        (extras.object || extras.playing.duration > 0 || differs_in_climbing(owner, &extras)) &&
        can_be_object(walker, at, &extras) && start_object(walker, node, at, &extras);
    if (extras.mate.given)
        set_mate(walker, at, &extras.mate);
    if (extras.has_layer)
        set_layer(walker, at, &extras.layers);
    add_marks(walker, at, &extras, started ? find_object(walker, at->owner) : NULL);
    extras_free(&extras);
    enqueue(walker, field_get(node, "children"), at);
}

// ---- Once all nodes are known

static void warn_of_unplayed(tree_walker *walker, const tree_node *at) {
    static const struct {
        unsigned flag;
        const char *text;
    } texts[] = {
        {UNPLAYED_SCALE, "its scale is animated, which is not played: a solid keeps its size"},
        {UNPLAYED_MORPH, "its morph targets are animated, which is not played"},
        {UNPLAYED_SKIN, "it belongs to a skinned mesh, so its animation is not played"},
        {UNPLAYED_CLIPS, "several animations move it, and the first is played; \"clip\" chooses"},
    };
    document_release(walker->root.file);
    json_field node = field_at(field_get(walker->root, "nodes"), at->node);
    extras_warnings_about(&walker->warnings, "node", at->node,
                          json_string_value(json_object_get(node.value, "name")));
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        if (at->unplayed & texts[i].flag)
            extras_warnings_add(&walker->warnings, "%s", texts[i].text);
}

// Nobody misses the animation of a camera or a light. Bones have no triangles, but do move some.
static void check_animations(tree_walker *walker, size_t node_count) {
    bool *shows = calloc(node_count + 1, sizeof *shows);
    if (!shows) {
        field_fail(walker->root, OUT_OF_MEMORY);
        return;
    }
    const tree_node *first = walker->nodes->visits, *end = first + walker->nodes->count;
    for (const tree_node *at = end; at-- > first;) {
        uint32_t parent = walker->annotations->node_parents[at->node];
        shows[at->node] |= at->copies > 0;
        if (parent != MODEL_NONE)
            shows[parent] |= shows[at->node];
    }
    for (const tree_node *at = first; at < end; at++)
        if (at->unplayed && (shows[at->node] || at->unplayed & UNPLAYED_SKIN))
            warn_of_unplayed(walker, at);
    free(shows);
}

// Leaves MODEL_NONE for an object that has no triangles anywhere below it.
static void find_stand_ins(tree_walker *walker) {
    annotated_object *objects = walker->annotations->objects.items;
    size_t count = walker->annotations->objects.count;
    for (size_t i = 0; i < count; i++)
        objects[i].stand_in = MODEL_NONE;
    for (size_t i = 0; i < walker->nodes->count; i++) {
        const tree_node *at = &walker->nodes->visits[i];
        if (is_in_object(at))
            objects[at->owner].stand_in = at->owner;
    }
    for (size_t i = count; i-- > 0;) {
        annotated_object *owner = find_object(walker, objects[i].at.owner);
        if (owner && owner->stand_in == MODEL_NONE)
            owner->stand_in = objects[i].stand_in;
    }
}

static void renumber(uint32_t *owner, const uint32_t *moved_to) {
    if (*owner != MODEL_NONE)
        *owner = moved_to[*owner];
}

// What was within one of them then belongs to the object above it.
static void drop_empty_objects(tree_walker *walker) {
    file_annotations *annotations = walker->annotations;
    list *objects = &annotations->objects;
    uint32_t *moved_to = calloc(objects->count + 1, sizeof *moved_to), kept = 0;
    if (!moved_to) {
        field_fail(walker->root, OUT_OF_MEMORY);
        return;
    }
    find_stand_ins(walker);
    for (size_t i = 0; i < objects->count; i++) {
        annotated_object *object = annotated_object_at(objects, i);
        renumber(&object->at.owner, moved_to);
        if (object->stand_in != MODEL_NONE) {
            moved_to[i] = kept;
            *annotated_object_at(objects, kept++) = *object;
            continue;
        }
        extras_warnings_about(&walker->warnings, "node", object->at.node, object->at.name);
        if (object->marked)
            extras_warnings_add(&walker->warnings,
                                "it has no triangles, so it cannot be an object");
        moved_to[i] = object->at.owner;
        annotated_object_free(object);
    }
    objects->count = kept;
    for (uint32_t i = 0; i < kept; i++)
        find_object(walker, i)->stand_in = moved_to[find_object(walker, i)->stand_in];
    for (size_t i = 0; i < walker->nodes->count; i++)
        renumber(&walker->nodes->visits[i].owner, moved_to);
    for (size_t i = 0; i < annotations->sockets.count; i++)
        renumber(&annotation_at(&annotations->sockets, i)->owner, moved_to);
    for (size_t i = 0; i < annotations->zones.count; i++)
        renumber(&annotation_at(&annotations->zones, i)->owner, moved_to);
    free(moved_to);
}

static annotated_object *top_of(const tree_walker *walker, annotated_object *object) {
    while (object->at.owner != MODEL_NONE)
        object = find_object(walker, object->at.owner);
    return object;
}

static bool number_trees(tree_walker *walker) {
    file_annotations *annotations = walker->annotations;
    annotated_object *objects = annotations->objects.items;
    size_t count = annotations->objects.count;
    annotations->tree_sizes = calloc(count + 1, sizeof *annotations->tree_sizes);
    for (size_t i = 0; i < count; i++)
        objects[i].tree = SIZE_MAX;
    for (size_t i = 0; i < count; i++)
        if (objects[i].marked && top_of(walker, &objects[i])->tree == SIZE_MAX)
            top_of(walker, &objects[i])->tree = annotations->tree_count++;
    annotations->marked_tree_count = annotations->tree_count;
    for (size_t i = 0; i < count && annotations->tree_sizes; i++) {
        size_t tree = top_of(walker, &objects[i])->tree;
        objects[i].tree = tree == SIZE_MAX ? annotations->tree_count++ : tree;
        annotations->tree_sizes[objects[i].tree]++;
    }
    return annotations->tree_sizes;
}

static json_field default_scene(json_field root) {
    json_field chosen = field_get(root, "scene"), scenes = field_get(root, "scenes");
    if (chosen.value)
        return field_follow(chosen, "scenes");
    return field_count(scenes) > 0 ? field_at(scenes, 0) : chosen;
}

static void start_scene(tree_walker *walker, model *result) {
    json_field scene = default_scene(walker->root);
    tree_node top = {.to_owner = AFFINE_IDENTITY,
                     .node = MODEL_NONE,
                     .owner = MODEL_NONE,
                     .settings = {TRAITS_UNSET, (uint8_t)walker->input->animation, CLIPS_ANY}};
    extras_of_scene(scene, walker->annotations, &top.settings, &walker->clips, &walker->warnings);
    const char *flaw = walker->clips.flaw.message;
    if (*flaw && top.settings.animation != ANIMATION_OFF &&
        !list_add_string(&result->warnings, "%s (no animation is played)", flaw))
        field_fail(scene, OUT_OF_MEMORY);
    enqueue(walker, field_get(scene, "nodes"), &top);
}

static void walk_scene(tree_walker *walker, size_t node_count) {
    for (size_t i = 0; i < walker->nodes->count && field_ok(walker->root); i++) {
        progress_report("reading nodes", i, node_count);
        document_release(walker->root.file);
        visit_node(walker, &walker->nodes->visits[i]);
    }
    if (field_ok(walker->root))
        check_animations(walker, node_count);
    if (field_ok(walker->root))
        drop_empty_objects(walker);
    if (field_ok(walker->root) &&
        !(number_trees(walker) && share_shapes(walker->nodes, walker->annotations)))
        field_fail(walker->root, OUT_OF_MEMORY);
}

bool tree_walk(json_field root, buffers *buffers, const model_input *input, tree *tree,
               model *result) {
    size_t node_count = field_count(field_get(root, "nodes"));
    size_t mesh_count = field_count(field_get(root, "meshes"));
    file_annotations *annotations = &result->annotations;
    tree->visits = calloc(node_count + 1, sizeof *tree->visits);
    annotations->node_parents = calloc(node_count + 1, sizeof *annotations->node_parents);
    annotations->layer_nodes = LIST_OF(source_layer_node);
    tree_walker walker = {.root = root,
                          .input = input,
                          .nodes = tree,
                          .seen = calloc(node_count + 1, sizeof *walker.seen),
                          .meshes = calloc(mesh_count + 1, sizeof *walker.meshes),
                          .annotations = annotations};
    bool allocated = tree->visits && annotations->node_parents && walker.seen && walker.meshes;
    clips_open(&walker.clips, root, buffers);
    if (allocated) {
        start_scene(&walker, result);
        walk_scene(&walker, node_count);
    }
    if (!extras_warnings_close(&walker.warnings, &result->warnings) || !allocated)
        field_fail(root, OUT_OF_MEMORY);
    for (size_t i = 0; walker.meshes && i < mesh_count; i++)
        json_decref(walker.meshes[i].extras);
    clips_close(&walker.clips);
    free(walker.seen);
    free(walker.meshes);
    return field_ok(root);
}
