// Text is UTF-8 unless a byte-order mark says otherwise, and nothing is guessed.
#include <stdlib.h>
#include <string.h>
#include <uchar.h>

#include "scene/import/text.h"
#include "tests/import/gltf_fixture.h"

#define PNG "\x89PNG\r\n\x1A\n"
#define STRAY "\xEF\xBF\xBD"

// Without its first `skipped` characters.
static void given_utf16(const char *path, const char16_t *text, size_t skipped, bool big_endian) {
    unsigned char bytes[512];
    size_t size = 0;
    for (text += skipped; *text; text++, size += 2) {
        bytes[size + big_endian] = (unsigned char)*text;
        bytes[size + !big_endian] = (unsigned char)(*text >> 8);
    }
    given_bytes(path, bytes, size);
}

START_TEST(utf16_loads_with_its_mark_and_is_explained_without) {
    static const char16_t obj[] = u"\uFEFF# B\u00FCro\r\n" TRIANGLE_OBJ;
    static const char16_t manifest[] =
        u"\uFEFF{\"objects\": [{\"name\": \"T\u00FCr\", \"mesh\": \"a.obj\"}]}";
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        given_utf16("a.obj", obj, 0, big_endian);
        given_utf16("s.json", manifest, 0, big_endian);
        ck_assert_str_eq(imported("s.json")->objects[0].name, "T\xC3\xBCr");

        given_utf16("a.obj", obj, 1, big_endian);
        assert_refused("a.obj", "if it is UTF-16 with no byte-order mark, save it as UTF-8");
        given_utf16("s.json", manifest, 1, big_endian);
        assert_refused("s.json", "as UTF-8");
        given_utf16("a.gltf", u"{\"asset\": {}}", 0, big_endian);
        assert_refused("a.gltf", "if it is UTF-16 with no byte-order mark, save it as UTF-8");
    }
    given_utf16("a.obj", (char16_t[]){0xFEFF, 0xD800, 'v', 0}, 0, false);
    assert_refused("a.obj", "not in the encoding that its byte-order mark names; save it as UTF-8");
}
END_TEST

START_TEST(json_with_a_stray_byte_is_told_the_line) {
    static const char *const ends[] = {"\n", "\r\n", "\r"};
    for (size_t i = 0; i < sizeof ends / sizeof *ends; i++) {
        given("s.json", "{'_': '\xC3\xBC',%s%s'objects': [{'name': 'T\xFCr'}]}", ends[i], ends[i]);
        assert_refused("s.json",
                       "s.json: line 3: the byte 0xFC is not UTF-8; save the file as UTF-8");
    }
    given("a.gltf", "{'asset': {'version': '2.0',\n'generator': 'Caf\xE9'}}");
    assert_refused("a.gltf", "a.gltf: line 2: the byte 0xE9 is not UTF-8; save the file as UTF-8");
}
END_TEST

START_TEST(a_glb_with_a_stray_byte_loads) {
    given_square();
    change("nodes/0", "{'mesh': 0, 'name': 'T~r', 'extras': {'mass': 1}}");
    struct {
        uint32_t magic, version, length, json_length, json_type;
        char json[1024];
    } glb = {0x46546C67, 2, sizeof glb, sizeof glb.json, 0x4E4F534A, ""};
    memcpy(glb.json, given_file("a.gltf")->bytes, given_file("a.gltf")->size);
    *strchr(glb.json, '~') = '\xFC';
    given_bytes("a.glb", &glb, sizeof glb);
    ck_assert_str_eq(imported("a.glb")->objects[0].name, "T" STRAY "r");
}
END_TEST

START_TEST(stray_bytes_in_an_obj_never_stop_it_loading) {
    // The third is Shift JIS, whose second byte is a backslash.
    static const char *const names[] = {"T\xFCr", "\x81\xFF\xC3", "\x95\\"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *name = names[i];
        given("a.obj", "# %s\no %s\nv 0 0 0 # %s\ng %s\nv 1 0 0\nv 0 1 0\nusemtl %s\nf 1 2 3\n",
              name, name, name, name, name);
        const scene_description *scene = imported("a.obj");
        ck_assert(mesh_area(&scene->geometry) == 0.5 && scene->warnings.count == 0);
    }
    given("a.obj", "g T\xC3\xBC\\\nr\n" TRIANGLE_OBJ); // After a whole character, it does continue.
    ck_assert_uint_eq(imported("a.obj")->warnings.count, 0);
}
END_TEST

START_TEST(a_file_named_with_stray_bytes_is_served_where_a_page_looks_for_it) {
    given("a.obj", "mtllib gr\xFCn.mtl\n" TRIANGLE_OBJ);
    given("gr\xC3\xBCn.mtl", "newmtl a\n");
    assert_warned(imported("a.obj"), "without 'gr" STRAY
                                     "n.mtl' (no such file; save the file that names it as UTF-8)");

    given("gr\xFCn.mtl", "# \xA9\nnewmtl gr\xFCn\nmap_Kd \xE9t\xE9.png\n");
    given("\xE9t\xE9.png", PNG);
    assert_urls(imported("a.obj"), "0/a.obj 0/gr" STRAY "n.mtl 0/" STRAY "t" STRAY ".png");
}
END_TEST

// The right-hand sides are what TextDecoder gives.
START_TEST(stray_bytes_are_replaced_as_a_browser_does) {
    static const char *const cases[][2] = {
        {"", ""},
        {"\xC3\xBC\xFC\x80z", "\xC3\xBC" STRAY STRAY "z"},
        {"\xE2\x82z\xF0\x9F\x98", STRAY "z" STRAY},    // Cut short.
        {"\xC0\xAF\xE0\x80", STRAY STRAY STRAY STRAY}, // Overlong.
        {"\xED\xA0\x80", STRAY STRAY STRAY},           // A surrogate.
        {"\xF4\x90\xF4\x8F", STRAY STRAY STRAY},       // Beyond U+10FFFF, and within it.
        {"\xC3\xC3\xBC\xE2z", STRAY "\xC3\xBC" STRAY "z"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        byte_span text = text_replace_strays(cases[i][0], strlen(cases[i][0]));
        ck_assert_str_eq(text.owned, cases[i][1]);
        byte_span_free(&text);
    }
}
END_TEST

TEST_CASE(encoding, utf16_loads_with_its_mark_and_is_explained_without,
          json_with_a_stray_byte_is_told_the_line, a_glb_with_a_stray_byte_loads,
          stray_bytes_in_an_obj_never_stop_it_loading,
          a_file_named_with_stray_bytes_is_served_where_a_page_looks_for_it,
          stray_bytes_are_replaced_as_a_browser_does)
