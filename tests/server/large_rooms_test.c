// A room of a thousand, and slow links in a crowd, through the real encoder and decoder.
#include <math.h>
#include <stdlib.h>

#include "collision/hand/tracking/skeleton.h"
#include "tests/server/server_fixture.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

enum { RATE = 30, SAMPLED = 40 }; // One guest in so many decodes whole states.

// By the ids of the reader, and of whom they read of.
static struct {
    uint16_t states[LIMIT_ROOM_USERS + 1];
    uint16_t heard[LIMIT_ROOM_USERS + 1][LIMIT_ROOM_USERS + 1]; // In which state last.
    unsigned longest_silence;                                   // States.
    vec3 heads[LIMIT_ROOM_USERS + 1];
    bool in_full[LIMIT_ROOM_USERS + 1]; // In the first guest's last state...
    bool listed[LIMIT_ROOM_USERS + 1];
    uint32_t seq; // ...which had applied this input.
} * seen;
static uint32_t seq;

static void note_silence(user_id reader, user_id other) {
    unsigned silence = seen->states[reader] - seen->heard[reader][other];
    seen->longest_silence = silence > seen->longest_silence ? silence : seen->longest_silence;
}

static void watch(const test_client *reader, const proto_state *state) {
    const double *head = state->body.head;
    if (state->has_body)
        seen->heads[reader->id] = (vec3){(float)head[0], (float)head[1], (float)head[2]};
    seen->states[reader->id]++;
    if (reader->id == 1) {
        memset(seen->in_full, 0, sizeof seen->in_full);
        memset(seen->listed, 0, sizeof seen->listed);
        seen->seq = state->rig.seq;
    }
    for (const proto_avatar *user = state->users; user < state->users + state->user_count; user++) {
        note_silence(reader->id, user->id);
        seen->heard[reader->id][user->id] = seen->states[reader->id];
        seen->listed[user->id] |= reader->id == 1;
        seen->in_full[user->id] |= reader->id == 1 && user->hands[0].detail == DETAIL_JOINTS;
    }
}

// The first guest has the codec and the role that are given. The rest are packed participants.
static server_fixture *gather(size_t count, codec speaks, proto_role role) {
    server_fixture *server = fixture_create(RATE, RATE);
    server->listen = watch;
    seen = calloc(1, sizeof *seen);
    seq = 0;
    for (size_t i = 0; i < count; i++) {
        server->speaks = i ? CODEC_PACKED : speaks;
        server->role = i ? ROLE_PARTICIPANT : role;
        test_client *guest = fixture_connect(server, "hall");
        guest->skims = i % SAMPLED != 0;
        fixture_post(server, guest,
                     &(client_message){.kind = CLIENT_HELLO, .hello.role = server->role});
    }
    fixture_mail_rooms(server);
    return server;
}

static void disperse(server_fixture *server) {
    fixture_free(server);
    free(seen);
}

// For one state's time, everyone walks a way of their own and stirs the fingers of both hands.
static void mill(server_fixture *server) {
    client_message message = {
        .kind = CLIENT_INPUT,
        .input = {.seq = ++seq, .dt = 1.0F / RATE, .head = {{0, 1.6F, 0}, QUAT_IDENTITY}}};
    for (size_t i = 0; i < server->client_count; i++) {
        float phase = (float)i * 2.4F + (float)seq / RATE;
        float curl = 0.15F + 0.15F * sinf(3 * phase);
        message.input.move_x = cosf(phase) * (0.3F + (float)(i % 7) / 5);
        message.input.move_z = sinf(phase) * (0.3F + (float)(i % 7) / 5);
        for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
            pose wrist = {{side ? 0.2F : -0.2F, 1.4F + curl / 3, -0.1F}, QUAT_IDENTITY};
            message.input.hands[side].source = HAND_BARE;
            skeleton_pose(side, wrist, (float[]){curl, curl, curl, curl, curl},
                          message.input.hands[side].joints);
        }
        fixture_post(server, server->clients[i], &message);
    }
    fixture_exchange(server);
    fixture_run(server, 1.0 / RATE);
}

static uint64_t distances_tested(const server_fixture *server) {
    uint64_t sum = 0;
    for (size_t i = 0; i < server->client_count; i++)
        sum += server->clients[i]->session.outbox.encoder.interest.tested;
    return sum;
}

// The user whom exactly `rank` others are nearer to the first guest than.
static user_id neighbour(const server_fixture *server, size_t rank) {
    for (user_id id = 2;; id++) {
        size_t nearer = 0;
        for (user_id other = 2; other <= server->client_count; other++) {
            float by = vec_distance(seen->heads[other], seen->heads[1]) -
                       vec_distance(seen->heads[id], seen->heads[1]);
            nearer += by < 0 || (by == 0 && other < id);
        }
        if (nearer == rank)
            return id;
    }
}

START_TEST(in_a_full_room_everyone_hears_of_everyone_each_second_for_a_neighbourhoods_work) {
    enum { USERS = LIMIT_ROOM_USERS, STATES = 45 };
    ck_assert_int_ge(USERS, 1024);
    server_fixture *server = gather(USERS, CODEC_PACKED, ROLE_PARTICIPANT);
    for (int state = 0; state < 15; state++)
        mill(server);
    for (size_t i = 0; i < USERS; i++)
        server->clients[i]->bytes = server->clients[i]->states = 0;
    uint64_t tested = distances_tested(server);
    for (int state = 0; state < STATES; state++)
        mill(server);

    for (test_client **guest = server->clients; guest < server->clients + USERS; guest++) {
        ck_assert_uint_eq((*guest)->states, STATES);
        ck_assert_uint_le((*guest)->bytes, 125000 * STATES / RATE);
        for (user_id other = 1; !(*guest)->skims && other <= (user_id)USERS; other++)
            if (other != (*guest)->id)
                note_silence((*guest)->id, other);
    }
    ck_assert_uint_lt(seen->longest_silence, RATE);
    ck_assert_uint_lt((distances_tested(server) - tested) / STATES / USERS, USERS / 3);
    for (size_t rank = 0; rank < 8; rank++)
        ck_assert(seen->in_full[neighbour(server, rank)]);
    disperse(server);
}

START_TEST(news_of_joins_to_a_crowd_waits_for_the_next_write) {
    server_fixture *server = gather(100, CODEC_PACKED, ROLE_PARTICIPANT);
    mill(server);
    test_client *guest = server->clients[0];
    guest->stalled = true;
    for (int i = 0; i < 10; i++)
        fixture_join(server, "hall", NULL);
    ck_assert(!outbox_empty(&guest->session.outbox) && !outbox_is_due(&guest->session.outbox));
    fixture_run(server, 1.0 / RATE);
    ck_assert(outbox_is_due(&guest->session.outbox));
    disperse(server);
}

START_TEST(a_search_of_the_tree_finds_just_who_is_within_its_radius) {
    random_source random = {3};
    for (size_t count = 1; count <= LIMIT_ROOM_USERS; count += count / 2 + 1) {
        kd_point tree[LIMIT_ROOM_USERS];
        vec3 points[LIMIT_ROOM_USERS];
        for (size_t i = 0; i < count; i++) {
            points[i] = i % 4 == 3 ? points[0] : random_point(&random, i % 2 ? 1 : 20);
            tree[i] = (kd_point){{points[i].x, points[i].y, points[i].z}, .number = (uint16_t)i};
        }
        kd_tree_build(tree, count);
        for (int trial = 0; trial < 50; trial++) {
            uint64_t marks[LIMIT_ROOM_USERS / 64] = {0};
            float radius = random_between(&random, 0, trial % 2 ? 1 : 10);
            kd_search search = {points[random_bits(&random) % count], radius, SIZE_MAX,
                                .marks = marks};
            kd_tree_search(tree, count, &search);
            size_t wrong = 0;
            for (size_t i = 0; i < count; i++)
                wrong += (marks[i / 64] >> i % 64 & 1) !=
                         (vec_length2(vec_sub(points[i], search.centre)) <= radius * radius);
            ck_assert_uint_eq(wrong, 0);
        }
    }
}

// ---- A slow link to the first guest, behind a buffer that takes everything

typedef struct {
    double rate; // Bytes a second.
    bool acknowledges;
    byte_buffer waiting;
    size_t read;    // Of those bytes...
    double arrived; // ...and how many have come through.
} slow_link;

static size_t frame_size(const uint8_t *frame) {
    ck_assert_uint_lt(frame[1], 127);
    return frame[1] < 126 ? 2U + frame[1] : 4U + (frame[2] << 8 | frame[3]);
}

// For one state's time.
static void carry(server_fixture *server, slow_link *link) {
    test_client *guest = server->clients[0];
    buffer_clear(&server->bytes);
    size_t start = session_take_output(&guest->session, &server->bytes);
    if (server->bytes.size > start)
        buffer_append(&link->waiting, server->bytes.bytes + start, server->bytes.size - start);
    link->arrived =
        fmin(link->arrived, (double)(link->waiting.size - (server->bytes.size - start)));
    while (link->read < link->waiting.size) {
        size_t size = frame_size(link->waiting.bytes + link->read);
        if ((double)(link->read + size) > link->arrived)
            break;
        fixture_read(server, guest, link->waiting.bytes + link->read, size);
        link->read += size;
    }
    link->arrived += link->rate / RATE;
    if (link->acknowledges)
        fixture_post(server, guest, &(client_message){.kind = CLIENT_ACK, .ack = guest->tick});
}

START_TEST(a_slow_link_gets_less_and_stays_fresh) {
    const struct {
        codec speaks;
        proto_role role;
        bool acknowledges;
        double kilobits, least_states;
    } GUESTS[] = {{CODEC_PACKED, ROLE_PARTICIPANT, true, 500, 29},
                  {CODEC_PACKED, ROLE_PARTICIPANT, false, 250, 28},
                  {CODEC_PACKED, ROLE_SPECTATOR, true, 250, 28},
                  {CODEC_PLAIN, ROLE_PARTICIPANT, true, 500, 28},
                  {CODEC_PLAIN, ROLE_PARTICIPANT, false, 250, 15}};
    enum { SETTLING = 5 * RATE, SECONDS = 5 };
    for (size_t i = 0; i < sizeof GUESTS / sizeof *GUESTS; i++) {
        server_fixture *server = gather(150, GUESTS[i].speaks, GUESTS[i].role);
        test_client *guest = server->clients[0];
        guest->stalled = guest->pongs = true;
        slow_link link = {GUESTS[i].kilobits * 125, .acknowledges = GUESTS[i].acknowledges};
        uint32_t most_behind = 0;
        unsigned with_nearest = 0;
        for (int state = 0; state < SETTLING + SECONDS * RATE; state++) {
            if (state == SETTLING) {
                ck_assert_uint_le(most_behind, 2UL * RATE); // Behind the news of everyone.
                guest->bytes = guest->states = most_behind = with_nearest = 0;
            }
            mill(server);
            carry(server, &link);
            most_behind = seq - seen->seq > most_behind ? seq - seen->seq : most_behind;
            with_nearest += seen->listed[neighbour(server, 0)];
        }
        ck_assert_uint_le(most_behind, RATE * 3 / 10);
        ck_assert_double_ge((double)guest->states / SECONDS, GUESTS[i].least_states);
        ck_assert_double_ge((double)guest->bytes / SECONDS, 0.75 * link.rate);
        ck_assert(GUESTS[i].role == ROLE_SPECTATOR || with_nearest >= SECONDS * RATE * 2 / 3);
        buffer_free(&link.waiting);
        guest->stalled = guest->pongs = false;
        guest->skims = true;
        disperse(server);
    }
}

TEST_CASE(large_rooms,
          in_a_full_room_everyone_hears_of_everyone_each_second_for_a_neighbourhoods_work,
          news_of_joins_to_a_crowd_waits_for_the_next_write,
          a_search_of_the_tree_finds_just_who_is_within_its_radius,
          a_slow_link_gets_less_and_stays_fresh)
