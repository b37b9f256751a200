#include "collision/walk/unstuck.h"

static void forget_blocks(unstuck *unstuck) {
    for (int side = 0; side < UNSTUCK_SIDES; side++)
        unstuck->blocked[side] = 0;
}

static void restart(unstuck *unstuck, vec3 feet, bool cut_off) {
    unstuck->start = feet;
    unstuck->cut_off = cut_off;
    forget_blocks(unstuck);
}

void unstuck_land(unstuck *unstuck, vec3 feet) {
    restart(unstuck, feet, true);
}

static int side_toward(vec3 way) {
    return abs_f(way.x) > abs_f(way.z) ? way.x > 0 : 2 + (way.z > 0);
}

bool unstuck_watch(unstuck *unstuck, const body *body, vec3 asked, vec3 made, float dt) {
    if (!body->grounded) {
        // The counts stand, since a pit may well have a side that the body slides back from.
        unstuck->start = body->feet;
        unstuck->cut_off = true;
    } else if (vec_distance(body->feet, unstuck->start) > PIT_RANGE) {
        unstuck->has_last_free = true;
        unstuck->last_free = unstuck->start;
        restart(unstuck, body->feet, false);
    }
    unstuck->calm = min_f(unstuck->calm + dt, PIT_CALM_SECONDS);
    if (vec_dot(made, asked) < PIT_HEADWAY * vec_length2(asked)) {
        unstuck->blocked[side_toward(asked)] += dt;
        unstuck->calm = 0;
    }
    if (unstuck->calm == PIT_CALM_SECONDS)
        forget_blocks(unstuck);
    bool hemmed_in = true;
    for (int side = 0; side < UNSTUCK_SIDES; side++)
        hemmed_in &= unstuck->blocked[side] >=
                     (unstuck->cut_off ? PIT_BLOCKED_SECONDS : NOOK_BLOCKED_SECONDS);
    return hemmed_in;
}
