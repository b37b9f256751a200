#include "collision/cargo.h"

#include "collision/passage.h"
#include "collision/tolerance.h"

// The farthest that an object is shifted to free it. From among other objects it goes that far only
// upward: sideways, it would seem to jump.
#define MOST_LOOSENING 0.02F
#define MOST_SIDESTEP 0.004F

// A sweep that has failed this often has said enough about why.
enum { MOST_REPORTS = 24 };

typedef struct {
    pose from, to; // Of the object, in scene space.
    cargo_listener *listen;
    void *context;
    int reports, most_reports;

    // What it is being tested against.
    uint32_t other;
    pose other_pose;
} cargo_query;

static bool report(cargo_query *query, capsule part, surface_hit hit) {
    hit.point = pose_apply(query->other_pose, hit.point);
    if (query->listen)
        query->listen(part, &(contact){hit, query->other}, query->context);
    return ++query->reports < query->most_reports;
}

static bool report_edge(capsule edge, surface_hit hit, void *context) {
    cargo_query *query = context;
    hit.normal = quat_rotate(query->other_pose.rotation, hit.normal);
    return report(query, edge, hit);
}

// Seen from the object it was the other's corner that moved, so the roles are swapped back.
static bool report_corner(capsule corner, surface_hit hit, void *context) {
    cargo_query *query = context;
    capsule part = {hit.point, hit.point, corner.radius};
    quat rotation = quat_blend(query->from.rotation, query->to.rotation, hit.t);
    vec3 across = pose_apply(query->from, vec_mad(hit.point, hit.normal, hit.distance));
    hit.point = vec_equal(corner.a, corner.b) ? corner.a : pose_unapply(query->other_pose, across);
    hit.normal = vec_scale(quat_rotate(rotation, hit.normal), -1);
    return report(query, part, hit);
}

// `test` has the object as its mover, and lacks only the other surface and the poses.
static bool test_against(cargo_query *query, passage *test, surface other) {
    test->target = other;
    test->from = pose_relative(query->other_pose, query->from);
    test->to = pose_relative(query->other_pose, query->to);
    if (!passage_may_meet(test))
        return true;
    if (!passage_edges(test, report_edge, query))
        return false;
    return passage_corners(test, report_corner, query);
}

// Returns whether anything was met. `test` says whether this is a sweep, and its margin.
static bool run(const vicinity *near, uint32_t id, uint32_t others, passage test,
                cargo_query query) {
    const object_shape *shape = baked_shape(near->all.baked, object_at(near->all, id)->shape);
    test.mover = object_surface(near->all, id);
    test.centre = shape->centre;
    test.radius = shape->radius;
    test.until = 1;
    query.other_pose = POSE_IDENTITY;
    bool going = test_against(&query, &test, near->statics);
    for (uint32_t i = 0; going && i < others; i++) {
        query.other = near->ids[i];
        query.other_pose = object_at(near->all, query.other)->pose;
        going = test_against(&query, &test, object_surface(near->all, query.other));
    }
    return query.reports > 0;
}

bool cargo_sweep(const vicinity *near, uint32_t id, pose from, pose to, cargo_listener *listen,
                 void *context) {
    const object_state *object = object_at(near->all, id);
    if (object->overlap != OVERLAP_SCENE)
        return run(near, id, object->overlap == OVERLAP_NONE ? near->count : 0,
                   (passage){.moving = true, .margin = FINE_SKIN},
                   (cargo_query){.from = from,
                                 .to = to,
                                 .listen = listen,
                                 .context = context,
                                 .most_reports = MOST_REPORTS});
    vec3 middle = baked_shape(near->all.baked, object->shape)->centre;
    vec3 start = pose_apply(from, middle);
    vec3 end = pose_apply(to, middle);
    contact met = {.object = 0};
    if (!surface_sweep(&near->statics, (capsule){start, start, OBJECT_MESH_ERROR}, end, end,
                       FINE_SKIN, &met.hit))
        return false;
    listen((capsule){middle, middle, OBJECT_MESH_ERROR}, &met, context);
    return true;
}

bool cargo_contacts(const vicinity *near, uint32_t id, pose at, float margin,
                    cargo_listener *listen, void *context) {
    return run(near, id, near->count, (passage){.margin = margin},
               (cargo_query){.from = at,
                             .to = at,
                             .listen = listen,
                             .context = context,
                             .most_reports = listen ? INT32_MAX : 1});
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

// Beyond a surface an object cuts nothing either, but it must not be put there.
static bool middle_can_shift(surroundings all, uint32_t id, vec3 middle, vec3 shift,
                             grid_cache *cache) {
    vicinity near;
    vicinity_gather(&near, all, middle, 2 * MOST_LOOSENING, cache);
    vicinity_remove(&near, id);
    vec3 end = vec_add(middle, shift);
    contact met;
    return !vicinity_sweep(&near, (capsule){middle, middle, OBJECT_MESH_ERROR}, end, end, &met);
}

void cargo_loosen(surroundings all, uint32_t id, grid_cache *cache) {
    static const vec3 WAYS[] = {{0, 1, 0}, {1, 0, 0},  {-1, 0, 0},
                                {0, 0, 1}, {0, 0, -1}, {0, -1, 0}};
    object_state *object = object_at(all, id);
    object_state start = *object;
    object->overlap = cargo_overlap(all, id, start.pose, cache);
    float distance = OBJECT_MESH_ERROR + FINE_SKIN;
    while (object->overlap && distance < MOST_LOOSENING) {
        bool any_way = object->overlap == OVERLAP_SCENE || distance < MOST_SIDESTEP;
        size_t ways = any_way ? sizeof WAYS / sizeof *WAYS : 1;
        for (size_t way = 0; object->overlap && way < ways; way++) {
            vec3 shift = vec_scale(WAYS[way], distance);
            pose shifted = {vec_add(start.pose.position, shift), start.pose.rotation};
            overlap there = cargo_overlap(all, id, shifted, cache);
            if (there < object->overlap && middle_can_shift(all, id, start.centre, shift, cache)) {
                object->overlap = there;
                object_move(all, id, shifted);
            }
        }
        distance *= 1.4F;
    }
}
