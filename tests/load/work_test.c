// One actor at a time works each of the workshop's fittings, against the real solver.
#include "tests/load/bot_fixture.h"
#include "tests/support/suite.h"

// Indexes of the workshop's objects.
enum { WRENCH = 2, BALL = 4, HAMMER, NUT, DOOR, VALVE, DRAWER };
enum { PATIENCE = 300 * TROUPE_RATE, QUICK_LINK = 2, SLOW_LINK = TROUPE_RATE / 4 };

// Check runs each test in a process of its own, so these start afresh.
static scene *workshop;
static troupe *cast;

static void begin(uint32_t objects, unsigned lag) {
    workshop = troupe_workshop();
    cast = troupe_create(workshop, 1, 1, lag);
    troupe_confine(cast, objects);
}

static void end(void) {
    troupe_free(cast);
    scene_free(workshop);
}

static void play_until(const unsigned *count, unsigned least) {
    while (*count < least && cast->frame < PATIENCE)
        troupe_step(cast);
    ck_assert_msg(*count >= least, "the count is %u, not %u", *count, least);
}

START_TEST(the_door_the_valve_and_the_drawer_go_from_stop_to_stop_also_over_a_slow_link) {
    for (unsigned object = DOOR; object <= DRAWER; object++) {
        for (unsigned lag = QUICK_LINK; lag <= SLOW_LINK; lag += SLOW_LINK - QUICK_LINK) {
            begin(1U << object, lag);
            play_until(&cast->opened[object], 1);
            cast->closed[object] = 0;
            play_until(&cast->closed[object], 1);
            end();
        }
    }
}
END_TEST

START_TEST(the_wrench_is_taken_to_its_socket_and_the_hammer_out_of_its_own_and_back) {
    for (unsigned tool = WRENCH; tool <= HAMMER; tool += HAMMER - WRENCH) {
        begin(1U << tool, QUICK_LINK);
        play_until(&cast->socketed[tool], 1);
        ck_assert_uint_eq(world_view_object(cast->room, tool + 1).socket, tool == WRENCH ? 1 : 2);
        end();
    }
}
END_TEST

START_TEST(the_ball_is_thrown) {
    begin(1U << BALL, QUICK_LINK);
    unsigned fast_frames = 0;
    while (fast_frames < TROUPE_RATE / 4 && cast->frame < PATIENCE) {
        vec3 before = world_view_object(cast->room, BALL + 1).pose.position;
        troupe_step(cast);
        object_view ball = world_view_object(cast->room, BALL + 1);
        float speed = vec_length(vec_level(vec_sub(ball.pose.position, before))) * TROUPE_RATE;
        fast_frames = !ball.holder && speed > 2.5F ? fast_frames + 1 : 0;
    }
    ck_assert_uint_eq(fast_frames, TROUPE_RATE / 4);
    end();
}
END_TEST

// Whether the actor sets out for something, in a room that stands still.
static bool is_tempted(void) {
    troupe_member *member = &cast->members[0];
    for (int frame = 0; frame < 20 * TROUPE_RATE && member->mind.phase == ACTOR_ROAM; frame++)
        actor_step(&member->mind, &member->seen, 1.0F / TROUPE_RATE, &member->inputs[0]);
    return member->mind.phase != ACTOR_ROAM;
}

START_TEST(nobody_goes_for_what_is_locked_or_in_a_closed_drawer) {
    begin(1U << NUT, QUICK_LINK);
    troupe_play(cast, 1);
    ck_assert(!is_tempted());
    sight_object *drawer = &cast->objects[DRAWER];
    drawer->view.value = drawer->joint.max;
    drawer->view.pose.position.z += drawer->joint.max;
    cast->objects[NUT].view.pose.position.z += drawer->joint.max;
    ck_assert(is_tempted());
    ck_assert_uint_eq(cast->members[0].mind.object, NUT);
    end();
}
END_TEST

TEST_CASE(work, the_door_the_valve_and_the_drawer_go_from_stop_to_stop_also_over_a_slow_link,
          the_wrench_is_taken_to_its_socket_and_the_hammer_out_of_its_own_and_back,
          the_ball_is_thrown, nobody_goes_for_what_is_locked_or_in_a_closed_drawer)
