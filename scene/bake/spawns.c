#include "scene/bake/spawns.h"

#include <stdlib.h>

#include "collision/geometry/tolerance.h"
#include "collision/walk/body.h"
#include "scene/bake/floor.h"
#include "scene/reach/faces.h"

enum { SEARCH_RINGS = 12, SEARCH_DIRECTIONS = 16 };
#define RING_SPACING 0.25F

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

static bool bake_found(scene_description *description, const baked_scene *baked, region extent,
                       spawn_point *spawn) {
    floor_result result = floor_find_spawn(baked, extent, spawn);
    free(description->spawns);
    description->spawns = calloc(1, sizeof *description->spawns);
    if (result == FLOOR_NO_MEMORY || !description->spawns)
        return false;
    if (result == FLOOR_NONE) {
        spawn->feet = vec_lerp(extent.low, extent.high, 0.5F);
        spawn->feet.y = extent.high.y;
    }
    description->spawn_count = 1;
    description->spawns->yaw = spawn->yaw;
    write_back(description->spawns, baked, *spawn);
    return result == FLOOR_FOUND ||
           list_add_string(&description->warnings,
                           "the scene has no floor with room to stand on; users will fall");
}

bool spawns_bake(scene_description *description, baked_scene *baked, region extent) {
    spawn_point *spawns = (spawn_point *)((char *)baked + baked->spawns.offset);
    if (description->spawn_count == 0)
        return bake_found(description, baked, extent, spawns);
    for (size_t i = 0; i < description->spawn_count; i++)
        if (!bake_given(description, baked, i, &spawns[i]))
            return false;
    return true;
}
