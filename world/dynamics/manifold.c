#include "world/dynamics/manifold.h"

#include "collision/geometry/tolerance.h"
#include "collision/object/object_sweep.h"

#define SAME_PATCH 0.9F // The cosine between normals.
#define TIP_ANGLE 0.05F // The tilt, in radians, under which the outer contacts are chosen.

typedef struct {
    vec3 origin, normal;
    vec3 tilts[MANIFOLD_PER_PATCH];
    mesh_hit lowest[MANIFOLD_PER_PATCH];
} patch;

typedef struct {
    patch patches[MANIFOLD_MAX_PATCHES];
    int count;
    bool crossed;
} patch_list;

static void start_patch(patch *added, mesh_hit first) {
    static const float WAYS[MANIFOLD_PER_PATCH][2] = {{0, 0},        {1, 0},        {-1, 0},
                                                      {0, 1},        {0, -1},       {0.7F, 0.7F},
                                                      {0.7F, -0.7F}, {-0.7F, 0.7F}, {-0.7F, -0.7F}};
    *added = (patch){.origin = first.point, .normal = first.normal};
    quat upright = quat_between((vec3){0, 1, 0}, added->normal);
    for (int i = 0; i < MANIFOLD_PER_PATCH; i++) {
        added->tilts[i] =
            quat_rotate(upright, (vec3){WAYS[i][0] * TIP_ANGLE, 0, WAYS[i][1] * TIP_ANGLE});
        added->lowest[i] = first;
    }
}

static float tilted_gap(const patch *area, int tilt, const mesh_hit *hit) {
    return hit->distance + vec_dot(area->tilts[tilt], vec_sub(hit->point, area->origin));
}

static void add_hit(capsule part, const contact *met, void *context) {
    (void)part;
    patch_list *found = context;
    found->crossed |= met->hit.distance == 0;
    patch *area = NULL;
    float likeness = found->count < MANIFOLD_MAX_PATCHES ? SAME_PATCH : -1;
    for (patch *known = found->patches; known < found->patches + found->count; known++) {
        float cosine = vec_dot(known->normal, met->hit.normal);
        if (cosine >= likeness) {
            likeness = cosine;
            area = known;
        }
    }
    if (!area && found->count < MANIFOLD_MAX_PATCHES)
        start_patch(&found->patches[found->count++], met->hit);
    for (int tilt = 0; area && tilt < MANIFOLD_PER_PATCH; tilt++)
        if (tilted_gap(area, tilt, &met->hit) < tilted_gap(area, tilt, &area->lowest[tilt]))
            area->lowest[tilt] = met->hit;
}

void manifold_find(manifold *found, const query_set *near, object_slot slot, float margin) {
    patch_list touching;
    touching.count = 0;
    touching.crossed = false;
    cargo_contacts(near, slot, object_at(near->all, slot)->pose, margin, add_hit, &touching);

    found->count = 0;
    found->crossed = touching.crossed;
    for (int index = 0; !touching.crossed && index < touching.count; index++) {
        const mesh_hit *lowest = touching.patches[index].lowest;
        for (int i = 0; i < MANIFOLD_PER_PATCH; i++) {
            int same = 0;
            while (vec_distance(lowest[same].point, lowest[i].point) > FINE_SKIN)
                same++;
            if (same == i)
                found->items[found->count++] = lowest[i];
        }
    }
}
