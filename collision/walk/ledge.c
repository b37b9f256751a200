#include "collision/walk/ledge.h"

// A floor is looked for at steps of this, up to so far ahead, which allows for a ladder that leans,
// or so far to another side. The body goes this much further in, if it can.
#define SEARCH_STEP 0.1F
#define FARTHEST_AHEAD 1.8F
#define FARTHEST_ASIDE 0.8F
#define INSET 0.2F

// Ground that goes on for this far is a floor, even if it is a grating. The top of a railing does
// not.
#define FLOOR_DEPTH 0.4F

#define HANG_DEPTH 0.6F // Below the floor, of the feet at the ladder's end of a way down.
#define FACE_RANGE 1.0F // Of the probes for a ladder below.

// Rails that stand this far above a floor are the ladder's end. Further, it goes on to another.
#define TALLEST_RAILS 1.6F

// A leg is over at its end, or once the body is stopped this near to it. It is stopped when it
// makes less than this share of its way.
#define ARRIVAL 0.001F
#define NEAR_ENOUGH 0.1F
#define LEAST_HEADWAY 0.02F
#define LEAST_STRIDE 0.0002F // Less is lost in rounding.

#define TRIAL_STRIDE 0.08F
#define LEAST_LEEWAY 0.01F
enum { MOST_TRIAL_STRIDES = 120 };

// How far aside and how far above the floor a way goes, in the order tried.
static const struct {
    float aside, over;
} DETOURS[] = {{0, 0}, {0.3F, 0}, {-0.3F, 0}, {0.6F, 0}, {-0.6F, 0}, {0, 0.4F}, {0, 0.85F}};
enum { STRAIGHT = 1, ROUND = 5, OVER = sizeof DETOURS / sizeof *DETOURS };

ledge_progress ledge_follow(ledge_path *path, pose frame, body *body, const body_space *space,
                            float distance) {
    bool up = distance > 0;
    float left = abs_f(distance);
    while (left > LEAST_STRIDE) {
        vec3 goal = pose_apply(frame, path->points[path->leg + up]);
        float before = vec_distance(goal, body->feet);
        float stride = min_f(left, before);
        body_glide(body, space, vec_limit(vec_sub(goal, body->feet), stride));
        left -= stride;
        float after = vec_distance(goal, body->feet);
        bool stopped = before - after < LEAST_HEADWAY * stride;
        if (after > (stopped ? NEAR_ENOUGH : ARRIVAL))
            return stopped ? LEDGE_STOPPED : LEDGE_ON_THE_WAY;
        if (path->leg == (up ? LEDGE_LEGS - 1 : 0))
            return LEDGE_ARRIVED;
        path->leg = up ? path->leg + 1 : path->leg - 1;
    }
    return LEDGE_ON_THE_WAY;
}

// A gap of just the body's width lets it through or not by chance.
static bool is_wedged(const body_space *space, const body *body, vec3 way) {
    vec3 aside = vec_scale(ladder_right(vec_unit(vec_level(way), (vec3){0, 0, 0})), LEAST_LEEWAY);
    return !body_can_shift(body, space, aside, 0) &&
           !body_can_shift(body, space, vec_scale(aside, -1), 0);
}

static bool is_open(const body_space *space, body trial, ledge_path path, bool up) {
    vec3 across = vec_sub(path.points[LEDGE_LEGS], path.points[0]);
    ledge_progress progress = LEDGE_ON_THE_WAY;
    for (int i = 0; i < MOST_TRIAL_STRIDES && progress == LEDGE_ON_THE_WAY; i++) {
        progress =
            ledge_follow(&path, POSE_IDENTITY, &trial, space, up ? TRIAL_STRIDE : -TRIAL_STRIDE);
        if (path.leg > 0 && path.leg < LEDGE_LEGS - 1 && is_wedged(space, &trial, across))
            return false;
    }
    return progress == LEDGE_ARRIVED;
}

static ledge_path lay_path(vec3 hang, vec3 floor, int detour, uint32_t leg) {
    vec3 across = vec_unit(vec_level(vec_sub(floor, hang)), (vec3){0, 0, -1});
    vec3 aside = vec_scale(ladder_right(across), DETOURS[detour].aside);
    float top = max_f(hang.y, floor.y + DETOURS[detour].over);
    vec3 from = {hang.x, top, hang.z};
    vec3 to = {floor.x, top, floor.z};
    return (ledge_path){{hang, from, vec_add(from, aside), vec_add(to, aside), to, floor}, leg};
}

// What is only tried is no move of the body.
static body_space unobserved(const body_space *space) {
    body_space quiet = *space;
    quiet.observer = NULL;
    return quiet;
}

static bool has_space(const body_space *space, const body *body, vec3 feet) {
    capsule shape = body_capsule(&space->baked->walk, feet, body->height);
    query_set near;
    query_set_of_barriers(&near, &space->doors, baked_statics(space->baked, FILTER_BODY), shape);
    return !query_set_overlaps(&near, shape);
}

// Moves a point, which is at the highest that a floor may be, down onto one no lower than `lowest`.
static bool drop_to_floor(const body_space *space, vec3 *point, float lowest) {
    const walk_settings *walk = &space->baked->walk;
    body feeler = {.feet = vec_raise(*point, -walk->step), .height = body_min_height(walk)};
    float floor = point->y;
    bool found = ladder_feel_floor(&feeler, space, feeler.feet.y - lowest, &floor);
    point->y = floor;
    return found && floor >= lowest;
}

typedef struct {
    const body_space *space;
    const body *body;
    vec3 way;
    float farthest, lowest, highest;
} floor_query;

static bool can_stand(const floor_query *query, float distance, vec3 *spot) {
    *spot = vec_mad(query->body->feet, query->way, distance);
    spot->y = query->highest;
    return drop_to_floor(query->space, spot, query->lowest) &&
           has_space(query->space, query->body, *spot);
}

static bool is_level_with(const floor_query *query, float distance, vec3 spot, vec3 *other) {
    return can_stand(query, distance, other) &&
           abs_f(other->y - spot.y) < query->space->baked->walk.step;
}

static bool find_spot(const floor_query *query, vec3 *spot) {
    for (int step = 0; (float)step * SEARCH_STEP <= query->farthest; step++) {
        float distance = (float)step * SEARCH_STEP;
        vec3 edge;
        if (!can_stand(query, distance, &edge))
            continue;
        bool broad = ladder_is_broad(query->space, edge);
        if (!broad && !is_level_with(query, distance + FLOOR_DEPTH, edge, spot))
            continue;
        vec3 inside;
        if (is_level_with(query, distance + INSET, edge, &inside))
            *spot = inside;
        else if (broad)
            *spot = edge;
        return true;
    }
    return false;
}

static bool try_ways_up(const floor_query *query, vec3 floor, int first, int end,
                        ledge_path *path) {
    for (int detour = first; detour < end; detour++) {
        *path = lay_path(query->body->feet, floor, detour, 0);
        if (is_open(query->space, *query->body, *path, true))
            return true;
    }
    return false;
}

static bool goes_on_above(const floor_query *query, vec3 facing, float floor) {
    vec3 base = {query->body->feet.x, floor, query->body->feet.z};
    ladder higher;
    return ladder_feel(
        query->space,
        (ladder_probe){base, TALLEST_RAILS, TALLEST_RAILS + HANG_DEPTH, facing, HANG_DEPTH},
        &higher);
}

static bool find_floor_aside(floor_query query, vec3 facing, ledge_path *path) {
    vec3 right = ladder_right(facing);
    vec3 ways[] = {right, vec_scale(right, -1), vec_scale(facing, -1)};
    query.farthest = FARTHEST_ASIDE;
    for (int i = 0; i < 3; i++) {
        vec3 spot;
        query.way = ways[i];
        if (find_spot(&query, &spot) &&
            (spot.y <= query.body->feet.y || !goes_on_above(&query, facing, spot.y)) &&
            try_ways_up(&query, spot, 0, STRAIGHT, path))
            return true;
    }
    return false;
}

bool ledge_find_floor(const body_space *space, const body *body, ledge_search search,
                      ledge_path *path) {
    body_space quiet = unobserved(space);
    floor_query query = {&quiet,
                         body,
                         search.facing,
                         FARTHEST_AHEAD,
                         body->feet.y - search.below,
                         body->feet.y + search.above};
    // The floor that the climb began on is not its top.
    vec3 beneath = body->feet;
    if (drop_to_floor(&quiet, &beneath, query.lowest - LEAST_STEP))
        query.lowest = beneath.y + LEAST_STEP;
    vec3 spot;
    bool ahead = find_spot(&query, &spot);
    return (ahead && try_ways_up(&query, spot, 0, ROUND, path)) ||
           (search.any_side && find_floor_aside(query, search.facing, path)) ||
           (ahead && try_ways_up(&query, spot, ROUND, OVER, path));
}

// Where the feet would hang on a ladder below the floor that is seen from `from`, along `way`.
static bool find_hang(const body_space *space, vec3 from, vec3 way, float range, ladder *found,
                      vec3 *hang) {
    ladder_probe probe = {from, -HANG_DEPTH, -LEAST_STEP, way, range};
    if (!ladder_find_face_near(space, probe, found))
        return false;
    *hang = vec_mad(found->point, found->facing, -space->baked->walk.radius - LADDER_GAP);
    probe.base = (vec3){hang->x, from.y, hang->z};
    probe.way = found->facing;
    *hang = vec_raise(vec_add(probe.base, ladder_to_middle(space, probe, found)), -HANG_DEPTH);
    vec3 below = {hang->x, from.y, hang->z};
    return !drop_to_floor(space, &below, hang->y - LEAST_STEP);
}

// The ladder's face is toward the open, so it is looked at from there. That may be inside a cage.
static bool find_way_down(const body_space *space, const body *body, vec3 floor, vec3 way,
                          bool fallen, ledge_path *path, ladder *found) {
    static const float OUTSIDE[] = {0.25F, 0.5F, 0.8F};
    for (int i = !fallen; i < 3; i++) {
        vec3 hang;
        if (!find_hang(space, vec_mad(body->feet, way, OUTSIDE[i]), vec_scale(way, -1), FACE_RANGE,
                       found, &hang))
            continue;
        for (int detour = 0; detour < OVER; detour++) {
            // The walker may have pushed some way in between the rails.
            vec3 start = detour < STRAIGHT ? floor : vec_mad(floor, found->facing, INSET);
            *path = lay_path(hang, start, detour, fallen && detour < STRAIGHT ? 1 : LEDGE_LEGS - 1);
            if (is_open(space, *body, *path, false))
                return true;
        }
    }
    return false;
}

bool ledge_find_ladder(const body_space *space, const body *body, vec3 way, ledge_path *path,
                       ladder *found) {
    body_space quiet = unobserved(space);
    return find_way_down(&quiet, body, body->feet, way, false, path, found);
}

bool ledge_catch_ladder(const body_space *space, const body *body, vec3 edge, vec3 way,
                        ledge_path *path, ladder *found) {
    body_space quiet = unobserved(space);
    if (find_way_down(&quiet, body, edge, way, true, path, found))
        return true;
    // In a hatch it may be across the hole, or beside it.
    vec3 ways[] = {way, ladder_right(way), vec_scale(ladder_right(way), -1)};
    for (int i = 0; i < 3; i++) {
        vec3 hang;
        if (!find_hang(&quiet, body->feet, ways[i], i ? FARTHEST_ASIDE : FACE_RANGE, found, &hang))
            continue;
        *path = lay_path(hang, edge, 0, 1);
        if (is_open(&quiet, *body, *path, false))
            return true;
    }
    return false;
}
