#include "collision/object/object_sweep.h"

#include "collision/object/mesh_sweep.h"

// A sweep that has failed this often has said enough about why.
enum { MOST_REPORTS = 24 };

typedef struct {
    object_slot top;
    bool is_child; // The part under test is not `top` itself...
    pose in_top;   // ...and lies here in its frame.
    pose from, to; // Of that part, in scene space.
    sweep_listener *listen;
    void *context;
    int reports, most_reports;

    // What it is being tested against.
    object_slot other;
    pose other_pose;
    float padding; // Hits are reported this much nearer, so that a rounded pose keeps clear.
} object_query;

static bool report(object_query *query, capsule part, mesh_hit hit) {
    hit.point = pose_apply(query->other_pose, hit.point);
    if (query->padding > 0 && hit.distance > 0) {
        hit.point = vec_mad(hit.point, hit.normal, query->padding);
        hit.distance -= query->padding;
    }
    if (query->listen)
        query->listen(query->is_child ? capsule_from(query->in_top, part) : part,
                      &(contact){hit, query->other}, query->context);
    return ++query->reports < query->most_reports;
}

static bool report_edge(capsule edge, mesh_hit hit, void *context) {
    object_query *query = context;
    hit.normal = quat_rotate(query->other_pose.rotation, hit.normal);
    return report(query, edge, hit);
}

// Seen from the object it was the other's corner that moved, so the roles are swapped back.
static bool report_corner(capsule corner, mesh_hit hit, void *context) {
    object_query *query = context;
    capsule part = {hit.point, hit.point, corner.radius};
    quat rotation = quat_blend(query->from.rotation, query->to.rotation, hit.t);
    vec3 across = pose_apply(query->from, vec_mad(hit.point, hit.normal, hit.distance));
    hit.point = vec_equal(corner.a, corner.b) ? corner.a : pose_unapply(query->other_pose, across);
    hit.normal = vec_scale(quat_rotate(rotation, hit.normal), -1);
    return report(query, part, hit);
}

// `sweep` has the object as its mover, and lacks only the other surface and the poses.
static bool test_against(object_query *query, mesh_sweep *sweep, mesh_bvh other) {
    sweep->target = other;
    sweep->from = pose_relative(query->other_pose, query->from);
    sweep->to = pose_relative(query->other_pose, query->to);
    sweep->rounding = rounding_at(sweep->from.position);
    query->padding = rounding_at(query->from.position) + sweep->rounding;
    if (!mesh_sweep_may_meet(sweep))
        return true;
    if (!mesh_sweep_edges(sweep, report_edge, query))
        return false;
    return mesh_sweep_corners(sweep, report_corner, query);
}

static bool is_tangled(const collision_world *collision, object_slot slot) {
    return object_at(collision, assembly_root(collision, slot))->overlap != OVERLAP_NONE;
}

static bool test_part(const query_set *near, object_slot part, mesh_sweep *sweep,
                      object_query *query);

static bool part_cuts(const collision_world *collision, object_slot part, pose at,
                      object_slot other) {
    query_set one;
    query_set_of_object(&one, collision, other);
    return !test_part(&one, part, &(mesh_sweep){.margin = -OBJECT_MESH_ERROR / 2, .until = 1},
                      &(object_query){.top = part, .from = at, .to = at, .most_reports = 1});
}

// Returns whether to go on.
static bool test_part(const query_set *near, object_slot part, mesh_sweep *sweep,
                      object_query *query) {
    const collision_world *collision = &near->collision;
    const object_shape *shape = object_shape_of(collision, part);
    sweep->mover = object_bvh(collision, part);
    sweep->centre = shape->centre;
    sweep->radius = shape->radius;
    query->other = 0;
    query->other_pose = POSE_IDENTITY;
    bool going = test_against(query, sweep, near->statics);
    bool tangled = object_at(collision, query->top)->overlap != OVERLAP_NONE;
    for (uint32_t i = 0; going && i < near->count; i++) {
        query->other = near->slots[i];
        if (sweep->moving && (tangled || is_tangled(collision, query->other)) &&
            part_cuts(collision, part, query->from, query->other))
            continue;
        query->other_pose = object_at(collision, query->other)->pose;
        going = test_against(query, sweep, object_bvh(collision, query->other));
    }
    return going;
}

// Returns whether anything was met. `sweep` says whether this is a sweep, and its margin.
static bool run(const query_set *near, object_slot slot, mesh_sweep sweep, object_query query) {
    const collision_world *collision = &near->collision;
    pose from = query.from;
    pose to = query.to;
    sweep.until = 1;
    if (!sweep.moving && sweep.margin > 0)
        sweep.margin += rounding_at(from.position);
    query.top = slot;
    // A pivot may have only a mesh that is drawn.
    const object_state *top = object_at(collision, slot);
    bool going = (!top->solid && top->first_child) || test_part(near, slot, &sweep, &query);
    query.is_child = true;
    for (object_slot part = slot; going && (part = assembly_next(collision, slot, part));) {
        if (!object_at(collision, part)->solid)
            continue;
        query.in_top = assembly_pose(collision, slot, POSE_IDENTITY, part);
        query.from = pose_compose(from, query.in_top);
        query.to = pose_compose(to, query.in_top);
        going = test_part(near, part, &sweep, &query);
    }
    return query.reports > 0;
}

float object_travel(const collision_world *collision, object_slot slot, pose from, pose to) {
    const object_shape *shape = object_shape_of(collision, slot);
    return assembly_radius(collision, slot) * turn_between(from.rotation, to.rotation) +
           vec_distance(pose_apply(from, shape->centre), pose_apply(to, shape->centre));
}

bool object_sweep(const query_set *near, object_slot slot, pose from, pose to,
                  sweep_listener *listen, void *context) {
    const object_state *object = object_at(&near->collision, slot);
    if (object->overlap != OVERLAP_SCENE)
        return run(near, slot, (mesh_sweep){.moving = true, .margin = FINE_SKIN},
                   (object_query){.from = from,
                                  .to = to,
                                  .listen = listen,
                                  .context = context,
                                  .most_reports = MOST_REPORTS});
    vec3 middle = baked_shape(near->collision.baked, object->shape)->centre;
    vec3 start = pose_apply(from, middle);
    vec3 end = pose_apply(to, middle);
    contact met = {.object = 0};
    if (!bvh_sweep(&near->statics, (capsule){start, start, OBJECT_MESH_ERROR}, end, end, FINE_SKIN,
                   &met.hit))
        return false;
    if (listen)
        listen((capsule){middle, middle, OBJECT_MESH_ERROR}, &met, context);
    return true;
}

// The capsule stands still, and one mesh moves.
static bool sweep_capsule(const mesh_bvh *mesh, pose from, pose to, capsule fixed, mesh_hit *hit,
                          vec3 *touching) {
    capsule start = capsule_in(from, fixed);
    start.radius += OBJECT_MESH_ERROR;
    if (!bvh_sweep(mesh, start, pose_unapply(to, fixed.a), pose_unapply(to, fixed.b), FINE_SKIN,
                   hit))
        return false;
    // Seen from the object it was the capsule that moved, so the roles are swapped back.
    *touching = hit->point;
    vec3 reached = vec_lerp(pose_apply(from, hit->point), pose_apply(to, hit->point), hit->t);
    hit->normal =
        vec_scale(quat_rotate(quat_blend(from.rotation, to.rotation, hit->t), hit->normal), -1);
    hit->point = vec_mad(capsule_nearest(fixed, reached), hit->normal, fixed.radius);
    return true;
}

bool object_sweep_capsules(const collision_world *collision, object_slot slot, pose from, pose to,
                           const capsule *capsules, int count, sweep_listener *listen,
                           void *context) {
    bool stopped = false;
    for (object_slot part = slot; part && count > 0; part = assembly_next(collision, slot, part)) {
        if (part != slot && !object_at(collision, part)->solid)
            continue;
        mesh_bvh mesh = object_bvh(collision, part);
        pose start = assembly_pose(collision, slot, from, part);
        pose end = assembly_pose(collision, slot, to, part);
        for (const capsule *fixed = capsules; fixed < capsules + count; fixed++) {
            contact met = {.object = 0};
            vec3 point;
            if (!sweep_capsule(&mesh, start, end, *fixed, &met.hit, &point))
                continue;
            if (part != slot)
                point = pose_unapply(from, pose_apply(start, point));
            listen((capsule){point, point, OBJECT_MESH_ERROR}, &met, context);
            stopped = true;
        }
    }
    return stopped;
}

bool object_contacts(const query_set *near, object_slot slot, pose at, float margin,
                     sweep_listener *listen, void *context) {
    return run(near, slot, (mesh_sweep){.margin = margin},
               (object_query){.from = at,
                              .to = at,
                              .listen = listen,
                              .context = context,
                              .most_reports = listen ? INT32_MAX : 1});
}

bool object_cuts(const query_set *near, object_slot slot, pose at) {
    return object_contacts(near, slot, at, -OBJECT_MESH_ERROR / 2, NULL, NULL);
}

bool object_cuts_object(const collision_world *collision, object_slot slot, pose at,
                        object_slot other) {
    query_set one;
    query_set_of_object(&one, collision, other);
    return object_cuts(&one, slot, at);
}

void object_gather(query_set *near, const collision_world *collision, object_slot slot, pose at,
                   float margin, grid_cache *cache) {
    query_set_gather(near, collision, object_centre_at(collision, slot, at),
                     assembly_radius(collision, slot) + margin, cache);
    query_set_remove_parts(near, slot);
}

overlap object_overlap(const collision_world *collision, object_slot slot, pose at,
                       grid_cache *cache) {
    query_set near;
    object_gather(&near, collision, slot, at, FINE_SKIN, cache);
    query_set_remove_riders(&near, carrier_of_object(slot));
    if (!object_cuts(&near, slot, at))
        return OVERLAP_NONE;
    near.count = 0;
    return object_cuts(&near, slot, at) ? OVERLAP_SCENE : OVERLAP_OBJECTS;
}
