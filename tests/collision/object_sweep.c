// One mesh moving among others, against the distance between the meshes by brute force.
#include <math.h>

#include "collision/geometry/tolerance.h"
#include "collision/object/object_sweep.h"
#include "tests/support/random.h"
#include "tests/support/reference.h"
#include "tests/support/scene_builder.h"
#include "tests/support/suite.h"

static void add_pieces(list *mesh, random_source *random, int count, float spread, float size) {
    for (int i = 0; i < count; i++) {
        vec3 at = random_point(random, spread);
        vec3 second = vec_add(at, random_point(random, size));
        triangles_add(mesh, (triangle){{at, second, vec_add(at, random_point(random, size))}});
    }
}

// From the edges of one mesh, put at `at`, to the triangles of another.
static double edge_distance(const list *edges, pose at, const list *faces) {
    double least = INFINITY;
    for (size_t i = 0; i < 3 * edges->count; i++) {
        const vec3 *corners = ((const triangle *)edges->items)[i / 3].corner;
        least = fmin(least,
                     reference_distance(faces->items, faces->count, pose_apply(at, corners[i % 3]),
                                        pose_apply(at, corners[(i + 1) % 3])));
    }
    return least;
}

static double mesh_distance(const list *moving, pose at, const list *still) {
    return fmin(edge_distance(moving, at, still),
                edge_distance(still, pose_relative(at, POSE_IDENTITY), moving));
}

static void note_first(capsule part, const contact *met, void *first) {
    (void)part;
    *(float *)first = min_f(*(float *)first, met->hit.t);
}

// Returns whether the motion was stopped.
static bool check_passage(const query_set *near, const list *moving, const list *still, pose from,
                          vec3 motion) {
    float first = 1;
    bool stopped = object_sweep(
        near, 1, from, (pose){vec_add(from.position, motion), from.rotation}, note_first, &first);
    double distance = 0;
    float t = 0;
    for (bool last = false; !last;) {
        last = t >= first;
        distance = mesh_distance(
            moving, (pose){vec_mad(from.position, motion, min_f(t, first)), from.rotation}, still);
        ck_assert_double_gt(distance, OBJECT_MESH_ERROR - 1e-5);
        t += (float)distance / vec_length(motion);
    }
    if (stopped)
        ck_assert_double_lt(distance, OBJECT_MESH_ERROR + FINE_SKIN);
    return stopped;
}

START_TEST(an_object_is_stopped_where_the_meshes_first_meet) {
    int stopped = 0;
    int passed = 0;
    for (int seed = 0; seed < 24; seed++) {
        random_source random = {seed};
        // The obstacle is the scene or an object; a few large triangles, or many small ones.
        scene_builder builder = builder_empty();
        list *moving = builder_object(&builder, (vec3){0, 0, 0});
        add_pieces(moving, &random, 10, 0.03F, seed & 1 ? 0.08F : 0.02F);
        list *still = seed & 2 ? builder_object(&builder, (vec3){0, 0, 0}) : &builder.statics;
        add_pieces(still, &random, seed & 4 ? 45 : 3, 0.1F, seed & 4 ? 0.01F : 0.2F);
        scene *scene = builder_bake(&builder);
        object_state objects[2] = {{.shape = 0}, {.shape = 1, .solid = true}};
        collision_world collision = {.baked = scene->baked,
                                     .objects = objects,
                                     .object_count = (uint32_t)builder.object_count};
        for (uint32_t id = 1; id <= collision.object_count; id++)
            object_move(&collision, id, POSE_IDENTITY);
        grid_cache cache = {0};
        query_set near;
        query_set_gather(&near, &collision, (vec3){0, 0, 0}, 2, &cache);
        for (int i = 0; i < 12; i++) {
            pose from = {random_point(&random, 0.2F), random_rotation(&random)};
            double distance = mesh_distance(moving, from, still);
            overlap found = object_overlap(&collision, 1, from, &cache);
            ck_assert(distance < 1e-6 ? found != OVERLAP_NONE
                                      : distance < OBJECT_MESH_ERROR || found == OVERLAP_NONE);
            vec3 motion = vec_sub(random_point(&random, 0.1F), from.position);
            if (distance > OBJECT_MESH_ERROR + FINE_SKIN)
                ++*(check_passage(&near, moving, still, from, motion) ? &stopped : &passed);
        }
        scene_free(scene);
        builder_free(&builder);
    }
    ck_assert_int_gt(stopped, 30);
    ck_assert_int_gt(passed, 30);
}

TEST_CASE(object_sweep, an_object_is_stopped_where_the_meshes_first_meet)
