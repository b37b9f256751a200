#include "tests/import/gltf_fixture.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const square_buffer square = {{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}}, {0, 1, 2, 0, 2, 3}};

static int buffer_count;

void given_square(void) {
    buffer_count = 1;
    given_bytes("a.bin", &square, sizeof square);
    given("a.gltf",
          "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0]}], 'nodes': [{'mesh': 0}],"
          " 'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'indices': 1}]}],"
          " 'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 4, 'type': 'VEC3'},"
          "  {'bufferView': 1, 'componentType': 5123, 'count': 6, 'type': 'SCALAR'}],"
          " 'bufferViews': [{'buffer': 0, 'byteLength': 48},"
          "  {'buffer': 0, 'byteOffset': 48, 'byteLength': 12}],"
          " 'buffers': [{'uri': 'a.bin', 'byteLength': 60}]}");
}

static json_t *parse_given(const char *path) {
    const embedded_file *file = given_file(path);
    json_error_t error;
    json_t *value = json_loadb((const char *)file->bytes, file->size, JSON_DECODE_ANY, &error);
    ck_assert_msg(value, "%s", error.text);
    return value;
}

static void set(json_t *within, const char *path, json_t *value) {
    size_t length = strcspn(path, "/"), index = strtoul(path, NULL, 10);
    bool list = json_is_array(within);
    if (path[length]) {
        if (!list && !json_object_getn(within, path, length))
            json_object_setn_new(within, path, length, json_object());
        set(list ? json_array_get(within, index) : json_object_getn(within, path, length),
            path + length + 1, value);
    } else if (!list) {
        ck_assert_int_eq(json_object_set_new(within, path, value), 0);
    } else if (index < json_array_size(within)) {
        json_array_set_new(within, index, value);
    } else {
        json_array_append_new(within, value);
    }
}

void change(const char *path, const char *format, ...) {
    char value[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    given("value", "%s", value);
    json_t *root = parse_given("a.gltf");
    set(root, path, parse_given("value"));
    char *text = json_dumps(root, 0);
    given_bytes("a.gltf", text, strlen(text));
    free(text);
    json_decref(root);
}

int add_view(const char *name, const void *bytes, size_t size) {
    given_bytes(name, bytes, size);
    change("buffers/99", "{'uri': '%s', 'byteLength': %zu}", name, size);
    change("bufferViews/99", "{'buffer': %d, 'byteLength': %zu}", buffer_count, size);
    return ++buffer_count;
}

void assert_square(const double min[3], const double max[3]) {
    const source_mesh *mesh = &imported("a.gltf")->geometry;
    double area = (max[0] - min[0]) * (max[1] - min[1]);
    ck_assert_uint_eq(mesh->triangle_count, 2);
    assert_bounds(mesh, min, max);
    ck_assert_double_eq_tol(mesh_facing(mesh, 2), area, 1e-6 * area);
    ck_assert_double_eq_tol(mesh_area(mesh), area, 1e-6 * area);
}

void given_nodes(const char *nodes) {
    given_square();
    change("nodes", "%s", nodes);
}

const scene_description *marked_with(const char *extras) {
    given_nodes("[{'name': 'thing', 'mesh': 0}]");
    change("nodes/0/extras", "%s", extras);
    return imported("a.gltf");
}
