#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/import/gltf_fixture.h"

#define PRIMITIVE "meshes/0/primitives/0/"
#define INSTANCES "nodes/0/extensions/EXT_mesh_gpu_instancing/attributes"

static void assert_unit_square(void) {
    assert_square(POINT(0, 0, 0), POINT(1, 1, 0));
}

START_TEST(transforms_multiply_down_the_tree) {
    given_square();
    assert_unit_square();
    change("nodes", "[{'children': [1], 'matrix': [2,0,0,0, 0,2,0,0, 0,0,2,0, 10,20,30,1]},"
                    " {'mesh': 0, 'translation': [1, 0, 0], 'rotation': [0, 0, 0.7071, 0.7071],"
                    "  'scale': [3, 1, 1]}]");
    assert_square(POINT(10, 20, 30), POINT(12, 26, 30));
}
END_TEST

START_TEST(a_mirrored_node_keeps_its_front) {
    given_square();
    change("nodes/0/scale", "[-1, 1, 1]");
    assert_square(POINT(-1, 0, 0), POINT(0, 1, 0));
}
END_TEST

START_TEST(only_the_default_scene_counts_and_each_node_is_a_part) {
    given_square();
    change("nodes", "[{'mesh': 0}, {'mesh': 0, 'translation': [0, 0, 5]},"
                    " {'mesh': 0, 'translation': [0, 0, 7]}, {'camera': 0}]");
    change("scenes/1", "{'nodes': [1, 2, 3]}");
    change("scene", "1");
    const scene_description *scene = imported("a.gltf");
    ck_assert_uint_eq(scene->part_count, 2);
    assert_bounds(&scene->geometry, POINT(0, 0, 5), POINT(1, 1, 7));
}
END_TEST

START_TEST(a_very_deep_tree_loads) {
    enum { DEPTH = 100000 };
    char *nodes = malloc((size_t)DEPTH * 32), *end = nodes;
    for (int i = 1; i < DEPTH; i++)
        end += sprintf(end, "{'children': [%d]},", i);
    given("a.gltf", "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0]}], 'nodes': [%s {}]}",
          nodes);
    assert_warned(imported("a.gltf"), "it has no triangles");
    free(nodes);
}
END_TEST

START_TEST(strips_and_fans_make_triangles_and_lines_do_not) {
    given_square();
    change("accessors/1", "{'bufferView': %d, 'componentType': 5121, 'count': 4, 'type': 'SCALAR'}",
           add_view("strip.bin", (uint8_t[]){0, 1, 3, 2}, 4));
    change(PRIMITIVE "mode", "5");
    assert_unit_square();

    change(PRIMITIVE "indices", "null");
    change(PRIMITIVE "mode", "6");
    change("meshes/0/primitives/1", "{'attributes': {'POSITION': 0}, 'mode': 3}");
    change("meshes/0/primitives/2", "{'attributes': {'NORMAL': 0}}");
    assert_unit_square();
}
END_TEST

START_TEST(primitives_that_share_vertices_take_only_their_own) {
    given_square();
    change("accessors/1/count", "3");
    ck_assert_uint_eq(imported("a.gltf")->geometry.vertex_count, 3);
    change("accessors/2", "{'bufferView': 1, 'byteOffset': 6, 'componentType': 5123, 'count': 3,"
                          " 'type': 'SCALAR'}");
    change("meshes/0/primitives/1", "{'attributes': {'POSITION': 0}, 'indices': 2}");
    assert_unit_square();
}
END_TEST

START_TEST(quantized_and_interleaved_positions_are_read) {
    const int16_t rows[4][5] = {{7, -32768, -32767, 0, 7},
                                {7, 32767, -32767, 0, 7},
                                {7, 32767, 0, 0, 7},
                                {7, -32767, 0, 0, 7}};
    given_square();
    // The last element's padding need not be there.
    change("accessors/0",
           "{'bufferView': %d, 'byteOffset': 2, 'componentType': 5122, 'count': 4,"
           " 'type': 'VEC3', 'normalized': true}",
           add_view("rows.bin", rows, sizeof rows - 2));
    change("bufferViews/2/byteStride", "10");
    assert_square(POINT(-1, -1, 0), POINT(1, 0, 0));

    const uint8_t bytes[4][3] = {{0, 0, 0}, {255, 0, 0}, {255, 51, 0}, {0, 51, 0}};
    change("accessors/0", "{'bufferView': %d, 'componentType': 5121, 'count': 4, 'type': 'VEC3'}",
           add_view("bytes.bin", bytes, sizeof bytes));
    assert_square(POINT(0, 0, 0), POINT(255, 51, 0));
    change("accessors/0/normalized", "true");
    assert_square(POINT(0, 0, 0), POINT(1, 0.2, 0));
}
END_TEST

static void given_sparse(const uint8_t indexes[3]) {
    given_square();
    int index_view = add_view("where.bin", indexes, 3);
    int value_view = add_view("what.bin", (float[]){4, 0, 0, 4, 5, 0, 0, 5, 0}, 36);
    change("accessors/0/sparse",
           "{'count': 3, 'values': {'bufferView': %d},"
           " 'indices': {'bufferView': %d, 'componentType': 5121}}",
           value_view, index_view);
}

START_TEST(sparse_elements_replace_a_view_or_zeros) {
    given_sparse((uint8_t[]){1, 2, 3});
    assert_square(POINT(0, 0, 0), POINT(4, 5, 0));
    change("accessors/0/bufferView", "null");
    assert_square(POINT(0, 0, 0), POINT(4, 5, 0));

    given_sparse((uint8_t[]){1, 2, 4});
    assert_refused("a.gltf", "sparse.indices: they must rise and stay below 4, and entry 2 is 4");
    given_sparse((uint8_t[]){2, 1, 3});
    assert_refused("a.gltf", "entry 1 is 1");
}
END_TEST

START_TEST(instances_are_placed_within_their_node) {
    given_square();
    change("accessors/2",
           "{'bufferView': %d, 'componentType': 5120, 'count': 4, 'type': 'VEC4',"
           " 'normalized': true}",
           add_view("turns.bin", (int8_t[16]){[2] = 127, [7] = 127, [11] = 127, [15] = 127}, 16));
    change(INSTANCES, "{'TRANSLATION': 0, 'ROTATION': 2}");
    change("nodes/0/scale", "[10, 10, 10]");
    const scene_description *scene = imported("a.gltf");
    ck_assert_uint_eq(scene->part_count, 4);
    assert_bounds(&scene->geometry, POINT(-10, -10, 0), POINT(20, 20, 0));

    change("accessors/2/count", "3");
    assert_refused("a.gltf", "ROTATION: it has 3 instances, and another attribute 4");
}
END_TEST

START_TEST(huge_counts_are_refused_before_any_buffer_is_read) {
    given_square();
    change("buffers/0/uri", "'absent.bin'");
    change("accessors/2", "{'componentType': 5126, 'count': 50000000, 'type': 'VEC3'}");
    change(INSTANCES, "{'TRANSLATION': 2}");
    assert_refused("a.gltf", "nodes[0]: 50000000 x 2 triangles: this takes the scene over");
    change("accessors/2/count", "1e15");
    assert_refused("a.gltf", "accessors[2].count: 1e+15 is out of range");
}
END_TEST

START_TEST(buffers_come_from_data_uris_and_escaped_names) {
    given_square();
    change("buffers/0/uri", "'data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAA"
                            "AACAPwAAgD8AAAAAAAAAAAAAgD8AAAAAAAABAAIAAAACAAMA'");
    assert_unit_square();
    assert_urls(imported("a.gltf"), "0/a.gltf");

    given_bytes("data/100% \xE2\x9D\xA4+.bin", &square, sizeof square);
    static const char *const uris[] = {"data/100%25%20%E2%9D%a4+.bin", "./data/100% \\u2764+.bin",
                                       "x/../data\\\\100% \xE2\x9D\xA4+.bin"};
    for (size_t i = 0; i < sizeof uris / sizeof *uris; i++) {
        change("buffers/0/uri", "'%s'", uris[i]);
        assert_unit_square();
        assert_urls(imported("a.gltf"), "0/a.gltf 0/data/100% \xE2\x9D\xA4+.bin");
    }
}
END_TEST

START_TEST(what_only_affects_looks_does_not_stop_a_load) {
    given_square();
    change("asset/version", "'2.1'");
    change("extensionsUsed", "['ACME_anything']");
    change("extensionsRequired", "['KHR_texture_basisu', 'EXT_texture_webp', 'KHR_materials_unlit',"
                                 " 'KHR_lights_punctual', 'KHR_mesh_quantization', 'MSFT_lod',"
                                 " 'BENTLEY_materials_point_style', 'CESIUM_primitive_outline', "
                                 "'MOZ_lightmap', 'EXT_mesh_features',"
                                 " 'EXT_structural_metadata', 'KHR_audio_emitter', "
                                 "'KHR_interactivity', 'GRIFFEL_bim_data']");
    change("images", "[{'uri': 'absent.png'}, 7]");
    change("buffers/1", "{'uri': 'animation.bin', 'byteLength': 9}");
    assert_unit_square();
    assert_warned(imported("a.gltf"), "drawn without 'animation.bin' (no such file) and 1 more");
}
END_TEST

START_TEST(a_broken_file_is_refused_with_the_place_and_the_cause) {
    static const char *const cases[][3] = {
        {"asset", "null", "a.gltf: 'asset' is missing"},
        {"asset/version", "'1.0'", "asset.version: this is glTF 1.0"},
        {"asset/minVersion", "'2.1'", "asset.minVersion: the file needs a reader of glTF 2.1"},
        {"extensionsRequired", "['ACME_warp']", "requires the extension ACME_warp"},
        {"extensionsRequired", "['CESIUM_RTC']", "requires the extension CESIUM_RTC"},
        {"extensionsRequired", "['EXT_mesh_primitive_restart']", "requires the extension EXT_mesh"},
        {"extensionsRequired", "['EXT_blendshapes']", "requires the extension EXT_blendshapes"},
        {"extensionsRequired", "['ACME_materials_x']", "requires the extension ACME_materials_x"},
        {"accessors/0/count", "60000001", "accessors[0].count: 60000001 is out of range"},
        {"scene", "1", "scene: there is no scenes[1]; the file has 1"},
        {"nodes/0/children", "[0]", "nodes[0].children[0]: nodes[0] is reached twice"},
        {"nodes", "[{'children': [1, 1]}, {}]", "nodes[0].children[1]: nodes[1] is reached twice"},
        {"nodes/0/children", "[null]", "nodes[0].children[0]: expected a number, not null"},
        {"nodes/0/mesh", "-1", "nodes[0].mesh: -1 is out of range"},
        {"nodes/0/mesh", "0.5", "nodes[0].mesh: expected a whole number, not 0.5"},
        {"nodes/0/matrix", "[1]", "nodes[0].matrix: expected a list of 16 numbers"},
        {"nodes/0/scale", "[1e308, 1, 1]", "beyond the limit"},
        {PRIMITIVE "mode", "7", "meshes[0].primitives[0].mode: 7 is out of range"},
        {PRIMITIVE "indices", "0", "indices: it needs a SCALAR, and accessors[0] is a VEC3"},
        {"accessors/0/count", "3", "indices: triangle 1 uses vertex 3, and there are only 3"},
        {"accessors/0/count", "5", "accessors[0]: its 5 elements need 60 bytes"},
        {"accessors/0/byteOffset", "4", "need 48 bytes, and its buffer view has 44 left"},
        {"accessors/0/byteOffset", "49", "it starts at byte 49 of bufferViews[0], which has 48"},
        {"accessors/0/componentType", "5124", "5124 is not one of"},
        {"accessors/1/componentType", "5122", "must be unsigned integers"},
        {"bufferViews/0/byteStride", "4", "its elements are 12 bytes"},
        {"bufferViews/1/byteOffset", "52", "bufferViews[1]: it ends at byte 64 of buffers[0]"},
        {"buffers/0/byteLength", "61", "buffers[0]: it is cut short"},
        {"buffers/0/uri", "null", "buffers[0]: it has no 'uri'"},
        {"buffers/0/uri", "'b.bin'", "buffers[0].uri: cannot read 'b.bin': no such file"},
        {"buffers/0/uri", "'data:;base64,AA*A'", "character 16 of the data URI is not base64"},
        {"buffers/0/uri", "'data:,abc'", "must be in base64"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        given_square();
        change(cases[i][0], "%s", cases[i][1]);
        assert_refused("a.gltf", cases[i][2]);
    }
    square_buffer spoilt = square;
    spoilt.positions[2][1] = NAN;
    given_square();
    given_bytes("a.bin", &spoilt, sizeof spoilt);
    assert_refused("a.gltf", "POSITION: a vertex is at (1, nan, 0), which is not finite");
}
END_TEST

typedef struct {
    uint32_t magic, version, length, json_length, json_type;
    char json[1024]; // Padded with zeros, as some exporters do.
    uint32_t binary_length, binary_type;
    square_buffer binary;
} glb_file;

START_TEST(a_glb_loads_whole_and_is_refused_when_damaged) {
    given_square();
    change("buffers/0/uri", "null");
    glb_file glb = {0x46546C67, 2, sizeof glb, 1024, 0x4E4F534A, "", 60, 0x004E4942, square};
    memcpy(glb.json, given_file("a.gltf")->bytes, given_file("a.gltf")->size);
    given_bytes("A.GLB", &glb, sizeof glb);
    ck_assert_double_eq(mesh_facing(&imported("A.GLB")->geometry, 2), 1);

    for (size_t size = 4; size < sizeof glb; size++) {
        given_bytes("A.GLB", &glb, size);
        assert_refused("A.GLB", "cut short");
    }
    glb.binary_length = UINT32_MAX;
    given_bytes("A.GLB", &glb, sizeof glb);
    assert_refused("A.GLB", "byte 1044: a chunk claims 4294967295 bytes, and 60 are left");
    glb.version = 1;
    given_bytes("A.GLB", &glb, sizeof glb);
    assert_refused("A.GLB", "this is GLB version 1");
    given("A.GLB", "<html>");
    assert_refused("A.GLB", "does not start with 'glTF'");
}
END_TEST

TEST_CASE(gltf, transforms_multiply_down_the_tree, a_mirrored_node_keeps_its_front,
          only_the_default_scene_counts_and_each_node_is_a_part, a_very_deep_tree_loads,
          strips_and_fans_make_triangles_and_lines_do_not,
          primitives_that_share_vertices_take_only_their_own,
          quantized_and_interleaved_positions_are_read, sparse_elements_replace_a_view_or_zeros,
          instances_are_placed_within_their_node, huge_counts_are_refused_before_any_buffer_is_read,
          buffers_come_from_data_uris_and_escaped_names,
          what_only_affects_looks_does_not_stop_a_load,
          a_broken_file_is_refused_with_the_place_and_the_cause,
          a_glb_loads_whole_and_is_refused_when_damaged)
