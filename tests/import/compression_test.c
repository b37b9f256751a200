#include <meshoptimizer.h>
#include <string.h>

#include "tests/import/gltf_fixture.h"

#define MESHOPT(view) "bufferViews/" #view "/extensions/EXT_meshopt_compression"
#define DRACO "meshes/0/primitives/0/extensions/KHR_draco_mesh_compression"

static const unsigned int indexes[] = {0, 1, 2, 0, 2, 3};
static unsigned char packed[1024];

static size_t pack_positions(const void *positions) {
    return meshopt_encodeVertexBuffer(packed, sizeof packed, positions, 4, 12);
}

// The positions are in `packed`, and the plain buffer is a fallback with no data.
static void given_meshopt(size_t size) {
    given_square();
    change("buffers/0/uri", "null");
    add_view("positions.bin", packed, size);
    change(MESHOPT(0),
           "{'buffer': 1, 'byteLength': %zu, 'byteStride': 12, 'count': 4, 'mode': 'ATTRIBUTES'}",
           size);
    unsigned char triangles[256];
    size = meshopt_encodeIndexBuffer(triangles, sizeof triangles, indexes, 6);
    add_view("indexes.bin", triangles, size);
    change(MESHOPT(1),
           "{'buffer': 2, 'byteLength': %zu, 'byteStride': 2, 'count': 6, 'mode': 'TRIANGLES'}",
           size);
}

START_TEST(meshopt_views_are_decoded_in_every_mode) {
    given_meshopt(pack_positions(square.positions));
    assert_square(POINT(0, 0, 0), POINT(1, 1, 0));

    size_t size = meshopt_encodeIndexSequence(packed, sizeof packed, indexes, 6);
    add_view("sequence.bin", packed, size);
    change(MESHOPT(1),
           "{'buffer': 3, 'byteLength': %zu, 'byteStride': 2, 'count': 6, 'mode': 'INDICES'}",
           size);
    assert_square(POINT(0, 0, 0), POINT(1, 1, 0));
}
END_TEST

START_TEST(meshopt_filters_are_undone) {
    // An exponent in the top byte, over a 24-bit mantissa: 3 x 2^1, and 1 x 2^-1.
    const uint32_t six = 0x01000003, half = 0xFF000001;
    given_meshopt(pack_positions((uint32_t[]){0, 0, 0, six, 0, 0, six, half, 0, 0, half, 0}));
    change(MESHOPT(0) "/filter", "'EXPONENTIAL'");
    assert_square(POINT(0, 0, 0), POINT(6, 0.5, 0));
}
END_TEST

START_TEST(bad_meshopt_data_is_refused) {
    static const char *const cases[][3] = {
        {MESHOPT(0) "/count", "100000000", "cannot hold the 1200000000 that it claims"},
        {MESHOPT(0) "/byteLength", "20", "the compressed data is damaged"},
        {MESHOPT(0) "/byteStride", "13", "cannot have 4 items of 13 bytes"},
        {MESHOPT(0) "/filter", "'QUATERNION'", "cannot have 4 items of 12 bytes"},
        {MESHOPT(1) "/count", "7", "mode TRIANGLES with filter NONE cannot have 7 items"},
        {"accessors/0/count", "5", "its 5 elements need 60 bytes"},
    };
    size_t size = pack_positions(square.positions);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        given_meshopt(size);
        change(cases[i][0], "%s", cases[i][1]);
        assert_refused("a.gltf", cases[i][2]);
    }
}
END_TEST

START_TEST(version_1_of_the_vertex_codec_is_decoded_and_checked) {
    static const char stream[] =
        "\xA1\xEA\x0A\xAA"           // The version, and how each byte of x, y and z is stored.
        "\0\x7F\0\x7F"               // x's top byte, literally: XOR with 1.0F, turned left by 1.
        "\1\4\0\0"                   // y's third byte, in one bit each and then a whole byte.
        "\1\4\0\x7F"                 // Its top byte: together 0x3F80, as a zigzag difference.
        "\0\0\0\0\0\0\0\0\0"         // Padding.
        "\0\0\0\0\0\0\0\0\0\0\0\x40" // The element to start from: (0, 0, 2).
        "\x12\1";                    // The channels' modes; the last is this text's final zero.
    memcpy(packed, stream, sizeof stream);
    given_meshopt(sizeof stream);
    assert_square(POINT(0, 0, 2), POINT(1, 1, 2));

    for (size_t size = 1; size < sizeof stream; size++) {
        given_meshopt(size);
        assert_refused("a.gltf", "the compressed data is damaged");
    }
    packed[sizeof stream - 1] = 0x03;
    given_meshopt(sizeof stream);
    assert_refused("a.gltf", "the compressed data is damaged");
}
END_TEST

// The square as an uncompressed Draco 2.2 stream, whose counts are at these offsets.
enum { DRACO_FACES = 11, DRACO_POINTS = 12, DRACO_LAST_INDEX = 19, DRACO_GROUPS = 20 };
enum { DRACO_HEAD = 28 };

static size_t pack_draco(void) {
    static const char head[DRACO_HEAD + 1] = "DRACO\2\2\1\0\0\0"  // A sequential mesh.
                                             "\2\4\1\0\1\2\0\2\3" // 2 faces, 4 points, indexes.
                                             "\1\1\0\11\3\0\7\0"; // Positions: 3 floats, id 7.
    memcpy(packed, head, DRACO_HEAD);
    memcpy(packed + DRACO_HEAD, square.positions, sizeof square.positions);
    return DRACO_HEAD + sizeof square.positions;
}

static void given_draco(size_t size) {
    given_square();
    change("accessors/0/bufferView", "null");
    change("accessors/1/bufferView", "null");
    change(DRACO, "{'bufferView': %d, 'attributes': {'POSITION': 7}}",
           add_view("mesh.drc", packed, size));
}

START_TEST(a_draco_primitive_is_decoded) {
    given_draco(pack_draco());
    change("nodes/0/translation", "[0, 0, 3]");
    assert_square(POINT(0, 0, 3), POINT(1, 1, 3));
}
END_TEST

START_TEST(draco_data_after_the_positions_is_not_read) {
    static const uint8_t texture_coordinates[] = {1, 3, 9, 2, 0, 8, 0}; // Announced, but missing.
    size_t size = pack_draco();
    packed[DRACO_GROUPS] = 2;
    memmove(packed + DRACO_HEAD + sizeof texture_coordinates, packed + DRACO_HEAD,
            size - DRACO_HEAD);
    memcpy(packed + DRACO_HEAD, texture_coordinates, sizeof texture_coordinates);
    given_draco(size + sizeof texture_coordinates);
    assert_square(POINT(0, 0, 0), POINT(1, 1, 0));
}
END_TEST

START_TEST(bad_draco_data_is_refused) {
    size_t size = pack_draco();
    for (size_t cut = 1; cut < size; cut++) {
        given_draco(cut);
        assert_refused("a.gltf", "KHR_draco_mesh_compression: the Draco data cannot be read");
    }
    given_draco(size);
    change(DRACO "/attributes/POSITION", "0");
    assert_refused("a.gltf", "it has no such position attribute");

    packed[DRACO_LAST_INDEX] = 4;
    given_draco(size);
    assert_refused("a.gltf", "the Draco data cannot be read");

    for (int count = DRACO_FACES; count <= DRACO_POINTS; count++) {
        pack_draco();
        memcpy(packed + count, (uint8_t[]){0xFF, 0xFF, 0xFF, 0x7F}, 4);
        given_draco(size);
        assert_refused("a.gltf", "over the limit of 20,000,000 triangles");
    }
}
END_TEST

TEST_CASE(compression, meshopt_views_are_decoded_in_every_mode, meshopt_filters_are_undone,
          bad_meshopt_data_is_refused, version_1_of_the_vertex_codec_is_decoded_and_checked,
          a_draco_primitive_is_decoded, draco_data_after_the_positions_is_not_read,
          bad_draco_data_is_refused)
