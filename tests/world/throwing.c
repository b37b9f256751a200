// What an object leaves a hand with.
#include <math.h>

#include "collision/geometry/tolerance.h"
#include "tests/support/suite.h"
#include "tests/world/fixtures/model_hand.h"
#include "tests/world/fixtures/stories.h"

#define BOTTLE ((vec3){0, 1.3F, -0.3F})
#define STROKE 0.9F // Metres from the back of a swing to its end: an arm's reach limits the time.
#define ARM 0.9F    // The radius of a swing.

enum { NO_GLITCH = -1000 };

// Takes a bottle that hangs in the air.
static model_hand start_holding(int run, bool controller) {
    scene_builder builder = builder_with_floor();
    builder.walk.reach = 3;
    mesh_cylinder(builder_object(&builder, BOTTLE), (vec3){0, -0.05F, 0}, 0.025F, 0.1F, 8, true);
    model_hand model = model_hand_start(builder, run);
    model.play->objects_may_overtake = true;
    model.acted.controller = controller;
    model.acted.wrist = story_grip_around(model.side, BOTTLE);
    model.acted.wrist.position =
        vec_lerp(BOTTLE, model.acted.wrist.position, controller ? 0 : model.size);
    vec3 grip = model.acted.wrist.position;
    model.acted.wrist.position.z += 0.12F;
    model_hand_step(&model);
    model_hand_reach(&model, grip, 0, 0.2F);
    model_hand_wait(&model, 0.1F);
    model_hand_reach(&model, grip, controller ? 1 : GRIP_CURL, 0.2F);
    ck_assert_uint_eq(model_hand_seen(&model)->holding, 1);
    return model;
}

// Over the step after a release, less what gravity has added.
static vec3 flight_of(model_hand *model) {
    vec3 from = play_object(model->play, 1).pose.position;
    model_hand_step(model);
    vec3 moved = vec_sub(play_object(model->play, 1).pose.position, from);
    return vec_raise(vec_scale(moved, 1 / model->play->dt), 2 * GRAVITY * model->play->dt);
}

typedef struct {
    vec3 way;
    float speed;
    int glitch; // The frame, counted from the start of the opening, that is 5 cm off.
    bool gap;   // Tracking is lost just before the opening, until the hand is open.
} swing;

// The hand speeds up along an arc, begins to open at its fastest, and slows to a stop as it opens.
static void play_swing(model_hand *model, swing plan) {
    const float dt = model->play->dt;
    const float seconds = 0.15F; // Of the opening.
    const float closed = model->acted.curl[FINGER_INDEX];
    const float half = fmaxf(seconds, STROKE / plan.speed);
    vec3 up = vec_unit(vec_mad((vec3){0, 1, 0}, plan.way, -plan.way.y), plan.way);
    vec3 peak = vec_raise(model->acted.wrist.position, 0.3F);
    float radius = ARM * half * plan.speed / STROKE;
    for (int frame = -(int)(half / dt) - 20; model_hand_seen(model)->holding || frame < 1;
         frame++) {
        float time = clamp_f((float)frame * dt, -half, seconds);
        float span = time < 0 ? half : seconds;
        float angle = plan.speed * (time + span / VEC_PI * sinf(VEC_PI * time / span)) / 2 / radius;
        vec3 on_arc =
            vec_mad(vec_mad(peak, plan.way, radius * sinf(angle)), up, radius * (cosf(angle) - 1));
        model->acted.wrist.position = on_arc;
        float opened = clamp_f(time / seconds, 0, 1);
        for (int finger = 0; finger < HAND_FINGERS; finger++)
            model->acted.curl[finger] = closed * (1 - opened * opened * (3 - 2 * opened));
        model->acted.tracked = !plan.gap || frame < 0 || opened > 0.9F;
        if (frame == plan.glitch)
            model->glitch = vec_scale(random_direction(&model->play->random), 0.05F);
        model_hand_step(model);
        ck_assert_float_lt((float)frame * dt, 1);
    }
    ck_assert_int_eq(play_count(model->play, EVENT_RELEASE, REASON_OPENED), 1);
}

static vec3 forward_and_up(random_source *random) {
    vec3 level = story_heading(random_between(random, -1, 1));
    return vec_unit(vec_raise(level, random_between(random, -0.2F, 0.6F)), level);
}

START_TEST(a_throw_leaves_as_the_hand_moved_before_it_opened) {
    enum { THROWS = 240 };
    float mean_off = 0;
    for (int run = 0; run < THROWS; run++) {
        model_hand model = start_holding(run, run % 8 >= 6);
        random_source *random = &model.play->random;
        swing plan = {forward_and_up(random), 2 * powf(10, (float)(run % 11) / 10),
                      run % 16 < 8 ? (int)(random_bits(random) % 7) - 4 : NO_GLITCH, false};
        play_swing(&model, plan);
        vec3 flight = flight_of(&model);
        float off = acosf(fminf(vec_dot(vec_unit(flight, flight), plan.way), 1)) * 180 / VEC_PI;
        // At 30 Hz a stray frame hides a third of the swing.
        bool blurred = model.play->dt > 0.03F && plan.glitch != NO_GLITCH;
        ck_assert_msg(off < (blurred ? 30 : 15), "run %d is %.1f degrees off", run, off);
        ck_assert_float_eq_tol(vec_length(flight) / plan.speed, 1, 0.15F);
        mean_off += off / THROWS;
        play_end(model.play);
    }
    ck_assert_float_lt(mean_off, 5);
}

START_TEST(nothing_is_thrown_across_a_gap_in_tracking) {
    for (int run = 0; run < 15; run++) {
        model_hand model = start_holding(run, false);
        play_swing(&model,
                   (swing){forward_and_up(&model.play->random), 2 + (float)run, NO_GLITCH, true});
        ck_assert_float_lt(vec_length(vec_level(flight_of(&model))), 0.001F);
        play_end(model.play);
    }
}

START_TEST(a_gentle_release_gives_no_velocity_despite_noise_and_a_stray_frame) {
    for (int run = 0; run < 105; run++) {
        model_hand model = start_holding(run, run % 8 >= 6);
        if (model.acted.controller) // It faced up, and would keep the bottle on its palm.
            model.acted.wrist.rotation = QUAT_IDENTITY;
        // It is brought briskly, and the hand is still sinking as it opens.
        vec3 over = vec_add(model.acted.wrist.position, (vec3){0.3F, 0, 0});
        model_hand_reach(&model, over, model.acted.curl[FINGER_INDEX], 0.2F);
        model_hand_reach(&model, vec_raise(over, -0.015F), model.acted.curl[FINGER_INDEX], 0.15F);
        int stray = (int)(random_bits(&model.play->random) % 8);
        for (int frame = -2; model_hand_seen(&model)->holding && frame < 100; frame++) {
            if (frame + 2 == stray)
                model.glitch = vec_scale(random_direction(&model.play->random), 0.05F);
            float curl = model.acted.curl[FINGER_INDEX] - (frame < 0 ? 0 : 3 * model.play->dt);
            model_hand_reach(&model, vec_raise(model.acted.wrist.position, -0.1F * model.play->dt),
                             fmaxf(curl, 0), 0);
        }
        ck_assert_int_eq(play_count(model.play, EVENT_RELEASE, REASON_OPENED), 1);
        ck_assert_msg(vec_length(vec_level(flight_of(&model))) < 0.001F, "run %d is thrown", run);
        play_end(model.play);
    }
}

TEST_CASE(throwing, a_throw_leaves_as_the_hand_moved_before_it_opened,
          nothing_is_thrown_across_a_gap_in_tracking,
          a_gentle_release_gives_no_velocity_despite_noise_and_a_stray_frame)
