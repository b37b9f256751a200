// What animations that loop for ever cost a room's store and its recordings.
#include <math.h>
#include <stdio.h>

#include "tests/server/recording_fixture.h"
#include "tests/support/suite.h"
#include "world/commands.h"

#define TICK (1.0 / 60)
enum { KEYFRAMES = 25 };

static const save_time NOON = {1000, 1.7e9};

// Each fan turns once in about three seconds, and with `wobbles` also goes round in the air.
static catalog fans(int count, bool wobbles) {
    scene_builder builder = builder_with_floor();
    for (int i = 0; i < count; i++) {
        mesh_box(builder_object(&builder, (vec3){3 * (float)i, 3, -5}), (vec3){-0.5F, 0, -0.1F},
                 (vec3){0.5F, 0.02F, 0.1F});
        source_joint *joint = &builder.objects[i].joint;
        *joint =
            (source_joint){JOINT_ANIMATION, .keyframes = LIST_OF(source_keyframe), .loops = true};
        source_keyframe *keys = list_add(&joint->keyframes, KEYFRAMES);
        for (int key = 0; key < KEYFRAMES; key++) {
            double share = (double)key / (KEYFRAMES - 1);
            double half = M_PI * share;
            double sway = wobbles ? 0.3 * sin(2 * half) : 0;
            keys[key] = (source_keyframe){
                (3.07 + 0.13 * i) * share, {sway, sway / 2, -sway}, {0, sin(half), 0, cos(half)}};
        }
    }
    return fixture_catalog(builder);
}

static save_summary save_after(room_contents *contents, int ticks) {
    for (; ticks > 0; ticks--)
        world_step(contents->world, TICK);
    byte_buffer bytes = {0};
    save_summary summary = saved_room_write(contents, NOON, (save_kind){0}, &bytes);
    buffer_free(&bytes);
    return summary;
}

START_TEST(a_loop_is_not_worth_a_write_but_its_pause_is) {
    catalog scenes = fans(2, false);
    const served_scene *served = catalog_acquire(&scenes, "");
    room_contents contents = {served, .world = world_create(served->scene)};
    save_summary first = save_after(&contents, 15);
    for (int saves = 0; saves < 20; saves++) {
        save_summary later = save_after(&contents, 15);
        ck_assert(later.content_hash == first.content_hash && !later.touched);
        ck_assert(world_at_rest(contents.world));
    }
    ck_assert_int_eq(command_turn(contents.world, 2, 0.1), COMMAND_DONE);
    save_summary sent = save_after(&contents, 1);
    ck_assert(sent.content_hash != first.content_hash && sent.touched);
    ck_assert(!world_at_rest(contents.world));
    ck_assert(save_after(&contents, 1).content_hash != sent.content_hash);
    save_summary stopped = save_after(&contents, 300);
    ck_assert(save_after(&contents, 15).content_hash == stopped.content_hash);
    ck_assert(world_at_rest(contents.world));
    room_contents_free(&contents);
    catalog_free(&scenes);
}

static playing record_a_minute(int count, bool wobbles) {
    recording_fixture *fixture = recording_fixture_create(60, 30, 0);
    catalog_free(&fixture->server->scenes);
    fixture->server->scenes = fans(count, wobbles);
    fixture->instructor = fixture_join(fixture->server, RECORDING_FIXTURE_ROOM, NULL);
    recording_id id = recording_fixture_record(fixture);
    recording_fixture_run(fixture, 60);
    recording_fixture_command(fixture, (proto_command){.action = ACTION_RECORD});
    playing played = recording_fixture_play(fixture, id);
    printf("One still user, %d %s in a loop %4.2f MB an hour, %4.1f states a second\n", count,
           wobbles ? "wobbling" : "turning ", played.bytes / played.duration * 3600 / 1e6,
           (double)played.states / played.duration);
    recording_fixture_free(fixture);
    return played;
}

START_TEST(loops_stay_within_a_recordings_budget) {
    playing one = record_a_minute(1, false);
    ck_assert_double_le(one.bytes / one.duration, LIMIT_RECORDING_RATE / 4.0);
    ck_assert_double_le(one.longest_gap, 0.07);
    playing many = record_a_minute(BUILDER_MAX_OBJECTS, true);
    ck_assert_double_le(many.bytes / many.duration, 8e6 / 3600);
    ck_assert_double_le(many.longest_gap, 0.52);
}

TEST_CASE(machines, a_loop_is_not_worth_a_write_but_its_pause_is,
          loops_stay_within_a_recordings_budget)
