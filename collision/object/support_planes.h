// The few triangles that a moving object faces, as planes in that object's frame.
//
// A scanned mug has hundreds of edges within a millimetre of the table, and nearly all of them stay
// on their side of its plane. Heights over the plane tell which do not, far sooner than a sweep of
// each.
#pragma once

#include "collision/geometry/mesh_bvh.h"
#include "collision/geometry/upright.h"

enum { FACING_MAX_TRIANGLES = 32 };

typedef struct {
    region extent;   // In the frame of the triangle's surface.
    vec3 normal[2];  // At the start and at the end of the motion.
    float offset[2]; // A point's height is dot(normal, point) + offset.
    float deepest;   // The lowest final height of an edge that this plane is known to have stopped.
} faced_triangle;

typedef struct {
    faced_triangle items[FACING_MAX_TRIANGLES];
    unsigned count;
} facing_list;

// Lists the triangles within `path`, for an object that moves from one pose to another. Returns
// false when there are too many.
bool facing_collect(facing_list *facing, const mesh_bvh *mesh, capsule path, pose from, pose to);

// Sets of the listed triangles are bits.
static inline uint32_t facing_all(const facing_list *facing) {
    return (uint32_t)((1ULL << facing->count) - 1);
}

// Those of `live` that a box of the object, which moves within `path`, may come within `clearance`
// of during the first share `until` of the motion.
uint32_t facing_near_box(const facing_list *facing, uint32_t live, branch box, capsule path,
                         float until, float clearance);

// The same for the edges of a packet of the object: those that may come near any of `live`, as bits
// in the order of packet.new_edges.
uint32_t facing_edges(const facing_list *facing, uint32_t live, const packet *triangles,
                      float until, float clearance);

// Notes that an edge was stopped at a surface with this normal, in the frame that the object ends
// in. The motion has then failed, and only an edge that would go deeper there is still of interest.
void facing_note_stop(facing_list *facing, uint32_t live, vec3 a, vec3 b, vec3 normal);
