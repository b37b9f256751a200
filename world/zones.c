#include "world/zones.h"

#include <stdlib.h>

#include "scene/bake/models.h"

#define LEAVING_MARGIN 0.03F

bool zones_open(zone_set *set, const scene *scene) {
    const scene_description *description = &scene->description;
    set->count = (uint32_t)description->zone_count;
    set->boxes = calloc(set->count + 1, sizeof(zone_box));
    for (uint32_t i = 0; set->boxes && i < set->count; i++) {
        const source_zone *zone = &description->zones[i];
        vec3 size = {(float)zone->size[0], (float)zone->size[1], (float)zone->size[2]};
        pose local = models_pose_in(description, scene->baked, zone->parent.id, zone->position,
                                    zone->rotation);
        set->boxes[i] = (zone_box){.frame = local,
                                   .half = vec_scale(size, 0.5F),
                                   .parent = (object_slot)zone->parent.id,
                                   .local = local};
    }
    return set->boxes;
}

void zones_close(zone_set *set) {
    free(set->boxes);
}

void zones_follow(zone_set *set, const collision_world *collision) {
    for (zone_box *box = set->boxes; box < set->boxes + set->count; box++) {
        if (!box->parent)
            continue;
        const object_state *parent = object_at(collision, box->parent);
        pose frame = pose_compose(parent->pose, box->local);
        set->moved |= box->gone != !parent->id || !pose_equal(frame, box->frame);
        box->frame = frame;
        box->gone = !parent->id;
    }
}

// By the separating axes of a box and a line: the box's own, and their products with the line.
static bool meets(const zone_box *box, vec3 a, vec3 b, float margin) {
    vec3 half = vec_add(box->half, (vec3){margin, margin, margin});
    vec3 middle = pose_unapply(box->frame, vec_lerp(a, b, 0.5F));
    vec3 along = quat_rotate(quat_inverse(box->frame.rotation), vec_scale(vec_sub(b, a), 0.5F));
    vec3 span = {abs_f(along.x), abs_f(along.y), abs_f(along.z)};
    vec3 off = vec_cross(middle, along);
    return abs_f(middle.x) <= half.x + span.x && abs_f(middle.y) <= half.y + span.y &&
           abs_f(middle.z) <= half.z + span.z &&
           abs_f(off.x) <= half.y * span.z + half.z * span.y &&
           abs_f(off.y) <= half.x * span.z + half.z * span.x &&
           abs_f(off.z) <= half.x * span.y + half.y * span.x;
}

zone_marks zones_meeting(const zone_set *set, vec3 a, vec3 b, const zone_marks *before) {
    zone_marks found = {0};
    for (uint32_t i = 0; i < set->count; i++)
        if (!set->boxes[i].gone &&
            meets(&set->boxes[i], a, b, zone_marked(before, i + 1) ? LEAVING_MARGIN : 0))
            found.words[i / 64] |= UINT64_C(1) << i % 64;
    return found;
}
