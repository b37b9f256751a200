#include "scene/bake/ground.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "collision/walk/body.h"
#include "scene/reach/faces.h"
#include "scene/reach/indoors.h"
#include "scene/reach/nav_grid.h"

#define MARGIN 10.0F

// ---- Where the walls begin

enum { BANDS = 2048 };
#define LEAST_BAND 0.1F

// The lowest band with this share of the fullest one's wall is the ground floor. Piles have less.
#define STOREY_SHARE 0.3F

typedef struct {
    region inner;
    float band;
    float areas[BANDS], bottoms[BANDS]; // Of the walls that begin in each; the second is a sum.
} wall_bottoms;

// Foundation walls are too low to count.
static bool count_wall(const face *face, void *context) {
    wall_bottoms *walls = context;
    region extent = face_extent(face);
    if (abs_f(face->normal.y) > 0.1F || extent.high.y - extent.low.y < NAV_UPRIGHT_HEIGHT ||
        !region_contains(box_with_margin(walls->inner, 0), extent))
        return true;
    int band = (int)clamp_f((extent.low.y - walls->inner.low.y) / walls->band, 0, BANDS - 1);
    walls->areas[band] += face_area(face);
    walls->bottoms[band] += face_area(face) * extent.low.y;
    return true;
}

// With no walls, it is the lowest point of all.
static float find_base(const baked_scene *baked, region inner) {
    wall_bottoms walls = {inner, .band = max_f(LEAST_BAND, (inner.high.y - inner.low.y) / BANDS)};
    faces_under(baked, baked->body_root, inner, count_wall, &walls);
    float most = 0;
    for (int band = 0; band < BANDS; band++)
        most = max_f(most, walls.areas[band]);
    for (int band = 0; band < BANDS && most > 0; band++)
        if (walls.areas[band] >= STOREY_SHARE * most)
            return walls.bottoms[band] / walls.areas[band];
    return inner.low.y;
}

// ---- Rooms with no floor

enum { COLUMNS_A_SIDE = 32 };
#define WALL_RANGE 40.0F
#define FLOOR_RANGE 0.7F // Above or below where the walls begin.

// Unlike the space under a pier, a room has walls; and unlike a hollow block, they face it.
static bool is_floorless_room(const baked_scene *baked, vec3 feet) {
    mesh_hit hit;
    vec3 chest = vec_raise(feet, FLOOR_RANGE);
    if (faces_ray(baked, chest, (vec3){0, -1, 0}, 3 * FLOOR_RANGE, &hit))
        return false;
    int fronts = 0;
    for (int eighth = 0; eighth < 8; eighth++)
        fronts += faces_ray(baked, chest, indoors_heading(eighth), WALL_RANGE, &hit) &&
                  indoors_is_front(baked, &hit);
    return fronts >= 6 && body_fits(baked, feet, NAV_UPRIGHT_HEIGHT);
}

static float floorless_area(const baked_scene *baked, region inner, float base) {
    vec3 cell = vec_scale(vec_level(vec_sub(inner.high, inner.low)), 1.0F / COLUMNS_A_SIDE);
    float area = 0;
    for (int row = 0; row < COLUMNS_A_SIDE; row++) {
        for (int column = 0; column < COLUMNS_A_SIDE; column++) {
            vec3 feet = {inner.low.x + ((float)column + 0.5F) * cell.x, base,
                         inner.low.z + ((float)row + 0.5F) * cell.z};
            area += is_floorless_room(baked, feet) ? cell.x * cell.z : 0;
        }
    }
    return area;
}

// In square metres: the least that is a room, and the most that is only the top of something.
#define LEAST_ROOM 4.0F
#define MOST_TOP 12.0F

bool ground_is_missing(const baked_scene *baked, region inner, const main_floor *floor,
                       float *height) {
    if (faces_extent(baked).low.x > faces_extent(baked).high.x)
        return false;
    *height = find_base(baked, inner);
    // A floor at the walls' feet has to be far the smaller, to be only a sill or a stair's landing.
    bool is_higher = floor->feet.y > *height + FLOOR_RANGE;
    if (floorless_area(baked, inner, *height) >
        max_f(LEAST_ROOM, floor->area * (is_higher ? 0.5F : 3)))
        return true;
    *height = inner.low.y;
    bool is_top = floor->area < MOST_TOP && !floor->indoors &&
                  floor->feet.y > *height + baked->walk.step &&
                  inner.high.y - floor->feet.y < NAV_UPRIGHT_HEIGHT;
    return floor->area < LEAST_ROOM / 2 || is_top;
}

// ---- The rectangle

static bool lengthen(void *items, size_t count, size_t more, size_t size) {
    size_t capacity = count;
    return list_reserve(items, &capacity, count + more, size);
}

bool ground_add(scene_description *description, const double origin[3], region inner, float height,
                supplied_ground *ground) {
    source_mesh *mesh = &description->geometry;
    if (!lengthen(&mesh->vertices, mesh->vertex_count, 4, sizeof *mesh->vertices) ||
        !lengthen(&mesh->triangles, mesh->triangle_count, 2, sizeof *mesh->triangles) ||
        !lengthen(&description->parts, description->part_count, 1, sizeof *description->parts))
        return false;
    vec3 middle = vec_lerp(inner.low, inner.high, 0.5F), size = vec_sub(inner.high, inner.low);
    *ground = (supplied_ground){{origin[0] + middle.x, origin[1] + height, origin[2] + middle.z},
                                {size.x + 2 * MARGIN, size.z + 2 * MARGIN}};
    uint32_t first = (uint32_t)mesh->vertex_count;
    for (int corner = 0; corner < 4; corner++) {
        double *vertex = mesh->vertices[mesh->vertex_count++];
        memcpy(vertex, ground->position, sizeof ground->position);
        vertex[0] += ground->size[0] * (corner & 2 ? 0.5 : -0.5);
        vertex[2] += ground->size[1] * (corner & 1 ? 0.5 : -0.5);
    }
    description->parts[description->part_count++] =
        (source_part){.first_triangle = mesh->triangle_count, .triangle_count = 2};
    const uint32_t triangles[2][3] = {{first, first + 1, first + 3}, {first, first + 3, first + 2}};
    memcpy(mesh->triangles + mesh->triangle_count, triangles, sizeof triangles);
    mesh->triangle_count += 2;
    return true;
}
