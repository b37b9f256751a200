#include "scene/manifold.h"

#include "collision/cargo.h"
#include "collision/tolerance.h"

// Contacts are found this far ahead. A faster approach is stopped by the sweep, and is a contact in
// the step after.
#define CONTACT_MARGIN 0.002F
#define SAME_DIRECTION 0.8F

typedef struct {
    manifold *found;
    const object_shape *shape;
    pose at;
} search;

static unsigned third_of(float offset, float half) {
    return (unsigned)(offset > -half / 3) + (unsigned)(offset > half / 3);
}

static void add_bearing(capsule part, const contact *met, void *context) {
    search *job = context;
    vec3 offset = vec_sub(pose_unapply(job->at, met->hit.point), job->shape->centre);
    vec3 half = job->shape->half;
    bearing added = {*met, met->hit.distance - part.radius - FINE_SKIN,
                     third_of(offset.x, half.x) + 3 * third_of(offset.y, half.y) +
                         9 * third_of(offset.z, half.z)};
    if (met->hit.distance == 0) // A crossing has no side to push toward.
        return;
    manifold *found = job->found;
    bearing *rival = NULL;
    for (bearing *kept = found->items; !rival && kept < found->items + found->count; kept++)
        if (kept->zone == added.zone && kept->met.object == met->object &&
            vec_dot(kept->met.hit.normal, met->hit.normal) > SAME_DIRECTION)
            rival = kept;
    if (!rival && found->count < MANIFOLD_MAX_CONTACTS)
        found->items[found->count++] = added;
    else if (rival && added.gap < rival->gap)
        *rival = added;
}

void manifold_find(manifold *found, surroundings all, uint32_t object, grid_cache *cache) {
    const object_state *state = object_at(all, object);
    vicinity near;
    vicinity_gather(&near, all, state->centre, state->radius + 2 * CONTACT_MARGIN, cache);
    vicinity_remove(&near, object);
    found->count = 0;
    search job = {found, baked_shape(all.baked, state->shape), state->pose};
    cargo_contacts(&near, object, state->pose, CONTACT_MARGIN, add_bearing, &job);
}
