#include "world/dynamics/touches.h"

#include <string.h>

#include "collision/object/object_sweep.h"

// Within this much motion, nothing that was beyond the margin can have come to bear.
#define KEPT_TRAVEL 0.001F

// A patch is all contact in about one direction.
enum { MANIFOLD_MAX_PATCHES = 8, MANIFOLD_PER_PATCH = 9 };

typedef struct {
    vec3 points[2]; // On each of the two, in its own frame.
    vec3 normal;    // Toward the first, in the frame of the second.
} pair_contact;

typedef struct {
    object_slot slots[2]; // The second is the larger, or (0) the static scene.
    uint32_t next[2];     // For each, its next pair, from 1.
    pose searched;        // The first in the frame of the second, when the contacts were found.
    uint32_t first, count;
    bool crossed, fresh, stale;
} pair;

static bool reserve_table(touch_table *table, uint32_t objects) {
    table->pairs.size = sizeof(pair);
    table->contacts.size = sizeof(pair_contact);
    bool fits = list_lengthen(&table->first_list, objects + 1, sizeof *table->first);
    table->first = table->first_list.items;
    return fits;
}

bool touches_reserve(touch_set *set, uint32_t objects) {
    return reserve_table(&set->now, objects) && reserve_table(&set->before, objects);
}

void touches_forget(touch_set *set) {
    touches_begin(set);
    touches_begin(set);
}

static void close_table(touch_table *table) {
    list_free(&table->pairs);
    list_free(&table->contacts);
    list_free(&table->first_list);
}

void touches_close(touch_set *set) {
    close_table(&set->now);
    close_table(&set->before);
}

static pair *pair_at(const touch_table *table, uint32_t number) {
    return (pair *)table->pairs.items + number - 1;
}

void touches_reshape(touch_set *set, object_slot slot) {
    for (uint32_t number = set->now.first[slot]; number;) {
        pair *known = pair_at(&set->now, number);
        known->stale = true;
        number = known->next[known->slots[1] == slot];
    }
}

void touches_begin(touch_set *set) {
    touch_table spare = set->before;
    for (uint32_t number = 1; number <= spare.pairs.count; number++)
        spare.first[pair_at(&spare, number)->slots[0]] =
            spare.first[pair_at(&spare, number)->slots[1]] = 0;
    spare.pairs.count = spare.contacts.count = 0;
    set->before = set->now;
    set->now = spare;
}

static const pair *find_pair(const touch_table *table, const object_slot slots[2]) {
    for (uint32_t number = table->first[slots[0]]; number;) {
        const pair *known = pair_at(table, number);
        if (known->slots[0] == slots[0] && known->slots[1] == slots[1])
            return known;
        number = known->next[known->slots[1] == slots[0]];
    }
    return NULL;
}

static pair_contact *add_contacts(touch_table *table, pair *owner, uint32_t count) {
    owner->first = (uint32_t)table->contacts.count;
    pair_contact *added = count > 0 ? list_add(&table->contacts, count) : NULL;
    owner->count = added ? count : 0;
    return added;
}

// The few contacts that stand for all the places where an object touches one other thing.
typedef struct {
    mesh_hit items[MANIFOLD_MAX_PATCHES * MANIFOLD_PER_PATCH]; // On the other thing.
    int count;
    bool crossed; // The two cut each other, and so have no sides and no contacts.
} manifold;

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

// Looks within `margin` at the one thing in `near`, and keeps, of each patch, the nearest contact
// and those that the object would tip onto in each of eight directions.
static void manifold_find(manifold *found, const query_set *near, object_slot slot, float margin) {
    patch_list touching;
    touching.count = 0;
    touching.crossed = false;
    object_contacts(near, slot, object_at(&near->collision, slot)->pose, margin, add_hit,
                    &touching);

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

static void search_pair(touch_set *set, pair *added, mesh_bvh statics) {
    collision_world collision = set->collision;
    query_set one;
    query_set_start(&one, &collision, added->slots[1] ? (mesh_bvh){0} : statics);
    if (added->slots[1] && assembly_is_anchored(&collision, added->slots[1]))
        query_set_add(&one, added->slots[1]);
    else
        query_set_add_parts(&one, added->slots[1]);
    pose own = object_frame(&collision, added->slots[0]);
    pose theirs = object_frame(&collision, added->slots[1]);
    bool tangled =
        added->slots[1] && (object_at(&collision, added->slots[0])->overlap != OVERLAP_NONE ||
                            object_at(&collision, added->slots[1])->overlap != OVERLAP_NONE);
    manifold found;
    found.count = 0;
    found.crossed = tangled && object_cuts(&one, added->slots[0], own);
    if (!found.crossed)
        manifold_find(&found, &one, added->slots[0], CONTACT_MARGIN);
    added->crossed = found.crossed;
    pair_contact *kept = add_contacts(&set->now, added, (uint32_t)found.count);
    for (uint32_t i = 0; i < added->count; i++) {
        mesh_hit hit = found.items[i];
        kept[i] = (pair_contact){{pose_unapply(own, vec_mad(hit.point, hit.normal, hit.distance)),
                                  pose_unapply(theirs, hit.point)},
                                 quat_rotate(quat_inverse(theirs.rotation), hit.normal)};
    }
}

// Returns false if the two cut each other.
static bool add_pair(touch_set *set, object_slot first, object_slot second, mesh_bvh statics) {
    const object_slot slots[2] = {first, second};
    const pair *done = find_pair(&set->now, slots);
    pair *added = done ? NULL : list_add(&set->now.pairs, 1);
    if (!added)
        return !done || !done->crossed;
    const pair *old = find_pair(&set->before, slots);
    *added = (pair){.slots = {first, second},
                    .next = {set->now.first[first], set->now.first[second]},
                    .searched = pose_relative(object_frame(&set->collision, second),
                                              object_frame(&set->collision, first)),
                    .fresh = !old || old->count == 0};
    set->now.first[first] = set->now.first[second] = (uint32_t)set->now.pairs.count;
    if (old && !old->crossed && !old->stale &&
        object_travel(&set->collision, first, old->searched, added->searched) < KEPT_TRAVEL) {
        added->searched = old->searched;
        pair_contact *kept = add_contacts(&set->now, added, old->count);
        if (kept)
            memcpy(kept, (pair_contact *)set->before.contacts.items + old->first,
                   old->count * sizeof *kept);
    } else {
        search_pair(set, added, statics);
    }
    return !added->crossed;
}

bool touches_find(touch_set *set, object_slot slot, grid_cache *cache) {
    const object_state *state = object_at(&set->collision, slot);
    query_set near;
    object_gather(&near, &set->collision, slot, state->pose, 2 * CONTACT_MARGIN, cache);
    bool clear = add_pair(set, slot, 0, near.statics);
    for (uint32_t i = 0; i < near.count; i++) {
        object_slot other = assembly_body(&set->collision, near.slots[i]);
        float radius = object_at(&set->collision, other)->radius;
        // The first of a pair is searched with its parts, which in an anchored one count apart.
        bool smaller = state->radius < radius || (state->radius == radius && slot < other) ||
                       (object_at(&set->collision, other)->first_child &&
                        assembly_is_anchored(&set->collision, other));
        clear &= add_pair(set, smaller ? slot : other, smaller ? other : slot, near.statics);
    }
    return clear;
}

touch_cursor touches_of(const touch_set *set, object_slot slot) {
    return (touch_cursor){set, slot, set->now.first[slot], 0};
}

static touch touch_from(const collision_world *collision, const pair *both,
                        const pair_contact *kept, int side) {
    pose frames[2] = {object_frame(collision, both->slots[0]),
                      object_frame(collision, both->slots[1])};
    vec3 points[2] = {pose_apply(frames[0], kept->points[0]),
                      pose_apply(frames[1], kept->points[1])};
    vec3 normal = quat_rotate(frames[1].rotation, kept->normal);
    return (touch){.other = both->slots[!side],
                   .point = points[!side],
                   .normal = side ? vec_scale(normal, -1) : normal,
                   .own = kept->points[side],
                   .gap = vec_dot(vec_sub(points[0], points[1]), normal) - OBJECT_MESH_ERROR -
                          FINE_SKIN,
                   .fresh = both->fresh};
}

bool touches_next(touch_cursor *at, touch *found) {
    const touch_table *table = &at->set->now;
    while (at->pair) {
        const pair *both = pair_at(table, at->pair);
        int side = both->slots[1] == at->object;
        if (at->contact < both->count) {
            const pair_contact *kept =
                (pair_contact *)table->contacts.items + both->first + at->contact++;
            *found = touch_from(&at->set->collision, both, kept, side);
            return true;
        }
        at->pair = both->next[side];
        at->contact = 0;
    }
    return false;
}
