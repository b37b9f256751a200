// Files with lists so long that they are parsed an entry at a time, and the progress of a load.
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/import/lazy_json.h"
#include "scene/progress.h"
#include "tests/import/gltf_fixture.h"
#include "tests/support/random.h"

enum { NODES = 12000 };

// The square, and a row of copies that ends in `last`. Their names hold all that could mislead a
// search for the end of an entry.
static void given_row(const char *last, const char *ending) {
    given_square();
    change("nodes", "null");
    change("scenes", "null");
    const embedded_file *base = given_file("a.gltf");
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fprintf(out, "%.*s, 'scenes': [{'nodes': [0", (int)base->size - 1, base->bytes);
    for (int i = 1; i <= NODES; i++)
        fprintf(out, ",%d", i);
    fputs("]}], 'nodes' : [\r\n", out);
    for (int i = 0; i < NODES; i++)
        fprintf(out,
                "{'mesh': 0, 'translation': [%d, 0, 0], 'name': ']}, \\' [{: \\\\',"
                " 'extras': {'collider': '%s'}} ,\n",
                i, i % 2 ? "box" : "mesh");
    fprintf(out, "%s%s", last, ending);
    fclose(out);
    ck_assert_uint_gt(size, 1100000);
    given("a.gltf", "%s", text);
    free(text);
}

static size_t live_blocks, most_blocks;

static void *counting_malloc(size_t size) {
    if (++live_blocks > most_blocks)
        most_blocks = live_blocks;
    return malloc(size);
}

static void counting_free(void *block) {
    live_blocks -= block != NULL;
    free(block);
}

START_TEST(a_long_list_is_read_without_all_of_it_in_memory) {
    given_row("{'mesh': 0, 'name': 'last', 'extras': {'mass': 2}}", "]}\n");
    json_set_alloc_funcs(counting_malloc, counting_free);
    const scene_description *scene = imported("a.gltf");
    json_set_alloc_funcs(malloc, free);
    // One for each of the scene's references; a parsed node takes about twenty.
    ck_assert_uint_lt(most_blocks, NODES + 1000);
    ck_assert_uint_eq(scene->part_count, NODES);
    ck_assert(scene->parts[NODES - 1].collider == COLLIDER_BOX && scene->warnings.count == 0);
    assert_bounds(&scene->geometry, POINT(0, 0, 0), POINT(NODES, 1, 0));
    ck_assert_str_eq(scene->objects[0].name, "last");
}
END_TEST

START_TEST(an_unused_entry_of_a_long_list_need_not_be_valid) {
    given_row("{}, {'translation': [NaN, 0, 0]}", "]}");
    ck_assert_uint_eq(imported("a.gltf")->part_count, NODES);
}
END_TEST

START_TEST(a_mistake_in_a_long_list_is_still_placed) {
    static const char *const cases[][3] = {
        {"{'mesh': 5}", "]}", "a.gltf: nodes[12000].mesh: there is no meshes[5]"},
        {"null", "]}", "a.gltf: nodes[12000]: expected an object in { }, not null"},
        {"{'mesh': NaN}", "]}", "a.gltf: line 12002, column 12: not valid JSON"},
        {"{}", ",]}", "JSON allows no comma after the last entry"},
        {"{'name': 'cut", "", "a.gltf: line 12002, column 13: not valid JSON"},
        {"{}", "]} {}", "end of file expected"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        given_row(cases[i][0], cases[i][1]);
        assert_refused("a.gltf", cases[i][2]);
    }
}
END_TEST

START_TEST(lazy_parsing_agrees_with_jansson_on_good_and_damaged_text) {
    static const char sample[] =
        "{\"a\": [0, 10,-2, 1.5e3, 1234567890123456789, true, null, [], {}],"
        "\n\"b\\u00e9\":{\"\":\"]\\\"\", \"c\":\"x,y\", "
        "\"c\":7},\"d\":[[[[[[[[[{\"e\":1}]]]]]]]]]}";
    static const char letters[] = "{}[]\",:\\ \n\x01"
                                  "01.e-";
    const size_t flags = JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL;
    random_source random = {5};
    int valid = 0, disagreements = 0;
    for (int round = 0; round < 20000; round++) {
        size_t size = round % 10 == 9 ? 1 + random_bits(&random) % strlen(sample) : strlen(sample);
        char *text = memcpy(malloc(size), sample, size);
        for (int i = 0; i < round % 3; i++) {
            size_t at = random_bits(&random) % size;
            text[at] = letters[random_bits(&random) % strlen(letters)];
        }
        json_t *ours, *theirs = json_loadb(text, size, flags, NULL);
        lazy_json *lazy =
            lazy_json_open((byte_span){(unsigned char *)text, size, NULL}, flags, 0, &ours);
        bool accepted = lazy;
        for (void *at = json_object_iter(ours); at; at = json_object_iter_next(ours, at))
            for (size_t i = 0; i < json_array_size(json_object_iter_value(at)); i++)
                accepted &= lazy_json_fetch(lazy, json_object_iter_value(at), i);
        lazy_json_close(lazy);
        disagreements += theirs ? !accepted || !json_equal(ours, theirs) : accepted;
        valid += theirs != NULL;
        json_decref(ours);
        json_decref(theirs);
        free(text);
    }
    ck_assert_int_eq(disagreements, 0);
    ck_assert(valid > 6000 && valid < 14000);
}
END_TEST

START_TEST(json_may_nest_only_so_deep) {
    static char brackets[2 * 3000 + 1];
    memset(brackets, '[', 3000);
    memset(brackets + 3000, ']', 3000);
    given("a.gltf", "{'extras': %s}", brackets);
    assert_refused("a.gltf", "line 1, column 2059: not valid JSON: maximum parsing depth");
    given("a.gltf", "{'asset': {'version': '2.0'}, 'extras': %.4000s}", brackets + 1000);
    ck_assert_uint_eq(imported("a.gltf")->geometry.triangle_count, 0);
}
END_TEST

// Keeps "STAGE;" for each stage that gets as far as 90%.
static void note_stage(const char *stage, unsigned percent, void *context) {
    char *seen = context;
    if (percent >= 90 && !strstr(seen, stage))
        snprintf(seen + strlen(seen), 32, "%s;", stage);
}

START_TEST(the_readers_report_their_progress) {
    char seen[256] = "";
    given_row("{}", "]}");
    given("b.obj", TRIANGLE_OBJ);
    given("s.json", "{'world': [{'mesh': 'a.gltf'}, {'mesh': 'b.obj'}]}");
    progress_listen(note_stage, seen);
    imported("s.json");
    progress_listen(NULL, NULL);
    ck_assert_str_eq(seen, "scanning;reading nodes;reading meshes;reading vertices;reading faces;");
}
END_TEST

TEST_CASE(large, lazy_parsing_agrees_with_jansson_on_good_and_damaged_text,
          json_may_nest_only_so_deep, a_long_list_is_read_without_all_of_it_in_memory,
          a_mistake_in_a_long_list_is_still_placed,
          an_unused_entry_of_a_long_list_need_not_be_valid, the_readers_report_their_progress)
