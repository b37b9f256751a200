// What a glTF says about its nodes through their extras, and what comes of it in a scene.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/import/affine.h"
#include "tests/import/gltf_fixture.h"
#include "tests/support/random.h"

static void point_in_world(const source_object *object, const double point[3], double result[3]) {
    affine posed = affine_of_placement(&object->placement);
    affine_point(&posed, point, result);
}

START_TEST(an_object_is_marked_in_any_natural_way) {
    static const char *const ways[] = {
        "{'object': true}",  "{'object': 1}", "{'object': 'True'}",  "{'object': '1'}",
        "{'object': 'yes'}", "{'mass': 0.3}", "{'mass': '0.3'}",     "{'push': 1.0}",
        "{'joint': true}",   "{'joint': {}}", "{'joint': 'Slider'}", "{'joint_max': 110}"};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        const scene_description *scene = marked_with(ways[i]);
        ck_assert_msg(scene->object_count == 1 && scene->geometry.triangle_count == 0, "%s",
                      ways[i]);
        ck_assert_str_eq(scene->objects[0].name, "thing");
        assert_quiet(scene);
    }
    const source_object *object = marked_with("{'mass': 2, 'name': '7', 'push': true}")->objects;
    ck_assert(object->mass == 2 && object->push && object->placement.collider == COLLIDER_MESH);
    ck_assert_str_eq(object->name, "7");
    ck_assert_uint_eq(marked_with("{'mass': 2, 'object': 0}")->object_count, 0);
    ck_assert_uint_eq(marked_with("{'joint_max': 2, 'joint': false}")->object_count, 0);
}
END_TEST

START_TEST(a_joint_is_the_same_nested_flat_or_as_text) {
    static const char *const ways[] = {
        "{'joint': {'type': 'slider', 'axis': [2, 0, 0], 'anchor': [0, 1, 0], 'max': 3, 'locked': "
        "true}}",
        "{'joint_axis': [2, 0, 0], 'joint_anchor': [0, 1, 0], 'joint_max': 3, 'joint_locked': 1, "
        "'joint': 'slider'}",
        "{'joint': 1, 'joint.type': 'slider', 'joint.axis': '[2, 0, 0]', 'joint.anchor': [0, 1, "
        "0], 'joint.max': '3', 'joint.locked': 'true'}",
        "{'joint': '{\\'type\\': \\'slider\\', \\'max\\': 3, \\'axis\\': [1, 0, 0]}', "
        "'joint_anchor': [0, 1, 0], 'joint_locked': true}"};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        const scene_description *scene = marked_with(ways[i]);
        assert_quiet(scene);
        const source_joint *joint = &scene->objects[0].joint;
        ck_assert(joint->type == JOINT_SLIDER && joint->min == 0 && joint->max == 3);
        ck_assert(joint->locked && scene->objects[0].push);
        assert_point(joint->axis, 1, 0, 0);
        assert_point(joint->anchor, 0, 1, 0);
    }
}
END_TEST

START_TEST(what_other_tools_leave_in_extras_changes_nothing) {
    static const char *const cases[][2] = {
        {"7", NULL},
        {"'text'", NULL},
        {"[{'object': true}]", NULL},
        {"{'name': 5, 'radius': 'wide', 'yaw': [], 'Name': 1, 'axis': 1, 'mass': null}", NULL},
        {"{'class': 1, 'point': 2, 'objectId': 3, 'rig': {'mass': 1}}", NULL},
        {"{'Layer': 'A-WALL', 'layers': 1, 'mat': 2, 'tools': [], 'animations': 3}", NULL},
        {"{'parent': 7, 'locked': 1, 'friction': 'high', 'bounce': 0.5, 'angle': 720}", NULL},
        {"{'joint_name': 4}", "unknown key 'joint_name'"},
        {"{'collider': 'convex'}", "a.gltf: node 'thing': collider: unknown value 'convex'"},
        {"{'collider': {'type': 'box'}}", "expected text in quotes, not an object"},
        {"{'collider': 'bxo'}", "did you mean 'box'?"},
        {"{'mass': 0}", "mass: 0 is out of range"},
        {"{'mass': '0,3'}", "mass: expected a number, not the text '0,3'"},
        {"{'object': 4711}", "object: expected true or false, not 4711"},
        {"{'spawn': 'enemy'}", "spawn: expected true or false"},
        {"{'socket': [1]}", "socket: expected true or false"},
        {"{'accepts': ['mug', 2]}", "accepts[1]: expected text"},
        {"{'joint': 12, 'joint_max': 1}", "joint: expected an object"},
        {"{'joint': 'ball'}", "joint.type: unknown value 'ball'"},
        {"{'joint': {'bone': 3}}", "joint: unknown key 'bone'"},
        {"{'joint_min': 100}", "'min' (100) is above 'max' (90)"},
        {"{'colider': 'box'}", "unknown key 'colider'; did you mean 'collider'?"},
        {"{'Mass': 1}", "unknown key 'Mass'; did you mean 'mass'?"},
        {"{'spwan': 1}", "did you mean 'spawn'?"},
        {"{'joint max': 1}", "did you mean 'joint_max'?"},
        {"{'joint': {'axsi': 1}}", "unknown key 'axsi'; did you mean 'axis'?"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const scene_description *scene = marked_with(cases[i][0]);
        ck_assert_msg(scene->object_count + scene->spawn_count + scene->socket_count == 0 &&
                          scene->part_count == 1 && scene->parts[0].collider == COLLIDER_MESH &&
                          scene->warnings.count == (cases[i][1] != NULL),
                      "%s", cases[i][0]);
        if (cases[i][1])
            assert_warned(scene, cases[i][1]);
    }
    assert_warned(marked_with("{'joint': 'hinge', 'max': 110}"), "did you mean 'joint_max'?");
    assert_warned(marked_with("{'socket': 1, 'raduis': 1}"), "did you mean 'radius'?");
    ck_assert_uint_eq(marked_with("{'object': 1, 'mass': 'heavy'}")->object_count, 1);
}
END_TEST

START_TEST(a_warning_is_given_once_for_all_the_nodes_that_earn_it) {
    given_nodes("[{'children': [1, 2], 'extras': {'collider': 'hull'}},"
                " {'mesh': 0, 'extras': {'collider': 'hull'}}, {'extras': {'collider': 'hull'}}]");
    const scene_description *scene = imported("a.gltf");
    ck_assert_uint_eq(scene->warnings.count, 1);
    assert_warned(scene, "a.gltf: node 0 and 2 more: ");
}
END_TEST

START_TEST(a_mesh_marks_its_nodes_unless_they_say_otherwise) {
    given_nodes("[{'mesh': 0, 'children': []}, {'mesh': 0, 'extras': {'joint_max': 45}},"
                " {'mesh': 0, 'extras': {'object': false, 'collider': 'none'}}]");
    change("scenes/0/nodes", "[0, 1, 2]");
    change("meshes/0/extras", "{'mass': 4, 'joint': {'min': -5}, 'collider': 'box'}");
    const scene_description *scene = imported("a.gltf");
    ck_assert(scene->object_count == 2 && scene->parts[0].collider == COLLIDER_NONE);
    ck_assert(scene->objects[0].joint.max == 90 &&
              scene->objects[0].placement.collider == COLLIDER_BOX);
    ck_assert(scene->objects[1].joint.max == 45 && scene->objects[1].joint.min == -5);
    ck_assert(scene->objects[1].mass == 4);
}
END_TEST

START_TEST(colliders_come_from_the_nearest_node_and_then_the_manifest) {
    given_nodes(
        "[{'mesh': 0, 'children': [1, 4]}, {'extras': {'collider': 'box'}, 'children': [2, 3]},"
        " {'mesh': 0}, {'mesh': 0, 'extras': {'collider': 0}}, {'mesh': 0, 'extras': {'object': "
        "1}}]");
    given("s.json", "{'world': [{'mesh': 'a.gltf'}, {'mesh': 'a.gltf', 'collider': 'none'}]}");
    const scene_description *scene = imported("s.json");
    const collider_kind expected[] = {COLLIDER_MESH, COLLIDER_BOX, COLLIDER_NONE,
                                      COLLIDER_NONE, COLLIDER_BOX, COLLIDER_NONE};
    ck_assert_uint_eq(scene->part_count, 6);
    for (size_t i = 0; i < 6; i++)
        ck_assert_int_eq(scene->parts[i].collider, expected[i]);
    ck_assert(scene->objects[0].placement.collider == COLLIDER_MESH &&
              scene->objects[1].placement.collider == COLLIDER_NONE);
}
END_TEST

START_TEST(an_object_is_the_solid_part_of_its_subtree) {
    given_nodes(
        "[{'mesh': 0, 'children': [1], 'translation': [10, 0, 0], 'scale': [2, 2, 2]},"
        " {'name': 'cart', 'extras': {'object': 1}, 'children': [2, 3, 4],"
        "  'translation': [0, 1, 0], 'rotation': " QUARTER_TURN "},"
        " {'mesh': 0}, {'mesh': 0, 'name': 'lid', 'translation': [0, 0, 1], 'extras': {'mass': 1, "
        "'object': false}},"
        " {'mesh': 0, 'translation': [0, 9, 0], 'extras': {'collider': 'none', 'spawn': 1}}]");
    const scene_description *scene = imported("a.gltf");
    ck_assert(scene->object_count == 1 && scene->geometry.triangle_count == 2);
    const source_object *cart = scene->objects;
    ck_assert(cart->node.given && cart->node.index == 1 && cart->mass == 0);
    assert_point(cart->placement.position, 10, 2, 0);
    assert_point(cart->placement.rotation, 0, M_SQRT1_2, 0);
    assert_bounds(&scene->object_meshes[0], POINT(0, 0, 0), POINT(2, 2, 2));
    assert_point(scene->spawns[0].position, 10, 20, 0);
    assert_quiet(scene);
}
END_TEST

START_TEST(an_object_in_map_coordinates_gets_an_origin_beside_it) {
    given_nodes("[{'children': [1, 2]}, {'mesh': 0, 'translation': [0, 0, -500000]},"
                " {'children': [3], 'rotation': [0, 1, 0, 0], 'extras': {'mass': 80}},"
                " {'mesh': 0, 'translation': [2, 0, 500000]}]");
    const scene_description *scene = imported("a.gltf");
    assert_point(scene->objects[0].placement.position, -2, 0, -500000);
    assert_bounds(&scene->object_meshes[0], POINT(0, 0, 0), POINT(1, 1, 0));
    ck_assert(scene->objects[0].node.matrix[2][3] == -500000);
}
END_TEST

START_TEST(what_has_no_shape_is_no_object) {
    given_nodes("[{'children': [1, 2, 3]}, {'name': 'empty', 'extras': {'mass': 1}},"
                " {'name': 'hidden', 'mesh': 0, 'scale': [0, 0, 0], 'extras': {'mass': 1}},"
                " {'name': 'real', 'mesh': 0, 'extras': {'mass': 1}}]");
    const scene_description *scene = imported("a.gltf");
    ck_assert(scene->object_count == 1 && scene->object_meshes[0].triangle_count == 2);
    ck_assert_str_eq(scene->objects[0].name, "real");
    assert_warned(scene, "node 'empty': it has no triangles");
    assert_warned(scene, "node 'hidden': it is scaled to nothing");
}
END_TEST

// Scaled unevenly and often mirrored, so that two of them in a row also shear.
static const char *random_pose(random_source *random, const char *position_key) {
    static char text[256];
    double numbers[10];
    for (int i = 0; i < 10; i++)
        numbers[i] =
            (random_between(random, 0, 1) < 0.5F ? -1.0 : 1.0) * random_between(random, 0.2F, 2);
    snprintf(text, sizeof text,
             "'%s': [%f, %f, %f], 'scale': [%f, %f, %f], 'rotation': [%f, %f, %f, %f]",
             position_key, numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5],
             numbers[6], numbers[7], numbers[8], numbers[9]);
    return text;
}

START_TEST(marking_a_node_never_moves_it) {
    random_source random = {11};
    for (int round = 0; round < 100; round++) {
        given_square();
        change("nodes/0", "{'children': [1], %s}", random_pose(&random, "translation"));
        change("nodes/1", "{'children': [2], %s}", random_pose(&random, "translation"));
        change("nodes/2", "{'mesh': 0, %s}", random_pose(&random, "translation"));
        given("s.json", "{'world': [{'mesh': 'a.gltf', 'up': '%c', %s}]}", "yz"[round % 2],
              random_pose(&random, "position"));
        const source_mesh *before = &imported("s.json")->geometry;
        double corners[4][3], placed[3];
        uint32_t triangles[2][3];
        memcpy(corners, before->vertices, sizeof corners);
        memcpy(triangles, before->triangles, sizeof triangles);

        change("nodes/1/extras", "{'object': true}");
        const scene_description *scene = imported("s.json");
        ck_assert_mem_eq(scene->object_meshes[0].triangles, triangles, sizeof triangles);
        for (int i = 0; i < 4; i++) {
            point_in_world(scene->objects, scene->object_meshes[0].vertices[i], placed);
            assert_point(placed, corners[i][0], corners[i][1], corners[i][2]);
        }
    }
}
END_TEST

START_TEST(a_joint_follows_its_node_into_a_mirror_and_out_of_z_up) {
    marked_with("{'joint_anchor': [1, 0, 0]}");
    given("s.json",
          "{'world': [{'mesh': 'a.gltf', 'scale': [-2, 2, 2]}, {'mesh': 'a.gltf', 'up': 'z'}]}");
    const source_object *doors = imported("s.json")->objects;
    assert_point(doors[0].placement.rotation, 0, 0, 0);
    assert_point(doors[0].joint.anchor, -2, 0, 0);
    assert_point(doors[0].joint.axis, 0, -1, 0);
    assert_point(doors[1].placement.rotation, 0, 0, 0);
    assert_point(doors[1].joint.axis, 0, 1, 0);
    change("nodes/0/extras", "{'joint': 'slider', 'joint_axis': [0, 1, 0]}");
    doors = imported("s.json")->objects;
    assert_point(doors[0].joint.axis, 0, 1, 0);
    assert_point(doors[1].joint.axis, 0, 0, -1);
}
END_TEST

START_TEST(linked_duplicates_share_a_shape) {
    given_nodes(
        "[{'children': [1, 2, 3, 4, 6, 8]}, {'mesh': 0, 'extras': {'mass': 1}},"
        " {'mesh': 0, 'extras': {'mass': 2}, 'rotation': [0.1, 0.5, 0.3, 0.8], 'translation': [1, "
        "2, 3]},"
        " {'mesh': 0, 'extras': {'mass': 1}, 'scale': [1, 1.01, 1]},"
        " {'children': [5], 'extras': {'mass': 1}}, {'mesh': 0, 'translation': [1, 0, 0]},"
        " {'children': [7], 'extras': {'mass': 1}, 'rotation': " QUARTER_TURN "},"
        " {'mesh': 0, 'translation': [1, 0, 0]},"
        " {'children': [9], 'extras': {'mass': 1}}, {'mesh': 0, 'translation': [2, 0, 0]}]");
    given("s.json",
          "{'world': [{'mesh': 'a.gltf'}, {'mesh': 'a.gltf', 'rotation': [0, 0.6, 0, 0.8]}]}");
    const scene_description *scene = imported("s.json");
    const size_t expected[] = {0, 0, 1, 2, 2, 3};
    ck_assert(scene->object_count == 12 && scene->object_mesh_count == 4);
    for (size_t i = 0; i < 12; i++)
        ck_assert_uint_eq(scene->objects[i].mesh, expected[i % 6]);
    for (size_t i = 0; i < 4; i++)
        ck_assert_uint_eq(scene->object_meshes[i].triangle_count, 2);
}
END_TEST

START_TEST(every_object_gets_a_name_of_its_own_after_those_of_the_manifest) {
    given_nodes(
        "[{'children': [1, 2, 3, 4, 5, 6]}, {'mesh': 0, 'name': 'mug'}, {'mesh': 0, 'name': 'mug'},"
        " {'mesh': 0, 'name': 'mug-2'}, {'mesh': 0, 'name': 9}, {'mesh': 0, 'name': "
        "'T\\u00fcr\\n\\u95e8'}, {'mesh': 0}]");
    change("meshes/0/extras", "{'object': true}");
    change("nodes/6/name", "'%0255d\\u95e8'", 0);
    given("mug.obj", TRIANGLE_OBJ);
    given("s.json",
          "{'world': [{'mesh': 'a.gltf'}], 'objects': [{'name': 'mug', 'mesh': 'mug.obj'}]}");
    const source_object *objects = imported("s.json")->objects;
    const char *const expected[] = {"mug", "mug-3", "mug-4", "mug-2", "object-5", "Tür_门"};
    for (size_t i = 0; i < 6; i++) {
        ck_assert_str_eq(objects[i].name, expected[i]);
        ck_assert(objects[i].node.given == (i > 0));
    }
    ck_assert_uint_eq(strlen(objects[6].name), 255);
}
END_TEST

START_TEST(a_file_that_a_manifest_makes_an_object_is_taken_whole) {
    given_nodes("[{'mesh': 0, 'children': [1], 'extras': {'spawn': 1}},"
                " {'mesh': 0, 'translation': [0, 0, 2], 'extras': {'mass': 5}}]");
    given("s.json", "{'objects': [{'name': 'all', 'mesh': 'a.gltf'}]}");
    const scene_description *scene = imported("s.json");
    ck_assert(scene->object_count == 1 && scene->spawn_count == 0 && !scene->objects[0].node.given);
    assert_bounds(&scene->object_meshes[0], POINT(0, 0, 0), POINT(1, 1, 2));
}
END_TEST

START_TEST(a_spawn_faces_the_way_of_its_node) {
    given_nodes("[{'mesh': 0, 'children': [1, 2, 3]},"
                " {'extras': {'spawn': 1}, 'translation': [1, 2, 3], 'rotation': " QUARTER_TURN "},"
                " {'extras': {'spawn': true, 'yaw': -45}, 'rotation': " QUARTER_TURN "},"
                " {'extras': {'spawn': true}, 'rotation': [-0.5, 0.5, 0.5, 0.5]}]");
    given("s.json", "{'spawn': [{'yaw': 10}], 'world': [{'mesh': 'a.gltf', 'scale': 2, 'rotation': "
                    "[0, 1, 0, 0]}]}");
    const source_spawn *spawns = imported("a.gltf")->spawns;
    assert_point(POINT(spawns[0].yaw, spawns[1].yaw, spawns[2].yaw), M_PI_2, -M_PI_4, M_PI_2);
    spawns = imported("s.json")->spawns;
    assert_point(POINT(spawns[0].yaw, spawns[1].yaw, spawns[2].yaw), M_PI / 18, -M_PI_2,
                 3 * M_PI_4);
    assert_point(spawns[1].position, -2, 4, -6);

    change("nodes/1/rotation", "[0, 0, 0.70710678, 0.70710678]");
    given("s.json", "{'world': [{'mesh': 'a.gltf', 'up': 'z'}]}");
    spawns = imported("s.json")->spawns;
    assert_point(spawns[0].position, 1, 3, -2);
    ck_assert_double_eq_tol(spawns[0].yaw, M_PI_2, 1e-6);
}
END_TEST

START_TEST(a_socket_accepts_the_objects_of_its_own_copy) {
    given_nodes("[{'children': [1, 2]}, {'name': 'oil can', 'mesh': 0, 'extras': {'object': 1}},"
                " {'name': 'hook', 'translation': [0, 1, 0], 'extras': {'accepts': 'oil can , "
                "saw,', 'radius': 0.3}}]");
    given("s.json", "{'world': [{'mesh': 'a.gltf'}, {'mesh': 'a.gltf', 'position': [5, 0, 0]}],"
                    " 'sockets': [{'accepts': ['oil can-2']}]}");
    const scene_description *scene = imported("s.json");
    ck_assert(scene->socket_count == 3 && scene->warnings.count == 2);
    const source_socket *last = &scene->sockets[2];
    ck_assert(last->radius == 0.3 && last->accept_count == 2);
    assert_point(last->position, 5, 1, 0);
    ck_assert_str_eq(scene->sockets[1].accepts[0], "oil can");
    ck_assert_str_eq(last->accepts[0], "oil can-2");
    assert_warned(scene, "socket 'hook-2' accepts 'saw', but no object has that name");
}
END_TEST

START_TEST(the_scene_sets_the_walking_that_the_manifest_does_not) {
    given_square();
    change("scenes/0/extras", "{'walk': {'speed': 2, 'bump': {'width': 1}}, 'walk_step': 0.25,"
                              " 'walk_bump_height': 3, 'walk_slop': 30, 'cycles': {}}");
    given("s.json", "{'world': [{'mesh': 'a.gltf'}], 'walk': {'step': 0.5}}");
    const scene_description *scene = imported("a.gltf");
    ck_assert(scene->walk.speed == 2 && scene->walk.step == 0.25F && scene->walk.slope == 50);
    ck_assert(scene->walk.bump_width == 1 && scene->walk.bump_height == 3);
    ck_assert_uint_eq(scene->warnings.count, 1);
    assert_warned(scene, "scene 0: unknown key 'walk_slop'; did you mean 'walk_slope'?");
    scene = imported("s.json");
    ck_assert(scene->walk.speed == 2 && scene->walk.step == 0.5F);
    change("scenes/0/extras", "{'walk': 'cycle.anim'}");
    assert_warned(imported("a.gltf"), "'walk' is ignored");
}
END_TEST

START_TEST(marks_beyond_the_limits_do_not_stop_a_load) {
    marked_with("{'mass': 1, 'spawn': 1, 'socket': 1}");
    static char entries[32 * SCENE_MAX_OBJECTS];
    char *end = entries;
    for (int i = 0; i < SCENE_MAX_OBJECTS + 2; i++)
        end = stpcpy(end, "{'mesh': 'a.gltf'},");
    given("s.json", "{'world': [%s {'mesh': 'a.gltf', 'position': [0, 0, 7]}]}", entries);
    const scene_description *scene = imported("s.json");
    ck_assert(scene->object_count == SCENE_MAX_OBJECTS && scene->object_mesh_count == 1);
    ck_assert(scene->spawn_count == SCENE_MAX_SPAWNS && scene->socket_count == SCENE_MAX_SOCKETS);
    ck_assert_str_eq(scene->objects[SCENE_MAX_OBJECTS - 1].name, "thing-4096");
    assert_bounds(&scene->geometry, POINT(0, 0, 0), POINT(1, 1, 7));
    assert_warned(scene, "more objects than the limit of 4096; the last 3 stay scenery");
}
END_TEST

TEST_CASE(extras, an_object_is_marked_in_any_natural_way,
          a_joint_is_the_same_nested_flat_or_as_text,
          what_other_tools_leave_in_extras_changes_nothing,
          a_warning_is_given_once_for_all_the_nodes_that_earn_it,
          a_mesh_marks_its_nodes_unless_they_say_otherwise,
          colliders_come_from_the_nearest_node_and_then_the_manifest,
          an_object_is_the_solid_part_of_its_subtree,
          an_object_in_map_coordinates_gets_an_origin_beside_it, what_has_no_shape_is_no_object,
          marking_a_node_never_moves_it, a_joint_follows_its_node_into_a_mirror_and_out_of_z_up,
          linked_duplicates_share_a_shape,
          every_object_gets_a_name_of_its_own_after_those_of_the_manifest,
          a_file_that_a_manifest_makes_an_object_is_taken_whole, a_spawn_faces_the_way_of_its_node,
          a_socket_accepts_the_objects_of_its_own_copy,
          the_scene_sets_the_walking_that_the_manifest_does_not,
          marks_beyond_the_limits_do_not_stop_a_load)
