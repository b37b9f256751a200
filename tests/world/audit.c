// The audit itself: it finds what is wrong when the scene that is walked is not the one that was
// authored, and nothing in a scene made to be awkward.
#include "tests/audit/audit.h"
#include "tests/audit/lead.h"
#include "tests/audit/leave.h"
#include "tests/audit/paths.h"
#include "tests/audit/way_back.h"
#include "tests/support/suite.h"
#include "tests/world/fixtures/stories.h"

static audit_scene open_sketch(scene_builder builder) {
    scene_description description = builder_describe(&builder);
    audit_scene audited;
    failure error;
    ck_assert_msg(audit_scene_open(&audited, &description, &error), "%s", error.message);
    builder_free(&builder);
    return audited;
}

// Walks one scene builder for two seconds and judges it by another, as if the solver had got it
// wrong.
static audit_result misjudge(scene_builder walked, scene_builder authored, user_input input) {
    audit_scene solver = open_sketch(walked);
    audit_scene audited = open_sketch(authored);
    audited.baked = solver.baked;
    audit_result result = {0};
    checked_walker walker;
    checked_walker_start(&walker, &audited, (vec3){0, 0, 0}, 0, &result);
    input.dt = 0.1F;
    input.head.rotation = QUAT_IDENTITY;
    for (int i = 0; i < 20; i++)
        checked_walker_step(&walker, &input);
    audit_scene_close(&solver);
    audit_scene_close(&audited);
    return result;
}

static scene_builder with_speck(vec3 at) {
    scene_builder builder = builder_with_floor();
    mesh_sheet(&builder.statics, at, (vec3){0.001F, 0, 0}, (vec3){0, 0.001F, 0}, 1);
    return builder;
}

START_TEST(the_audit_sees_a_speck_that_a_runner_grazes_between_two_steps) {
    const user_input run = {.head.position.y = 1.6F, .move_z = -5};
    audit_result grazed =
        misjudge(builder_with_floor(), with_speck((vec3){0.199F, 1, -1.06F}), run);
    ck_assert_uint_gt(grazed.faults[FAULT_CROSSING], 0);
    ck_assert_double_eq_tol(grazed.deepest, 0.001, 1e-6);
    audit_result missed =
        misjudge(builder_with_floor(), with_speck((vec3){0.201F, 1, -1.06F}), run);
    ck_assert_uint_eq(audit_result_fault_count(&missed), 0);
}

START_TEST(the_audit_sees_a_teleport_through_a_wall_sunken_feet_and_standing_on_air) {
    const user_input jump = {.head.position.y = 1.6F, .has_teleport = true, .teleport = {0, 0, -3}};
    audit_result result = misjudge(builder_with_floor(), story_wall(story_heading(0)), jump);
    ck_assert_uint_eq(result.faults[FAULT_CROSSING], 1);

    const user_input stand = {.head.position.y = 1.6F};
    scene_builder raised = builder_with_floor();
    mesh_box(&raised.statics, (vec3){-1, 0, -2}, (vec3){3, 0.1F, 1});
    ck_assert_uint_eq(misjudge(builder_with_floor(), raised, stand).faults[FAULT_CROSSING], 20);
    scene_builder elsewhere = builder_empty();
    mesh_box(&elsewhere.statics, (vec3){5, 0, 5}, (vec3){6, 1, 6});
    ck_assert_uint_eq(misjudge(builder_with_floor(), elsewhere, stand).faults[FAULT_RULE], 20);
}

START_TEST(the_audit_finds_the_one_way_out_of_a_pen_and_none_out_of_a_closed_one) {
    for (int open = 0; open < 2; open++) {
        // The gap is round a corner, and 3 cm wider than the body.
        scene_builder builder = builder_with_floor();
        mesh_box(&builder.statics, (vec3){-0.6F, 0, -0.6F}, (vec3){0.6F, 1, -0.5F});
        mesh_box(&builder.statics, (vec3){-0.6F, 0, 0.5F}, (vec3){0.6F, 1, 0.6F});
        mesh_box(&builder.statics, (vec3){-0.6F, 0, -0.5F}, (vec3){-0.5F, 1, 0.5F});
        mesh_box(&builder.statics, (vec3){0.5F, 0, open ? -0.07F : -0.11F}, (vec3){0.6F, 1, 0.5F});
        audit_scene audited = open_sketch(builder);
        rig rig;
        rig_cache cache = {0};
        rig_start(&rig, &cache, &(collision_world){.baked = audited.baked}, 0);
        ck_assert_int_eq(leave_on_foot(&rig, &(collision_world){.baked = audited.baked}), open);
        // The spawn is in the pen, so being put back there is no way out.
        ck_assert(open || !leave_by_lift(&rig, &(collision_world){.baked = audited.baked}));
        audit_scene_close(&audited);
    }
}

START_TEST(a_led_walker_who_stands_still_fails) {
    audit_scene audited = open_sketch(builder_with_floor());
    list spots = paths_survey(&audited, (vec3){0, 0, 0}, 3000);
    list route = paths_route(&spots, 0, paths_nearest(&spots, (vec3){0, 0, -2}));
    audit_scene walled = open_sketch(story_wall(story_heading(0)));
    for (int blocked = 0; blocked < 2; blocked++) {
        audit_result result = {0};
        lead_along(blocked ? &walled : &audited, &route, (lead_pace){1.4F, 0.02F}, 0, &result);
        ck_assert_uint_eq(result.faults[FAULT_ROUTE], blocked);
    }
    list_free(&route);
    list_free(&spots);
    audit_scene_close(&walled);
    audit_scene_close(&audited);
}

START_TEST(walkers_in_the_workshop_and_in_a_junkyard_cross_nothing_and_are_never_trapped) {
    scene_builder yard = builder_empty();
    mesh_sheet(&yard.statics, (vec3){-7, 0, -7}, (vec3){0, 0, 14}, (vec3){14, 0, 0}, 3);
    random_source random = {3};
    for (int i = 0; i < 150; i++) {
        vec3 at = vec_level(random_point(&random, 6));
        at.y = random_between(&random, 0, i % 2 ? 2 : 0.3F);
        vec3 side = random_point(&random, 1);
        if (vec_length(vec_level(at)) < 2)
            continue;
        if (i % 3)
            mesh_sheet(&yard.statics, at, side, random_point(&random, 1), 1);
        else
            mesh_box(&yard.statics, at, vec_add(at, side));
    }
    audit_scene places[2] = {open_sketch(yard)};
    failure error;
    ck_assert(audit_scene_load(&places[1], NULL, &error));
    for (audit_scene *audited = places; audited < places + 2; audited++) {
        audit_result result =
            audit_run(audited, (audit_plan){.moves = 20000, .seed = 1, .threads = 1});
        AUDIT_ASSERT_CLEAN(&result, audited);
        ck_assert_uint_eq(result.counts[COUNT_MOVES], 20000);
        ck_assert_uint_gt(result.counts[COUNT_MILLIMETRES], 500000);
        ck_assert_uint_gt(result.counts[COUNT_TELEPORTS], 20);
        ck_assert_uint_gt(result.counts[COUNT_ROUTE_MADE], 5000);
        audit_scene_close(audited);
    }
}

// A flight between two walls, up toward -Z, under a soffit that is sloped, stepped, or one beam.
static scene_builder stairs_under_a_soffit(random_source *random, int kind) {
    enum { STEPS = 5 };
    float rise = random_between(random, 0.12F, 0.3F);
    float going = random_between(random, 0.22F, 0.4F);
    float headroom = random_between(random, 1.2F, 2.1F);
    scene_builder builder = builder_with_floor();
    builder.spawn = (vec3){0, 0, 0.6F};
    mesh_box(&builder.statics, (vec3){-0.7F, 0, 1.2F}, (vec3){0.7F, 5, 1.3F});
    mesh_box(&builder.statics, (vec3){-0.7F, 0, -3.1F}, (vec3){0.7F, 5, -3});
    mesh_box(&builder.statics, (vec3){-0.7F, 0, -3}, (vec3){-0.6F, 5, 1.2F});
    mesh_box(&builder.statics, (vec3){0.6F, 0, -3}, (vec3){0.7F, 5, 1.2F});
    for (int step = 0; step < STEPS; step++) {
        vec3 nosing = {0.6F, rise * (float)(step + 1), -going * (float)step};
        mesh_box(&builder.statics, (vec3){-0.6F, 0, -3}, nosing);
        if (kind == 1 || (kind == 2 && step == 2))
            mesh_box(&builder.statics, (vec3){-0.6F, nosing.y + headroom, nosing.z - 0.1F},
                     vec_raise(nosing, headroom + 0.3F));
    }
    if (kind == 0)
        mesh_sheet(&builder.statics, (vec3){-0.6F, rise + headroom, 0}, (vec3){1.2F, 0, 0},
                   (vec3){0, STEPS * rise + random_between(random, -0.3F, 0.3F), -STEPS * going},
                   1);
    return builder;
}

START_TEST(whoever_walks_in_under_a_low_soffit_can_walk_out_without_ducking) {
    enum { FLIGHTS = 30 };
    random_source random = {18};
    audit_result result = {0};
    for (int flight = 0; flight < FLIGHTS; flight++) {
        audit_scene audited = open_sketch(stairs_under_a_soffit(&random, flight % 3));
        vec3 ends[2] = {{0, 0, 0.7F}, {0, 0, -2.6F}};
        for (ends[1].y = 1.5F; !body_find_ground(audited.baked, &ends[1], 0.3F);)
            ends[1].y -= 0.3F;
        for (uint64_t walk = 0; walk < 60; walk++)
            way_back_check(&audited, ends[walk % 2], &random, walk, &result);
        AUDIT_ASSERT_CLEAN(&result, &audited);
        audit_scene_close(&audited);
    }
    ck_assert_uint_gt(result.counts[COUNT_WAYS_BACK], 50UL * FLIGHTS);
}

TEST_CASE(audit, whoever_walks_in_under_a_low_soffit_can_walk_out_without_ducking,
          the_audit_sees_a_speck_that_a_runner_grazes_between_two_steps,
          the_audit_sees_a_teleport_through_a_wall_sunken_feet_and_standing_on_air,
          the_audit_finds_the_one_way_out_of_a_pen_and_none_out_of_a_closed_one,
          a_led_walker_who_stands_still_fails,
          walkers_in_the_workshop_and_in_a_junkyard_cross_nothing_and_are_never_trapped)
