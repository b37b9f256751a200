// A box between two open hands.
#include <math.h>

#include "tests/support/suite.h"
#include "tests/world/fixtures/model_hand.h"
#include "tests/world/fixtures/props.h"
#include "tests/world/fixtures/stories.h"

#define MIDDLE ((vec3){0, TABLE_TOP + 0.1F, -0.55F})
#define HALF 0.15F
#define PALM_DEPTH 0.021F // From the wrist's joint to the skin.

enum { BOX = 1, FLAT_RUNS = 20, RUNS = 30 };

typedef struct {
    model_hand hands[HAND_SIDES];
    play *play;
    float half; // From the middle of the two palms to each.
    vec3 middle;
    bool flat; // Otherwise the thumbs stick out of the palms, as the model hand's do.
} pair;

static void lay_thumb_flat(vec3 joints[HAND_JOINTS], hand_side side) {
    pose turn = {joints[1], quat_about((vec3){0, 0, 1}, side == HAND_LEFT ? 1.3F : -1.3F)};
    for (int joint = 2; joint <= skeleton_tip(FINGER_THUMB); joint++)
        joints[joint] = pose_apply(turn, vec_sub(joints[joint], joints[1]));
}

static void move_palms(pair *both, vec3 middle, float half, float seconds) {
    const pair from = *both;
    int steps = 1 + (int)(seconds / both->play->dt);
    for (int step = 1; step <= steps; step++) {
        float share = (float)step / (float)steps;
        share = share * share * (3 - 2 * share);
        both->middle = vec_lerp(from.middle, middle, share);
        both->half = from.half + (half - from.half) * share;
        for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
            model_hand *model = &both->hands[side];
            float out = (side == HAND_RIGHT ? 1.0F : -1.0F) * (both->half + PALM_DEPTH);
            model->acted.wrist.position = vec_add(both->middle, (vec3){out, 0, 0.08F});
            model_hand_fill(model, &model->user->input.hands[side], both->play->dt);
            if (both->flat)
                lay_thumb_flat(model->user->input.hands[side].joints, side);
        }
        play_step(both->play);
    }
}

// The hands come in from the sides, with this much to spare.
static pair bring_palms(scene_builder builder, int run, float gap) {
    props_box(&builder, vec_raise(MIDDLE, -0.1F), (vec3){2 * HALF, 0.2F, 0.25F});
    model_hand first = model_hand_start(builder, run);
    first.play->objects_may_overtake = true; // The first hand to arrive pushes it into the other.
    pair both = {{first, first}, first.play, HALF + 0.15F, MIDDLE, run < FLAT_RUNS};
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        both.hands[side].side = side;
        both.hands[side].noise.random.state += side;
        both.hands[side].acted.wrist.rotation = story_grip_around(side, MIDDLE).rotation;
    }
    move_palms(&both, MIDDLE, both.half, 0.2F);
    move_palms(&both, MIDDLE, HALF + gap, 0.5F);
    move_palms(&both, MIDDLE, HALF + gap, 0.2F);
    return both;
}

START_TEST(two_palms_lift_a_box_carry_it_and_put_it_down) {
    for (int run = 0; run < RUNS; run++) {
        pair both = bring_palms(story_table(), run, -0.02F * (float)(run % 4));
        play *play = both.play;
        vec3 aloft = vec_add(MIDDLE, (vec3){0.2F, 0.3F, 0});
        move_palms(&both, aloft, both.half, 0.8F);
        move_palms(&both, aloft, both.half, 2);
        ASSERT_BETWEEN(play_object(play, BOX).hands, 3, 3, run);
        for (const model_hand *model = both.hands; model < both.hands + HAND_SIDES; model++) {
            ASSERT_BETWEEN(play_hand_gap(play, model_hand_seen(model), BOX), -0.001, 0.004, run);
            vec3 wrist =
                pose_unapply(play_object(play, BOX).pose, model_hand_seen(model)->joints[0]);
            ASSERT_BETWEEN(fabsf(wrist.x) - HALF, 0, both.flat ? 0.04F : 0.07F, run);
        }
        ASSERT_BETWEEN(vec_distance(props_position(play, BOX), vec_raise(aloft, -0.1F)), 0, 0.025F,
                       run);
        move_palms(&both, vec_raise(aloft, -0.31F), both.half, 0.8F);
        ASSERT_BETWEEN(play->event_count, 2, 2, run);
        move_palms(&both, both.middle, HALF + 0.1F, 0.3F);
        ASSERT_BETWEEN(play_count(play, EVENT_RELEASE, REASON_OPENED), 2, 2, run);
        props_settle(play);
        ASSERT_BETWEEN(vec_distance(props_position(play, BOX), vec_raise(aloft, -0.4F)), 0, 0.025F,
                       run);
        play_end(play);
    }
}

START_TEST(it_falls_straight_down_when_one_palm_leaves_or_is_lost) {
    for (int run = 0; run < RUNS; run++) {
        pair both = bring_palms(story_table(), run, -0.02F);
        move_palms(&both, vec_raise(MIDDLE, 0.2F), both.half, 0.6F);
        both.hands[HAND_RIGHT].acted.tracked = run & 2;
        move_palms(&both, vec_add(both.middle, (vec3){0.15F, 0, 0}), both.half + 0.15F, 0.3F);
        move_palms(&both, both.middle, both.half, 1);
        ASSERT_BETWEEN(play_object(both.play, BOX).holder, 0, 0, run);
        props_settle(both.play);
        ASSERT_BETWEEN(vec_distance(props_position(both.play, BOX), vec_raise(MIDDLE, -0.1F)), 0,
                       0.08F, run);
        play_end(both.play);
    }
}

START_TEST(it_is_tossed_with_the_speed_that_both_hands_have) {
    for (int run = 0; run < RUNS; run++) {
        pair both = bring_palms(story_table(), run, -0.02F);
        ASSERT_BETWEEN(play_object(both.play, BOX).hands, 3, 3, run);
        float dt = both.play->dt;
        for (int step = 0; play_object(both.play, BOX).holder; step++)
            move_palms(&both, vec_raise(both.middle, 2 * dt),
                       both.half + ((float)step * dt > 0.2F ? dt : 0), 0);
        float from = props_position(both.play, BOX).y;
        move_palms(&both, both.middle, HALF + 0.1F, 0.2F);
        ASSERT_BETWEEN(props_position(both.play, BOX).y - from, 0.1F, 0.25F, run);
        ASSERT_BETWEEN(props_position(both.play, BOX).x, -0.03F, 0.03F, run);
        play_end(both.play);
    }
}

START_TEST(hands_that_rise_beside_a_box_or_beyond_its_cover_leave_it) {
    for (int run = 0; run < FLAT_RUNS; run++) {
        scene_builder builder = story_table();
        bool covered = run & 2;
        if (covered)
            mesh_sheet(&builder.statics, (vec3){HALF + 0.002F, TABLE_TOP, -0.9F},
                       (vec3){0, 0, 0.7F}, (vec3){0, 1, 0}, 1);
        pair both = bring_palms(builder, run, covered ? -0.01F : 0.025F);
        move_palms(&both, vec_raise(MIDDLE, 0.3F), both.half, 0.6F);
        ASSERT_BETWEEN(both.play->event_count, 0, 0, run);
        play_end(both.play);
    }
}

TEST_CASE(two_palms, two_palms_lift_a_box_carry_it_and_put_it_down,
          it_falls_straight_down_when_one_palm_leaves_or_is_lost,
          it_is_tossed_with_the_speed_that_both_hands_have,
          hands_that_rise_beside_a_box_or_beyond_its_cover_leave_it)
