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
static mime start_holding(int run, bool controller) {
    scene_builder builder = builder_with_floor();
    builder.walk.reach = 3;
    mesh_cylinder(builder_object(&builder, BOTTLE), (vec3){0, -0.05F, 0}, 0.025F, 0.1F, 8, true);
    mime hand = mime_start(builder, run);
    hand.game->objects_may_overtake = true;
    hand.acted.controller = controller;
    hand.acted.wrist = story_grip_around(hand.side, BOTTLE);
    hand.acted.wrist.position =
        vec_lerp(BOTTLE, hand.acted.wrist.position, controller ? 0 : hand.size);
    vec3 grip = hand.acted.wrist.position;
    hand.acted.wrist.position.z += 0.12F;
    mime_step(&hand);
    mime_reach(&hand, grip, 0, 0.2F);
    mime_wait(&hand, 0.1F);
    mime_reach(&hand, grip, controller ? 1 : GRIP_CURL, 0.2F);
    ck_assert_uint_eq(mime_seen(&hand)->holding, 1);
    return hand;
}

// Over the step after a release, less what gravity has added.
static vec3 flight_of(mime *hand) {
    vec3 from = play_object(hand->game, 1).pose.position;
    mime_step(hand);
    vec3 moved = vec_sub(play_object(hand->game, 1).pose.position, from);
    return vec_raise(vec_scale(moved, 1 / hand->game->dt), 2 * GRAVITY * hand->game->dt);
}

typedef struct {
    vec3 way;
    float speed;
    int glitch; // The frame, counted from the start of the opening, that is 5 cm off.
    bool gap;   // Tracking is lost just before the opening, until the hand is open.
} swing;

// The hand speeds up along an arc, begins to open at its fastest, and slows to a stop as it opens.
static void play_swing(mime *hand, swing plan) {
    const float dt = hand->game->dt;
    const float seconds = 0.15F; // Of the opening.
    const float closed = hand->acted.curl[FINGER_INDEX];
    const float half = fmaxf(seconds, STROKE / plan.speed);
    vec3 up = vec_unit(vec_mad((vec3){0, 1, 0}, plan.way, -plan.way.y), plan.way);
    vec3 peak = vec_raise(hand->acted.wrist.position, 0.3F);
    float radius = ARM * half * plan.speed / STROKE;
    for (int frame = -(int)(half / dt) - 20; mime_seen(hand)->holding || frame < 1; frame++) {
        float time = clamp_f((float)frame * dt, -half, seconds);
        float span = time < 0 ? half : seconds;
        float angle = plan.speed * (time + span / VEC_PI * sinf(VEC_PI * time / span)) / 2 / radius;
        vec3 on_arc =
            vec_mad(vec_mad(peak, plan.way, radius * sinf(angle)), up, radius * (cosf(angle) - 1));
        hand->acted.wrist.position = on_arc;
        float opened = clamp_f(time / seconds, 0, 1);
        for (int finger = 0; finger < HAND_FINGERS; finger++)
            hand->acted.curl[finger] = closed * (1 - opened * opened * (3 - 2 * opened));
        hand->acted.tracked = !plan.gap || frame < 0 || opened > 0.9F;
        if (frame == plan.glitch)
            hand->glitch = vec_scale(random_direction(&hand->game->random), 0.05F);
        mime_step(hand);
        ck_assert_float_lt((float)frame * dt, 1);
    }
    ck_assert_int_eq(play_count(hand->game, EVENT_RELEASE, REASON_OPENED), 1);
}

static vec3 forward_and_up(random_source *random) {
    vec3 level = story_heading(random_between(random, -1, 1));
    return vec_unit(vec_raise(level, random_between(random, -0.2F, 0.6F)), level);
}

START_TEST(a_throw_leaves_as_the_hand_moved_before_it_opened) {
    enum { THROWS = 240 };
    float mean_off = 0;
    for (int run = 0; run < THROWS; run++) {
        mime hand = start_holding(run, run % 8 >= 6);
        random_source *random = &hand.game->random;
        swing plan = {forward_and_up(random), 2 * powf(10, (float)(run % 11) / 10),
                      run % 16 < 8 ? (int)(random_bits(random) % 7) - 4 : NO_GLITCH, false};
        play_swing(&hand, plan);
        vec3 flight = flight_of(&hand);
        float off = acosf(fminf(vec_dot(vec_unit(flight, flight), plan.way), 1)) * 180 / VEC_PI;
        // At 30 Hz a stray frame hides a third of the swing.
        bool blurred = hand.game->dt > 0.03F && plan.glitch != NO_GLITCH;
        ck_assert_msg(off < (blurred ? 30 : 15), "run %d is %.1f degrees off", run, off);
        ck_assert_float_eq_tol(vec_length(flight) / plan.speed, 1, 0.15F);
        mean_off += off / THROWS;
        play_end(hand.game);
    }
    ck_assert_float_lt(mean_off, 5);
}

START_TEST(nothing_is_thrown_across_a_gap_in_tracking) {
    for (int run = 0; run < 15; run++) {
        mime hand = start_holding(run, false);
        play_swing(&hand,
                   (swing){forward_and_up(&hand.game->random), 2 + (float)run, NO_GLITCH, true});
        ck_assert_float_lt(vec_length(vec_level(flight_of(&hand))), 0.001F);
        play_end(hand.game);
    }
}

START_TEST(a_gentle_release_gives_no_velocity_despite_noise_and_a_stray_frame) {
    for (int run = 0; run < 105; run++) {
        mime hand = start_holding(run, run % 8 >= 6);
        if (hand.acted.controller) // It faced up, and would keep the bottle on its palm.
            hand.acted.wrist.rotation = QUAT_IDENTITY;
        // It is brought briskly, and the hand is still sinking as it opens.
        vec3 over = vec_add(hand.acted.wrist.position, (vec3){0.3F, 0, 0});
        mime_reach(&hand, over, hand.acted.curl[FINGER_INDEX], 0.2F);
        mime_reach(&hand, vec_raise(over, -0.015F), hand.acted.curl[FINGER_INDEX], 0.15F);
        int stray = (int)(random_bits(&hand.game->random) % 8);
        for (int frame = -2; mime_seen(&hand)->holding && frame < 100; frame++) {
            if (frame + 2 == stray)
                hand.glitch = vec_scale(random_direction(&hand.game->random), 0.05F);
            float curl = hand.acted.curl[FINGER_INDEX] - (frame < 0 ? 0 : 3 * hand.game->dt);
            mime_reach(&hand, vec_raise(hand.acted.wrist.position, -0.1F * hand.game->dt),
                       fmaxf(curl, 0), 0);
        }
        ck_assert_int_eq(play_count(hand.game, EVENT_RELEASE, REASON_OPENED), 1);
        ck_assert_msg(vec_length(vec_level(flight_of(&hand))) < 0.001F, "run %d is thrown", run);
        play_end(hand.game);
    }
}

TEST_CASE(throwing, a_throw_leaves_as_the_hand_moved_before_it_opened,
          nothing_is_thrown_across_a_gap_in_tracking,
          a_gentle_release_gives_no_velocity_despite_noise_and_a_stray_frame)
