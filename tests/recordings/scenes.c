// Walkers in real scenes: a short audit of each, and routes that people would take.
#include "scene/import/import.h"
#include "tests/audit/audit.h"
#include "tests/audit/lead.h"
#include "tests/audit/paths.h"
#include "tests/recordings/data_folder.h"
#include "tests/support/suite.h"

// With `step` above 0, that is the scene's walk.step.
static audit_scene open_scene(const char *name, float step) {
    char path[PATH_MAX];
    data_path(path, "scenes", name);
    scene_description description;
    audit_scene audited;
    failure error;
    ck_assert_msg(import_scene(path, NULL, &description, &error), "%s", error.message);
    if (step > 0)
        description.walk.step = step;
    ck_assert_msg(audit_scene_open(&audited, &description, &error), "%s", error.message);
    return audited;
}

START_TEST(a_short_audit_of_each_scene_finds_nothing) {
    static const char *const NAMES[] = {"zdm2.glb",
                                        "dream_apartment.glb",
                                        "fantasy_inn.glb",
                                        "ecctrl_testmap.glb",
                                        "navcat_proto_level.glb",
                                        "recast_dungeon.obj",
                                        "recast_nav_test.obj",
                                        "recast_undulating.obj"};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++) {
        audit_scene audited = open_scene(NAMES[i], 0);
        audit_result result =
            audit_run(&audited, (audit_plan){.moves = 40000, .seed = 1, .threads = 2});
        AUDIT_ASSERT_CLEAN(&result, &audited);
        ck_assert_msg(result.counts[COUNT_MILLIMETRES] > 1000000 &&
                          result.counts[COUNT_ROUTE_MADE] > 20000,
                      "the walkers hardly moved in %s", NAMES[i]);
        audit_scene_close(&audited);
    }
}

// Leads walkers from each stop to the next and from the last back to the first, at a walk and at a
// run, with short steps and long ones.
static void tour(const audit_scene *audited, const vec3 *stops, size_t count, size_t most_spots) {
    static const lead_pace PACES[] = {
        {1.4F, 1.0F / 90}, {1.4F, 0.1F}, {5, 1.0F / 240}, {5, 1.0F / 30}};
    list spots = paths_survey(audited, stops[0], most_spots);
    audit_result result = {0};
    for (size_t i = 0; i < count; i++) {
        size_t from = paths_nearest(&spots, stops[i]);
        ck_assert_msg(vec_distance(((spot *)spots.items)[from].feet, stops[i]) < 0.25F,
                      "no path leads to stop %zu", i);
        list route = paths_route(&spots, from, paths_nearest(&spots, stops[(i + 1) % count]));
        for (size_t pace = 0; pace < sizeof PACES / sizeof *PACES; pace++)
            lead_along(audited, &route, PACES[pace], i, &result);
        list_free(&route);
    }
    AUDIT_ASSERT_CLEAN(&result, audited);
    ck_assert_double_lt(result.slowest_loss, 0.01);
    list_free(&spots);
}

static void tour_scene(const char *name, const vec3 *stops, size_t count) {
    audit_scene audited = open_scene(name, 0);
    tour(&audited, stops, count, SIZE_MAX);
    audit_scene_close(&audited);
}

// Its risers are 0.4 m and at the top 0.5 m, which is over the default step. The paths are kept
// near each flight, so that none goes round by a ramp.
START_TEST(a_walker_is_led_up_and_down_three_flights_of_stairs_in_zdm2) {
    const vec3 flights[][2] = {{{0.1F, -6.82F, -7}, {0.1F, -3.62F, 0.5F}},
                               {{9.5F, -3.62F, 2.5F}, {9.5F, -2.02F, 7}},
                               {{-3.5F, -3.62F, 0.6F}, {-11.5F, -0.42F, 0.6F}}};
    audit_scene audited = open_scene("zdm2.glb", 0.51F);
    for (int i = 0; i < 3; i++)
        tour(&audited, flights[i], 2, 16000);
    audit_scene_close(&audited);
}

START_TEST(a_walker_is_led_down_and_up_the_ramps_in_zdm2) {
    const vec3 stops[] = {{7, -3.62F, -0.7F}, {-10, -6.82F, -12}, {3, -2.02F, 16}};
    tour_scene("zdm2.glb", stops, 3);
}

START_TEST(a_walker_is_led_down_the_spiral_stair_of_the_dungeon_and_up_to_its_far_end) {
    const vec3 stops[] = {{10, 10, -22.2F}, {-10.4F, 0, 0}, {19, 15.2F, -70}};
    tour_scene("recast_dungeon.obj", stops, 3);
}

START_TEST(a_walker_is_led_from_room_to_room_in_the_apartment) {
    const vec3 living_room = {8.5F, 0, -7}, kitchen = {11.2F, 0, -4}, bathroom = {5.9F, 0, -4.8F},
               lavatory = {5.7F, 0, -9.5F}, bedroom = {7.5F, 0, -10}, hall = {5.3F, 0, -7.3F};
    const vec3 stops[] = {living_room, bathroom, kitchen, lavatory, bedroom, hall};
    tour_scene("dream_apartment.glb", stops, 6);
}

TEST_CASE(scenes, a_walker_is_led_up_and_down_three_flights_of_stairs_in_zdm2,
          a_short_audit_of_each_scene_finds_nothing, a_walker_is_led_down_and_up_the_ramps_in_zdm2,
          a_walker_is_led_down_the_spiral_stair_of_the_dungeon_and_up_to_its_far_end,
          a_walker_is_led_from_room_to_room_in_the_apartment)
