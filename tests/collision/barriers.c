// The joints that a body meets, in a building with many of them.
#include "collision/geometry/assembly.h"
#include "tests/support/random.h"
#include "tests/support/scene_builder.h"
#include "tests/support/suite.h"

enum { OBJECTS = 700 };

START_TEST(the_broadphase_finds_the_same_barriers_in_the_same_order) {
    scene_builder builder = builder_with_floor();
    mesh_box(builder_object(&builder, (vec3){0, 0, 0}), (vec3){0, 0, 0}, (vec3){1, 2, 0.1F});
    scene *scene = builder_bake(&builder);
    static object_state objects[OBJECTS];
    static object_slot joints[OBJECTS];
    static broadphase_group groups[OBJECTS / BROADPHASE_GROUP + 1];
    collision_world indexed = {scene->baked, objects, OBJECTS, joints, .broadphase = groups};

    // Doors, loose objects, and parts of either that are some way off, with slots in any order.
    random_source random = {19};
    for (object_slot slot = 1; slot <= indexed.object_count; slot++) {
        object_state *object = object_at(&indexed, slot);
        *object = (object_state){.joint = random_one_in(&random, 2),
                                 .solid = !random_one_in(&random, 10),
                                 .local = {random_point(&random, 3), QUAT_IDENTITY}};
        if (object->joint)
            joints[indexed.joint_count++] = slot;
    }
    for (object_slot slot = 1; slot <= indexed.object_count; slot++) {
        object_slot parent = 1 + random_bits(&random) % OBJECTS;
        if (random_one_in(&random, 3) && !assembly_has(&indexed, slot, parent))
            assembly_attach(&indexed, slot, parent);
    }
    for (object_slot slot = 1; slot <= indexed.object_count; slot++)
        if (!object_at(&indexed, slot)->parent)
            object_move(&indexed, slot,
                        (pose){vec_level(random_point(&random, 40)), random_rotation(&random)});

    collision_world plain = indexed;
    plain.broadphase = NULL;
    static query_set found, expected;
    size_t met = 0;
    for (int i = 0; i < 5000; i++) {
        vec3 at = vec_level(random_point(&random, 40));
        capsule probe = {at, vec_add(at, random_point(&random, i % 50 ? 2 : 80)), 0.4F};
        query_set_of_barriers(&found, &indexed, (mesh_bvh){0}, probe);
        query_set_of_barriers(&expected, &plain, (mesh_bvh){0}, probe);
        ck_assert(found.count == expected.count &&
                  !memcmp(found.slots, expected.slots, found.count * sizeof *found.slots));
        met += found.count;
    }
    ck_assert_uint_gt(met, 1000);
    scene_free(scene);
    builder_free(&builder);
}
END_TEST

TEST_CASE(barriers, the_broadphase_finds_the_same_barriers_in_the_same_order)
