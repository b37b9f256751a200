// What a hand takes, and what it leaves.
#include <math.h>

#include "tests/support/frame.h"
#include "tests/support/suite.h"
#include "tests/world/fixtures/model_hand.h"
#include "tests/world/fixtures/stories.h"

#define SPOT ((vec3){0, TABLE_TOP, -0.6F}) // Where things lie.
#define UP ((vec3){0, 1, 0})

enum { RUNS = 30 };

static void make_die(list *mesh) {
    mesh_box(mesh, (vec3){-0.0085F, 0, -0.0085F}, (vec3){0.0085F, 0.017F, 0.0085F});
}

static void make_bottle(list *mesh) {
    mesh_cylinder(mesh, (vec3){0, 0, 0}, 0.03F, 0.22F, 12, true);
}

// One sheet, which rises to a rim 2 cm above the table.
static void make_plate(list *mesh) {
    mesh_cylinder(mesh, (vec3){0, 0, 0}, 0.07F, 0.02F, 12, false);
    for (size_t i = 0; i < 3 * mesh->count; i++) {
        vec3 *corner = &((triangle *)mesh->items)[i / 3].corner[i % 3];
        *corner = vec_mad(*corner, vec_level(*corner), 35 * corner->y);
    }
}

static void make_mug(list *mesh) {
    mesh_cylinder(mesh, (vec3){0, 0, 0}, 0.04F, 0.09F, 12, false);
    mesh_box(mesh, (vec3){-0.005F, 0.015F, 0.04F}, (vec3){0.005F, 0.021F, 0.07F});
    mesh_box(mesh, (vec3){-0.005F, 0.069F, 0.04F}, (vec3){0.005F, 0.075F, 0.07F});
    mesh_box(mesh, (vec3){-0.005F, 0.015F, 0.07F}, (vec3){0.005F, 0.075F, 0.077F});
}

static void make_fork(list *mesh) {
    mesh_box(mesh, (vec3){-0.006F, 0, -0.06F}, (vec3){0.006F, 0.003F, 0.09F});
    for (int tine = -1; tine <= 1; tine++) {
        float x = 0.009F * (float)tine;
        mesh_box(mesh, (vec3){x - 0.002F, 0, -0.1F}, (vec3){x + 0.002F, 0.003F, -0.06F});
    }
}

// A thing, and how people take it.
typedef struct {
    void (*make)(list *mesh);
    vec3 grip;          // From its base.
    vec3 across, ahead; // From the thumb to the fingers, and the way that the hand comes.
    float fit, closed;  // The curls at which the hand is aimed, and at which it ends.
} task;

enum { DIE, BOTTLE, PLATE, MUG, FORK, TASKS };

static const task TASK[TASKS] = {
    {make_die, {0, 0.008F, 0}, {1, 0, 0}, {0, -1, -0.5F}, 0.45F, SKELETON_PINCH},
    {make_bottle, {0, 0.12F, -0.02F}, {1, 0, 0}, {0, 0, -1}, 0.2F, GRIP_CURL},
    {make_plate, {0, 0.017F, 0.108F}, {0, -1, 0.2F}, {0, 0, -1}, 0.5F, SKELETON_PINCH},
    {make_mug, {0, 0.05F, 0.073F}, {1, 0, 0}, {0, -0.2F, -1}, 0.48F, SKELETON_PINCH},
    {make_fork, {0, 0.001F, 0.02F}, {1, 0, 0}, {0, -1, -0.3F}, 0.48F, 0.6F},
};

static scene_builder set_table(const task *job) {
    scene_builder builder = story_table();
    job->make(builder_object(&builder, SPOT));
    return builder;
}

static void set_curl(model_hand *model, float curl) {
    for (int finger = 0; finger < HAND_FINGERS; finger++)
        model->acted.curl[finger] = curl;
}

// Brings the hand to the task's grip, 3 mm and a dozen degrees off at most.
static void approach(model_hand *model, const task *job, float curl) {
    vec3 joints[HAND_JOINTS];
    model->acted.wrist = POSE_IDENTITY;
    set_curl(model, job->fit);
    model_hand_joints(model, joints);
    vec3 between = vec_lerp(joints[THUMB_TIP], joints[INDEX_TIP], 0.5F);
    vec3 web = vec_lerp(joints[THUMB_TIP - 2], joints[INDEX_KNUCKLE], 0.5F);
    quat own = frame_of(vec_unit(vec_sub(joints[INDEX_TIP], joints[THUMB_TIP]), UP),
                        vec_sub(between, web));
    vec3 across = job->across;
    across.x *= model->side == HAND_LEFT ? -1.0F : 1.0F;
    random_source *random = &model->play->random;
    quat turn = quat_mul(quat_about(random_direction(random), 0.2F),
                         quat_mul(frame_of(vec_unit(across, UP), job->ahead), quat_inverse(own)));
    vec3 grip = vec_add(vec_add(SPOT, job->grip), random_point(random, 0.003F));
    vec3 wrist = vec_sub(grip, quat_rotate(turn, between));
    model->acted.wrist = (pose){vec_raise(vec_mad(wrist, job->ahead, -0.12F), 0.15F), turn};
    set_curl(model, curl);
    model_hand_reach(model, vec_mad(wrist, job->ahead, -0.05F), curl, 0.15F);
    model_hand_reach(model, wrist, curl, 0.15F);
}

static vec3 place_of(const model_hand *model) {
    return play_object(model->play, 1).pose.position;
}

// Closes the hand where it is. The object may not move as it is taken.
static void close_on(model_hand *model, float curl, float seconds) {
    for (int left = (int)(seconds / model->play->dt); left > 0; left--) {
        bool held = model_hand_seen(model)->holding;
        vec3 before = place_of(model);
        float now = model->acted.curl[FINGER_INDEX];
        model_hand_reach(model, model->acted.wrist.position, now + (curl - now) / (float)left, 0);
        if (!held || model->noise.deviation == 0)
            ck_assert_float_lt(vec_distance(place_of(model), before), 0.001F);
    }
}

static void lift(model_hand *model) {
    model_hand_reach(model, vec_raise(model->acted.wrist.position, 0.25F),
                     model->acted.curl[FINGER_INDEX], 0.4F);
}

START_TEST(a_die_a_bottle_a_plate_a_mug_and_a_fork_are_taken_with_no_jump) {
    for (int run = 0; run < TASKS * RUNS; run++) {
        const task *job = &TASK[run / RUNS];
        model_hand model = model_hand_start(set_table(job), run);
        // One hand in four comes half closed, and one in four closes slowly.
        approach(&model, job, run % 4 == 2 ? job->fit / 2 : 0);
        ck_assert_int_eq(model.play->event_count, 0);
        close_on(&model, job->closed, run % 4 == 3 ? 1.5F : 0.3F);
        lift(&model);
        ck_assert_msg(model_hand_seen(&model)->holding == 1, "run %d holds nothing", run);
        ck_assert_float_gt(place_of(&model).y, TABLE_TOP + 0.15F);
        ck_assert_msg(model_hand_seen(&model)->touching, "run %d does not touch it", run);
        ck_assert_int_eq(model.play->event_count, 1);
        play_end(model.play);
    }
}

START_TEST(an_open_hand_brushing_past_takes_nothing) {
    int touched = 0;
    for (int run = 0; run < TASKS * RUNS; run++) {
        const task *job = &TASK[run / RUNS];
        model_hand model = model_hand_start(set_table(job), run);
        float curl = 0.1F * (float)(run % 4);
        approach(&model, job, curl);
        vec3 way = vec_unit(vec_level(random_direction(&model.play->random)), (vec3){1, 0, 0});
        vec3 through = model.acted.wrist.position;
        uint32_t touching = model_hand_seen(&model)->touching;
        for (int pass = -1; pass <= 1; pass += 2) {
            model_hand_reach(&model, vec_mad(through, way, 0.1F * (float)pass), curl,
                             run & 8 ? 0.1F : 0.5F);
            touching |= model_hand_seen(&model)->touching;
        }
        touched += touching != 0;
        ck_assert_msg(model.play->event_count == 0, "run %d takes it", run);
        ck_assert_uint_eq(world_object_changed(model.play->world, 1), 0);
        play_end(model.play);
    }
    ck_assert_int_gt(touched, TASKS * RUNS * 9 / 10);
}

START_TEST(a_flat_palm_or_a_fist_pressed_on_an_object_takes_nothing) {
    for (int run = 0; run < 60; run++) {
        scene_builder builder = story_table();
        // A bottle to press on, or a pot to press into, whose walls oppose each other around a
        // fist.
        bool pot = run & 4;
        bool fist = run & 2;
        mesh_cylinder(builder_object(&builder, SPOT), (vec3){0, 0, 0}, pot ? 0.052F : 0.03F, 0.12F,
                      16, !pot);
        model_hand model = model_hand_start(builder, run);
        quat turn =
            quat_mul(quat_about(UP, (float)run), quat_about((vec3){1, 0, 0}, fist ? -1.4F : 0));
        vec3 middle = vec_scale((vec3){0, fist ? -0.03F : 0, -0.08F}, model.size);
        vec3 wrist =
            vec_sub(vec_raise(SPOT, fist && pot ? 0.02F : 0.08F), quat_rotate(turn, middle));
        model.acted.wrist = (pose){vec_raise(wrist, 0.3F), turn};
        model_hand_reach(&model, model.acted.wrist.position, fist,
                         0.2F); // The fist closes on the way.
        model_hand_reach(&model, wrist, fist, run & 8 ? 0.15F : 0.5F);
        model_hand_wait(&model, 0.5F);
        ck_assert_uint_ne(model_hand_seen(&model)->touching, 0);
        ck_assert_msg(model.play->event_count == 0, "run %d takes it", run);
        play_end(model.play);
    }
}

START_TEST(a_pinch_that_closed_on_the_way_takes_nothing_where_it_stops) {
    for (int run = 0; run < RUNS; run += 3) { // With no noise, the least closing counts.
        const task *job = &TASK[run % 2 ? DIE : MUG];
        model_hand model = model_hand_start(set_table(job), run);
        approach(&model, job, 0);
        vec3 there = model.acted.wrist.position;
        model_hand_reach(&model, vec_raise(there, 0.3F), 0, 0.3F);
        model_hand_wait(&model, 0.5F);
        set_curl(&model, job->closed);
        model_hand_reach(&model, there, job->closed, 0.3F);
        model_hand_wait(&model, 0.5F);
        ck_assert_msg(model.play->event_count == 0, "run %d takes it", run);
        play_end(model.play);
    }
}

static void hinge(scene_builder *builder, uint32_t id, bool locked) {
    builder->objects[id - 1].joint =
        (source_joint){.type = JOINT_HINGE, .axis = {0, 1, 0}, .max = 90, .locked = locked};
}

START_TEST(a_pinch_that_sinks_into_the_face_of_a_crate_or_a_door_takes_nothing) {
    for (int run = 0; run < RUNS; run++) {
        scene_builder builder = story_table();
        list *mesh = builder_object(&builder, SPOT);
        bool door = run & 2;
        mesh_box(mesh, (vec3){-0.3F, door ? 0.09F : 0, -0.25F}, (vec3){0.3F, 0.1F, 0.25F});
        if (door)
            hinge(&builder, 1, false);
        model_hand model = model_hand_start(builder, run);
        task job = {NULL, {0, 0.095F, 0}, {0, -0.5F, -1}, {0, -1, 0}, 0.45F, SKELETON_PINCH};
        approach(&model, &job, 0);
        close_on(&model, job.closed, 0.3F);
        ck_assert_msg(model.play->event_count == 0, "run %d takes it", run);
        play_end(model.play);
    }
}

// The controller's grip, with the fingers pointing down and away.
static void squeeze_near(model_hand *model, vec3 grip, float tilt) {
    model->acted.controller = true;
    model->acted.wrist =
        (pose){vec_add(grip, (vec3){0, 0.1F, 0.1F}), quat_about((vec3){1, 0, 0}, tilt)};
    model_hand_reach(model, grip, 0, 0.2F);
    close_on(model, 1, 0.15F);
}

static void take_die(model_hand *model, bool controller) {
    if (controller) {
        squeeze_near(model, vec_raise(SPOT, 0.03F), 0);
    } else {
        approach(model, &TASK[DIE], 0);
        close_on(model, SKELETON_PINCH, 0.3F);
    }
}

START_TEST(nothing_is_taken_through_a_thin_cover) {
    for (int run = 0; run < 2 * RUNS; run++) {
        scene_builder builder = set_table(&TASK[DIE]);
        int cover = run / 20; // Part of the scene, a locked lid, or a loose one.
        list *mesh = cover ? builder_object(&builder, (vec3){0, 0, 0}) : &builder.statics;
        mesh_cylinder(mesh, vec_raise(SPOT, 0.019F), 0.2F, -0.019F, 6, false);
        if (cover == 1)
            hinge(&builder, 2, true);
        model_hand model = model_hand_start(builder, run);
        take_die(&model, run & 2);
        ck_assert_uint_ne(model_hand_seen(&model)->holding, 1);
        ck_assert_float_lt(vec_distance(place_of(&model), SPOT), 0.001F);
        play_end(model.play);
    }
}

START_TEST(a_loose_object_wins_over_a_jointed_one_and_an_unlocked_over_a_locked) {
    for (int run = 0; run < 2 * RUNS; run++) {
        // The die lies on the floor of a drawer, against a rib that the hand closes on as well.
        scene_builder builder = story_table();
        list *drawer = builder_object(&builder, SPOT);
        mesh_sheet(drawer, (vec3){-0.2F, 0, -0.2F}, (vec3){0, 0, 0.4F}, (vec3){0.4F, 0, 0}, 1);
        mesh_box(drawer, (vec3){-0.0085F, 0, 0.0095F}, (vec3){0.0085F, 0.017F, 0.1F});
        make_die(builder_object(&builder, vec_raise(SPOT, 0.001F)));
        bool both_jointed = run >= RUNS;
        hinge(&builder, 1, both_jointed);
        if (both_jointed)
            hinge(&builder, 2, false);
        model_hand model = model_hand_start(builder, run);
        if (run & 2)
            squeeze_near(&model, vec_add(SPOT, (vec3){0, 0.04F, 0.03F}), 0);
        else
            take_die(&model, false);
        ck_assert_msg(model_hand_seen(&model)->holding == 2, "run %d holds the wrong thing", run);
        ck_assert_int_eq(model.play->event_count, 1);
        play_end(model.play);
    }
}

START_TEST(a_controller_puts_its_fingers_on_what_it_takes_from_a_distance) {
    int wrapped = 0;
    for (int run = 0; run < TASKS * 12; run++) {
        const task *job = &TASK[run / 12];
        model_hand model = model_hand_start(set_table(job), run);
        vec3 off = vec_add((vec3){0, 0.03F, 0.04F}, random_point(&model.play->random, 0.015F));
        squeeze_near(&model, vec_add(vec_add(SPOT, job->grip), off), -0.4F * (float)(run % 4));
        lift(&model);
        ck_assert_msg(model_hand_seen(&model)->holding == 1, "run %d holds nothing", run);
        ck_assert_uint_ne(model_hand_seen(&model)->touching, 0);
        wrapped += __builtin_popcount(model_hand_seen(&model)->touching) >= 3;
        play_end(model.play);
    }
    ck_assert_int_gt(wrapped, TASKS * 12 * 2 / 3);
}

START_TEST(a_bottle_that_has_fallen_into_the_hand_is_caught_with_no_finger_left_inside) {
    for (int run = 0; run < 10; run++) {
        scene_builder builder = story_table();
        make_bottle(builder_object(&builder, vec_raise(SPOT, 0.3F)));
        model_hand model = model_hand_start(builder, run);
        model.play->objects_may_overtake = true;
        test_user *giver = play_join(model.play);
        test_hand *giving = story_squeeze(model.play, giver, HAND_RIGHT, vec_raise(SPOT, 0.5F));
        // The open hand is too far in, so the bottle comes down through its thumb or palm.
        task job = TASK[BOTTLE];
        job.grip.z -= 0.02F;
        job.grip.x += model.side == HAND_LEFT ? 0.025F : -0.025F;
        approach(&model, &job, 0.1F);
        giving->curl[FINGER_INDEX] = 0;
        model_hand_wait(&model, 0.1F);
        giving->tracked = false;
        model_hand_wait(&model, 0.8F);
        ck_assert_double_lt(play_hand_gap(model.play, model_hand_seen(&model), 1), -0.002);
        model_hand_reach(&model, model.acted.wrist.position, 1, 0.3F);
        ck_assert_msg(model_hand_seen(&model)->holding == 1, "run %d holds nothing", run);
        ck_assert_double_gt(play_hand_gap(model.play, model_hand_seen(&model), 1), -0.001);
        play_end(model.play);
    }
}

START_TEST(a_hold_outlasts_some_fingers_opening_while_the_others_grip) {
    for (int run = 0; run < 2 * RUNS; run++) {
        // The index finger comes off a bottle, as for a trigger, or the other three off a pinch.
        const task *job = &TASK[run < RUNS ? BOTTLE : DIE];
        model_hand model = model_hand_start(set_table(job), run);
        approach(&model, job, 0);
        close_on(&model, job->closed, 0.3F);
        lift(&model);
        for (int step = 9; step >= 0; step--) {
            for (int finger = FINGER_INDEX; finger < HAND_FINGERS; finger++)
                if ((finger == FINGER_INDEX) == (run < RUNS))
                    model.acted.curl[finger] = job->closed * (float)step / 10;
            model_hand_wait(&model, 0.03F);
        }
        model_hand_wait(&model, 0.5F);
        ck_assert_msg(model_hand_seen(&model)->holding == 1, "run %d lets go", run);
        model.play->objects_may_overtake = true;
        model_hand_reach(&model, model.acted.wrist.position, 0, 0.2F);
        ck_assert_int_eq(play_count(model.play, EVENT_RELEASE, REASON_OPENED), 1);
        ck_assert_int_eq(model.play->event_count, 2);
        play_end(model.play);
    }
}

TEST_CASE(grasping, a_die_a_bottle_a_plate_a_mug_and_a_fork_are_taken_with_no_jump,
          an_open_hand_brushing_past_takes_nothing,
          a_flat_palm_or_a_fist_pressed_on_an_object_takes_nothing,
          a_pinch_that_sinks_into_the_face_of_a_crate_or_a_door_takes_nothing,
          a_pinch_that_closed_on_the_way_takes_nothing_where_it_stops,
          nothing_is_taken_through_a_thin_cover,
          a_loose_object_wins_over_a_jointed_one_and_an_unlocked_over_a_locked,
          a_controller_puts_its_fingers_on_what_it_takes_from_a_distance,
          a_bottle_that_has_fallen_into_the_hand_is_caught_with_no_finger_left_inside,
          a_hold_outlasts_some_fingers_opening_while_the_others_grip)
