// Two meshes, met as convex pieces: hulls of an object's triangles (scene/convex/hull_tree.h),
// boxes of the static scene's tree, and at the bottom of both the triangles themselves.
//
// A piece is split only where it is near the other mesh and is not, at that place, as good as the
// surface. The pairs of pieces at which that ends are the *front*. It covers both meshes, and each
// of its pairs has a distance, so after a small motion few of them need another look.
#pragma once

#include "base/list.h"
#include "collision/geometry/tolerance.h"
#include "scene/convex/hull_tree.h"

// Objects rest this far from what bears them.
#define RESTING_GAP (OBJECT_MESH_ERROR + FINE_SKIN)

typedef enum { PIECE_HULL, PIECE_BOX, PIECE_TRIANGLE } piece_kind;

typedef struct {
    const void *source; // A hull_node, or the box_node or the packet that has it in `lane`.
    uint8_t kind, lane;
} piece;

// An object's mesh, and another or the static scene, in whose frame all poses and results are.
typedef struct {
    const hull_trees *trees;
    mesh_bvh meshes[2];
    const hull_node *roots[2]; // NULL for the static scene.
    const object_shape *shape; // Of the first.
    float reach;               // Contacts are looked for within this distance.
    float padding;             // The second counts as this much thicker, against rounding.
} mesh_pair;

typedef struct {
    piece pieces[2];
    float distance; // They are at least this far apart.
    vec3 normal;
    hull_simplex simplex;
} piece_pair;

// A run of piece_pair in a list.
typedef struct {
    uint32_t first, count;
} front;

// Calls `visit` for each pair of a front that needs no search to make: the top of both trees.
typedef void piece_visitor(const piece_pair *pair, void *context);
void pieces_visit_tops(const mesh_pair *meshes, const matrix *frame, piece_visitor *visit,
                       void *context);

// The same for the children of the piece on one side.
void pieces_visit_children(const mesh_pair *meshes, const matrix *frame, const piece_pair *parent,
                           int side, piece_visitor *visit, void *context);

// Two pieces as hulls, with the space that those of boxes and triangles need.
typedef struct {
    hull hulls[2];
    hull_block blocks[2][2];
} piece_hulls;

void pieces_load(const mesh_pair *meshes, const piece_pair *pair, piece_hulls *loaded);

// The piece's greatest width, about.
float piece_size(piece part);

enum { NEITHER_SIDE = -1 };

// The side to split before a contact across this gap can be taken for one between the meshes.
int pieces_side_to_split(const mesh_pair *meshes, const piece_pair *pair, const hull_gap *gap);

// The same for a further contact between pieces that have passed that test.
int pieces_hollow_side(const mesh_pair *meshes, const piece_pair *pair, const hull_gap *gap);
