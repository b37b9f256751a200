#include "clients/load/user/actor.h"

#include "clients/load/user/heading.h"
#include "collision/skeleton.h"

// Level distances from the feet to an object.
#define NOTICE_RANGE 15.0F
#define EASY_REACH 0.5F
#define FULL_REACH 0.95F

#define HIGHEST_OBJECT 1.7F // Over the feet.
#define LOWEST_OBJECT (-0.3F)
#define LOWEST_CROUCH 0.85F
#define HEAD_OVER_WRIST 0.6F
#define CLOSED_CURL 0.75F
#define LIFT_HEIGHT 0.15F
enum { MOST_ATTEMPTS = 4 };

// One step's circumstances, and what the phase makes of them.
typedef struct {
    legs_moment now;
    const sight *seen;
    pose rig;
    figure_posture wanted;
    vec3 velocity;
} actor_beat;

static float level_distance(vec3 a, vec3 b) {
    return vec_length(vec_level(vec_sub(a, b)));
}

static bool holding(const actor *user, const sight *seen) {
    return seen->holding[user->side] != 0;
}

static bool available(const sight_object *object, const sight *seen, float range) {
    vec3 middle = grip_middle(object);
    float height = middle.y - seen->feet.y;
    return object->loose && !object->view.holder && !object->view.socket &&
           height > LOWEST_OBJECT && height < HIGHEST_OBJECT &&
           level_distance(middle, seen->feet) < range;
}

// Picks a free object, more likely a near one.
static bool choose_object(actor *user, const sight *seen) {
    float best = INFINITY;
    for (size_t i = 0; i < seen->object_count; i++) {
        if (!available(&seen->objects[i], seen, NOTICE_RANGE))
            continue;
        float distance = level_distance(grip_middle(&seen->objects[i]), seen->feet);
        float cost = (distance + 2) * dice_between(&user->chance, 1, 3);
        if (cost < best) {
            best = cost;
            user->object = i;
        }
    }
    user->side = dice_odds(&user->chance, 0.3F) ? HAND_LEFT : HAND_RIGHT;
    user->attempt = 0;
    user->taken = false;
    return best < INFINITY;
}

static void walk(const actor *user, actor_beat *beat, vec3 velocity) {
    beat->velocity = velocity;
    beat->wanted.facing = user->walker.heading - beat->seen->rig.yaw;
}

static bool seek(actor *user, actor_beat *beat, legs_goal goal) {
    vec3 velocity;
    bool arrived = legs_seek(&user->walker, &beat->now, goal, &velocity);
    walk(user, beat, velocity);
    return arrived;
}

// Puts the working hand `above` the planned grip, bending and leaning as needed. True once the hand
// is there and the server has seen it, so that the sight shows what came of the move.
static bool work(actor *user, actor_beat *beat, float above, float curl) {
    pose wrist = pose_relative(beat->rig, user->grip.wrist);
    figure_posture *wanted = &beat->wanted;
    wanted->facing = heading_of(wrist.position);
    wanted->pitch = -0.8F;
    wanted->height = clamp_f(wrist.position.y + HEAD_OVER_WRIST, LOWEST_CROUCH, user->body.stature);
    wanted->lean = clamp_f(vec_length(vec_level(wrist.position)) - EASY_REACH, 0, 0.3F);
    wrist.position.y += above;
    wanted->hands[user->side] = (figure_hand){wrist, curl};
    if (!user->arrival_seq && figure_hand_arrived(&user->body, wanted, user->side))
        user->arrival_seq = user->seq;
    return user->arrival_seq && beat->seen->rig.seq >= user->arrival_seq;
}

static void hold_to_chest(const actor *user, actor_beat *beat) {
    pose wrist = {{user->side == HAND_LEFT ? -0.1F : 0.1F, 0.1F, -0.3F}, user->carry_twist};
    beat->wanted.hands[user->side] =
        (figure_hand){pose_compose(figure_chest(&user->body), wrist), CLOSED_CURL};
}

static actor_phase plan_grip(actor *user, const sight *seen) {
    const sight_object *object = &seen->objects[user->object];
    if (user->attempt == MOST_ATTEMPTS || !available(object, seen, FULL_REACH))
        return ACTOR_ROAM;
    float heading = heading_of(vec_sub(grip_middle(object), seen->feet));
    user->grip = grip_choose(object, user->side, heading, user->attempt++, &user->chance);
    return ACTOR_HOVER;
}

// Each phase says what the user does now, and returns the phase that comes next.

static actor_phase roam(actor *user, actor_beat *beat) {
    walk(user, beat, legs_roam(&user->walker, &beat->now));
    if (user->time_left > 0)
        return ACTOR_ROAM;
    user->time_left = 1;
    return choose_object(user, beat->seen) ? ACTOR_APPROACH : ACTOR_ROAM;
}

static actor_phase approach(actor *user, actor_beat *beat) {
    legs_goal goal = {grip_middle(&beat->seen->objects[user->object]), EASY_REACH, FULL_REACH};
    if (seek(user, beat, goal))
        return plan_grip(user, beat->seen);
    return user->time_left > 0 ? ACTOR_APPROACH : ACTOR_ROAM;
}

static actor_phase hover(actor *user, actor_beat *beat) {
    bool done = work(user, beat, user->grip.clearance, user->grip.curl);
    if (beat->seen->objects[user->object].view.holder)
        return ACTOR_ROAM;
    return done || user->time_left <= 0 ? ACTOR_REACH : ACTOR_HOVER;
}

static actor_phase reach(actor *user, actor_beat *beat) {
    bool done = work(user, beat, 0, user->grip.curl);
    return done || user->time_left <= 0 ? ACTOR_CLOSE : ACTOR_REACH;
}

static actor_phase close_hand(actor *user, actor_beat *beat) {
    if (!work(user, beat, 0, CLOSED_CURL) && user->time_left > 0)
        return ACTOR_CLOSE;
    if (!holding(user, beat->seen))
        return ACTOR_OPEN;
    user->taken = true;
    user->stand = beat->seen->feet;
    pose wrist = user->body.posture.hands[user->side].wrist;
    user->carry_twist = pose_relative(figure_chest(&user->body), wrist).rotation;
    return ACTOR_LIFT;
}

static actor_phase lift(actor *user, actor_beat *beat) {
    if (!work(user, beat, LIFT_HEIGHT, CLOSED_CURL) && user->time_left > 0)
        return ACTOR_LIFT;
    // Away from the table, or whatever it was that the object lay on.
    vec3 away = vec_sub(user->stand, user->grip.wrist.position);
    user->walker.heading = heading_of(away) + dice_spread(&user->chance, 1);
    return ACTOR_CARRY;
}

static actor_phase carry(actor *user, actor_beat *beat) {
    walk(user, beat, legs_roam(&user->walker, &beat->now));
    hold_to_chest(user, beat);
    if (!holding(user, beat->seen))
        return ACTOR_ROAM;
    return user->time_left > 0 ? ACTOR_CARRY : ACTOR_RETURN;
}

static actor_phase go_back(actor *user, actor_beat *beat) {
    const sight *seen = beat->seen;
    hold_to_chest(user, beat);
    if (!holding(user, seen))
        return ACTOR_ROAM;
    bool lost = user->time_left <= 0;
    if (!seek(user, beat,
              lost ? (legs_goal){seen->feet, 1, 1} : (legs_goal){user->stand, 0.1F, 0.3F}))
        return ACTOR_RETURN;
    if (vec_distance(seen->feet, user->stand) < 0.4F)
        return ACTOR_OFFER;
    // There is no way back, so the floor will do.
    pose wrist = pose_compose(beat->rig, beat->wanted.hands[user->side].wrist);
    wrist.position.y = seen->feet.y + user->grip.height;
    user->grip.wrist = wrist;
    return ACTOR_OFFER;
}

static actor_phase offer(actor *user, actor_beat *beat) {
    bool done = work(user, beat, LIFT_HEIGHT, CLOSED_CURL);
    return done || user->time_left <= 0 ? ACTOR_LOWER : ACTOR_OFFER;
}

static actor_phase lower(actor *user, actor_beat *beat) {
    bool done = work(user, beat, 0, CLOSED_CURL);
    return done || user->time_left <= 0 ? ACTOR_OPEN : ACTOR_LOWER;
}

static actor_phase open_hand(actor *user, actor_beat *beat) {
    bool done = work(user, beat, 0, 0);
    return done || user->time_left <= 0 ? ACTOR_WITHDRAW : ACTOR_OPEN;
}

static actor_phase withdraw(actor *user, actor_beat *beat) {
    if (!work(user, beat, user->grip.clearance, 0) && user->time_left > 0)
        return ACTOR_WITHDRAW;
    return user->taken ? ACTOR_ROAM : plan_grip(user, beat->seen);
}

static const struct {
    actor_phase (*play)(actor *user, actor_beat *beat);
    float shortest, longest; // The time allowed, in seconds.
} PHASES[ACTOR_PHASES] = {
    [ACTOR_ROAM] = {roam, 2, 12},        [ACTOR_APPROACH] = {approach, 12, 18},
    [ACTOR_HOVER] = {hover, 3, 3},       [ACTOR_REACH] = {reach, 2, 2},
    [ACTOR_CLOSE] = {close_hand, 2, 2},  [ACTOR_LIFT] = {lift, 2, 2},
    [ACTOR_CARRY] = {carry, 0.6F, 1.5F}, [ACTOR_RETURN] = {go_back, 10, 10},
    [ACTOR_OFFER] = {offer, 3, 3},       [ACTOR_LOWER] = {lower, 2, 2},
    [ACTOR_OPEN] = {open_hand, 2, 2},    [ACTOR_WITHDRAW] = {withdraw, 2, 2},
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
