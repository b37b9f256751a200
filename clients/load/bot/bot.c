#include "clients/load/bot/bot.h"

#include "clients/load/bot/carry.h"
#include "clients/load/bot/heading.h"
#include "clients/load/bot/mechanism.h"
#include "clients/load/bot/operate.h"
#include "clients/load/bot/stroke.h"
#include "collision/hand/skeleton.h"

#define NOTICE_RANGE 15.0F
#define HANDLE_DISTANCE 0.55F // From a handle to where its user stands.
#define DRAWN_SHARE 0.8F      // Of a drawer's travel, after which a hand gets at what is in it.
enum { MOST_ATTEMPTS = 4 };

static vec3 eyes_of(const actor *user, const sight *seen) {
    return vec_raise(seen->feet, user->body.stature);
}

// Where a hand would go for the object.
static vec3 place_of(const actor *user, const sight_object *object, const sight *seen) {
    return object->loose ? grip_middle(object)
                         : mechanism_find_handle(object, eyes_of(user, seen)).point;
}

static bool available(const actor *user, const sight_object *object, const sight *seen,
                      float range) {
    if (user->strokes && !object->loose)
        return false;
    vec3 place = place_of(user, object, seen);
    return !object->joint.locked && !object->view.holder && grip_within_height(place, seen) &&
           vec_level_distance(place, seen->feet) < range;
}

static bool shut_away(const sight_object *object, const sight *seen) {
    for (size_t i = 0; object->loose && i < seen->object_count; i++) {
        const sight_object *drawer = &seen->objects[i];
        const sight_joint *joint = &drawer->joint;
        if (joint->slides && abs_f(drawer->view.value) < DRAWN_SHARE * (joint->max - joint->min) &&
            vec_length2(mechanism_gap(drawer, 0, grip_middle(object))) == 0)
            return true;
    }
    return false;
}

// Picks a free object, more likely a near one.
static bool choose_object(actor *user, const sight *seen) {
    float best = INFINITY;
    for (size_t i = 0; i < seen->object_count; i++) {
        const sight_object *object = &seen->objects[i];
        if (!available(user, object, seen, NOTICE_RANGE))
            continue;
        float distance = vec_level_distance(grip_middle(object), seen->feet);
        float cost = (distance + 2) * dice_between(&user->chance, 1, 3);
        if (cost < best && !shut_away(object, seen)) {
            best = cost;
            user->object = i;
        }
    }
    user->side = dice_odds(&user->chance, 0.3F) ? HAND_LEFT : HAND_RIGHT;
    user->attempt = 0;
    user->taken = false;
    return best < INFINITY;
}

static actor_phase plan_grip(actor *user, const sight *seen) {
    const sight_object *object = &seen->objects[user->object];
    if (user->attempt == MOST_ATTEMPTS || !available(user, object, seen, FULL_REACH))
        return ACTOR_ROAM;
    user->grip =
        grip_choose(object, user->side, eyes_of(user, seen), user->attempt++, &user->chance);
    return ACTOR_HOVER;
}

static actor_phase roam(actor *user, actor_beat *beat) {
    beat_walk(user, beat, legs_roam(&user->walker, &beat->now));
    // A hand that relaxes beside something may take it by accident.
    if (beat_holding(user, beat))
        beat->wanted.hands[user->side].curl = 0;
    else
        user->grip.controller = false;
    if (user->time_left > 0)
        return ACTOR_ROAM;
    user->time_left = 1;
    return choose_object(user, beat->seen) ? ACTOR_APPROACH : ACTOR_ROAM;
}

static actor_phase approach(actor *user, actor_beat *beat) {
    const sight_object *object = beat_object(user, beat);
    legs_goal goal = {grip_middle(object), EASY_REACH, FULL_REACH};
    if (!object->loose) {
        mechanism_handle at = mechanism_find_handle(object, eyes_of(user, beat->seen));
        goal = (legs_goal){vec_mad(at.point, at.outward, HANDLE_DISTANCE), 0.15F,
                           FULL_REACH - HANDLE_DISTANCE};
    }
    if (beat_seek(user, beat, goal))
        return user->strokes ? stroke_begin(user, beat) : plan_grip(user, beat->seen);
    return user->time_left > 0 ? ACTOR_APPROACH : ACTOR_ROAM;
}

static actor_phase hover(actor *user, actor_beat *beat) {
    bool done = beat_work(user, beat, user->grip.clearance, user->grip.curl);
    if (beat_object(user, beat)->view.holder)
        return ACTOR_ROAM;
    return done ? ACTOR_REACH : ACTOR_HOVER;
}

static actor_phase reach(actor *user, actor_beat *beat) {
    return beat_work(user, beat, 0, user->grip.curl) ? ACTOR_CLOSE : ACTOR_REACH;
}

static actor_phase close_hand(actor *user, actor_beat *beat) {
    const sight *seen = beat->seen;
    if (!beat_work(user, beat, 0, CLOSED_CURL))
        return ACTOR_CLOSE;
    if (!beat_holding(user, beat))
        return ACTOR_OPEN;
    user->taken = true;
    // It may have closed on a neighbour of what it came for.
    for (size_t i = 0; i < seen->object_count; i++)
        if (seen->objects[i].id == seen->holding[user->side])
            user->object = i;
    return beat_object(user, beat)->loose ? carry_begin(user, beat) : operate_begin(user, beat);
}

static float open_curl(const actor *user) {
    return user->grip.controller ? user->grip.curl : 0;
}

static actor_phase open_hand(actor *user, actor_beat *beat) {
    return beat_work(user, beat, 0, open_curl(user)) ? ACTOR_WITHDRAW : ACTOR_OPEN;
}

static actor_phase withdraw(actor *user, actor_beat *beat) {
    if (!beat_work(user, beat, user->grip.clearance, open_curl(user)))
        return ACTOR_WITHDRAW;
    return user->taken ? ACTOR_ROAM : plan_grip(user, beat->seen);
}

static const struct {
    actor_phase (*play)(actor *user, actor_beat *beat);
    float shortest, longest; // The time allowed, in seconds.
} PHASES[ACTOR_PHASES] = {
    [ACTOR_ROAM] = {roam, 2, 12},
    [ACTOR_APPROACH] = {approach, 12, 18},
    [ACTOR_HOVER] = {hover, 3, 3},
    [ACTOR_REACH] = {reach, 2, 2},
    [ACTOR_CLOSE] = {close_hand, 2, 2},
    [ACTOR_OPERATE] = {operate, 60, 60},
    [ACTOR_LIFT] = {carry_lift, 2, 2},
    [ACTOR_CARRY] = {carry_about, 0.6F, 1.5F},
    [ACTOR_RETURN] = {carry_back, 10, 10},
    [ACTOR_STOW] = {carry_to_socket, 18, 18},
    [ACTOR_OFFER] = {carry_offer, 3, 3},
    [ACTOR_LOWER] = {carry_lower, 2, 2},
    [ACTOR_OPEN] = {open_hand, 2, 2},
    [ACTOR_WITHDRAW] = {withdraw, 2, 2},
    [ACTOR_WIND_UP] = {carry_wind_up, 2, 2},
    [ACTOR_THROW] = {carry_throw, 0.24F, 0.24F},
    [ACTOR_POISE] = {stroke_poise, 2, 2},
    [ACTOR_STROKE] = {stroke_about, 15, 45},
};

static void enter(actor *user, actor_phase phase) {
    user->phase = phase;
    user->time_left = dice_between(&user->chance, PHASES[phase].shortest, PHASES[phase].longest);
    user->arrival_seq = 0;
    legs_set_off(&user->walker, user->walker.heading, user->seq);
}

void actor_start(actor *user, uint64_t seed) {
    *user = (actor){.chance = {seed}, .phase = ACTOR_ROAM};
    figure_start(&user->body, &user->chance);
    user->walker.speed = dice_between(&user->chance, 1.0F, 1.6F);
    legs_set_off(&user->walker, dice_spread(&user->chance, VEC_PI), 1);
    // Half go straight to work, so that even a short run has grasps in it.
    if (dice_odds(&user->chance, 0.5F))
        user->time_left = dice_between(&user->chance, 1, PHASES[ACTOR_ROAM].longest);
}

static void play(actor *user, actor_beat *beat) {
    const rig_view *rig = &beat->seen->rig;
    beat->rig = (pose){rig->origin, heading_rotation(rig->yaw)};
    if (!user->arrival_seq) // Waiting for the server costs a phase no time.
        user->time_left -= beat->now.dt;
    actor_phase next = PHASES[user->phase].play(user, beat);
    if (next != user->phase)
        enter(user, next);
}

void actor_step(actor *user, const sight *seen, float dt, user_input *input) {
    user->seq++;
    actor_beat beat = {.now = {seen, &user->chance, user->seq, dt},
                       .seen = seen,
                       .wanted = figure_at_ease(&user->body)};
    if (seen && seen->rig.seq > 0)
        play(user, &beat);
    beat.wanted.hands[user->side].controller = user->grip.controller;
    figure_move(&user->body, &beat.wanted, vec_length(beat.velocity), dt);

    *input = (user_input){
        .seq = user->seq, .dt = dt, .move_x = beat.velocity.x, .move_z = beat.velocity.z};
    figure_track(&user->body, &user->chance, input);
    for (hand_side side = 0; side < HAND_SIDES && user->seq == 1; side++) {
        input->hands[side].has_radii = true;
        for (int joint = 0; joint < HAND_JOINTS; joint++)
            input->hands[side].radii[joint] = skeleton_radius(joint);
    }
}
