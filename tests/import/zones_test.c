// Zones, and objects that are only there to be copied, in a manifest and in extras.
#include "tests/import/gltf_fixture.h"

START_TEST(a_manifest_has_zones_and_absent_objects) {
    given("t.obj", TRIANGLE_OBJ);
    given("s.json", "{'zones': [{'name': 'bay', 'position': [1, 2, 3], 'size': [4, 5, 6]}],"
                    " 'objects': [{'name': 'a', 'mesh': 't.obj'},"
                    " {'name': 'b', 'mesh': 't.obj', 'present': false}]}");
    const scene_description *scene = imported("s.json");
    ck_assert(scene->zone_count == 1 && scene->zones->rotation[3] == 1);
    ck_assert_str_eq(scene->zones->name, "bay");
    assert_point(scene->zones->position, 1, 2, 3);
    assert_point(scene->zones->size, 4, 5, 6);
    ck_assert(!scene->objects[0].absent && scene->objects[1].absent);
}
END_TEST

START_TEST(a_wrong_zone_is_refused_with_its_place) {
    static const char *const cases[][2] = {
        {"{'size': [1, 1, 1]}", "zones[0]"},
        {"{'name': 'a'}", "size"},
        {"{'name': 'a', 'size': [1, 0, 1]}", "must all be above 0"},
        {"{'name': 'a', 'sise': [1, 1, 1]}", "did you mean"},
        {"{'name': 'a', 'size': [1, 1, 1]}, {'name': 'a', 'size': [1, 1, 1]}", "already named"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        given("s.json", "{'zones': [%s]}", cases[i][0]);
        assert_refused("s.json", cases[i][1]);
    }
}
END_TEST

START_TEST(an_empty_is_a_zone_of_twice_its_scale) {
    given_square();
    change("nodes", "[{'mesh': 0, 'children': [1, 2]},"
                    " {'name': 'bay', 'translation': [1, 2, 3], 'scale': [2, -0.5, 1],"
                    " 'extras': {'zone': 'True'}},"
                    " {'name': 'spare', 'mesh': 0, 'extras': {'object': 1, 'present': 0}}]");
    given("s.json", "{'world': [{'mesh': 'a.gltf'}, {'mesh': 'a.gltf', 'up': 'z', 'scale': 2}]}");
    const scene_description *scene = imported("s.json");
    ck_assert(scene->zone_count == 2 && scene->objects[0].absent);
    assert_point(scene->zones[0].position, 1, 2, 3);
    assert_point(scene->zones[0].size, 4, 1, 2);
    ck_assert_str_eq(scene->zones[1].name, "bay-2");
    assert_point(scene->zones[1].position, 2, 6, -4);
    assert_point(scene->zones[1].size, 8, 4, 2);
}
END_TEST

TEST_CASE(zones, a_manifest_has_zones_and_absent_objects, a_wrong_zone_is_refused_with_its_place,
          an_empty_is_a_zone_of_twice_its_scale)
