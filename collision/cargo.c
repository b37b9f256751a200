#include "collision/cargo.h"

#include "collision/facing.h"
#include "collision/tolerance.h"

// The farthest that an object is shifted to free it from a surface.
#define MOST_LOOSENING 0.02F

typedef struct {
    const vicinity *near;
    const object_shape *shape;
    surface mesh;
    pose from, to;
    bool moving;  // A sweep; otherwise a search for contacts.
    float margin; // Around the edges' own thickness.
    cargo_listener *listen;
    void *context;
    bool met;

    // What is stopped later than this share of the motion does not matter, and is not looked for.
    float until;
    float lookahead; // How far that lies past the first contact.
} cargo_query;

static bool finished(const cargo_query *query) {
    return query->met && !query->listen;
}

static void report(cargo_query *query, capsule part, const contact *met) {
    query->met = true;
    if (query->moving)
        query->until = min_f(query->until, met->hit.t + query->lookahead);
    if (query->listen)
        query->listen(part, met, query->context);
}

static bool test_edge(cargo_query *query, vec3 a, vec3 b, contact *met) {
    capsule edge = {pose_apply(query->from, a), pose_apply(query->from, b), OBJECT_MESH_ERROR};
    bool found;
    if (query->moving) {
        found = vicinity_sweep(query->near, edge, pose_apply(query->to, a),
                               pose_apply(query->to, b), met);
    } else {
        edge.radius += query->margin;
        found = vicinity_nearest(query->near, edge, met);
    }
    if (found)
        report(query, (capsule){a, b, OBJECT_MESH_ERROR}, met);
    return found;
}

// The path of a ball of the object.
static capsule path_of(const cargo_query *query, vec3 centre, float radius) {
    vec3 start = pose_apply(query->from, centre);
    return (capsule){start, vec_lerp(start, pose_apply(query->to, centre), query->until),
                     radius + OBJECT_MESH_ERROR + query->margin};
}

// An edge that stays this far from a triangle is of no interest.
static float clearance_of(const cargo_query *query) {
    return OBJECT_MESH_ERROR + (query->moving ? FINE_SKIN / 4 : query->margin);
}

static void test_edges_in(cargo_query *query, const packet *triangles, facing_list *facing,
                          uint32_t live) {
    uint32_t edges = triangles->new_edges;
    if (facing)
        edges &= facing_edges(facing, live, triangles, query->until, clearance_of(query));
    for (; edges && !finished(query); edges &= edges - 1) {
        unsigned bit = (unsigned)__builtin_ctz(edges);
        vec3 a = packet_corner(triangles, bit / 3, bit % 3);
        vec3 b = packet_corner(triangles, bit / 3, (bit + 1) % 3);
        contact met;
        if (test_edge(query, a, b, &met) && facing && query->moving)
            facing_note_stop(facing, live, a, b,
                             quat_rotate(quat_inverse(query->to.rotation), met.hit.normal));
    }
}

// `facing` lists the triangles near this box, of which the bits of `live` are not yet ruled out. It
// is NULL while they are too many to list.
static void test_edges_under(cargo_query *query, branch box, facing_list *facing, uint32_t live) {
    capsule path = path_of(query, box.centre, vec_length(box.half));
    facing_list listed;
    if (!facing && facing_collect(&listed, query->near, path, query->from, query->to)) {
        facing = &listed;
        live = facing_all(facing);
    }
    if (facing)
        live = facing_near_box(facing, live, box, path, query->until, clearance_of(query));
    if (facing ? !live : !vicinity_overlaps(query->near, path))
        return;
    if (box.child & CHILD_PACKET) {
        test_edges_in(query, &query->mesh.packets[box.child & ~CHILD_PACKET], facing, live);
        return;
    }
    for (unsigned lane = 0; lane < PACKET_SIZE && !finished(query); lane++) {
        branch inner = node_branch(&query->mesh.nodes[box.child], lane);
        if (inner.half.x >= 0)
            test_edges_under(query, inner, facing, live);
    }
}

// A surface near the object.
typedef struct {
    uint32_t object; // 0 for the static scene.
    pose at;
    surface mesh;
    capsule path; // Of the moving object, in this one's frame.
} neighbour;

// Seen from the object, it is the other's corner that moves.
static void test_corner(cargo_query *query, uint32_t other, vec3 corner) {
    vec3 start = pose_unapply(query->from, corner);
    vec3 end = pose_unapply(query->to, corner);
    capsule point = {start, start, OBJECT_MESH_ERROR + (query->moving ? 0 : query->margin)};
    contact met = {.object = other};
    if (query->moving ? !surface_sweep(&query->mesh, point, end, end, FINE_SKIN, &met.hit)
                      : !surface_nearest(&query->mesh, point, &met.hit))
        return;
    capsule part = {met.hit.point, met.hit.point, OBJECT_MESH_ERROR};
    quat rotation = quat_blend(query->from.rotation, query->to.rotation, met.hit.t);
    met.hit.normal = vec_scale(quat_rotate(rotation, met.hit.normal), -1);
    met.hit.point = corner;
    report(query, part, &met);
}

// Whether a ball that stands still in the scene comes near the object's mesh.
static bool ball_meets(const cargo_query *query, vec3 centre, float radius) {
    vec3 start = pose_unapply(query->from, centre);
    capsule path = {start, vec_lerp(start, pose_unapply(query->to, centre), query->until),
                    radius + OBJECT_MESH_ERROR + query->margin};
    return surface_overlaps(&query->mesh, path);
}

static void test_corners_in(cargo_query *query, const neighbour *other, const packet *triangles) {
    float reach = other->path.radius + vec_distance(other->path.a, other->path.b);
    for (uint32_t left = triangles->new_corners; left && !finished(query); left &= left - 1) {
        unsigned bit = (unsigned)__builtin_ctz(left);
        vec3 corner = packet_corner(triangles, bit / 3, bit % 3);
        if (vec_length2(vec_sub(corner, other->path.a)) <= reach * reach)
            test_corner(query, other->object, pose_apply(other->at, corner));
    }
}

static void test_corners_under(cargo_query *query, const neighbour *other, const box_node *node) {
    region reach = region_around(other->path.a, other->path.b, other->path.radius);
    for (unsigned lane = 0; lane < PACKET_SIZE && !finished(query); lane++) {
        branch box = node_branch(node, lane);
        if (!region_overlaps(
                reach, (region){vec_sub(box.centre, box.half), vec_add(box.centre, box.half)}))
            continue;
        float radius = vec_length(box.half);
        if (radius < query->shape->radius &&
            !ball_meets(query, pose_apply(other->at, box.centre), radius))
            continue;
        if (box.child & CHILD_PACKET)
            test_corners_in(query, other, &other->mesh.packets[box.child & ~CHILD_PACKET]);
        else
            test_corners_under(query, other, &other->mesh.nodes[box.child]);
    }
}

static void test_corners(cargo_query *query, uint32_t object, pose at, surface mesh) {
    capsule path = path_of(query, query->shape->centre, query->shape->radius);
    neighbour other = {
        object, at, mesh, {pose_unapply(at, path.a), pose_unapply(at, path.b), path.radius}};
    for (uint32_t top = 0; top < mesh.top_count; top++)
        test_corners_under(query, &other, &mesh.tops[top]);
}

static bool run(cargo_query query, uint32_t id) {
    const vicinity *near = query.near;
    const object_shape *shape = baked_shape(near->all.baked, object_at(near->all, id)->shape);
    query.shape = shape;
    query.mesh = object_surface(near->all, id);
    query.until = 1;
    capsule path = path_of(&query, shape->centre, shape->radius);
    if (!vicinity_overlaps(near, path))
        return false;
    query.lookahead = FINE_SKIN / max_f(vec_distance(path.a, path.b), FINE_SKIN);
    test_edges_under(&query,
                     (branch){shape->centre,
                              vec_add(shape->half, (vec3){FINE_SKIN, FINE_SKIN, FINE_SKIN}),
                              shape->root},
                     NULL, 0);
    test_corners(&query, 0, POSE_IDENTITY, near->statics);
    for (uint32_t i = 0; i < near->count; i++)
        test_corners(&query, near->ids[i], object_at(near->all, near->ids[i])->pose,
                     object_surface(near->all, near->ids[i]));
    return query.met;
}

bool cargo_sweep(const vicinity *near, uint32_t id, pose from, pose to, cargo_listener *listen,
                 void *context) {
    cargo_query query = {.near = near,
                         .from = from,
                         .to = to,
                         .moving = true,
                         .margin = FINE_SKIN,
                         .listen = listen,
                         .context = context};
    const object_state *object = object_at(near->all, id);
    if (object->overlap == OVERLAP_NONE)
        return run(query, id);
    vicinity statics;
    statics.all = near->all;
    statics.statics = near->statics;
    statics.count = 0;
    query.near = &statics;
    if (object->overlap == OVERLAP_OBJECTS)
        return run(query, id);
    vec3 middle = baked_shape(near->all.baked, object->shape)->centre;
    contact met;
    return test_edge(&query, middle, middle, &met);
}

bool cargo_contacts(const vicinity *near, uint32_t id, pose at, float margin,
                    cargo_listener *listen, void *context) {
    return run((cargo_query){.near = near,
                             .from = at,
                             .to = at,
                             .margin = margin,
                             .listen = listen,
                             .context = context},
               id);
}

overlap cargo_overlap(surroundings all, uint32_t id, pose at, grid_cache *cache) {
    const object_shape *shape = baked_shape(all.baked, object_at(all, id)->shape);
    vicinity near;
    vicinity_gather(&near, all, pose_apply(at, shape->centre), shape->radius + FINE_SKIN, cache);
    vicinity_remove(&near, id);
    if (!cargo_contacts(&near, id, at, -OBJECT_MESH_ERROR / 2, NULL, NULL))
        return OVERLAP_NONE;
    near.count = 0;
    return cargo_contacts(&near, id, at, -OBJECT_MESH_ERROR / 2, NULL, NULL) ? OVERLAP_SCENE
                                                                             : OVERLAP_OBJECTS;
}

void cargo_loosen(surroundings all, uint32_t id, grid_cache *cache) {
    static const vec3 WAYS[] = {{0, 1, 0}, {1, 0, 0},  {-1, 0, 0},
                                {0, 0, 1}, {0, 0, -1}, {0, -1, 0}};
    object_state *object = object_at(all, id);
    pose start = object->pose;
    object->overlap = cargo_overlap(all, id, start, cache);
    float shift = OBJECT_MESH_ERROR + FINE_SKIN;
    while (object->overlap != OVERLAP_NONE && shift < MOST_LOOSENING) {
        for (size_t way = 0; object->overlap && way < sizeof WAYS / sizeof *WAYS; way++) {
            pose shifted = {vec_mad(start.position, WAYS[way], shift), start.rotation};
            overlap there = cargo_overlap(all, id, shifted, cache);
            if (there < object->overlap) {
                object->overlap = there;
                object_move(all, id, shifted);
            }
        }
        shift *= 1.4F;
    }
}
