#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/import/obj/obj.h"
#include "scene/import/obj/polygon.h"
#include "tests/import/fixture.h"

#define CORNERS "v 0 0 0\nv 2 0 0\nv 2 3 0\nv 0 3 0\n"

static void assert_is_the_wall(const char *path) {
    const scene_description *scene = imported(path);
    ck_assert_uint_eq(scene->geometry.triangle_count, 2);
    ck_assert_double_eq(mesh_facing(&scene->geometry, 2), 6);
    assert_bounds(&scene->geometry, POINT(0, 0, 0), POINT(2, 3, 0));
    ck_assert_uint_eq(scene->warnings.count, 0);
}

START_TEST(a_wall_is_the_same_however_it_was_saved) {
    static const char *const spellings[] = {
        CORNERS "f 1 2 3 4\n",
        CORNERS "f 1 2 3 4",
        CORNERS "f 1 2 3 4\n\x1A",
        "\xEF\xBB\xBF" CORNERS "f 1 2 3 4\n",
        "v 0 0 0\r\nv 2 0 0\r\nv 2 3 0\r\nv 0 3 0\r\n\r\nf 1 2 3 4\r\n",
        "v 0 0 0\rv 2 0 0\rv 2 3 0\rv 0 3 0\rf 1 2 3 4\r",
        "  v\t0\t0  0 \n\tv +2. 0 -0\nv 2e0 .3E+1 0\nv 0 3.000 0\t\nf\t1  2\t3 4 \n",
        CORNERS "f -4 -3 -2 -1\nv 99 99 99\n",
        CORNERS "vt 0 0\nvn 0 0 1\ns off\nusemtl brick\nf 1/1 2//1 3/1/1 4/\nl 1 2\np 1\n",
        CORNERS "f 1 2 \\\n 3\\ \r\n4\n",
        "v 0 0 0 1 0 0\nv 2 0 0 255 0 0 255\nv 2 3 0 1.0\nv 0 3 0\nf 1 2 3 4\n",
        "f 1 2 3 4\n" CORNERS,
        "v nan nan nan\n" CORNERS "v inf -inf 1e999\nv -nan(ind) 0 0\nf 2 3 4 5\n",
        CORNERS "v 1.#QNAN0 -1.#IND00 1.#INF00\nf 1 2 3 4\n",
        "# Units: 12\n# in the garden\n# this file in mm\n" CORNERS "# Units: mm\nf 1 2 3 4\n",
        "# from C:\\models\\\n" CORNERS "g wall # in C:\\models\\\nf 1 2 3 4# the wall\n",
        "# B\xFCro \x81\no T\xFCr\n" CORNERS "f 1 2 3 4\n",
    };
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        given("WALL.OBJ", "%s", spellings[i]);
        assert_is_the_wall("WALL.OBJ");
    }
}
END_TEST

START_TEST(utf16_from_a_windows_shell_loads) {
    static const unsigned short text[] = u"\uFEFF" CORNERS "f 1 2 3 4\r\n";
    given_bytes("wall.obj", text, sizeof text - 2);
    assert_is_the_wall("wall.obj");
}
END_TEST

START_TEST(each_object_or_group_with_faces_is_a_part) {
    given("a.obj", CORNERS "f 1 2 3\no tree\ng trunk\nf 1 2 3 4\nf 1 2 4\ng\nf 2 3 4\ng empty\n");
    const scene_description *scene = imported("a.obj");
    ck_assert_uint_eq(scene->part_count, 3);
    ck_assert_uint_eq(scene->parts[1].first_triangle, 1);
    ck_assert_uint_eq(scene->parts[1].triangle_count, 3);
}
END_TEST

START_TEST(map_coordinates_keep_their_millimetres) {
    given("a.obj", "v 500000.001 0 6000000.002\nv 500001 0 6000001\nv 500001 1 6000001\nf 1 2 3");
    assert_point(imported("a.obj")->geometry.vertices[0], 500000.001, 0, 6000000.002);
}
END_TEST

START_TEST(stated_units_are_applied_unless_a_scale_is_given) {
    static const struct {
        const char *header;
        double metres;
    } cases[] = {
        {"# Alias OBJ Model File\r\n# Exported from SketchUp\r\n# File units = inches\r\n", 0.0254},
        {"\xEF\xBB\xBF# File units = feet\n", 0.3048},
        {"# This file uses centimeters as units for non-parametric coordinates.\n\n", 0.01},
        {"mtllib a.mtl\n#Units millimeters\n", 0.001},
        {"  # Units: Metres, Z up\n", 1},
        {"# units in mm\n", 0.001},
        {"# unit: in\n", 0.0254},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double metres = cases[i].metres;
        given("a.obj", "%s" CORNERS "f 1 2 3 4\n", cases[i].header);
        const scene_description *scene = imported("a.obj");
        assert_bounds(&scene->geometry, POINT(0, 0, 0), POINT(2 * metres, 3 * metres, 0));
        assert_point(scene->world->scale, metres, metres, metres);

        given("a.json", "{'world': [{'mesh': 'a.obj', 'scale': 1}], 'objects': [{'name': 'a', "
                        "'mesh': 'a.obj'}, {'name': 'b', 'mesh': 'a.obj', 'scale': 0.5}]}");
        scene = imported("a.json");
        assert_bounds(&scene->geometry, POINT(0, 0, 0), POINT(2, 3, 0));
        assert_bounds(scene->object_meshes, POINT(0, 0, 0), POINT(2 * metres, 3 * metres, 0));
        assert_bounds(scene->object_meshes + 1, POINT(0, 0, 0), POINT(1, 1.5, 0));
    }
}
END_TEST

#define SURVEYED                                                                                   \
    "v 2683456 412 -1247890\nv 2683456 412 -1247880\nv 2683466 412 -1247880\no floor\nf -3 -2 "    \
    "-1\n"

START_TEST(stray_parts_are_named_and_left_out) {
    static const char *const cases[][2] = {
        {"o Survey point\n" TRIANGLE_OBJ SURVEYED,
         "a.obj: the part 'Survey point' has 1 stray triangle at (0, 0, 0), 2683.5 km from the "
         "rest"},
        {TRIANGLE_OBJ "f 1 3 2\n" SURVEYED, "a part with no name has 2 stray triangles"},
        {SURVEYED "v 0 0 0\nf 1 2 4\n", "the part 'floor' has 1 stray triangle at (0, 0, 0)"},
        {SURVEYED "v 0 1e30 0\ng spike\nf 1 2 4\n", "the part 'spike' has 1 stray triangle"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        given("a.obj", "%s", cases[i][0]);
        const scene_description *scene = imported("a.obj");
        assert_bounds(&scene->geometry, POINT(2683456, 412, -1247890),
                      POINT(2683466, 412, -1247880));
        assert_warned(scene, cases[i][1]);
    }
    given("a.obj", "o peg\n" TRIANGLE_OBJ "o floor\nv 5000 0 0\nv 5000 0 9\nv 5009 0 0\nf 4 5 6\n");
    const scene_description *scene = imported("a.obj");
    assert_warned(scene, "the part 'peg' has 1 stray triangle at (0, 0, 0), 5 km from the rest");
    ck_assert_uint_eq(scene->geometry.triangle_count, 2); // There is space for it.

    given("a.obj", "v 0 0 0\nv 0 0 9\nv 9 0 0\nf 1 2 3\nf 1 3 2\n"
                   "v 50000 0 0\nv 50000 0 90\nv 50090 0 0\nf 4 5 6\n");
    ck_assert_uint_eq(imported("a.obj")->geometry.triangle_count, 3); // Neither end is a stray.
}
END_TEST

START_TEST(what_is_skipped_is_reported_once) {
    given("a.obj", TRIANGLE_OBJ "f 1 2\nf 1\nsurf 0 1 0 1 1 2 3\nF 1 2 3\n");
    const scene_description *scene = imported("a.obj");
    ck_assert_uint_eq(scene->warnings.count, 3);
    assert_warned(scene, "a.obj: line 5: skipped a face with fewer than 3 corners; 2 in all");
    assert_warned(scene, "line 7: skipped a free-form surface");
    assert_warned(scene, "line 8: skipped a line that is not an OBJ statement");

    given("a.obj", CORNERS);
    assert_warned(imported("a.obj"), "it has no triangles");
}
END_TEST

START_TEST(a_broken_file_is_refused_with_the_line_and_the_cause) {
    static const char *const cases[][2] = {
        {CORNERS "f 1 2 5\n", "line 5: there is no vertex 5; the file has 4"},
        {CORNERS "f 0 1 2\n", "line 5: there is no vertex 0"},
        {"v 0 0 0\nf -1 -2 -3\n" CORNERS, "line 2: there is no vertex -2; the file has 1 so far"},
        {CORNERS "f 1 2 -99999999999999999999\n", "line 5: there is no vertex -9"},
        {CORNERS "f 1 2 4294967297\n", "line 5: there is no vertex 4294967297"},
        {CORNERS "\r\nf 1 \\\n2 3.5\n", "line 6: '3.5' is not a vertex number"},
        {"v 0 0\n", "line 1: a vertex needs 3 numbers, and this has 2"},
        {CORNERS "v 0 nan 0\nf 1 2 5",
         "line 6: it uses the vertex on line 5, which is not a finite"},
        {"v 0 1e999 0\nf 1 1 1", "the vertex on line 1, which is not a finite number"},
        {"v 0 0 -1.#IND00\nf 1 1 1", "the vertex on line 1, which is not a finite number"},
        {"v 0 1,5 0\n", "'1,5' is not a finite number; use a decimal point"},
        {"v 0 \x1B[2J 0\n", "'?[2J' is not a finite number"},
        {"<html>Not found</html>\n", "it is not an OBJ mesh"},
        {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
        {"", "it is empty"},
        {"v 1e300 0 0\nf 1 1 1\n", "beyond the limit"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        given("a.obj", "%s", cases[i][0]);
        assert_refused("a.obj", cases[i][1]);
    }
    given_bytes("a.obj", "v 0 0 0\nv\0\1\2", 12);
    assert_refused("a.obj", "line 2: this is binary data");
}
END_TEST

START_TEST(a_face_may_have_only_so_many_corners) {
    static char face[2 * POLYGON_MAX_CORNERS + 1];
    for (size_t i = 0; i < POLYGON_MAX_CORNERS; i++)
        snprintf(face + 2 * i, 3, " %zu", i % 4 + 1);
    given("a.obj", CORNERS "f%s", face);
    ck_assert_uint_eq(imported("a.obj")->geometry.triangle_count, POLYGON_MAX_CORNERS - 2);
    given("a.obj", CORNERS "f%s 1", face);
    assert_refused("a.obj", "line 5: a face has more than the limit of 16384 corners");
}
END_TEST

START_TEST(reading_stops_at_the_triangle_limit) {
    static const unsigned char text[] = CORNERS "f 1 2 3 4\nf 1 2 3\n";
    model_input input = {
        .file = {"a.obj", NULL}, .contents = {text, sizeof text - 1, NULL}, .max_triangles = 2};
    model result = {0};
    failure error;
    ck_assert(!obj_read(&input, &result, &error));
    ck_assert_str_eq(error.message, "a.obj: line 6: " TOO_MANY_TRIANGLES);
    model_free(&result);
}
END_TEST

TEST_CASE(obj, a_wall_is_the_same_however_it_was_saved, utf16_from_a_windows_shell_loads,
          each_object_or_group_with_faces_is_a_part, map_coordinates_keep_their_millimetres,
          stated_units_are_applied_unless_a_scale_is_given, stray_parts_are_named_and_left_out,
          what_is_skipped_is_reported_once, a_broken_file_is_refused_with_the_line_and_the_cause,
          a_face_may_have_only_so_many_corners, reading_stops_at_the_triangle_limit)
