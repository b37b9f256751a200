// Things that lie on an open hand. Unless a story says otherwise, every step also checks that no
// link sinks into them (play.h).
#include <math.h>

#include "tests/audit/shapes.h"
#include "tests/support/suite.h"
#include "tests/world/fixtures/model_hand.h"
#include "tests/world/fixtures/props.h"
#include "world/commands.h"

#define THING 1

#define WRIST ((vec3){0, 1.15F, -0.3F})
#define OPEN 0.15F
#define SHELF ((vec3){0.45F, 1.3F, -0.3F}) // Where the thing hangs at first.

// A die, a matchbox, a book, a tin, a cube and a ball. Each has its origin under its middle.
enum { KINDS = 6, BOOK = 2, TIN, CUBE, BALL };
static void add_thing(scene_builder *builder, int kind) {
    static const vec3 SIZES[] = {{0.02F, 0.02F, 0.02F},
                                 {0.035F, 0.018F, 0.055F},
                                 {0.14F, 0.025F, 0.2F},
                                 {0, 0, 0},
                                 {0.045F, 0.045F, 0.045F}};
    if (kind == TIN) {
        mesh_cylinder(builder_object(builder, SHELF), (vec3){0, 0, 0}, 0.025F, 0.03F, 12, true);
    } else if (kind == BALL) {
        list *mesh = builder_object(builder, SHELF);
        shapes_ball(mesh, 0.02F);
        for (size_t i = 0; i < 3 * mesh->count; i++)
            ((triangle *)mesh->items)[i / 3].corner[i % 3].y += 0.02F;
    } else {
        props_box(builder, SHELF, SIZES[kind]);
    }
}

// Palm up, and then rolled about the fingers toward the little one.
static void turn_up(model_hand *model, float roll) {
    float angle = model->side == HAND_RIGHT ? VEC_PI + roll : -VEC_PI - roll;
    quat turn = quat_about((vec3){0, 0, 1}, angle);
    if (model->acted.controller)
        turn = quat_mul(turn,
                        quat_inverse(skeleton_wrist_for_grip(model->side, POSE_IDENTITY).rotation));
    model->acted.wrist.rotation = turn;
}

static vec3 palm_of(const model_hand *model) {
    const vec3 *seen = model_hand_seen(model)->joints;
    return vec_lerp(seen[MIDDLE_ROOT], seen[MIDDLE_KNUCKLE], 0.9F);
}

static vec3 middle_of(const model_hand *model, uint32_t object) {
    const object_shape *shape = baked_shape(model->play->scene->baked, object - 1);
    return pose_apply(play_object(model->play, object).pose, shape->centre);
}

static bool is_on_hand(const model_hand *model) {
    return middle_of(model, THING).y > palm_of(model).y - 0.01F &&
           play_hand_gap(model->play, model_hand_seen(model), THING) < 0.003;
}

// Where the thing is, as the wrist sees it.
static vec3 place_on(const model_hand *model) {
    const hand_view *seen = model_hand_seen(model);
    return pose_unapply((pose){seen->joints[0], seen->wrist.rotation}, middle_of(model, THING));
}

static model_hand hold_out(scene_builder builder, int run) {
    model_hand model = model_hand_start(builder, run);
    model.acted.controller = run % 4 == 3;
    model.acted.wrist.position = WRIST;
    for (int finger = 0; finger < HAND_FINGERS; finger++)
        model.acted.curl[finger] = model.acted.controller ? 0 : OPEN;
    turn_up(&model, 0);
    model_hand_wait(&model, 0.1F);
    return model;
}

// A controller takes the thing from above, and lets it go this far over the palm.
static void give(model_hand *model, test_user *giver, float height) {
    play *play = model->play;
    hand_side side = giver == model->user ? !model->side : HAND_RIGHT;
    hand_input *giving = &giver->input.hands[side];
    pose frame = {giver->rig.origin, QUAT_IDENTITY};
    vec3 grip = pose_unapply(frame, vec_raise(SHELF, 0.08F));
    giver->own_joints = true;
    *giving = (hand_input){.source = HAND_CONTROLLER, .grip = {grip, QUAT_IDENTITY}};
    model_hand_wait(model, 0.05F);
    giving->squeeze = 1;
    model_hand_wait(model, 0.1F);
    ck_assert_uint_eq(giver->seen.hands[side].holding, THING);
    play->objects_may_overtake = true;
    for (int i = 0; i < 24; i++) {
        vec3 goal = vec_raise(palm_of(model), 0.015F + height + (i < 12 ? 0.12F : 0));
        giving->grip.position =
            vec_mad(giving->grip.position, vec_sub(goal, props_position(play, THING)), 0.4F);
        model_hand_step(model);
    }
    model_hand_wait(model, 0.2F);
    giving->squeeze = 0;
    model_hand_wait(model, 0.3F);
    giving->source = HAND_UNTRACKED;
    model_hand_wait(model, 0.1F);
    play->objects_may_overtake = false;
}

static model_hand start_laden(scene_builder builder, int run) {
    model_hand model = hold_out(builder, run);
    give(&model, model.user, 0.01F);
    model_hand_wait(&model, 1);
    ASSERT_BETWEEN(is_on_hand(&model), 1, 1, run);
    return model;
}

static scene_builder with_thing(scene_builder builder, int run) {
    add_thing(&builder, run / 2 % KINDS);
    return builder;
}

static void move_by(model_hand *model, vec3 motion, float seconds) {
    model_hand_reach(model, vec_add(model->acted.wrist.position, motion),
                     model->acted.curl[FINGER_INDEX], seconds);
}

static void assert_in_place(const model_hand *model, vec3 point, float within, int run, int line) {
    props_assert_between(vec_distance(place_on(model), point), 0, within, run, "its shift", line);
    props_assert_between(is_on_hand(model), 1, 1, run, "on the hand", line);
}
#define ASSERT_IN_PLACE(within) assert_in_place(&model, point, within, run, __LINE__)

static void assert_falls(model_hand *model, int run) {
    model_hand_wait(model, 1);
    ASSERT_BETWEEN(middle_of(model, THING).y, 0, 0.6, run);
}

START_TEST(a_thing_that_is_dropped_on_a_palm_or_put_into_it_stays_there) {
    for (int run = 0; run < 42; run++) {
        model_hand model = hold_out(with_thing(builder_with_floor(), run), run);
        test_user *giver = run % 5 < 2 ? play_join(model.play) : model.user;
        give(&model, giver, (float[]){-0.025F, -0.01F, 0.005F, 0.03F, 0.1F, 0.2F}[run / 7]);
        model_hand_wait(&model, 1);
        ASSERT_BETWEEN(is_on_hand(&model), 1, 1, run);
        ck_assert_uint_eq(play_object(model.play, THING).holder, 0);
        play_end(model.play);
    }
}

START_TEST(it_neither_creeps_nor_trembles_on_a_still_hand) {
    for (int run = 0; run < 15; run++) {
        model_hand model = start_laden(with_thing(builder_with_floor(), run), run);
        model_hand_wait(&model, 1);
        vec3 point = place_on(&model);
        float travel = 0;
        float longest = 0;
        const float seconds = 10;
        for (int i = 0; (float)i * model.play->dt < seconds; i++) {
            vec3 before = middle_of(&model, THING);
            model_hand_step(&model);
            travel += vec_distance(middle_of(&model, THING), before);
            longest = max_f(longest, vec_distance(middle_of(&model, THING), before));
        }
        ASSERT_BETWEEN(travel / seconds, 0, model.noise.deviation / 4, run);
        ASSERT_BETWEEN(longest, 0, model.noise.deviation / 2, run);
        ASSERT_IN_PLACE(0.001F);
        play_end(model.play);
    }
}

START_TEST(it_comes_along_as_the_hand_moves_and_its_user_walks_turns_and_teleports) {
    for (int run = 0; run < 20; run++) {
        model_hand model = start_laden(with_thing(builder_with_floor(), run), run);
        user_input *input = &model.user->input;
        vec3 point = place_on(&model);
        move_by(&model, (vec3){0, 0.3F, 0}, 0.5F);
        ASSERT_BETWEEN(middle_of(&model, THING).y - WRIST.y, 0.23, 0.37, run);
        move_by(&model, (vec3){0.3F, -0.3F, -0.1F}, 0.8F);
        ASSERT_IN_PLACE(0.006F);
        input->move_z = -2.5F;
        model_hand_wait(&model, 0.5F);
        input->move_z = 0;
        ASSERT_IN_PLACE(0.006F);
        input->has_yaw = true;
        for (int turn = 1; turn <= 3; turn++) {
            input->yaw += 0.5F * (float)turn;
            model_hand_wait(&model, 0.2F);
            ASSERT_IN_PLACE(0.008F);
        }
        input->has_teleport = true;
        input->teleport[0] = 3;
        model_hand_wait(&model, 0.5F);
        ASSERT_BETWEEN(middle_of(&model, THING).x, 2.3, 3.7, run);
        ASSERT_IN_PLACE(0.008F);
        model.acted.tracked = false;
        model_hand_wait(&model, 0.06F);
        model.acted.tracked = true;
        model_hand_wait(&model, 0.3F);
        ASSERT_IN_PLACE(0.008F);
        play_end(model.play);
    }
}

START_TEST(it_stays_on_a_hand_that_tilts_a_little_and_is_tipped_off_one_that_turns_over) {
    for (int run = 0; run < 20; run++) {
        model_hand model = start_laden(with_thing(builder_with_floor(), run), run);
        int steps = (int)(1.5F / model.play->dt);
        for (int i = 1; i <= steps; i++) {
            turn_up(&model, 1.7F * (float)i / (float)steps);
            model_hand_step(&model);
            if (i == steps / 7)
                model_hand_wait(&model, 0.5F);
            if (i == steps / 7)
                ASSERT_BETWEEN(is_on_hand(&model), 1, 1, run);
        }
        assert_falls(&model, run);
        play_end(model.play);
    }
}

START_TEST(it_falls_when_the_hand_is_snatched_away_or_lost_or_its_user_leaves) {
    for (int run = 0; run < 21; run++) {
        model_hand model = start_laden(with_thing(builder_with_floor(), run), run);
        if (run / 7 == 0) {
            move_by(&model, (vec3){0, -0.2F, 0.35F}, 0.1F);
        } else if (run / 7 == 1) {
            model.acted.tracked = false;
        } else {
            play_leave(model.play, model.user);
            ck_assert(!world_at_rest(model.play->world));
        }
        assert_falls(&model, run);
        play_end(model.play);
    }
}

START_TEST(it_is_taken_by_closing_the_hand_and_lies_there_again_when_that_opens) {
    for (int run = 0; run < 20; run++) {
        scene_builder builder = builder_with_floor();
        add_thing(&builder, run & 2 ? TIN : CUBE);
        model_hand model = start_laden(builder, run);
        float open = model.acted.curl[FINGER_INDEX];
        model_hand_reach(&model, WRIST, 0.9F, 0.4F);
        ASSERT_BETWEEN(model_hand_seen(&model)->holding, THING, THING, run);
        model.user->input.move_x = run & 4 ? 1.4F : 0;
        model_hand_wait(&model, 0.3F);
        model_hand_reach(&model, WRIST, open, 0.3F);
        model_hand_wait(&model, 1);
        ck_assert_uint_eq(model_hand_seen(&model)->holding, 0);
        ASSERT_BETWEEN(is_on_hand(&model), 1, 1, run);
        play_end(model.play);
    }
}

START_TEST(another_user_takes_it_from_the_palm) {
    for (int run = 0; run < 10; run++) {
        model_hand model = start_laden(with_thing(builder_with_floor(), run), run);
        test_user *taker = play_join(model.play);
        test_hand *taking = &taker->hands[HAND_RIGHT];
        *taking = (test_hand){.tracked = true,
                              .controller = true,
                              .wrist = {vec_raise(middle_of(&model, THING), 0.08F), QUAT_IDENTITY}};
        model_hand_wait(&model, 0.1F);
        taking->curl[FINGER_INDEX] = 1;
        model.play->objects_may_overtake = true;
        model_hand_wait(&model, 0.1F);
        ck_assert_uint_eq(taker->seen.hands[HAND_RIGHT].holding, THING);
        vec3 taken_at = middle_of(&model, THING);
        move_by(&model, (vec3){0, -0.3F, 0}, 0.5F);
        ASSERT_BETWEEN(vec_distance(middle_of(&model, THING), taken_at), 0, 0.001, run);
        ck_assert_uint_eq(model_hand_seen(&model)->touching, 0);
        play_end(model.play);
    }
}

// Each step also checks the thing against the scene.
START_TEST(a_wall_holds_it_back_at_any_speed_and_it_is_left_behind_by_a_teleport_that_has_no_room) {
    for (int run = 0; run < 20; run++) {
        scene_builder builder = story_wall((vec3){0, 0, -1});
        props_box(&builder, SHELF, (vec3){0.1F, 0.02F, 0.36F});
        model_hand model = start_laden(builder, run);
        if (run < 15) {
            model.user->input.move_z = -1;
            model_hand_wait(&model, 0.35F);
            model.user->input.move_z = 0;
            move_by(&model, (vec3){0, 0, -0.2F}, (float[]){0.8F, 0.2F, 0.01F}[run / 5]);
        } else {
            model.user->input.has_teleport = true;
            model.user->input.teleport[2] = -0.55;
        }
        for (int i = 0; (float)i * model.play->dt < 1.5F; i++) {
            model_hand_step(&model);
            ASSERT_BETWEEN(middle_of(&model, THING).z, -1, run < 15 ? 0 : -0.2, run);
        }
        ASSERT_BETWEEN(model_hand_seen(&model)->joints[MIDDLE_KNUCKLE].z, -1, -0.8, run);
        ck_assert(run < 15 || middle_of(&model, THING).y < 0.2F);
        play_end(model.play);
    }
}

START_TEST(a_teleport_takes_nothing_through_bars_that_only_the_hand_fits_between) {
    for (int run = 0; run < 4; run++) {
        scene_builder builder = with_thing(builder_with_floor(), 2 * BOOK);
        for (int way = -1; way <= 1; way += 2)
            mesh_box(&builder.statics, (vec3){0.06F * (float)way - 0.004F, 1.1F, -0.24F},
                     (vec3){0.06F * (float)way + 0.004F, 1.4F, -0.232F});
        model_hand model = start_laden(builder, 2 * run + 1 - run % 2);
        model.user->input.has_teleport = true;
        model.user->input.teleport[0] = 3;
        assert_falls(&model, run);
        ASSERT_BETWEEN(middle_of(&model, THING).x, -0.5, 0.5, run);
        play_end(model.play);
    }
}

START_TEST(a_hand_lifts_a_book_again_whose_edge_has_come_to_rest_on_a_ledge) {
    for (int run = 0; run < 10; run++) {
        scene_builder builder = builder_with_floor();
        props_box(&builder, SHELF, (vec3){0.24F, 0.02F, 0.1F});
        float side = run & 1 ? -1 : 1; // That of the little finger.
        mesh_box(&builder.statics, (vec3){0.2F * side - 0.11F, 0, -0.6F},
                 (vec3){0.2F * side + 0.11F, WRIST.y - 0.08F, -0.2F});
        model_hand model = start_laden(builder, run);
        for (int i = 0; i < 100 && !props_is_borne(model.play, THING); i++)
            move_by(&model, (vec3){0, -0.002F, 0}, 0.03F);
        move_by(&model, (vec3){0, -0.012F, 0}, 0.2F);
        model_hand_wait(&model, run & 2 ? 1.5F : 0.1F);
        ck_assert(props_is_borne(model.play, THING));
        move_by(&model, (vec3){0, 0.25F, 0}, 1);
        model_hand_wait(&model, 0.5F);
        ASSERT_BETWEEN(is_on_hand(&model), 1, 1, run);
        ASSERT_BETWEEN(model_hand_seen(&model)->joints[0].y, WRIST.y, 2, run);
        play_end(model.play);
    }
}

// The bare hand that goes with `model`'s, 25 cm to its right.
static void step_both(model_hand *model, jitter *noise, float lower, float seconds) {
    for (int i = 0; (float)i * model->play->dt < seconds; i++) {
        model_hand other = *model;
        other.side = !model->side;
        other.noise = *noise;
        turn_up(&other, 0);
        other.acted.wrist.position = vec_add(model->acted.wrist.position, (vec3){0.25F, -lower, 0});
        model_hand_fill(&other, &model->user->input.hands[other.side], model->play->dt);
        *noise = other.noise;
        model_hand_step(model);
    }
}

START_TEST(a_plank_lies_across_two_palms_and_tips_when_either_is_lowered) {
    for (int run = 0; run < 12; run++) {
        scene_builder builder = builder_with_floor();
        props_box(&builder, (vec3){2, 0, 0}, (vec3){0.5F, 0.015F, 0.08F});
        model_hand model = hold_out(builder, run + run / 3);
        jitter noise = model.noise;
        noise.random.state++;
        step_both(&model, &noise, 0, 0.1F);
        model.play->objects_may_overtake = true;
        vec3 over = vec_add(palm_of(&model), (vec3){0.125F, 0.06F, 0});
        command_move(model.play->world, THING,
                     &(object_placement){.position = {over.x, over.y, over.z}, .falls = true});
        step_both(&model, &noise, 0, 2);
        vec3 rest = middle_of(&model, THING);
        step_both(&model, &noise, 0, 2);
        ASSERT_BETWEEN(vec_distance(middle_of(&model, THING), rest), 0, 0.003, run);
        for (int i = 0; i < 40; i++) {
            model.acted.wrist.position.y += 0.005F;
            step_both(&model, &noise, 0, 0.01F);
        }
        step_both(&model, &noise, 0, 0.5F);
        ASSERT_BETWEEN(vec_distance(middle_of(&model, THING), vec_raise(rest, 0.2F)), 0, 0.025,
                       run);
        for (int i = 1; i <= 20; i++) {
            model.acted.wrist.position.y -= run & 2 ? 0.003F : 0;
            step_both(&model, &noise, (run & 2 ? -0.003F : 0.003F) * (float)i, 0.03F);
        }
        step_both(&model, &noise, run & 2 ? -0.06F : 0.06F, 0.7F);
        float slope = quat_rotate(play_object(model.play, THING).pose.rotation, (vec3){1, 0, 0}).y;
        ASSERT_BETWEEN(run & 2 ? slope : -slope, 0.1, 0.34, run);
        play_end(model.play);
    }
}

START_TEST(a_palm_stops_a_thing_that_has_fallen_from_any_height) {
    for (int run = 0; run < 15; run++) {
        scene_builder builder = builder_with_floor();
        add_thing(&builder, run & 1 ? BALL : 1);
        model_hand model = hold_out(builder, run);
        vec3 over = vec_raise(palm_of(&model), 0.5F + 0.6F * (float)run);
        command_move(model.play->world, THING,
                     &(object_placement){.position = {over.x, over.y, over.z}, .falls = true});
        for (int i = 0; i < 300 && !is_on_hand(&model); i++)
            model_hand_step(&model);
        ASSERT_BETWEEN(is_on_hand(&model), 1, 1, run);
        play_end(model.play);
    }
}

static bool is_held_up(const play *play, uint32_t id) {
    bool held = play_object(play, id).holder || props_is_borne(play, id);
    for (const test_user *user = play->users; user < play->users + play->user_count; user++)
        for (const hand_view *seen = user->seen.hands;
             user->id && seen < user->seen.hands + HAND_SIDES; seen++)
            held = held || (seen->tracked && play_hand_gap(play, seen, id) < 0.004);
    return held;
}

// Somewhere in front of the user, mostly palm up and mostly open.
static void fidget(play *play, test_user *user, hand_side side) {
    random_source *random = &play->random;
    test_hand *moved = &user->hands[side];
    quat tilt = quat_about(random_direction(random), random_bits(random) % 5 ? 0.15F : 2);
    moved->tracked = random_bits(random) % 8 != 0;
    moved->noise = 0.002F;
    moved->wrist.rotation = quat_mul(tilt, quat_about((vec3){0, 0, 1}, VEC_PI));
    vec3 to =
        vec_add(vec_add(user->seen.feet, (vec3){0, 1.05F, -0.3F}), random_point(random, 0.18F));
    play_reach(play, moved, to, random_bits(random) % 4 ? OPEN : 0.8F,
               random_between(random, 0.05F, 0.5F));
}

// Each step also checks the things against the scene, and the step against a restated one.
START_TEST(whatever_hands_do_under_a_rain_of_things_none_is_left_in_the_air) {
    int borne = 0;
    for (int run = 0; run < 12; run++) {
        scene_builder builder = story_table();
        for (int i = 0; i < 4; i++)
            props_box(&builder, (vec3){3 + (float)i, 0, 0},
                      (vec3){0.02F + 0.04F * (float)i, 0.025F, 0.04F});
        play *play = props_start(builder, run);
        if (run & 1)
            play_join(play);
        for (uint32_t turn = 0; turn < 16; turn++) {
            test_user *user = &play->users[random_bits(&play->random) % play->user_count];
            hand_side side = random_bits(&play->random) & 1;
            fidget(play, user, side);
            vec3 over = vec_add(user->hands[side].wrist.position, (vec3){0, 0.13F, -0.08F});
            command_move(play->world, 1 + turn % 4,
                         &(object_placement){.position = {over.x, over.y, over.z}, .falls = true});
            play_wait(play, turn % 3 ? 0.3F : 1.2F);
            if (turn == 11)
                story_teleport(play, user, (vec3){0.4F, 0, 0}, 0.1F);
            for (uint32_t id = 1; id <= 4; id++) {
                uint64_t asleep = world_tick(play->world) - world_object_changed(play->world, id);
                if ((float)asleep * play->dt > 0.1F)
                    ASSERT_BETWEEN(is_held_up(play, id), 1, 1, run);
                borne += asleep > 5 && props_position(play, id).y > TABLE_TOP + 0.08F;
            }
        }
        for (int i = 0; i < play->user_count; i++)
            play_leave(play, &play->users[i]);
        props_settle(play);
        for (uint32_t id = 1; id <= 4; id++)
            ASSERT_BETWEEN(is_held_up(play, id), 1, 1, run);
        play_end(play);
    }
    ck_assert_int_gt(borne, 12);
}

TEST_CASE(palms, a_palm_stops_a_thing_that_has_fallen_from_any_height,
          whatever_hands_do_under_a_rain_of_things_none_is_left_in_the_air,
          a_thing_that_is_dropped_on_a_palm_or_put_into_it_stays_there,
          it_neither_creeps_nor_trembles_on_a_still_hand,
          it_comes_along_as_the_hand_moves_and_its_user_walks_turns_and_teleports,
          it_stays_on_a_hand_that_tilts_a_little_and_is_tipped_off_one_that_turns_over,
          it_falls_when_the_hand_is_snatched_away_or_lost_or_its_user_leaves,
          it_is_taken_by_closing_the_hand_and_lies_there_again_when_that_opens,
          another_user_takes_it_from_the_palm,
          a_wall_holds_it_back_at_any_speed_and_it_is_left_behind_by_a_teleport_that_has_no_room,
          a_teleport_takes_nothing_through_bars_that_only_the_hand_fits_between,
          a_hand_lifts_a_book_again_whose_edge_has_come_to_rest_on_a_ledge,
          a_plank_lies_across_two_palms_and_tips_when_either_is_lowered)
