// The index of objects, against a look at every one.
#include "collision/geometry/collision_world.h"
#include "tests/support/random.h"
#include "tests/support/scene_builder.h"
#include "tests/support/suite.h"

enum { OBJECTS = 200 };

START_TEST(the_index_changes_no_result_as_objects_move_about) {
    scene_builder builder = builder_with_floor();
    for (int shape = 0; shape < 3; shape++)
        mesh_box(builder_object(&builder, (vec3){0, 0, 0}), (vec3){0, 0, 0},
                 (vec3){(float[]){0.05F, 3, 90}[shape], 0.1F, 0.1F});
    scene *scene = builder_bake(&builder);
    object_state objects[OBJECTS];
    broadphase_group groups[OBJECTS / BROADPHASE_GROUP + 1] = {0};
    collision_world plain = {.baked = scene->baked, .objects = objects, .object_count = OBJECTS};
    collision_world indexed = plain;
    indexed.broadphase = groups;
    for (uint32_t i = 0; i < OBJECTS; i++) {
        objects[i] = (object_state){.shape = i % 50 ? i % 2 : 2, .solid = i % 7};
        object_move(&indexed, i + 1, POSE_IDENTITY);
    }
    random_source random = {1};
    uint32_t found = 0;
    for (int i = 0; i < 3000; i++) {
        float extent = (float[]){4, 80, 30000}[i % 3];
        vec3 point = vec_level(random_point(&random, extent));
        object_move(&indexed, 1 + random_bits(&random) % OBJECTS,
                    (pose){point, random_rotation(&random)});
        vec3 centre = vec_add(point, random_point(&random, 1));
        float radius = random_between(&random, 0, i % 20 ? 1 : 100);
        query_set near[2];
        query_set_gather(&near[0], &plain, centre, radius, &(grid_cache){0});
        query_set_gather(&near[1], &indexed, centre, radius, &(grid_cache){0});
        ck_assert_uint_eq(near[0].count, near[1].count);
        ck_assert_mem_eq(near[0].slots, near[1].slots, near[0].count * sizeof *near->slots);
        found += near[0].count;
    }
    ck_assert_uint_gt(found, 10000);
    scene_free(scene);
    builder_free(&builder);
}

TEST_CASE(broadphase, the_index_changes_no_result_as_objects_move_about)
