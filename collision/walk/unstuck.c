#include "collision/walk/unstuck.h"

static void forget_pushes(haven *refuge) {
    for (int side = 0; side < HAVEN_SIDES; side++)
        refuge->pushed[side] = 0;
}

static void begin_stay(haven *refuge, vec3 feet, bool cut_off) {
    refuge->stay = feet;
    refuge->cut_off = cut_off;
    forget_pushes(refuge);
}

void haven_land(haven *refuge, vec3 feet) {
    begin_stay(refuge, feet, true);
}

static int side_toward(vec3 way) {
    return abs_f(way.x) > abs_f(way.z) ? way.x > 0 : 2 + (way.z > 0);
}

bool haven_watch(haven *refuge, const body *walker, vec3 asked, vec3 made, float dt) {
    if (!walker->grounded) {
        // The pushes stand, since a pit may well have a side that the body slides back from.
        refuge->stay = walker->feet;
        refuge->cut_off = true;
    } else if (vec_distance(walker->feet, refuge->stay) > PIT_RANGE) {
        refuge->has_place = true;
        refuge->place = refuge->stay;
        begin_stay(refuge, walker->feet, false);
    }
    refuge->calm = min_f(refuge->calm + dt, PIT_CALM_SECONDS);
    if (vec_dot(made, asked) < PIT_HEADWAY * vec_length2(asked)) {
        refuge->pushed[side_toward(asked)] += dt;
        refuge->calm = 0;
    }
    if (refuge->calm == PIT_CALM_SECONDS)
        forget_pushes(refuge);
    bool hemmed_in = true;
    for (int side = 0; side < HAVEN_SIDES; side++)
        hemmed_in &=
            refuge->pushed[side] >= (refuge->cut_off ? PIT_PUSH_SECONDS : NOOK_PUSH_SECONDS);
    return hemmed_in;
}
