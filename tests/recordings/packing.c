// Recorded hands from one packed client to another, through the server: the bytes, and the error.
// The same in a recording of the room, with what that costs the server.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "server/room/room_internal.h"
#include "tests/audit/throw_harness.h"
#include "tests/grasps/recording.h"
#include "tests/server/recording_fixture.h"
#include "tests/support/suite.h"
#include "world/commands.h"

enum { MOST_USERS = 32, LEAD_IN = 37 }; // Each user is so many inputs further into the recording.

static hand_input sent[MOST_USERS + 1][HAND_SIDES];
static vec3 origins[MOST_USERS + 1];
static double worst;

// The first user to join reads first, so every rig is known by the time that the last one reads.
static void compare(const test_client *reader, const proto_state *state) {
    if (state->has_body) {
        origins[reader->id] = (vec3){(float)state->rig.origin[0], (float)state->rig.origin[1],
                                     (float)state->rig.origin[2]};
        return;
    }
    for (const proto_avatar *user = state->users; user < state->users + state->user_count; user++) {
        for (int side = 0; side < HAND_SIDES; side++) {
            const hand_input *tracked = &sent[user->id][side];
            if (reader->states <= 2 && user->hands[side].detail == DETAIL_WRIST)
                continue; // Their keyframes do not all fit in the first state.
            if (user->hands[side].detail != (tracked->source ? DETAIL_JOINTS : DETAIL_UNTRACKED))
                ck_abort_msg("a hand of user %u is not in full detail", user->id);
            for (size_t joint = 0; tracked->source && joint < HAND_JOINTS; joint++) {
                const double *got = &user->hands[side].joints[3 * joint];
                vec3 wanted = vec_add(origins[user->id], tracked->joints[joint]);
                worst =
                    fmax(worst,
                         vec_distance(wanted, (vec3){(float)got[0], (float)got[1], (float)got[2]}));
            }
        }
    }
}

// Plays the recording there and back, so that there is no cut.
static const recorded_frame *frame_at(const list *frames, double time) {
    const recorded_frame *all = frames->items;
    double length = all[frames->count - 1].time;
    time = fabs(remainder(time, 2 * length));
    size_t index = 0;
    while (index + 1 < frames->count && all[index + 1].time <= time)
        index++;
    return &all[index];
}

static void send_frame(server_fixture *server, test_client *from, const recorded_frame *frame,
                       uint32_t seq) {
    // A desktop sensor has no head, and is put in front of the chest.
    bool has_head = frame->head.y > 0;
    client_message message = {.kind = CLIENT_INPUT,
                              .input = {.seq = seq, .dt = 1.0F / 60, .has_yaw = true}};
    message.input.head =
        has_head ? (pose){frame->head, frame->head_turn} : (pose){{0, 1.6F, 0}, QUAT_IDENTITY};
    for (int side = 0; side < HAND_SIDES; side++) {
        hand_input *tracked = &message.input.hands[side];
        *tracked = frame->hands[side];
        for (int joint = 0; !has_head && joint < HAND_JOINTS; joint++)
            tracked->joints[joint] = vec_add(tracked->joints[joint], (vec3){0, 1.1F, -0.3F});
        sent[from->id][side] = *tracked;
    }
    fixture_post(server, from, &message);
}

static list read_frames(const char *name) {
    list frames;
    failure error;
    ck_assert_msg(recording_read(getenv("HOLDFAST_TEST_DATA"), name, &frames, &error), "%s",
                  error.message);
    return frames;
}

// A crowd arrives spread out, and some of its hands would be stopped by the furniture.
static void gather_on_spawns(room *room, uint32_t users) {
    const baked_scene *baked = room->contents.served->scene->baked;
    for (uint32_t i = 0; i < users; i++) {
        vec3 at = baked_spawn(baked, i).feet;
        double feet[3] = {baked->origin[0] + at.x, baked->origin[1] + at.y,
                          baked->origin[2] + at.z};
        ck_assert(command_move_user(room->contents.world, i + 1, feet, NULL) == COMMAND_DONE);
    }
}

// Returns the bytes for each avatar in each state: all that is written to the last user's socket,
// or with one user to a spectator's, over what that is told of.
static double relay(const char *name, uint32_t users) {
    list frames = read_frames(name);
    server_fixture *server = fixture_create(60, 30);
    server->speaks = CODEC_PACKED;
    server->listen = compare;
    for (uint32_t i = 0; i < users; i++)
        fixture_join(server, "hall", NULL);
    if (users > 1)
        gather_on_spawns(server->rooms.rooms[0].room, users);
    server->role = ROLE_SPECTATOR;
    test_client *spectator = fixture_join(server, "hall", NULL);
    test_client *measured = users > 1 ? server->clients[users - 1] : spectator;
    measured->bytes = 0;
    uint32_t inputs = (uint32_t)(60 * ((recorded_frame *)frames.items)[frames.count - 1].time);
    for (uint32_t seq = 1; seq <= inputs; seq++) {
        for (uint32_t i = 0; i < users; i++)
            send_frame(server, server->clients[i], frame_at(&frames, (seq + i * LEAD_IN) / 60.0),
                       seq);
        fixture_exchange(server);
        fixture_run(server, 1.0 / 60);
    }
    ck_assert_uint_ge(measured->states, inputs / 2);
    double bytes = (double)measured->bytes / (double)measured->states / users;
    printf("%-28s %2u in the room: %4.1f bytes an avatar, joints within %.2f mm\n", name, users,
           bytes, worst * 1000);
    ck_assert_double_le(worst, 0.003);
    worst = 0;
    fixture_free(server);
    list_free(&frames);
    return bytes;
}

// Adds the processor time of the tick, and of writing what it posted.
static void play_frame(recording_fixture *fixture, const list *frames, uint32_t seq,
                       double seconds[2]) {
    server_fixture *server = fixture->server;
    for (size_t i = 0; i < server->client_count; i++)
        send_frame(server, server->clients[i], frame_at(frames, (double)(seq + i * LEAD_IN) / 60),
                   seq);
    fixture_exchange(server);
    server->now += 1.0 / 60;
    double before = harness_clock();
    room_manager_tick(&server->rooms, server->now);
    double between = harness_clock();
    recording_fixture_run(fixture, 0);
    seconds[0] += between - before;
    seconds[1] += harness_clock() - between;
}

// Two rooms take turns with the same inputs, and only the second is recorded.
static void record(const char *name, uint32_t users) {
    enum { SECONDS = 120 };
    list frames = read_frames(name);
    recording_fixture *rooms[] = {recording_fixture_create(60, 30, users),
                                  recording_fixture_create(60, 30, users)};
    recording_id id = recording_fixture_record(rooms[1]);
    double seconds[2][2] = {{0}};
    for (uint32_t seq = 1; seq <= 60 * SECONDS; seq++)
        for (uint32_t turn = seq; turn < seq + 2; turn++)
            play_frame(rooms[(turn + seq / 6) % 2], &frames, seq, seconds[(turn + seq / 6) % 2]);
    recording_fixture_command(rooms[1], (proto_command){.action = ACTION_RECORD});
    playing played = recording_fixture_play(rooms[1], id);
    double megabytes = played.bytes / 1e6 / users / (played.duration / 3600);
    double each = 1e6 / users / SECONDS;
    printf("%-28s %2u recorded: %4.2f MB a user-hour, %4.1f states a second; us a user-second: "
           "ticks %.0f, from %.0f; writing %.0f\n",
           name, users, megabytes, (double)played.states / played.duration, seconds[1][0] * each,
           seconds[0][0] * each, (seconds[1][1] - seconds[0][1]) * each);
    ck_assert_double_le(megabytes, 8);
    ck_assert_double_le(played.longest_gap, 0.06);
    recording_fixture_free(rooms[0]);
    recording_fixture_free(rooms[1]);
    list_free(&frames);
}

START_TEST(they_are_recorded_at_the_full_rate_within_8_mb_an_hour) {
    record("quest_iwer_capture", 1);
    record("quest_iwer_capture", MOST_USERS);
    record("leap_three-claps", 1);
}

START_TEST(a_headset_recording_takes_at_most_48_bytes_an_avatar) {
    ck_assert_double_le(relay("quest_iwer_capture", 1), 48);
    ck_assert_double_le(relay("quest_iwer_capture", MOST_USERS), 48);
}

START_TEST(the_other_recordings_arrive_within_3_mm_too) {
    static const char *const NAMES[] = {"leap_grab",
                                        "leap_pinch",
                                        "leap_pinch-57fps",
                                        "leap_three-claps",
                                        "leap_wave",
                                        "leap_rollAndPitchWithEntry",
                                        "leap_finger-tap-54fps"};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++)
        relay(NAMES[i], 1);
}

TEST_CASE(packing, a_headset_recording_takes_at_most_48_bytes_an_avatar,
          the_other_recordings_arrive_within_3_mm_too,
          they_are_recorded_at_the_full_rate_within_8_mb_an_hour)
