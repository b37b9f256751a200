#include "collision/walk/ladder.h"

#include "collision/object/climbable.h"

#define WIDE_PROBE 0.1F // Its radius.
#define THIN_PROBE 0.02F

// A face is met by two thin probes this far to either side. They meet it within 55° of square on.
#define FACE_HALF_WIDTH 0.06F
#define LEAST_SQUARENESS 0.57F
#define FACE_LEEWAY 0.15F
#define SAME_FACING 0.999F
#define SAME_DEPTH 0.005F

// The middle is the mean of those probes in a row that meet something as near as the rungs.
#define MIDDLE_SPACING 0.08F
#define LADDER_THICKNESS 0.12F
enum { MIDDLE_PROBES = 7 };

// Seen from its side, a ladder goes on this far, straight ahead or at this angle.
#define POLE_DEPTH 0.3F
#define POLE_SPREAD 0.65F

// A climbable is a floor if it goes on this far to every side, no more than this higher or lower.
#define FLOOR_HALF_WIDTH 0.07F
#define FLOOR_ROUGHNESS 0.1F
enum { MOST_RUNGS = 4 }; // Faces of them, that are looked past for a floor.

static capsule upright(const ladder_probe *probe, vec3 base, float radius) {
    float low = probe->low + radius;
    return (capsule){vec_raise(base, low), vec_raise(base, max_f(probe->high - radius, low)),
                     radius};
}

static void gather(query_set *near, const body_space *space, const ladder_probe *probe) {
    climbables_gather(near, &space->doors, vec_raise(probe->base, (probe->low + probe->high) / 2),
                      (probe->high - probe->low) / 2 + probe->range + POLE_DEPTH + 2 * WIDE_PROBE);
}

static bool sweep(const query_set *near, const ladder_probe *probe, float aside, float radius,
                  contact *met) {
    capsule from = upright(probe, vec_mad(probe->base, ladder_right(probe->way), aside), radius);
    vec3 way = vec_scale(probe->way, probe->range - radius);
    return query_set_sweep(near, from, vec_add(from.a, way), vec_add(from.b, way), met);
}

static bool is_in_sight(const body_space *space, const ladder_probe *probe, const contact *met) {
    return climbable_is_in_sight(&space->doors,
                                 (vec3){probe->base.x, met->hit.point.y, probe->base.z}, met);
}

bool ladder_feel(const body_space *space, ladder_probe probe, ladder *found) {
    query_set near;
    gather(&near, space, &probe);
    contact met;
    if (!sweep(&near, &probe, 0, WIDE_PROBE, &met))
        return false;
    *found = (ladder){probe.way, met.hit.point, met.object};
    return true;
}

static bool meet_face(const query_set *near, const body_space *space, const ladder_probe *probe,
                      ladder *found) {
    contact left;
    contact right;
    if (!sweep(near, probe, -FACE_HALF_WIDTH, THIN_PROBE, &left) ||
        !sweep(near, probe, FACE_HALF_WIDTH, THIN_PROBE, &right))
        return false;
    vec3 across = vec_sub(right.hit.point, left.hit.point);
    vec3 facing = vec_unit((vec3){across.z, 0, -across.x}, probe->way);
    if (vec_dot(facing, probe->way) < LEAST_SQUARENESS ||
        !(is_in_sight(space, probe, &left) || is_in_sight(space, probe, &right)))
        return false;
    *found = (ladder){facing, vec_lerp(left.hit.point, right.hit.point, 0.5F), left.object};
    return true;
}

// One of the two probes may have met a rail. Two that meet one rung, or one flat face, agree on the
// way that it faces. On rock none do.
static void square_up(const query_set *near, ladder_probe probe, ladder *found) {
    static const float ASIDE[] = {0, -1, 1, -2, 2, -3, 3};
    enum { PROBES = sizeof ASIDE / sizeof *ASIDE };
    probe.base = vec_mad((vec3){found->point.x, probe.base.y, found->point.z}, found->facing,
                         -probe.range / 2);
    probe.way = found->facing;
    vec3 facings[PROBES];
    vec3 points[PROBES];
    for (int i = 0, count = 0; i < PROBES; i++) {
        contact met;
        if (!sweep(near, &probe, ASIDE[i] * FACE_HALF_WIDTH, THIN_PROBE, &met))
            continue;
        vec3 facing = vec_unit(vec_level(vec_scale(met.hit.normal, -1)), (vec3){0, 0, 0});
        for (int other = 0; other < count; other++) {
            if (vec_dot(facing, facings[other]) > SAME_FACING &&
                abs_f(vec_dot(vec_sub(met.hit.point, points[other]), facing)) < SAME_DEPTH) {
                found->facing = facing;
                return;
            }
        }
        facings[count] = facing;
        points[count++] = met.hit.point;
    }
}

bool ladder_find_face(const body_space *space, ladder_probe probe, ladder *found) {
    query_set near;
    gather(&near, space, &probe);
    if (!meet_face(&near, space, &probe, found))
        return false;
    square_up(&near, probe, found);
    return vec_dot(found->facing, probe.way) >= LEAST_SQUARENESS;
}

bool ladder_find_face_near(const body_space *space, ladder_probe probe, ladder *found) {
    static const float ASIDE[] = {0, -FACE_LEEWAY, FACE_LEEWAY};
    vec3 base = probe.base;
    for (int i = 0; i < 3; i++) {
        probe.base = vec_mad(base, ladder_right(probe.way), ASIDE[i]);
        if (ladder_find_face(space, probe, found))
            return true;
    }
    return false;
}

vec3 ladder_to_middle(const body_space *space, ladder_probe probe, const ladder *found) {
    query_set near;
    probe.range = vec_dot(vec_sub(found->point, probe.base), probe.way) + LADDER_THICKNESS;
    gather(&near, space, &probe);
    float sum = 0;
    float count = 0;
    for (int i = 0; i < MIDDLE_PROBES; i++) {
        float aside = MIDDLE_SPACING * ((float)i - (MIDDLE_PROBES - 1) / 2.0F);
        contact met;
        if (sweep(&near, &probe, aside, MIDDLE_SPACING / 2, &met)) {
            sum += aside;
            count++;
        }
    }
    return vec_scale(ladder_right(probe.way), sum / max_f(count, 1));
}

bool ladder_find_pole(const body_space *space, ladder_probe probe, ladder *found) {
    query_set near;
    gather(&near, space, &probe);
    contact met;
    if (!sweep(&near, &probe, 0, WIDE_PROBE, &met) || !is_in_sight(space, &probe, &met))
        return false;
    vec3 pole = {met.hit.point.x, probe.base.y, met.hit.point.z};
    for (int side = -1; side <= 1; side++) {
        vec3 onward =
            quat_rotate(quat_about((vec3){0, 1, 0}, POLE_SPREAD * (float)side), probe.way);
        if (query_set_overlaps(&near,
                               upright(&probe, vec_mad(pole, onward, POLE_DEPTH), WIDE_PROBE)))
            return false;
    }
    *found = (ladder){probe.way, met.hit.point, met.object};
    return true;
}

bool ladder_is_near(const body_space *space, const body *body, float gap) {
    capsule around = body_capsule(&space->baked->walk, body->feet, body->height);
    around.radius += gap;
    query_set near;
    climbables_gather(&near, &space->doors, around.a, around.b.y - around.a.y + around.radius);
    return query_set_overlaps(&near, around);
}

bool ladder_is_broad(const body_space *space, vec3 point) {
    static const vec3 SIDES[] = {{1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}};
    query_set solid;
    query_set_of_barriers(&solid, &space->doors, baked_statics(space->baked, FILTER_BODY),
                          (capsule){point, point, FLOOR_HALF_WIDTH + FLOOR_ROUGHNESS});
    for (int i = 0; i < 4; i++) {
        vec3 above = vec_raise(vec_mad(point, SIDES[i], FLOOR_HALF_WIDTH), FLOOR_ROUGHNESS);
        contact hits[2];
        if (!(query_set_line(&solid, above, (vec3){0, -1, 0}, 2 * FLOOR_ROUGHNESS, 0, hits) & 1))
            return false;
    }
    return true;
}

static bool is_rung(const body_space *space, vec3 point, object_slot object) {
    const baked_scene *baked = space->baked;
    mesh_bvh climbables = baked_tree(baked, TREE_CLIMB);
    float toes = baked->walk.radius * FOOTPRINT_SHARE;
    footprint foot = {point.x,        point.z,      toes, point.y - LEVEL_GROUND,
                      point.y + toes, baked->min_up};
    float felt;
    return (object ? object_is_climbable(&space->doors, object)
                   : bvh_ground(&climbables, foot, &felt)) &&
           !ladder_is_broad(space, point);
}

bool ladder_feel_floor(const body *body, const body_space *space, float below, float *height) {
    struct body feeler = *body;
    float lowest = body->feet.y - below;
    for (int rungs = 0; rungs <= MOST_RUNGS; rungs++) {
        object_slot object;
        if (!body_feel_ground(&feeler, space, feeler.feet.y - lowest, height, &object))
            return false;
        if (!is_rung(space, (vec3){body->feet.x, *height, body->feet.z}, object))
            return true;
        // The floor may be just under it.
        float highest = *height - 2 * LEVEL_GROUND;
        if (highest <= lowest)
            return false;
        feeler.feet.y = highest - space->baked->walk.step - STEP_MARGIN;
    }
    return false;
}
