// The grid, the upright boxes, the plane solver and the baked object meshes, each against a search
// that knows nothing of how they work.
#include <math.h>

#include "collision/geometry/grid.h"
#include "collision/geometry/planes.h"
#include "collision/geometry/tolerance.h"
#include "tests/support/random.h"
#include "tests/support/reference.h"
#include "tests/support/scene_builder.h"
#include "tests/support/suite.h"

// A 2 km ground quad with scattered huts, and a heap of small triangles in one of its rooms.
static scene_builder campus(random_source *random) {
    scene_builder builder = builder_empty();
    mesh_sheet(&builder.statics, (vec3){-1000, 0, -1000}, (vec3){0, 0, 2000}, (vec3){2000, 0, 0},
               1);
    for (int i = 0; i < 60; i++) {
        vec3 at = vec_level(random_point(random, 30));
        mesh_sheet(&builder.statics, at, vec_level(random_point(random, 12)), (vec3){0, 6, 0}, 2);
    }
    for (int i = 0; i < 6000; i++) {
        vec3 at = vec_raise(random_point(random, 1), 1.5F);
        triangles_add(&builder.statics, (triangle){{at, vec_add(at, random_point(random, 0.05F)),
                                                    vec_add(at, random_point(random, 0.05F))}});
    }
    builder.spawn.y = 8;
    return builder;
}

START_TEST(the_grid_finds_whatever_brute_force_finds) {
    random_source random = {1};
    scene_builder builder = campus(&random);
    scene *scene = builder_bake(&builder);
    grid_cache cache = {0};
    int listed = 0;
    int overflowed = 0;
    vec3 at = {0, 1, 0};
    for (int i = 0; i < 1500; i++) {
        at = i % 10 ? vec_add(at, random_point(&random, 0.3F))
                    : random_point(&random, i % 30 ? 25 : 1);
        at.y = fmodf(fabsf(at.y), 4);
        capsule probe = {at, at, random_between(&random, 0.05F, 1.5F)};
        mesh_bvh near =
            grid_query(scene->baked, FILTER_BODY, region_around(at, at, probe.radius), &cache);
        double expected = reference_distance(builder.statics.items, builder.statics.count, at, at);
        mesh_hit hit = {.distance = probe.radius};
        bool found = bvh_nearest(&near, probe, &hit);
        ck_assert_double_eq_tol(hit.distance, fmin(expected, probe.radius), 2e-4);
        listed += found && !cache.overflowed;
        overflowed += cache.overflowed;
    }
    ck_assert_int_gt(listed, 300);
    ck_assert_int_gt(overflowed, 30);
    scene_free(scene);
    builder_free(&builder);
}

static double area_at_angle(const vec3 *points, size_t count, double angle) {
    double low[2] = {INFINITY, INFINITY};
    double high[2] = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < 2 * count; i++) {
        double turned = angle + (double)(i % 2) * M_PI / 2;
        double along = points[i / 2].x * cos(turned) + points[i / 2].z * sin(turned);
        low[i % 2] = fmin(low[i % 2], along);
        high[i % 2] = fmax(high[i % 2], along);
    }
    return (high[0] - low[0]) * (high[1] - low[1]);
}

START_TEST(an_upright_box_encloses_its_points_with_the_least_area) {
    random_source random = {2};
    for (int run = 0; run < 400; run++) {
        vec3 points[40];
        vec3 scratch[41];
        size_t count = 1 + (size_t)run % 40;
        quat turn = quat_about((vec3){0, 1, 0}, run % 3 ? (float)run : 0);
        for (size_t i = 0; i < count; i++) {
            vec3 point = random_point(&random, 2);
            point.z *= (float)(run % 5) / 4;
            points[i] = quat_rotate(
                turn, run % 2 ? point : (vec3){roundf(point.x), point.y, roundf(point.z)});
        }
        upright_box box = upright_fit(points, count, scratch);
        for (size_t i = 0; i < count; i++)
            ck_assert(upright_overlaps(&box, region_around(points[i], points[i], 1e-5F)));
        double least = INFINITY;
        for (int step = 0; step < 360; step++)
            least = fmin(least, area_at_angle(points, count, step * M_PI / 720));
        ck_assert_double_le(4.0 * box.half.x * box.half.z, least + 1e-4);
        vec3 beyond = vec_lerp(box.centre, upright_corner(&box, (unsigned)run % 8), 1.02F);
        if (min_f(box.half.x, box.half.z) > 0.1F)
            ck_assert(!upright_overlaps(&box, region_around(beyond, beyond, 1e-4F)));
    }
}

// Dykstra's alternating projections, which converge on the nearest allowed motion.
static vec3 project_slowly(const plane *planes, int count, vec3 wanted) {
    double motion[3] = {wanted.x, wanted.y, wanted.z};
    double pushes[8] = {0};
    for (int i = 0; i < 40000 * count; i++) {
        const plane *limit = &planes[i % count];
        const double normal[3] = {limit->normal.x, limit->normal.y, limit->normal.z};
        double lack =
            limit->least - motion[0] * normal[0] - motion[1] * normal[1] - motion[2] * normal[2];
        double push = fmax(lack, -pushes[i % count]);
        pushes[i % count] += push;
        for (int axis = 0; axis < 3; axis++)
            motion[axis] += push * normal[axis];
    }
    return (vec3){(float)motion[0], (float)motion[1], (float)motion[2]};
}

START_TEST(the_plane_solver_finds_the_nearest_allowed_motion) {
    random_source random = {3};
    for (int run = 0; run < 400; run++) {
        plane planes[8];
        int count = 1 + run % 8;
        for (int i = 0; i < count; i++)
            planes[i] = (plane){random_direction(&random),
                                run % 3 ? random_between(&random, -0.05F, 0) : 0};
        if (run % 5 == 0)
            planes[0].normal = planes[count - 1].normal;
        vec3 wanted = random_point(&random, 0.2F);
        vec3 motion;
        ck_assert(planes_solve(planes, count, wanted, &motion));
        ck_assert_float_lt(vec_distance(motion, project_slowly(planes, count, wanted)), 1e-3F);
    }
    vec3 motion;
    ck_assert(!planes_solve((plane[]){{{1, 0, 0}, 0.1F}, {{-1, 0, 0}, 0.1F}}, 2, (vec3){0, 0, 0},
                            &motion));
}

static bool count_triangles(const packet *triangles, void *count) {
    *(size_t *)count += triangles->count;
    return true;
}

START_TEST(a_dense_object_is_thinned_out_within_its_stated_error) {
    scene_builder builder = builder_with_floor();
    list *dense = builder_object(&builder, (vec3){0, 1, 0});
    mesh_sheet(dense, (vec3){-0.0625F, 0, -0.0625F}, (vec3){0, 0, 0.125F}, (vec3){0.125F, 0, 0},
               64);
    for (size_t i = 0; i < 3 * dense->count; i++) {
        vec3 *corner = &((triangle *)dense->items)[i / 3].corner[i % 3];
        corner->y = 0.01F * sinf(40 * corner->x) * cosf(30 * corner->z);
    }
    scene *scene = builder_bake(&builder);
    mesh_bvh baked = baked_bvh(scene->baked, baked_shape(scene->baked, 0)->root);
    size_t count = 0;
    bvh_visit(&baked, (capsule){.radius = 1}, count_triangles, &count);
    ck_assert_uint_lt(count, dense->count / 3);
    random_source random = {4};
    for (int i = 0; i < 500; i++) {
        vec3 at = random_point(&random, 0.07F);
        mesh_hit hit;
        ck_assert(bvh_nearest(&baked, (capsule){at, at, 1}, &hit));
        ck_assert_double_eq_tol(hit.distance,
                                reference_distance(dense->items, dense->count, at, at),
                                OBJECT_MESH_ERROR);
    }
    scene_free(scene);
    builder_free(&builder);
}

START_TEST(rotations_match_libm) {
    for (int i = -2000; i <= 2000; i++) {
        float angle = (float)i * 0.0173F;
        vec3 turned = quat_rotate(quat_about((vec3){0, 1, 0}, angle), (vec3){0, 0, -1});
        ck_assert_float_lt(vec_distance(turned, (vec3){-sinf(angle), 0, -cosf(angle)}), 1e-6F);
    }
}

TEST_CASE(index, the_grid_finds_whatever_brute_force_finds,
          an_upright_box_encloses_its_points_with_the_least_area,
          the_plane_solver_finds_the_nearest_allowed_motion,
          a_dense_object_is_thinned_out_within_its_stated_error, rotations_match_libm)
