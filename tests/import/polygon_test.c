// Triangles whose areas add up to the polygon's cover it exactly: any that strayed outside, or
// overlapped, would need another facing backwards to cancel it, and both would add to the sum.
#include <math.h>

#include "scene/import/affine.h"
#include "scene/import/obj/polygon.h"
#include "tests/import/fixture.h"
#include "tests/support/random.h"

typedef struct {
    double points[POLYGON_MAX_CORNERS][2];
    size_t count;
} test_polygon;

static test_polygon shape;

static void add(double x, double y) {
    shape.points[shape.count][0] = x;
    shape.points[shape.count++][1] = y;
}

static double enclosed_area(void) {
    double sum = 0;
    for (size_t i = 0; i < shape.count; i++) {
        const double *a = shape.points[i], *b = shape.points[(i + 1) % shape.count];
        sum += a[0] * b[1] - a[1] * b[0];
    }
    return fabs(sum) / 2;
}

// Splits the shape, starting at any corner, going either way round, and lying flat or anyhow.
static double split_area(random_source *random) {
    static double vertices[POLYGON_MAX_CORNERS][3];
    static uint32_t corners[POLYGON_MAX_CORNERS], triangles[POLYGON_MAX_CORNERS][3];
    quat turn = random_bits(random) % 2 ? random_rotation(random) : QUAT_IDENTITY;
    affine lie = affine_from_parts(POINT(100, -7, 30), (double[]){turn.x, turn.y, turn.z, turn.w},
                                   POINT(1, 1, 1));
    size_t start = random_bits(random), step = random_bits(random) % 2 ? 1 : shape.count - 1;
    for (size_t i = 0; i < shape.count; i++) {
        affine_point(&lie, POINT(shape.points[i][0], 0, shape.points[i][1]), vertices[i]);
        corners[i] = (uint32_t)((start + i * step) % shape.count);
    }
    source_mesh mesh = {vertices, triangles, shape.count, 0};
    ck_assert(polygon_triangulate(&mesh, corners, shape.count));
    ck_assert_uint_eq(mesh.triangle_count, shape.count - 2);
    return mesh_area(&mesh);
}

static void assert_covered(random_source *random) {
    double split = split_area(random), area = enclosed_area();
    ck_assert_double_eq_tol(split, area, 1e-8 * area);
    shape.count = 0;
}

static void add_star(random_source *random, size_t count, float inner) {
    for (size_t i = 0; i < count; i++) {
        double angle = 2 * M_PI * (double)i / (double)count;
        double radius = random_between(random, inner, 10);
        add(radius * cos(angle), radius * sin(angle));
    }
}

START_TEST(stars_of_any_size_are_covered_exactly) {
    random_source random = {1};
    for (int round = 0; round < 1000; round++) {
        add_star(&random, 4 + random_bits(&random) % 60, 0.5F);
        assert_covered(&random);
    }
    add_star(&random, POLYGON_MAX_CORNERS, 9);
    assert_covered(&random);
}
END_TEST

// On a grid, so that many corners are repeated, lie along an edge, or line up with a cut.
START_TEST(floor_plans_are_covered_exactly) {
    random_source random = {2};
    for (int round = 0; round < 3000; round++) {
        int bays = 1 + (int)(random_bits(&random) % 10);
        for (int x = 0; x < bays; x++) {
            double depth = 1 + random_bits(&random) % 3;
            add(x, -depth);
            add(x + 1, -depth);
        }
        for (int x = bays; x > 0; x--) {
            double depth = random_bits(&random) % 4;
            add(x, depth);
            add(x - 1, depth);
        }
        assert_covered(&random);
    }
}
END_TEST

// As CAD exporters write a wall: one face, with a doubled edge out to each window and back.
START_TEST(windows_in_a_wall_stay_open) {
    random_source random = {3};
    for (int round = 0; round < 2000; round++) {
        int windows = 1 + (int)(random_bits(&random) % 5);
        add(0, 0);
        for (int i = 0; i < windows; i++) {
            double left = 3 * i + 1, foot = left - random_bits(&random) % 2;
            double sill = 1 + random_bits(&random) % 2, top = sill + 1 + random_bits(&random) % 2;
            add(foot, 0);
            add(left, sill);
            add(left, top);
            add(left + 1, top);
            add(left + 1, sill);
            add(left, sill);
            add(foot, 0);
        }
        add(3 * windows, 0);
        add(3 * windows, 5);
        add(0, 5);
        assert_covered(&random);
    }
}
END_TEST

START_TEST(a_spiral_is_covered_exactly) {
    random_source random = {4};
    enum { STEPS = 400 };
    for (int i = 0; i < 2 * STEPS; i++) {
        double angle = 0.1 * (i < STEPS ? i : 2 * STEPS - 1 - i);
        double radius = angle + (i < STEPS ? 4 : 1);
        add(radius * cos(angle), radius * sin(angle));
    }
    assert_covered(&random);
}
END_TEST

START_TEST(a_scribble_still_gets_its_triangles) {
    random_source random = {5};
    for (int round = 0; round < 300; round++) {
        for (shape.count = 0; shape.count < 40;)
            add(random_bits(&random) % 5, random_bits(&random) % 5);
        ck_assert_double_gt(split_area(&random), 0);
    }
    shape.count = 0;
}
END_TEST

TEST_CASE(polygon, stars_of_any_size_are_covered_exactly, floor_plans_are_covered_exactly,
          windows_in_a_wall_stay_open, a_spiral_is_covered_exactly,
          a_scribble_still_gets_its_triangles)
