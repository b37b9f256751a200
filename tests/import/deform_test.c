#include "tests/import/gltf_fixture.h"

#define PRIMITIVE "meshes/0/primitives/0"

static void add_accessor(const char *name, const void *bytes, size_t size, int type, int count,
                         const char *shape) {
    change("accessors/99", "{'bufferView': %d, 'componentType': %d, 'count': %d, 'type': '%s'}",
           add_view(name, bytes, size), type, count, shape);
}

// One target, which raises the square's top edge by 2.
static void given_morph(void) {
    static const float moves[4][3] = {{0}, {0}, {0, 2, 0}, {0, 2, 0}};
    given_square();
    add_accessor("moves.bin", moves, sizeof moves, 5126, 4, "VEC3");
    change(PRIMITIVE "/targets", "[{'POSITION': 2}]");
}

// The bottom edge is on the node "hip", and the top edge on "head", which is 1 above it when bound.
static void given_skin(void) {
    static const uint8_t joints[4][4] = {{0}, {0}, {1}, {1}};
    static const float weights[4][4] = {{1}, {1}, {1}, {0.25F}};
    static const float inverses[2][16] = {{[0] = 1, [5] = 1, [10] = 1, [15] = 1},
                                          {[0] = 1, [5] = 1, [10] = 1, [13] = -1, [15] = 1}};
    given_nodes("[{'children': [1, 2]}, {'mesh': 0, 'skin': 0, 'translation': [9, 9, 9]},"
                " {'name': 'hip', 'children': [3]}, {'name': 'head', 'translation': [0, 4, 0]}]");
    add_accessor("joints.bin", joints, sizeof joints, 5121, 4, "VEC4");
    add_accessor("weights.bin", weights, sizeof weights, 5126, 4, "VEC4");
    add_accessor("inverses.bin", inverses, sizeof inverses, 5126, 2, "MAT4");
    change(PRIMITIVE "/attributes", "{'POSITION': 0, 'JOINTS_0': 2, 'WEIGHTS_0': 3}");
    change("skins", "[{'joints': [2, 3], 'inverseBindMatrices': 4}]");
}

START_TEST(default_weights_shape_a_mesh_and_a_nodes_own_win) {
    given_morph();
    assert_square(POINT(0, 0, 0), POINT(1, 1, 0));
    change("meshes/0/weights", "[0.5]");
    assert_square(POINT(0, 0, 0), POINT(1, 2, 0));
    change("nodes/0/weights", "[2]");
    assert_square(POINT(0, 0, 0), POINT(1, 5, 0));
}
END_TEST

START_TEST(objects_with_other_weights_have_other_shapes) {
    given_morph();
    change("nodes", "[{'mesh': 0, 'weights': [1], 'extras': {'mass': 1}},"
                    " {'mesh': 0, 'extras': {'mass': 1}}]");
    change("scenes/0/nodes", "[0, 1]");
    const scene_description *scene = imported("a.gltf");
    assert_bounds(&scene->object_meshes[scene->objects[0].mesh], POINT(0, 0, 0), POINT(1, 3, 0));
    assert_bounds(&scene->object_meshes[scene->objects[1].mesh], POINT(0, 0, 0), POINT(1, 1, 0));
}
END_TEST

START_TEST(joints_alone_place_a_skinned_mesh) {
    given_skin();
    assert_square(POINT(0, 0, 0), POINT(1, 4, 0));
    change("nodes/0/scale", "[0.5, 0.5, 0.5]");
    assert_square(POINT(0, 0, 0), POINT(0.5, 2, 0));
    change("skins/0/inverseBindMatrices", "null");
    assert_square(POINT(0, 0, 0), POINT(0.5, 2.5, 0));
}
END_TEST

START_TEST(joints_in_a_cycle_outside_the_scene_do_no_harm) {
    given_skin();
    change("nodes/0/children", "[1]");
    change("nodes/3/children", "[2]");
    ck_assert_uint_eq(imported("a.gltf")->geometry.triangle_count, 2);
}
END_TEST

START_TEST(broken_skins_and_targets_are_refused) {
    static const char *const cases[][3] = {
        {"skins/0/joints", "[2]", "vertex 2 uses joint 1, and its skin has only 1"},
        {"skins/0/joints", "[2, 3, 0]", "it has 2 matrices, for 3 joints"},
        {"skins/0/joints", "[2, 7]", "there is no nodes[7]"},
        {"skins/0/joints", "[2, null]", "expected a number, not null"},
        {"nodes/1/skin", "1", "there is no skins[1]"},
        {"accessors/3/count", "3", "it has 4 vertices, and joints or weights for 3"},
        {"buffers/2/uri", "'lost.bin'", "cannot read 'lost.bin'"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        given_skin();
        change(cases[i][0], "%s", cases[i][1]);
        assert_refused("a.gltf", cases[i][2]);
    }
    given_morph();
    change("accessors/2/count", "3");
    assert_square(POINT(0, 0, 0), POINT(1, 1, 0));
    change("meshes/0/weights", "[1]");
    assert_refused("a.gltf", "it moves 3 vertices, and there are 4");
}
END_TEST

START_TEST(a_hidden_node_hides_all_below_it_but_its_marks) {
    given_nodes("[{'mesh': 0, 'children': [1]},"
                " {'mesh': 0, 'children': [2, 3], 'extensions': {'KHR_node_visibility': "
                "{'visible': false}}},"
                " {'name': 'lid', 'mesh': 0, 'extras': {'mass': 1}, 'extensions': "
                "{'KHR_node_visibility': {'visible': true}}},"
                " {'extras': {'spawn': true}}]");
    const scene_description *scene = imported("a.gltf");
    ck_assert_uint_eq(scene->geometry.triangle_count, 2);
    ck_assert_uint_eq(scene->object_count, 0);
    ck_assert_uint_eq(scene->spawn_count, 1);
    assert_warned(scene, "node 'lid': it is hidden, so it cannot be an object");
}
END_TEST

TEST_CASE(deform, default_weights_shape_a_mesh_and_a_nodes_own_win,
          objects_with_other_weights_have_other_shapes, joints_alone_place_a_skinned_mesh,
          joints_in_a_cycle_outside_the_scene_do_no_harm, broken_skins_and_targets_are_refused,
          a_hidden_node_hides_all_below_it_but_its_marks)
