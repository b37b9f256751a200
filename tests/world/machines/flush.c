// Machines among things that are modelled flush with one another, or a little sunk in.
#include <stdio.h>

#include "tests/world/machines/plant.h"

enum { MACHINE = 1, CRATE, SECOND };

#define SLIDER(axis, keys) ", 'joint': {'type': 'slider', 'axis': " axis ", " keys "}"

// The crate is half a metre each way, and has its base at this height.
static play *start_with_crate(const char *scenery, const char *machine, float base,
                              const char *more) {
    char keys[1024];
    snprintf(keys, sizeof keys,
             "'objects': [{'name': 'machine', %s}, {'name': 'crate', 'mesh': 'box.obj', "
             "'position': [4, %g, 0], 'scale': 0.5}%s]",
             machine, (double)base, more);
    return plant_start(scenery, keys);
}

START_TEST(a_press_stops_on_a_stack_and_sinks_none_of_it) {
    static const char PRESS[] =
        BOX(4, 1.5, 0, 2, 0.2, 2) SLIDER("[0, -1, 0]", "'max': 1.5, 'speed': 1");
    static const char ON_TOP[] = ", {'name': 'top', " BOX(4, 0.5, 0, 0.3, 0.3, 0.3) "}";
    const float bases[] = {0, -0.01F, -0.05F, 0};
    for (int run = 0; run < 4; run++) {
        bool stack = run == 3;
        play *play = start_with_crate("", PRESS, bases[run], stack ? ON_TOP : "");
        plant_send(play, MACHINE, 1.5);
        plant_wait(play, 2);
        ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_BLOCKED), 1);
        ASSERT_NEAR(props_position(play, CRATE), 4, bases[run], 0, 0.002F);
        ASSERT_NEAR(props_position(play, MACHINE), 4, bases[run] + (stack ? 0.8F : 0.5F), 0,
                    0.003F);
        if (stack)
            ASSERT_NEAR(props_position(play, SECOND), 4, 0.5F, 0, 0.002F);
        play_end(play);
    }
}
END_TEST

START_TEST(a_ram_pushes_a_row_that_it_touches_as_far_as_the_wall) {
    static const char WALL[] = ", {" BOX(5.6, 0, 0, 0.2, 3, 4) "}";
    static const char RAM[] =
        BOX(3.65, 0, 0, 0.2, 1, 1) SLIDER("[1, 0, 0]", "'max': 3, 'speed': 1");
    static const char NEXT[] = ", {'name': 'next', " BOX(4.5, 0, 0, 0.5, 0.5, 0.5) "}";
    play *play = start_with_crate(WALL, RAM, 0, NEXT);
    plant_send(play, MACHINE, 3);
    plant_wait(play, 2);
    ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_BLOCKED), 1);
    ASSERT_NEAR(props_position(play, SECOND), 5.25F, 0, 0, 0.005F);
    ASSERT_NEAR(props_position(play, CRATE), 4.75F, 0, 0, 0.005F);
    ck_assert_float_eq_tol(plant_value(play, MACHINE), 0.75F, 0.005F);
    play_end(play);
}
END_TEST

START_TEST(a_wagon_that_is_flush_with_the_floor_takes_its_load) {
    static const char WAGON[] =
        BOX(4, -0.1, 0, 2, 0.1, 2) SLIDER("[1, 0, 0]", "'max': 3, 'speed': 5");
    // Only its edge is on the deck.
    static const char BESIDE[] = ", {'name': 'beside', " BOX(4, 0, 1.2, 0.5, 0.2, 0.5) "}";
    play *play = start_with_crate("", WAGON, 0, BESIDE);
    plant_send(play, MACHINE, 3);
    plant_wait(play, 2);
    ASSERT_NEAR(props_position(play, CRATE), 7, 0, 0, 0.003F);
    ck_assert_float_lt(props_position(play, SECOND).x, 4.5F);
    play_end(play);
}
END_TEST

START_TEST(a_lift_that_collides_arrives_on_the_floor_that_it_was_modelled_on) {
    static const char LIFT[] =
        BOX(-4, 0, 0, 2, 0.1, 2) SLIDER("[0, 1, 0]", "'max': 1, 'speed': 2, 'collide': true");
    play *play = start_with_crate("", LIFT, 0, "");
    for (int value = 1; value >= 0; value--) {
        plant_send(play, MACHINE, value);
        plant_wait(play, 1);
    }
    ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_MIN), 1);
    ck_assert_int_eq(play_count(play, EVENT_STOP, REASON_BLOCKED), 0);
    play_end(play);
}
END_TEST

START_TEST(a_rider_at_the_edge_of_a_zone_on_the_wagon_stays_in_it) {
#define ZONED(speed)                                                                               \
    "'zones': [{'name': 'cab', 'parent': 'wagon', 'position': [-0.97, 1, 0], 'size': [2, 2, "      \
    "2]}], 'objects': [{'name': 'wagon', " BOX(0, 0, 0, 4, 0.1, 2)                                 \
        SLIDER("[1, 0, 0]", "'max': 3" speed) "}]"
    static const char *const KEYS[] = {ZONED(", 'speed': 5"), ZONED("")};
    for (int run = 0; run < 2; run++) {
        play *play = plant_start("", KEYS[run]);
        plant_wait(play, 0.2F);
        plant_send(play, MACHINE, 3);
        plant_wait(play, 1);
        ASSERT_NEAR(play->users->seen.feet, 3, 0.1F, 0, 0.002F);
        ck_assert_int_eq(play_count(play, EVENT_ENTER, REASON_NONE), 1);
        ck_assert_int_eq(play_count(play, EVENT_LEAVE, REASON_NONE), 0);
        play_end(play);
    }
}
END_TEST

START_TEST(a_user_who_joins_on_a_low_deck_stands_on_it_and_not_in_it) {
    play *play = plant_start("", "'objects': [{'name': 'deck', " BOX(0, 0.1, 0, 2, 0.1, 2)
                                     SLIDER("[0, 1, 0]", "'speed': 1") "}]");
    ASSERT_NEAR(play->users->seen.feet, 0, 0.2F, 0, 0.001F);
    play_end(play);
}
END_TEST

START_TEST(a_user_who_joins_where_a_wagon_stands_is_put_beside_it) {
    play *play = plant_start("", "'objects': [{'name': 'wagon', " BOX(0, 0, -0.5, 2, 1, 2)
                                     SLIDER("[1, 0, 0]", "'speed': 1") "}]");
    ASSERT_NEAR(play->users->seen.feet, 0, 0, 0.75F, 0.001F);
    play_end(play);
}
END_TEST

TEST_CASE(machines_flush, a_user_who_joins_where_a_wagon_stands_is_put_beside_it,
          a_user_who_joins_on_a_low_deck_stands_on_it_and_not_in_it,
          a_press_stops_on_a_stack_and_sinks_none_of_it,
          a_ram_pushes_a_row_that_it_touches_as_far_as_the_wall,
          a_wagon_that_is_flush_with_the_floor_takes_its_load,
          a_lift_that_collides_arrives_on_the_floor_that_it_was_modelled_on,
          a_rider_at_the_edge_of_a_zone_on_the_wagon_stays_in_it)
