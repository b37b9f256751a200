// Recordings that are cut, damaged or stopped by a limit, and rooms that stall.
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server/runtime/memory.h"
#include "tests/server/recording_fixture.h"
#include "tests/support/suite.h"

static bool is_on(const recording_fixture *fixture) {
    return *fixture->server->rooms.rooms->room->contents.recording.text;
}

static recording_id current(const recording_fixture *fixture) {
    return fixture->server->rooms.rooms->room->contents.recording;
}

// Six seconds in which things are dropped, in several chunks.
static recording_id record_some(recording_fixture *fixture) {
    recording_id id = recording_fixture_record(fixture);
    recording_fixture_run(fixture, 2.5);
    recording_fixture_command(fixture, (proto_command){.action = ACTION_SPAWN,
                                                       .like = "ball",
                                                       .position = {2, 0.1, 2},
                                                       .falls = true});
    recording_fixture_run(fixture, 2.5);
    recording_fixture_command(fixture, (proto_command){.action = ACTION_REMOVE, .object = 1});
    recording_fixture_run(fixture, 1);
    recording_fixture_command(fixture, (proto_command){.action = ACTION_RECORD});
    return id;
}

static size_t count_events(recording_fixture *fixture, recording_id id) {
    json_t *answer = recording_fixture_json(fixture, api_get_recorded_events, id);
    size_t count = json_array_size(json_object_get(answer, "events"));
    json_decref(answer);
    return count;
}

static double listed_duration(recording_fixture *fixture) {
    json_t *answer = recording_fixture_json(fixture, api_list_recordings, (recording_id){""});
    json_t *first = json_array_get(json_object_get(answer, "recordings"), 0);
    double duration = json_number_value(json_object_get(first, "duration"));
    json_decref(answer);
    return duration;
}

static int open_file(const recording_fixture *fixture, recording_id id) {
    int file = recording_dir_open(fixture->folder, RECORDING_FIXTURE_ROOM, id, O_RDWR);
    ck_assert_int_ge(file, 0);
    return file;
}

START_TEST(a_file_that_is_cut_at_any_byte_plays_up_to_its_last_whole_block) {
    recording_fixture *fixture = recording_fixture_create(60, 30, 1);
    recording_id id = record_some(fixture);
    playing whole = recording_fixture_play(fixture, id);
    ck_assert_uint_ge(whole.chunks, 2);
    ck_assert_double_eq_tol(whole.duration, 6, 0.01);
    int file = open_file(fixture, id);
    playing longer = whole;
    size_t losses = 0;
    for (off_t size = (off_t)whole.bytes - 1; size >= 0; size--) {
        ck_assert_int_eq(ftruncate(file, size), 0);
        playing cut = recording_fixture_play(fixture, id);
        ck_assert_str_ne(cut.status, "ended");
        ck_assert_double_eq_tol(cut.last_time, cut.duration, 0.05);
        ck_assert_double_eq(listed_duration(fixture), cut.duration);
        ck_assert_uint_le(cut.states, longer.states);
        ck_assert_double_ge(cut.duration, longer.duration - 1.06);
        ck_assert_uint_eq(count_events(fixture, id), cut.events);
        losses += cut.states < longer.states;
        longer = cut;
    }
    ck_assert_uint_ge(losses, 6);
    close(file);
    recording_fixture_free(fixture);
}

START_TEST(so_does_one_that_ends_in_zeros_after_a_power_cut) {
    recording_fixture *fixture = recording_fixture_create(60, 30, 1);
    recording_id id = record_some(fixture);
    off_t size = (off_t)recording_fixture_play(fixture, id).bytes;
    int file = open_file(fixture, id);
    for (off_t kept = size - 5; kept > BLOCK_FIRST_OFFSET; kept -= 37) {
        ck_assert_int_eq(ftruncate(file, kept), 0);
        playing cut = recording_fixture_play(fixture, id);
        ck_assert_int_eq(ftruncate(file, size), 0);
        playing padded = recording_fixture_play(fixture, id);
        // The last bytes of a block are zeros anyway.
        ck_assert_uint_ge(padded.states, cut.states);
        ck_assert_double_eq_tol(padded.last_time, padded.duration, 0.05);
    }
    close(file);
    recording_fixture_free(fixture);
}

START_TEST(a_damaged_byte_is_never_played) {
    recording_fixture *fixture = recording_fixture_create(60, 30, 1);
    recording_id id = record_some(fixture);
    playing whole = recording_fixture_play(fixture, id);
    int file = open_file(fixture, id);
    size_t played_on = 0;
    for (off_t at = BLOCK_FIRST_OFFSET; at < (off_t)whole.bytes; at += 11) {
        uint8_t byte;
        ck_assert_int_eq(pread(file, &byte, 1, at), 1);
        ck_assert_int_eq(pwrite(file, &(uint8_t){byte ^ 0x10}, 1, at), 1);
        playing damaged =
            recording_fixture_play(fixture, id); // It aborts on a state that does not decode.
        ck_assert_uint_le(count_events(fixture, id), whole.events);
        played_on += damaged.states < whole.states && damaged.last_time == whole.last_time;
        ck_assert_int_eq(pwrite(file, &byte, 1, at), 1);
    }
    ck_assert_uint_gt(played_on, 0);
    size_t chunks = 0;
    for (uint64_t offset = 0; offset < (uint64_t)whole.bytes + 2; offset++) {
        byte_buffer body;
        chunks += recording_fixture_ask(fixture, api_get_recording_chunk,
                                        (api_path){.recording = id, .offset = offset},
                                        &body) != ERROR_UNKNOWN_CHUNK;
        buffer_free(&body);
    }
    ck_assert_uint_eq(chunks, whole.chunks);
    close(file);
    recording_fixture_free(fixture);
}

START_TEST(each_limit_ends_the_file_within_it_and_says_which) {
    enum { LIMIT = 80000 };
    for (int of_folder = 0; of_folder <= 1; of_folder++) {
        recording_fixture *fixture = recording_fixture_create(20, 1, 1);
        *(of_folder ? &fixture->recordings.most_bytes : &fixture->recordings.most_file_bytes) =
            LIMIT;
        recording_id id = recording_fixture_record(fixture);
        for (int second = 0; second < 3600 && is_on(fixture); second++)
            recording_fixture_run(fixture, 1);
        playing played = recording_fixture_play(fixture, id);
        ck_assert_str_eq(played.reason, of_folder ? "recordings_full" : "size_limit");
        ck_assert(played.bytes > LIMIT - 500 && played.bytes <= LIMIT);
        ck_assert_double_eq(played.last_time, played.duration);
        recording_fixture_command(fixture, (proto_command){.action = ACTION_RECORD, .on = true});
        ck_assert_str_eq(fixture->instructor->error, of_folder ? "recordings_full" : "");
        recording_fixture_free(fixture);
    }
}

START_TEST(a_disk_that_stalls_is_waited_for_until_too_much_is_queued) {
    recording_fixture *fixture = recording_fixture_create(60, 30, 1);
    recording_id id = recording_fixture_record(fixture);
    fixture->stalled = true;
    recording_fixture_run(fixture, 30);
    ck_assert(is_on(fixture));
    size_t others = LIMIT_UNWRITTEN_RECORDING_BYTES - fixture->recordings.queued;
    fixture->recordings.queued += others;
    recording_fixture_run(fixture, 2);
    ck_assert(!is_on(fixture));
    ck_assert_uint_lt(fixture->recordings.queued, LIMIT_UNWRITTEN_RECORDING_BYTES + 1000);
    fixture->recordings.queued -= others;
    fixture->stalled = false;
    recording_fixture_run(fixture, 0);
    playing played = recording_fixture_play(fixture, id);
    ck_assert_str_eq(played.reason, "disk_slow");
    ck_assert(played.last_time == played.duration && played.duration > 28.9);
    recording_fixture_free(fixture);
}

START_TEST(a_pause_is_a_gap_and_a_day_goes_on_in_a_new_file) {
    recording_fixture *fixture = recording_fixture_create(60, 30, 1);
    recording_id first = recording_fixture_record(fixture);
    recording_fixture_run(fixture, 2);
    fixture->server->now += 100;
    recording_fixture_run(fixture, 3);
    playing played = recording_fixture_play(fixture, first);
    ck_assert_double_eq_tol(played.longest_gap, 100, 0.1);
    ck_assert_uint_le(played.states, 5 * 20 + 2);

    fixture->server->now += TIME_MOST_RECORDING;
    recording_fixture_run(fixture, 3);
    ck_assert_str_eq(recording_fixture_play(fixture, first).reason, "continued");
    ck_assert(recording_id_related(first, current(fixture)));
    ck_assert_double_eq_tol(recording_fixture_play(fixture, current(fixture)).duration, 2.5, 0.6);
    recording_fixture_free(fixture);
}

// The room's record is saved up to a second after its recording has begun.
START_TEST(a_room_that_was_saved_as_waiting_does_not_write_over_its_file) {
    recording_fixture *fixture = recording_fixture_create(60, 30, 1);
    recording_id first = record_some(fixture);
    playing before = recording_fixture_play(fixture, first);
    room_contents *contents = &fixture->server->rooms.rooms->room->contents;
    contents->recording = first;
    contents->recording_waits = true;
    fixture_join(fixture->server, RECORDING_FIXTURE_ROOM, NULL);
    recording_fixture_run(fixture, 3);
    ck_assert_double_eq(recording_fixture_play(fixture, first).bytes, before.bytes);
    ck_assert(is_on(fixture) && strcmp(current(fixture).text, first.text) > 0);
    ck_assert_uint_gt(recording_fixture_play(fixture, current(fixture)).states, 30);
    recording_fixture_free(fixture);
}

START_TEST(a_long_one_is_answered_in_parts) {
    recording_fixture *fixture = recording_fixture_create(2, 1, 1);
    recording_id id = recording_fixture_record(fixture);
    for (int i = 0; i < 5000; i++) {
        recording_fixture_command(
            fixture, (proto_command){.action = ACTION_LOCK, .object = 1, .locked = i % 2 == 0});
        recording_fixture_run(fixture, 0.5);
    }
    recording_fixture_command(fixture, (proto_command){.action = ACTION_RECORD});
    playing played = recording_fixture_play(fixture, id);
    ck_assert_double_eq_tol(played.last_time, 2500, 0.1);
    ck_assert_uint_ge(played.events, 5002);
    ck_assert_uint_eq(count_events(fixture, id), played.events);
    recording_fixture_free(fixture);
}

TEST_CASE(recording, a_file_that_is_cut_at_any_byte_plays_up_to_its_last_whole_block,
          so_does_one_that_ends_in_zeros_after_a_power_cut, a_damaged_byte_is_never_played,
          each_limit_ends_the_file_within_it_and_says_which,
          a_disk_that_stalls_is_waited_for_until_too_much_is_queued,
          a_pause_is_a_gap_and_a_day_goes_on_in_a_new_file,
          a_room_that_was_saved_as_waiting_does_not_write_over_its_file,
          a_long_one_is_answered_in_parts)
