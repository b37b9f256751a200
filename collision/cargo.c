#include "collision/cargo.h"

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

    // While visiting the corners of what is near.
    uint32_t other;
    pose other_pose;
} cargo_query;

static bool finished(const cargo_query *query) {
    return query->met && !query->listen;
}

static void report(cargo_query *query, capsule part, const contact *met) {
    query->met = true;
    if (query->listen)
        query->listen(part, met, query->context);
}

static void test_edge(cargo_query *query, vec3 a, vec3 b) {
    capsule edge = {pose_apply(query->from, a), pose_apply(query->from, b), OBJECT_MESH_ERROR};
    contact met;
    bool found;
    if (query->moving) {
        found = vicinity_sweep(query->near, edge, pose_apply(query->to, a),
                               pose_apply(query->to, b), &met);
    } else {
        edge.radius += query->margin;
        found = vicinity_nearest(query->near, edge, &met);
    }
    if (found)
        report(query, (capsule){a, b, OBJECT_MESH_ERROR}, &met);
}

// The path of a ball of the object.
static capsule path_of(const cargo_query *query, vec3 centre, float radius) {
    return (capsule){pose_apply(query->from, centre), pose_apply(query->to, centre),
                     radius + OBJECT_MESH_ERROR + query->margin};
}

static void test_edges_under(cargo_query *query, uint32_t child) {
    if (child & CHILD_PACKET) {
        const packet *triangles = &query->mesh.packets[child & ~CHILD_PACKET];
        for (uint32_t left = triangles->new_edges; left && !finished(query); left &= left - 1) {
            unsigned bit = (unsigned)__builtin_ctz(left);
            test_edge(query, packet_corner(triangles, bit / 3, bit % 3),
                      packet_corner(triangles, bit / 3, (bit + 1) % 3));
        }
        return;
    }
    for (unsigned lane = 0; lane < PACKET_SIZE && !finished(query); lane++) {
        branch box = node_branch(&query->mesh.nodes[child], lane);
        if (box.half.x >= 0 &&
            vicinity_overlaps(query->near, path_of(query, box.centre, vec_length(box.half))))
            test_edges_under(query, box.child);
    }
}

// Seen from the object, it is the other's corner that moves.
static void test_corner(cargo_query *query, vec3 corner) {
    vec3 start = pose_unapply(query->from, corner);
    vec3 end = pose_unapply(query->to, corner);
    capsule point = {start, start, OBJECT_MESH_ERROR + (query->moving ? 0 : query->margin)};
    contact met = {.object = query->other};
    if (query->moving ? !surface_sweep(&query->mesh, point, end, end, FINE_SKIN, &met.hit)
                      : !surface_nearest(&query->mesh, point, &met.hit))
        return;
    capsule part = {met.hit.point, met.hit.point, OBJECT_MESH_ERROR};
    quat rotation = quat_blend(query->from.rotation, query->to.rotation, met.hit.t);
    met.hit.normal = vec_scale(quat_rotate(rotation, met.hit.normal), -1);
    met.hit.point = corner;
    report(query, part, &met);
}

static void test_corners(const packet *triangles, void *context) {
    cargo_query *query = context;
    capsule path = path_of(query, query->shape->centre, query->shape->radius);
    float reach = path.radius + vec_distance(path.a, path.b);
    for (uint32_t left = triangles->new_corners; left && !finished(query); left &= left - 1) {
        unsigned bit = (unsigned)__builtin_ctz(left);
        vec3 corner = pose_apply(query->other_pose, packet_corner(triangles, bit / 3, bit % 3));
        if (vec_length2(vec_sub(corner, path.a)) <= reach * reach)
            test_corner(query, corner);
    }
}

static bool run(cargo_query query, uint32_t id) {
    const vicinity *near = query.near;
    query.shape = baked_shape(near->all.baked, object_at(near->all, id)->shape);
    query.mesh = object_surface(near->all, id);
    capsule path = path_of(&query, query.shape->centre, query.shape->radius);
    if (!vicinity_overlaps(near, path))
        return false;
    test_edges_under(&query, query.shape->root);
    query.other_pose = POSE_IDENTITY;
    surface_visit(&near->statics, path, test_corners, &query);
    for (uint32_t i = 0; i < near->count && !finished(&query); i++) {
        query.other = near->ids[i];
        query.other_pose = object_at(near->all, query.other)->pose;
        surface other = object_surface(near->all, query.other);
        capsule local = {pose_unapply(query.other_pose, path.a),
                         pose_unapply(query.other_pose, path.b), path.radius};
        surface_visit(&other, local, test_corners, &query);
    }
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
    test_edge(&query, middle, middle);
    return query.met;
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
