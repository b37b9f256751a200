// Triangles in SIMD packets under a tree of boxes, and the queries on them.
//
// Triangles have two faces and need not form a solid. Results are in the surface's own frame. They
// depend neither on the order of the boxes nor on the instruction set: ties go to the triangle with
// the lower number.
#pragma once

#include <stdint.h>

#include "collision/geometry/matrix.h"
#include "collision/geometry/upright.h"

enum { PACKET_SIZE = 8, BVH_MAX_DEPTH = 48 };

// Eight triangles side by side. Spare lanes repeat the first.
typedef struct {
    float corner[3][3][PACKET_SIZE]; // [corner][axis][lane]
    float normal[3][PACKET_SIZE];    // Zero for a sliver, which is then met by its edges alone.
    // Bit 3 * lane + k: corner k, or the edge from it to the next, occurs here for the first time.
    uint32_t new_corners, new_edges;
    uint32_t count;
    uint32_t padding[5];
} packet;

// Eight boxes side by side, each around a packet or another node. Spare ones have a negative size.
typedef struct {
    float centre[3][PACKET_SIZE];
    float half[3][PACKET_SIZE];
    uint32_t child[PACKET_SIZE]; // The index of a node, or CHILD_PACKET + that of a packet.
} box_node;

#define CHILD_PACKET 0x80000000U

// One box of a node.
typedef struct {
    PADDED_VEC3(centre);
    PADDED_VEC3(half);
    uint32_t child;
} branch;

// A view that owns nothing. Its triangles are those under the `tops`.
typedef struct {
    const box_node *tops;
    uint32_t top_count;
#ifndef __wasm__
    const box_node *nodes;
    const packet *packets;
#endif
} mesh_bvh;

// A browser holds only some parts of the trees, and clients/solver/parts.c defines these. There, a
// node's number is its address. Packets have the server's numbers, since those decide ties.
extern const packet **bvh_packets;
const packet *bvh_missing_packet(uint32_t index); // It has no triangles.

static inline uint32_t bvh_child(const box_node *node) {
    return (uint32_t)(uintptr_t)node;
}

// The solver reaches nodes and packets only through these two.
#ifdef __wasm__
static inline const box_node *bvh_node(const mesh_bvh *mesh, uint32_t child) {
    return (const box_node *)child;
}

static inline const packet *bvh_packet(const mesh_bvh *mesh, uint32_t index) {
    return bvh_packets[index] ? bvh_packets[index] : bvh_missing_packet(index);
}
#else
static inline const box_node *bvh_node(const mesh_bvh *mesh, uint32_t child) {
    return &mesh->nodes[child];
}

static inline const packet *bvh_packet(const mesh_bvh *mesh, uint32_t index) {
    return &mesh->packets[index];
}
#endif

// A sphere has a == b.
typedef struct {
    vec3 a, b;
    float radius;
} capsule;

// A capsule whose ends go straight to two points.
typedef struct {
    capsule from;
    vec3 to_a, to_b;
} capsule_move;

typedef struct {
    float t;           // The share of a sweep's motion before the contact.
    float distance;    // From the capsule's axis to `point`, or along a line.
    vec3 point;        // On the triangle.
    vec3 normal;       // Unit, from the triangle toward what was cast.
    uint32_t triangle; // PACKET_SIZE * packet + lane.
} mesh_hit;

// Moves the ends of `from` straight to `to_a` and `to_b`. Returns false if the axis never comes
// nearer to a triangle than the radius. Otherwise `hit` is the first contact, between a quarter and
// half of `skin` short of touching. A triangle that is nearer than the radius at the start stops
// only a motion toward it, and one that the axis already crosses stops nothing. `hit` may be NULL.
bool bvh_sweep_move(const mesh_bvh *mesh, const capsule_move *move, float skin, mesh_hit *hit);

// A capsule that is passed by value is copied in wider pieces than it was written in, which stalls
// the processor. So the frequent queries take pointers, behind wrappers that are inlined.
static inline bool bvh_sweep(const mesh_bvh *mesh, capsule from, vec3 to_a, vec3 to_b, float skin,
                             mesh_hit *hit) {
    return bvh_sweep_move(mesh, &(capsule_move){from, to_a, to_b}, skin, hit);
}

// The triangle nearest to the axis, if any is within the radius. The distance is 0 for a crossing.
bool bvh_nearest_to(const mesh_bvh *mesh, const capsule *probe, mesh_hit *hit);

static inline bool bvh_nearest(const mesh_bvh *mesh, capsule probe, mesh_hit *hit) {
    return bvh_nearest_to(mesh, &probe, hit);
}

// Whether any triangle is within the radius of the axis.
static inline bool bvh_overlaps(const mesh_bvh *mesh, capsule probe) {
    return bvh_nearest_to(mesh, &probe, NULL);
}

// A quick lower bound on the distance from the axis to any triangle, up to the radius.
float bvh_clearance(const mesh_bvh *mesh, const capsule *probe);

// The space between two parallel planes, at these heights along `normal` over the probe's end a.
typedef struct {
    vec3 normal;
    float low, high;
} slab;

// A quick test that is true at least whenever a triangle enters the part of a capsule in a slab.
bool bvh_may_enter(const mesh_bvh *mesh, capsule probe, slab layer);

// Casts a ray each way from `origin`: hits[0] along the unit `direction`, up to `forward`, and
// hits[1] against it, up to `backward`. Bit i of the result says that hits[i] is set; if not, it
// has only the distance that was given.
unsigned bvh_line(const mesh_bvh *mesh, vec3 origin, vec3 direction, float forward, float backward,
                  mesh_hit hits[2]);

// The same along +Y, for `length` each way, and quicker.
unsigned bvh_plumb(const mesh_bvh *mesh, vec3 origin, float length, mesh_hit *up, mesh_hit *down);

// A ball lowered onto the ground at (x, z).
typedef struct {
    float x, z, radius;
    float low, high; // The ground is at least `low`, and is touched no higher than `high`.
    float min_up;    // Triangles whose normal has less than this along Y are not ground.
} footprint;

// The highest ground under a footprint: the height at (x, z) of a face that the ball lies on, and
// that rounded off by the ball beyond an edge.
bool bvh_ground(const mesh_bvh *mesh, footprint foot, float *height);

// Calls `visit` for at least every packet that has a triangle within the capsule, until it returns
// false. Returns whether it never did.
typedef bool packet_visitor(const packet *triangles, void *context);
bool bvh_visit(const mesh_bvh *mesh, capsule probe, packet_visitor *visit, void *context);

// Lists in `tops` at least every packet that has a triangle in `space`, and returns how many. It
// gives up, and returns one more than `most`, when they are more than that.
uint32_t bvh_narrow(const mesh_bvh *mesh, region space, box_node *tops, uint32_t most);

static inline vec3 packet_corner(const packet *triangles, unsigned lane, unsigned corner) {
    const float(*axes)[PACKET_SIZE] = triangles->corner[corner];
    return (vec3){axes[0][lane], axes[1][lane], axes[2][lane]};
}

static inline vec3 packet_normal(const packet *triangles, unsigned lane) {
    return (vec3){triangles->normal[0][lane], triangles->normal[1][lane],
                  triangles->normal[2][lane]};
}

// A box in single precision is this much larger, for each metre that it is from the origin.
#define BOX_ROUNDING 1e-6F

// How far rounding can move a point here, beyond the 0.1 mm that skins allow for: nothing within a
// kilometre of the origin, and then a millimetre in ten.
static inline float rounding_at(vec3 at) {
    return max_f(1e-7F * max_f(abs_f(at.x), max_f(abs_f(at.y), abs_f(at.z))) - 1e-4F, 0);
}

static inline region box_with_margin(region space, float margin) {
    vec3 at = space.low;
    return region_grown(space,
                        margin + BOX_ROUNDING * (100 + abs_f(at.x) + abs_f(at.y) + abs_f(at.z)));
}

static inline region capsule_box(const capsule *probe) {
    return box_with_margin((region){vec_min(probe->a, probe->b), vec_max(probe->a, probe->b)},
                           probe->radius);
}

static inline region capsule_move_box(const capsule_move *move, float skin) {
    const capsule *from = &move->from;
    region ends = {vec_min(vec_min(from->a, from->b), vec_min(move->to_a, move->to_b)),
                   vec_max(vec_max(from->a, from->b), vec_max(move->to_a, move->to_b))};
    return box_with_margin(ends, from->radius + skin);
}

static inline capsule capsule_in(pose frame, capsule outer) {
    return (capsule){pose_unapply(frame, outer.a), pose_unapply(frame, outer.b), outer.radius};
}

// Undoes capsule_in.
INLINE_IF_NATIVE capsule capsule_from(pose frame, capsule local) {
    return (capsule){pose_apply(frame, local.a), pose_apply(frame, local.b), local.radius};
}

static inline region branch_extent(branch box) {
    return (region){vec_sub(box.centre, box.half), vec_add(box.centre, box.half)};
}

static inline branch node_branch(const box_node *node, unsigned lane) {
    return (branch){.centre = {node->centre[0][lane], node->centre[1][lane], node->centre[2][lane]},
                    .half = {node->half[0][lane], node->half[1][lane], node->half[2][lane]},
                    .child = node->child[lane]};
}

static inline void node_set(box_node *node, unsigned lane, branch box) {
    node->centre[0][lane] = box.centre.x;
    node->centre[1][lane] = box.centre.y;
    node->centre[2][lane] = box.centre.z;
    node->half[0][lane] = box.half.x;
    node->half[1][lane] = box.half.y;
    node->half[2][lane] = box.half.z;
    node->child[lane] = box.child;
}

// Makes every box of the node a spare one.
static inline void node_clear(box_node *node) {
    for (int axis = 0; axis < 3; axis++) {
        for (int lane = 0; lane < PACKET_SIZE; lane++) {
            node->centre[axis][lane] = 0;
            node->half[axis][lane] = -1e18F;
        }
    }
}

// Adds a box to a row of nodes that has `count` of them so far.
static inline void nodes_append(box_node *nodes, uint32_t count, branch box) {
    if (count % PACKET_SIZE == 0)
        node_clear(&nodes[count / PACKET_SIZE]);
    node_set(&nodes[count / PACKET_SIZE], count % PACKET_SIZE, box);
}

struct capsule_set;

// The builds of the SIMD kernel behind the queries, one for each instruction set.
typedef struct {
    bool (*sweep)(const mesh_bvh *, const capsule_move *, float, mesh_hit *);
    // With no hit to fill in, stops at the first triangle within the radius.
    bool (*nearest)(const mesh_bvh *, const capsule *, mesh_hit *);
    float (*clearance)(const mesh_bvh *, const capsule *);
    bool (*may_enter)(const mesh_bvh *, capsule, slab);
    unsigned (*line)(const mesh_bvh *, vec3, vec3, float, float, mesh_hit *);
    unsigned (*plumb)(const mesh_bvh *, vec3, float, mesh_hit *, mesh_hit *);
    bool (*ground)(const mesh_bvh *, footprint, float *);
    bool (*visit)(const mesh_bvh *, capsule, packet_visitor *, void *);
    uint32_t (*narrow)(const mesh_bvh *, region, box_node *, uint32_t);
    const char *name;
    // For capsule_set.h. It clears `which`, unless it leaves those capsules to search one by one.
    uint32_t (*nearest_each)(const mesh_bvh *, const struct capsule_set *, const matrix *,
                             uint32_t *which, mesh_hit *);
} kernel;

// Four lanes: SSE2, NEON or WebAssembly SIMD.
extern const kernel kernel_baseline;

#if defined(__x86_64__)
extern const kernel kernel_avx2;
#endif

// The fastest build that this processor runs.
const kernel *kernel_best(void);
