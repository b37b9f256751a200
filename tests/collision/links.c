// The search around all the links of a hand at once, over rough ground and among thin things.
#include <math.h>
#include <stdlib.h>

#include "collision/geometry/capsule_set.h"
#include "collision/hand/proxy/links.h"
#include "scene/bake/bvh_build.h"
#include "tests/support/random.h"
#include "tests/support/reference.h"
#include "tests/support/suite.h"

static mesh_bvh build_mesh(bvh_builder *trees, triangle *faces, size_t count) {
    branch tree;
    uint32_t root;
    ck_assert(bvh_build(trees, faces, count, NULL, NULL, &tree));
    ck_assert(bvh_build_parent(trees, &tree, 1, &root));
    return bvh_builder_mesh(trees, root);
}

static vec3 ground_at(vec3 middle, float width, int cells, int i, int k) {
    float x = width * ((float)i / (float)cells - 0.5F);
    float z = width * ((float)k / (float)cells - 0.5F);
    return vec_add(middle, (vec3){x, cells % 2 ? 0 : 0.01F * sinf(70 * x) * cosf(50 * z), z});
}

// A square of an even number of cells is rough, and one of an odd number is flat and full of ties.
static mesh_bvh build_ground(bvh_builder *trees, vec3 middle, float width, int cells) {
    triangle *faces = malloc(2 * (size_t)cells * (size_t)cells * sizeof *faces);
    size_t count = 0;
    for (int i = 0; i < cells; i++)
        for (int k = 0; k < cells; k++)
            for (int side = 0; side < 2; side++)
                faces[count++] = (triangle){{ground_at(middle, width, cells, i, k),
                                             ground_at(middle, width, cells, i + side, k + !side),
                                             ground_at(middle, width, cells, i + 1, k + 1)}};
    mesh_bvh mesh = build_mesh(trees, faces, count);
    free(faces);
    return mesh;
}

static void assert_as_one_by_one(const mesh_bvh *mesh, const capsule_set *set, pose frame,
                                 uint32_t which, uint32_t found, const mesh_hit *hits) {
    matrix placed = matrix_of(frame);
    for (unsigned i = 0; i < CAPSULE_SET_SIZE; i++) {
        mesh_hit alone;
        bool near = (which >> i & 1) && bvh_nearest(mesh, capsule_set_at(set, &placed, i), &alone);
        ck_assert_uint_eq(found >> i & 1, near);
        if (near)
            ck_assert_mem_eq(&hits[i], &alone, sizeof alone);
    }
}

START_TEST(a_set_of_capsules_finds_what_each_would_alone_to_the_bit) {
    static const struct {
        float width, from_origin;
        int cells;
    } GROUNDS[] = {{0.2F, 0, 1},    {0.2F, 0, 15},   {0.2F, 0, 40}, {0.2F, 0, 180},
                   {0.2F, 900, 30}, {0.2F, 9000, 9}, {300, 0, 1},   {30, 50, 7}};
    random_source random = {19};
    int hits_seen = 0;
    int left_over = 0;
    for (size_t n = 0; n < sizeof GROUNDS / sizeof *GROUNDS; n++) {
        vec3 middle = {GROUNDS[n].from_origin, 1, -GROUNDS[n].from_origin};
        bvh_builder trees = BVH_BUILDER_EMPTY;
        mesh_bvh mesh = build_ground(&trees, middle, GROUNDS[n].width, GROUNDS[n].cells);
        for (int run = 0; run < 150; run++) {
            capsule_set set;
            for (unsigned i = 0; i < CAPSULE_SET_SIZE; i++) {
                vec3 a = random_point(&random, 0.07F);
                vec3 b = i % 5 ? vec_add(a, random_point(&random, 0.03F)) : a;
                capsule_set_put(&set, i, (capsule){a, b, random_between(&random, 0.002F, 0.04F)});
            }
            pose frame = {vec_add(middle, random_point(&random, 0.05F)), random_rotation(&random)};
            uint32_t which = run % 3 ? (uint32_t)random_bits(&random) >> run % 32 : ~0U;
            mesh_hit hits[CAPSULE_SET_SIZE];
            uint32_t found = capsule_set_nearest(&set, which, &mesh, frame, hits);
            assert_as_one_by_one(&mesh, &set, frame, which, found, hits);
            hits_seen += __builtin_popcount(found);

            matrix placed = matrix_of(frame);
            uint32_t left = which;
            found = kernel_baseline.nearest_each(&mesh, &set, &placed, &left, hits);
            left_over += left != 0;
            if (!left)
                assert_as_one_by_one(&mesh, &set, frame, which, found, hits);
        }
        bvh_builder_free(&trees);
    }
    ck_assert_int_gt(hits_seen, 3000);
    ck_assert_int_gt(left_over, 0);
    ck_assert_int_lt(left_over, 150);
}

static hand_form random_hand(random_source *random, float thickness) {
    hand_form form = {.palm = POSE_IDENTITY};
    float curls[HAND_FINGERS];
    for (int finger = 0; finger < HAND_FINGERS; finger++)
        curls[finger] = random_between(random, 0, 1);
    skeleton_pose(HAND_RIGHT, POSE_IDENTITY, curls, form.shape);
    for (int joint = 0; joint < HAND_JOINTS; joint++)
        form.radii[joint] = thickness * skeleton_radius(joint);
    return form;
}

static double least_on_the_way(const triangle *faces, size_t count, capsule from, capsule to) {
    double least = INFINITY;
    for (int step = 0; step <= 40; step++)
        least =
            fmin(least, reference_distance(faces, count, vec_lerp(from.a, to.a, (float)step / 40),
                                           vec_lerp(from.b, to.b, (float)step / 40)));
    return least;
}

START_TEST(a_link_that_is_let_through_with_no_sweep_has_passed_through_nothing) {
    enum { SPECKS = 12 };
    random_source random = {20};
    int near_misses = 0;
    int stops = 0;
    for (int run = 0; run < 400; run++) {
        // Specks and wires, which a link's two places can most easily lie on either side of.
        triangle faces[SPECKS];
        for (int i = 0; i < SPECKS; i++) {
            vec3 at = vec_add((vec3){0, -0.02F, -0.09F}, random_point(&random, 0.07F));
            faces[i] = (triangle){{at, vec_add(at, random_point(&random, 0.001F)),
                                   vec_add(at, random_point(&random, i % 2 ? 0.05F : 0.001F))}};
        }
        bvh_builder trees = BVH_BUILDER_EMPTY;
        query_set near;
        query_set_start(&near, &(collision_world){0}, build_mesh(&trees, faces, SPECKS));
        hand_form from = random_hand(&random, run % 2 ? 1 : 0.45F);
        hand_form other = random_hand(&random, 1);
        proxy moved = {.form = from};
        float share = random_between(&random, 0, 0.3F);
        for (int joint = 0; joint < HAND_JOINTS; joint++)
            moved.form.shape[joint] = vec_lerp(from.shape[joint], other.shape[joint], share);
        moved.form.palm = (pose){random_point(&random, 0.0001F * (float)(run % 200)),
                                 quat_blend(QUAT_IDENTITY, random_rotation(&random), share / 4)};
        link_hits found = {0};
        uint32_t stopped =
            links_search(&found, &moved, &(link_obstacles){.near = &near}, ALL_LINKS, &from);
        for (int link = 0; link < HAND_JOINTS; link++) {
            capsule start = form_link(&from, link);
            capsule end = form_link(&moved.form, link);
            if (reference_distance(faces, SPECKS, start.a, start.b) < start.radius)
                continue;
            double least = least_on_the_way(faces, SPECKS, start, end);
            if (stopped >> link & 1) {
                ck_assert_double_lt(least, start.radius + 2 * FINE_SKIN);
                stops++;
                continue;
            }
            ck_assert_double_gt(least, start.radius * 15 / 16);
            ck_assert_double_gt(reference_distance(faces, SPECKS, end.a, end.b), end.radius - 1e-6);
            near_misses += least < start.radius + TOUCH_ON;
        }
        bvh_builder_free(&trees);
    }
    ck_assert_int_gt(near_misses, 100);
    ck_assert_int_gt(stops, 300);
}

TEST_CASE(links, a_set_of_capsules_finds_what_each_would_alone_to_the_bit,
          a_link_that_is_let_through_with_no_sweep_has_passed_through_nothing)
