// Users and objects that come into zones and go out of them.
#include <stdio.h>
#include <string.h>

#include "tests/support/suite.h"
#include "tests/world/fixtures/props.h"
#include "world/commands.h"

static void add_zone(scene_builder *builder, vec3 position, vec3 size, float yaw) {
    builder->zones[builder->zone_count].position = position;
    builder->zones[builder->zone_count].size = size;
    builder->zones[builder->zone_count++].yaw = yaw;
}

// The zone events so far, as "+u1" for a user who entered zone 1, or "-o2" for an object that left
// 2.
static void assert_story(const play *play, const char *expected) {
    char story[128] = "";
    for (const step_event *event = play->events; event < play->events + play->event_count; event++)
        if (event->zone)
            snprintf(story + strlen(story), sizeof story - strlen(story), "%s%c%c%u",
                     *story ? " " : "", event->kind == EVENT_ENTER ? '+' : '-',
                     event->user ? 'u' : 'o', event->zone);
    ck_assert_str_eq(story, expected);
}

START_TEST(a_user_walks_through_zones_at_any_height_but_not_past_a_turned_one) {
    for (int run = 0; run < 3; run++) {
        scene_builder builder = builder_with_floor();
        add_zone(&builder, (vec3){0, 0.05F, -2}, (vec3){1, 0.1F, 1}, 0);
        add_zone(&builder, (vec3){0, 1.5F, -4}, (vec3){1, 0.1F, 1}, 0);
        add_zone(&builder, (vec3){0, 2.5F, -5}, (vec3){1, 1, 1}, 0);
        add_zone(&builder, (vec3){1, 1, -6}, (vec3){4, 2, 0.5F}, VEC_PI / 2);
        add_zone(&builder, (vec3){0, 1, -9}, (vec3){4, 2, 4}, 0.5F);
        play *play = props_start(builder, run);
        play_walk(play, play->users, 0, -3, 3);
        zone_marks zones = world_user_zones(play->world, 1);
        ck_assert(zone_marked(&zones, 5) && !zone_marked(&zones, 1));
        play_leave(play, play->users);
        play_step(play);
        assert_story(play, "+u1 -u1 +u2 -u2 +u5 -u5");
        play_end(play);
    }
}
END_TEST

START_TEST(trembling_at_an_edge_enters_once) {
    scene_builder builder = builder_with_floor();
    add_zone(&builder, (vec3){0, 1, -1}, (vec3){2, 2, 1.99F}, 0);
    play *play = props_start(builder, 0);
    for (int i = 0; i < 50; i++)
        play_walk(play, play->users, 0, i % 2 ? 0.1F : -0.1F, 0.1F);
    assert_story(play, "+u1");
    play_end(play);
}
END_TEST

START_TEST(an_object_is_carried_out_falls_through_and_is_put_back_across) {
    scene_builder builder = story_table();
    uint32_t box = props_box(&builder, (vec3){0.2F, TABLE_TOP, -0.45F}, (vec3){0.08F, 0.1F, 0.08F});
    add_zone(&builder, (vec3){0, 1, -0.7F}, (vec3){1, 0.2F, 0.8F}, 0);
    add_zone(&builder, (vec3){5, 1, 0}, (vec3){1, 0.001F, 1}, 0);
    add_zone(&builder, (vec3){2.5F, 1, 0}, (vec3){1, 20, 20}, 0);
    play *play = props_start(builder, 1);
    zone_marks zones = world_object_zones(play->world, box);
    ck_assert(zone_marked(&zones, 1));
    props_take(play, box, (vec3){0.2F, TABLE_TOP + 0.05F, -0.45F});
    props_move(play, (vec3){0, 0.3F, 0}, 1);
    assert_story(play, "-o1");
    command_move(play->world, box, &(object_placement){.position = {5, 6, 0}, .falls = true});
    props_settle(play);
    assert_story(play, "-o1 +o2 -o2");
    command_reset(play->world, false);
    command_remove(play->world, box);
    play_step(play);
    assert_story(play, "-o1 +o2 -o2 +o1 -o1");
    play_end(play);
}
END_TEST

TEST_CASE(zones, a_user_walks_through_zones_at_any_height_but_not_past_a_turned_one,
          trembling_at_an_edge_enters_once,
          an_object_is_carried_out_falls_through_and_is_put_back_across)
