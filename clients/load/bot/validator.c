#include "clients/load/bot/validator.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "collision/hand/skeleton.h"
#include "proto/names.h"
#include "proto/packed/avatar_delta.h"

#define MOST_UNANSWERED 3.0  // Seconds of input; the server gives up on a client at five.
#define TOP_SPEED 5.0        // Metres a second: twice what an actor's stick and trunk can do.
#define STEP_SLACK 0.05      // Metres.
#define BONE_TOLERANCE 0.02  // Of the length sent.
#define ROUNDING 0.0005      // Metres: both ends of a bone are good to 0.14 mm along each axis.
#define LONGEST_BONE 0.15    // Of anyone's hand.
#define UNIT_TOLERANCE 0.01  // Of a rotation's squared length.
#define THROW_DISTANCE 0.75F // Level metres, within half a second of the release.

void witness_start(witness *user, tally *counts) {
    *user = (witness){.counts = counts};
}

void witness_end(witness *user) {
    ledger_close(&user->book);
}

static const witness_input *input_at(const witness *user, uint32_t seq) {
    return &user->inputs[seq % WITNESS_WINDOW];
}

static double simulated_between(const witness *user, uint32_t from, uint32_t to) {
    return input_at(user, to)->simulated - input_at(user, from)->simulated;
}

bool witness_may_send(const witness *user) {
    uint32_t answered = user->seen.rig.seq;
    return user->sent_seq - answered < WITNESS_WINDOW - 1 &&
           simulated_between(user, answered, user->sent_seq) < MOST_UNANSWERED;
}

void witness_sent(witness *user, const user_input *input, double now) {
    const vec3 *joints = input->hands[HAND_RIGHT].joints;
    for (int joint = 1; joint < HAND_JOINTS && user->sent_seq == 0; joint++)
        user->bones[joint] = vec_distance(joints[joint], joints[skeleton_parent(joint)]);
    double simulated = input_at(user, user->sent_seq)->simulated + input->dt;
    user->sent_seq = input->seq;
    user->inputs[input->seq % WITNESS_WINDOW] = (witness_input){now, simulated};
}

double witness_waiting(const witness *user, double now) {
    uint32_t answered = user->seen.rig.seq;
    return answered == user->sent_seq ? -1 : now - input_at(user, answered + 1)->sent;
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
static void check_bones(witness *user, uint32_t id, const proto_hand *hand, bool own) {
    double rounding = ROUNDING + (hand->rounded ? 2 * AVATAR_DELTA_JOINT_ERROR : 0);
    for (int joint = 1; joint < HAND_JOINTS; joint++) {
        double length2 = bone_length2(hand, joint);
        double sent = user->bones[joint];
        if (own ? fabs(sqrt(length2) - sent) > sent * BONE_TOLERANCE + rounding
                : length2 > LONGEST_BONE * LONGEST_BONE) {
            tally_fail(user->counts, CAUSE_BONE_LENGTH,
                       "at tick %" PRIu64 " the bone to joint %d of user %u is %.1f mm long",
                       user->tick, joint, id, sqrt(length2) * 1000);
            return;
        }
    }
}

static void check_rotation(witness *user, const double numbers[PROTO_POSE], const char *owner,
                           uint32_t id) {
    double length2 = 0;
    for (int i = 3; i < PROTO_POSE; i++)
        length2 += numbers[i] * numbers[i];
    if (fabs(length2 - 1) > UNIT_TOLERANCE)
        tally_fail(user->counts, CAUSE_OUT_OF_RANGE, "the rotation of %s %u has the length %g",
                   owner, id, sqrt(length2));
}

static void check_avatar(witness *user, uint32_t id, const proto_avatar *avatar) {
    check_rotation(user, avatar->head, "the head of user", id);
    for (hand_side side = 0; side < HAND_SIDES; side++) {
        if (avatar->hands[side].detail == DETAIL_JOINTS)
            check_bones(user, id, &avatar->hands[side], id == user->id);
    }
    ledger_check_hands(&user->book, id, avatar, user->counts);
}

// A state that fails here is of no use to the other checks, or to act on.
static bool in_order(witness *user, const proto_state *state) {
    uint32_t seq = state->rig.seq;
    if (!state->has_body)
        tally_fail(user->counts, CAUSE_MALFORMED, "a participant's state has no `you.origin`");
    else if (user->sighted && state->tick <= user->tick)
        tally_fail(user->counts, CAUSE_TICK_ORDER, "tick %" PRIu64 " came after tick %" PRIu64,
                   state->tick, user->tick);
    else if (seq < user->seen.rig.seq || seq > user->sent_seq)
        tally_fail(user->counts, CAUSE_SEQ_ORDER, "`you.seq` went from %u to %u, with %u sent",
                   user->seen.rig.seq, seq, user->sent_seq);
    else
        return true;
    return false;
}

static void check_motion(witness *user, const proto_state *state) {
    const rig_view *before = &user->seen.rig;
    if (state->rig.fade < 0 || state->rig.fade > 1)
        tally_fail(user->counts, CAUSE_OUT_OF_RANGE, "`you.fade` is %g", state->rig.fade);
    if (before->seq == 0 || state->rig.epoch != before->epoch)
        return;
    const double *feet = state->body.feet;
    double metres = hypot(feet[0] - user->feet[0], feet[2] - user->feet[2]);
    double seconds = simulated_between(user, before->seq, state->rig.seq);
    if (metres > TOP_SPEED * seconds + STEP_SLACK)
        tally_fail(user->counts, CAUSE_TOO_FAST, "user %u moved %.2f m in %.3f s of input",
                   user->id, metres, seconds);
    else
        user->counts->metres += metres;
}

static void time_state(witness *user, const proto_state *state, double now) {
    for (hand_side side = 0; user->counts->timing && side < HAND_SIDES; side++) {
        user->counts->hands++;
        user->counts->hands_in_contact +=
            state->body.hands[side].touching || state->body.hands[side].holding;
    }
    if (user->sighted)
        histogram_add(&user->counts->gaps, state->tick - user->tick);
    for (uint32_t seq = user->seen.rig.seq + 1; seq <= state->rig.seq; seq++) {
        double waited = now - input_at(user, seq)->sent;
        histogram_add(&user->counts->ack, (uint64_t)llround(waited / TALLY_ACK_UNIT));
    }
}

static void look(witness *user, const proto_state *state) {
    const ledger *book = &user->book;
    const proto_rig *rig = &state->rig;
    user->seen.rig = (rig_view){.seq = rig->seq,
                                .epoch = rig->epoch,
                                .origin = ledger_point(book, rig->origin),
                                .yaw = rig->yaw,
                                .grounded = rig->grounded,
                                .fade = rig->fade,
                                .bump = rig->bump};
    user->seen.feet = ledger_point(book, state->body.feet);
    for (hand_side side = 0; side < HAND_SIDES; side++)
        user->seen.holding[side] = state->body.hands[side].holding;
    memcpy(user->feet, state->body.feet, sizeof user->feet);
    user->tick = state->tick;
    user->sighted = true;
}

static void watch_throw(witness *user) {
    const sight_object *object = user->let_go;
    if (!object || user->tick <= user->let_go_tick)
        return;
    vec3 way = vec_level(vec_sub(object->view.pose.position, user->let_go_at));
    bool over = object->view.holder || user->tick - user->let_go_tick > user->tick_rate / 2;
    bool thrown = !over && vec_length(way) > THROW_DISTANCE;
    user->counts->throws += thrown;
    if (over || thrown)
        user->let_go = NULL;
}

static void receive_state(witness *user, const proto_state *state, double now) {
    // Whatever else is wrong, the objects' news will not come again.
    ledger_state(&user->book, state, user->counts);
    if (!in_order(user, state))
        return;
    check_motion(user, state);
    if (user->counts->timing)
        time_state(user, state, now);
    look(user, state);
    watch_throw(user);
    check_avatar(user, user->id, &state->body);
    for (size_t i = 0; i < state->user_count; i++) {
        const proto_avatar *other = &state->users[i];
        if (other->id == 0 || other->id == user->id)
            tally_fail(user->counts, CAUSE_UNKNOWN_ID, "user %u was sent another with the id %u",
                       user->id, other->id);
        else
            check_avatar(user, other->id, other);
    }
    for (size_t i = 0; i < state->object_count; i++)
        check_rotation(user, state->objects[i].pose, "object", state->objects[i].id);
}

static bool is_kind(const proto_event *event, event_kind kind) {
    return strcmp(event->kind, names_event_kind(kind)) == 0;
}

// Counts what this user did to an object.
static void count_work(witness *user, const proto_event *event, bool opened) {
    tally *counts = user->counts;
    counts->socketed += is_kind(event, EVENT_SOCKET);
    counts->unsocketed += is_kind(event, EVENT_UNSOCKET);
    bool stop = is_kind(event, EVENT_STOP);
    const sight_object *object =
        stop || opened ? ledger_object(&user->book, event->object, counts) : NULL;
    if (object && stop) {
        counts->slider_stops += object->joint.slides;
        counts->hinge_stops += !object->joint.slides;
    } else if (object && object->loose) {
        user->let_go = object;
        user->let_go_at = object->view.pose.position;
        user->let_go_tick = event->tick;
    }
}

static void receive_event(witness *user, const proto_event *event) {
    tally *counts = user->counts;
    if (event->tick < user->event_tick)
        tally_fail(counts, CAUSE_TICK_ORDER,
                   "an event of tick %" PRIu64 " came after one of tick %" PRIu64, event->tick,
                   user->event_tick);
    user->event_tick = event->tick;
    bool grab = is_kind(event, EVENT_GRAB);
    bool release = is_kind(event, EVENT_RELEASE);
    if (grab || release)
        ledger_hold_event(&user->book, event, grab, counts);
    if (is_kind(event, EVENT_ADDED) || is_kind(event, EVENT_REMOVED))
        ledger_stock_event(&user->book, event, is_kind(event, EVENT_ADDED), counts);
    if (event->user != user->id)
        return;
    bool opened = event->reason && strcmp(event->reason, names_event_reason(REASON_OPENED)) == 0;
    counts->grabs += grab;
    counts->releases += release;
    counts->drops += release && !opened;
    counts->refusals += is_kind(event, EVENT_REFUSED);
    counts->respawns += is_kind(event, EVENT_RESPAWN);
    count_work(user, event, release && opened);
}

static void receive_welcome(witness *user, const proto_welcome *welcome) {
    if (welcome->id == 0 || welcome->tick_rate == 0 || welcome->send_rate == 0) {
        tally_fail(user->counts, CAUSE_MALFORMED, "the welcome has an id or a rate of 0");
    } else if (!ledger_open(&user->book, welcome)) {
        ledger_close(&user->book);
        tally_fail(user->counts, CAUSE_NO_MEMORY, "no memory for the room's objects");
    } else {
        user->id = welcome->id;
        user->tick_rate = welcome->tick_rate;
        user->send_rate = welcome->send_rate;
        user->seen.objects = user->book.objects;
        user->seen.object_count = user->book.count;
        user->seen.sockets = user->book.sockets;
        user->seen.socket_count = user->book.socket_count;
    }
}

void witness_receive(witness *user, const server_message *message, double now) {
    server_kind kind = message->kind;
    if (kind == SERVER_UNKNOWN)
        return;
    if (kind == SERVER_ERROR)
        tally_fail(user->counts, CAUSE_SERVER_ERROR, "%s: %s", message->error.code,
                   message->error.message);
    else if ((kind == SERVER_WELCOME) != (user->id == 0))
        tally_fail(user->counts, CAUSE_UNEXPECTED, "a `%s` came %s the welcome",
                   names_of_server_kinds[kind], user->id ? "after" : "before");
    else if (kind == SERVER_WELCOME)
        receive_welcome(user, &message->welcome);
    else if (kind == SERVER_STATE)
        receive_state(user, &message->state, now);
    else if (kind == SERVER_EVENT)
        receive_event(user, &message->event);
}
