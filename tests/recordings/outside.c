#include "tests/recordings/outside.h"

#include <check.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#include "collision/upright.h"
#include "scene/bake/triangle.h"
#include "scene/import/import.h"

void outside_path(char path[PATH_MAX], const char *folder, const char *name) {
    const char *data = getenv("HOLDFAST_TEST_DATA");
    ck_assert_msg(data, "HOLDFAST_TEST_DATA is not set");
    snprintf(path, PATH_MAX, "%s/%s/%s", data, folder, name);
}

static void read_mesh(const char *name, list *mesh) {
    char path[PATH_MAX];
    outside_path(path, "objects", name);
    scene_description description;
    failure error;
    ck_assert_msg(import_scene(path, NULL, &description, &error), "%s", error.message);
    ck_assert(triangles_add_run(mesh, &description.geometry, 0, description.geometry.triangle_count,
                                (double[3]){0}));
    description_free(&description);
}

void outside_object(const char *name, bool z_up, list *mesh) {
    read_mesh(name, mesh);
    triangle *faces = mesh->items;
    region extent = REGION_EMPTY;
    for (size_t i = 0; i < 3 * mesh->count; i++) {
        vec3 *corner = &faces[i / 3].corner[i % 3];
        *corner = z_up ? (vec3){corner->x, corner->z, -corner->y} : *corner;
        extent = region_with(extent, *corner);
    }
    vec3 base = vec_lerp(extent.low, extent.high, 0.5F);
    base.y = extent.low.y;
    for (size_t i = 0; i < 3 * mesh->count; i++)
        faces[i / 3].corner[i % 3] = vec_sub(faces[i / 3].corner[i % 3], base);
}

static float number_at(const json_t *array, size_t index) {
    return (float)json_number_value(json_array_get(array, index));
}

static vec3 point_of(const json_t *array) {
    return (vec3){number_at(array, 0), number_at(array, 1), number_at(array, 2)};
}

static hand_input hand_of(const json_t *recorded) {
    const json_t *radii = json_object_get(recorded, "r");
    hand_input read = {.source = recorded ? HAND_BARE : HAND_UNTRACKED, .has_radii = radii};
    for (size_t joint = 0; joint < HAND_JOINTS; joint++) {
        read.joints[joint] = point_of(json_array_get(json_object_get(recorded, "p"), joint));
        read.radii[joint] = number_at(radii, joint);
    }
    return read;
}

list outside_recording(const char *name) {
    char path[PATH_MAX];
    outside_path(path, "hands", name);
    json_t *document = json_load_file(path, 0, NULL);
    const json_t *frames = json_object_get(document, "frames");
    list read = LIST_OF(recorded_frame);
    recorded_frame *out = list_add(&read, json_array_size(frames));
    ck_assert_msg(out && read.count > 0, "%s has no frames", path);
    for (size_t i = 0; out && i < read.count; i++) {
        const json_t *frame = json_array_get(frames, i);
        out[i] = (recorded_frame){
            (float)json_number_value(json_object_get(frame, "t")),
            point_of(json_object_get(json_object_get(frame, "head"), "p")),
            {hand_of(json_object_get(frame, "left")), hand_of(json_object_get(frame, "right"))}};
    }
    json_decref(document);
    return read;
}
