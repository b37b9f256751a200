// The form in which the baked scene is downloaded. It is private to this version.
//
// A part is a connected piece of one tree. Its leaves are packets, and the names of other parts. It
// has only the triangles' corners and the tree's shape: the boxes and normals are made again from
// those. Its packets' numbers follow from where it is named, so its bytes depend on nothing else.
//
//     part        its name, a tree
//     first part  a baked_scene and its small arrays; then, at `packets.offset`, each layer's
//                 filled trees, and each shape's
//     tree        a tag, and what that calls for
//     number      seven bits a byte, the lowest first; the eighth says that more follow
//     signed      a number: twice the value, with all bits flipped if that is negative
//     point       three signed: its floats' bits, as integers, less those of the point before
//     corner      a number: how many new corners ago it was new; or 0 and a point
#pragma once

#include "collision/geometry/baked.h"

enum {
    PART_NAME_BYTES = 32,       // Text: a hash of the rest of the part.
    PART_RECENT_CORNERS = 4096, // A corner refers back fewer than this many.
    PART_BOX_STEPS = 1024,      // Of an obstacle's numbers, to the unit.
    PART_BOX_NUMBERS = sizeof(upright_box) / sizeof(float),
};

enum {
    TAG_NODE = 0,             // Plus 0 to 8: so many trees.
    TAG_PACKET = PACKET_SIZE, // Plus 1 to 8: three corners for each of so many triangles.
    // Its name, two points that bound it, and as numbers its size and the packets under its root.
    TAG_PART = 2 * PACKET_SIZE + 1,
    // Its upright box about its tree's centre, as signed; its filters and layer; and its tree. The
    // box is only to be drawn.
    TAG_OBSTACLE,
    TAG_NUMBERED, // The number of its first packet, and a tree. Packets are otherwise counted on.
    TAG_AGAIN,    // The last tree that was numbered.
};

// How soon someone at `at` may need what is in a region. Other storeys are far.
static inline float part_distance(region extent, vec3 at) {
    vec3 gap = vec_sub(vec_max(extent.low, vec_min(at, extent.high)), at);
    return vec_length(vec_raise(gap, gap.y));
}

// That is measured from this far over the feet.
#define PART_VIEW_HEIGHT 1.0F
