#include "tests/recordings/scans.h"

#include <check.h>
#include <string.h>

#include "scene/import/import.h"
#include "tests/grasps/test_object.h"
#include "tests/recordings/data_folder.h"

void scans_add(scene_builder *builder, const char *name, vec3 base) {
    char path[PATH_MAX];
    data_path(path, "objects", name);
    scene_description read;
    failure error;
    ck_assert_msg(import_scene(path, NULL, &read, &error), "%s", error.message);
    test_object_stand_up(&read.geometry, 1, strncmp(name, "ycb_", 4) == 0);
    ck_assert(triangles_add_run(builder_object(builder, base), &read.geometry, 0,
                                read.geometry.triangle_count, (double[3]){0}));
    description_free(&read);
}
