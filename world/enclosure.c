#include "world/enclosure.h"

#include <math.h>
#include <stdlib.h>

#include "collision/geometry/tolerance.h"
#include "scene/description.h"

// A head on this lattice passes any opening of 0.7 m.
#define SPACING 0.5F
enum { RANGE = 20, SIDE = 2 * RANGE + 1, MOST_CELLS = 4000 };

#define SPAWN_HEIGHT 1.0F

// Downward does not count, since what stands on a floor often has no underside.
bool enclosure_is_solid(const mesh_bvh *triangles, vec3 point) {
    static const vec3 WAYS[] = {{1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}, {0, 1, 0}};
    for (size_t i = 0; i < sizeof WAYS / sizeof *WAYS; i++) {
        mesh_hit hits[2];
        if (!(bvh_line(triangles, point, WAYS[i], (float)SCENE_MAX_EXTENT, 0, hits) & 1))
            return false;
        uint32_t met = hits[0].triangle;
        if (vec_dot(packet_normal(&triangles->packets[met / PACKET_SIZE], met % PACKET_SIZE),
                    WAYS[i]) <= 0)
            return false;
    }
    return true;
}

typedef struct {
    int8_t x, y, z;
} cell;

typedef struct {
    mesh_bvh walls;
    vec3 start;
    uint8_t seen[SIDE * SIDE * SIDE / 8 + 1];
} flood;

static vec3 centre_of(const flood *flood, cell at) {
    return vec_mad(flood->start, (vec3){at.x, at.y, at.z}, SPACING);
}

static int index_of(cell at) {
    return ((at.x + RANGE) * SIDE + at.y + RANGE) * SIDE + at.z + RANGE;
}

static bool is_seen(const flood *flood, cell at) {
    return flood->seen[index_of(at) / 8] >> index_of(at) % 8 & 1;
}

static bool is_clear(const flood *flood, vec3 from, vec3 to) {
    return !bvh_sweep(&flood->walls, (capsule){from, from, HEAD_RADIUS}, to, to, FINE_SKIN, NULL);
}

// Depth first, so that in the open it goes straight out. Returns whether it came to an end.
static bool fill(flood *flood, region *extent) {
    static const cell WAYS[] = {{0, -1, 0}, {0, 1, 0}, {1, 0, 0},
                                {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}};
    cell waiting[MOST_CELLS] = {{0}};
    flood->seen[index_of(waiting[0]) / 8] |= (uint8_t)(1 << index_of(waiting[0]) % 8);
    for (size_t count = 1, cells = 1; count > 0;) {
        cell at = waiting[--count];
        if (abs(at.x) == RANGE || abs(at.y) == RANGE || abs(at.z) == RANGE)
            return false;
        *extent = region_with(*extent, centre_of(flood, at));
        for (const cell *way = WAYS; way < WAYS + sizeof WAYS / sizeof *WAYS; way++) {
            cell next = {(int8_t)(at.x + way->x), (int8_t)(at.y + way->y), (int8_t)(at.z + way->z)};
            if (is_seen(flood, next) ||
                !is_clear(flood, centre_of(flood, at), centre_of(flood, next)))
                continue;
            if (++cells > MOST_CELLS)
                return false;
            flood->seen[index_of(next) / 8] |= (uint8_t)(1 << index_of(next) % 8);
            waiting[count++] = next;
        }
    }
    return true;
}

static bool has_reached(const flood *flood, vec3 point) {
    vec3 steps = vec_scale(vec_sub(point, flood->start), 1 / SPACING);
    if (!(max_f(abs_f(steps.x), max_f(abs_f(steps.y), abs_f(steps.z))) < RANGE))
        return false;
    for (int corner = 0; corner < 8; corner++) {
        cell near = {(int8_t)(floorf(steps.x) + (float)(corner & 1)),
                     (int8_t)(floorf(steps.y) + (float)(corner >> 1 & 1)),
                     (int8_t)(floorf(steps.z) + (float)(corner >> 2))};
        if (is_seen(flood, near) && is_clear(flood, centre_of(flood, near), point))
            return true;
    }
    return false;
}

bool enclosure_is_sealed(const baked_scene *baked, vec3 point, region *extent) {
    flood flood = {.walls = baked_statics(baked, FILTER_BODY), .start = point};
    region filled = REGION_EMPTY;
    if (is_clear(&flood, point, vec_raise(baked_spawn(baked, 0).feet, SPAWN_HEIGHT)) ||
        !fill(&flood, &filled))
        return false;
    for (uint32_t i = 0; i < baked->spawns.count; i++)
        if (has_reached(&flood, vec_raise(baked_spawn(baked, i).feet, SPAWN_HEIGHT)))
            return false;
    *extent = filled;
    return true;
}

bool enclosure_is_buried(const baked_scene *baked, vec3 point) {
    mesh_bvh walls = baked_statics(baked, FILTER_FINE);
    return enclosure_is_solid(&walls, point) && enclosure_is_sealed(baked, point, &(region){0});
}
