// Two users and an instructor do anything at all to heaps of things.
#include "tests/audit/shapes.h"
#include "tests/support/suite.h"
#include "tests/world/fixtures/session.h"

// $HOLDFAST_HEAPS changes the count, and $HOLDFAST_HEAP_SEED the first.
enum { USUAL_SEEDS = 8, TURNS = 60, MOST_OBJECTS = 20 };

// A closed room. On its table are a stack, a tray with a cup in it, a ball, a drawer and a hatch.
static scene_builder bench(void) {
    scene_builder builder = builder_empty();
    mesh_box(&builder.statics, (vec3){-1.5F, 0, -1.1F}, (vec3){1.5F, 2.5F, 1.5F});
    mesh_sheet(&builder.statics, (vec3){-0.8F, TABLE_TOP, -1.1F}, (vec3){1.6F, 0, 0},
               (vec3){0, 0, 0.8F}, 1);
    props_box(&builder, HEAP, (vec3){0.12F, 0.05F, 0.1F});
    props_box(&builder, vec_raise(HEAP, 0.05F), (vec3){0.06F, 0.06F, 0.06F});
    props_box(&builder, vec_raise(HEAP, 0.11F), (vec3){0.02F, 0.02F, 0.02F});
    shapes_bin(builder_object(&builder, vec_add(HEAP, (vec3){-0.25F, 0.001F, 0})), 0, 0.12F, 0.02F);
    mesh_cylinder(builder_object(&builder, vec_add(HEAP, (vec3){-0.25F, 0.001F, 0})),
                  (vec3){0, 0, 0}, 0.04F, 0.09F, 8, false);
    shapes_ball(builder_object(&builder, vec_add(HEAP, (vec3){0, 0.03F, -0.2F})), 0.03F);
    for (size_t i = 0; i < builder.object_count; i++)
        builder.objects[i].push = i % 2;
    shapes_bin(builder_object(&builder, vec_add(HEAP, (vec3){0.3F, 0.01F, -0.1F})), 0, 0.12F,
               0.05F);
    props_joint(&builder, JOINT_SLIDER, (vec3){-1, 0, 0}, -0.2, 0.3);
    mesh_box(builder_object(&builder, vec_add(HEAP, (vec3){0, 0.25F, -0.4F})), (vec3){-0.15F, 0, 0},
             (vec3){0.15F, 0.01F, 0.25F});
    props_joint(&builder, JOINT_HINGE, (vec3){1, 0, 0}, -80, 40);
    builder.sockets[builder.socket_count].position = vec_add(HEAP, (vec3){0.1F, 0.15F, 0.1F});
    builder.sockets[builder.socket_count++].radius = 0.05F;
    builder.zones[builder.zone_count].position = HEAP;
    builder.zones[builder.zone_count++].size = (vec3){0.3F, 0.3F, 0.3F};
    return builder;
}

static const deed DEEDS[] = {DEED(spawn, 14),
                             DEED(move, 10),
                             DEED(take_out, 4),
                             DEED(turn, 4),
                             DEED(lock, 5),
                             DEED(reset, 1),
                             DEED(grasp_any, 12),
                             DEED(carry, 10),
                             DEED(throw_away, 6),
                             DEED(drop_on_palm, 5),
                             DEED(teleport, 2),
                             DEED(fall_silent, 2),
                             DEED(leave_and_join, 2),
                             DEED(save_and_restore, 5),
                             DEED(sweep, 5),
                             DEED(let_time_pass, 13),
                             {0}};

START_TEST(no_mix_of_commands_grasps_throws_and_restarts_breaks_the_world) {
    int first = session_setting("HOLDFAST_HEAP_SEED", 0);
    int count = session_setting("HOLDFAST_HEAPS", USUAL_SEEDS);
    int grabs = 0;
    for (int seed = first; seed < first + count; seed++) {
        session run = {
            .play = props_start(bench(), seed), .seed = seed, .most_objects = MOST_OBJECTS};
        if (seed % 4) // One who is alone is also checked against their prediction.
            play_join(run.play);
        session_play(&run, DEEDS, TURNS);
        grabs += run.events[EVENT_GRAB];
    }
    ck_assert_int_ge(grabs, count / 2);
}

TEST_CASE(heaps, no_mix_of_commands_grasps_throws_and_restarts_breaks_the_world)
