// How large a recording is, and how smooth, while its room is as busy as it can be.
#include <math.h>
#include <stdio.h>

#include "collision/hand/tracking/skeleton.h"
#include "tests/server/recording_fixture.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

#define MOST_BYTES_A_SECOND (8e6 / 3600)
#define TRACKING_NOISE 0.0005F

static random_source noise = {1};
static size_t carried;

static void count_carried(const test_client *reader, const proto_state *state) {
    (void)reader;
    carried =
        (state->body.hands[HAND_LEFT].holding != 0) + (state->body.hands[HAND_RIGHT].holding != 0);
}

// Each hand sweeps 30 cm and twists, about once a second, from rest at the time 0.
static pose wrist_at(hand_side side, float time) {
    float pace = side == HAND_LEFT ? 5.3F : 6.1F;
    vec3 sway = {0.08F * sinf(pace * time), 0.15F * sinf(0.8F * pace * time),
                 0.1F * sinf(3 * time)};
    vec3 rest = {side == HAND_LEFT ? -0.3F : 0.3F, 1.3F, -0.25F};
    float twist = 0.4F * sinf(0.7F * pace * time);
    return (pose){vec_add(rest, sway), {0.6F * sinf(twist), 0, 0.8F * sinf(twist), cosf(twist)}};
}

static void send_input(recording_fixture *fixture, test_client *from, uint32_t seq, float time,
                       float curl) {
    client_message message = {.kind = CLIENT_INPUT,
                              .input = {.seq = seq, .dt = 1.0F / 60, .has_yaw = true}};
    float look = 0.4F * sinf(2 * time);
    message.input.head = (pose){{0.1F * sinf(time), 1.6F + 0.03F * sinf(9 * time), 0},
                                {0, sinf(look), 0, cosf(look)}};
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        hand_input *hand = &message.input.hands[side];
        hand->source = HAND_BARE;
        skeleton_pose(side, wrist_at(side, time), (float[]){curl, curl, curl, curl, curl},
                      hand->joints);
        for (int joint = 0; joint < HAND_JOINTS; joint++)
            hand->joints[joint] =
                vec_add(hand->joints[joint], random_point(&noise, TRACKING_NOISE));
    }
    fixture_post(fixture->server, from, &message);
}

static void spawn(recording_fixture *fixture, const char *like, vec3 at, bool falls) {
    proto_command command = {
        .action = ACTION_SPAWN, .position = {at.x, at.y, at.z}, .falls = falls};
    snprintf(command.like, sizeof command.like, "%s", like);
    recording_fixture_command(fixture, command);
}

// Puts a ball in front of each open palm of the instructor's, who then closes their hands.
static uint32_t take_two_balls(recording_fixture *fixture) {
    uint32_t seq = 0;
    while (seq < 10) {
        send_input(fixture, fixture->instructor, ++seq, 0, 0);
        recording_fixture_run(fixture, 1.0 / 60);
    }
    const packed_receiver *known = &fixture->instructor->receiver;
    const double *origin = fixture->server->scenes.versions->scene->origin;
    vec3 rig =
        vec_add(known->rig.origin, (vec3){(float)origin[0], (float)origin[1], (float)origin[2]});
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        spawn(fixture, "ball",
              vec_add(rig, pose_apply(wrist_at(side, 0), (vec3){0, -0.06F, -0.075F})), false);
    for (int i = 1; i <= 40; i++) {
        send_input(fixture, fixture->instructor, ++seq, 0, fminf(1, (float)i / 30));
        recording_fixture_run(fixture, 1.0 / 60);
    }
    return seq;
}

static playing finish(recording_fixture *fixture, recording_id id, const char *name) {
    recording_fixture_command(fixture, (proto_command){.action = ACTION_RECORD});
    playing played = recording_fixture_play(fixture, id);
    double each = played.bytes / played.duration / (double)fixture->server->client_count;
    printf("%-34s %4.2f MB a user-hour, %4.1f states a second\n", name, each * 3600 / 1e6,
           (double)played.states / played.duration);
    ck_assert_double_le(each, MOST_BYTES_A_SECOND);
    ck_assert_str_eq(played.reason, "stopped");
    recording_fixture_free(fixture);
    return played;
}

START_TEST(one_user_who_swings_two_objects_is_within_8_mb_an_hour_at_any_send_rate) {
    static const unsigned RATES[][2] = {{60, 30}, {60, 1}, {240, 240}};
    for (size_t i = 0; i < sizeof RATES / sizeof *RATES; i++) {
        recording_fixture *fixture = recording_fixture_create(RATES[i][0], RATES[i][1], 1);
        fixture->server->listen = count_carried;
        uint32_t seq = take_two_balls(fixture);
        recording_id id = recording_fixture_record(fixture);
        for (int frame = 0; frame < 60 * 60; frame++) {
            send_input(fixture, fixture->instructor, ++seq, (float)frame / 60, 1);
            recording_fixture_run(fixture, 1.0 / 60);
        }
        ck_assert_uint_eq(carried, 2);
        playing played = finish(fixture, id, "One user, swinging two objects");
        ck_assert_double_le(played.longest_gap, 0.15);
        ck_assert_uint_le(played.longest_chunk, 200);
    }
}

START_TEST(so_are_many_whose_fingers_never_rest) {
    recording_fixture *fixture = recording_fixture_create(60, 1, 12);
    recording_id id = recording_fixture_record(fixture);
    for (uint32_t seq = 1; seq <= 60 * 60; seq++) {
        for (size_t i = 0; i < fixture->server->client_count; i++) {
            float time = (float)seq / 60 + (float)i;
            send_input(fixture, fixture->server->clients[i], seq, time,
                       0.5F + 0.5F * sinf(9 * time));
        }
        recording_fixture_run(fixture, 1.0 / 60);
    }
    ck_assert_double_le(finish(fixture, id, "Twelve, clenching their fists").longest_gap, 0.15);
}

START_TEST(states_thin_out_while_objects_rain_on_one_user) {
    recording_fixture *fixture = recording_fixture_create(60, 30, 1);
    recording_id id = recording_fixture_record(fixture);
    enum { BALLS = 20 };
    for (int i = 0; i < BALLS; i++)
        spawn(fixture, "ball", (vec3){-1 + 0.15F * (float)i, 2.4F, 2}, true);
    uint32_t first =
        world_last_object(fixture->server->rooms.rooms->room->contents.world) - BALLS + 1;
    for (uint32_t i = 0; i < 60 * BALLS; i++) {
        recording_fixture_command(
            fixture, (proto_command){
                         .action = ACTION_MOVE,
                         .object = first + i % BALLS,
                         .position = {-1 + 0.15 * (i % BALLS), random_between(&noise, 2, 2.4F), 2},
                         .rotation = {random_between(&noise, 0, 1), 0.3, 0.5, 1},
                         .falls = true});
        recording_fixture_run(fixture, 1.0 / BALLS);
    }
    ck_assert_str_eq(fixture->instructor->error, "");
    playing played = finish(fixture, id, "One user, twenty objects falling");
    ck_assert_uint_ge(played.events, (size_t)61 * BALLS);
    ck_assert_double_le(played.longest_gap, 0.52);
    ck_assert_uint_lt(played.states, 15 * (size_t)60);
}

START_TEST(objects_that_lie_still_cost_nothing_after_the_header) {
    recording_fixture *fixture = recording_fixture_create(60, 30, 1);
    for (int i = 0; i < 900; i++)
        spawn(fixture, "nut", (vec3){100 + (float)i, 1, 0}, false);
    recording_fixture_run(fixture, 0.1);
    recording_id id = recording_fixture_record(fixture);
    double header = recording_fixture_play(fixture, id).bytes;
    recording_fixture_run(fixture, 60);
    playing played = recording_fixture_play(fixture, id);
    ck_assert_double_le(played.bytes - header, 60 * 200);
    ck_assert_uint_le(played.longest_chunk, 200);
    recording_fixture_free(fixture);
}

TEST_CASE(recording_size, one_user_who_swings_two_objects_is_within_8_mb_an_hour_at_any_send_rate,
          so_are_many_whose_fingers_never_rest, states_thin_out_while_objects_rain_on_one_user,
          objects_that_lie_still_cost_nothing_after_the_header)
