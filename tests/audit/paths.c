#include "tests/audit/paths.h"

#include "tests/audit/must.h"
#include "tests/audit/point_set.h"

#define SPACING 0.1F
#define MARGIN 0.025      // Around the body.
#define SLOPE_MARGIN 0.02 // On the cosine: 48.5 degrees where the limit is 50.
#define RIDGE 0.06        // The ground may be this much higher between two spots than at either.
#define STANCE 0.1        // There is something underfoot this far to each side of a spot.

// Moves a point onto whatever is within a step of it. Returns the cosine of its slope, or -1.
static double settle(const audit_scene *audited, point3 *point) {
    double step = fmax(audited->baked->walk.step, 0.001);
    point3 above = point_raised(*point, step);
    point3 below = point_raised(*point, -step);
    solid_hit ground = solid_cast(&audited->for_bodies, above, below, -1e-6);
    *point = point_between(above, below, ground.share);
    return ground.share <= 1 ? ground.up : -1;
}

static bool settle_on_ground(const audit_scene *audited, point3 *point) {
    return settle(audited, point) >= fmin(audited->baked->min_up + SLOPE_MARGIN, 0.9999);
}

static bool has_footing(const audit_scene *audited, point3 feet) {
    for (int side = 0; side < 4; side++) {
        point3 beside = feet;
        *(side & 1 ? &beside.x : &beside.z) += side & 2 ? STANCE : -STANCE;
        if (settle(audited, &beside) < 0)
            return false;
    }
    return true;
}

// The authored triangles do not say where a `box` collider's box is, so the person keeps off it by
// the baked scene's word.
static bool is_beside_a_box(const audit_scene *audited, upright_sweep path, double radius) {
    if (!audit_scene_has_boxes(audited))
        return false;
    mesh_bvh statics = baked_statics(audited->baked, FILTER_BODY);
    vec3 low = point_to_vec(path.to);
    return bvh_overlaps(&statics,
                        (capsule){low, vec_raise(low, (float)path.length), (float)radius});
}

// From the knee above the lower of the two places to the crown above the higher.
static bool has_space(const audit_scene *audited, point3 from, point3 to) {
    const walk_settings *walk = &audited->baked->walk;
    double radius = walk->radius + MARGIN;
    double bottom = fmin(from.y, to.y) + walk->step + radius;
    double top = fmax(from.y, to.y) + PATHS_EYE_HEIGHT + 0.1 + MARGIN + RIDGE - radius;
    from.y = to.y = bottom;
    upright_sweep path = {from, to, fmax(top - bottom, 0)};
    return solid_gap(&audited->for_bodies, path, radius) >= radius &&
           !is_beside_a_box(audited, path, radius);
}

static vec3 neighbour(vec3 feet, int way) {
    static const int WAYS[9][2] = {{1, 0},  {0, 1},   {-1, 0}, {0, -1}, {1, 1},
                                   {-1, 1}, {-1, -1}, {1, -1}, {0, 0}};
    return (vec3){(roundf(feet.x / SPACING) + (float)WAYS[way][0]) * SPACING, feet.y,
                  (roundf(feet.z / SPACING) + (float)WAYS[way][1]) * SPACING};
}

// Off the round numbers that models are built on, so that no ray runs down a riser.
static point3 off_the_grid(vec3 point) {
    return (point3){point.x + 0.0137, point.y, point.z + 0.0291};
}

// The next spot that way, which may be beyond a bevelled edge or a crack that is stepped over.
static bool step_toward(const audit_scene *audited, const point_set *seen, vec3 from, int way,
                        point3 *to) {
    vec3 next = from;
    for (int reach = 0; reach < (way < 4 ? 2 : 1); reach++) {
        next = neighbour(next, way);
        *to = off_the_grid(next);
        if (point_set_has(seen, next))
            return false;
        if (settle_on_ground(audited, to))
            return !point_set_has(seen, point_to_vec(*to)) && has_footing(audited, *to) &&
                   has_space(audited, point_of_vec(from), *to);
    }
    return false;
}

static void add_spot(list *spots, point_set *seen, point3 feet, size_t previous) {
    *(spot *)must(list_add(spots, 1)) = (spot){point_to_vec(feet), previous};
    point_set_add(seen, point_to_vec(feet));
}

list paths_survey(const audit_scene *audited, vec3 start, size_t most) {
    list spots = LIST_OF(spot);
    point_set seen = {.spacing = SPACING, .rise = 0.25F};
    for (int way = 8; way >= 0 && spots.count == 0; way--) {
        point3 feet = off_the_grid(neighbour(start, way));
        if (settle_on_ground(audited, &feet) && has_footing(audited, feet) &&
            has_space(audited, feet, feet))
            add_spot(&spots, &seen, feet, 0);
    }
    for (size_t i = 0; i < 8 * spots.count && spots.count < most; i++) {
        point3 feet;
        if (step_toward(audited, &seen, ((spot *)spots.items)[i / 8].feet, (int)(i % 8), &feet))
            add_spot(&spots, &seen, feet, i / 8);
    }
    point_set_free(&seen);
    return spots;
}

size_t paths_nearest(const list *spots, vec3 point) {
    const spot *all = spots->items;
    size_t best = 0;
    for (size_t i = 1; i < spots->count; i++)
        if (vec_distance(all[i].feet, point) < vec_distance(all[best].feet, point))
            best = i;
    return best;
}

// Appends a point, in place of the last one if that is on the straight way to it.
static void extend(list *route, vec3 point) {
    vec3 *end = (vec3 *)route->items + route->count;
    if (route->count >= 2) {
        vec3 before = vec_unit(vec_level(vec_sub(end[-1], end[-2])), point);
        route->count -=
            vec_dot(before, vec_unit(vec_level(vec_sub(point, end[-1])), point)) > 0.99F;
    }
    *(vec3 *)must(list_add(route, 1)) = point;
}

list paths_route(const list *spots, size_t from, size_t to) {
    const spot *all = spots->items;
    list route = LIST_OF(vec3);
    list rest = LIST_OF(vec3); // From the far end backward.
    // Spots come after those that lead to them, so the later one steps back until the two meet.
    while (from != to) {
        if (from > to) {
            extend(&route, all[from].feet);
            from = all[from].previous;
        } else {
            *(vec3 *)must(list_add(&rest, 1)) = all[to].feet;
            to = all[to].previous;
        }
    }
    extend(&route, all[from].feet);
    while (rest.count > 0)
        extend(&route, ((vec3 *)rest.items)[--rest.count]);
    list_free(&rest);
    return route;
}
