#include "tests/audit/wander.h"

#include "tests/audit/leave.h"
#include "tests/audit/leg.h"

// Mostly at what a ray from the head meets, as a user points; sometimes at nothing.
static vec3 random_target(const checked_walker *walker, random_source *random) {
    float range = 1.2F * random_between(random, 0, walker->audited->baked->walk.teleport);
    point3 head = point_of_vec(walker->user.head.position);
    point3 end = point_of_vec(vec_mad(walker->user.head.position, random_direction(random), range));
    if (random_one_in(random, 4))
        return point_to_vec(end);
    if (random_one_in(random, 2)) // An arc, which comes down on what is above eye level too.
        head = end, end = point_raised(end, -range);
    double share = solid_cast(&walker->audited->for_bodies, head, end, 0).share;
    return point_to_vec(point_between(head, end, fmin(share, 1)));
}

static void aim(user_input *input, const baked_scene *baked, vec3 feet) {
    input->teleport[0] = baked->origin[0] + feet.x;
    input->teleport[1] = baked->origin[1] + feet.y;
    input->teleport[2] = baked->origin[2] + feet.z;
}

static void check_way_out(checked_walker *walker) {
    collision_world collision = {.baked = walker->audited->baked};
    uint64_t *counts = walker->result->counts;
    counts[COUNT_PLACES]++;
    if (leave_on_foot(&walker->user, &collision))
        return;
    if (leave_by_lift(&walker->user, &collision))
        counts[walker->user.unstuck.cut_off ? COUNT_PITS : COUNT_NOOKS]++;
    else
        checked_walker_fault(walker, FAULT_TRAPPED, "the walker cannot get away by",
                             LEAVE_DISTANCE);
}

static void take_step(checked_walker *walker, const user_input *input) {
    uint64_t *counts = walker->result->counts;
    rig_outcome outcome = checked_walker_step(walker, input);
    bool teleported = input->has_teleport && outcome.refusal == REASON_NONE;
    counts[COUNT_MOVES]++;
    counts[COUNT_MILLIMETRES] += (uint64_t)lround(walker->travel * 1000);
    counts[COUNT_TELEPORTS] += teleported;
    counts[COUNT_REFUSALS] += outcome.refusal != REASON_NONE;
    counts[COUNT_FALLS_OUT] += outcome.respawned && !outcome.lifted;
}

void wander(checked_walker *walker, random_source *random, uint64_t moves) {
    vec3 head = {0, 1.6F, 0};
    user_input input = {.head = {head, QUAT_IDENTITY}};
    while (moves > 0) {
        for (leg now = leg_random(random); now.inputs > 0 && moves > 0; now.inputs--, moves--) {
            leg_next_input(&now, random, &head, &input);
            if (input.has_teleport)
                aim(&input, walker->audited->baked, random_target(walker, random));
            take_step(walker, &input);
        }
        check_way_out(walker);
    }
}
