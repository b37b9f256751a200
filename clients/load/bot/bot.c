#include "clients/load/bot/bot.h"

#include <math.h>

#include "clients/load/bot/heading.h"
#include "clients/load/bot/mechanism.h"
#include "collision/hand/skeleton.h"

// ---- Moves
//
// One step of an actor, and the moves that its phases are made of.
//
// A phase says what the user does now, and returns the phase that comes next.

// Level distances from the feet to an object.
#define EASY_REACH 0.5F
#define FULL_REACH 0.95F

#define CLOSED_CURL 0.75F

// One step's circumstances, and what the phase makes of them.
typedef struct {
    legs_moment now;
    const sight *seen;
    pose rig;
    figure_posture wanted;
    vec3 velocity;
} actor_beat;

static inline bool beat_holding(const actor *user, const actor_beat *beat) {
    return beat->seen->holding[user->side] != 0;
}

// The object of the errand in hand.
static inline const sight_object *beat_object(const actor *user, const actor_beat *beat) {
    return &beat->seen->objects[user->object];
}

#define LOWEST_CROUCH 0.85F
#define HEAD_OVER_WRIST 0.6F

static void beat_walk(const actor *user, actor_beat *beat, vec3 velocity) {
    beat->velocity = velocity;
    beat->wanted.facing = user->walker.heading - beat->seen->rig.yaw;
}

// Walks toward the goal. True once the user is seen at rest there.
static bool beat_seek(actor *user, actor_beat *beat, legs_goal goal) {
    vec3 velocity;
    bool arrived = legs_seek(&user->walker, &beat->now, goal, &velocity);
    beat_walk(user, beat, velocity);
    return arrived;
}

// Whether the working hand is where it is wanted and the server has seen it, so that the sight
// shows what came of the move.
static bool beat_arrived(actor *user, const actor_beat *beat) {
    if (!user->arrival_seq && figure_hand_arrived(&user->body, &beat->wanted, user->side))
        user->arrival_seq = user->seq;
    return user->arrival_seq && beat->seen->rig.seq >= user->arrival_seq;
}

// Wants the working hand `away` from the planned grip, bending and leaning as needed.
static void beat_reach(const actor *user, actor_beat *beat, float away, float curl) {
    pose wrist = pose_relative(beat->rig, user->grip.wrist);
    figure_posture *wanted = &beat->wanted;
    wanted->facing = heading_of(wrist.position);
    wanted->pitch = -0.8F;
    wanted->height = clamp_f(wrist.position.y + HEAD_OVER_WRIST, LOWEST_CROUCH, user->body.stature);
    // A head that leant after a door would stop it.
    if (beat_object(user, beat)->loose)
        wanted->lean = clamp_f(vec_length(vec_level(wrist.position)) - EASY_REACH, 0, 0.3F);
    wrist.position =
        pose_unapply(beat->rig, vec_mad(user->grip.wrist.position, user->grip.outward, away));
    wanted->hands[user->side] = (figure_hand){.wrist = wrist, .curl = curl};
}

// The same, and true once it has arrived or the phase is out of time.
static bool beat_work(actor *user, actor_beat *beat, float away, float curl) {
    beat_reach(user, beat, away, curl);
    return beat_arrived(user, beat) || user->time_left <= 0;
}

// Wants the working hand closed at `place` in the chest's frame, given as for a right hand.
static void beat_hold(const actor *user, actor_beat *beat, vec3 place) {
    place.x *= user->side == HAND_LEFT ? -1.0F : 1.0F;
    pose wrist = pose_compose(figure_chest(&user->body), (pose){place, user->carry_twist});
    beat->wanted.hands[user->side] = (figure_hand){.wrist = wrist, .curl = CLOSED_CURL};
}

// ---- Carrying
//
// What an actor does with a loose object that it has hold of: lifts it and walks off, and then puts
// it back, takes it to a socket, or throws it.

#define LIFT_HEIGHT 0.15F
#define SOCKET_RANGE 15.0F
#define SOCKET_REACH 0.65F // Leaves room for what is held before the chest.
#define LARGEST_MISSILE 0.15F
#define MISSILE_OBLONG 1.15F // Its longest side over its shortest, at most.
#define THROW_ODDS 0.6F
#define OPENING_TIME 0.12F // The end of the swing, during which the hand opens.

// In the chest's frame.
static const vec3 AT_CHEST = {0.1F, 0.1F, -0.3F};
static const vec3 AT_SHOULDER = {0.25F, 0.3F, 0.1F};
static const vec3 THROW_VELOCITY = {0, 1.2F, -3.8F};

static actor_phase carry_begin(actor *user, const actor_beat *beat) {
    user->stand = beat->seen->feet;
    pose wrist = user->body.posture.hands[user->side].wrist;
    user->carry_twist = pose_relative(figure_chest(&user->body), wrist).rotation;
    return ACTOR_LIFT;
}

static actor_phase carry_lift(actor *user, actor_beat *beat) {
    if (!beat_work(user, beat, LIFT_HEIGHT, CLOSED_CURL))
        return ACTOR_LIFT;
    // Away from the table, or whatever it was that the object lay on.
    vec3 away = vec_sub(user->stand, user->grip.wrist.position);
    user->walker.heading = heading_of(away) + dice_spread(&user->chance, 1);
    return ACTOR_CARRY;
}

static bool is_free(const sight *seen, size_t socket) {
    for (size_t i = 0; i < seen->object_count; i++)
        if (seen->objects[i].view.socket == socket + 1)
            return false;
    return true;
}

// Picks the nearest free socket that accepts the object.
static bool choose_socket(actor *user, const sight *seen) {
    float least = SOCKET_RANGE;
    for (size_t i = 0; i < seen->socket_count; i++) {
        const sight_socket *socket = &seen->sockets[i];
        float distance = vec_distance(socket->position, seen->feet);
        if (distance < least && sight_accepts(socket, user->object) &&
            grip_within_height(socket->position, seen) && is_free(seen, i)) {
            least = distance;
            user->socket = i;
        }
    }
    return least < SOCKET_RANGE;
}

// Balls and blocks are thrown, and tools and crockery are not.
static bool is_missile(const sight_object *object) {
    vec3 size = vec_sub(object->max, object->min);
    float longest = max_f(size.x, max_f(size.y, size.z));
    return longest < LARGEST_MISSILE &&
           longest < MISSILE_OBLONG * min_f(size.x, min_f(size.y, size.z));
}

static actor_phase carry_about(actor *user, actor_beat *beat) {
    beat_walk(user, beat, legs_roam(&user->walker, &beat->now));
    beat_hold(user, beat, AT_CHEST);
    if (!beat_holding(user, beat))
        return ACTOR_ROAM;
    if (user->time_left > 0)
        return ACTOR_CARRY;
    if (is_missile(beat_object(user, beat)) && dice_odds(&user->chance, THROW_ODDS))
        return ACTOR_WIND_UP;
    return choose_socket(user, beat->seen) ? ACTOR_STOW : ACTOR_RETURN;
}

static pose wrist_in_world(const actor *user, const actor_beat *beat) {
    return pose_compose(beat->rig, user->body.posture.hands[user->side].wrist);
}

static actor_phase carry_back(actor *user, actor_beat *beat) {
    const sight *seen = beat->seen;
    beat_hold(user, beat, AT_CHEST);
    if (!beat_holding(user, beat))
        return ACTOR_ROAM;
    bool lost = user->time_left <= 0;
    if (!beat_seek(user, beat,
                   lost ? (legs_goal){seen->feet, 1, 1} : (legs_goal){user->stand, 0.1F, 0.3F}))
        return ACTOR_RETURN;
    if (vec_distance(seen->feet, user->stand) < 0.4F)
        return ACTOR_OFFER;
    // There is no way back, so the floor will do.
    user->grip.wrist = wrist_in_world(user, beat);
    user->grip.wrist.position.y = seen->feet.y + user->grip.height;
    user->grip.outward = (vec3){0, 1, 0};
    return ACTOR_OFFER;
}

static actor_phase carry_to_socket(actor *user, actor_beat *beat) {
    const sight_socket *socket = &beat->seen->sockets[user->socket];
    beat_hold(user, beat, AT_CHEST);
    if (!beat_holding(user, beat))
        return ACTOR_ROAM;
    if (!beat_seek(user, beat, (legs_goal){socket->position, SOCKET_REACH, FULL_REACH}))
        return user->time_left > 0 ? ACTOR_STOW : ACTOR_RETURN;
    // Short of the socket on the side of the eyes, and so of whatever it is mounted on.
    grip_plan *grip = &user->grip;
    vec3 eyes = vec_raise(beat->seen->feet, user->body.stature);
    grip->outward = vec_unit(vec_sub(eyes, socket->position), grip->outward);
    vec3 place = vec_mad(socket->position, grip->outward, min_f(socket->radius / 2, LIFT_HEIGHT));
    grip->wrist = wrist_in_world(user, beat);
    grip->wrist.position =
        vec_add(grip->wrist.position, vec_sub(place, grip_middle(beat_object(user, beat))));
    return ACTOR_OFFER;
}

static actor_phase carry_offer(actor *user, actor_beat *beat) {
    return beat_work(user, beat, LIFT_HEIGHT, CLOSED_CURL) ? ACTOR_LOWER : ACTOR_OFFER;
}

static actor_phase carry_lower(actor *user, actor_beat *beat) {
    return beat_work(user, beat, 0, CLOSED_CURL) ? ACTOR_OPEN : ACTOR_LOWER;
}

static actor_phase carry_wind_up(actor *user, actor_beat *beat) {
    beat_hold(user, beat, AT_SHOULDER);
    return beat_arrived(user, beat) || user->time_left <= 0 ? ACTOR_THROW : ACTOR_WIND_UP;
}

static actor_phase carry_throw(actor *user, actor_beat *beat) {
    beat_hold(user, beat, AT_SHOULDER);
    figure_hand *hand = &beat->wanted.hands[user->side];
    hand->swing = quat_rotate(figure_chest(&user->body).rotation, THROW_VELOCITY);
    if (user->time_left < OPENING_TIME)
        hand->curl = 0;
    return user->time_left > 0 ? ACTOR_THROW : ACTOR_ROAM;
}

// ---- Operating
//
// An actor's work on a door, a valve or a drawer that it has hold of: moves it to its farther stop,
// stepping out of its way and after it.

#define HAND_PACE 0.8F   // Metres a second.
#define LEAST_LEVER 0.1F // A knob is turned as if it were a wheel of this radius.
// How far the hand gets ahead of what the sight shows of the object, and the feet of what it shows
// of them. Together they stay under the 0.25 m at which the server ends a hold.
#define HAND_LEAD 0.12F
#define FOOT_LEAD 0.1F
#define ARRIVED 0.0005F
#define HEADWAY 0.01F      // With less than this...
#define STALL_SECONDS 1.0F // ...in this long, something is in the way.
#define ROOM 0.33F         // From the body's axis to the object.
#define FOLLOW_RANGE 0.85F
#define LOOK_AHEAD 0.25F // Of the hand's way.

static actor_phase operate_begin(actor *user, const actor_beat *beat) {
    const sight_object *object = beat_object(user, beat);
    float lever = mechanism_lever(object, grip_hollow(&user->grip, user->side));
    user->turn = (actor_turn){.goal = mechanism_far_stop(object),
                              .lever = max_f(lever, LEAST_LEVER),
                              .asked = object->view.value,
                              .mark = object->view.value,
                              .mark_seq = user->seq};
    return ACTOR_OPERATE;
}

static void lead_to(actor *user, const sight_object *object, float value) {
    pose motion = mechanism_motion(object, value - user->turn.asked);
    user->grip.wrist = pose_compose(motion, user->grip.wrist);
    user->grip.wrist.rotation = quat_unit(user->grip.wrist.rotation);
    user->grip.outward = quat_rotate(motion.rotation, user->grip.outward);
    user->turn.asked = value;
}

// The level direction in which to step, or zero.
static vec3 footwork(const actor *user, const actor_beat *beat) {
    const sight_object *object = beat_object(user, beat);
    vec3 beside = beat->seen->feet;
    beside.y = grip_middle(object).y;
    float most = LOOK_AHEAD / user->turn.lever;
    float ahead = clamp_f(user->turn.goal - object->view.value, -most, most);
    vec3 gap = mechanism_gap(object, 0, beside);
    float room = min_f(vec_length(gap), vec_length(mechanism_gap(object, ahead, beside)));
    if (room < ROOM)
        return vec_unit(vec_level(gap), vec_level(user->grip.outward));
    vec3 to_hand = vec_level(vec_sub(user->grip.wrist.position, beside));
    bool follows = room > ROOM + FOOT_LEAD && vec_length(to_hand) > FOLLOW_RANGE;
    return follows ? vec_unit(to_hand, to_hand) : (vec3){0, 0, 0};
}

// Walks in short steps, and waits to see where each has led.
static void step(actor *user, actor_beat *beat) {
    actor_turn *turn = &user->turn;
    if (beat->seen->rig.seq >= turn->step_seq)
        turn->stepped = 0;
    vec3 way = footwork(user, beat);
    if (turn->stepped >= FOOT_LEAD || vec_length2(way) == 0)
        return;
    beat->velocity = vec_scale(way, user->walker.speed);
    turn->stepped += user->walker.speed * beat->now.dt;
    turn->step_seq = user->seq;
}

// Goes by the inputs that the server has applied, so lag is not taken for an obstacle.
static bool stalled(actor *user, const actor_beat *beat) {
    actor_turn *turn = &user->turn;
    float value = beat_object(user, beat)->view.value;
    if (abs_f(value - turn->mark) * turn->lever > HEADWAY) {
        turn->mark = value;
        turn->mark_seq = user->seq;
    }
    uint32_t answered = beat->seen->rig.seq;
    return answered > turn->mark_seq &&
           (float)(answered - turn->mark_seq) * beat->now.dt > STALL_SECONDS;
}

static actor_phase operate(actor *user, actor_beat *beat) {
    const sight_object *object = beat_object(user, beat);
    const actor_turn *turn = &user->turn;
    float value = object->view.value;
    float rest = turn->goal - value;
    bool over = abs_f(rest) * turn->lever < ARRIVED || !beat_holding(user, beat) ||
                stalled(user, beat) || user->time_left <= 0;
    float lead = HAND_LEAD / turn->lever;
    float next = turn->asked + copysignf(HAND_PACE * beat->now.dt / turn->lever, rest);
    lead_to(user, object, over ? value : clamp_f(next, value - lead, value + lead));
    beat_reach(user, beat, 0, CLOSED_CURL);
    if (over)
        return ACTOR_OPEN;
    step(user, beat);
    return ACTOR_OPERATE;
}

// ---- Stroking
//
// What an actor who only feels things does at a loose object: lays one open hand on it and the
// other on what it lies on, and rubs both in slow circles.

#define POISE_HEIGHT 0.15F
#define HANDS_APART 0.25F
#define WRIST_TO_PALM 0.08F
#define CIRCLE_RADIUS 0.03F
#define CIRCLE_RATE 4.0F // Radians a second, which makes 12 cm/s.
#define MOST_CURL 0.12F  // The fingers stir, but never enough to take hold.

static actor_phase stroke_begin(actor *user, const actor_beat *beat) {
    const sight_object *object = beat_object(user, beat);
    vec3 middle = grip_middle(object);
    float heading = heading_of(vec_sub(middle, beat->seen->feet));
    vec3 wrist = vec_mad(middle, heading_direction(heading), -WRIST_TO_PALM);
    user->grip = (grip_plan){.wrist = {wrist, heading_rotation(heading)},
                             .outward = {0, 1, 0},
                             .height = grip_extent(object, (vec3){0, 1, 0}) / 2};
    return ACTOR_POISE;
}

// The working hand is aimed at the object's middle and the other at the level of its underside,
// so it is the server that stops them.
static void lay_hands(const actor *user, actor_beat *beat, vec3 offset, float curl) {
    beat_reach(user, beat, 0, curl);
    figure_hand *working = &beat->wanted.hands[user->side];
    figure_hand *other = &beat->wanted.hands[!user->side];
    working->wrist.position = pose_apply(working->wrist, offset);
    vec3 beside = {user->side == HAND_LEFT ? HANDS_APART : -HANDS_APART, -user->grip.height, 0};
    *other = *working;
    other->wrist.position = pose_apply(working->wrist, beside);
}

static actor_phase stroke_poise(actor *user, actor_beat *beat) {
    lay_hands(user, beat, (vec3){0, POISE_HEIGHT, 0}, 0);
    return beat_arrived(user, beat) || user->time_left <= 0 ? ACTOR_STROKE : ACTOR_POISE;
}

static actor_phase stroke_about(actor *user, actor_beat *beat) {
    float angle = CIRCLE_RATE * user->time_left;
    lay_hands(user, beat, vec_scale(heading_direction(angle), CIRCLE_RADIUS),
              MOST_CURL * (1 + sinf(angle / 2)) / 2);
    if (user->time_left > 0 && !beat_holding(user, beat))
        return ACTOR_STROKE;
    return ACTOR_ROAM;
}

// ---- Roaming, and taking hold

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
