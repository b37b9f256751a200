#include "clients/load/bot/navigation.h"

#include "clients/load/bot/heading.h"

#define PROGRESS_SECONDS 0.25F
// Shares of the pace below which the user counts as stopped. Sliding along a wall is progress,
// unless the wall is also ahead.
#define LEAST_PROGRESS 0.3F
#define LEAST_PROGRESS_AT_WALL 0.7F
#define LEAST_GAIN 0.1F // Metres, from one pause to the next.
#define SECONDS_BETWEEN_WHIMS 3.0F

static void turn_to(legs *walker, float heading, uint32_t seq) {
    walker->heading = heading;
    walker->since_seq = seq;
    walker->measuring = false;
}

void legs_set_off(legs *walker, float heading, uint32_t seq) {
    walker->detour = 0;
    walker->stops = 0;
    walker->pausing = false;
    walker->pause_distance = INFINITY;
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
        float covered = vec_level_distance(seen->feet, walker->since_feet);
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

static vec3 step(legs *walker, uint32_t seq) {
    if (walker->last_step + 1 != seq)
        walker->first_step = seq;
    walker->last_step = seq;
    return vec_scale(heading_direction(walker->heading), walker->speed);
}

vec3 legs_roam(legs *walker, const legs_moment *now) {
    if (stopped(walker, now))
        turn_away(walker, now, dice_between(now->chance, 1.2F, 2.8F));
    else if (dice_odds(now->chance, now->dt / SECONDS_BETWEEN_WHIMS))
        walker->heading += dice_spread(now->chance, 0.9F);
    return step(walker, now->seq);
}

// How far the user has asked to walk beyond what the sight shows.
static float unanswered_metres(const legs *walker, const legs_moment *now) {
    uint32_t answered = now->seen->rig.seq;
    if (answered >= walker->last_step)
        return 0;
    uint32_t first = answered < walker->first_step ? walker->first_step : answered + 1;
    return (float)(walker->last_step - first + 1) * now->dt * walker->speed;
}

static void go_round(legs *walker, const legs_moment *now) {
    turn_away(walker, now, dice_between(now->chance, 1.3F, 1.9F));
    // Each failure suggests a larger obstacle.
    walker->detour = dice_between(now->chance, 0.4F, 0.6F + 0.4F * (float)walker->stops);
    walker->pause_distance = INFINITY;
}

static void end_pause(legs *walker, const legs_moment *now, float distance) {
    bool gained = distance < walker->pause_distance - LEAST_GAIN;
    walker->pausing = false;
    walker->pause_distance = distance;
    turn_to(walker, walker->heading, now->seq);
    if (!gained)
        go_round(walker, now);
}

bool legs_seek(legs *walker, const legs_moment *now, legs_goal goal, vec3 *velocity) {
    vec3 way = vec_level(vec_sub(goal.point, now->seen->feet));
    float distance = vec_length(way);
    float ahead = unanswered_metres(walker, now);
    *velocity = (vec3){0, 0, 0};
    if (walker->pausing) {
        if (ahead > 0 || distance < goal.enough)
            return ahead == 0;
        end_pause(walker, now, distance);
    }
    walker->detour -= now->dt;
    bool blocked = stopped(walker, now);
    walker->pausing =
        blocked ? distance < goal.enough : walker->detour <= 0 && distance - ahead < goal.near;
    if (walker->pausing)
        return false;
    if (blocked)
        go_round(walker, now);
    else if (walker->detour <= 0)
        walker->heading = heading_of(way);
    *velocity = step(walker, now->seq);
    return false;
}
