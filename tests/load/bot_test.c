// Actors in the built-in workshop, against the real solver.
#include <math.h>

#include "tests/load/bot_fixture.h"
#include "tests/support/suite.h"

enum { ON_THE_BENCH = 5 }; // The workshop's first objects.

static bool all_objects_grabbed(const troupe *cast) {
    for (uint32_t i = 0; i < ON_THE_BENCH; i++) {
        if (cast->grabs[i] == 0)
            return false;
    }
    return true;
}

START_TEST(every_object_is_picked_up_and_put_down_also_over_a_slow_link) {
    scene *workshop = troupe_workshop();
    for (unsigned lag = 0; lag <= TROUPE_RATE; lag += TROUPE_RATE) {
        troupe *cast = troupe_create(workshop, 4, 1, lag);
        troupe_confine(cast, (1U << ON_THE_BENCH) - 1);
        for (unsigned i = 0; i < cast->count; i++)
            cast->members[i].seen.socket_count = 0;
        for (int second = 0; !all_objects_grabbed(cast) || cast->put_down < 8; second++) {
            ck_assert_msg(second < 240, "only %u put down with a lag of %u", cast->put_down, lag);
            troupe_play(cast, 1);
        }
        ck_assert_uint_le(cast->drops, 1);
        troupe_free(cast);
    }
    scene_free(workshop);
}
END_TEST

START_TEST(a_crowd_competes_for_the_objects) {
    scene *workshop = troupe_workshop();
    troupe *cast = troupe_create(workshop, TROUPE_MAX_ACTORS, 1, 2);
    for (int second = 0; cast->refusals == 0; second++) {
        ck_assert_int_lt(second, 60);
        troupe_play(cast, 1);
    }
    troupe_free(cast);
    scene_free(workshop);
}
END_TEST

static bool both_hands_touch(const troupe *cast, const troupe_member *member) {
    avatar_view self;
    world_view_avatar(cast->room, member->id, &self);
    return self.hands[HAND_LEFT].touching && self.hands[HAND_RIGHT].touching;
}

START_TEST(strokers_keep_both_hands_on_things_and_take_none) {
    enum { USERS = 3, FRAMES = 30 * TROUPE_RATE };
    scene *workshop = troupe_workshop();
    troupe *cast = troupe_create(workshop, USERS, 1, 2);
    troupe_confine(cast, (1U << ON_THE_BENCH) - 1);
    for (unsigned i = 0; i < USERS; i++)
        cast->members[i].mind.strokes = true;
    unsigned touching = 0;
    while (cast->frame < FRAMES) {
        troupe_step(cast);
        for (unsigned i = 0; i < USERS; i++)
            touching += both_hands_touch(cast, &cast->members[i]);
    }
    ck_assert_uint_gt(touching, USERS * FRAMES / 3);
    for (unsigned i = 0; i < ON_THE_BENCH; i++)
        ck_assert_uint_eq(cast->grabs[i], 0);
    troupe_free(cast);
    scene_free(workshop);
}
END_TEST

START_TEST(roamers_turn_away_from_walls_and_keep_going) {
    enum { SECONDS = 40 };
    scene *workshop = troupe_workshop();
    troupe *cast = troupe_create(workshop, 4, 2, 2);
    for (unsigned i = 0; i < cast->count; i++)
        cast->members[i].seen.object_count = 0;
    troupe_play(cast, SECONDS);
    for (unsigned i = 0; i < cast->count; i++) {
        const troupe_member *member = &cast->members[i];
        ck_assert_uint_gt(member->mind.walker.stops, 0);
        ck_assert_float_gt(member->metres, 0.7F * SECONDS * member->mind.walker.speed);
    }
    troupe_free(cast);
    scene_free(workshop);
}
END_TEST

START_TEST(one_who_cannot_get_back_uses_the_floor_and_later_crouches_for_it) {
    scene *workshop = troupe_workshop();
    troupe *cast = troupe_create(workshop, 1, 3, 2);
    troupe_member *member = &cast->members[0];
    actor *mind = &member->mind;
    troupe_confine(cast, 0x3); // The mug and the bottle, which are neither thrown nor hung up.
    while (mind->phase != ACTOR_RETURN && cast->frame < 60 * TROUPE_RATE)
        troupe_step(cast);
    ck_assert_int_eq(mind->phase, ACTOR_RETURN);
    mind->time_left = 0;
    size_t carried = mind->object;
    troupe_confine(cast, 1U << carried);
    troupe_play(cast, 4);
    ck_assert(cast->put_down == 1 && cast->drops == 0);
    ck_assert_float_lt(grip_middle(&cast->objects[carried]).y - member->seen.feet.y, 0.2F);

    while (cast->grabs[carried] < 2 && cast->frame < 180 * TROUPE_RATE)
        troupe_step(cast);
    ck_assert_uint_eq(cast->grabs[carried], 2);
    ck_assert_float_lt(mind->body.posture.height, 1);
    troupe_free(cast);
    scene_free(workshop);
}
END_TEST

static vec3 feet_after_a_while(const scene *workshop, uint64_t seed) {
    troupe *cast = troupe_create(workshop, 1, seed, 2);
    troupe_play(cast, 8);
    vec3 feet = cast->members[0].seen.feet;
    troupe_free(cast);
    return feet;
}

START_TEST(the_seed_alone_decides_what_happens) {
    scene *workshop = troupe_workshop();
    vec3 first = feet_after_a_while(workshop, 4);
    ck_assert(vec_equal(first, feet_after_a_while(workshop, 4)));
    ck_assert(!vec_equal(first, feet_after_a_while(workshop, 5)));
    scene_free(workshop);
}
END_TEST

START_TEST(a_user_stands_still_until_a_state_covers_an_input) {
    actor mind;
    actor_start(&mind, 1);
    user_input input;
    actor_step(&mind, NULL, 1.0F / TROUPE_RATE, &input);
    ck_assert(input.move_x == 0 && input.move_z == 0);
    ck_assert_int_eq(input.hands[HAND_LEFT].source, HAND_BARE);
    actor_step(&mind, &(sight){.rig = {.seq = 1}}, 1.0F / TROUPE_RATE, &input);
    ck_assert_float_gt(hypotf(input.move_x, input.move_z), 0.9F);
}
END_TEST

TEST_CASE(actor, every_object_is_picked_up_and_put_down_also_over_a_slow_link,
          a_crowd_competes_for_the_objects, strokers_keep_both_hands_on_things_and_take_none,
          roamers_turn_away_from_walls_and_keep_going,
          one_who_cannot_get_back_uses_the_floor_and_later_crouches_for_it,
          the_seed_alone_decides_what_happens, a_user_stands_still_until_a_state_covers_an_input)
