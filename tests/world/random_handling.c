// A user who does anything at all among trays, drawers and loose things, where no story could think
// of every case. The checks of play.h run at every step.
#include <stdlib.h>

#include "tests/audit/shapes.h"
#include "tests/support/suite.h"
#include "tests/world/fixtures/props.h"

// $HOLDFAST_RUMMAGES changes the count.
enum { USUAL_RUMMAGES = 3, FIRST_SEED = 129 };

// A small closed room with a thin shelf over a bench, a laden tray and a laden drawer.
static scene_builder crowded_bench(random_source *random) {
    scene_builder builder = builder_empty();
    mesh_box(&builder.statics, (vec3){-0.9F, 0, -1}, (vec3){0.9F, 2.2F, 0.6F});
    mesh_sheet(&builder.statics, (vec3){-0.9F, TABLE_TOP, -1}, (vec3){1.1F, 0, 0},
               (vec3){0, 0, 0.7F}, 1);
    mesh_sheet(&builder.statics, (vec3){-0.9F, 1.25F, -1}, (vec3){1.8F, 0, 0}, (vec3){0, 0, 0.3F},
               1);
    vec3 bottoms[2] = {{-0.2F, TABLE_TOP, -0.5F}, {0.5F, TABLE_TOP, -0.8F}};
    for (int i = 0; i < 2; i++)
        shapes_bin(builder_object(&builder, vec_raise(bottoms[i], 0.001F)), 0, 0.15F,
                   i ? 0.08F : 0.02F);
    props_joint(&builder, JOINT_SLIDER, (vec3){0, 0, 1}, 0, 0.35);
    for (int i = 0; i < 6; i++) {
        vec3 size = vec_add((vec3){0.045F, 0.045F, 0.045F}, random_point(random, 0.035F));
        vec3 base = vec_add(bottoms[i % 2], (vec3){0.045F * (float)(i - i % 2 - 2), 0.001F, 0});
        props_box(&builder, base, size);
        builder.objects[builder.object_count - 1].push = i < 4;
    }
    return builder;
}

static void rummage(play *play, test_hand *moved) {
    random_source *random = &play->random;
    uint32_t target = 1 + random_bits(random) % (random_bits(random) % 2 ? 2 : 8);
    vec3 offset = target <= 2 ? (vec3){0, 0.06F, 0.2F} : (vec3){0, 0.1F, 0.04F};
    *moved = (test_hand){.tracked = true,
                         .controller = true,
                         .wrist = {vec_add(props_position(play, target), offset), QUAT_IDENTITY}};
    play_reach(play, moved, moved->wrist.position, 1, 0.1F);
    for (int move = 0; move < 3; move++) {
        vec3 to = vec_add((vec3){0, 1.05F, -0.55F}, random_point(random, 0.35F));
        vec3 axis = random_direction(random);
        float rate = random_between(random, 0, move ? 3 : 0.3F);
        for (int left = (int)(random_between(random, 0.1F, 0.6F) / play->dt); left > 0; left--) {
            moved->wrist.rotation =
                quat_unit(quat_mul(quat_about(axis, rate * play->dt), moved->wrist.rotation));
            moved->wrist.position = vec_lerp(moved->wrist.position, to, 1 / (float)left);
            play_step(play);
            props_assert_apart(play);
        }
    }
    play_reach(play, moved, moved->wrist.position, 0, 0.05F);
    moved->tracked = false;
    play_step(play);
}

START_TEST(nothing_is_lost_cut_or_left_in_the_air_however_things_are_handled) {
    int grabs = 0;
    const char *given = getenv("HOLDFAST_RUMMAGES");
    int count = given ? (int)strtol(given, NULL, 10) : USUAL_RUMMAGES;
    for (int seed = FIRST_SEED; seed < FIRST_SEED + count; seed++) {
        random_source random = {seed};
        play *play = props_start(crowded_bench(&random), seed);
        for (int turn = 0; turn < 6; turn++)
            rummage(play, &play->users->hands[turn % 2]);
        props_settle(play);
        ck_assert_int_eq(play_count(play, EVENT_RESPAWN, REASON_NONE), 0);
        for (uint32_t id = 1; id <= 8; id++)
            ck_assert_msg(id == 2 || props_is_borne(play, id), "object %u hangs, seed %d", id,
                          seed);
        grabs += play_count(play, EVENT_GRAB, REASON_NONE);
        play_end(play);
    }
    ck_assert_int_ge(grabs / 3, count);
}

TEST_CASE(random_handling, nothing_is_lost_cut_or_left_in_the_air_however_things_are_handled)
