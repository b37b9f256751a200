#include "scene/manifold.h"

#include "collision/cargo.h"
#include "collision/tolerance.h"

#define SAME_PATCH 0.9F // The cosine between normals.
#define TIP_ANGLE 0.05F // The tilt, in radians, under which the outer contacts are chosen.

typedef struct {
    uint32_t object;
    vec3 origin, normal;
    vec3 tilts[MANIFOLD_PER_PATCH];
    bearing lowest[MANIFOLD_PER_PATCH];
} patch;

typedef struct {
    surroundings all;
    vec3 centre;
    patch patches[MANIFOLD_MAX_PATCHES];
    int count;
} patch_list;

static void start_patch(patch *added, bearing first) {
    static const float WAYS[MANIFOLD_PER_PATCH][2] = {{0, 0},        {1, 0},        {-1, 0},
                                                      {0, 1},        {0, -1},       {0.7F, 0.7F},
                                                      {0.7F, -0.7F}, {-0.7F, 0.7F}, {-0.7F, -0.7F}};
    *added = (patch){
        .object = first.met.object, .origin = first.met.hit.point, .normal = first.met.hit.normal};
    quat upright = quat_between((vec3){0, 1, 0}, added->normal);
    for (int i = 0; i < MANIFOLD_PER_PATCH; i++) {
        added->tilts[i] =
            quat_rotate(upright, (vec3){WAYS[i][0] * TIP_ANGLE, 0, WAYS[i][1] * TIP_ANGLE});
        added->lowest[i] = first;
    }
}

static float tilted_gap(const patch *area, int tilt, const bearing *touch) {
    return touch->gap + vec_dot(area->tilts[tilt], vec_sub(touch->met.hit.point, area->origin));
}

static void add_bearing(capsule part, const contact *met, void *context) {
    patch_list *found = context;
    bearing added = {*met, met->hit.distance - part.radius - FINE_SKIN};
    if (met->hit.distance == 0) { // A crossing has no side; the higher object counts as on top.
        if (!met->object || object_at(found->all, met->object)->centre.y < found->centre.y)
            return;
        added.met.hit.normal = (vec3){0, -1, 0};
    }
    patch *area = NULL;
    float likeness = found->count < MANIFOLD_MAX_PATCHES ? SAME_PATCH : -1;
    for (patch *known = found->patches; known < found->patches + found->count; known++) {
        float cosine = vec_dot(known->normal, met->hit.normal);
        if (known->object == met->object && cosine >= likeness) {
            likeness = cosine;
            area = known;
        }
    }
    if (!area && found->count < MANIFOLD_MAX_PATCHES)
        start_patch(&found->patches[found->count++], added);
    for (int tilt = 0; area && tilt < MANIFOLD_PER_PATCH; tilt++)
        if (tilted_gap(area, tilt, &added) < tilted_gap(area, tilt, &area->lowest[tilt]))
            area->lowest[tilt] = added;
}

void manifold_find(manifold *found, surroundings all, uint32_t object, float margin,
                   grid_cache *cache) {
    const object_state *state = object_at(all, object);
    vicinity near;
    vicinity_gather(&near, all, state->centre, state->radius + 2 * margin, cache);
    vicinity_remove(&near, object);
    patch_list touching;
    touching.all = all;
    touching.centre = state->centre;
    touching.count = 0;
    cargo_contacts(&near, object, state->pose, margin, add_bearing, &touching);

    found->count = 0;
    for (const patch *area = touching.patches; area < touching.patches + touching.count; area++) {
        for (int i = 0; i < MANIFOLD_PER_PATCH; i++) {
            int same = 0;
            while (vec_distance(area->lowest[same].met.hit.point, area->lowest[i].met.hit.point) >
                   FINE_SKIN)
                same++;
            if (same == i)
                found->items[found->count++] = area->lowest[i];
        }
    }
}
