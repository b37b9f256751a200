// One bot at a time works each of the workshop's fittings, against the real solver.
#include "tests/load/bot_fixture.h"
#include "tests/support/suite.h"

// Indexes of the workshop's objects.
enum { WRENCH = 2, BALL = 4, HAMMER, NUT, DOOR, VALVE, DRAWER };
enum { PATIENCE = 300 * FIXTURE_RATE, SHORT_LAG = 2, LONG_LAG = FIXTURE_RATE / 4 };

// Check runs each test in a process of its own, so these start afresh.
static scene *workshop;
static bot_fixture *fixture;

static void begin(uint32_t objects, unsigned lag) {
    workshop = bot_fixture_workshop();
    fixture = bot_fixture_create(workshop, 1, 1, lag);
    bot_fixture_confine(fixture, objects);
}

static void end(void) {
    bot_fixture_free(fixture);
    scene_free(workshop);
}

static void play_until(const unsigned *count, unsigned least) {
    while (*count < least && fixture->frame < PATIENCE)
        bot_fixture_step(fixture);
    ck_assert_msg(*count >= least, "the count is %u, not %u", *count, least);
}

START_TEST(the_door_the_valve_and_the_drawer_go_from_stop_to_stop_also_with_lag) {
    for (unsigned object = DOOR; object <= DRAWER; object++) {
        for (unsigned lag = SHORT_LAG; lag <= LONG_LAG; lag += LONG_LAG - SHORT_LAG) {
            begin(1U << object, lag);
            play_until(&fixture->opened[object], 1);
            fixture->closed[object] = 0;
            play_until(&fixture->closed[object], 1);
            end();
        }
    }
}
END_TEST

START_TEST(the_wrench_is_taken_to_its_socket_and_the_hammer_out_of_its_own_and_back) {
    for (unsigned tool = WRENCH; tool <= HAMMER; tool += HAMMER - WRENCH) {
        begin(1U << tool, SHORT_LAG);
        play_until(&fixture->socketed[tool], 1);
        ck_assert_uint_eq(world_view_object(fixture->world, tool + 1).socket,
                          tool == WRENCH ? 1 : 2);
        end();
    }
}
END_TEST

START_TEST(the_ball_is_thrown) {
    begin(1U << BALL, SHORT_LAG);
    unsigned fast_frames = 0;
    while (fast_frames < FIXTURE_RATE / 4 && fixture->frame < PATIENCE) {
        vec3 before = world_view_object(fixture->world, BALL + 1).pose.position;
        bot_fixture_step(fixture);
        object_view ball = world_view_object(fixture->world, BALL + 1);
        float speed = vec_length(vec_level(vec_sub(ball.pose.position, before))) * FIXTURE_RATE;
        fast_frames = !ball.holder && speed > 2.5F ? fast_frames + 1 : 0;
    }
    ck_assert_uint_eq(fast_frames, FIXTURE_RATE / 4);
    end();
}
END_TEST

// Whether the bot sets out for something, in a room that stands still.
static bool is_tempted(void) {
    bot_user *user = &fixture->users[0];
    for (int frame = 0; frame < 20 * FIXTURE_RATE && user->bot.phase == BOT_ROAM; frame++)
        bot_step(&user->bot, &user->view, 1.0F / FIXTURE_RATE, &user->inputs[0]);
    return user->bot.phase != BOT_ROAM;
}

START_TEST(nobody_goes_for_what_is_locked_or_in_a_closed_drawer) {
    begin(1U << NUT, SHORT_LAG);
    bot_fixture_play(fixture, 1);
    ck_assert(!is_tempted());
    known_object *drawer = &fixture->objects[DRAWER];
    drawer->view.value = drawer->joint.max;
    drawer->view.pose.position.z += drawer->joint.max;
    fixture->objects[NUT].view.pose.position.z += drawer->joint.max;
    ck_assert(is_tempted());
    ck_assert_uint_eq(fixture->users[0].bot.object, NUT);
    end();
}
END_TEST

TEST_CASE(work, the_door_the_valve_and_the_drawer_go_from_stop_to_stop_also_with_lag,
          the_wrench_is_taken_to_its_socket_and_the_hammer_out_of_its_own_and_back,
          the_ball_is_thrown, nobody_goes_for_what_is_locked_or_in_a_closed_drawer)
