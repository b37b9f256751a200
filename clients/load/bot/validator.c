#include "clients/load/bot/validator.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "collision/hand/tracking/skeleton.h"
#include "proto/names.h"
#include "proto/packed/avatar_delta.h"

#define MOST_UNANSWERED 3.0  // Seconds of input; the server gives up on a client at five.
#define TOP_SPEED 5.0        // Metres a second: twice what a bot's stick and trunk can do.
#define STEP_SLACK 0.05      // Metres.
#define BONE_TOLERANCE 0.02  // Of the length sent.
#define ROUNDING 0.0005      // Metres: both ends of a bone are good to 0.14 mm along each axis.
#define LONGEST_BONE 0.15    // Of anyone's hand.
#define UNIT_TOLERANCE 0.01  // Of a rotation's squared length.
#define THROW_DISTANCE 0.75F // Level metres, within half a second of the release.

static const validator_input *input_at(const validator *validator, uint32_t seq) {
    return &validator->inputs[seq % VALIDATOR_WINDOW];
}

static double simulated_between(const validator *validator, uint32_t from, uint32_t to) {
    return input_at(validator, to)->simulated - input_at(validator, from)->simulated;
}

bool validator_may_send(const validator *validator) {
    uint32_t answered = validator->view.rig.seq;
    return validator->sent_seq - answered < VALIDATOR_WINDOW - 1 &&
           simulated_between(validator, answered, validator->sent_seq) < MOST_UNANSWERED;
}

void validator_sent(validator *validator, const user_input *input, double now) {
    const vec3 *joints = input->hands[HAND_RIGHT].joints;
    for (int joint = 1; joint < HAND_JOINTS && validator->sent_seq == 0; joint++)
        validator->bones[joint] = vec_distance(joints[joint], joints[skeleton_parent(joint)]);
    double simulated = input_at(validator, validator->sent_seq)->simulated + input->dt;
    validator->sent_seq = input->seq;
    validator->inputs[input->seq % VALIDATOR_WINDOW] = (validator_input){now, simulated};
}

double validator_waiting(const validator *validator, double now) {
    uint32_t answered = validator->view.rig.seq;
    return answered == validator->sent_seq ? -1 : now - input_at(validator, answered + 1)->sent;
}

static double bone_length2(const proto_hand *hand, int joint) {
    const double *end = &hand->joints[(size_t)joint * 3];
    const double *start = &hand->joints[(size_t)skeleton_parent(joint) * 3];
    double x = end[0] - start[0];
    double y = end[1] - start[1];
    double z = end[2] - start[2];
    return x * x + y * y + z * z;
}

// Others may be people, with hands of any size; `own` bones must be as they were sent.
static void check_bones(validator *validator, user_id id, const proto_hand *hand, bool own) {
    double rounding = ROUNDING + (hand->rounded ? 2 * AVATAR_DELTA_JOINT_ERROR : 0);
    for (int joint = 1; joint < HAND_JOINTS; joint++) {
        double length2 = bone_length2(hand, joint);
        double sent = validator->bones[joint];
        if (own ? fabs(sqrt(length2) - sent) > sent * BONE_TOLERANCE + rounding
                : length2 > LONGEST_BONE * LONGEST_BONE) {
            stats_fail(validator->stats, CAUSE_BONE_LENGTH,
                       "at tick %" PRIu64 " the bone to joint %d of user %u is %.1f mm long",
                       validator->tick, joint, id, sqrt(length2) * 1000);
            return;
        }
    }
}

static void check_rotation(validator *validator, const double numbers[PROTO_POSE],
                           const char *owner, uint32_t id) {
    double length2 = 0;
    for (int i = 3; i < PROTO_POSE; i++)
        length2 += numbers[i] * numbers[i];
    if (fabs(length2 - 1) > UNIT_TOLERANCE)
        stats_fail(validator->stats, CAUSE_OUT_OF_RANGE, "the rotation of %s %u has the length %g",
                   owner, id, sqrt(length2));
}

static void check_avatar(validator *validator, user_id id, const proto_avatar *avatar) {
    check_rotation(validator, avatar->head, "the head of user", id);
    for (hand_side side = 0; side < HAND_SIDES; side++) {
        if (avatar->hands[side].detail == DETAIL_JOINTS)
            check_bones(validator, id, &avatar->hands[side], id == validator->id);
    }
    object_tracker_check_hands(&validator->tracker, id, avatar, validator->stats);
}

// A state that fails here is of no use to the other checks, or to act on.
static bool in_order(validator *validator, const proto_state *state) {
    uint32_t seq = state->rig.seq;
    if (!state->has_body)
        stats_fail(validator->stats, CAUSE_MALFORMED, "a participant's state has no `you.origin`");
    else if (validator->has_state && state->tick <= validator->tick)
        stats_fail(validator->stats, CAUSE_TICK_ORDER, "tick %" PRIu64 " came after tick %" PRIu64,
                   state->tick, validator->tick);
    else if (seq < validator->view.rig.seq || seq > validator->sent_seq)
        stats_fail(validator->stats, CAUSE_SEQ_ORDER, "`you.seq` went from %u to %u, with %u sent",
                   validator->view.rig.seq, seq, validator->sent_seq);
    else
        return true;
    return false;
}

// How far the user has gone on the level by themselves. Where that cannot be told, as when they
// step on or off a machine, it is 0.
static double metres_walked(const validator *validator, const proto_avatar *body) {
    const double *feet = body->feet;
    pose ground;
    if (body->ground != validator->ground ||
        !object_tracker_frame(&validator->tracker, body->ground, &ground))
        return 0;
    double in_world = hypot(feet[0] - validator->feet[0], feet[2] - validator->feet[2]);
    if (!body->ground)
        return in_world;
    // A reset moves the ground from under them.
    return fmin(in_world, vec_level_distance(object_tracker_point(&validator->tracker, feet),
                                             pose_apply(ground, validator->feet_on_ground)));
}

static void check_motion(validator *validator, const proto_state *state) {
    const rig_view *before = &validator->view.rig;
    if (state->rig.fade < 0 || state->rig.fade > 1)
        stats_fail(validator->stats, CAUSE_OUT_OF_RANGE, "`you.fade` is %g", state->rig.fade);
    if (before->seq == 0 || state->rig.epoch != before->epoch)
        return;
    double metres = metres_walked(validator, &state->body);
    double seconds = simulated_between(validator, before->seq, state->rig.seq);
    if (metres <= TOP_SPEED * seconds + STEP_SLACK)
        validator->stats->metres += metres;
    else if (!validator->guide) // A skimmed state does not say whether a machine carried them.
        stats_fail(validator->stats, CAUSE_TOO_FAST, "user %u moved %.2f m in %.3f s of input",
                   validator->id, metres, seconds);
}

static void time_state(validator *validator, const proto_state *state, double now) {
    for (hand_side side = 0; !validator->guide && side < HAND_SIDES; side++) {
        validator->stats->hands++;
        validator->stats->hands_in_contact +=
            state->body.hands[side].touching || state->body.hands[side].holding;
    }
    if (validator->has_state)
        histogram_add(&validator->stats->gaps, state->tick - validator->tick);
    for (uint32_t seq = validator->view.rig.seq + 1; seq <= state->rig.seq; seq++) {
        double waited = now - input_at(validator, seq)->sent;
        histogram_add(&validator->stats->ack, (uint64_t)llround(waited / STATS_ACK_UNIT));
    }
}

static const object_tracker *seen_objects(const validator *validator) {
    return validator->guide ? &validator->guide->tracker : &validator->tracker;
}

static void see_objects(validator *validator) {
    const object_tracker *seen = seen_objects(validator);
    validator->view.objects = seen->objects;
    validator->view.object_count = seen->count;
    validator->view.sockets = seen->sockets;
    validator->view.socket_count = seen->socket_count;
}

static void look(validator *validator, const proto_state *state) {
    const object_tracker *tracker = &validator->tracker;
    const proto_rig *rig = &state->rig;
    validator->view.rig = (rig_view){.seq = rig->seq,
                                     .epoch = rig->epoch,
                                     .origin = object_tracker_point(tracker, rig->origin),
                                     .yaw = rig->yaw,
                                     .grounded = rig->grounded,
                                     .fade = rig->fade,
                                     .bump = rig->bump};
    validator->view.feet = object_tracker_point(tracker, state->body.feet);
    see_objects(validator);
    for (hand_side side = 0; !validator->guide && side < HAND_SIDES; side++)
        validator->view.holding[side] = state->body.hands[side].holding;
    memcpy(validator->feet, state->body.feet, sizeof validator->feet);
    pose ground;
    object_tracker_frame(tracker, validator->ground = state->body.ground, &ground);
    validator->feet_on_ground = pose_unapply(ground, validator->view.feet);
    validator->tick = state->tick;
    validator->has_state = true;
}

static void watch_throw(validator *validator) {
    const known_object *object = validator->let_go;
    if (!object || validator->tick <= validator->let_go_tick)
        return;
    vec3 way = vec_level(vec_sub(object->view.pose.position, validator->let_go_at));
    bool over =
        object->view.holder || validator->tick - validator->let_go_tick > validator->tick_rate / 2;
    bool thrown = !over && vec_length(way) > THROW_DISTANCE;
    validator->stats->throws += thrown;
    if (over || thrown)
        validator->let_go = NULL;
}

static void receive_state(validator *validator, const proto_state *state, double now) {
    // Whatever else is wrong, the objects' news will not come again.
    if (!validator->guide)
        object_tracker_state(&validator->tracker, state, validator->stats);
    if (!in_order(validator, state))
        return;
    check_motion(validator, state);
    if (validator->stats->timing)
        time_state(validator, state, now);
    look(validator, state);
    watch_throw(validator);
    if (validator->guide)
        return;
    check_avatar(validator, validator->id, &state->body);
    for (size_t i = 0; i < state->user_count; i++) {
        const proto_avatar *other = &state->users[i];
        if (other->id == 0 || other->id == validator->id)
            stats_fail(validator->stats, CAUSE_UNKNOWN_ID,
                       "user %u was sent another with the id %u", validator->id, other->id);
        else
            check_avatar(validator, other->id, other);
    }
    for (size_t i = 0; i < state->object_count; i++)
        check_rotation(validator, state->objects[i].pose, "object", state->objects[i].id);
}

static bool is_kind(const proto_event *event, event_kind kind) {
    return strcmp(event->kind, names_event_kind(kind)) == 0;
}

// Counts what this user did to an object.
static void count_work(validator *validator, const proto_event *event, bool opened) {
    load_stats *stats = validator->stats;
    stats->socketed += is_kind(event, EVENT_SOCKET);
    stats->unsocketed += is_kind(event, EVENT_UNSOCKET);
    if (validator->guide && !validator->guide->id)
        return;
    bool stop = is_kind(event, EVENT_STOP);
    const known_object *object =
        stop || opened ? object_tracker_find(seen_objects(validator), event->object, stats) : NULL;
    if (object && stop) {
        stats->slider_stops += object->joint.slides;
        stats->hinge_stops += !object->joint.slides;
    } else if (object && object->loose) {
        validator->let_go = object;
        validator->let_go_at = object->view.pose.position;
        validator->let_go_tick = event->tick;
    }
}

static void receive_event(validator *validator, const proto_event *event) {
    load_stats *stats = validator->stats;
    if (event->tick < validator->event_tick)
        stats_fail(stats, CAUSE_TICK_ORDER,
                   "an event of tick %" PRIu64 " came after one of tick %" PRIu64, event->tick,
                   validator->event_tick);
    validator->event_tick = event->tick;
    bool grab = is_kind(event, EVENT_GRAB);
    bool release = is_kind(event, EVENT_RELEASE);
    if ((grab || release) && !validator->guide)
        object_tracker_hold_event(&validator->tracker, event, grab, stats);
    if (is_kind(event, EVENT_ADDED) || is_kind(event, EVENT_REMOVED))
        object_tracker_add_or_remove(&validator->tracker, event, is_kind(event, EVENT_ADDED),
                                     stats);
    if (event->user != validator->id)
        return;
    if ((grab || release) && validator->guide)
        validator->view.holding[event->hand == HAND_RIGHT] = grab ? event->object : 0;
    bool opened = event->reason && strcmp(event->reason, names_event_reason(REASON_OPENED)) == 0;
    stats->grabs += grab;
    stats->releases += release;
    stats->drops += release && !opened;
    stats->refusals += is_kind(event, EVENT_REFUSED);
    stats->respawns += is_kind(event, EVENT_RESPAWN);
    count_work(validator, event, release && opened);
}

static void receive_welcome(validator *validator, const proto_welcome *welcome) {
    if (welcome->id == 0 || welcome->tick_rate == 0 || welcome->send_rate == 0) {
        stats_fail(validator->stats, CAUSE_MALFORMED, "the welcome has an id or a rate of 0");
    } else if (!object_tracker_open(&validator->tracker, welcome)) {
        object_tracker_close(&validator->tracker);
        stats_fail(validator->stats, CAUSE_NO_MEMORY, "no memory for the room's objects");
    } else {
        validator->id = welcome->id;
        validator->tick_rate = welcome->tick_rate;
        validator->send_rate = welcome->send_rate;
        see_objects(validator);
    }
}

void validator_receive(validator *validator, const server_message *message, double now) {
    server_kind kind = message->kind;
    if (kind == SERVER_UNKNOWN)
        return;
    if (kind == SERVER_ERROR)
        stats_fail(validator->stats, CAUSE_SERVER_ERROR, "%s: %s", message->error.code,
                   message->error.message);
    else if ((kind == SERVER_WELCOME) != (validator->id == 0))
        stats_fail(validator->stats, CAUSE_UNEXPECTED, "a `%s` came %s the welcome",
                   names_of_server_kinds[kind], validator->id ? "after" : "before");
    else if (kind == SERVER_WELCOME)
        receive_welcome(validator, &message->welcome);
    else if (kind == SERVER_STATE)
        receive_state(validator, &message->state, now);
    else if (kind == SERVER_EVENT)
        receive_event(validator, &message->event);
}
