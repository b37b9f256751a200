#include "scene/bake/spawns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "collision/geometry/tolerance.h"
#include "collision/walk/body.h"
#include "scene/bake/bake.h"
#include "scene/bake/bvh_build.h"
#include "scene/bake/heading.h"
#include "scene/reach/faces.h"

enum { SEARCH_RINGS = 12, SEARCH_DIRECTIONS = 16 };
#define RING_SPACING 0.25F

// A spawn on a supplied ground is looked for this far around the scene, and no higher over it.
#define BESIDE_A_THING 2.0F
#define IN_SIGHT 1.5F
#define LEAST_FLOOR 3.0F // In square metres.

static bool has_space(const baked_scene *baked, vec3 feet) {
    return body_fits(baked, feet, body_min_height(&baked->walk));
}

static bool find_space_nearby(const baked_scene *baked, vec3 *feet) {
    for (int i = SEARCH_DIRECTIONS; i < (SEARCH_RINGS + 1) * SEARCH_DIRECTIONS; i++) {
        int ring = i / SEARCH_DIRECTIONS;
        quat turn = quat_about((vec3){0, 1, 0}, (float)i * 2 * VEC_PI / SEARCH_DIRECTIONS);
        vec3 nearby = vec_add(*feet, quat_rotate(turn, (vec3){0, 0, (float)ring * RING_SPACING}));
        if (body_find_ground(baked, &nearby, TELEPORT_FLOOR_RANGE) && has_space(baked, nearby)) {
            *feet = nearby;
            return true;
        }
    }
    return false;
}

static void write_back(source_spawn *given, const baked_scene *baked, spawn_point spawn) {
    const double *origin = baked->origin;
    given->position[0] = origin[0] + spawn.feet.x;
    given->position[1] = origin[1] + spawn.feet.y;
    given->position[2] = origin[2] + spawn.feet.z;
}

static bool bake_given(scene_description *description, const baked_scene *baked, size_t index,
                       spawn_point *spawn) {
    source_spawn *given = &description->spawns[index];
    *spawn = (spawn_point){baked_from_world(baked, given->position), (float)given->yaw};
    bool grounded = body_find_ground(baked, &spawn->feet, baked->walk.step);
    if (!has_space(baked, spawn->feet)) {
        vec3 before = spawn->feet;
        if (!find_space_nearby(baked, &spawn->feet))
            return list_add_string(&description->warnings,
                                   "spawn[%zu] is inside something, with no room for a body nearby",
                                   index);
        write_back(given, baked, *spawn);
        return list_add_string(&description->warnings,
                               "spawn[%zu] has no room for a body, and was moved by %.2f m", index,
                               (double)vec_distance(before, spawn->feet));
    }
    mesh_hit hit;
    float depth = spawn->feet.y - baked->lowest + 1;
    return grounded || faces_ray(baked, spawn->feet, (vec3){0, -1, 0}, depth, &hit) ||
           list_add_string(&description->warnings,
                           "spawn[%zu] has no floor under it; users there will fall", index);
}

static spawn_point *spawns_of(baked_scene *baked) {
    return (spawn_point *)((char *)baked + baked->spawns.offset);
}

// Looks again, with the hints, only if they may change the choice.
static bool find_floor(const baked_scene *baked, region whole, const floor_hints *hints,
                       main_floor *floor, spawn_point *by_shape) {
    if (!floor_find(baked, whole, NULL, floor))
        return false;
    vec3 *feet = &floor->feet;
    if (floor->area == 0) {
        *feet = vec_lerp(whole.low, whole.high, 0.5F);
        feet->y = whole.high.y;
    }
    *by_shape = (spawn_point){*feet, floor->area > 0 ? heading_longest_view(baked, *feet) : 0};
    bool has_sky = !region_contains(hints->inner, whole);
    bool doubtful = floor->area > 0 && ((floor->indoors && floor->area < FLOOR_SMALL) ||
                                        floor_footing(baked, hints, *feet) < 1);
    if (!has_sky && !doubtful)
        return true;
    main_floor hinted;
    if (!floor_find(baked, hints->inner, hints, &hinted))
        return false;
    // What is within an empty hall may be no more than its lamps.
    if (hinted.area >= (has_sky ? LEAST_FLOOR : 0.01F))
        *floor = hinted;
    return true;
}

static bool bake_found(scene_description *description, baked_scene *baked, region inner,
                       const main_floor *floor) {
    free(description->spawns);
    description->spawns = calloc(1, sizeof *description->spawns);
    if (!description->spawns)
        return false;
    spawn_point *spawn = spawns_of(baked);
    spawn->feet = floor->feet;
    spawn->yaw = floor->area > 0 ? heading_inward(baked, inner, spawn->feet) : 0;
    description->spawn_count = 1;
    description->spawns->yaw = spawn->yaw;
    write_back(description->spawns, baked, *spawn);
    return floor->area > 0 ||
           list_add_string(&description->warnings,
                           "the scene has no floor with room to stand on; users will fall");
}

static bool bake_with_ground(scene_description *description, baked_scene **baked, region inner,
                             float height, supplied_ground *ground) {
    double origin[3];
    memcpy(origin, (*baked)->origin, sizeof origin);
    float lowest = min_f((*baked)->lowest, height);
    free(*baked);
    *baked = ground_add(description, origin, inner, height, ground)
                 ? bake_block(description, origin, lowest)
                 : NULL;
    return *baked;
}

// The start stays indoors, where it was found.
static bool surround(scene_description *description, baked_scene **baked, region inner,
                     supplied_ground *ground) {
    double height = description->ground_height - (*baked)->origin[1];
    return !description->wants_ground || !(height > inner.low.y - 1 && height < inner.high.y) ||
           bake_with_ground(description, baked, inner, (float)height, ground);
}

static bool supply_ground(scene_description *description, baked_scene **baked, float height,
                          const floor_hints *hints, main_floor *floor, supplied_ground *ground) {
    region around = region_grown(hints->inner, BESIDE_A_THING);
    around.low.y = height;
    around.high.y = height + BESIDE_A_THING;
    // What is low is looked at from in front of it, or it would be under the feet.
    if (hints->inner.high.y < height + IN_SIGHT)
        around.low.z = hints->inner.high.z + BESIDE_A_THING / 4;
    return bake_with_ground(description, baked, hints->inner, height, ground) &&
           floor_find(*baked, around, hints, floor) &&
           list_add_string(&description->warnings,
                           "the scene has no floor of its own, so a ground is supplied at y = %.2f",
                           round(ground->position[1] * 100) / 100 + 0.0);
}

// Leaves `mesh` empty if there are none.
static bool index_see_through(const scene_description *description, const double origin[3],
                              bvh_builder *builder, mesh_bvh *mesh) {
    list faces = LIST_OF(triangle);
    bool done = true;
    for (size_t i = 0; i < description->part_count && done; i++) {
        const source_part *part = &description->parts[i];
        done = !part->see_through || part->collider == COLLIDER_NONE ||
               triangles_add_run(&faces, &description->geometry, part->first_triangle,
                                 part->triangle_count, origin);
    }
    if (done && faces.count > 0) {
        branch tree;
        uint32_t root;
        done = bvh_build(builder, faces.items, faces.count, NULL, NULL, &tree) &&
               bvh_build_parent(builder, &tree, 1, &root);
        *mesh = done ? bvh_builder_mesh(builder, root) : *mesh;
    }
    list_free(&faces);
    return done;
}

static bool find_start(scene_description *description, baked_scene **baked, region whole,
                       region inner, found_start *start) {
    bvh_builder builder = BVH_BUILDER_EMPTY;
    floor_hints hints = {.inner = inner};
    main_floor floor;
    float height;
    bool done = index_see_through(description, (*baked)->origin, &builder, &hints.see_through) &&
                find_floor(*baked, whole, &hints, &floor, &start->hashed_spawn) &&
                (ground_is_missing(*baked, inner, &floor, &height)
                     ? supply_ground(description, baked, height, &hints, &floor, &start->ground)
                     : surround(description, baked, inner, &start->ground)) &&
                bake_found(description, *baked, inner, &floor);
    bvh_builder_free(&builder);
    return done;
}

bool spawns_bake(scene_description *description, baked_scene **baked, region whole, region inner,
                 found_start *start) {
    if (description->spawn_count == 0)
        return find_start(description, baked, whole, inner, start);
    for (size_t i = 0; i < description->spawn_count; i++)
        if (!bake_given(description, *baked, i, &spawns_of(*baked)[i]))
            return false;
    start->hashed_spawn = baked_spawn(*baked, 0);
    return true;
}
