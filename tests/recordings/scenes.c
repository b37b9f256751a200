// Random walkers in real scenes, checked against the authored triangles in double precision.
#include <math.h>

#include "collision/user.h"
#include "scene/scene.h"
#include "tests/recordings/outside.h"
#include "tests/support/random.h"
#include "tests/support/reference.h"
#include "tests/support/suite.h"

enum { LEGS = 40, STEPS_A_LEG = 25 };

// The triangles whose bounds meet a region: plain enough to trust, and quick enough to check often.
static void select_near(const list *all, region space, list *near) {
    near->count = 0;
    for (const triangle *face = all->items; face < (triangle *)all->items + all->count; face++) {
        region extent =
            region_with(region_around(face->corner[0], face->corner[1], 0), face->corner[2]);
        vec3 gap = vec_max(vec_sub(extent.low, space.high), vec_sub(space.low, extent.high));
        if (gap.x <= 0 && gap.y <= 0 && gap.z <= 0)
            triangles_add(near, *face);
    }
}

static void check_move(const list *all, list *near, capsule before, capsule after) {
    select_near(all, region_with(region_around(after.a, after.b, after.radius + 0.01F), before.a),
                near);
    ck_assert_double_gt(reference_distance(near->items, near->count, after.a, after.b),
                        after.radius - 1e-4);
    if (vec_distance(before.a, after.a) < 2 * after.radius)
        ck_assert_double_gt(reference_crossing(near->items, near->count, before.a, after.a, 0), 1);
}

static void wander(const char *name) {
    char path[PATH_MAX];
    outside_path(path, "scenes", name);
    failure error;
    scene *loaded = scene_load(path, &error);
    ck_assert_msg(loaded, "%s", error.message);
    list all = LIST_OF(triangle);
    list near = LIST_OF(triangle);
    outside_scene(name, loaded->origin, &all);

    user_state state;
    user_cache cache = {0};
    event_list events;
    user_context user = {&state, &cache, {.baked = loaded->baked}, &events};
    user_start(user, 1, false);
    const body *walker = &state.rig.body;
    ck_assert_msg(walker->grounded, "the spawn found in %s is not on a floor", name);
    random_source random = {1};
    user_input input = {.head = POSE_IDENTITY};
    float walked = 0;
    float asked = 0;
    for (int step = 0; step < LEGS * STEPS_A_LEG; step++) {
        if (step % STEPS_A_LEG == 0) {
            vec3 stick = random_point(&random, 3.5F);
            input.move_x = stick.x;
            input.move_z = stick.z;
            input.head.position.y = random_between(&random, 1.1F, 1.8F);
        }
        input.dt = random_between(&random, INPUT_MIN_DT, INPUT_MAX_DT / 2);
        capsule before = body_capsule(&loaded->baked->walk, walker->feet, walker->height);
        events.count = 0;
        user_step(user, &input);
        capsule after = body_capsule(&loaded->baked->walk, walker->feet, walker->height);
        if (events.count > 0) // It respawned.
            before = after;
        check_move(&all, &near, before, after);
        walked += vec_length(vec_level(vec_sub(after.a, before.a)));
        asked += hypotf(input.move_x, input.move_z) * input.dt;
    }
    ck_assert_msg(walked > asked / 2, "only %.0f of %.0f m walked in %s", walked, asked, name);
    list_free(&all);
    list_free(&near);
    scene_free(loaded);
}

START_TEST(walkers_get_about_in_real_scenes_and_cross_nothing) {
    static const char *const NAMES[] = {"zdm2.glb",
                                        "dream_apartment.glb",
                                        "fantasy_inn.glb",
                                        "ecctrl_testmap.glb",
                                        "navcat_proto_level.glb",
                                        "recast_dungeon.obj",
                                        "recast_nav_test.obj",
                                        "recast_undulating.obj"};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++)
        wander(NAMES[i]);
}

TEST_CASE(scenes, walkers_get_about_in_real_scenes_and_cross_nothing)
