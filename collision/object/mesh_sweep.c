#include "collision/object/mesh_sweep.h"

#include "collision/geometry/tolerance.h"

// Support planes: the few triangles that a moving object faces, as planes in that object's frame.
// A scanned mug has hundreds of edges within a millimetre of the table. Heights over the table's
// plane tell which edges may cross it, far sooner than a sweep of each.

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

// Sets of the listed triangles are bits.
static inline uint32_t facing_all(const facing_list *facing) {
    return (uint32_t)((1ULL << facing->count) - 1);
}

typedef struct {
    facing_list *facing;
    region reach;
    vec3 middle; // Planes are turned to face this.
    pose mover[2];
} collection;

static bool collect_packet(const packet *triangles, void *context) {
    collection *job = context;
    for (unsigned lane = 0; lane < triangles->count; lane++) {
        vec3 corner = packet_corner(triangles, lane, 0);
        region extent = {corner, corner};
        for (unsigned k = 1; k < 3; k++)
            extent = region_with(extent, packet_corner(triangles, lane, k));
        if (!region_overlaps(extent, job->reach))
            continue;
        if (job->facing->count == FACING_MAX_TRIANGLES)
            return false;
        faced_triangle *added = &job->facing->items[job->facing->count++];
        added->extent = extent;
        vec3 normal = packet_normal(triangles, lane);
        normal = vec_dot(vec_sub(job->middle, corner), normal) < 0 ? vec_scale(normal, -1) : normal;
        added->deepest = 1e30F;
        for (int end = 0; end < 2; end++) {
            added->normal[end] = quat_rotate(quat_inverse(job->mover[end].rotation), normal);
            added->offset[end] = vec_dot(vec_sub(job->mover[end].position, corner), normal);
        }
    }
    return true;
}

// Lists the triangles within `path`, for an object that moves from one pose to another. Returns
// false when there are too many.
static bool facing_collect(facing_list *facing, const mesh_bvh *mesh, capsule path, pose from,
                           pose to) {
    collection job = {facing, region_around(path.a, path.b, path.radius), path.a, {from, to}};
    facing->count = 0;
    return bvh_visit(mesh, path, collect_packet, &job);
}

typedef struct {
    vec3 normal;
    float offset;
} height_map;

// Points move on straight lines, so their heights change evenly.
static height_map heights_at(const faced_triangle *faced, float share) {
    return (height_map){vec_lerp(faced->normal[0], faced->normal[1], share),
                        faced->offset[0] + (faced->offset[1] - faced->offset[0]) * share};
}

// 1 when the whole box is over the plane by more than `clearance`, -1 when under it, and else 0.
static int side_of(height_map map, vec3 centre, vec3 half, float clearance) {
    float height = vec_dot(map.normal, centre) + map.offset;
    float margin = clearance + abs_f(map.normal.x) * half.x + abs_f(map.normal.y) * half.y +
                   abs_f(map.normal.z) * half.z;
    return (height > margin) - (height < -margin);
}

// Those of `live` that a box of the object, which moves within `path`, may come within `clearance`
// of during the first share `until` of the motion.
static uint32_t facing_near_box(const facing_list *facing, uint32_t live, branch box, capsule path,
                                float until, float clearance) {
    region reach = region_around(path.a, path.b, path.radius);
    for (uint32_t left = live; left; left &= left - 1) {
        int index = __builtin_ctz(left);
        const faced_triangle *faced = &facing->items[index];
        int before = side_of(heights_at(faced, 0), box.centre, box.half, clearance);
        height_map last = heights_at(faced, 1);
        last.offset -= faced->deepest;
        if ((before > 0 && side_of(last, box.centre, box.half, 0) > 0) ||
            (before &&
             before == side_of(heights_at(faced, until), box.centre, box.half, clearance)) ||
            !region_overlaps(faced->extent, reach))
            live &= ~(1U << index);
    }
    return live;
}

// Bit 3 * lane + k: both ends of that edge are among `corners`.
static uint32_t edges_between(uint32_t corners) {
    const uint32_t first = 0x249249; // Corner 0 of every lane.
    return corners & ((corners >> 1 & (first | first << 1)) | (corners & first) << 2);
}

// The same for the edges of a packet of the object: those that may come near any of `live`, as bits
// in the order of packet.new_edges.
static uint32_t facing_edges(const facing_list *facing, uint32_t live, const packet *triangles,
                             float until, float clearance) {
    uint32_t near = 0;
    for (; live; live &= live - 1) {
        const faced_triangle *faced = &facing->items[__builtin_ctz(live)];
        height_map start = heights_at(faced, 0);
        height_map end = heights_at(faced, until);
        height_map last = heights_at(faced, 1);
        uint32_t over = 0;
        uint32_t under = 0;
        for (unsigned lane = 0; lane < triangles->count; lane++) {
            for (unsigned k = 0; k < 3; k++) {
                vec3 corner = packet_corner(triangles, lane, k);
                float before = vec_dot(start.normal, corner) + start.offset;
                float after = vec_dot(end.normal, corner) + end.offset;
                bool no_worse =
                    before > 0 && vec_dot(last.normal, corner) + last.offset >= faced->deepest;
                over |= (uint32_t)(no_worse || min_f(before, after) > clearance) << (3 * lane + k);
                under |= (uint32_t)(max_f(before, after) < -clearance) << (3 * lane + k);
            }
        }
        near |= ~(edges_between(over) | edges_between(under));
    }
    return near;
}

// Notes that an edge was stopped at a surface with this normal, in the frame that the object ends
// in. The motion has then failed, and only an edge that would go deeper there is still of interest.
static void facing_note_stop(facing_list *facing, uint32_t live, vec3 a, vec3 b, vec3 normal) {
    for (; live; live &= live - 1) {
        faced_triangle *faced = &facing->items[__builtin_ctz(live)];
        vec3 up = faced->normal[1];
        float height = min_f(vec_dot(up, a), vec_dot(up, b)) + faced->offset[1];
        if (vec_dot(up, normal) > 0.9999F)
            faced->deepest = min_f(faced->deepest, height - 1e-5F);
    }
}

// In a search for contacts, one part stands for a whole packet that is within so many margins.
#define SAMPLED_SIZE 4

// An edge that lies along a face is nearest to it at any one point, which is too little to stand
// on. So a long one is searched in pieces.
#define PIECE_LENGTH 0.008F
enum { MOST_PIECES = 6 };

// The parts of one of the meshes, as they move in the frame of the other.
typedef struct {
    passage *test;
    const mesh_bvh *own, *other;
    pose from, to;
    bool edges;      // Or corners.
    bool of_target;  // The roles are swapped.
    float lookahead; // The share of the motion that moves the mover by about a skin.
    passage_listener *listen;
    void *context;
} search;

// The triangles near a box of the mover. There is no list while they are too many for one.
typedef struct {
    facing_list *list;
    uint32_t live; // Those not yet ruled out.
    int listings;  // How many more levels of the tree may try to make a list.
} faced;

// The path of a ball.
static capsule path_between(const passage *test, pose from, pose to, vec3 centre, float radius) {
    vec3 start = pose_apply(from, centre);
    return (capsule){start, vec_lerp(start, pose_apply(to, centre), test->until),
                     radius + OBJECT_MESH_ERROR + test->margin};
}

// A part that stays this far from a triangle is of no interest.
static float clearance_of(const passage *test) {
    return OBJECT_MESH_ERROR + (test->moving ? FINE_SKIN / 4 : test->margin);
}

static float girth(region space) {
    vec3 size = vec_sub(space.high, space.low);
    return size.x + size.y + size.z;
}

// Joins the path to the place that grows least by it, unless it is better kept apart.
static void note_place(passage *test, capsule path) {
    region added = region_around(path.a, path.b, path.radius);
    int best = test->place_count;
    region joined = added;
    float least = best < PASSAGE_MAX_PLACES ? girth(added) / 2 : 1e30F;
    for (int i = 0; i < test->place_count; i++) {
        region both = region_with(region_with(test->places[i], added.low), added.high);
        if (girth(both) - girth(test->places[i]) < least) {
            least = girth(both) - girth(test->places[i]);
            joined = both;
            best = i;
        }
    }
    test->places[best] = joined;
    test->place_count += best == test->place_count;
}

static bool in_reach(const search *job, region space) {
    for (int i = 0; job->of_target && i < job->test->place_count; i++)
        if (region_overlaps(job->test->places[i], space))
            return true;
    return !job->of_target;
}

// The slab that a box sweeps, across its thinnest side.
static slab slab_of_box(const search *job, branch box, capsule path) {
    vec3 half = box.half;
    vec3 axis = half.x <= min_f(half.y, half.z) ? (vec3){1, 0, 0}
                : half.y <= half.z              ? (vec3){0, 1, 0}
                                                : (vec3){0, 0, 1};
    vec3 normal = quat_rotate(job->from.rotation, axis);
    vec3 at_end = quat_rotate(quat_inverse(job->to.rotation), normal);
    float before = vec_dot(half, axis);
    float after = abs_f(at_end.x) * half.x + abs_f(at_end.y) * half.y + abs_f(at_end.z) * half.z;
    after = before + (after - before) * job->test->until;
    float rise = vec_dot(vec_sub(path.b, path.a), normal);
    return (slab){normal, min_f(-before, rise - after) - clearance_of(job->test),
                  max_f(before, rise + after) + clearance_of(job->test)};
}

// Neighbouring triangles are nearly flat, so the slab that they sweep is far thinner than their
// box.
static slab slab_of(const search *job, const packet *triangles, vec3 origin) {
    vec3 mean = packet_normal(triangles, 0);
    for (unsigned lane = 1; lane < triangles->count; lane++) {
        vec3 normal = packet_normal(triangles, lane);
        mean = vec_mad(mean, normal, vec_dot(mean, normal) < 0 ? -1.0F : 1.0F);
    }
    vec3 at_start = vec_unit(mean, (vec3){0, 1, 0});
    slab layer = {quat_rotate(job->from.rotation, at_start), 1e30F, -1e30F};
    vec3 at_end = quat_rotate(quat_inverse(job->to.rotation), layer.normal);
    float start_offset = vec_dot(vec_sub(job->from.position, origin), layer.normal);
    float end_offset = vec_dot(vec_sub(job->to.position, origin), layer.normal);
    for (uint32_t left = triangles->new_corners; left; left &= left - 1) {
        unsigned bit = (unsigned)__builtin_ctz(left);
        vec3 corner = packet_corner(triangles, bit / 3, bit % 3);
        float before = vec_dot(corner, at_start) + start_offset;
        float after = before + (vec_dot(corner, at_end) + end_offset - before) * job->test->until;
        layer.low = min_f(layer.low, min_f(before, after) - clearance_of(job->test));
        layer.high = max_f(layer.high, max_f(before, after) + clearance_of(job->test));
    }
    return layer;
}

static bool meets(const search *job, capsule part, mesh_hit *hit) {
    passage *test = job->test;
    capsule placed = capsule_from(job->from, part);
    if (!test->moving) {
        placed.radius += test->margin;
        return bvh_nearest(job->other, placed, hit);
    }
    vec3 to_a = vec_lerp(placed.a, pose_apply(job->to, part.a), test->until);
    vec3 to_b = vec_lerp(placed.b, pose_apply(job->to, part.b), test->until);
    if (!bvh_sweep(job->other, placed, to_a, to_b, FINE_SKIN, hit))
        return false;
    hit->t *= test->until;
    test->until = min_f(test->until, hit->t + job->lookahead);
    return true;
}

static bool tell_pieces(const search *job, capsule edge) {
    int pieces = (int)min_f(vec_distance(edge.a, edge.b) / PIECE_LENGTH, MOST_PIECES);
    for (int i = 0; pieces > 1 && i < pieces; i++) {
        capsule piece = {vec_lerp(edge.a, edge.b, (float)i / (float)pieces),
                         vec_lerp(edge.a, edge.b, (float)(i + 1) / (float)pieces), edge.radius};
        mesh_hit hit;
        if (meets(job, piece, &hit) && !job->listen(piece, hit, job->context))
            return false;
    }
    return true;
}

static bool search_packet(const search *job, const packet *triangles, capsule path, faced near) {
    const passage *test = job->test;
    uint32_t parts = job->edges ? triangles->new_edges : triangles->new_corners;
    if (near.list)
        parts &= facing_edges(near.list, near.live, triangles, test->until, clearance_of(test));
    else if (!bvh_may_enter(job->other, path, slab_of(job, triangles, path.a)))
        return true;
    if (!job->of_target)
        note_place(job->test, path);
    if (!test->moving && path.radius < SAMPLED_SIZE * test->margin)
        parts &= -parts;
    for (; parts; parts &= parts - 1) {
        unsigned bit = (unsigned)__builtin_ctz(parts);
        capsule part = {packet_corner(triangles, bit / 3, bit % 3),
                        packet_corner(triangles, bit / 3, (bit + job->edges) % 3),
                        OBJECT_MESH_ERROR};
        mesh_hit hit;
        if (!in_reach(job, region_around(part.a, part.b, 0)) || !meets(job, part, &hit))
            continue;
        if (near.list && test->moving)
            facing_note_stop(near.list, near.live, part.a, part.b,
                             quat_rotate(quat_inverse(job->to.rotation), hit.normal));
        if (!job->listen(part, hit, job->context) || (!test->moving && !tell_pieces(job, part)))
            return false;
    }
    return true;
}

static bool search_node(const search *job, const box_node *node, capsule path, faced near) {
    const passage *test = job->test;
    facing_list listed;
    if (!near.list && near.listings-- > 0 &&
        facing_collect(&listed, job->other, path, job->from, job->to))
        near = (faced){&listed, facing_all(&listed), 0};
    for (unsigned lane = 0; lane < PACKET_SIZE; lane++) {
        branch box = node_branch(node, lane);
        if (box.half.x < 0 ||
            !in_reach(job, (region){vec_sub(box.centre, box.half), vec_add(box.centre, box.half)}))
            continue;
        capsule inner = path_between(test, job->from, job->to, box.centre, vec_length(box.half));
        faced nearer = near;
        if (near.list && !(nearer.live = facing_near_box(near.list, near.live, box, inner,
                                                         test->until, clearance_of(test))))
            continue;
        if (box.child & CHILD_PACKET) {
            if (!search_packet(job, &job->own->packets[box.child & ~CHILD_PACKET], inner, nearer))
                return false;
        } else if ((near.list || bvh_may_enter(job->other, inner, slab_of_box(job, box, inner))) &&
                   !search_node(job, &job->own->nodes[box.child], inner, nearer)) {
            return false;
        }
    }
    return true;
}

static capsule whole_path(const passage *test) {
    return path_between(test, test->from, test->to, test->centre, test->radius);
}

static bool run(search job, int listings) {
    const passage *test = job.test;
    float travel =
        vec_distance(pose_apply(test->from, test->centre), pose_apply(test->to, test->centre));
    job.lookahead = FINE_SKIN / max_f(travel, FINE_SKIN);
    for (uint32_t top = 0; top < job.own->top_count; top++)
        if (!search_node(&job, &job.own->tops[top], whole_path(test),
                         (faced){.listings = listings}))
            return false;
    return true;
}

bool passage_may_meet(const passage *test) {
    return bvh_overlaps(&test->target, whole_path(test));
}

bool passage_edges(passage *test, passage_listener *listen, void *context) {
    test->place_count = 0;
    return run((search){test, &test->mover, &test->target, test->from, test->to, true, false, 0,
                        listen, context},
               2);
}

bool passage_corners(passage *test, passage_listener *listen, void *context) {
    return test->place_count == 0 ||
           run((search){test, &test->target, &test->mover, pose_relative(test->from, POSE_IDENTITY),
                        pose_relative(test->to, POSE_IDENTITY), !test->moving && test->margin <= 0,
                        true, 0, listen, context},
               0);
}
