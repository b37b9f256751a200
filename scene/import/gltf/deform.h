// Morph targets and skins, which move a mesh's vertices to where they are drawn: by the default
// weights, and by the joints as they stand with no animation.
#pragma once

#include "base/list.h"
#include "scene/import/affine.h"
#include "scene/import/gltf/accessor.h"

// Sets of four joints and weights: JOINTS_0 and WEIGHTS_0, and so on.
enum { DEFORM_MAX_SETS = 8 };

typedef struct node_place node_place;

// For one file. Start with `arrays` set and the rest zeroed.
typedef struct {
    accessors *arrays;
    node_place *places; // By node, once a skin needs them.
    list *skins;        // Of affine, by skin: from a mesh's space to the file's, for each joint.
    size_t skin_count;
    size_t reads; // So far, against the limit.

    // Of the chosen node.
    json_field weights;
    const list *joints; // NULL with no skin.
    affine to_node;

    // Of the open primitive.
    list targets;
    size_t set_count;
    const accessor *sets[2 * DEFORM_MAX_SETS]; // Joints, then weights, for each.
} deformer;

// Whether the node may give its mesh another shape than other nodes do.
bool deform_is_by_node(json_field node);

// Chooses the node whose mesh is to be read. It lasts until document_release.
bool deform_choose_node(deformer *deformer, json_field node);

// Gives the names of the attributes that bind the primitive to the node's skin, in the order of
// `sets`, and returns how many there are. The caller then fills in `sets`.
typedef char attribute_name[16];
size_t deform_name_sets(deformer *deformer, json_field primitive,
                        attribute_name names[2 * DEFORM_MAX_SETS]);

// Checks `sets` and opens the morph targets, for a primitive with `vertices` of which at most
// `used` will be moved.
bool deform_open_primitive(deformer *deformer, json_field primitive, size_t vertices, size_t used);

// Moves one vertex of the open primitive. It stays in the node's own space.
bool deform_vertex(const deformer *deformer, json_field primitive, size_t vertex, double point[3]);

void deform_close(deformer *deformer);
