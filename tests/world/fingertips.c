// Hands that rest on a thing as real ones do, and what their fingers do with it.
#include <math.h>

#include "collision/object/object_sweep.h"
#include "tests/support/frame.h"
#include "tests/support/suite.h"
#include "tests/world/fixtures/model_hand.h"
#include "tests/world/fixtures/props.h"
#include "tests/world/fixtures/stories.h"

#define SPOT ((vec3){0, 1.2F, -0.4F}) // Things hang here until they are taken.
#define WIDTH 0.017F
#define DEGREE (VEC_PI / 180)

enum { THING = 1 };

// A hand whose thumb and index finger are on either side of SPOT, on a line along X.
typedef struct {
    model_hand hand;
    float apart; // Their skins.
    float roll;  // Of that line, about Y.
} pinching_hand;

// Turns a digit's joints, one after another, until its tip is at `to`.
static void put_tip(vec3 joints[HAND_JOINTS], int tip, vec3 to) {
    for (int turn = 0; turn < 60; turn++) {
        int pivot = tip - 3 + turn % 3;
        vec3 now = vec_unit(vec_sub(joints[tip], joints[pivot]), to);
        quat whole = quat_between(now, vec_unit(vec_sub(to, joints[pivot]), now));
        pose bend = {joints[pivot], quat_blend(QUAT_IDENTITY, whole, 0.7F)};
        for (int joint = pivot + 1; joint <= tip; joint++)
            joints[joint] = pose_apply(bend, vec_sub(joints[joint], joints[pivot]));
    }
}

static void pinch_step(pinching_hand *acting, vec3 offset) {
    model_hand *model = &acting->hand;
    hand_input *input = &model->user->input.hands[model->side];
    input->source = HAND_BARE;
    model_hand_joints(model, input->joints);
    vec3 way = {cosf(acting->roll), 0, -sinf(acting->roll)};
    way = vec_scale(way, model->side == HAND_LEFT ? -1 : 1);
    put_tip(input->joints, THUMB_TIP,
            vec_mad(SPOT, way, -acting->apart / 2 - skeleton_radius(THUMB_TIP)));
    put_tip(input->joints, INDEX_TIP,
            vec_mad(SPOT, way, acting->apart / 2 + skeleton_radius(INDEX_TIP)));
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        input->joints[joint] = vec_add(input->joints[joint], offset);
    jitter_add(&model->noise, input->joints, HAND_JOINTS, model->play->dt);
    play_step(model->play);
}

static void pinch_to(pinching_hand *acting, float apart, float roll, float seconds) {
    for (int left = (int)(seconds / acting->hand.play->dt); left > 0; left--) {
        acting->apart += (apart - acting->apart) / (float)left;
        acting->roll += (roll - acting->roll) / (float)left;
        pinch_step(acting, (vec3){0, 0, 0});
    }
}

// The hand comes from above, so that the fingers can circle about Y.
static pinching_hand start_pinch(scene_builder builder, int run, float apart, float roll) {
    pinching_hand acting = {model_hand_start(builder, run), apart, roll};
    model_hand *model = &acting.hand;
    model->acted.curl[FINGER_THUMB] = model->acted.curl[FINGER_INDEX] = 0.45F;
    vec3 joints[HAND_JOINTS];
    model_hand_joints(model, joints);
    vec3 between = vec_lerp(joints[THUMB_TIP], joints[INDEX_TIP], 0.5F);
    vec3 web = vec_lerp(joints[THUMB_TIP - 2], joints[INDEX_KNUCKLE], 0.5F);
    vec3 across = {model->side == HAND_LEFT ? -1 : 1, 0, 0};
    quat own = frame_of(vec_unit(vec_sub(joints[INDEX_TIP], joints[THUMB_TIP]), across),
                        vec_sub(between, web));
    quat turn = quat_mul(frame_of(across, (vec3){0, -1, 0}), quat_inverse(own));
    model->acted.wrist =
        (pose){vec_sub(SPOT, quat_rotate(turn, vec_lerp(between, web, 0.1F))), turn};
    for (int left = (int)(0.5F / model->play->dt); left > 0; left--)
        pinch_step(&acting, (vec3){0, 0.2F * (float)left * model->play->dt, 0});
    pinch_to(&acting, apart, roll, 0.5F);
    return acting;
}

enum { DIE, NUT, NUT_ON_A_STUD, KINDS };

static scene_builder with_small(int kind, float turned) {
    scene_builder builder = builder_with_floor();
    list *mesh = builder_object(&builder, SPOT);
    const float half = WIDTH / 2;
    if (kind == DIE)
        mesh_box(mesh, (vec3){-half, -half, -half}, (vec3){half, half, half});
    else
        mesh_cylinder(mesh, (vec3){0, -0.004F, 0}, half / cosf(VEC_PI / 6), 0.008F, 6, true);
    quat turn = quat_about((vec3){0, 1, 0}, turned + (kind == DIE ? 0 : VEC_PI / 6));
    for (size_t i = 0; i < 3 * mesh->count; i++) {
        vec3 *corner = &((triangle *)mesh->items)[i / 3].corner[i % 3];
        *corner = quat_rotate(turn, *corner);
    }
    if (kind == NUT_ON_A_STUD)
        builder.objects[0].joint =
            (source_joint){.type = JOINT_HINGE, .axis = {0, 1, 0}, .min = -720, .max = 720};
    return builder;
}

// Of the line through the thing that had this yaw at first.
static float yaw_of(const play *play, float first) {
    vec3 way =
        quat_rotate(play_object(play, THING).pose.rotation, (vec3){cosf(first), 0, -sinf(first)});
    return atan2f(-way.z, way.x);
}

START_TEST(fingertips_roll_a_die_or_a_nut_through_a_right_angle_with_the_wrist_still) {
    int close = 0;
    for (int run = 0; run < 30 * KINDS; run++) {
        float start = (run & 2 ? 45.0F : -45.0F) * DEGREE;
        // Real fingers rest on the surface, and those in a headset sink in.
        float apart = WIDTH - 0.004F * (float)(run / 4 % 4);
        pinching_hand acting = start_pinch(with_small(run / 30, start), run, 0.05F, start);
        play *play = acting.hand.play;
        pinch_to(&acting, apart, start, 0.3F);
        pinch_to(&acting, apart, start, 0.4F);
        ASSERT_BETWEEN(model_hand_seen(&acting.hand)->holding, THING, THING, run);
        float before = yaw_of(play, start);
        pinch_to(&acting, apart, -start, run & 8 ? 0.6F : 2);
        pinch_to(&acting, apart, -start, 0.4F);
        float rolled = (yaw_of(play, start) - before) / DEGREE * (start > 0 ? -1.0F : 1.0F);
        // Noise of 2 mm on each fingertip is 10 degrees by itself.
        float allowed = acting.hand.noise.deviation > 0 ? 35 : 3;
        ASSERT_BETWEEN(rolled, 90 - allowed, 90 + allowed, run);
        close += fabsf(rolled - 90) < 15;
        ASSERT_BETWEEN(vec_distance(props_position(play, THING), SPOT), 0, 0.008F, run);
        ASSERT_BETWEEN(play->event_count, 1, 1, run);
        play_end(play);
    }
    ck_assert_int_ge(close, 27L * KINDS);
}

START_TEST(a_still_hand_shows_no_creep_or_tremble_in_a_minute) {
    for (int run = 0; run < 24; run++) {
        float apart = run & 4 ? WIDTH : WIDTH / 2;
        pinching_hand acting = start_pinch(with_small(run / 6 % 2, 0), run, 0.05F, 0);
        play *play = acting.hand.play;
        pinch_to(&acting, apart, 0, 0.3F);
        for (int step = 0; run >= 12 && (float)step * play->dt < 0.5F; step++) // Up and down.
            pinch_step(&acting, (vec3){0, 0.05F * sinf(2 * VEC_PI * (float)step * play->dt), 0});
        pinch_to(&acting, apart, 0, 2);
        pose first = play_object(play, THING).pose;
        float travel = 0;
        float farthest = 0;
        float turned = 0;
        for (int step = 0; (float)step * play->dt < 60; step++) {
            vec3 before = props_position(play, THING);
            pinch_step(&acting, (vec3){0, 0, 0});
            pose now = play_object(play, THING).pose;
            travel += vec_distance(now.position, before);
            farthest = max_f(farthest, vec_distance(now.position, first.position));
            turned = max_f(turned, turn_between(first.rotation, now.rotation) / DEGREE);
        }
        float noise = acting.hand.noise.deviation;
        ASSERT_BETWEEN(travel / 60, 0, 1e-5F + noise / 10, run);
        ASSERT_BETWEEN(farthest, 0, 0.0005F + noise, run);
        ASSERT_BETWEEN(turned, 0, noise > 0 ? 5 : 0.5F, run);
        ASSERT_BETWEEN(play->event_count, 1, 1, run);
        play_end(play);
    }
}

// A lift that gathers speed.
static float risen_by(const play *play, int step) {
    float time = (float)step * play->dt;
    return 0.6F * time * time;
}

START_TEST(a_hand_that_arrives_in_its_shape_takes_a_thing_only_by_lifting_it) {
    for (int run = 0; run < 30; run++) {
        pinching_hand acting = start_pinch(with_small(DIE, 0), run, WIDTH + 0.002F, 0);
        play *play = acting.hand.play;
        if (acting.hand.noise.deviation == 0)
            ASSERT_BETWEEN(play->event_count, 0, 0, run);
        float height = 0;
        for (int step = 0; height < 0.2F; step++) {
            height = risen_by(play, step);
            pinch_step(&acting, (vec3){0, height, 0});
        }
        ASSERT_BETWEEN(model_hand_seen(&acting.hand)->holding, THING, THING, run);
        ASSERT_BETWEEN(vec_distance(props_position(play, THING), vec_raise(SPOT, height)), 0, 0.02F,
                       run);
        play_end(play);
    }
}

START_TEST(hooked_fingers_lift_a_bucket_by_its_handle_until_they_straighten) {
    for (int run = 0; run < 30; run++) {
        scene_builder builder = builder_with_floor();
        list *mesh = builder_object(&builder, SPOT);
        mesh_box(mesh, (vec3){-0.15F, -0.006F, -0.006F}, (vec3){0.15F, 0.006F, 0.006F});
        mesh_cylinder(mesh, (vec3){0, -0.4F, 0}, 0.15F, 0.2F, 12, false);
        model_hand model = model_hand_start(builder, run);
        for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
            model.acted.curl[finger] = 0.5F;
        // The fingers hang down and curl up again, with the bar in the crook.
        model.acted.wrist.rotation = quat_about((vec3){1, 0, 0}, -VEC_PI / 2);
        vec3 joints[HAND_JOINTS];
        model_hand_joints(&model, joints);
        vec3 low = vec_sub(SPOT, vec_raise(vec_lerp(joints[12], joints[14], 0.5F), 0.012F));
        model.acted.wrist.position = low;
        model.play->objects_may_overtake = true;
        model_hand_wait(&model, 0.6F);
        for (int step = 0; model.acted.wrist.position.y < low.y + 0.2F; step++) {
            model.acted.wrist.position.y = low.y + risen_by(model.play, step);
            model_hand_step(&model);
        }
        model_hand_wait(&model, 1);
        ASSERT_BETWEEN(model_hand_seen(&model)->holding, THING, THING, run);
        ASSERT_BETWEEN(props_position(model.play, THING).y - SPOT.y, 0.17F, 0.23F, run);
        model_hand_reach(&model, model.acted.wrist.position, 0, 0.2F);
        model_hand_wait(&model, 0.1F);
        ASSERT_BETWEEN(play_count(model.play, EVENT_RELEASE, REASON_OPENED), 1, 1, run);
        play_end(model.play);
    }
}

TEST_CASE(fingertips, fingertips_roll_a_die_or_a_nut_through_a_right_angle_with_the_wrist_still,
          a_still_hand_shows_no_creep_or_tremble_in_a_minute,
          a_hand_that_arrives_in_its_shape_takes_a_thing_only_by_lifting_it,
          hooked_fingers_lift_a_bucket_by_its_handle_until_they_straighten)
