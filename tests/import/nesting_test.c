// Trees of objects: from a glTF's parenting, and from the names in a scene.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "collision/geometry/assembly.h"
#include "scene/import/affine.h"
#include "tests/import/gltf_fixture.h"

#define TWICE "{'world': [{'mesh': 'a.gltf'}, {'mesh': 'a.gltf', 'position': [9, 0, 0]}]}"

static void assert_names(const scene_description *scene, const char *expected) {
    char all[1024] = "";
    for (size_t i = 0, used = 0; i < scene->object_count; i++, used = strlen(all)) {
        const source_object *object = &scene->objects[i];
        snprintf(all + used, sizeof all - used, "%s%s%s%s", i ? " " : "", object->name,
                 object->parent.name ? "<" : "", object->parent.name ? object->parent.name : "");
    }
    ck_assert_str_eq(all, expected);
}

static size_t triangles_of(const scene_description *scene, const char *name) {
    return scene->object_meshes[object_named(scene, name)->mesh].triangle_count;
}

static const source_condition *condition_of(const scene_description *scene, const char *name,
                                            size_t index) {
    return (source_condition *)object_named(scene, name)->conditions.items + index;
}

START_TEST(an_object_within_another_is_its_part_and_comes_after_the_outermost) {
    given_nodes("[{'children': [1, 7]},"
                " {'name': 'a', 'mesh': 0, 'extras': {'joint': 1}, 'children': [2],"
                "  'scale': [2, 2, 2], 'rotation': " QUARTER_TURN "},"
                " {'mesh': 0, 'children': [3], 'translation': [1, 0, 0]},"
                " {'name': 'b', 'mesh': 0, 'extras': {'joint': 1}, 'children': [4]},"
                " {'name': 'c', 'mesh': 0, 'extras': {'joint': 1}, 'children': [5, 6]},"
                " {'name': 'd', 'mesh': 0, 'extras': {'mass': 1}, 'translation': [0, 1, 0]},"
                " {'name': 'e', 'mesh': 0, 'extras': {'mass': 1, 'parent': 0}},"
                " {'children': [8]}, {'children': [9]}, {'children': [10]},"
                " {'name': 'b', 'mesh': 0, 'extras': {'mass': 1}}]");
    given("s.json", TWICE);
    const scene_description *scene = assembled("s.json", NULL);
    assert_quiet(scene);
    assert_names(scene, "a b a-2 b-2 b-3<a c<b-3 d<c e b-4<a-2 c-2<b-4 d-2<c-2 e-2");
    ck_assert(triangles_of(scene, "a") == 4 && triangles_of(scene, "c") == 2);
    const source_object *d = object_named(scene, "d-2");
    assert_point(d->placement.position, 9, 2, -2);
    assert_bounds(&scene->object_meshes[d->mesh], POINT(0, 0, 0), POINT(2, 2, 0));
    ck_assert(d->node.entry == 1 && d->node.index == 5 && d->socket);
}
END_TEST

START_TEST(sockets_and_zones_belong_to_the_object_above_them) {
    given_nodes("[{'children': [1, 5, 6]},"
                " {'name': 'wheel', 'mesh': 0, 'children': [2],"
                "  'extras': {'joint': 1, 'socket': 1, 'zone': 1}},"
                " {'name': 'nothing', 'extras': {'mass': 1}, 'children': [3, 4]},"
                " {'extras': {'socket': 1}}, {'extras': {'zone': 1}},"
                " {'name': 'mug', 'mesh': 0, 'extras': {'mass': 1, 'accepts': 'mug'}},"
                " {'extras': {'socket': 1, 'parent': 'mug'}}]");
    given("s.json", TWICE);
    const scene_description *scene = imported("s.json");
    ck_assert(scene->socket_count == 8 && scene->zone_count == 4);
    ck_assert_str_eq(scene->sockets[4].parent.name, "wheel-2");
    ck_assert_ptr_null(scene->sockets[5].parent.name);
    ck_assert_str_eq(scene->sockets[6].parent.name, "mug-2");
    ck_assert_str_eq(scene->sockets[7].parent.name, "wheel-2");
    ck_assert_str_eq(scene->zones[0].parent.name, "wheel");
    ck_assert_str_eq(scene->zones[3].parent.name, "wheel-2");
}
END_TEST

START_TEST(names_refer_to_their_own_copy_of_the_file) {
    given_nodes("[{'children': [1, 4, 5, 6]},"
                " {'name': 'Pump', 'mesh': 0, 'extras': {'mass': 9}, 'children': [2, 3]},"
                " {'name': 'Bolt.001', 'mesh': 0, 'extras': {'joint': 'screw',"
                "  'joint_comes_out': 1, 'joint_tool': 'Key, spare'}},"
                " {'name': 'Lid', 'mesh': 0, 'extras': {'requires':"
                "  'Bolt.001 out, Key in Peg, Key in Bay, Bolt.001 at max'}},"
                " {'name': 'Key', 'mesh': 0, 'extras': {'tool': 1}},"
                " {'name': 'Peg', 'extras': {'accepts': 'Key'}},"
                " {'name': 'Bay', 'extras': {'zone': 1}}]");
    given("s.json", "{'world': [{'mesh': 'a.gltf'}, {'mesh': 'a.gltf'}],"
                    " 'objects': [{'name': 'spare', 'mesh': 'a.gltf', 'parent': 'Lid-2'}]}");
    const scene_description *scene = assembled("s.json", NULL);
    assert_quiet(scene);
    const source_object *bolt = object_named(scene, "Bolt.001-2");
    ck_assert_str_eq(list_string(&bolt->joint.tools, 0), "Key-2");
    ck_assert(object_named(scene, "spare")->tool);
    ck_assert_uint_eq(condition_of(scene, "Lid-2", 0)->place_number, bolt->socket);
    ck_assert_str_eq(condition_of(scene, "Lid-2", 1)->place, "Peg-2");
    ck_assert_str_eq(condition_of(scene, "Lid-2", 1)->object, "Key-2");
    ck_assert(condition_of(scene, "Lid-2", 2)->kind == CONDITION_ZONE);
    ck_assert_uint_eq(condition_of(scene, "Lid-2", 2)->place_number, 2);
    ck_assert(condition_of(scene, "Lid-2", 3)->value == 1800);
    ck_assert_str_eq(condition_of(scene, "Lid", 3)->object, "Bolt.001");
}
END_TEST

START_TEST(a_repeated_name_means_the_nearest_and_a_stale_one_gets_a_warning) {
    given_nodes("[{'children': [1, 4]},"
                " {'name': 'Pump', 'mesh': 0, 'extras': {'mass': 9}, 'children': [2, 3]},"
                " {'name': 'Pin', 'mesh': 0, 'extras': {'mass': 1}},"
                " {'name': 'Lid', 'mesh': 0, 'extras': {'requires': 'Pin out'}},"
                " {'name': 'Pump.001', 'mesh': 0, 'extras': {'mass': 9}, 'children': [5, 6]},"
                " {'name': 'Pin', 'mesh': 0, 'extras': {'mass': 1}},"
                " {'name': 'Lid', 'mesh': 0, 'extras': {'requires': 'Pin out'}}]");
    const scene_description *scene = assembled("a.gltf", NULL);
    assert_quiet(scene);
    ck_assert_str_eq(condition_of(scene, "Lid-2", 0)->place, "Pin-2");
    change("nodes/5/name", "'Pin.001'");
    assert_warned(assembled("a.gltf", NULL),
                  "'Lid-2': requires[0] is about 'Pin', which is a part of 'Pump'; did you mean "
                  "'Pin.001'?");
}
END_TEST

static affine frame_in_world(const double position[3], const double rotation[4]) {
    return affine_from_parts(position, rotation, POINT(1, 1, 1));
}

START_TEST(a_mate_meets_its_socket_in_any_placing_and_a_screw_keeps_its_thread) {
    given_nodes("[{'children': [1, 3, 4]},"
                " {'name': 'key', 'mesh': 0, 'extras': {'mass': 1}, 'children': [2]},"
                " {'extras': {'mate': 1}, 'translation': [1, 0, 0], 'rotation': [0.8, 0, 0, 0.6]},"
                " {'extras': {'accepts': 'key'}, 'translation': [1, 0, 0],"
                "  'rotation': [0.8, 0, 0, 0.6]},"
                " {'name': 'bolt', 'mesh': 0, 'extras': {'joint': 'screw'},"
                "  'rotation': [0.8, 0, 0, 0.6]}]");
    for (int i = 0; i < 16; i++) {
        given("s.json",
              "{'world': [{'mesh': 'a.gltf', 'up': '%c', 'scale': [%d, %d, %d], 'rotation': [0.1, "
              "0.5, 0.5, 0.7]}]}",
              "yz"[i & 1], i & 2 ? -2 : 2, i & 4 ? -2 : 2, i & 8 ? -2 : 2);
        const scene_description *scene = imported("s.json");
        const source_object *key = &scene->objects[0], *bolt = &scene->objects[1];
        affine posed = affine_of_placement(&key->placement);
        affine mate = frame_in_world(key->mate.position, key->mate.rotation);
        affine seat = frame_in_world(scene->sockets->position, scene->sockets->rotation);
        mate = affine_compose(&posed, &mate);
        for (int k = 0; k < 12; k++)
            ck_assert_double_eq_tol(mate.rows[k / 4][k % 4], seat.rows[k / 4][k % 4], 1e-9);
        double axis[3];
        posed = affine_of_placement(&bolt->placement);
        affine_direction(&posed, bolt->joint.axis, axis);
        assert_point(axis, mate.rows[0][1], mate.rows[1][1], mate.rows[2][1]);
        ck_assert(bolt->joint.pitch == 0.002);
    }
    assert_warned(marked_with("{'mate': 1}"), "it is within no object");
}
END_TEST

START_TEST(an_empty_with_only_objects_below_it_is_a_pivot) {
    given_nodes("[{'children': [1, 2]}, {'mesh': 0, 'translation': [500000, 0, 0]},"
                " {'name': 'pivot', 'extras': {'joint': 'slider'},"
                "  'children': [3]}, {'name': 'arm', 'mesh': 0, 'extras': {'mass': 1},"
                "  'translation': [500002, 0, 0]}]");
    const scene_description *scene = assembled("a.gltf", NULL);
    assert_quiet(scene);
    assert_names(scene, "pivot arm<pivot");
    ck_assert_uint_eq(triangles_of(scene, "pivot"), 0);
    assert_point(scene->objects[0].placement.position, 500002, 0, 0);
    change("nodes/2/extras", "{'object': 1}");
    assert_warned(assembled("a.gltf", NULL), "'pivot': it has no triangles of its own");
}
END_TEST

START_TEST(a_ladder_within_an_object_is_a_locked_part) {
    given_nodes("[{'name': 'lift', 'mesh': 0, 'extras': {'joint': 'slider'}, 'children': [1, 3]},"
                " {'name': 'ladder', 'extras': {'climb': 1}, 'children': [2]}, {'mesh': 0},"
                " {'mesh': 0, 'extras': {'climb': 1, 'object': false}}]");
    const scene_description *scene = assembled("a.gltf", NULL);
    assert_names(scene, "lift ladder<lift");
    const source_object *ladder = &scene->objects[1];
    ck_assert(ladder->climb && ladder->locked && !ladder->push && !scene->objects[0].climb);
    ck_assert(triangles_of(scene, "lift") == 4 && triangles_of(scene, "ladder") == 2);
    change("nodes/0/extras/climb", "1");
    scene = imported("a.gltf");
    ck_assert(scene->object_count == 1 && scene->objects[0].climb && !scene->objects[0].locked);
}
END_TEST

static void given_chain(int length) {
    given_nodes("[]");
    for (int i = 0; i < length; i++)
        change("nodes/99", "{'name': 'n%d', 'mesh': 0, 'extras': {'joint': 1}, 'children': [%d]}",
               i, i + 1);
    change("nodes/99", "{}");
}

START_TEST(the_limits_merge_the_deepest_and_leave_whole_trees_as_scenery) {
    given_chain(ASSEMBLY_MOST_DEPTH + 3);
    const scene_description *scene = assembled("a.gltf", NULL);
    ck_assert(scene->object_count == ASSEMBLY_MOST_DEPTH + 1 && triangles_of(scene, "n32") == 6);
    assert_warned(scene, "node 'n33' and 1 more: it is within over 32 objects");

    given_chain(3);
    static char entries[32 * SCENE_MAX_OBJECTS];
    char *end = entries;
    for (int i = 0; i < SCENE_MAX_OBJECTS / 3; i++)
        end = stpcpy(end, "{'mesh': 'a.gltf'},");
    given("s.json", "{'world': [%s {'mesh': 'a.gltf'}]}", entries);
    scene = imported("s.json");
    ck_assert(scene->object_count == SCENE_MAX_OBJECTS - 1 && scene->geometry.triangle_count == 6);
    assert_warned(scene, "the last 3 stay scenery");
}
END_TEST

// Two objects, "a" and "b", in a manifest and in a glTF.
static void given_pair(const char *a, const char *b) {
    given_nodes("[{'children': [1, 2]}, {'name': 'a', 'mesh': 0}, {'name': 'b', 'mesh': 0}]");
    change("nodes/1/extras", "{'mass': 1, %s}", a);
    change("nodes/2/extras", "{'mass': 1, %s}", b);
    given("m.obj", TRIANGLE_OBJ);
    given("s.json",
          "{'objects': [{'name': 'a', 'mesh': 'm.obj', %s}, {'name': 'b', 'mesh': 'm.obj', %s}]}",
          a, b);
}

#define PLAIN "'push': false"
#define HINGE "'joint': {}"

START_TEST(a_wrong_name_stops_a_manifest_and_is_a_warning_in_extras) {
    static const char *const cases[][3] = {
        {"'parent': 'c'", PLAIN, "object 'a': its parent 'c' is no object of the scene"},
        {"'parent': 'B'", PLAIN, "'B' is no object of the scene; did you mean 'b'?"},
        {"'parent': 'b'", "'parent': 'a'", "the parents form a cycle: 'a' -> 'b' -> 'a'"},
        {"'parent': 'a'", PLAIN, "the parents form a cycle: 'a' -> 'a'"},
        {"'joint': {'tool': 'c'}", PLAIN, "object 'a': joint.tool: 'c' is no object of the scene"},
        {"'requires': {'object': 'c', 'at': 0}", PLAIN, "requires[0]: 'c' is no object"},
        {"'requires': {'object': 'b', 'at': 0}", PLAIN, "'b' has no joint"},
        {"'requires': {'object': 'b', 'at': 'shut'}", HINGE, "'shut' is not 'min', 'max' or a"},
        {"'requires': {'socket': 'c'}", PLAIN, "'c' is no socket of the scene"},
        {"'requires': {'socket': 'b'}", HINGE, "'b' has no socket"},
        {"'requires': {'zone': 'c'}", PLAIN, "'c' is no zone of the scene"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        given_pair(cases[i][0], cases[i][1]);
        assembled("s.json", cases[i][2]);
        const scene_description *scene = assembled("a.gltf", NULL);
        assert_warned(scene, cases[i][2]);
        ck_assert(scene->warnings.count == 1 && scene->object_count == 2);
        ck_assert(!scene->objects[0].parent.id && scene->objects[0].conditions.count == 0);
    }
}
END_TEST

#define NEEDS(name, at) "'requires': {'object': '" name "', 'at': " at "}"

START_TEST(parts_that_cannot_work_get_a_warning_and_interlocks_do_not) {
    static const char *const cases[][3] = {
        {HINGE ", " NEEDS("b", "'max'"), HINGE ", " NEEDS("a", "45"),
         "'requires' forms a cycle: 'a' -> 'b' -> 'a'"},
        {HINGE ", " NEEDS("b", "90"), "'joint': {'speed': 1}, " NEEDS("a", "90"), "forms a cycle"},
        {HINGE ", " NEEDS("a", "'max'"), PLAIN, "forms a cycle: 'a' -> 'a'"},
        {HINGE ", 'requires': {'socket': 'b', 'not': true}", "'parent': 'a', " NEEDS("a", "90"),
         "forms a cycle: 'a' -> 'b' -> 'a'"},
        {HINGE ", " NEEDS("b", "'min'"), HINGE ", " NEEDS("a", "'min'"), NULL},
        {HINGE ", " NEEDS("b", "'max'"), HINGE ", " NEEDS("a", "'min'"), NULL},
        {HINGE ", " NEEDS("b", "90"), "'joint': {'value': 90}, " NEEDS("a", "90"), NULL},
        {NEEDS("b", "91"), HINGE, "can never hold, since 'b' stops short of that value"},
        {"'requires': [{'object': 'b', 'at': 0}, {'object': 'b', 'at': 90}]", HINGE,
         "requires[0] and requires[1] cannot both hold"},
        {"'requires': {'socket': 'b', 'object': 'a'}", "'parent': 'a'", "'a' is not accepted"},
        {"'joint': {'tool': 'b'}", HINGE, "its tool 'b' has a joint"},
        {"'joint': {'tool': 'b', 'speed': 1}", PLAIN, "'speed' powers its joint"},
        {"'joint': {'tool': 'b', 'speed': 1, 'spring': 0}", PLAIN, NULL},
    };
    for (size_t i = 0; i < 2 * (sizeof cases / sizeof *cases); i++) {
        const char *const *each = cases[i / 2];
        given_pair(each[0], each[1]);
        const scene_description *scene = assembled(i % 2 ? "a.gltf" : "s.json", NULL);
        if (each[2])
            assert_warned(scene, each[2]);
        ck_assert_msg(scene->warnings.count == (each[2] != NULL), "case %zu", i / 2);
    }
}
END_TEST

TEST_CASE(nesting, an_object_within_another_is_its_part_and_comes_after_the_outermost,
          sockets_and_zones_belong_to_the_object_above_them,
          names_refer_to_their_own_copy_of_the_file,
          a_repeated_name_means_the_nearest_and_a_stale_one_gets_a_warning,
          a_mate_meets_its_socket_in_any_placing_and_a_screw_keeps_its_thread,
          an_empty_with_only_objects_below_it_is_a_pivot,
          a_ladder_within_an_object_is_a_locked_part,
          the_limits_merge_the_deepest_and_leave_whole_trees_as_scenery,
          a_wrong_name_stops_a_manifest_and_is_a_warning_in_extras,
          parts_that_cannot_work_get_a_warning_and_interlocks_do_not)
