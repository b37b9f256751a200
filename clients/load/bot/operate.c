#include "clients/load/bot/operate.h"

#include <math.h>

#include "clients/load/bot/mechanism.h"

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

actor_phase operate_begin(actor *user, const actor_beat *beat) {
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

actor_phase operate(actor *user, actor_beat *beat) {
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
