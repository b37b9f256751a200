#include "collision/object/mesh_sweep.h"

#include "collision/geometry/tolerance.h"

// Support planes: the few triangles that a moving object faces, as planes in that object's frame.
// A scanned mug has hundreds of edges within a millimetre of the table. Heights over the table's
// plane tell which edges may cross it, far sooner than a sweep of each.

enum { MOST_PLANES = 32 };

typedef struct {
    region extent;   // In the frame of the triangle's surface.
    vec3 normal[2];  // At the start and at the end of the motion.
    float offset[2]; // A point's height is dot(normal, point) + offset.
    float deepest;   // The lowest final height of an edge that this plane is known to have stopped.
} support_plane;

typedef struct {
    support_plane items[MOST_PLANES];
    unsigned count;
} support_planes;

// Sets of the listed triangles are bits.
static inline uint32_t planes_all(const support_planes *planes) {
    return (uint32_t)((1ULL << planes->count) - 1);
}

typedef struct {
    support_planes *planes;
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
        if (job->planes->count == MOST_PLANES)
            return false;
        support_plane *added = &job->planes->items[job->planes->count++];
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
static bool planes_collect(support_planes *planes, const mesh_bvh *mesh, capsule path, pose from,
                           pose to) {
    collection job = {planes, region_around(path.a, path.b, path.radius), path.a, {from, to}};
    planes->count = 0;
    return bvh_visit(mesh, path, collect_packet, &job);
}

typedef struct {
    vec3 normal;
    float offset;
} height_map;

// Points move on straight lines, so their heights change evenly.
static height_map heights_at(const support_plane *plane, float share) {
    return (height_map){vec_lerp(plane->normal[0], plane->normal[1], share),
                        plane->offset[0] + (plane->offset[1] - plane->offset[0]) * share};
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
static uint32_t planes_near_box(const support_planes *planes, uint32_t live, branch box,
                                capsule path, float until, float clearance) {
    region reach = region_around(path.a, path.b, path.radius);
    for (uint32_t left = live; left; left &= left - 1) {
        int index = __builtin_ctz(left);
        const support_plane *plane = &planes->items[index];
        int before = side_of(heights_at(plane, 0), box.centre, box.half, clearance);
        height_map last = heights_at(plane, 1);
        last.offset -= plane->deepest;
        if ((before > 0 && side_of(last, box.centre, box.half, 0) > 0) ||
            (before &&
             before == side_of(heights_at(plane, until), box.centre, box.half, clearance)) ||
            !region_overlaps(plane->extent, reach))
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
static uint32_t planes_near_edges(const support_planes *planes, uint32_t live,
                                  const packet *triangles, float until, float clearance) {
    uint32_t near = 0;
    for (; live; live &= live - 1) {
        const support_plane *plane = &planes->items[__builtin_ctz(live)];
        height_map start = heights_at(plane, 0);
        height_map end = heights_at(plane, until);
        height_map last = heights_at(plane, 1);
        uint32_t over = 0;
        uint32_t under = 0;
        for (unsigned lane = 0; lane < triangles->count; lane++) {
            for (unsigned k = 0; k < 3; k++) {
                vec3 corner = packet_corner(triangles, lane, k);
                float before = vec_dot(start.normal, corner) + start.offset;
                float after = vec_dot(end.normal, corner) + end.offset;
                bool no_worse =
                    before > 0 && vec_dot(last.normal, corner) + last.offset >= plane->deepest;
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
static void planes_note_stop(support_planes *planes, uint32_t live, vec3 a, vec3 b, vec3 normal) {
    for (; live; live &= live - 1) {
        support_plane *plane = &planes->items[__builtin_ctz(live)];
        vec3 up = plane->normal[1];
        float height = min_f(vec_dot(up, a), vec_dot(up, b)) + plane->offset[1];
        if (vec_dot(up, normal) > 0.9999F)
            plane->deepest = min_f(plane->deepest, height - 1e-5F);
    }
}

// In a search for contacts, one part stands for a whole packet that is within so many margins.
#define SAMPLED_SIZE 4

// An edge that lies along a face is nearest to it at any one point, which is too little to stand
// on. So a long one is searched in pieces.
#define PIECE_LENGTH 0.008F
enum { MOST_PIECES = 6 };

#define TRUSTED_LENGTH 0.25F // Of an edge that is swept whole.

// The parts of one of the meshes, as they move in the frame of the other.
typedef struct {
    mesh_sweep *sweep;
    const mesh_bvh *own, *other;
    pose from, to;
    bool edges;      // Or corners.
    bool of_target;  // The roles are swapped.
    float lookahead; // The share of the motion that moves the mover by about a skin.
    mesh_sweep_listener *listen;
    void *context;
    vec3 origin; // Of `from` and `to`, in the frame of `own`.
} search;

// The triangles near a box of the mover. There is no list while they are too many for one.
typedef struct {
    support_planes *list;
    uint32_t live; // Those not yet ruled out.
    int listings;  // How many more levels of the tree may try to make a list.
} live_planes;

// The path of a ball.
static capsule path_between(const mesh_sweep *sweep, pose from, pose to, vec3 centre,
                            float radius) {
    vec3 start = pose_apply(from, centre);
    return (capsule){start, vec_lerp(start, pose_apply(to, centre), sweep->until),
                     radius + OBJECT_MESH_ERROR + sweep->margin + 3 * sweep->rounding};
}

// A part that stays this far from a triangle is of no interest.
static float clearance_of(const mesh_sweep *sweep) {
    return OBJECT_MESH_ERROR + 3 * sweep->rounding +
           (sweep->moving ? FINE_SKIN / 4 : sweep->margin);
}

static float girth(region space) {
    vec3 size = vec_sub(space.high, space.low);
    return size.x + size.y + size.z;
}

// Joins the path to the place that grows least by it, unless it is better kept apart.
static void note_region(mesh_sweep *sweep, capsule path) {
    region added = region_around(path.a, path.b, path.radius);
    int best = sweep->region_count;
    region joined = added;
    float least = best < MESH_SWEEP_MAX_REGIONS ? girth(added) / 2 : 1e30F;
    for (int i = 0; i < sweep->region_count; i++) {
        region both = region_with(region_with(sweep->regions[i], added.low), added.high);
        if (girth(both) - girth(sweep->regions[i]) < least) {
            least = girth(both) - girth(sweep->regions[i]);
            joined = both;
            best = i;
        }
    }
    sweep->regions[best] = joined;
    sweep->region_count += best == sweep->region_count;
}

static bool in_reach(const search *search, region space) {
    for (int i = 0; search->of_target && i < search->sweep->region_count; i++)
        if (region_overlaps(search->sweep->regions[i], space))
            return true;
    return !search->of_target;
}

// The slab that a box sweeps, across its thinnest side.
static slab slab_of_box(const search *search, branch box, capsule path) {
    vec3 half = box.half;
    vec3 axis = half.x <= min_f(half.y, half.z) ? (vec3){1, 0, 0}
                : half.y <= half.z              ? (vec3){0, 1, 0}
                                                : (vec3){0, 0, 1};
    vec3 normal = quat_rotate(search->from.rotation, axis);
    vec3 at_end = quat_rotate(quat_inverse(search->to.rotation), normal);
    float before = vec_dot(half, axis);
    float after = abs_f(at_end.x) * half.x + abs_f(at_end.y) * half.y + abs_f(at_end.z) * half.z;
    after = before + (after - before) * search->sweep->until;
    float rise = vec_dot(vec_sub(path.b, path.a), normal);
    return (slab){normal, min_f(-before, rise - after) - clearance_of(search->sweep),
                  max_f(before, rise + after) + clearance_of(search->sweep)};
}

// Neighbouring triangles are nearly flat, so the slab that they sweep is far thinner than their
// box.
static slab slab_of(const search *search, const packet *triangles, vec3 origin) {
    vec3 mean = packet_normal(triangles, 0);
    for (unsigned lane = 1; lane < triangles->count; lane++) {
        vec3 normal = packet_normal(triangles, lane);
        mean = vec_mad(mean, normal, vec_dot(mean, normal) < 0 ? -1.0F : 1.0F);
    }
    vec3 at_start = vec_unit(mean, (vec3){0, 1, 0});
    slab layer = {quat_rotate(search->from.rotation, at_start), 1e30F, -1e30F};
    vec3 at_end = quat_rotate(quat_inverse(search->to.rotation), layer.normal);
    float start_offset = vec_dot(vec_sub(search->from.position, origin), layer.normal);
    float end_offset = vec_dot(vec_sub(search->to.position, origin), layer.normal);
    for (uint32_t left = triangles->new_corners; left; left &= left - 1) {
        unsigned bit = (unsigned)__builtin_ctz(left);
        vec3 corner = vec_sub(packet_corner(triangles, bit / 3, bit % 3), search->origin);
        float before = vec_dot(corner, at_start) + start_offset;
        float after =
            before + (vec_dot(corner, at_end) + end_offset - before) * search->sweep->until;
        layer.low = min_f(layer.low, min_f(before, after) - clearance_of(search->sweep));
        layer.high = max_f(layer.high, max_f(before, after) + clearance_of(search->sweep));
    }
    return layer;
}

// A long edge that passes close to something may be stopped short of it, since the rounding of the
// plane between them adds up along its length. Its halves are then swept instead.
static bool sweep_edge(const mesh_bvh *mesh, const capsule_move *move, mesh_hit *hit) {
    if (!bvh_sweep_move(mesh, move, FINE_SKIN, hit))
        return false;
    if (hit->distance <= move->from.radius + FINE_SKIN / 2 ||
        vec_distance(move->from.a, move->from.b) < TRUSTED_LENGTH)
        return true;
    capsule_move first = *move;
    capsule_move second = *move;
    first.from.b = second.from.a = vec_lerp(move->from.a, move->from.b, 0.5F);
    first.to_b = second.to_a = vec_lerp(move->to_a, move->to_b, 0.5F);
    mesh_hit other;
    bool stopped = sweep_edge(mesh, &first, hit);
    if (!sweep_edge(mesh, &second, &other))
        return stopped;
    if (!stopped || other.t < hit->t)
        *hit = other;
    return true;
}

static bool meets(const search *search, capsule part, mesh_hit *hit) {
    mesh_sweep *sweep = search->sweep;
    part = (capsule){vec_sub(part.a, search->origin), vec_sub(part.b, search->origin),
                     part.radius + (sweep->margin > 0 ? sweep->rounding : 0)};
    capsule placed = capsule_from(search->from, part);
    if (!sweep->moving) {
        placed.radius += sweep->margin;
        return bvh_nearest(search->other, placed, hit);
    }
    vec3 to_a = vec_lerp(placed.a, pose_apply(search->to, part.a), sweep->until);
    vec3 to_b = vec_lerp(placed.b, pose_apply(search->to, part.b), sweep->until);
    if (!sweep_edge(search->other, &(capsule_move){placed, to_a, to_b}, hit))
        return false;
    hit->t *= sweep->until;
    sweep->until = min_f(sweep->until, hit->t + search->lookahead);
    return true;
}

static bool tell_pieces(const search *search, capsule edge) {
    int pieces = (int)min_f(vec_distance(edge.a, edge.b) / PIECE_LENGTH, MOST_PIECES);
    for (int i = 0; pieces > 1 && i < pieces; i++) {
        capsule piece = {vec_lerp(edge.a, edge.b, (float)i / (float)pieces),
                         vec_lerp(edge.a, edge.b, (float)(i + 1) / (float)pieces), edge.radius};
        mesh_hit hit;
        if (meets(search, piece, &hit) && !search->listen(piece, hit, search->context))
            return false;
    }
    return true;
}

static bool search_packet(const search *search, const packet *triangles, capsule path,
                          live_planes near) {
    const mesh_sweep *sweep = search->sweep;
    uint32_t parts = search->edges ? triangles->new_edges : triangles->new_corners;
    if (near.list)
        parts &=
            planes_near_edges(near.list, near.live, triangles, sweep->until, clearance_of(sweep));
    else if (!bvh_may_enter(search->other, path, slab_of(search, triangles, path.a)))
        return true;
    if (!search->of_target)
        note_region(search->sweep, path);
    if (!sweep->moving && path.radius < SAMPLED_SIZE * sweep->margin)
        parts &= -parts;
    for (; parts; parts &= parts - 1) {
        unsigned bit = (unsigned)__builtin_ctz(parts);
        capsule part = {packet_corner(triangles, bit / 3, bit % 3),
                        packet_corner(triangles, bit / 3, (bit + search->edges) % 3),
                        OBJECT_MESH_ERROR};
        mesh_hit hit;
        if (!in_reach(search, region_around(part.a, part.b, 0)) || !meets(search, part, &hit))
            continue;
        if (near.list && sweep->moving)
            planes_note_stop(near.list, near.live, part.a, part.b,
                             quat_rotate(quat_inverse(search->to.rotation), hit.normal));
        if (!search->listen(part, hit, search->context) ||
            (!sweep->moving && !tell_pieces(search, part)))
            return false;
    }
    return true;
}

static bool search_node(const search *search, const box_node *node, capsule path,
                        live_planes near) {
    const mesh_sweep *sweep = search->sweep;
    support_planes listed;
    if (!near.list && near.listings-- > 0 &&
        planes_collect(&listed, search->other, path, search->from, search->to))
        near = (live_planes){&listed, planes_all(&listed), 0};
    for (unsigned lane = 0; lane < PACKET_SIZE; lane++) {
        branch box = node_branch(node, lane);
        if (box.half.x < 0 || !in_reach(search, (region){vec_sub(box.centre, box.half),
                                                         vec_add(box.centre, box.half)}))
            continue;
        capsule inner = path_between(sweep, search->from, search->to,
                                     vec_sub(box.centre, search->origin), vec_length(box.half));
        live_planes nearer = near;
        if (near.list && !(nearer.live = planes_near_box(near.list, near.live, box, inner,
                                                         sweep->until, clearance_of(sweep))))
            continue;
        if (box.child & CHILD_PACKET) {
            if (!search_packet(search, bvh_packet(search->own, box.child & ~CHILD_PACKET), inner,
                               nearer))
                return false;
        } else if ((near.list ||
                    bvh_may_enter(search->other, inner, slab_of_box(search, box, inner))) &&
                   !search_node(search, bvh_node(search->own, box.child), inner, nearer)) {
            return false;
        }
    }
    return true;
}

static capsule whole_path(const mesh_sweep *sweep) {
    return path_between(sweep, sweep->from, sweep->to, sweep->centre, sweep->radius);
}

static bool run(search search, int listings) {
    const mesh_sweep *sweep = search.sweep;
    float travel =
        vec_distance(pose_apply(sweep->from, sweep->centre), pose_apply(sweep->to, sweep->centre));
    search.lookahead = FINE_SKIN / max_f(travel, FINE_SKIN);
    for (uint32_t top = 0; top < search.own->top_count; top++)
        if (!search_node(&search, &search.own->tops[top], whole_path(sweep),
                         (live_planes){.listings = listings}))
            return false;
    return true;
}

bool mesh_sweep_may_meet(const mesh_sweep *sweep) {
    return bvh_overlaps(&sweep->target, whole_path(sweep));
}

bool mesh_sweep_edges(mesh_sweep *sweep, mesh_sweep_listener *listen, void *context) {
    sweep->region_count = 0;
    return run((search){sweep,
                        &sweep->mover,
                        &sweep->target,
                        sweep->from,
                        sweep->to,
                        true,
                        false,
                        0,
                        listen,
                        context,
                        {0, 0, 0}},
               2);
}

bool mesh_sweep_corners(mesh_sweep *sweep, mesh_sweep_listener *listen, void *context) {
    // A corner that was turned about a far origin would be rounded far more.
    vec3 origin = sweep->rounding > 0 ? sweep->from.position : (vec3){0, 0, 0};
    return sweep->region_count == 0 ||
           run((search){sweep, &sweep->target, &sweep->mover,
                        pose_relative(sweep->from, (pose){origin, QUAT_IDENTITY}),
                        pose_relative(sweep->to, (pose){origin, QUAT_IDENTITY}),
                        !sweep->moving && sweep->margin <= 0, true, 0, listen, context, origin},
               0);
}
