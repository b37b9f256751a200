#include "collision/object/pathfind.h"

#include <stddef.h>

#include "collision/object/riders.h"

// A sweep takes each corner along a chord, so a turning object is a little smaller on the way. With
// turns this short, in radians, that is a thousandth of its radius.
#define TURN_STRIDE 0.09F

#define SLIDE_STRIDE 0.25F // Sliding further along a wall could pass the opening in it.
#define LONGEST_STRIDE 1.0F
#define GRAZING_HEADWAY 0.5F // With less, it has run into something and is better taken round.
#define SLIDING_HEADWAY 0.1F
#define ARRIVED 0.05F

// The way stays this near to where the user went: round a jamb or over a railing, but not over the
// wall of a room.
#define SIDESTEP 0.7F

#define MOST_GIRTH 0.25F // A larger ball would find no doorway, though the object might fit.

#define EVERYWHERE 1e30F

enum {
    SIDESTEP_SAMPLES = 32,
    SLIDE_EFFORT = 6, // A slide along something takes several sweeps.
    LOOK_EFFORT = 4,  // For the balls that are cast to choose a point.
    PACKETS_PER_WEIGHT = 64,
    MOST_WEIGHT = 4,
    AXIS_ITERATIONS = 12,
};

static const vec3 UP = {0, 1, 0};

// From 0 to 1.
static float random_share(pathfinder *search) {
    uint32_t bits = search->random += 0x9E3779B9U;
    bits = (bits ^ bits >> 16) * 0x85EBCA6BU;
    bits = (bits ^ bits >> 13) * 0xC2B2AE35U;
    return (float)(bits >> 8) / (1 << 24);
}

static vec3 random_way(pathfinder *search) {
    float x = random_share(search);
    float y = random_share(search);
    float z = random_share(search);
    return vec_unit((vec3){x - 0.5F, y - 0.5F, z - 0.5F}, UP);
}

static vec3 inertia_times(const object_shape *shape, vec3 v) {
    const float *m = shape->spread;
    return (vec3){m[0] * v.x + m[3] * v.y + m[4] * v.z, m[3] * v.x + m[1] * v.y + m[5] * v.z,
                  m[4] * v.x + m[5] * v.y + m[2] * v.z};
}

static vec3 across(vec3 v, vec3 axis) {
    return vec_unit(vec_mad(v, axis, -vec_dot(v, axis)), v);
}

// The principal axes, by power iteration: a pole may be modelled aslant in its own frame.
static void measure(pathfinder *search, const object_shape *shape) {
    float total = (shape->spread[0] + shape->spread[1] + shape->spread[2]) / 2;
    vec3 longest = {0.48F, 0.6F, 0.64F};
    vec3 widest = {0.8F, -0.48F, 0.36F};
    for (int i = 0; i < AXIS_ITERATIONS; i++) {
        longest = vec_sub(vec_scale(longest, total), inertia_times(shape, longest));
        longest = vec_unit(longest, UP);
        widest = across(vec_sub(vec_scale(widest, total), inertia_times(shape, widest)), longest);
    }
    search->long_axis = longest;
    search->thin_axis = vec_unit(vec_cross(longest, widest), UP);
    float about_long = max_f(vec_dot(longest, inertia_times(shape, longest)), 0);
    search->girth = min_f(min_f(sqrt_f(2 * about_long), shape->radius) + TOUCH_OFF, MOST_GIRTH);
}

static int count_packets(const mesh_bvh *mesh, const box_node *node) {
    int count = 0;
    for (unsigned lane = 0; lane < PACKET_SIZE; lane++) {
        branch box = node_branch(node, lane);
        if (box.half.x >= 0)
            count += box.child & CHILD_PACKET ? 1 : count_packets(mesh, bvh_node(mesh, box.child));
    }
    return count;
}

static int count_all_packets(const collision_world *collision, object_slot top) {
    int packets = 0;
    for (object_slot part = top; part; part = assembly_next(collision, top, part)) {
        mesh_bvh mesh = object_bvh(collision, part);
        packets += count_packets(&mesh, mesh.tops);
    }
    return packets;
}

int pathfind_weight(const collision_world *collision, object_slot object) {
    int packets = count_all_packets(collision, object);
    for (object_slot slot = 0; (slot = riders_next(collision, carrier_of_object(object), slot));)
        packets += count_all_packets(collision, slot);
    int weight = 1 + packets / PACKETS_PER_WEIGHT;
    return weight < MOST_WEIGHT ? weight : MOST_WEIGHT;
}

void pathfind_start(pathfinder *search, const collision_world *collision, object_slot slot,
                    uint32_t seed, int effort) {
    const object_shape *shape = object_shape_of(collision, slot);
    search->collision = *collision;
    search->mover = mover_of_object(collision, slot);
    search->at = object_at(collision, slot)->pose;
    search->effort = effort;
    search->weight = pathfind_weight(collision, slot);
    search->random = seed * 0x632BE5ABU;
    pathfind_attach(search, NULL, 0);
    measure(search, shape);
    // A way is too long for a list of obstacles, so this leaves every query to the tree.
    grid_fill(collision->baked, FILTER_FINE,
              region_around(shape->centre, shape->centre, EVERYWHERE), 0, &search->statics);
}

void pathfind_attach(pathfinder *search, const capsule *links, int count) {
    mover *mover = &search->mover;
    mover->links = links;
    mover->link_count = count;
    mover->radius = assembly_radius(&search->collision, mover->object);
    for (int i = 0; i < count; i++) {
        float farther =
            max_f(vec_distance(links[i].a, mover->centre), vec_distance(links[i].b, mover->centre));
        mover->radius = max_f(mover->radius, farther + links[i].radius);
    }
    mover->radius += TOUCH_OFF;
}

static vec3 centre_of(const pathfinder *search) {
    return pose_apply(search->at, search->mover.centre);
}

static void gather(pathfinder *search, query_set *near, vec3 centre, float radius) {
    query_set_gather(near, &search->collision, centre, radius, &search->statics);
    query_set_remove_parts(near, search->mover.object);
    query_set_remove_riders(near, carrier_of_object(search->mover.object));
}

// How far short of `to` a ball is stopped.
static float shortfall(pathfinder *search, vec3 from, vec3 to, float radius) {
    query_set near;
    float length = vec_distance(from, to);
    gather(search, &near, vec_lerp(from, to, 0.5F), length / 2 + radius + FINE_SKIN);
    contact met;
    return query_set_sweep(&near, (capsule){from, from, radius}, to, to, &met)
               ? (1 - met.hit.t) * length
               : 0;
}

// Returns whether nothing was in the way.
static bool slide_to(pathfinder *search, pose to) {
    query_set near;
    gather(search, &near, centre_of(search), slide_range(&search->mover, search->at, to));
    stop_list stops;
    stops.count = 0;
    search->at = slide(&search->mover, &near, search->at, to, &stops);
    bool clear = pose_equal(search->at, to);
    search->effort -= search->weight * (clear ? 1 : SLIDE_EFFORT);
    return clear;
}

// With nothing inside its bounding sphere, an object can turn any way and go wherever that goes.
static bool is_in_the_open(pathfinder *search) {
    vec3 centre = centre_of(search);
    query_set near;
    gather(search, &near, centre, search->mover.radius);
    return !object_at(&search->collision, search->mover.object)->rider_count &&
           !query_set_overlaps(&near, (capsule){centre, centre, search->mover.radius});
}

static pose turned(const pathfinder *search, quat rotation) {
    return (pose){vec_sub(centre_of(search), quat_rotate(rotation, search->mover.centre)),
                  rotation};
}

void pathfind_turn(pathfinder *search, quat rotation) {
    while (search->effort > 0) {
        quat before = search->at.rotation;
        float left = turn_between(before, rotation);
        if (left < 1e-5F)
            return;
        if (is_in_the_open(search)) {
            search->at = turned(search, rotation);
            return;
        }
        bool last = left <= TURN_STRIDE;
        slide_to(search, turned(search, last ? rotation
                                             : quat_blend(before, rotation, TURN_STRIDE / left)));
        if (last || turn_between(before, search->at.rotation) < TURN_STRIDE / 3)
            return;
    }
}

// A long sweep of a detailed mesh past detailed things is slow, and one of a ball is not.
static void cross_the_open(pathfinder *search, vec3 goal) {
    vec3 way = vec_sub(goal, centre_of(search));
    if (!is_in_the_open(search))
        return;
    float left = shortfall(search, centre_of(search), goal, search->mover.radius);
    search->at = pose_shifted(search->at, vec_limit(way, max_f(vec_length(way) - left, 0)));
}

// Slides the centre toward a point in strides, while each makes this share of its length good.
static void advance(pathfinder *search, vec3 goal, float least_headway) {
    float stride = SLIDE_STRIDE;
    while (search->effort > 0) {
        cross_the_open(search, goal);
        pose from = search->at;
        vec3 left = vec_sub(goal, centre_of(search));
        if (vec_length(left) < FINE_SKIN)
            return;
        vec3 motion = vec_limit(left, stride);
        bool clear = slide_to(search, pose_shifted(from, motion));
        float headway = vec_length(left) - vec_distance(centre_of(search), goal);
        if (!clear && stride > SLIDE_STRIDE)
            search->at = from;
        else if (headway < least_headway * vec_length(motion) || stride >= vec_length(left))
            return;
        stride = clear && search->weight == 1 ? min_f(2 * stride, LONGEST_STRIDE) : SLIDE_STRIDE;
    }
}

void pathfind_slide(pathfinder *search, vec3 motion) {
    advance(search, vec_add(centre_of(search), motion), SLIDING_HEADWAY);
}

// The least turn that lays one of the object's axes along `way`, whichever end is first.
static quat aligned(quat rotation, vec3 axis, vec3 way) {
    vec3 now = quat_rotate(rotation, axis);
    way = vec_scale(way, vec_dot(now, way) < 0 ? -1 : 1);
    return quat_unit(quat_mul(quat_between(now, way), rotation));
}

// How one might hold the object to get it through an opening that lies toward `way`.
static quat choose_rotation(pathfinder *search, vec3 way) {
    quat now = search->at.rotation;
    vec3 side = vec_unit(vec_cross(way, UP), (vec3){1, 0, 0});
    quat end_on = aligned(now, search->long_axis, way);
    switch ((int)(8 * random_share(search))) {
    case 0:
    case 1:
        return now;
    case 2:
    case 3:
        return end_on;
    case 4:
        return aligned(end_on, search->thin_axis, side);
    case 5:
        return aligned(end_on, search->thin_axis, vec_cross(side, way));
    case 6:
        return aligned(aligned(now, search->long_axis, UP), search->thin_axis, side);
    default:
        return aligned(now, search->long_axis, random_way(search));
    }
}

void pathfind_sidestep(pathfinder *search, vec3 goal) {
    vec3 centre = centre_of(search);
    // A hook or a slot lets go in one direction only, which no ball can tell. So some steps are
    // taken blindly.
    int samples = random_share(search) < 0.25F ? 1 : SIDESTEP_SAMPLES;
    float radius = search->girth * (0.5F + random_share(search));
    vec3 best = centre;
    float least = EVERYWHERE;
    for (int i = 0; i < samples; i++) {
        vec3 way = random_way(search);
        float length = SIDESTEP * (0.2F + 0.8F * random_share(search));
        if (samples > 1)
            length -= shortfall(search, centre, vec_mad(centre, way, length), radius / 2);
        vec3 aside = vec_mad(centre, way, length);
        float left = shortfall(search, aside, goal, radius);
        if (left < least) {
            least = left;
            best = aside;
        }
    }
    search->effort -= LOOK_EFFORT;
    pathfind_slide(search, vec_sub(best, centre));
    pathfind_turn(search, choose_rotation(search, vec_unit(vec_sub(goal, centre_of(search)), UP)));
}

// The last of the points from `first` on that the object seems to have a straight way to.
static int farthest_in_sight(pathfinder *search, const vec3 *points, int first, int last) {
    search->effort -= LOOK_EFFORT;
    while (last > first &&
           shortfall(search, centre_of(search), points[last], search->girth) > search->girth)
        last--;
    return last;
}

static bool is_within(pathfinder *search, vec3 point, float distance) {
    return vec_distance(centre_of(search), point) < distance &&
           shortfall(search, centre_of(search), point, OBJECT_MESH_ERROR) == 0;
}

// What sits in a sheath or a pigeonhole, or on a peg, comes out along one of its own axes.
static void draw_out(pathfinder *search) {
    const vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, search->long_axis, search->thin_axis};
    vec3 way = quat_rotate(search->at.rotation, axes[(int)(5 * random_share(search))]);
    way = vec_scale(way, random_share(search) < 0.5F ? SIDESTEP : -SIDESTEP);
    vec3 centre = centre_of(search);
    bool back = shortfall(search, centre, vec_sub(centre, way), OBJECT_MESH_ERROR) <
                shortfall(search, centre, vec_add(centre, way), OBJECT_MESH_ERROR);
    pathfind_slide(search, vec_scale(way, back ? -1 : 1));
}

bool pathfind_follow(pathfinder *search, const vec3 *points, int count) {
    if (random_share(search) < 0.5F && !is_in_the_open(search))
        draw_out(search);
    for (int next = 0; next < count && search->effort > 0;) {
        int goal = farthest_in_sight(search, points, next, count - 1);
        advance(search, points[goal], GRAZING_HEADWAY);
        if (is_within(search, points[goal], search->girth + ARRIVED)) {
            next = goal + 1;
            continue;
        }
        pathfind_sidestep(search, points[goal]);
        // A point on the way may have no space for the object as it is now turned.
        next += next == goal && goal + 1 < count && random_share(search) < 0.3F;
    }
    return is_within(search, points[count - 1], search->mover.radius + SLIDE_STRIDE);
}

bool pathfind_fits(pathfinder *search, pose at) {
    const mover *mover = &search->mover;
    query_set near;
    gather(search, &near, pose_apply(at, mover->centre), mover->radius);
    search->effort--;
    for (const capsule *link = mover->links; link < mover->links + mover->link_count; link++)
        if (query_set_overlaps(&near, capsule_from(at, *link)))
            return false;
    return !object_cuts(&near, mover->object, at);
}

bool pathfind_respawn(pathfinder *search, vec3 point) {
    search->at = pose_shifted(search->at, vec_sub(point, centre_of(search)));
    while (search->effort > 0 && !pathfind_fits(search, search->at))
        search->at = turned(search, choose_rotation(search, random_way(search)));
    return search->effort > 0;
}
