#include "tests/import/fixture.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/assembly.h"
#include "scene/assembly_warnings.h"

enum { MAX_FILES = 32 };

static embedded_file files[MAX_FILES + 1];
static bool on_disk;
static scene_description latest;

static embedded_file *find_slot(const char *path) {
    embedded_file *file = files;
    while (file->path && strcmp(file->path, path) != 0)
        file++;
    ck_assert(file < files + MAX_FILES);
    return file;
}

// Each file gets an allocation of exactly its size, so that the sanitizer sees any overrun.
void given_bytes(const char *path, const void *bytes, size_t size) {
    embedded_file *file = find_slot(path);
    void *copy = memcpy(malloc(size ? size : 1), bytes, size);
    free((void *)file->bytes);
    *file = (embedded_file){path, copy, size};
    on_disk = false;
}

static char *with_double_quotes(char *text) {
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return text;
}

void given(const char *path, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    ck_assert_int_ge(length, 0);
    given_bytes(path, with_double_quotes(text), length);
    free(text);
}

const embedded_file *given_file(const char *path) {
    return find_slot(path);
}

void given_the_disk(void) {
    on_disk = true;
}

static void assert_sound(const source_mesh *mesh) {
    bool *used = calloc(mesh->vertex_count + 1, sizeof *used);
    bool sound = true;
    for (size_t i = 0; i < 3 * mesh->triangle_count && sound; i++) {
        uint32_t vertex = mesh->triangles[i / 3][i % 3];
        sound = vertex < mesh->vertex_count;
        used[sound ? vertex : 0] = true;
    }
    for (size_t i = 0; i < 3 * mesh->vertex_count && sound; i++)
        sound = used[i / 3] && isfinite(mesh->vertices[i / 3][i % 3]);
    free(used);
    ck_assert_msg(sound, "an index is out of range, or a vertex is unused or not finite");
}

const scene_description *imported(const char *path) {
    description_free(&latest);
    failure error;
    if (!import_scene(path, on_disk ? NULL : files, &latest, &error))
        ck_abort_msg("refused: %s", error.message);
    assert_sound(&latest.geometry);
    for (size_t i = 0; i < latest.object_mesh_count; i++)
        assert_sound(&latest.object_meshes[i]);
    size_t covered = 0;
    for (size_t i = 0; i < latest.part_count && latest.parts[i].first_triangle == covered; i++)
        covered += latest.parts[i].triangle_count;
    ck_assert_uint_eq(covered, latest.geometry.triangle_count);
    return &latest;
}

static bool mentions(const char *message, const char *expected) {
    char *wanted = with_double_quotes(strdup(expected));
    bool found = strstr(message, wanted);
    free(wanted);
    return found;
}

void assert_refused(const char *path, const char *expected) {
    description_free(&latest);
    failure error;
    if (import_scene(path, on_disk ? NULL : files, &latest, &error))
        ck_abort_msg("%s loaded, but should have failed with: %s", path, expected);
    ck_assert_msg(strncmp(error.message, path, strlen(path)) == 0 &&
                      mentions(error.message, expected),
                  "expected <%s>, got <%s>", expected, error.message);
    ck_assert(!latest.name && !latest.world && !latest.files && !latest.geometry.vertices);
}

void assert_warned(const scene_description *scene, const char *expected) {
    for (size_t i = 0; i < scene->warnings.count; i++)
        if (mentions(list_string(&scene->warnings, i), expected))
            return;
    ck_abort_msg("no warning says <%s>; the first is <%s>", expected,
                 scene->warnings.count ? list_string(&scene->warnings, 0) : "");
}

void assert_quiet(const scene_description *scene) {
    ck_assert_msg(scene->warnings.count == 0, "%s",
                  scene->warnings.count ? list_string(&scene->warnings, 0) : "");
}

const scene_description *assembled(const char *path, const char *refusal) {
    imported(path);
    failure error = {""};
    bool resolved = assembly_resolve(&latest, &error) && assembly_warnings_add(&latest);
    ck_assert_msg(refusal ? !resolved && mentions(error.message, refusal) : resolved,
                  "expected <%s>, got <%s>", refusal ? refusal : "", error.message);
    return &latest;
}

const source_object *object_named(const scene_description *scene, const char *name) {
    uint32_t id = assembly_find_object(scene, name);
    ck_assert_msg(id, "no object is named %s", name);
    return &scene->objects[id - 1];
}

void assert_urls(const scene_description *scene, const char *expected) {
    char all[1024] = "";
    for (size_t i = 0, used = 0; i < scene->file_count; i++, used = strlen(all))
        snprintf(all + used, sizeof all - used, "%s%s", i ? " " : "", scene->files[i].url);
    ck_assert_str_eq(all, expected);
}

void assert_point(const double point[3], double x, double y, double z) {
    ck_assert_msg(hypot(hypot(point[0] - x, point[1] - y), point[2] - z) < 1e-6,
                  "expected (%g, %g, %g), got (%g, %g, %g)", x, y, z, point[0], point[1], point[2]);
}

void assert_bounds(const source_mesh *mesh, const double min[3], const double max[3]) {
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = fmin(low[axis], mesh->vertices[i][axis]);
            high[axis] = fmax(high[axis], mesh->vertices[i][axis]);
        }
    }
    assert_point(low, min[0], min[1], min[2]);
    assert_point(high, max[0], max[1], max[2]);
}

static double facing(const source_mesh *mesh, size_t triangle, int axis) {
    const uint32_t *corners = mesh->triangles[triangle];
    const double *a = mesh->vertices[corners[0]], *b = mesh->vertices[corners[1]],
                 *c = mesh->vertices[corners[2]];
    int u = (axis + 1) % 3, v = (axis + 2) % 3;
    return ((b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u])) / 2;
}

double mesh_area(const source_mesh *mesh) {
    double area = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        area += hypot(hypot(facing(mesh, i, 0), facing(mesh, i, 1)), facing(mesh, i, 2));
    return area;
}

double mesh_facing(const source_mesh *mesh, int axis) {
    double area = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        area += facing(mesh, i, axis);
    return area;
}
