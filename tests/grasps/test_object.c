#include "tests/grasps/test_object.h"

#include <jansson.h>
#include <limits.h>
#include <string.h>

#include "collision/geometry/upright.h"
#include "scene/import/import.h"
#include "tests/audit/must.h"
#include "tests/support/scene_builder.h"

// The index searches by boxes, which fit a slanted segment only in pieces this short.
#define PIECE 0.006F

void test_object_stand_up(source_mesh *mesh, double scale, bool z_up) {
    region extent = REGION_EMPTY;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        double *at = mesh->vertices[i];
        point3 up = z_up ? (point3){at[0], at[2], -at[1]} : (point3){at[0], at[1], at[2]};
        at[0] = up.x * scale;
        at[1] = up.y * scale;
        at[2] = up.z * scale;
        extent = region_with(extent, (vec3){(float)at[0], (float)at[1], (float)at[2]});
    }
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        mesh->vertices[i][0] -= (extent.low.x + extent.high.x) / 2;
        mesh->vertices[i][1] -= extent.low.y;
        mesh->vertices[i][2] -= (extent.low.z + extent.high.z) / 2;
    }
}

static double area_of(const face3 *face) {
    return point_distance(exact_normal(face), (point3){0, 0, 0}) / 2;
}

bool test_object_set_table(test_object *object, const source_mesh *mesh, pose at, failure *error) {
    scene_builder builder = builder_with_floor();
    mesh_box(&builder.statics, vec_add(TEST_OBJECT_PLACE, (vec3){-0.8F, -0.04F, -0.8F}),
             vec_add(TEST_OBJECT_PLACE, (vec3){0.8F, 0, 0.42F}));
    builder.object_count = 1;
    builder.objects[0].mesh = LIST_OF(triangle);
    builder.objects[0].at = at;
    if (!triangles_add_run(&builder.objects[0].mesh, mesh, 0, mesh->triangle_count, (double[3]){0}))
        must(NULL);
    scene_description description = builder_describe(&builder);
    builder_free(&builder);
    object->loaded = scene_bake(&description, error);
    return object->loaded;
}

static bool load(test_object *object, const char *data, const char *file, const json_t *entry,
                 failure *error) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", data, file);
    const char *name = strrchr(file, '/') + 1;
    snprintf(object->name, sizeof object->name, "%.*s", (int)strcspn(name, "."), name);
    scene_description description;
    if (!import_scene(path, NULL, &description, error))
        return false;
    const char *up = json_string_value(json_object_get(entry, "up"));
    test_object_stand_up(&description.geometry,
                         json_number_value(json_object_get(entry, "scale_to_metres")),
                         up && strcmp(up, "Z") == 0);
    object->mesh = solid_build(&description, (double[3]){0}, true);
    for (size_t i = 0; i < object->mesh.faces.count; i++)
        object->area += area_of((const face3 *)object->mesh.faces.items + i);
    bool baked = test_object_set_table(object, &description.geometry,
                                       (pose){TEST_OBJECT_PLACE, QUAT_IDENTITY}, error);
    description_free(&description);
    return baked;
}

bool test_objects_load(list *test_objects, const char *data, failure *error) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/MANIFEST.json", data);
    json_t *manifest = json_load_file(path, 0, NULL);
    const json_t *files = json_object_get(manifest, "files");
    *test_objects = LIST_OF(test_object);
    bool going = true;
    for (size_t i = 0; going && i < json_array_size(files); i++) {
        const json_t *entry = json_array_get(files, i);
        const char *file = json_string_value(json_object_get(entry, "file"));
        if (file && strncmp(file, "objects/", strlen("objects/")) == 0)
            going = load(must(list_add(test_objects, 1)), data, file, entry, error);
    }
    json_decref(manifest);
    return going && (test_objects->count > 0 || failure_set(error, "%s names no objects", path));
}

void test_objects_free(list *test_objects) {
    for (size_t i = 0; i < test_objects->count; i++) {
        test_object *object = (test_object *)test_objects->items + i;
        if (object->loaded)
            scene_free(object->loaded);
        solid_free(&object->mesh);
    }
    list_free(test_objects);
}

vec3 test_object_sample(const test_object *object, random_source *random, vec3 *normal) {
    const face3 *face = object->mesh.faces.items;
    const face3 *last = face + object->mesh.faces.count - 1;
    double left = object->area * random_between(random, 0, 1) - area_of(face);
    while (left > 0 && face < last)
        left -= area_of(++face);
    *normal = vec_unit(vec_scale(point_to_vec(exact_normal(face)), 1e6F), (vec3){0, 1, 0});
    point3 edge = point_between(face->corner[1], face->corner[2], random_between(random, 0, 1));
    return point_to_vec(point_between(face->corner[0], edge, sqrtf(random_between(random, 0, 1))));
}

static point3 piece_end(vec3 a, vec3 b, int piece, int pieces) {
    return point_between(point_of_vec(a), point_of_vec(b), (double)piece / pieces);
}

float test_object_gap(const test_object *object, vec3 a, vec3 b, float most) {
    int pieces = 1 + (int)(vec_distance(a, b) / PIECE);
    double gap = most;
    for (int i = 0; i < pieces; i++)
        gap = solid_segment_gap(&object->mesh, piece_end(a, b, i, pieces),
                                piece_end(a, b, i + 1, pieces), gap);
    return (float)gap;
}

float test_object_cast(const test_object *object, vec3 a, vec3 b) {
    int pieces = 1 + (int)(vec_distance(a, b) / PIECE);
    for (int i = 0; i < pieces; i++) {
        solid_hit hit = solid_cast(&object->mesh, piece_end(a, b, i, pieces),
                                   piece_end(a, b, i + 1, pieces), 0);
        if (hit.share <= 1)
            return vec_distance(a, b) * (float)((i + hit.share) / pieces);
    }
    return vec_distance(a, b);
}

bool test_object_contains(const test_object *object, vec3 point) {
    static const vec3 WAYS[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    int votes = 0;
    for (int way = 0; way < 3; way++) {
        point3 from = point_of_vec(point);
        point3 far = point_of_vec(vec_add(point, WAYS[way]));
        int crossings = 0;
        for (solid_hit hit; (hit = solid_cast(&object->mesh, from, far, 0)).share <= 1; crossings++)
            from = point_between(from, far, hit.share + 1e-7);
        votes += crossings % 2;
    }
    return votes >= 2;
}

float test_object_lowest(const test_object *object, pose at) {
    vec3 up = quat_rotate(quat_inverse(at.rotation), (vec3){0, 1, 0});
    const point3 *corners = object->mesh.faces.items;
    float lowest = INFINITY;
    for (size_t i = 0; i < 3 * object->mesh.faces.count; i++)
        lowest = min_f(lowest, vec_dot(point_to_vec(corners[i]), up));
    return lowest + at.position.y;
}
