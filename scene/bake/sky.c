// The sky is the connected surface that reaches highest, if the rest is too far inside it to be
// the contents of a building.
#include "scene/bake/sky.h"

#include <math.h>
#include <stdlib.h>

#include "base/hash.h"
#include "scene/reach/faces.h"
#include "scene/reach/union_find.h"

// Shares of the whole scene's size: of a triangle of the sky, and within which corners are one.
#define LEAST_TRIANGLE 0.005F
#define WELD 1e-5F

// Shares of the sky's height: the gap all round something that floats in it; and the height of
// what stands under a dome, or in a box.
#define FLOATING_GAP 0.1F
#define UNDER_A_DOME 0.4F
#define IN_A_BOX 0.03F

// Less of a dome's area than this is level or upright.
#define DOME_SQUARE_SHARE 0.5

// A box around fewer triangles than this is a room with a rug, or a false ceiling.
enum { LEAST_IN_A_BOX = 48 };

typedef struct {
    const source_mesh *mesh;
    const double *origin;
    float size;
    size_t slot_count;
    uint64_t *corners; // A hash table of the corners' hashes.
    uint32_t *parents; // By slot.
} welder;

static face face_at(const welder *welder, size_t triangle) {
    face found = {0};
    for (int k = 0; k < 3; k++) {
        const double *at = welder->mesh->vertices[welder->mesh->triangles[triangle][k]];
        const double *origin = welder->origin;
        found.corner[k] = (vec3){(float)(at[0] - origin[0]), (float)(at[1] - origin[1]),
                                 (float)(at[2] - origin[2])};
    }
    return found;
}

static float longest_side(region extent) {
    vec3 size = vec_sub(extent.high, extent.low);
    return max_f(size.x, max_f(size.y, size.z));
}

static bool is_large(const welder *welder, const face *face) {
    return longest_side(face_extent(face)) >= LEAST_TRIANGLE * welder->size;
}

static uint32_t slot_of(welder *welder, vec3 corner) {
    vec3 at = vec_scale(corner, 1 / (WELD * welder->size));
    uint64_t hash = (uint64_t)lroundf(at.x) * 0x9E3779B97F4A7C15U;
    hash = (hash + (uint64_t)lroundf(at.y)) * 0xC2B2AE3D27D4EB4FU;
    hash = hash_end((hash + (uint64_t)lroundf(at.z)) * 0x165667B19E3779F9U) | 1;
    size_t slot = (hash >> 1) % welder->slot_count;
    while (welder->corners[slot] && welder->corners[slot] != hash)
        slot = (slot + 1) % welder->slot_count;
    if (!welder->corners[slot])
        welder->parents[slot] = (uint32_t)slot;
    welder->corners[slot] = hash;
    return (uint32_t)slot;
}

// Joins the large triangles, and returns the slot of their highest corner.
static uint32_t weld(welder *welder) {
    uint32_t highest = 0;
    float top = -INFINITY;
    for (size_t i = 0; i < welder->mesh->triangle_count; i++) {
        face face = face_at(welder, i);
        uint32_t slots[3];
        for (int k = 0; k < 3 && is_large(welder, &face); k++) {
            slots[k] = slot_of(welder, face.corner[k]);
            union_find_join(welder->parents, slots[0], slots[k]);
            highest = face.corner[k].y > top ? slots[k] : highest;
            top = max_f(top, face.corner[k].y);
        }
    }
    return highest;
}

typedef struct {
    region outer, inner;
    double area, square_area; // Of the outer surface.
    size_t inner_count;       // Triangles.
} two_surfaces;

static two_surfaces separate(welder *welder, uint32_t outer) {
    two_surfaces found = {.outer = REGION_EMPTY, .inner = REGION_EMPTY};
    for (size_t i = 0; i < welder->mesh->triangle_count; i++) {
        face face = face_at(welder, i);
        const vec3 *corner = face.corner;
        if (!is_large(welder, &face) ||
            union_find_root(welder->parents, slot_of(welder, corner[0])) != outer) {
            found.inner = region_union(found.inner, face_extent(&face));
            found.inner_count++;
            continue;
        }
        found.outer = region_union(found.outer, face_extent(&face));
        vec3 normal = vec_cross(vec_sub(corner[1], corner[0]), vec_sub(corner[2], corner[0]));
        float area = vec_length(normal);
        found.area += area;
        if (abs_f(normal.y) < 0.02F * area || abs_f(normal.y) > 0.999F * area)
            found.square_area += area;
    }
    return found;
}

static bool is_sky(const two_surfaces *found) {
    region outer = found->outer, inner = found->inner;
    if (inner.low.x > inner.high.x || outer.low.x > outer.high.x)
        return false;
    float height = outer.high.y - outer.low.y, inner_height = inner.high.y - inner.low.y;
    vec3 gaps = vec_min(vec_sub(inner.low, outer.low), vec_sub(outer.high, inner.high));
    bool floats = min_f(gaps.x, min_f(gaps.y, gaps.z)) > FLOATING_GAP * height;
    float width = longest_side(outer), inner_width = longest_side(inner);
    // The ground may reach beyond a dome.
    if (found->square_area < DOME_SQUARE_SHARE * found->area)
        return floats || (inner_height < UNDER_A_DOME * height && width > inner_width / 2);
    if (found->inner_count < LEAST_IN_A_BOX || height < width / 3)
        return false;
    return floats ? width > 2 * inner_width
                  : inner_height < IN_A_BOX * height && min_f(gaps.x, gaps.z) >= 0;
}

bool sky_find_inner(const source_mesh *mesh, const double origin[3], region whole, region *inner) {
    welder welder = {.mesh = mesh, .origin = origin, .size = longest_side(whole), .slot_count = 1};
    *inner = whole;
    if (!(welder.size > 0))
        return true;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        face face = face_at(&welder, i);
        welder.slot_count += is_large(&welder, &face) ? 4 : 0;
    }
    welder.corners = calloc(welder.slot_count, sizeof *welder.corners);
    welder.parents = calloc(welder.slot_count, sizeof *welder.parents);
    bool allocated = welder.corners && welder.parents;
    if (allocated) {
        two_surfaces found = separate(&welder, union_find_root(welder.parents, weld(&welder)));
        if (is_sky(&found))
            *inner = found.inner;
    }
    free(welder.corners);
    free(welder.parents);
    return allocated;
}
