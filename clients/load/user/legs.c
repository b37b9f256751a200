#include "clients/load/user/legs.h"

#include "clients/load/user/heading.h"

#define PROGRESS_SECONDS 0.25F
// Shares of the pace below which the user counts as stopped. Sliding along a wall is progress,
// unless the wall is also ahead.
#define LEAST_PROGRESS 0.3F
#define LEAST_PROGRESS_AT_WALL 0.7F
#define SECONDS_BETWEEN_WHIMS 3.0F

static void turn_to(legs *walker, float heading, uint32_t seq) {
    walker->heading = heading;
    walker->since_seq = seq;
    walker->measuring = false;
}

void legs_set_off(legs *walker, float heading, uint32_t seq) {
    walker->detour = 0;
    walker->stops = 0;
    turn_to(walker, heading, seq);
}

static bool bumps(const sight *seen, bump_segment segment) {
    return seen->rig.bump >> segment & 1;
}

static bool stopped(legs *walker, const legs_moment *now) {
    const sight *seen = now->seen;
    if (seen->rig.seq < walker->since_seq)
        return false;
    bool too_slow = false;
    if (walker->measuring) {
        float seconds = (float)(seen->rig.seq - walker->since_seq) * now->dt;
        if (seconds < PROGRESS_SECONDS)
            return false;
        float share = bumps(seen, BUMP_FRONT) ? LEAST_PROGRESS_AT_WALL : LEAST_PROGRESS;
        float covered = vec_length(vec_level(vec_sub(seen->feet, walker->since_feet)));
        too_slow = covered < share * walker->speed * seconds;
    }
    walker->measuring = true;
    walker->since_seq = seen->rig.seq;
    walker->since_feet = seen->feet;
    return too_slow;
}

// Turns by `angle`: away from a wall at one side, and otherwise the same way as last time, which
// follows an obstacle round.
static void turn_away(legs *walker, const legs_moment *now, float angle) {
    bool left = bumps(now->seen, BUMP_LEFT);
    if (left != bumps(now->seen, BUMP_RIGHT))
        walker->side = left ? -1.0F : 1.0F;
    else if (walker->side == 0 || dice_odds(now->chance, 0.2F))
        walker->side = dice_odds(now->chance, 0.5F) ? -1.0F : 1.0F;
    walker->stops++;
    turn_to(walker, walker->heading + walker->side * angle, now->seq);
}

static vec3 velocity(const legs *walker) {
    return vec_scale(heading_direction(walker->heading), walker->speed);
}

vec3 legs_roam(legs *walker, const legs_moment *now) {
    if (stopped(walker, now))
        turn_away(walker, now, dice_between(now->chance, 1.2F, 2.8F));
    else if (dice_odds(now->chance, now->dt / SECONDS_BETWEEN_WHIMS))
        walker->heading += dice_spread(now->chance, 0.9F);
    return velocity(walker);
}

vec3 legs_seek(legs *walker, const legs_moment *now, vec3 goal) {
    walker->detour -= now->dt;
    if (stopped(walker, now)) {
        turn_away(walker, now, dice_between(now->chance, 1.3F, 1.9F));
        // Each failure suggests a larger obstacle.
        walker->detour = dice_between(now->chance, 0.4F, 0.6F + 0.4F * (float)walker->stops);
    } else if (walker->detour <= 0) {
        walker->heading = heading_of(vec_sub(goal, now->seen->feet));
    }
    return velocity(walker);
}
