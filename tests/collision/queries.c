// Every query of mesh_bvh.h on random soups of triangles, against brute force in double precision,
// and each build of the kernel against the others.
#include <math.h>
#include <string.h>

#include "collision/geometry/mesh_bvh.h"
#include "collision/geometry/patch.h"
#include "scene/bake/bvh_build.h"
#include "tests/support/random.h"
#include "tests/support/reference.h"
#include "tests/support/suite.h"

enum { SOUPS = 24, QUERIES = 250, MOST_TRIANGLES = 120 };

// Single precision, over a few metres.
#define EXACT 2e-5

typedef struct {
    random_source random;
    triangle faces[MOST_TRIANGLES];
    size_t count;
    float size; // Of the soup, and of what is cast at it.
    bvh_builder trees;
    mesh_bvh mesh;
} soup;

// Snapping to a lattice makes the parallel edges, shared planes and exact ties of real buildings.
static vec3 snapped(vec3 point, float pitch) {
    return (vec3){roundf(point.x / pitch) * pitch, roundf(point.y / pitch) * pitch,
                  roundf(point.z / pitch) * pitch};
}

static triangle random_triangle(soup *mix, bool lattice) {
    vec3 centre = random_point(&mix->random, mix->size);
    float extent = mix->size * powf(10, random_between(&mix->random, -1.5F, 0));
    triangle face;
    for (int k = 0; k < 3; k++) {
        face.corner[k] = vec_add(centre, random_point(&mix->random, extent));
        if (lattice)
            face.corner[k] = snapped(face.corner[k], mix->size / 4);
    }
    if (!lattice && random_bits(&mix->random) % 8 == 0) // A needle or a sliver.
        face.corner[2] =
            vec_add(vec_lerp(face.corner[0], face.corner[1], random_between(&mix->random, 0, 1)),
                    random_point(&mix->random, extent * 1e-6F));
    return face;
}

static void soup_make(soup *mix, int seed) {
    *mix = (soup){.random = {seed}, .size = seed % 2 ? 2 : 0.1F, .trees = BVH_BUILDER_EMPTY};
    while (mix->count < 1 + (size_t)seed * (MOST_TRIANGLES - 1) / (SOUPS - 1)) {
        mix->faces[mix->count] = random_triangle(mix, seed % 3 == 0);
        double normal[3];
        mix->count += triangle_area_vector(&mix->faces[mix->count], normal) > 1e-16;
    }
    branch tree;
    uint32_t root;
    ck_assert(bvh_build(&mix->trees, mix->faces, mix->count, NULL, NULL, &tree));
    ck_assert(bvh_build_parent(&mix->trees, &tree, 1, &root));
    mix->mesh = bvh_builder_mesh(&mix->trees, root);
}

static capsule random_capsule(soup *mix) {
    vec3 a = random_point(&mix->random, mix->size);
    vec3 along = random_point(&mix->random, mix->size / 3);
    uint32_t kind = random_bits(&mix->random) % 4;
    along = kind == 0 ? (vec3){0, 0, 0} : kind == 1 ? (vec3){0, along.y, 0} : along;
    return (capsule){a, vec_add(a, along), mix->size * random_between(&mix->random, 0.002F, 0.15F)};
}

static double distance_of(const soup *mix, vec3 a, vec3 b) {
    return reference_distance(mix->faces, mix->count, a, b);
}

static void assert_same_hit(const mesh_hit *a, const mesh_hit *b) {
    ck_assert_mem_eq(a, b, sizeof *a);
}

// Runs a property on every soup, and checks that it met enough of both hits and misses to mean
// something.
static void for_all(bool (*property)(soup *)) {
    int hits = 0;
    for (int seed = 0; seed < SOUPS; seed++) {
        soup mix;
        soup_make(&mix, seed);
        for (int i = 0; i < QUERIES; i++)
            hits += property(&mix);
        bvh_builder_free(&mix.trees);
    }
    ck_assert_int_gt(hits, SOUPS * QUERIES / 10);
    ck_assert_int_lt(hits, SOUPS * QUERIES * 9 / 10);
}

static bool nearest_is_right(soup *mix) {
    capsule probe = random_capsule(mix);
    double expected = distance_of(mix, probe.a, probe.b);
    mesh_hit hit;
    mesh_hit other;
    bool found = bvh_nearest(&mix->mesh, probe, &hit);
    ck_assert(found == bvh_overlaps(&mix->mesh, probe));
    ck_assert(found == kernel_baseline.nearest(&mix->mesh, &probe, &other));
    if (!found) {
        ck_assert_double_gt(expected, probe.radius - EXACT);
        return false;
    }
    assert_same_hit(&hit, &other);
    ck_assert_double_eq_tol(hit.distance, expected, EXACT);
    ck_assert_double_lt(distance_of(mix, hit.point, hit.point), EXACT);
    triangle axis = {{probe.a, probe.b, probe.a}};
    vec3 on_axis = vec_mad(hit.point, hit.normal, hit.distance);
    ck_assert_double_lt(reference_point_distance(&axis, on_axis), EXACT);
    return true;
}

START_TEST(nearest_matches_brute_force) {
    for_all(nearest_is_right);
}

// The least distance over a sweep up to `until`. Steps are never longer than the clearance allows
// to be skipped, nor shorter than what the test could notice.
static double least_during(const soup *mix, capsule from, vec3 to_a, vec3 to_b, double until) {
    double travel = fmaxf(fmaxf(vec_distance(from.a, to_a), vec_distance(from.b, to_b)), 1e-9F);
    double least = INFINITY;
    double t = 0;
    for (bool last = false; !last;) {
        last = t >= until;
        float at = (float)fmin(t, until);
        double distance = distance_of(mix, vec_lerp(from.a, to_a, at), vec_lerp(from.b, to_b, at));
        least = fmin(least, distance);
        t += fmax(distance - from.radius, from.radius / 50) / travel;
    }
    return least;
}

static bool sweep_is_right(soup *mix) {
    capsule from = random_capsule(mix);
    float skin = mix->size / 500;
    double start = distance_of(mix, from.a, from.b);
    vec3 motion =
        random_point(&mix->random, mix->size * (random_bits(&mix->random) % 4 ? 1.0F : 20.0F));
    bool turning = random_bits(&mix->random) % 2;
    vec3 to_a = vec_add(from.a, motion);
    vec3 to_b =
        vec_add(vec_add(from.b, motion), random_point(&mix->random, turning ? mix->size / 5 : 0));
    if (start < from.radius + skin)
        return false;

    mesh_hit hit = {.t = 1};
    mesh_hit other = hit;
    bool stopped = bvh_sweep(&mix->mesh, from, to_a, to_b, skin, &hit);
    ck_assert(stopped == bvh_sweep(&mix->mesh, from, to_a, to_b, skin, NULL));
    ck_assert(stopped ==
              kernel_baseline.sweep(&mix->mesh, &(capsule_move){from, to_a, to_b}, skin, &other));
    assert_same_hit(&hit, &other);
    ck_assert_double_gt(least_during(mix, from, to_a, to_b, hit.t), from.radius - EXACT);
    if (stopped && !turning) {
        double gap = distance_of(mix, vec_lerp(from.a, to_a, hit.t), vec_lerp(from.b, to_b, hit.t));
        ck_assert_double_lt(gap, from.radius + skin / 2 + EXACT);
        ck_assert_float_lt(vec_dot(hit.normal, motion), 0);
    }
    return stopped;
}

START_TEST(a_sweep_stops_at_the_first_contact_and_no_sooner) {
    for_all(sweep_is_right);
}

static bool escape_is_right(soup *mix) {
    capsule from = random_capsule(mix);
    double start = distance_of(mix, from.a, from.b);
    from.radius = (float)start * random_between(&mix->random, 1, 1.5F);
    vec3 motion = random_point(&mix->random, from.radius / 2);
    vec3 to_a = vec_add(from.a, motion);
    vec3 to_b = vec_add(from.b, motion);
    mesh_hit hit;
    if (start < 1e-4 || bvh_sweep(&mix->mesh, from, to_a, to_b, 1e-4F, &hit))
        return false;
    ck_assert_double_gt(distance_of(mix, to_a, to_b), start - EXACT);
    return true;
}

START_TEST(a_capsule_that_starts_too_near_may_only_back_away) {
    for_all(escape_is_right);
}

static bool line_is_right(soup *mix) {
    vec3 origin = random_point(&mix->random, mix->size);
    vec3 direction =
        random_bits(&mix->random) % 4 ? random_direction(&mix->random) : (vec3){0, 1, 0};
    float lengths[2] = {2 * mix->size, mix->size};
    mesh_hit hits[2];
    mesh_hit others[2];
    unsigned found = bvh_line(&mix->mesh, origin, direction, lengths[0], lengths[1], hits);
    ck_assert_uint_eq(
        found, kernel_baseline.line(&mix->mesh, origin, direction, lengths[0], lengths[1], others));
    for (int way = 0; way < 2; way++) {
        assert_same_hit(&hits[way], &others[way]);
        vec3 end = vec_mad(origin, direction, way ? -lengths[1] : lengths[0]);
        // Within a hair of an edge either answer is right.
        double earliest = reference_crossing(mix->faces, mix->count, origin, end, -1e-3);
        double latest = reference_crossing(mix->faces, mix->count, origin, end, 1e-3);
        double share = found >> way & 1 ? hits[way].distance / lengths[way] : 2;
        ck_assert_double_gt(share, earliest - 1e-3);
        ck_assert_double_lt(share, latest + 1e-3);
        if (found >> way & 1)
            ck_assert_float_lt(vec_dot(hits[way].normal, vec_sub(end, origin)), 0);
    }
    return found;
}

START_TEST(rays_match_brute_force) {
    for_all(line_is_right);
}

// Lowers the ball in steps no longer than its clearance, until it touches.
static double reference_ground(const triangle *face, footprint foot) {
    double normal[3];
    double area = triangle_area_vector(face, normal);
    double up = fabs(normal[1]) / area;
    double y = foot.high + foot.radius;
    while (up >= foot.min_up && y > foot.low) {
        double gap = reference_point_distance(face, (vec3){foot.x, (float)y, foot.z}) - foot.radius;
        if (gap < 1e-7)
            return y - foot.radius / up;
        y -= fmax(gap, 1e-6);
    }
    return -INFINITY;
}

static bool ground_is_right(soup *mix) {
    vec3 at = random_point(&mix->random, mix->size);
    footprint foot = {at.x, at.z, mix->size / 10, -3 * mix->size, 3 * mix->size, 0.64F};
    double expected = -INFINITY;
    for (size_t i = 0; i < mix->count; i++) {
        const vec3 *c = mix->faces[i].corner;
        vec3 edges = vec_cross(vec_sub(c[1], c[0]), vec_sub(c[2], c[0]));
        bool sliver = vec_length(edges) < 1e-5F * vec_length2(vec_sub(c[1], c[0]));
        if (!sliver)
            expected = fmax(expected, reference_ground(&mix->faces[i], foot));
    }
    float height;
    float other;
    bool found = bvh_ground(&mix->mesh, foot, &height);
    ck_assert(found == isfinite(expected));
    ck_assert(found == kernel_baseline.ground(&mix->mesh, foot, &other));
    ck_assert_float_eq(height, other);
    if (found)
        ck_assert_double_eq_tol(height, expected, 1e-4);
    return found;
}

START_TEST(the_footprint_matches_a_lowered_ball) {
    for_all(ground_is_right);
}

typedef struct {
    triangle faces[MOST_TRIANGLES];
    size_t count;
} visited;

static bool collect(const packet *triangles, void *context) {
    visited *seen = context;
    for (unsigned i = 0; i < 3 * triangles->count; i++)
        seen->faces[seen->count + i / 3].corner[i % 3] = packet_corner(triangles, i / 3, i % 3);
    seen->count += triangles->count;
    return true;
}

static size_t count_within(const triangle *faces, size_t count, capsule probe) {
    size_t within = 0;
    for (size_t i = 0; i < count; i++)
        within += reference_distance(&faces[i], 1, probe.a, probe.b) <= probe.radius;
    return within;
}

static bool visit_is_right(soup *mix) {
    capsule probe = random_capsule(mix);
    visited seen = {.count = 0};
    bvh_visit(&mix->mesh, probe, collect, &seen);
    size_t expected = count_within(mix->faces, mix->count, probe);
    ck_assert_uint_eq(count_within(seen.faces, seen.count, probe), expected);
    return expected > 0;
}

START_TEST(a_visit_misses_no_triangle) {
    for_all(visit_is_right);
}

static bool plumb_is_right(soup *mix) {
    vec3 origin = random_point(&mix->random, mix->size * 0.8F);
    mesh_hit rays[2];
    mesh_hit hits[2];
    mesh_hit others[2];
    float length = 2 * mix->size;
    unsigned found = bvh_line(&mix->mesh, origin, (vec3){0, 1, 0}, length, length, rays);
    ck_assert_uint_eq(found, bvh_plumb(&mix->mesh, origin, length, &hits[0], &hits[1]));
    ck_assert_uint_eq(found,
                      kernel_baseline.plumb(&mix->mesh, origin, length, &others[0], &others[1]));
    for (int way = 0; way < 2; way++) {
        assert_same_hit(&hits[way], &rays[way]);
        assert_same_hit(&hits[way], &others[way]);
    }
    return found;
}

START_TEST(a_plumb_line_is_an_upright_pair_of_rays) {
    for_all(plumb_is_right);
}

static bool clearance_is_right(soup *mix) {
    capsule probe = random_capsule(mix);
    double expected = fmin(distance_of(mix, probe.a, probe.b), probe.radius);
    float clearance = bvh_clearance(&mix->mesh, &probe);
    ck_assert_double_lt(clearance, expected + EXACT);
    ck_assert_double_lt(kernel_baseline.clearance(&mix->mesh, &probe), expected + EXACT);
    return clearance < probe.radius;
}

START_TEST(a_clearance_is_never_more_than_there_is) {
    for_all(clearance_is_right);
}

static bool patch_is_right(soup *mix) {
    capsule probe = random_capsule(mix);
    patch part;
    patch_fill(&part, &mix->mesh, capsule_box(&probe));
    ck_assert(patch_fits(&part));
    mesh_bvh narrowed = mix->mesh;
    patch_apply(&part, &narrowed);
    visited seen = {.count = 0};
    bvh_visit(&narrowed, (capsule){.radius = 10 * mix->size}, collect, &seen);
    ck_assert_uint_eq(count_within(seen.faces, seen.count, probe),
                      count_within(mix->faces, mix->count, probe));
    ck_assert_uint_eq(kernel_baseline.narrow(&mix->mesh, part.covered, part.tops, 1),
                      part.count > 1 ? 2 : part.count);
    return part.count > 0;
}

START_TEST(a_patch_has_every_triangle_in_its_region) {
    for_all(patch_is_right);
}

static bool slab_is_right(soup *mix) {
    capsule probe = random_capsule(mix);
    float middle = random_between(&mix->random, -probe.radius, probe.radius);
    slab layer = {random_direction(&mix->random), middle - probe.radius / 8,
                  middle + probe.radius / 8};
    bool may = bvh_may_enter(&mix->mesh, probe, layer);
    ck_assert(may == kernel_baseline.may_enter(&mix->mesh, probe, layer));
    triangle axis = {{probe.a, probe.b, probe.a}};
    bool enters = false;
    for (size_t i = 0; !may && i < 100 * mix->count; i++) {
        const vec3 *c = mix->faces[i / 100].corner;
        vec3 point = vec_lerp(vec_lerp(c[0], c[1], (float)(i % 10) / 9), c[2],
                              (float)(i % 100 - i % 10) / 90);
        float height = vec_dot(vec_sub(point, probe.a), layer.normal);
        enters |= height > layer.low && height < layer.high &&
                  reference_point_distance(&axis, point) < probe.radius;
    }
    ck_assert(!enters);
    return may;
}

START_TEST(a_slab_that_a_triangle_enters_is_never_ruled_out) {
    for_all(slab_is_right);
}

START_TEST(the_widest_kernel_is_chosen) {
    bool wide = false;
#if defined(__x86_64__)
    wide = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#endif
    ck_assert_str_eq(kernel_best()->name, wide ? "AVX2" : "128-bit");
}

TEST_CASE(queries, nearest_matches_brute_force, a_sweep_stops_at_the_first_contact_and_no_sooner,
          a_capsule_that_starts_too_near_may_only_back_away, rays_match_brute_force,
          the_footprint_matches_a_lowered_ball, a_visit_misses_no_triangle,
          a_plumb_line_is_an_upright_pair_of_rays, a_clearance_is_never_more_than_there_is,
          a_patch_has_every_triangle_in_its_region,
          a_slab_that_a_triangle_enters_is_never_ruled_out, the_widest_kernel_is_chosen)
