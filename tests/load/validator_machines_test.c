// The validator in a room with a cart, a bolt on the cart, a lid and a turntable.
#include <math.h>

#include "clients/load/bot/validator.h"
#include "tests/support/suite.h"

#define ME 1
#define CART 1
#define BOLT 2
#define LID 3
#define TABLE 4
#define PITCH 0.01

// Check runs each test in a process of its own, so these start afresh.
static load_stats stats;
static validator checker;
// The bolt comes before its carrier.
static proto_object objects[] = {
    {BOLT, .pose = {1, 0, 0, 0, 0, 0, 1}, .has_value = true, .socket = "bolt", .carrier = CART},
    {CART, .pose = {0, 0, 0, 0, 0, 0, 1}, .has_value = true},
    {LID, .pose = {5, 0, 0, 0, 0, 0, 1}},
    {TABLE, .pose = {9, 0, 0, 0, 0, 0, 1}, .has_value = true}};
static proto_object *const bolt = objects, *const cart = objects + 1, *const lid = objects + 2,
                           *const table = objects + 3;
static proto_state state = {
    .has_body = true, .body.head[6] = 1, .objects = objects, .object_count = 4};

static void deliver(void) {
    state.tick += 2;
    validator_sent(&checker, &(user_input){.seq = ++state.rig.seq, .dt = 1.0F / 30}, 0);
    validator_receive(&checker, &(server_message){.kind = SERVER_STATE, .state = state}, 0);
}

static void join(double lid_mass) {
    const proto_item items[] = {
        {*cart, .max = {1, 1, 1}, .joint = {"slider", .axis = {0, 0, 1}, .max = 9, .speed = 9}},
        {*bolt, .max = {0.1, 0.1, 0.1}, .parent = CART,
         .joint = {"screw", .axis = {0, 1, 0}, .max = 4 * M_PI, .comes_out = true, .pitch = PITCH}},
        {*lid, .mass = lid_mass},
        {*table, .max = {1, 1, 1}, .animation = {true, true, 4}}};
    const proto_socket hole = {"bolt", .parent = {CART, .pose = {1, 0, 0, 0, 0, 0, 1}},
                               .thread = true};
    proto_welcome welcome = {.id = ME,
                             .tick_rate = 60,
                             .send_rate = 30,
                             .strength = 25,
                             .objects = items,
                             .object_count = 4,
                             .sockets = &hole,
                             .socket_count = 1};
    checker = (validator){.stats = &stats};
    validator_receive(&checker, &(server_message){.kind = SERVER_WELCOME, .welcome = welcome}, 0);
    deliver();
    ck_assert_uint_eq(stats.errors, 0);
}

static void announce(const char *kind, user_id user, object_id object) {
    proto_event event = {kind, .tick = state.tick + 1, .user = user, .object = object,
                         .has_hand = true};
    validator_receive(&checker, &(server_message){.kind = SERVER_EVENT, .event = event}, 0);
}

static void assert_only(error_cause cause) {
    ck_assert_uint_eq(stats.causes[cause], 1);
    ck_assert_uint_eq(stats.errors, 1);
}

static void drive(double metres) {
    cart->value = cart->pose[2] = bolt->pose[2] = metres;
}

START_TEST(a_screw_advances_on_a_carrier_that_moves_and_may_be_held_in_its_hole) {
    join(0);
    announce("grab", ME, BOLT);
    bolt->holder = bolt->hands = 1;
    drive(2);
    bolt->value = 2 * M_PI;
    bolt->pose[1] = PITCH;
    deliver();
    ck_assert_uint_eq(stats.errors, 0);
    ck_assert_float_eq(checker.view.sockets->position.z, 2);
    bolt->pose[1] = 0;
    deliver();
    assert_only(CAUSE_OFF_JOINT);
}

START_TEST(a_screw_comes_out_and_goes_back_but_a_slider_keeps_its_value) {
    join(0);
    proto_object seated = *bolt;
    *bolt = (proto_object){BOLT, .pose = {3, 1, 2, 0, 0, 0, 1}};
    deliver();
    ck_assert(checker.view.objects[BOLT - 1].loose);
    *bolt = seated;
    deliver();
    ck_assert(!checker.view.objects[BOLT - 1].loose && stats.errors == 0);
    cart->has_value = false;
    deliver();
    assert_only(CAUSE_MALFORMED);
}

START_TEST(an_animation_may_be_anywhere_within_its_duration) {
    join(0);
    table->pose[1] = table->value = 3;
    deliver();
    ck_assert(stats.errors == 0 && checker.view.objects[TABLE - 1].joint.hands_off);
    table->value = 4.1;
    deliver();
    assert_only(CAUSE_PAST_STOP);
}

START_TEST(two_may_carry_what_is_heavy_and_both_must_be_listed) {
    join(26);
    announce("grab", 2, LID);
    announce("grab", ME, LID);
    *lid = (proto_object){
        LID, .pose = {5, 0, 0, 0, 0, 0, 1}, ME, 1, .other_count = 1, .others = {{2, 1}}};
    state.body.hands[HAND_LEFT].holding = LID;
    deliver();
    ck_assert_uint_eq(stats.errors, 0);
    lid->other_count = 0;
    deliver();
    assert_only(CAUSE_HOLDER_MISMATCH);
}

START_TEST(two_may_not_carry_what_one_hand_lifts) {
    join(25);
    announce("grab", 2, LID);
    announce("grab", ME, LID);
    assert_only(CAUSE_TWO_HOLDERS);
}

START_TEST(a_rider_is_timed_against_their_ground) {
    join(0);
    state.body.ground = CART;
    for (int i = 1; i <= 3; i++) {
        drive(state.body.feet[2] = 0.3 * i);
        deliver();
    }
    drive(0);
    deliver();
    ck_assert(stats.errors == 0 && stats.metres < 1e-5);
    state.body.feet[0] += 0.3;
    deliver();
    assert_only(CAUSE_TOO_FAST);
}

TEST_CASE(checker_of_machines, a_screw_advances_on_a_carrier_that_moves_and_may_be_held_in_its_hole,
          a_screw_comes_out_and_goes_back_but_a_slider_keeps_its_value,
          an_animation_may_be_anywhere_within_its_duration,
          two_may_carry_what_is_heavy_and_both_must_be_listed,
          two_may_not_carry_what_one_hand_lifts, a_rider_is_timed_against_their_ground)
