// Which files a scene may read, and which a browser may then fetch.
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/import/gltf_fixture.h"

#define PNG "\x89PNG\r\n\x1A\n"
#define KEY "6b1f0c9e5d7a4e38b2c1f09d8e7a6b5c4d3e2f1a0b9c8d7e6f5a4b3c2d1e0f9a\n"

static char folder[] = "/tmp/holdfast-import-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void) {
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

// Moves into a new folder that holds site/ and site-private/. Each test is a process of its own.
static void enter_folder(void) {
    ck_assert(mkdtemp(folder) && chdir(folder) == 0 && atexit(remove_folder) == 0);
    ck_assert(mkdir("site", 0700) == 0 && mkdir("site-private", 0700) == 0);
}

// Writes a file that was given to `path` on the disk, where the next import then looks.
static void save(const char *name, const char *path) {
    const embedded_file *file = given_file(name);
    FILE *stream = fopen(path, "wb");
    ck_assert(stream && fwrite(file->bytes, 1, file->size, stream) == file->size);
    ck_assert_int_eq(fclose(stream), 0);
    given_the_disk();
}

START_TEST(each_mesh_gets_a_folder_with_the_files_it_names) {
    given_square();
    change("images", "[{'uri': 'maps/red%%20brick.png'}, {'uri': './maps/red brick.png'},"
                     " {'bufferView': 0}, {'uri': 'data:image/png;base64,'}]");
    given("maps/red brick.png", PNG);
    given("notes.txt", "not for browsers");
    given("one/mug.obj", TRIANGLE_OBJ);
    given("two/mug.obj", TRIANGLE_OBJ);
    given("s.json", "{'world': [{'mesh': 'a.gltf'}], 'objects': [{'name': 'a', 'mesh': "
                    "'one/mug.obj'}, {'name': 'b', 'mesh': 'two/mug.obj'}]}");
    const scene_description *scene = imported("s.json");
    assert_urls(scene, "0/a.gltf 0/a.bin 0/maps/red brick.png 1/mug.obj 2/mug.obj");
    ck_assert_ptr_eq(scene->objects[1].placement.url, scene->files[4].url);
    ck_assert_ptr_eq(scene->files[4].embedded, given_file("two/mug.obj"));
    ck_assert_ptr_null(scene->files[4].path);
    ck_assert_uint_eq(scene->warnings.count, 0);
}
END_TEST

START_TEST(materials_bring_their_textures) {
    given("m/a.obj", "mtllib old mug.MTL looks\\b.mtl\nmtllib 'looks/b.mtl'\n" TRIANGLE_OBJ);
    given("m/old mug.MTL", "newmtl a\r\n\tKd 1 1 1\r\n\tmap_Kd maps\\glaze #2.png\r\n"
                           "map_Bump -bm 0.5 -s 2 2 -clamp on 1 bump.png\r\n");
    given("m/looks/b.mtl", "norm -o 1 2 3 ../n.png\nmap_Ks b.png # shine\nmap_d absent.png\n");
    static const char *const textures[] = {"m/maps/glaze #2.png", "m/n.png", "m/looks/b.png",
                                           "m/1 bump.png"};
    for (size_t i = 0; i < sizeof textures / sizeof *textures; i++)
        given(textures[i], PNG);
    const scene_description *scene = imported("m/a.obj");
    assert_urls(scene, "0/a.obj 0/old mug.MTL 0/maps/glaze #2.png 0/1 bump.png 0/looks/b.mtl "
                       "0/n.png 0/looks/b.png");
    ck_assert_uint_eq(scene->warnings.count, 1);
    assert_warned(scene, "a.obj: it is drawn without 'looks/absent.png' (no such file)");
}
END_TEST

START_TEST(textures_are_found_as_they_were_on_their_authors_disk) {
    enter_folder();
    given("obj", "mtllib C:\\Work\\A.mtl\n" TRIANGLE_OBJ);
    given("mtl", "newmtl a\nmap_Kd C:\\Work\\maps\\oak.png\nbump /home/a/b*.png -bm 2\n"
                 "map_Ks file:///D:/Pine.PNG\nmap_d twin.png\n");
    given("png", PNG);
    save("obj", "site/a.obj");
    save("mtl", "site/a.mtl");
    static const char *const images[] = {"site/oak.png",  "site/B*.png",   "site/big.png",
                                         "site/pine.png", "site/Twin.png", "site/TWIN.png"};
    for (size_t i = 0; i < sizeof images / sizeof *images; i++)
        save("png", images[i]);
    const scene_description *scene = imported("site/a.obj");
    assert_urls(scene, "0/a.obj 0/A.mtl 0/oak.png 0/b*.png 0/Pine.PNG");
    assert_warned(scene, "without 'twin.png' (no such file)");
}
END_TEST

START_TEST(a_buffer_must_be_inside_the_folder_of_its_gltf) {
    enter_folder();
    given_square();
    save("a.bin", "site-private/a.bin");
    save("a.bin", "site/a.bin");
    ck_assert(symlink("../site-private/a.bin", "site/link.bin") == 0);
    ck_assert(symlink("../site-private", "site/link") == 0);
    char absolute[64];
    snprintf(absolute, sizeof absolute, "%s/site/a.bin", folder);
    const char *const uris[] = {"../site-private/a.bin",
                                "%2e%2e%2fsite-private/a.bin",
                                "..\\\\site-private\\\\a.bin",
                                "x/../../site/a.bin",
                                absolute,
                                "file:///a.bin",
                                "C:\\\\a.bin",
                                "link.bin",
                                "link/a.bin"};
    for (size_t i = 0; i < sizeof uris / sizeof *uris; i++) {
        change("buffers/0/uri", "'%s'", uris[i]);
        save("a.gltf", "site/a.gltf");
        assert_refused("site/a.gltf", "outside the mesh");
    }

    ck_assert(symlink("a.bin", "site/near.bin") == 0 && symlink("site", "alias") == 0);
    change("buffers/0/uri", "'near.bin'");
    save("a.gltf", "site/a.gltf");
    assert_urls(imported("alias/a.gltf"), "0/a.gltf 0/near.bin");
}
END_TEST

START_TEST(a_mesh_cannot_get_outside_or_hidden_files_served) {
    enter_folder();
    given("key", "secret");
    given("obj", "mtllib a.mtl\nmtllib ../site-private/key\n" TRIANGLE_OBJ);
    given("mtl",
          "map_Kd ../site-private/key\nmap_Ka %s/site-private/key\nmap_Ks link.png\n"
          "map_d .env\nbump .ssh/key\ndisp pipe.png\ndecal .\n",
          folder);
    ck_assert(mkdir("site/.ssh", 0700) == 0 && mkfifo("site/pipe.png", 0600) == 0);
    ck_assert(symlink("../site-private/key", "site/link.png") == 0);
    save("key", "site-private/key");
    save("key", "site/.env");
    save("key", "site/.ssh/key");
    save("obj", "site/a.obj");
    save("mtl", "site/a.mtl");
    const scene_description *scene = imported("site/a.obj");
    assert_urls(scene, "0/a.obj 0/a.mtl");
    assert_warned(scene, "own folder) and 6 more"); // The key is named twice.
}
END_TEST

START_TEST(an_image_is_known_by_its_bytes) {
#define FILE_OF(name, bytes, served)                                                               \
    { name, bytes, sizeof(bytes) - 1, served }
    static const struct {
        const char *name, *bytes;
        size_t size;
        bool served;
    } files[] = {
        FILE_OF("unnamed", PNG, true),
        FILE_OF("jpeg.png", "\xFF\xD8\xFF\xE0", true),
        FILE_OF("t.webp", "RIFF\x10\0\0\0WEBPVP8 ", true),
        FILE_OF("t.avif", "\0\0\0 ftypavif", true),
        FILE_OF("t.ktx2", "\xABKTX 20\xBB\r\n\x1A\n", true),
        FILE_OF("t.bmp", "BM:\0\0\0\0\0\0\0006\0\0\0(\0\0\0", true),
        FILE_OF("t.TGA", "\0\0\x0A\0\0", true),
        FILE_OF("t.svg", "<?xml version='1.0'?>\n<svg>", true),
        FILE_OF("secret", KEY, false),
        FILE_OF("secret.png", "BM" KEY, false),
        FILE_OF("secret.tga", KEY, false),
        FILE_OF("secret.svg", KEY, false),
        FILE_OF("log", "name=<svg", false),
        FILE_OF("sound.webp", "RIFF\x10\0\0\0WAVEfmt ", false),
        FILE_OF("rooms.db", "SQLite format 3\0", false),
        FILE_OF("empty.png", "", false),
    };
    given_square();
    given("a.obj", "mtllib a.mtl\n" TRIANGLE_OBJ);
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        given_bytes(files[i].name, files[i].bytes, files[i].size);
        change("images", "[{'uri': '%s', 'mimeType': 'image/png'}]", files[i].name);
        given("a.mtl", "newmtl a\nmap_Kd %s\n", files[i].name);
        for (int obj = 0; obj < 2; obj++) {
            const scene_description *scene = imported(obj ? "a.obj" : "a.gltf");
            ck_assert_msg(scene->file_count == 2U + files[i].served &&
                              scene->warnings.count == !files[i].served,
                          "%s", files[i].name);
        }
    }
}
END_TEST

START_TEST(a_material_library_is_known_by_its_statements) {
    given("secret", KEY);
    given("remark", "#" KEY);
    given("key.mtl", "-----BEGIN PRIVATE KEY-----\n" KEY);
    given("events.csv", "name\nnewmtl a\nmap_Kd t.png\n");
    given("t.png", PNG);
    given("looks", "# Exported\nnewmtl a\n");
    given("titled.mtl", "Exported today\nNewMtl a\n");
    given("none.mtl", "# Material count: 0\n");
    given("a.obj", "mtllib secret\nmtllib remark\nmtllib key.mtl\nmtllib events.csv\n"
                   "mtllib looks\nmtllib titled.mtl none.mtl\n" TRIANGLE_OBJ);
    const scene_description *scene = imported("a.obj");
    assert_urls(scene, "0/a.obj 0/looks 0/titled.mtl 0/none.mtl");
    assert_warned(scene, "'secret' (it is not a material library) and 3 more");
}
END_TEST

START_TEST(only_buffers_that_are_in_use_are_served) {
    given_square();
    given_bytes("unviewed.bin", &square, sizeof square);
    add_view("unused.bin", &square, sizeof square);
    change("accessors/99", "{'bufferView': %d}", add_view("uv.bin", &square, sizeof square));
    change("accessors/99", "{'sparse': {'values': {'bufferView': %d}}}",
           add_view("morph.glbin", &square, sizeof square));
    change("images", "[{'bufferView': %d}]", add_view("image.bin", PNG, strlen(PNG)));
    change("accessors/99", "{'bufferView': %d}", add_view("secret.bin", KEY, strlen(KEY)));
    change("accessors/99", "{'bufferView': %d}", add_view("keys.p12", &square, sizeof square));
    change("buffers/99", "{'uri': 'unviewed.bin', 'byteLength': 60}");
    const scene_description *scene = imported("a.gltf");
    assert_urls(scene, "0/a.gltf 0/a.bin 0/uv.bin 0/morph.glbin 0/image.bin");
    assert_warned(scene, "'secret.bin' (it is text, not a buffer) and 3 more");
}
END_TEST

// The baked scene would give its bytes away, even if the file were not served.
START_TEST(no_other_file_is_read_as_geometry) {
    given_square();
    given("secret", KEY);
    given_bytes("rooms.bin", (char[60]){"SQLite format 3"}, 60);
    given_bytes("keys.p12", (char[64]){0}, 64);
    given_bytes(".keys.bin", &square, sizeof square);
    static const char *const cases[][2] = {{"secret", "it is text"},
                                           {"rooms.bin", "it is a database"},
                                           {"keys.p12", "does not end in .bin"},
                                           {".keys.bin", "hidden"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        change("buffers/0/uri", "'%s'", cases[i][0]);
        assert_refused("a.gltf", cases[i][1]);
    }
    // It has no control character, and is no text either.
    change("accessors/99", "{'bufferView': %d}",
           add_view("tenths.bin", (float[]){0.1F, 0.2F, 0.4F}, 3 * sizeof(float)));
    given_bytes("geometry", &square, sizeof square);
    change("buffers/0/uri", "'geometry'");
    assert_urls(imported("a.gltf"), "0/a.gltf 0/geometry 0/tenths.bin");
}
END_TEST

START_TEST(a_link_is_judged_by_what_it_leads_to) {
    enter_folder();
    given_square();
    change("accessors/99", "{'bufferView': %d}", add_view("uv.bin", &square, sizeof square));
    change("images", "[{'uri': 'key.png'}, {'uri': 'private.png'}, {'uri': 'good.png'}]");
    given("key", KEY);
    given("png", PNG);
    ck_assert(chdir("site") == 0 && mkdir(".private", 0700) == 0 && mkdir("..data", 0700) == 0);
    save("key", "secret");
    save("png", ".private/t.png");
    save("png", "t.png");
    save("a.bin", "keys.p12");
    // As Kubernetes mounts a volume.
    save("a.gltf", "..data/a.gltf");
    save("a.bin", "..data/a.bin");
    static const char *const links[][2] = {
        {"..data/a.gltf", "a.gltf"}, {"..data/a.bin", "a.bin"},         {"keys.p12", "uv.bin"},
        {"secret", "key.png"},       {".private/t.png", "private.png"}, {"t.png", "good.png"}};
    for (size_t i = 0; i < sizeof links / sizeof *links; i++)
        ck_assert_int_eq(symlink(links[i][0], links[i][1]), 0);
    assert_urls(imported("a.gltf"), "0/a.gltf 0/a.bin 0/good.png");
}
END_TEST

START_TEST(a_manifest_may_name_any_path_and_urls_do_not_show_it) {
    enter_folder();
    given("obj", TRIANGLE_OBJ);
    given("json", "{'world': [{'mesh': '..\\\\site-private\\\\a.obj'}, {'mesh': '%s/b.obj'}]}",
          folder);
    save("obj", "site-private/a.obj");
    save("obj", "b.obj");
    save("json", "site/s.json");
    const scene_description *scene = imported("site/s.json");
    assert_urls(scene, "0/a.obj 1/b.obj");
    ck_assert(access(scene->files[0].path, R_OK) == 0 && !scene->files[0].embedded);
}
END_TEST

START_TEST(only_regular_files_of_a_sane_size_are_read) {
    enter_folder();
    given("obj", TRIANGLE_OBJ);
    save("obj", "huge.obj");
    ck_assert(mkfifo("pipe.obj", 0600) == 0 && truncate("huge.obj", (off_t)3 << 30) == 0);
    assert_refused("pipe.obj", "it is not a regular file");
    assert_refused("huge.obj", "larger than the limit of 2 GiB");
    assert_refused("site", "it is a folder");
    assert_refused("absent.json", "no such file");
}
END_TEST

START_TEST(odd_file_names_become_plain_text) {
    given("caf\xE9\x1B.obj", TRIANGLE_OBJ);
    const scene_description *scene = imported("caf\xE9\x1B.obj");
    ck_assert_str_eq(scene->name, "caf__");
    assert_urls(scene, "0/caf__.obj");
}
END_TEST

TEST_CASE(files, each_mesh_gets_a_folder_with_the_files_it_names, materials_bring_their_textures,
          textures_are_found_as_they_were_on_their_authors_disk,
          a_buffer_must_be_inside_the_folder_of_its_gltf,
          a_mesh_cannot_get_outside_or_hidden_files_served, an_image_is_known_by_its_bytes,
          a_material_library_is_known_by_its_statements, only_buffers_that_are_in_use_are_served,
          no_other_file_is_read_as_geometry, a_link_is_judged_by_what_it_leads_to,
          a_manifest_may_name_any_path_and_urls_do_not_show_it,
          only_regular_files_of_a_sane_size_are_read, odd_file_names_become_plain_text)
