#include "clients/load/bot/navigation.h"

#include "clients/load/bot/heading.h"

#define PROGRESS_SECONDS 0.25F
// Shares of the pace below which the user counts as stopped. Sliding along a wall is progress,
// unless the wall is also ahead.
#define LEAST_PROGRESS 0.3F
#define LEAST_PROGRESS_AT_WALL 0.7F
#define LEAST_GAIN 0.1F // Metres, from one pause to the next.
#define SECONDS_BETWEEN_TURNS 3.0F

static void turn_to(navigation *navigation, float heading, uint32_t seq) {
    navigation->heading = heading;
    navigation->since_seq = seq;
    navigation->measuring = false;
}

void navigation_start(navigation *navigation, float heading, uint32_t seq) {
    navigation->detour = 0;
    navigation->stops = 0;
    navigation->pausing = false;
    navigation->pause_distance = INFINITY;
    turn_to(navigation, heading, seq);
}

static bool bumps(const bot_view *view, bump_segment segment) {
    return view->rig.bump >> segment & 1;
}

static bool stopped(navigation *navigation, const navigation_frame *now) {
    const bot_view *view = now->view;
    if (view->rig.seq < navigation->since_seq)
        return false;
    bool too_slow = false;
    if (navigation->measuring) {
        float seconds = (float)(view->rig.seq - navigation->since_seq) * now->dt;
        if (seconds < PROGRESS_SECONDS)
            return false;
        float share = bumps(view, BUMP_FRONT) ? LEAST_PROGRESS_AT_WALL : LEAST_PROGRESS;
        float covered = vec_level_distance(view->feet, navigation->since_feet);
        too_slow = covered < share * navigation->speed * seconds;
    }
    navigation->measuring = true;
    navigation->since_seq = view->rig.seq;
    navigation->since_feet = view->feet;
    return too_slow;
}

// Turns by `angle`: away from a wall at one side, and otherwise the same way as last time, which
// follows an obstacle round.
static void turn_away(navigation *navigation, const navigation_frame *now, float angle) {
    bool left = bumps(now->view, BUMP_LEFT);
    if (left != bumps(now->view, BUMP_RIGHT))
        navigation->side = left ? -1.0F : 1.0F;
    else if (navigation->side == 0 || rng_chance(now->rng, 0.2F))
        navigation->side = rng_chance(now->rng, 0.5F) ? -1.0F : 1.0F;
    navigation->stops++;
    turn_to(navigation, navigation->heading + navigation->side * angle, now->seq);
}

static vec3 step(navigation *navigation, uint32_t seq) {
    if (navigation->last_step + 1 != seq)
        navigation->first_step = seq;
    navigation->last_step = seq;
    return vec_scale(heading_direction(navigation->heading), navigation->speed);
}

vec3 navigation_roam(navigation *navigation, const navigation_frame *now) {
    if (stopped(navigation, now))
        turn_away(navigation, now, rng_between(now->rng, 1.2F, 2.8F));
    else if (rng_chance(now->rng, now->dt / SECONDS_BETWEEN_TURNS))
        navigation->heading += rng_spread(now->rng, 0.9F);
    return step(navigation, now->seq);
}

// How far the user has asked to walk beyond what the view shows.
static float unanswered_metres(const navigation *navigation, const navigation_frame *now) {
    uint32_t answered = now->view->rig.seq;
    if (answered >= navigation->last_step)
        return 0;
    uint32_t first = answered < navigation->first_step ? navigation->first_step : answered + 1;
    return (float)(navigation->last_step - first + 1) * now->dt * navigation->speed;
}

static void go_round(navigation *navigation, const navigation_frame *now) {
    turn_away(navigation, now, rng_between(now->rng, 1.3F, 1.9F));
    // Each failure suggests a larger obstacle.
    navigation->detour = rng_between(now->rng, 0.4F, 0.6F + 0.4F * (float)navigation->stops);
    navigation->pause_distance = INFINITY;
}

static void end_pause(navigation *navigation, const navigation_frame *now, float distance) {
    bool gained = distance < navigation->pause_distance - LEAST_GAIN;
    navigation->pausing = false;
    navigation->pause_distance = distance;
    turn_to(navigation, navigation->heading, now->seq);
    if (!gained)
        go_round(navigation, now);
}

bool navigation_seek(navigation *navigation, const navigation_frame *now, navigation_goal goal,
                     vec3 *velocity) {
    vec3 way = vec_level(vec_sub(goal.point, now->view->feet));
    float distance = vec_length(way);
    float ahead = unanswered_metres(navigation, now);
    *velocity = (vec3){0, 0, 0};
    if (navigation->pausing) {
        if (ahead > 0 || distance < goal.enough)
            return ahead == 0;
        end_pause(navigation, now, distance);
    }
    navigation->detour -= now->dt;
    bool blocked = stopped(navigation, now);
    navigation->pausing =
        blocked ? distance < goal.enough : navigation->detour <= 0 && distance - ahead < goal.near;
    if (navigation->pausing)
        return false;
    if (blocked)
        go_round(navigation, now);
    else if (navigation->detour <= 0)
        navigation->heading = heading_of(way);
    *velocity = step(navigation, now->seq);
    return false;
}
