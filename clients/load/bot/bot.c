#include "clients/load/bot/bot.h"

#include <math.h>

#include "clients/load/bot/heading.h"
#include "clients/load/bot/mechanism.h"
#include "collision/hand/tracking/skeleton.h"

// ---- Moves
//
// One step of a bot, and the moves that its phases are made of.
//
// A phase says what the user does now, and returns the phase that comes next.

// Level distances from the feet to an object.
#define EASY_REACH 0.5F
#define FULL_REACH 0.95F

#define CLOSED_CURL 0.75F

// One step's circumstances, and what the phase makes of them.
typedef struct {
    navigation_frame now;
    const bot_view *view;
    pose rig;
    body_posture wanted;
    vec3 velocity;
} bot_frame;

static inline bool is_holding(const bot *bot, const bot_frame *frame) {
    return frame->view->holding[bot->side] != 0;
}

// The object of the task in hand.
static inline const known_object *target_of(const bot *bot, const bot_frame *frame) {
    return &frame->view->objects[bot->object];
}

static vec3 eyes_of(const bot *bot, const bot_view *view) {
    return vec_raise(view->feet, bot->body.stature);
}

#define LOWEST_CROUCH 0.85F
#define HEAD_OVER_WRIST 0.6F

static void walk(const bot *bot, bot_frame *frame, vec3 velocity) {
    frame->velocity = velocity;
    frame->wanted.facing = bot->navigation.heading - frame->view->rig.yaw;
}

// Walks toward the goal. True once the user is seen at rest there.
static bool seek(bot *bot, bot_frame *frame, navigation_goal goal) {
    vec3 velocity;
    bool arrived = navigation_seek(&bot->navigation, &frame->now, goal, &velocity);
    walk(bot, frame, velocity);
    return arrived;
}

// Whether the working hand is where it is wanted and the server has seen it, so that the view
// shows what came of the move.
static bool hand_arrived(bot *bot, const bot_frame *frame) {
    if (!bot->arrival_seq && bot_body_hand_arrived(&bot->body, &frame->wanted, bot->side))
        bot->arrival_seq = bot->seq;
    return bot->arrival_seq && frame->view->rig.seq >= bot->arrival_seq;
}

// Wants the working hand `away` from the planned grip, bending and leaning as needed.
static void reach_for(const bot *bot, bot_frame *frame, float away, float curl) {
    pose wrist = pose_relative(frame->rig, bot->grip.wrist);
    body_posture *wanted = &frame->wanted;
    wanted->facing = heading_of(wrist.position);
    wanted->pitch = -0.8F;
    wanted->height = clamp_f(wrist.position.y + HEAD_OVER_WRIST, LOWEST_CROUCH, bot->body.stature);
    // A head that leant after a door would stop it.
    if (target_of(bot, frame)->loose)
        wanted->lean = clamp_f(vec_length(vec_level(wrist.position)) - EASY_REACH, 0, 0.3F);
    wrist.position =
        pose_unapply(frame->rig, vec_mad(bot->grip.wrist.position, bot->grip.outward, away));
    wanted->hands[bot->side] = (body_hand){.wrist = wrist, .curl = curl};
}

// The same, and true once it has arrived or the phase is out of time.
static bool reach_until_done(bot *bot, bot_frame *frame, float away, float curl) {
    reach_for(bot, frame, away, curl);
    return hand_arrived(bot, frame) || bot->time_left <= 0;
}

// Wants the working hand closed at `point` in the chest's frame, given as for a right hand.
static void hold_at(const bot *bot, bot_frame *frame, vec3 point) {
    point.x *= bot->side == HAND_LEFT ? -1.0F : 1.0F;
    pose wrist = pose_compose(bot_body_chest(&bot->body), (pose){point, bot->carry_twist});
    frame->wanted.hands[bot->side] = (body_hand){.wrist = wrist, .curl = CLOSED_CURL};
}

// ---- Carrying
//
// What a bot does with a loose object that it has hold of: lifts it and walks off, and then puts
// it back, takes it to a socket, or throws it.

#define LIFT_HEIGHT 0.15F
#define SOCKET_RANGE 15.0F
#define SOCKET_REACH 0.65F // Leaves space for what is held before the chest.
#define LARGEST_THROWABLE 0.15F
#define THROWABLE_OBLONG 1.15F // Its longest side over its shortest, at most.
#define THROW_ODDS 0.6F
#define OPENING_TIME 0.12F // The end of the swing, during which the hand opens.

// In the chest's frame.
static const vec3 AT_CHEST = {0.1F, 0.1F, -0.3F};
static const vec3 AT_SHOULDER = {0.25F, 0.3F, 0.1F};
static const vec3 THROW_VELOCITY = {0, 1.2F, -3.8F};

static bot_phase carry_begin(bot *bot, const bot_frame *frame) {
    bot->stand = frame->view->feet;
    pose wrist = bot->body.posture.hands[bot->side].wrist;
    bot->carry_twist = pose_relative(bot_body_chest(&bot->body), wrist).rotation;
    return BOT_LIFT;
}

static bot_phase carry_lift(bot *bot, bot_frame *frame) {
    if (!reach_until_done(bot, frame, LIFT_HEIGHT, CLOSED_CURL))
        return BOT_LIFT;
    // Away from the table, or whatever it was that the object lay on.
    vec3 away = vec_sub(bot->stand, bot->grip.wrist.position);
    bot->navigation.heading = heading_of(away) + rng_spread(&bot->rng, 1);
    return BOT_CARRY;
}

static bool is_free(const bot_view *view, size_t socket) {
    for (size_t i = 0; i < view->object_count; i++)
        if (view->objects[i].view.socket == socket + 1)
            return false;
    return true;
}

// Picks the nearest free socket that accepts the object.
static bool choose_socket(bot *bot, const bot_view *view) {
    float least = SOCKET_RANGE;
    for (size_t i = 0; i < view->socket_count; i++) {
        const known_socket *socket = &view->sockets[i];
        float distance = vec_distance(socket->position, view->feet);
        if (distance < least && known_socket_accepts(socket, bot->object) &&
            grip_within_height(socket->position, view) && is_free(view, i)) {
            least = distance;
            bot->socket = i;
        }
    }
    return least < SOCKET_RANGE;
}

// Balls and blocks are thrown, and tools and crockery are not.
static bool is_throwable(const known_object *object) {
    vec3 size = vec_sub(object->max, object->min);
    float longest = max_f(size.x, max_f(size.y, size.z));
    return longest < LARGEST_THROWABLE &&
           longest < THROWABLE_OBLONG * min_f(size.x, min_f(size.y, size.z));
}

static bot_phase carry_about(bot *bot, bot_frame *frame) {
    walk(bot, frame, navigation_roam(&bot->navigation, &frame->now));
    hold_at(bot, frame, AT_CHEST);
    if (!is_holding(bot, frame))
        return BOT_ROAM;
    if (bot->time_left > 0)
        return BOT_CARRY;
    if (is_throwable(target_of(bot, frame)) && rng_chance(&bot->rng, THROW_ODDS))
        return BOT_WIND_UP;
    return choose_socket(bot, frame->view) ? BOT_STOW : BOT_RETURN;
}

static pose wrist_in_world(const bot *bot, const bot_frame *frame) {
    return pose_compose(frame->rig, bot->body.posture.hands[bot->side].wrist);
}

static bot_phase carry_back(bot *bot, bot_frame *frame) {
    const bot_view *view = frame->view;
    hold_at(bot, frame, AT_CHEST);
    if (!is_holding(bot, frame))
        return BOT_ROAM;
    bool lost = bot->time_left <= 0;
    if (!seek(bot, frame,
              lost ? (navigation_goal){view->feet, 1, 1}
                   : (navigation_goal){bot->stand, 0.1F, 0.3F}))
        return BOT_RETURN;
    if (vec_distance(view->feet, bot->stand) < 0.4F)
        return BOT_OFFER;
    // There is no way back, so the floor will do.
    bot->grip.wrist = wrist_in_world(bot, frame);
    bot->grip.wrist.position.y = view->feet.y + bot->grip.height;
    bot->grip.outward = (vec3){0, 1, 0};
    return BOT_OFFER;
}

static bot_phase carry_to_socket(bot *bot, bot_frame *frame) {
    const known_socket *socket = &frame->view->sockets[bot->socket];
    hold_at(bot, frame, AT_CHEST);
    if (!is_holding(bot, frame))
        return BOT_ROAM;
    if (!seek(bot, frame, (navigation_goal){socket->position, SOCKET_REACH, FULL_REACH}))
        return bot->time_left > 0 ? BOT_STOW : BOT_RETURN;
    // Short of the socket on the side of the eyes, and so of whatever it is mounted on.
    grip_plan *grip = &bot->grip;
    grip->outward = vec_unit(vec_sub(eyes_of(bot, frame->view), socket->position), grip->outward);
    vec3 point = vec_mad(socket->position, grip->outward, min_f(socket->radius / 2, LIFT_HEIGHT));
    grip->wrist = wrist_in_world(bot, frame);
    grip->wrist.position =
        vec_add(grip->wrist.position, vec_sub(point, grip_middle(target_of(bot, frame))));
    return BOT_OFFER;
}

static bot_phase carry_offer(bot *bot, bot_frame *frame) {
    return reach_until_done(bot, frame, LIFT_HEIGHT, CLOSED_CURL) ? BOT_LOWER : BOT_OFFER;
}

static bot_phase carry_lower(bot *bot, bot_frame *frame) {
    return reach_until_done(bot, frame, 0, CLOSED_CURL) ? BOT_OPEN : BOT_LOWER;
}

static bot_phase carry_wind_up(bot *bot, bot_frame *frame) {
    hold_at(bot, frame, AT_SHOULDER);
    return hand_arrived(bot, frame) || bot->time_left <= 0 ? BOT_THROW : BOT_WIND_UP;
}

static bot_phase carry_throw(bot *bot, bot_frame *frame) {
    hold_at(bot, frame, AT_SHOULDER);
    body_hand *hand = &frame->wanted.hands[bot->side];
    hand->swing = quat_rotate(bot_body_chest(&bot->body).rotation, THROW_VELOCITY);
    if (bot->time_left < OPENING_TIME)
        hand->curl = 0;
    return bot->time_left > 0 ? BOT_THROW : BOT_ROAM;
}

// ---- Operating
//
// A bot's work on a door, a valve or a drawer that it has hold of: moves it to its farther stop,
// stepping out of its way and after it.

#define HAND_PACE 0.8F   // Metres a second.
#define LEAST_LEVER 0.1F // A knob is turned as if it were a wheel of this radius.
// How far the hand gets ahead of what the view shows of the object, and the feet of what it shows
// of them. Together they stay under the 0.25 m at which the server ends a hold.
#define HAND_LEAD 0.12F
#define FOOT_LEAD 0.1F
#define ARRIVED 0.0005F
#define LEAST_PROGRESS 0.01F // With less than this...
#define STALL_SECONDS 1.0F   // ...in this long, something is in the way.
#define CLEARANCE 0.33F      // From the body's axis to the object.
#define FOLLOW_RANGE 0.85F
#define LOOK_AHEAD 0.25F // Of the hand's way.

static bot_phase operate_begin(bot *bot, const bot_frame *frame) {
    const known_object *object = target_of(bot, frame);
    float lever = mechanism_lever(object, grip_hollow(&bot->grip, bot->side));
    bot->move = (joint_move){.goal = mechanism_far_stop(object),
                             .lever = max_f(lever, LEAST_LEVER),
                             .asked = object->view.value,
                             .progress = object->view.value,
                             .progress_seq = bot->seq};
    return BOT_OPERATE;
}

static void lead_to(bot *bot, const known_object *object, float value) {
    pose motion = mechanism_motion(object, value - bot->move.asked);
    bot->grip.wrist = pose_compose(motion, bot->grip.wrist);
    bot->grip.wrist.rotation = quat_unit(bot->grip.wrist.rotation);
    bot->grip.outward = quat_rotate(motion.rotation, bot->grip.outward);
    bot->move.asked = value;
}

// The level direction in which to step, or zero.
static vec3 footwork(const bot *bot, const bot_frame *frame) {
    const known_object *object = target_of(bot, frame);
    vec3 beside = frame->view->feet;
    beside.y = grip_middle(object).y;
    float most = LOOK_AHEAD / bot->move.lever;
    float ahead = clamp_f(bot->move.goal - object->view.value, -most, most);
    vec3 gap = mechanism_gap(object, 0, beside);
    float clearance = min_f(vec_length(gap), vec_length(mechanism_gap(object, ahead, beside)));
    if (clearance < CLEARANCE)
        return vec_unit(vec_level(gap), vec_level(bot->grip.outward));
    vec3 to_hand = vec_level(vec_sub(bot->grip.wrist.position, beside));
    bool follows = clearance > CLEARANCE + FOOT_LEAD && vec_length(to_hand) > FOLLOW_RANGE;
    return follows ? vec_unit(to_hand, to_hand) : (vec3){0, 0, 0};
}

// Walks in short steps, and waits to see where each has led.
static void step(bot *bot, bot_frame *frame) {
    joint_move *move = &bot->move;
    if (frame->view->rig.seq >= move->step_seq)
        move->stepped = 0;
    vec3 way = footwork(bot, frame);
    if (move->stepped >= FOOT_LEAD || vec_length2(way) == 0)
        return;
    frame->velocity = vec_scale(way, bot->navigation.speed);
    move->stepped += bot->navigation.speed * frame->now.dt;
    move->step_seq = bot->seq;
}

// Goes by the inputs that the server has applied, so lag is not taken for an obstacle.
static bool stalled(bot *bot, const bot_frame *frame) {
    joint_move *move = &bot->move;
    float value = target_of(bot, frame)->view.value;
    if (abs_f(value - move->progress) * move->lever > LEAST_PROGRESS) {
        move->progress = value;
        move->progress_seq = bot->seq;
    }
    uint32_t answered = frame->view->rig.seq;
    return answered > move->progress_seq &&
           (float)(answered - move->progress_seq) * frame->now.dt > STALL_SECONDS;
}

static bot_phase operate(bot *bot, bot_frame *frame) {
    const known_object *object = target_of(bot, frame);
    const joint_move *move = &bot->move;
    float value = object->view.value;
    float rest = move->goal - value;
    bool over = abs_f(rest) * move->lever < ARRIVED || !is_holding(bot, frame) ||
                stalled(bot, frame) || bot->time_left <= 0;
    float lead = HAND_LEAD / move->lever;
    float next = move->asked + copysignf(HAND_PACE * frame->now.dt / move->lever, rest);
    lead_to(bot, object, over ? value : clamp_f(next, value - lead, value + lead));
    reach_for(bot, frame, 0, CLOSED_CURL);
    if (over)
        return BOT_OPEN;
    step(bot, frame);
    return BOT_OPERATE;
}

// ---- Stroking
//
// What a bot that only feels things does at a loose object: lays one open hand on it and the
// other on what it lies on, and rubs both in slow circles.

#define POISE_HEIGHT 0.15F
#define HANDS_APART 0.25F
#define WRIST_TO_PALM 0.08F
#define CIRCLE_RADIUS 0.03F
#define CIRCLE_RATE 4.0F // Radians a second, which makes 12 cm/s.
#define MOST_CURL 0.12F  // The fingers stir, but never enough to take hold.

static bot_phase stroke_begin(bot *bot, const bot_frame *frame) {
    const known_object *object = target_of(bot, frame);
    vec3 middle = grip_middle(object);
    float heading = heading_of(vec_sub(middle, frame->view->feet));
    vec3 wrist = vec_mad(middle, heading_direction(heading), -WRIST_TO_PALM);
    bot->grip = (grip_plan){.wrist = {wrist, heading_rotation(heading)},
                            .outward = {0, 1, 0},
                            .height = grip_extent(object, (vec3){0, 1, 0}) / 2};
    return BOT_POISE;
}

// The working hand is aimed at the object's middle and the other at the level of its underside,
// so it is the server that stops them.
static void lay_hands(const bot *bot, bot_frame *frame, vec3 offset, float curl) {
    reach_for(bot, frame, 0, curl);
    body_hand *working = &frame->wanted.hands[bot->side];
    body_hand *other = &frame->wanted.hands[!bot->side];
    working->wrist.position = pose_apply(working->wrist, offset);
    vec3 beside = {bot->side == HAND_LEFT ? HANDS_APART : -HANDS_APART, -bot->grip.height, 0};
    *other = *working;
    other->wrist.position = pose_apply(working->wrist, beside);
}

static bot_phase stroke_poise(bot *bot, bot_frame *frame) {
    lay_hands(bot, frame, (vec3){0, POISE_HEIGHT, 0}, 0);
    return hand_arrived(bot, frame) || bot->time_left <= 0 ? BOT_STROKE : BOT_POISE;
}

static bot_phase stroke_about(bot *bot, bot_frame *frame) {
    float angle = CIRCLE_RATE * bot->time_left;
    lay_hands(bot, frame, vec_scale(heading_direction(angle), CIRCLE_RADIUS),
              MOST_CURL * (1 + sinf(angle / 2)) / 2);
    if (bot->time_left > 0 && !is_holding(bot, frame))
        return BOT_STROKE;
    return BOT_ROAM;
}

// ---- Roaming, and taking hold

#define NOTICE_RANGE 15.0F
#define HANDLE_DISTANCE 0.55F // From a handle to where its user stands.
#define DRAWN_SHARE 0.8F      // Of a drawer's travel, after which a hand gets at what is in it.
enum { MOST_ATTEMPTS = 4 };

// Where a hand would go for the object.
static vec3 grip_point_of(const bot *bot, const known_object *object, const bot_view *view) {
    return object->loose ? grip_middle(object)
                         : mechanism_find_handle(object, eyes_of(bot, view)).point;
}

static bool available(const bot *bot, const known_object *object, const bot_view *view,
                      float range) {
    if (!object->loose && (bot->strokes || object->joint.hands_off))
        return false;
    vec3 point = grip_point_of(bot, object, view);
    return !object->joint.locked && !object->view.fastened && !object->view.holder &&
           grip_within_height(point, view) && vec_level_distance(point, view->feet) < range;
}

static bool shut_away(const known_object *object, const bot_view *view) {
    for (size_t i = 0; object->loose && i < view->object_count; i++) {
        const known_object *drawer = &view->objects[i];
        const known_joint *joint = &drawer->joint;
        if (joint->slides && abs_f(drawer->view.value) < DRAWN_SHARE * (joint->max - joint->min) &&
            vec_length2(mechanism_gap(drawer, 0, grip_middle(object))) == 0)
            return true;
    }
    return false;
}

// Picks a free object, more likely a near one.
static bool choose_object(bot *bot, const bot_view *view) {
    float best = INFINITY;
    for (size_t i = 0; i < view->object_count; i++) {
        const known_object *object = &view->objects[i];
        if (!available(bot, object, view, NOTICE_RANGE))
            continue;
        float distance = vec_level_distance(grip_middle(object), view->feet);
        float cost = (distance + 2) * rng_between(&bot->rng, 1, 3);
        if (cost < best && !shut_away(object, view)) {
            best = cost;
            bot->object = i;
        }
    }
    bot->side = rng_chance(&bot->rng, 0.3F) ? HAND_LEFT : HAND_RIGHT;
    bot->attempt = 0;
    bot->taken = false;
    return best < INFINITY;
}

static bot_phase plan_grip(bot *bot, const bot_view *view) {
    const known_object *object = &view->objects[bot->object];
    if (bot->attempt == MOST_ATTEMPTS || !available(bot, object, view, FULL_REACH))
        return BOT_ROAM;
    bot->grip = grip_choose(object, bot->side, eyes_of(bot, view), bot->attempt++, &bot->rng);
    return BOT_HOVER;
}

static bot_phase roam(bot *bot, bot_frame *frame) {
    walk(bot, frame, navigation_roam(&bot->navigation, &frame->now));
    // A hand that relaxes beside something may take it by accident.
    if (is_holding(bot, frame))
        frame->wanted.hands[bot->side].curl = 0;
    else
        bot->grip.controller = false;
    if (bot->time_left > 0)
        return BOT_ROAM;
    bot->time_left = 1;
    return choose_object(bot, frame->view) ? BOT_APPROACH : BOT_ROAM;
}

static bot_phase approach(bot *bot, bot_frame *frame) {
    const known_object *object = target_of(bot, frame);
    navigation_goal goal = {grip_middle(object), EASY_REACH, FULL_REACH};
    if (!object->loose) {
        mechanism_handle at = mechanism_find_handle(object, eyes_of(bot, frame->view));
        goal = (navigation_goal){vec_mad(at.point, at.outward, HANDLE_DISTANCE), 0.15F,
                                 FULL_REACH - HANDLE_DISTANCE};
    }
    if (seek(bot, frame, goal))
        return bot->strokes ? stroke_begin(bot, frame) : plan_grip(bot, frame->view);
    return bot->time_left > 0 ? BOT_APPROACH : BOT_ROAM;
}

static bot_phase hover(bot *bot, bot_frame *frame) {
    bool done = reach_until_done(bot, frame, bot->grip.clearance, bot->grip.curl);
    if (target_of(bot, frame)->view.holder)
        return BOT_ROAM;
    return done ? BOT_REACH : BOT_HOVER;
}

static bot_phase reach(bot *bot, bot_frame *frame) {
    return reach_until_done(bot, frame, 0, bot->grip.curl) ? BOT_CLOSE : BOT_REACH;
}

static bot_phase close_hand(bot *bot, bot_frame *frame) {
    const bot_view *view = frame->view;
    if (!reach_until_done(bot, frame, 0, CLOSED_CURL))
        return BOT_CLOSE;
    if (!is_holding(bot, frame))
        return BOT_OPEN;
    bot->taken = true;
    // It may have closed on a neighbour of what it came for.
    for (size_t i = 0; i < view->object_count; i++)
        if (view->objects[i].id == view->holding[bot->side])
            bot->object = i;
    return target_of(bot, frame)->loose ? carry_begin(bot, frame) : operate_begin(bot, frame);
}

static float open_curl(const bot *bot) {
    return bot->grip.controller ? bot->grip.curl : 0;
}

static bot_phase open_hand(bot *bot, bot_frame *frame) {
    return reach_until_done(bot, frame, 0, open_curl(bot)) ? BOT_WITHDRAW : BOT_OPEN;
}

static bot_phase withdraw(bot *bot, bot_frame *frame) {
    if (!reach_until_done(bot, frame, bot->grip.clearance, open_curl(bot)))
        return BOT_WITHDRAW;
    return bot->taken ? BOT_ROAM : plan_grip(bot, frame->view);
}

static const struct {
    bot_phase (*play)(bot *bot, bot_frame *frame);
    float shortest, longest; // The time allowed, in seconds.
} PHASES[BOT_PHASES] = {
    [BOT_ROAM] = {roam, 2, 12},
    [BOT_APPROACH] = {approach, 12, 18},
    [BOT_HOVER] = {hover, 3, 3},
    [BOT_REACH] = {reach, 2, 2},
    [BOT_CLOSE] = {close_hand, 2, 2},
    [BOT_OPERATE] = {operate, 60, 60},
    [BOT_LIFT] = {carry_lift, 2, 2},
    [BOT_CARRY] = {carry_about, 0.6F, 1.5F},
    [BOT_RETURN] = {carry_back, 10, 10},
    [BOT_STOW] = {carry_to_socket, 18, 18},
    [BOT_OFFER] = {carry_offer, 3, 3},
    [BOT_LOWER] = {carry_lower, 2, 2},
    [BOT_OPEN] = {open_hand, 2, 2},
    [BOT_WITHDRAW] = {withdraw, 2, 2},
    [BOT_WIND_UP] = {carry_wind_up, 2, 2},
    [BOT_THROW] = {carry_throw, 0.24F, 0.24F},
    [BOT_POISE] = {stroke_poise, 2, 2},
    [BOT_STROKE] = {stroke_about, 15, 45},
};

static void enter(bot *bot, bot_phase phase) {
    bot->phase = phase;
    bot->time_left = rng_between(&bot->rng, PHASES[phase].shortest, PHASES[phase].longest);
    bot->arrival_seq = 0;
    navigation_start(&bot->navigation, bot->navigation.heading, bot->seq);
}

void bot_start(bot *bot, uint64_t seed) {
    *bot = (struct bot){.rng = {seed}, .phase = BOT_ROAM};
    bot_body_start(&bot->body, &bot->rng);
    bot->navigation.speed = rng_between(&bot->rng, 1.0F, 1.6F);
    navigation_start(&bot->navigation, rng_spread(&bot->rng, VEC_PI), 1);
    // Half go straight to work, so that even a short run has grasps in it.
    if (rng_chance(&bot->rng, 0.5F))
        bot->time_left = rng_between(&bot->rng, 1, PHASES[BOT_ROAM].longest);
}

static void play(bot *bot, bot_frame *frame) {
    const rig_view *rig = &frame->view->rig;
    frame->rig = (pose){rig->origin, heading_rotation(rig->yaw)};
    if (!bot->arrival_seq) // Waiting for the server costs a phase no time.
        bot->time_left -= frame->now.dt;
    bot_phase next = PHASES[bot->phase].play(bot, frame);
    if (next != bot->phase)
        enter(bot, next);
}

void bot_step(bot *bot, const bot_view *view, float dt, user_input *input) {
    bot->seq++;
    bot_frame frame = {.now = {view, &bot->rng, bot->seq, dt},
                       .view = view,
                       .wanted = bot_body_at_ease(&bot->body)};
    if (view && view->rig.seq > 0)
        play(bot, &frame);
    frame.wanted.hands[bot->side].controller = bot->grip.controller;
    bot_body_move(&bot->body, &frame.wanted, vec_length(frame.velocity), dt);

    *input = (user_input){
        .seq = bot->seq, .dt = dt, .move_x = frame.velocity.x, .move_z = frame.velocity.z};
    bot_body_track(&bot->body, &bot->rng, input);
    for (hand_side side = 0; side < HAND_SIDES && bot->seq == 1; side++) {
        input->hands[side].has_radii = true;
        for (int joint = 0; joint < HAND_JOINTS; joint++)
            input->hands[side].radii[joint] = skeleton_radius(joint);
    }
}
