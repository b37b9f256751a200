// Which nodes a glTF's animations make objects of. tests/e2e/scenes holds their poses to three.js.
#include <math.h>
#include <meshoptimizer.h>
#include <stdio.h>
#include <string.h>

#include "scene/import/motion.h"
#include "tests/import/gltf_fixture.h"

enum { TIMES = 2, RISING, STILL, TURNING, FIRST_FREE };

static void add_floats(const char *name, const float *numbers, size_t count, size_t width) {
    static const char *const types[] = {"", "SCALAR", "", "VEC3", "VEC4"};
    change("accessors/99", "{'bufferView': %d, 'componentType': 5126, 'count': %zu, 'type': '%s'}",
           add_view(name, numbers, count * width * sizeof *numbers), count, types[width]);
}

// Accessors for keys at 1 s and 3 s, and no clip yet.
static void given_keys(const char *nodes) {
    given_nodes(nodes);
    add_floats("times.bin", (float[]){1, 3}, 2, 1);
    add_floats("rising.bin", (float[]){0, 1, 0, 0, 5, 0}, 2, 3);
    add_floats("still.bin", (float[]){1, 1, 1, 1, 1.0000001F, 1}, 2, 3);
    add_floats("turning.bin", (float[]){0, 0, 0, 1, 0, 0.6F, 0, 0.8F}, 2, 4);
    change("animations", "[]");
}

static void add_clip(const char *name, int node, const char *path, int output) {
    change("animations/99",
           "{'name': '%s', 'samplers': [{'input': %d, 'output': %d}],"
           " 'channels': [{'sampler': 0, 'target': {'node': %d, 'path': '%s'}}]}",
           name, TIMES, output, node, path);
}

static void given_lift(const char *extras) {
    given_keys("[{'name': 'lift', 'mesh': 0}]");
    change("nodes/0/extras", "%s", extras);
    add_clip("up", 0, "translation", RISING);
}

static const source_keyframe *keys_of(const source_object *object, size_t count) {
    ck_assert(object->joint.type == JOINT_ANIMATION);
    ck_assert_uint_eq(object->joint.keyframes.count, count);
    return object->joint.keyframes.items;
}

static void assert_static(const char *path, const char *warning) {
    const scene_description *scene = imported(path);
    ck_assert(scene->object_count == 0 && scene->geometry.triangle_count > 0);
    if (warning)
        assert_warned(scene, warning);
    else
        assert_quiet(scene);
}

START_TEST(an_animated_node_is_an_object_that_waits_for_its_first_key) {
    given_lift("{}");
    const scene_description *scene = imported("a.gltf");
    assert_quiet(scene);
    const source_object *lift = object_named(scene, "lift");
    const source_keyframe *keys = keys_of(lift, 3);
    ck_assert(keys[0].time == 0 && keys[1].time == 1 && keys[2].time == 3);
    assert_point(keys[0].position, 0, 1, 0);
    assert_point(keys[1].position, 0, 1, 0);
    assert_point(keys[2].position, 0, 5, 0);
    ck_assert(lift->joint.loops && lift->scenery && !lift->push);
    ck_assert_uint_eq(scene->geometry.triangle_count, 0);

    change("animations/0/samplers/0/interpolation", "'STEP'");
    keys = keys_of(imported("a.gltf")->objects, 4);
    assert_point(POINT(keys[2].time, keys[2].position[1], keys[3].position[1]), 2.999, 1, 5);
}
END_TEST

START_TEST(a_node_its_scene_or_its_entry_says_how_it_plays) {
    given_lift("{'animation': 'Hold', 'joint_labels': 'down, up', 'joint_value': 'up',"
               " 'joint_speed': 2, 'mass': 300}");
    const scene_description *scene = imported("a.gltf");
    assert_quiet(scene);
    const source_joint *joint = &scene->objects[0].joint;
    ck_assert(joint->type == JOINT_ANIMATION && !joint->loops && joint->speed == 2);
    ck_assert(joint->value == 3 && scene->objects[0].mass == 300 && !scene->objects[0].scenery);

    given_lift("{'animation': 0}");
    assert_static("a.gltf", NULL);
    given_lift("{'object': false}");
    assert_static("a.gltf", NULL);
    given_lift("{}");
    given("s.json", "{'world': [{'mesh': 'a.gltf', 'animation': false}, {'mesh': 'a.gltf'},"
                    " {'mesh': 'a.gltf', 'animation': 'hold', 'climb': true}]}");
    scene = imported("s.json");
    ck_assert(scene->object_count == 2 && scene->geometry.triangle_count == 2);
    ck_assert(scene->objects[0].joint.loops && !scene->objects[1].joint.loops);
    ck_assert(!scene->objects[0].climb && scene->objects[1].climb);
    given("s.json", "{'objects': [{'name': 'whole', 'mesh': 'a.gltf'}]}");
    assert_warned(imported("s.json"), "objects[0]: it is one rigid object");
    change("scenes/0/extras", "{'animation': 'off'}");
    assert_static("a.gltf", NULL);
}
END_TEST

START_TEST(a_joint_wins_over_an_animation) {
    given_lift("{'joint_max': 45}");
    const scene_description *scene = imported("a.gltf");
    ck_assert(scene->objects[0].joint.type == JOINT_HINGE && scene->objects[0].joint.max == 45);
    assert_warned(scene, "node 'lift': it has a joint, so its animation is not played");
    given_lift("{'joint': 'slider', 'animation': false}");
    assert_quiet(imported("a.gltf"));
}
END_TEST

START_TEST(what_does_not_move_a_solid_leaves_it_static) {
    given_keys("[{'name': 'post', 'mesh': 0, 'children': [1]}, {'name': 'camera'}]");
    add_floats("flipped.bin", (float[]){0, 0, 0, 1, 0, 0, 0, -1}, 2, 4);
    add_clip("baked", 0, "translation", STILL);
    add_clip("baked", 0, "rotation", FIRST_FREE);
    add_clip("baked", 0, "scale", STILL);
    add_clip("tour", 1, "translation", RISING);
    add_clip("zoom", 1, "scale", RISING);
    add_clip("colour", 0, "pointer", TIMES);
    assert_static("a.gltf", NULL);
    add_clip("grow", 0, "scale", RISING);
    assert_static("a.gltf", "node 'post': its scale is animated");
    add_clip("smile", 0, "weights", TIMES);
    assert_static("a.gltf", "node 'post': its morph targets are animated");
}
END_TEST

START_TEST(bones_play_unless_they_bend_a_mesh) {
    given_keys("[{'mesh': 0, 'children': [1]}, {'name': 'bone', 'children': [2]}, {'mesh': 0}]");
    change("skins", "[{'joints': [1]}]");
    add_clip("wave", 1, "rotation", TURNING);
    ck_assert_uint_eq(imported("a.gltf")->object_count, 1);
    change("nodes/0/skin", "0");
    assert_static("a.gltf", "node 'bone': it belongs to a skinned mesh");
}
END_TEST

START_TEST(of_several_clips_the_first_that_moves_it_plays_unless_one_is_named) {
    given_keys("[{'children': [1]}, {'mesh': 0}]");
    add_clip("idle", 1, "translation", STILL);
    add_clip("up", 1, "translation", RISING);
    add_clip("round", 1, "rotation", TURNING);
    const scene_description *scene = imported("a.gltf");
    assert_warned(scene, "several animations move it");
    assert_point(keys_of(scene->objects, 3)[2].position, 0, 5, 0);
    change("nodes/0/extras", "{'clip': 'round'}");
    scene = imported("a.gltf");
    assert_quiet(scene);
    const list *keys = &scene->objects[0].joint.keyframes;
    assert_point(((source_keyframe *)keys->items)[keys->count - 1].rotation, 0, 0.6, 0);
    change("nodes/0/extras", "{'clip': 'down'}");
    assert_warned(imported("a.gltf"), "the file has no animation named 'down'");
}
END_TEST

START_TEST(an_animated_ancestor_carries_objects_and_leaves_them_their_ids) {
    given_keys("[{'name': 'table', 'children': [1, 2]}, {'name': 'mug', 'mesh': 0, 'extras': "
               "{'mass': 1}}, {'extras': {'zone': 1}}]");
    add_clip("round", 0, "rotation", TURNING);
    const scene_description *scene = assembled("a.gltf", NULL);
    assert_quiet(scene);
    ck_assert_str_eq(scene->objects[0].name, "mug");
    ck_assert(scene->objects[0].parent.id == 2 && scene->zones[0].parent.id == 2);
}
END_TEST

START_TEST(what_an_uneven_scale_would_bend_stays_rigid) {
    given_keys("[{'children': [1], 'scale': [2, 7, 2]}, {'name': 'fan', 'mesh': 0}]");
    add_clip("round", 1, "rotation", TURNING);
    assert_quiet(imported("a.gltf"));
    change("nodes/0/scale", "[2, 1, 1]");
    assert_warned(imported("a.gltf"), "node 'fan': an uneven scale above it would bend it");
}
END_TEST

START_TEST(rotations_may_be_quantized_and_compressed) {
    // The filter leaves out the largest component, whose number is in the last one's lowest bits.
    const int16_t filtered[2][4] = {{0, 0, 0, 32767}, {0, 27804, 0, 32767}};
    unsigned char packed[256];
    size_t size = meshopt_encodeVertexBuffer(packed, sizeof packed, filtered, 2, 8);
    given_keys("[{'mesh': 0}]");
    int view = add_view("packed.bin", packed, size);
    change("bufferViews/6/extensions/EXT_meshopt_compression",
           "{'buffer': %d, 'byteLength': %zu, 'byteStride': 8, 'count': 2, 'mode': 'ATTRIBUTES',"
           " 'filter': 'QUATERNION'}",
           view - 1, size);
    change("accessors/99",
           "{'bufferView': %d, 'componentType': 5122, 'normalized': true, 'count': 2, 'type': "
           "'VEC4'}",
           view);
    add_clip("round", 0, "rotation", FIRST_FREE);
    const list *keys = &imported("a.gltf")->objects[0].joint.keyframes;
    ck_assert_double_eq_tol(((source_keyframe *)keys->items)[keys->count - 1].rotation[1], 0.6,
                            1e-4);
}
END_TEST

START_TEST(a_flawed_animation_leaves_the_geometry_as_it_is) {
    static const char *const cases[][3] = {
        {"animations/0/channels/0/sampler", "4", "there is no sampler 4"},
        {"animations/0/channels/0/target/node", "9", "there is no nodes[9]"},
        {"animations/0/samplers/0/interpolation", "'CUBICSPLINE'", "its times need 6"},
        {"animations/0/samplers/0/output", "5", "it needs a VEC3"},
        {"animations", "7", "a.gltf: animations: expected a list"},
        {"buffers/2/uri", "'gone.bin'", "cannot read 'gone.bin'"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        given_lift("{}");
        change(cases[i][0], "%s", cases[i][1]);
        assert_static("a.gltf", cases[i][2]);
    }
    given_lift("{}");
    given_bytes("times.bin", (float[]){3, 1}, 8);
    assert_static("a.gltf", "its times must rise");
    given_lift("{}");
    given_bytes("rising.bin", (float[]){0, 0, 0, NAN, 0, 0}, 24);
    assert_static("a.gltf", "value 1 is not finite (no animation is played)");

    // What was forgiven for an animation is still refused for the geometry.
    given_lift("{}");
    change("bufferViews/2/buffer", "0");
    change("buffers/0/byteLength", "61");
    assert_refused("a.gltf", "it is cut short");
}
END_TEST

START_TEST(beyond_the_limits_an_animation_stays_still) {
    given_lift("{}");
    given_bytes("rising.bin", (float[]){0, 0, 0, 1e30F, 0, 0}, 24);
    const scene_description *scene = imported("a.gltf");
    assert_warned(scene, "node 'lift': its animation takes it over 20 km away");
    assert_point(keys_of(scene->objects, 2)[1].position, 0, 0, 0);

    enum { COUNT = MOTION_MAX_KEYFRAMES * 3 / 5 };
    static float times[COUNT], values[COUNT][3];
    for (int i = 0; i < COUNT; i++)
        values[i][0] = times[i] = (float)i / 100;
    given_keys("[{'name': 'belt', 'mesh': 0}]");
    add_floats("many-times.bin", times, COUNT, 1);
    add_floats("many-values.bin", values[0], COUNT, 3);
    add_clip("long", 0, "translation", FIRST_FREE + 1);
    change("animations/0/samplers/0/input", "%d", FIRST_FREE);
    given("s.json", "{'world': [{'mesh': 'a.gltf'}, {'mesh': 'a.gltf'}]}");
    scene = imported("s.json");
    keys_of(&scene->objects[0], COUNT);
    keys_of(&scene->objects[1], 2);
    assert_warned(scene, "over the limit of 500,000 keyframes");
}
END_TEST

TEST_CASE(animation, an_animated_node_is_an_object_that_waits_for_its_first_key,
          a_node_its_scene_or_its_entry_says_how_it_plays, a_joint_wins_over_an_animation,
          what_does_not_move_a_solid_leaves_it_static, bones_play_unless_they_bend_a_mesh,
          of_several_clips_the_first_that_moves_it_plays_unless_one_is_named,
          an_animated_ancestor_carries_objects_and_leaves_them_their_ids,
          what_an_uneven_scale_would_bend_stays_rigid, rotations_may_be_quantized_and_compressed,
          a_flawed_animation_leaves_the_geometry_as_it_is,
          beyond_the_limits_an_animation_stays_still)
