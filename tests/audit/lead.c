#include "tests/audit/lead.h"

#include "tests/audit/paths.h"

#define CORNER_RADIUS 0.03F // Nobody steers exactly: this near, the walker turns for the next.

typedef struct {
    double asked, made;
} headway;

// Gives up after three times the distance.
static bool walk_to(checked_walker *walker, vec3 goal, lead_pace pace, headway *sum) {
    user_input input = {.dt = pace.dt, .head = {{0, PATHS_EYE_HEIGHT, 0}, QUAT_IDENTITY}};
    const vec3 *feet = &walker->user.body.feet;
    for (double most = sum->asked + 3 * vec_distance(*feet, goal) + 1; sum->asked < most;) {
        vec3 before = *feet;
        vec3 way = vec_limit(vec_level(vec_sub(goal, before)), pace.speed * pace.dt);
        if (vec_level_distance(goal, before) < CORNER_RADIUS)
            return abs_f(goal.y - before.y) <= walker->audited->baked->walk.step + 0.02F;
        input.move_x = way.x / pace.dt;
        input.move_z = way.z / pace.dt;
        checked_walker_step(walker, &input);
        sum->asked += vec_length(way);
        sum->made += vec_dot(vec_sub(*feet, before), way) / vec_length(way);
    }
    return false;
}

double lead_along(const audit_scene *audited, const list *route, lead_pace pace, uint64_t number,
                  audit_result *result) {
    const vec3 *corners = route->items;
    checked_walker walker;
    checked_walker_start(&walker, audited, corners[0], number, result);
    headway sum = {0, 0};
    size_t reached = 1;
    while (reached < route->count && walk_to(&walker, corners[reached], pace, &sum))
        reached++;
    double share = sum.asked > 0 ? sum.made / sum.asked : 1;
    if (reached < route->count)
        checked_walker_fault(&walker, FAULT_ROUTE, "a led walker is stopped short of a corner by",
                             vec_distance(walker.feet, corners[reached]));
    else if (share < LEAD_LEAST_PACE)
        checked_walker_fault(&walker, FAULT_ROUTE, "a led walker's share of the speed is", share);
    result->counts[COUNT_ROUTES]++;
    result->counts[COUNT_ROUTE_ASKED] += (uint64_t)(sum.asked * 1000);
    result->counts[COUNT_ROUTE_MADE] += (uint64_t)(fmax(sum.made, 0) * 1000);
    result->slowest_loss = fmax(result->slowest_loss, 1 - share);
    return share;
}
