// What each client is sent of a crowd, in both codecs, and what an overloaded server does.
#include <math.h>

#include "collision/hand/tracking/skeleton.h"
#include "server/room/scheduling/overload.h"
#include "tests/server/server_fixture.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

enum { CROWD = 256, WATCHERS = 2 };

// What the first two guests have seen of each user.
static struct {
    int in_full[CROWD + 1], lows[CROWD + 1];
    size_t first_users, objects;
    proto_avatar last[CROWD + 1];
} seen[WATCHERS];

static void watch(const test_client *reader, const proto_state *state) {
    if (reader->id > WATCHERS)
        return;
    if (reader->states == 1)
        seen[reader->id - 1].first_users = state->user_count;
    seen[reader->id - 1].objects += state->object_count;
    seen[reader->id - 1].last[reader->id] = state->body;
    for (const proto_avatar *user = state->users; user < state->users + state->user_count; user++) {
        seen[reader->id - 1].last[user->id] = *user;
        if (user->hands[HAND_RIGHT].detail == DETAIL_JOINTS)
            seen[reader->id - 1].in_full[user->id]++;
        else
            seen[reader->id - 1].lows[user->id]++;
    }
}

// Everyone's fingers move at random, which is the worst case for the chain.
static void fidget(server_fixture *server, double seconds, float stick) {
    static random_source random = {2};
    static uint32_t seq;
    for (int send = 0; send < (int)lround(seconds * 30); send++) {
        client_message message = {
            .kind = CLIENT_INPUT,
            .input = {.seq = ++seq, .dt = 1.0F / 30, .head = {{0, 1.6F, 0}, QUAT_IDENTITY}}};
        for (size_t i = 0; i < server->client_count; i++) {
            message.input.move_x = i == 0 ? -stick : 0;
            message.input.move_z = i == 0 ? stick : 0;
            for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
                float curl = random_between(&random, 0, 0.3F);
                pose wrist = {vec_add((vec3){0, 1.3F, 0}, random_point(&random, 0.02F)),
                              QUAT_IDENTITY};
                message.input.hands[side].source = HAND_BARE;
                skeleton_pose(side, wrist, (float[]){curl, curl, curl, curl, curl},
                              message.input.hands[side].joints);
            }
            fixture_post(server, server->clients[i], &message);
        }
        fixture_exchange(server);
        fixture_run(server, 1.0 / 30);
    }
}

// The first guest reads the plain codec, and the rest the packed one.
static server_fixture *gather(size_t count) {
    server_fixture *server = fixture_create(60, 30);
    server->listen = watch;
    for (size_t i = 0; i < count; i++) {
        server->speaks = i == 0 ? CODEC_PLAIN : CODEC_PACKED;
        fixture_join(server, "hall", NULL);
    }
    return server;
}

static void forget(server_fixture *server) {
    memset(seen, 0, sizeof seen);
    for (size_t i = 0; i < server->client_count; i++) {
        server->clients[i]->bytes = 0;
        server->clients[i]->states = 1;
    }
}

START_TEST(in_a_crowd_nobody_gets_over_a_megabit_and_everybody_is_seen) {
    server_fixture *server = gather(CROWD);
    fidget(server, 0.7, 0);
    ck_assert(seen[0].first_users == CROWD - 1 && seen[1].first_users == CROWD - 1);
    forget(server);
    fidget(server, 1.5, 0);
    for (size_t i = 0; i < CROWD; i++) {
        ck_assert_uint_le(server->clients[i]->bytes, 125000 * 3 / 2);
        ck_assert_uint_eq(server->clients[i]->states - 1, 45);
    }
    int steady[WATCHERS] = {0};
    for (uint32_t id = 3; id <= CROWD; id++) {
        ck_assert_int_ge(seen[0].in_full[id] + seen[0].lows[id], 1);
        ck_assert_int_ge(seen[1].in_full[id] + seen[1].lows[id], 8);
        for (int watcher = 0; watcher < WATCHERS; watcher++)
            steady[watcher] += seen[watcher].in_full[id] == 45;
    }
    ck_assert(steady[0] >= 1 && steady[1] >= 12);
    ck_assert_uint_eq(seen[0].objects + seen[1].objects, 0); // They are all at rest.
    fixture_free(server);
}

static double joints_apart(const proto_avatar *a, const proto_avatar *b) {
    double worst = 0;
    for (int side = 0; side < HAND_SIDES; side++) {
        const double *p = a->hands[side].joints;
        const double *q = b->hands[side].joints;
        for (size_t i = 0; i < (size_t)3 * HAND_JOINTS; i += 3)
            worst =
                fmax(worst, hypot(hypot(p[i] - q[i], p[i + 1] - q[i + 1]), p[i + 2] - q[i + 2]));
    }
    return worst;
}

START_TEST(both_codecs_show_the_same_also_after_a_stall) {
    server_fixture *server = gather(4);
    for (int round = 0; round < 6; round++) {
        server->clients[1]->stalled = round % 2 == 0;
        fidget(server, 0.2, 0.5F);
        for (uint32_t id = 1; round % 2 && id <= 4; id++)
            ck_assert_double_le(joints_apart(&seen[0].last[id], &seen[1].last[id]),
                                AVATAR_DELTA_JOINT_ERROR);
    }
    ck_assert_int_eq(seen[0].in_full[3], 36);
    ck_assert(seen[1].in_full[3] >= 18 && seen[1].lows[3] == 0);
    fixture_free(server);
}

START_TEST(your_own_head_feet_and_stopped_hand_arrive_exactly) {
    server_fixture *server = gather(2);
    client_message reach = {.kind = CLIENT_INPUT,
                            .input = {.dt = 1.0F / 60,
                                      .head = {{0.1F, 0.9F, 0.2F}, {0, 0.6F, 0, 0.8F}},
                                      .move_x = 0.37F}};
    reach.input.hands[HAND_RIGHT].source = HAND_BARE;
    skeleton_pose(HAND_RIGHT, (pose){{0.2F, -0.03F, 0}, QUAT_IDENTITY}, (float[5]){0},
                  reach.input.hands[HAND_RIGHT].joints);
    while (++reach.input.seq <= 20) {
        fixture_send(server, server->clients[1], &reach);
        fixture_run(server, 1.0 / 30);
    }
    const proto_avatar *own = &seen[1].last[2];
    const proto_avatar *plain = &seen[0].last[2];
    ck_assert(own->hands[HAND_RIGHT].touching && !own->hands[HAND_RIGHT].rounded);
    ck_assert_mem_eq(own->hands[HAND_RIGHT].joints, plain->hands[HAND_RIGHT].joints,
                     sizeof own->hands[0].joints);
    ck_assert_mem_eq(own->head, plain->head, sizeof own->head);
    ck_assert_mem_eq(own->feet, plain->feet, sizeof own->feet);
    fixture_free(server);
}

START_TEST(someone_far_away_comes_less_often_and_without_fingers) {
    const avatar_entry entries[] = {
        {1, {0, 0, 0}, 40, 200, 30}, {2, {9, 0, 0}, 40, 200, 30}, {3, {11, 0, 0}, 40, 200, 30}};
    interest memory = {0};
    int lows = 0;
    for (int send = 0; send < 30; send++) {
        uint8_t lods[3];
        interest_choose(&memory,
                        &(interest_candidates){entries, 3, .low_bytes = 90, .own = entries,
                                               .bytes = 3900, .state_bytes = 3900,
                                               .has_previous = send > 0},
                        lods);
        ck_assert_int_eq(lods[1], send ? LOD_DELTA : LOD_KEYFRAME);
        ck_assert(lods[2] == LOD_NONE || lods[2] == LOD_LOW);
        lows += lods[2] == LOD_LOW;
    }
    ck_assert_int_eq(lows, 10);
}

START_TEST(the_governor_sheds_only_under_a_lasting_load_and_recovers) {
    overload state = {0};
    const struct {
        double busy, seconds;
        unsigned shed;
    } story[] = {{0.5, 9, 0}, {1, 2, 0}, {0.8, 1, 0},   {1, 3, 1},
                 {0.8, 9, 1}, {1, 9, 3}, {0.6, 1.5, 2}, {0.2, 2, 0}};
    double now = 1000;
    for (size_t i = 0; i < sizeof story / sizeof *story; i++) {
        for (int half = 0; half < (int)(2 * story[i].seconds); half++)
            overload_note(&state, story[i].busy, now += 0.5);
        ck_assert_uint_eq(state.shed, story[i].shed);
    }
}

START_TEST(an_overloaded_server_sends_less_and_admits_only_those_who_resume) {
    server_fixture *server = gather(2);
    test_client *lost = server->clients[1];
    fixture_part(server, lost, CLOSE_LOST);
    server->rooms.context.shed = 2;
    fixture_run(server, 2);
    ck_assert_uint_eq(server->clients[0]->states, 20);
    ck_assert_str_eq(fixture_join(server, "hall", NULL)->error, "overloaded");
    ck_assert_uint_eq(fixture_join(server, "hall", lost->secret)->id, lost->id);
    fixture_free(server);
}

TEST_CASE(crowds, in_a_crowd_nobody_gets_over_a_megabit_and_everybody_is_seen,
          both_codecs_show_the_same_also_after_a_stall,
          your_own_head_feet_and_stopped_hand_arrive_exactly,
          someone_far_away_comes_less_often_and_without_fingers,
          the_governor_sheds_only_under_a_lasting_load_and_recovers,
          an_overloaded_server_sends_less_and_admits_only_those_who_resume)
