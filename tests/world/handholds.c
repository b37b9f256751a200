// Climbing hand over hand, with controllers and with bare hands.
#include <math.h>

#include "tests/support/suite.h"
#include "tests/world/fixtures/ladders.h"
#include "world/commands.h"
#include "world/migration.h"

// A user whose hands are given in tracking space, as a device has them, so that they move with the
// rig.
typedef struct {
    play *play;
    test_user *user;
    test_hand hands[HAND_SIDES]; // A bare hand's place is the middle of its grip too.
} climber;

// The fingers point up, and the palm faces the ladder.
#define UPRIGHT quat_about((vec3){1, 0, 0}, VEC_PI / 2)

static void step(climber *who) {
    pose rig = {who->user->rig.origin, quat_about((vec3){0, 1, 0}, who->user->rig.yaw)};
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        test_hand *hand = &who->user->hands[side];
        *hand = who->hands[side];
        hand->wrist = pose_compose(rig, hand->wrist);
        if (!hand->controller)
            hand->wrist.position = vec_sub(
                hand->wrist.position, quat_rotate(hand->wrist.rotation, skeleton_hollow(side)));
    }
    vec3 from = who->user->seen.feet;
    bool climbed = who->user->rig.climbing;
    play_step(who->play);
    if (climbed && who->user->rig.climbing)
        ck_assert_float_le(vec_distance(from, who->user->seen.feet),
                           who->play->builder.walk.speed * who->play->dt + 1e-4F);
}

static void move(climber *who, hand_side side, vec3 by, float curl, float seconds) {
    test_hand *hand = &who->hands[side];
    int steps = (int)fmaxf(roundf(seconds / who->play->dt), 1);
    for (int left = steps; left > 0; left--) {
        hand->wrist.position = vec_mad(hand->wrist.position, by, 1 / (float)steps);
        for (int finger = 0; finger < HAND_FINGERS; finger++)
            hand->curl[finger] += (curl - hand->curl[finger]) / (float)left;
        step(who);
    }
}

static void curl(climber *who, hand_side side, float curl) {
    move(who, side, (vec3){0, 0, 0}, curl, 0.2F);
}

static void pause_for(climber *who, float seconds) {
    move(who, HAND_LEFT, (vec3){0, 0, 0}, who->hands[HAND_LEFT].curl[FINGER_INDEX], seconds);
}

// Brings an open hand to the rung at this height, from before it.
static void reach_for(climber *who, hand_side side, float height) {
    vec3 rung = {side == HAND_LEFT ? -0.1F : 0.1F, height - 0.015F, LADDER_Z + 0.01F};
    vec3 at = vec_add(who->user->rig.origin, who->hands[side].wrist.position);
    move(who, side, (vec3){0, 0, 0.1F}, 0, 0.1F);
    move(who, side, vec_sub(rung, at), 0, 0.3F);
    move(who, side, (vec3){0, 0, -0.1F}, 0, 0.15F);
}

static void take(climber *who, hand_side side, float height) {
    reach_for(who, side, height);
    curl(who, side, 0.9F);
}

static void pull(climber *who, hand_side side, float down, float seconds) {
    move(who, side, (vec3){0, -down, 0}, who->hands[side].curl[FINGER_INDEX], seconds);
}

static climber start(scene_builder builder, bool controllers, float noise) {
    if (builder.spawn.y == 0)
        builder.spawn.z = -0.6F;
    climber who = {.play = play_start(builder)};
    who.user = play_join(who.play);
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        who.hands[side] = (test_hand){true,
                                      controllers,
                                      {{side == HAND_LEFT ? -0.1F : 0.1F, 1.2F, -0.2F},
                                       controllers ? QUAT_IDENTITY : UPRIGHT},
                                      .noise = noise};
    pause_for(&who, 0.3F);
    return who;
}

static float height_of(const climber *who) {
    return who->user->seen.feet.y;
}

START_TEST(hand_over_hand_goes_up_with_no_jump_and_letting_go_at_the_top_lands_there) {
    for (int run = 0; run < 3 * LADDER_KINDS; run++) {
        ladder_kind kind = (ladder_kind)(run / 3);
        if (kind == LADDER_LEANING) // It has a story of its own.
            continue;
        climber who = start(ladder_scene(kind), run % 3 == 0, run % 3 == 2 ? 0.002F : 0);
        for (int stroke = 0; stroke < 4; stroke++) {
            hand_side side = stroke % 2 ? HAND_LEFT : HAND_RIGHT;
            float before = height_of(&who);
            take(&who, side, fminf(1.8F + 0.6F * (float)stroke, 2.7F));
            ck_assert_msg(who.user->rig.climbing, "run %d takes no hold in stroke %d", run, stroke);
            curl(&who, !side, 0);
            ck_assert_msg(fabsf(height_of(&who) - before) < 0.004F, "run %d jumps in stroke %d",
                          run, stroke);
            vec3 wrist = who.user->seen.hands[side].joints[0];
            float down = stroke < 3 ? 0.6F : 0.2F;
            pull(&who, side, down, 0.5F);
            ck_assert_msg(fabsf(height_of(&who) - before - down) < 0.006F, "run %d rises by %.3f",
                          run, height_of(&who) - before);
            ck_assert_float_lt(vec_distance(who.user->seen.hands[side].joints[0], wrist), 0.002F);
        }
        curl(&who, HAND_LEFT, 0);
        pause_for(&who, 3.5F);
        ck_assert_msg(stands_at(who.user, LADDER_TOP), "run %d ends %.2f m up", run,
                      height_of(&who));
        play_end(who.play);
    }
}

START_TEST(letting_go_with_both_falls_and_with_one_does_not) {
    for (int run = 0; run < 4; run++) {
        climber who = start(ladder_scene(LADDER_RUNGS), run % 2, 0);
        take(&who, HAND_LEFT, 1.8F);
        take(&who, HAND_RIGHT, 1.8F);
        for (int i = 0; i < 40; i++) {
            who.hands[HAND_LEFT].wrist.position.y -= 0.02F;
            pull(&who, HAND_RIGHT, 0.02F, 0);
        }
        hand_side first = run / 2 ? HAND_LEFT : HAND_RIGHT;
        curl(&who, first, 0);
        pause_for(&who, 0.5F);
        ck_assert_float_eq_tol(height_of(&who), 0.8F, 0.004F);
        curl(&who, !first, 0);
        pause_for(&who, 0.6F);
        ck_assert(stands_at(who.user, 0));
        play_end(who.play);
    }
}

START_TEST(pulling_over_the_edge_brings_the_climber_onto_the_floor) {
    for (int run = 0; run < 4; run++) {
        climber who = start(ladder_scene(run / 2 ? LADDER_BOX : LADDER_RUNGS), run % 2, 0);
        for (int stroke = 0; stroke < 3; stroke++) {
            hand_side side = stroke % 2 ? HAND_LEFT : HAND_RIGHT;
            take(&who, side, 1.8F + 0.6F * (float)stroke);
            curl(&who, !side, 0);
            pull(&who, side, stroke < 2 ? 0.6F : 0.8F, 0.4F);
        }
        move(&who, HAND_RIGHT, (vec3){0, 0, 0.45F}, 0.9F, 0.5F);
        pause_for(&who, 2);
        ck_assert_msg(stands_at(who.user, LADDER_TOP), "run %d", run);
        play_end(who.play);
    }
}

START_TEST(from_the_top_the_ladder_is_taken_and_gone_down) {
    for (int helped = 0; helped < 2; helped++) {
        scene_builder builder = ladder_scene(LADDER_WIDE_RAILS);
        builder.spawn = (vec3){0, LADDER_TOP, -1.45F};
        climber who = start(builder, true, 0);
        move(&who, HAND_RIGHT, (vec3){0.1F, -0.4F, 0.6F}, 0, 0.5F);
        curl(&who, HAND_RIGHT, 1);
        ck_assert(who.user->rig.climbing);
        // Out over the edge, and down; or just down.
        if (!helped)
            move(&who, HAND_RIGHT, (vec3){0, 0, -0.75F}, 1, 0.8F);
        pull(&who, HAND_RIGHT, -0.6F, 0.6F);
        pause_for(&who, 1.5F);
        ck_assert(who.user->rig.climbing);
        ck_assert_float_eq_tol(height_of(&who), LADDER_TOP - 0.6F, 0.01F);
        for (int stroke = 0; stroke < 4; stroke++) {
            hand_side side = stroke % 2 ? HAND_RIGHT : HAND_LEFT;
            take(&who, side, 3 - 0.6F * (float)stroke);
            curl(&who, !side, 0);
            pull(&who, side, -0.62F, 0.5F);
            ck_assert_float_eq_tol(height_of(&who), fmaxf(1.78F - 0.62F * (float)stroke, 0), 0.01F);
        }
        ck_assert(who.user->rig.grounded);
        play_end(who.play);
    }
}

START_TEST(noise_gaps_stray_frames_and_recentring_do_not_move_a_climber) {
    climber who = start(ladder_scene(LADDER_RUNGS), false, 0.002F);
    take(&who, HAND_RIGHT, 1.8F);
    pull(&who, HAND_RIGHT, 0.6F, 0.5F);
    pause_for(&who, 1);
    vec3 hanging = who.user->seen.feet;
    test_hand *hand = &who.hands[HAND_RIGHT];
    for (int i = 0; i < 300; i++) {
        hand->tracked = i < 50 || i > 90;
        hand->wrist.position.y += i == 70 ? -0.1F : i == 150 ? 0.5F : i == 151 ? -0.5F : 0;
        if (i == 200) {
            who.user->input.recenter = true;
            who.user->input.head.position.x += 0.05F;
            hand->wrist.position.x += 0.05F;
        }
        step(&who);
        ck_assert(who.user->rig.climbing);
        ck_assert_float_lt(vec_distance(who.user->seen.feet, hanging), 0.002F);
    }
    hand->tracked = false;
    pause_for(&who, 2);
    ck_assert(stands_at(who.user, 0));
    play_end(who.play);
}

START_TEST(a_yank_is_held_to_the_speed_limit_and_made_good) {
    scene_builder builder = ladder_scene(LADDER_RUNGS);
    builder.walk.speed = 1;
    climber who = start(builder, true, 0);
    take(&who, HAND_RIGHT, 1.8F);
    pull(&who, HAND_RIGHT, 0.9F, 0.15F);
    ck_assert_float_eq_tol(height_of(&who), 0.15F, 0.005F);
    pause_for(&who, 1);
    ck_assert_float_eq_tol(height_of(&who), 0.9F, 0.005F);
    play_end(who.play);
}

START_TEST(a_hand_that_hooks_a_rung_holds_and_an_open_one_does_not) {
    for (int hooked = 0; hooked < 2; hooked++) {
        climber who = start(ladder_scene(LADDER_RUNGS), false, 0);
        float shape = hooked ? 0.45F : 0.1F;
        curl(&who, HAND_RIGHT, shape);
        move(&who, HAND_RIGHT, (vec3){0, 0.68F, 0}, shape, 0.6F);
        move(&who, HAND_RIGHT, (vec3){0, 0, -0.21F}, shape, 0.5F);
        pause_for(&who, 0.5F);
        ck_assert(!who.user->rig.climbing);
        pull(&who, HAND_RIGHT, 0.6F, 1);
        ck_assert(hooked ? height_of(&who) > 0.4F : stands_at(who.user, 0));
        curl(&who, HAND_RIGHT, 0);
        pause_for(&who, 1);
        ck_assert(stands_at(who.user, 0));
        play_end(who.play);
    }
}

START_TEST(a_loose_object_in_reach_wins_over_the_ladder) {
    scene_builder builder = ladder_scene(LADDER_RUNGS);
    mesh_box(builder_object(&builder, (vec3){0.1F, 1.85F, -1.015F}),
             (vec3){-0.015F, -0.049F, -0.015F}, (vec3){0.015F, 0.05F, 0.015F});
    climber who = start(builder, true, 0);
    take(&who, HAND_RIGHT, 1.8F);
    ck_assert(who.user->seen.hands[HAND_RIGHT].holding == 1 && !who.user->rig.climbing);
    move(&who, HAND_RIGHT, (vec3){0, 0.03F, 0.2F}, 0.9F, 0.3F);
    take(&who, HAND_LEFT, 1.8F);
    pull(&who, HAND_LEFT, 0.6F, 0.5F);
    ck_assert_float_eq_tol(height_of(&who), 0.6F, 0.004F);
    ck_assert_float_gt(play_object(who.play, 1).pose.position.y, 2.4F);
    play_end(who.play);
}

START_TEST(hands_pull_nobody_through_a_ceiling_or_a_wall) {
    scene_builder builder = builder_with_floor();
    mesh_sheet(&builder.statics, (vec3){-3, 2.2F, -3}, (vec3){6, 0, 0}, (vec3){0, 0, 6}, 1);
    builder_part(&builder, 0, true);
    mesh_ladder(&builder.statics, 0.23F, 3, 3, 0);
    climber who = start(builder, true, 0);
    take(&who, HAND_RIGHT, 1.8F);
    for (int i = 0; i < 200; i++) {
        vec3 to = vec_add((vec3){0, 1.3F, 0}, random_point(&who.play->random, 0.6F));
        move(&who, HAND_RIGHT, vec_sub(to, who.hands[HAND_RIGHT].wrist.position), 1,
             i % 2 ? 0.15F : 0.3F);
        ck_assert_msg(height_of(&who) > -1e-4F && height_of(&who) < 0.5F, "the feet are at %.4f",
                      height_of(&who));
    }
    play_end(who.play);
}

START_TEST(a_hand_on_a_moving_wagon_takes_its_user_along_until_the_wagon_goes) {
    for (int controllers = 0; controllers < 2; controllers++) {
        scene_builder builder = builder_with_floor();
        mesh_ladder(builder_object(&builder, (vec3){0, 0, 0}), 0.23F, 3, 3, 0);
        builder.objects[0].climb = true;
        builder.objects[0].joint =
            (source_joint){JOINT_SLIDER, .axis = {1, 0, 0}, .max = 20, .speed = 3};
        climber who = start(builder, controllers, 0);
        take(&who, HAND_RIGHT, 1.8F);
        pull(&who, HAND_RIGHT, 0.3F, 0.3F);
        ck_assert_int_eq(who.play->event_count, 0);
        command_turn(who.play->world, 1, 20);
        pull(&who, HAND_RIGHT, 0.3F, 2);
        vec3 aboard = pose_unapply(play_object(who.play, 1).pose, who.user->seen.feet);
        ck_assert_float_gt(who.user->seen.feet.x, 4);
        ck_assert_float_lt(vec_distance(aboard, (vec3){0, 0.6F, -0.6F}), 0.005F);
        ck_assert_uint_eq(who.user->seen.ground, 1);

        who.play->objects_come_and_go = who.play->objects_may_overtake = true;
        command_remove(who.play->world, 1);
        pause_for(&who, 1);
        ck_assert(stands_at(who.user, 0));
        play_end(who.play);
    }
}

START_TEST(a_ladder_that_leans_is_climbed_by_pulling_along_it) {
    for (int controllers = 0; controllers < 2; controllers++) {
        climber who = start(ladder_scene(LADDER_LEANING), controllers, 0);
        move(&who, HAND_RIGHT, (vec3){0, 0.28F, -0.4F}, 0, 0.4F);
        move(&who, HAND_RIGHT, (vec3){0, 0, -0.34F}, 0, 0.4F);
        for (int stroke = 0; stroke < 4; stroke++) {
            hand_side side = stroke % 2 ? HAND_LEFT : HAND_RIGHT;
            vec3 along = {0, 0.6F, -0.6F * 0.364F};
            vec3 rung = vec_mad((vec3){side ? 0.1F : -0.1F, 1.185F, LADDER_Z - 0.43F}, along,
                                (float)stroke);
            vec3 at = vec_add(who.user->rig.origin, who.hands[side].wrist.position);
            move(&who, side, vec_add(vec_sub(rung, at), (vec3){0, 0, 0.2F}), 0, 0.5F);
            move(&who, side, (vec3){0, 0, -0.2F}, 0, 0.3F);
            curl(&who, side, 0.9F);
            curl(&who, !side, 0);
            move(&who, side, vec_scale(along, -1), 0.9F, 0.5F);
            ck_assert_float_eq_tol(height_of(&who), 0.6F * (float)(stroke + 1), 0.02F);
        }
        curl(&who, HAND_LEFT, 0);
        pause_for(&who, 2.5F);
        ck_assert(stands_at(who.user, LADDER_TOP));
        play_end(who.play);
    }
}

START_TEST(a_hand_keeps_its_hold_as_the_room_moves_between_servers) {
    climber who = start(ladder_scene(LADDER_RUNGS), false, 0);
    take(&who, HAND_RIGHT, 1.8F);
    pull(&who, HAND_RIGHT, 0.4F, 0.4F);
    play *play = who.play;
    user_id id = who.user->id;
    uint8_t grasp[MIGRATION_MOST_BYTES];
    size_t size = migration_write_grasp(play->world, id, grasp);
    world_free(play->world);
    play->world = world_restore(play->scene, &(saved_world){.last_id = id});
    ck_assert(world_rejoin(play->world, id, (join_options){0}, &(saved_stance){0}));
    ck_assert(migration_read_grasp(play->world, id, grasp, size));
    who.user->input.seq = 0;
    pull(&who, HAND_RIGHT, 0.3F, 0.4F);
    ck_assert_float_eq_tol(height_of(&who), 0.7F, 0.004F);
    play_end(play);
}

START_TEST(a_hand_keeps_its_hold_through_an_edit_that_leaves_the_ladder) {
    for (int run = 0; run < 4; run++) {
        climber who = start(ladder_scene(LADDER_RUNGS), run % 2, 0);
        take(&who, HAND_RIGHT, 1.8F);
        pull(&who, HAND_RIGHT, 0.4F, 0.4F);
        scene_builder edited = ladder_scene(LADDER_RUNGS);
        builder_part(&edited, 0, false);
        float far = run < 2 ? 10 : 600; // The second moves the scene's origin.
        mesh_box(&edited.statics, (vec3){far, 0, 0}, (vec3){far + 1, 1, 1});
        play_change_scene(who.play, edited);
        pull(&who, HAND_RIGHT, 0.3F, 0.4F);
        ck_assert_float_eq_tol(height_of(&who), 0.7F, 0.004F);

        play_change_scene(who.play, builder_with_floor());
        pause_for(&who, 1);
        ck_assert(stands_at(who.user, 0));
        play_end(who.play);
    }
}

static void flail(climber *who) {
    random_source *random = &who->play->random;
    user_input *input = &who->user->input;
    vec3 dice = random_point(random, 1);
    vec3 stick =
        vec_add(random_point(random, 2),
                vec_limit(vec_sub((vec3){0, 0, -1.3F}, vec_level(who->user->seen.feet)), 2));
    input->move_x = dice.x > -0.5F ? stick.x : 0;
    input->move_z = dice.x > -0.5F ? stick.z : 0;
    input->head.position = vec_add((vec3){0, 1.5F, 0}, random_point(random, 0.25F));
    who->play->dt = dice.y > 0.8F ? 0.1F : dice.y > 0 ? 1.0F / 90 : 1.0F / 40;
    hand_side side = dice.z > 0 ? HAND_LEFT : HAND_RIGHT;
    test_hand *hand = &who->hands[side];
    vec3 more = random_point(random, 1);
    hand->tracked = more.x > -0.8F;
    vec3 to = vec_add((vec3){0, 1.4F, -0.2F}, random_point(random, 0.5F));
    move(who, side, vec_sub(to, hand->wrist.position), more.y > 0 ? 1 : 0, 0.45F + 0.4F * more.z);
}

START_TEST(flailing_about_on_a_ladder_crosses_nothing_and_leaves_a_way_off) {
    int climbing = 0;
    for (int run = 0; run < 2 * LADDER_KINDS; run++) {
        climber who = start(ladder_scene((ladder_kind)(run / 2)), run % 2, 0.001F);
        who.play->random.state = (uint64_t)run;
        for (int i = 0; i < 60; i++) {
            flail(&who);
            climbing += who.user->rig.climbing;
            ck_assert_float_gt(height_of(&who), -0.001F);
        }
        who.hands[HAND_LEFT].tracked = who.hands[HAND_RIGHT].tracked = false;
        who.user->input.move_x = who.user->input.move_z = 0;
        pause_for(&who, 3);
        // They may be on either side of it.
        for (int i = 0; i < 100 && who.user->rig.climbing; i++) {
            who.user->input.move_z = i < 50 ? 1.5F : -1.5F;
            pause_for(&who, 0.1F);
        }
        ck_assert_msg(!who.user->rig.climbing, "run %d is stuck", run);
        play_end(who.play);
    }
    ck_assert_int_gt(climbing, 200);
}

TEST_CASE(handholds, a_ladder_that_leans_is_climbed_by_pulling_along_it,
          a_hand_keeps_its_hold_as_the_room_moves_between_servers,
          a_hand_keeps_its_hold_through_an_edit_that_leaves_the_ladder,
          flailing_about_on_a_ladder_crosses_nothing_and_leaves_a_way_off,
          hand_over_hand_goes_up_with_no_jump_and_letting_go_at_the_top_lands_there,
          letting_go_with_both_falls_and_with_one_does_not,
          pulling_over_the_edge_brings_the_climber_onto_the_floor,
          from_the_top_the_ladder_is_taken_and_gone_down,
          noise_gaps_stray_frames_and_recentring_do_not_move_a_climber,
          a_yank_is_held_to_the_speed_limit_and_made_good,
          a_hand_that_hooks_a_rung_holds_and_an_open_one_does_not,
          a_loose_object_in_reach_wins_over_the_ladder,
          hands_pull_nobody_through_a_ceiling_or_a_wall,
          a_hand_on_a_moving_wagon_takes_its_user_along_until_the_wagon_goes)
