// One user in a room with a mug and another user, told lies one at a time.
#include "clients/load/bot/validator.h"

#include <math.h>
#include <string.h>

#include "clients/load/bot/bot.h"
#include "tests/support/suite.h"

#define ME 1
#define OTHER 2
#define MUG 5
#define DOOR 8
#define DRAWER 9
#define FRAME (1.0 / 60)

// Check runs each test in a process of its own, so these start afresh.
static load_stats stats;
static validator checker;
static bot walker;
static double now;
static proto_avatar other = {.id = OTHER, .head = {[6] = 1}};
static proto_object mug = {.id = MUG, .pose = {7000, 1, 0, 0, 0, 0, 1}};
static proto_object door = {.id = DOOR, .pose = {7002, 0, 0, 0, 0, 0, 1}, .has_value = true};
static proto_object drawer = {.id = DRAWER, .pose = {7000, 0, 3, 0, 0, 0, 1}, .has_value = true};
static object_id subject = MUG; // Of events.
static proto_state state = {.has_body = true,
                            .body = {.head = {[6] = 1}, .feet = {7000.001, 0, 0}},
                            .users = &other,
                            .user_count = 1,
                            .objects = &mug,
                            .object_count = 1};

static void send_input(void) {
    user_input input;
    bot_step(&walker, NULL, (float)FRAME, &input);
    validator_sent(&checker, &input, now);
    now += FRAME;
    proto_hand *hand = &state.body.hands[HAND_RIGHT];
    hand->detail = DETAIL_JOINTS;
    for (size_t joint = 0; joint < HAND_JOINTS; joint++) {
        vec3 point = input.hands[HAND_RIGHT].joints[joint];
        memcpy(&hand->joints[3 * joint], (double[]){point.x, point.y, point.z}, sizeof(double[3]));
    }
    state.rig.seq = input.seq;
}

static void deliver(void) {
    state.tick += 2;
    validator_receive(&checker, &(server_message){.kind = SERVER_STATE, .state = state}, now);
}

static void announce(const char *kind, user_id user, uint64_t tick, const char *reason) {
    proto_event event = {.kind = kind,
                         .reason = reason,
                         .tick = tick,
                         .user = user,
                         .object = subject,
                         .has_hand = true,
                         .hand = HAND_RIGHT};
    validator_receive(&checker, &(server_message){.kind = SERVER_EVENT, .event = event}, now);
}

static void hold(user_id user) {
    mug.holder = user;
    mug.hands = user ? 1U << HAND_RIGHT : 0;
    state.body.hands[HAND_RIGHT].holding = user == ME ? MUG : 0;
    other.hands[HAND_RIGHT].holding = user == OTHER ? MUG : 0;
}

static void join(void) {
    bot_start(&walker, 1);
    checker = (validator){.stats = &stats};
    const proto_item items[] = {
        {.now = mug, .name = "mug"},
        {.now = door, .max = {1, 2, 0.04}, .joint = {"hinge", {1, 0, 0}, {0, 1, 0}, 0, .max = 2}},
        {.now = drawer, .max = {0.4, 0.1, 0.4}, .joint = {"slider", .axis = {0, 0, 1}, .max = 0.3}},
    };
    const proto_socket sockets[] = {
        {.name = "hook", .accepts = (const char *[]){"cup", "mug"}, .accept_count = 2},
        {.name = "rack", .accepts = (const char *[]){"wrench"}, .accept_count = 1},
    };
    proto_welcome welcome = {.id = ME,
                             .tick_rate = 60,
                             .send_rate = 30,
                             .objects = items,
                             .object_count = 3,
                             .sockets = sockets,
                             .socket_count = 2};
    validator_receive(&checker, &(server_message){.kind = SERVER_WELCOME, .welcome = welcome}, now);
    send_input();
    deliver();
    send_input();
    ck_assert_uint_eq(stats.errors, 0);
}

static void assert_only(error_cause cause) {
    ck_assert_uint_eq(stats.causes[cause], 1);
    ck_assert_uint_eq(stats.errors, 1);
}

START_TEST(an_honest_handover_is_counted_and_no_error) {
    join();
    announce("grab", ME, 3, NULL);
    announce("refused", OTHER, 3, "held");
    hold(ME);
    deliver();
    ck_assert_uint_eq(checker.view.holding[HAND_RIGHT], MUG);
    announce("release", ME, 5, "stuck");
    announce("grab", OTHER, 5, NULL);
    announce("refused", ME, 6, "held");
    announce("confetti", ME, 6, NULL);
    hold(OTHER);
    deliver();
    ck_assert_uint_eq(checker.view.objects[0].view.holder, OTHER);
    ck_assert(stats.grabs == 1 && stats.releases == 1 && stats.drops == 1);
    ck_assert(stats.refusals == 1 && stats.errors == 0);
}
END_TEST

START_TEST(an_event_may_overtake_a_state_but_must_show_in_a_later_one) {
    join();
    announce("grab", OTHER, 5, NULL);
    deliver();
    ck_assert_uint_eq(stats.errors, 0);
    state.object_count = 0;
    deliver();
    assert_only(CAUSE_HOLDER_MISMATCH);
}
END_TEST

START_TEST(a_holder_needs_an_event) {
    join();
    hold(OTHER);
    deliver();
    assert_only(CAUSE_HOLDER_MISMATCH);
}
END_TEST

START_TEST(a_release_needs_a_grab) {
    join();
    announce("release", OTHER, 3, "opened");
    assert_only(CAUSE_HOLDER_MISMATCH);
}
END_TEST

START_TEST(two_users_cannot_both_grab) {
    join();
    announce("grab", ME, 3, NULL);
    announce("grab", OTHER, 3, NULL);
    assert_only(CAUSE_TWO_HOLDERS);
}
END_TEST

START_TEST(two_users_cannot_both_be_shown_holding) {
    join();
    announce("grab", ME, 3, NULL);
    hold(ME);
    other.hands[HAND_LEFT].holding = MUG;
    deliver();
    assert_only(CAUSE_TWO_HOLDERS);
}
END_TEST

START_TEST(ticks_and_seq_keep_their_order) {
    join();
    state.tick -= 2;
    deliver();
    assert_only(CAUSE_TICK_ORDER);
    state.rig.seq = 0;
    deliver();
    state.rig.seq = 3; // Not sent yet.
    deliver();
    ck_assert_uint_eq(stats.causes[CAUSE_SEQ_ORDER], 2);
    announce("join", OTHER, 9, NULL);
    announce("leave", OTHER, 8, NULL);
    ck_assert_uint_eq(stats.causes[CAUSE_TICK_ORDER], 2);
}
END_TEST

START_TEST(a_jump_is_too_fast_unless_the_epoch_rose) {
    join();
    state.body.feet[2] += 0.02;
    deliver();
    send_input();
    state.body.feet[2] += 30;
    state.rig.epoch++;
    deliver();
    ck_assert_uint_eq(stats.errors, 0);
    send_input();
    state.body.feet[2] += 0.2;
    deliver();
    assert_only(CAUSE_TOO_FAST);
    ck_assert_double_eq_tol(stats.metres, 0.02, 1e-9);
}
END_TEST

START_TEST(own_bones_keep_their_length_and_others_stay_human) {
    join();
    other.hands[HAND_LEFT] = state.body.hands[HAND_RIGHT];
    double *own = state.body.hands[HAND_RIGHT].joints;
    double *others = other.hands[HAND_LEFT].joints;
    for (int i = 0; i < 3 * HAND_JOINTS; i++) {
        own[i] *= 1.05;
        others[i] *= 1.05;
    }
    deliver();
    assert_only(CAUSE_BONE_LENGTH);
    send_input();
    others[3 * HAND_JOINTS - 1] += 0.3;
    deliver();
    ck_assert_uint_eq(stats.causes[CAUSE_BONE_LENGTH], 2);
}
END_TEST

START_TEST(ids_rotations_and_fade_are_checked) {
    join();
    mug.id = MUG + 1;
    other.id = ME;
    state.body.head[6] = 2;
    state.rig.fade = 1.5F;
    deliver();
    ck_assert_uint_eq(stats.causes[CAUSE_UNKNOWN_ID], 2);
    ck_assert_uint_eq(stats.causes[CAUSE_OUT_OF_RANGE], 2);
}
END_TEST

START_TEST(nothing_comes_before_the_welcome) {
    checker = (validator){.stats = &stats};
    deliver();
    assert_only(CAUSE_UNEXPECTED);
}
END_TEST

START_TEST(positions_keep_their_precision_far_from_the_origin) {
    join();
    ck_assert_float_eq_tol(checker.view.feet.x - checker.view.objects[0].view.pose.position.x,
                           0.001F, 1e-6F);
}
END_TEST

START_TEST(every_input_is_timed_to_the_first_state_that_covers_it) {
    join();
    stats.timing = true;
    send_input();
    send_input();
    ck_assert_double_eq_tol(validator_waiting(&checker, now), 3 * FRAME, 1e-9);
    deliver();
    deliver();
    ck_assert(validator_waiting(&checker, now) < 0);
    ck_assert_uint_eq(stats.ack.count, 3);
    ck_assert_uint_eq(histogram_quantile(&stats.ack, 0.5), 333);
    ck_assert_uint_eq(histogram_quantile(&stats.ack, 1), 500);
    ck_assert_uint_eq(histogram_quantile(&stats.gaps, 0.5), 2);
}
END_TEST

START_TEST(inputs_stop_before_they_would_flood_a_stalled_server) {
    join();
    while (validator_may_send(&checker))
        send_input();
    ck_assert(now > 2 && now < 5);
    deliver();
    ck_assert(validator_may_send(&checker));
    ck_assert_uint_eq(stats.errors, 0);
}
END_TEST

// Shows the door turned about its hinge by `angle`, and says that it is at `value`.
static void swing_door(double angle, double value) {
    double turned[] = {7003 - cos(angle), 0, sin(angle), 0, sin(angle / 2), 0, cos(angle / 2)};
    memcpy(door.pose, turned, sizeof turned);
    door.value = value;
    state.objects = &door;
    deliver();
}

START_TEST(a_value_keeps_to_its_stops) {
    join();
    swing_door(1.2, 1.2);
    swing_door(2, 2);
    ck_assert_uint_eq(stats.errors, 0);
    swing_door(2.001, 2.001);
    assert_only(CAUSE_PAST_STOP);
    swing_door(-0.001, -0.001);
    ck_assert_uint_eq(stats.causes[CAUSE_PAST_STOP], 2);
}
END_TEST

START_TEST(a_pose_agrees_with_its_value) {
    join();
    state.objects = &drawer;
    drawer.value = 0.2;
    drawer.pose[2] += 0.2;
    deliver();
    ck_assert_uint_eq(stats.errors, 0);
    drawer.pose[1] += 0.003;
    deliver();
    assert_only(CAUSE_OFF_JOINT);
    swing_door(1, 1.003);
    ck_assert_uint_eq(stats.causes[CAUSE_OFF_JOINT], 2);
    door.has_value = false;
    swing_door(0, 0);
    ck_assert_uint_eq(stats.causes[CAUSE_MALFORMED], 1);
}
END_TEST

START_TEST(an_object_sits_only_in_a_known_socket_that_accepts_it) {
    join();
    mug.socket = "hook";
    deliver();
    ck_assert(stats.errors == 0 && checker.view.objects[0].view.socket == 1);
    mug.socket = "rack";
    deliver();
    assert_only(CAUSE_SOCKET_MISMATCH);
    mug.socket = "shelf";
    deliver();
    ck_assert_uint_eq(stats.causes[CAUSE_UNKNOWN_ID], 1);
}
END_TEST

START_TEST(own_stops_sockets_and_throws_are_counted) {
    join();
    for (int throws = 0; throws < 2; throws++) {
        announce("grab", ME, state.tick, NULL);
        announce("unsocket", ME, state.tick, NULL);
        announce("release", ME, state.tick, "opened");
        for (int states = 0; states < 20; states++) {
            mug.pose[throws ? 0 : 1] -= 0.1; // The first time it only falls.
            deliver();
        }
        ck_assert_uint_eq(stats.throws, throws);
    }
    announce("socket", ME, state.tick, NULL);
    for (subject = DOOR; subject <= DRAWER; subject++) {
        announce("stop", ME, state.tick, "max");
        announce("stop", OTHER, state.tick, "min");
    }
    ck_assert(stats.hinge_stops == 1 && stats.slider_stops == 1);
    ck_assert(stats.socketed == 1 && stats.unsocketed == 2 && stats.errors == 0);
}
END_TEST

TEST_CASE(checker, a_value_keeps_to_its_stops, a_pose_agrees_with_its_value,
          an_object_sits_only_in_a_known_socket_that_accepts_it,
          own_stops_sockets_and_throws_are_counted, an_honest_handover_is_counted_and_no_error,
          an_event_may_overtake_a_state_but_must_show_in_a_later_one, a_holder_needs_an_event,
          a_release_needs_a_grab, two_users_cannot_both_grab,
          two_users_cannot_both_be_shown_holding, ticks_and_seq_keep_their_order,
          a_jump_is_too_fast_unless_the_epoch_rose,
          own_bones_keep_their_length_and_others_stay_human, ids_rotations_and_fade_are_checked,
          nothing_comes_before_the_welcome, positions_keep_their_precision_far_from_the_origin,
          every_input_is_timed_to_the_first_state_that_covers_it,
          inputs_stop_before_they_would_flood_a_stalled_server)
