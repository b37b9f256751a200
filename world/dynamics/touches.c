#include "world/dynamics/touches.h"

#include <string.h>

#include "world/dynamics/travel.h"

// Within this much motion, contacts are as good as new ones.
#define KEPT_TRAVEL 0.0004F

// A front only ever gets finer. So it starts again once the smaller part has moved by this share of
// its radius.
#define FRONT_TRAVEL 0.5F

#define TOUCHING_GAP (CONTACT_REACH - RESTING_GAP)
#define MOST_AHEAD 0.008F // The greatest reach in a crowd.

#define SAME_CONTACT 0.0015F // One that is found this near to an old one replaces it.
#define SLIPPED 0.0005F      // An old one whose points have slid this far apart is no more.

enum { MOST_KEPT = 4 };

typedef struct {
    vec3 points[2]; // On each of the two parts, in its own frame.
    vec3 normal;    // Toward the first, in the frame of the second.
    vec3 force;

    // In this step, and in scene space.
    vec3 placed[2], placed_normal;
    float gap;
} pair_contact;

typedef struct {
    object_slot parts[2]; // The second is the larger, or (0) the static scene.
    object_slot slots[2]; // Their bodies.
    uint32_t next[2];     // For each body, its next pair, from 1.
    pose searched;        // The first in the frame of the second, when the contacts were found.
    float nearest;        // They were then at least this far apart.
    float clearance;      // The same in this step...
    uint32_t moves;       // ...unless one has since been shifted out of something.
    float reach;          // Of the search.
    float front_travel;
    front front;
    uint32_t first, count;
    bool crossed, touching, fresh, stale;
} pair;

typedef struct {
    uint32_t key, number;
} index_entry;

_Static_assert(QUERY_SET_MAX_OBJECTS < 1 << 16, "two slots make a key");

static bool reserve_table(touch_table *table, uint32_t objects) {
    table->pairs.size = sizeof(pair);
    table->contacts.size = sizeof(pair_contact);
    table->fronts.size = sizeof(piece_pair);
    bool fits = list_lengthen(&table->first_list, objects + 1, sizeof *table->first);
    table->first = table->first_list.items;
    return fits;
}

bool touches_reserve(touch_set *set, uint32_t objects) {
    return list_lengthen(&set->motions, objects + 1, sizeof(touch_motion)) &&
           reserve_table(&set->now, objects) && reserve_table(&set->before, objects);
}

void touches_forget(touch_set *set) {
    touches_begin(set);
    touches_begin(set);
}

static void close_table(touch_table *table) {
    list_free(&table->pairs);
    list_free(&table->contacts);
    list_free(&table->fronts);
    list_free(&table->first_list);
    list_free(&table->index);
}

void touches_close(touch_set *set) {
    close_table(&set->now);
    close_table(&set->before);
    list_free(&set->motions);
}

static pair *pair_at(const touch_table *table, uint32_t number) {
    return (pair *)table->pairs.items + number - 1;
}

static pair_contact *contact_at(const touch_table *table, uint32_t index) {
    return (pair_contact *)table->contacts.items + index;
}

static const piece_pair *front_of(const touch_table *table, const pair *both) {
    return both->front.count ? (piece_pair *)table->fronts.items + both->front.first : NULL;
}

void touches_begin(touch_set *set) {
    touch_table spare = set->before;
    for (uint32_t number = 1; number <= spare.pairs.count; number++)
        spare.first[pair_at(&spare, number)->slots[0]] =
            spare.first[pair_at(&spare, number)->slots[1]] = 0;
    spare.pairs.count = spare.contacts.count = spare.fronts.count = 0;
    if (spare.index.count)
        memset(spare.index.items, 0, spare.index.count * sizeof(index_entry));
    set->before = set->now;
    set->now = spare;
}

// The entry that the two parts have, in either order, or the empty one that they would get.
static index_entry *entry_for(const touch_table *table, object_slot a, object_slot b) {
    uint32_t key = a < b ? a << 16 | b : b << 16 | a;
    index_entry *entries = table->index.items;
    size_t last = table->index.count - 1;
    size_t at = (key * 0x9E3779B97F4A7C15ULL >> 40) & last;
    while (entries[at].number && entries[at].key != key)
        at = (at + 1) & last;
    entries[at].key = key;
    return &entries[at];
}

static pair *find_pair(const touch_table *table, object_slot a, object_slot b) {
    uint32_t number = table->index.count ? entry_for(table, a, b)->number : 0;
    return number ? pair_at(table, number) : NULL;
}

// Returns NULL when out of memory.
static pair *new_pair(touch_table *table, const object_slot parts[2]) {
    if (2 * table->pairs.count >= table->index.count) {
        size_t count = table->index.count ? 2 * table->index.count : 16;
        if (!list_lengthen(&table->index, count, sizeof(index_entry)))
            return NULL;
        memset(table->index.items, 0, count * sizeof(index_entry));
        for (uint32_t number = 1; number <= table->pairs.count; number++)
            entry_for(table, pair_at(table, number)->parts[0], pair_at(table, number)->parts[1])
                ->number = number;
    }
    if (!list_push(&table->pairs, &(pair){.parts = {parts[0], parts[1]}}))
        return NULL;
    entry_for(table, parts[0], parts[1])->number = (uint32_t)table->pairs.count;
    return pair_at(table, (uint32_t)table->pairs.count);
}

static bool goes_first(const collision_world *collision, object_slot part, object_slot other) {
    if (!other)
        return true;
    float own = object_at(collision, part)->radius;
    float theirs = object_at(collision, other)->radius;
    return own < theirs || (own == theirs && part < other);
}

static mesh_pair meshes_of(const touch_set *set, const object_slot parts[2]) {
    const collision_world *collision = &set->collision;
    const object_state *first = object_at(collision, parts[0]);
    const object_shape *shape = object_shape_of(collision, parts[0]);
    return (mesh_pair){
        set->trees,
        {object_bvh(collision, parts[0]),
         parts[1] ? object_bvh(collision, parts[1]) : baked_statics(collision->baked, FILTER_FINE)},
        {hull_trees_node(set->trees, first->shape),
         parts[1] ? hull_trees_node(set->trees, object_at(collision, parts[1])->shape) : NULL},
        shape,
        CONTACT_REACH,
        2 * rounding_at(first->centre)};
}

static pair_contact *add_contacts(touch_table *table, pair *owner, uint32_t count) {
    owner->first = (uint32_t)table->contacts.count;
    pair_contact *added = count > 0 ? list_add(&table->contacts, count) : NULL;
    owner->count = added ? count : 0;
    return added;
}

static void keep_pair(touch_set *set, pair *added, const pair *old) {
    added->searched = old->searched;
    added->nearest = old->nearest;
    added->reach = old->reach;
    added->front_travel = old->front_travel;
    list *fronts = &set->now.fronts;
    if (old->front.count && list_reserve(&fronts->items, &fronts->capacity,
                                         fronts->count + old->front.count, fronts->size)) {
        added->front = (front){(uint32_t)fronts->count, old->front.count};
        memcpy((piece_pair *)fronts->items + fronts->count, front_of(&set->before, old),
               old->front.count * fronts->size);
        fronts->count += old->front.count;
    }
    pair_contact *kept = add_contacts(&set->now, added, old->count);
    if (kept)
        memcpy(kept, contact_at(&set->before, old->first), old->count * sizeof *kept);
}

// Whether an old contact's points are still opposite each other.
static bool still_holds(const pair *both, const pair_contact *old) {
    vec3 apart = vec_sub(pose_apply(both->searched, old->points[0]), old->points[1]);
    float distance = vec_dot(apart, old->normal);
    return distance > both->nearest - SLIPPED / 5 && distance < CONTACT_REACH &&
           vec_length2(apart) - distance * distance < SLIPPED * SLIPPED;
}

// A search finds only a few of the points of an area of contact. One that bore a load is kept
// beside them, or the two would rock from one choice to the next.
static void take_over_forces(touch_set *set, pair *added, const pair *old) {
    uint32_t found = added->count;
    for (uint32_t i = 0; i < old->count; i++) {
        const pair_contact *before = contact_at(&set->before, old->first + i);
        pair_contact *heir = NULL;
        float least = 1e30F;
        for (uint32_t k = 0; k < found && vec_length2(before->force) > 0; k++) {
            pair_contact *now = contact_at(&set->now, added->first + k);
            float square = min_f(vec_length2(vec_sub(now->points[0], before->points[0])),
                                 vec_length2(vec_sub(now->points[1], before->points[1])));
            if (square < least && vec_dot(now->normal, before->normal) > 0.8F) {
                least = square;
                heir = now;
            }
        }
        if (!heir)
            continue;
        if (least > SAME_CONTACT * SAME_CONTACT && added->count < found + MOST_KEPT &&
            still_holds(added, before))
            added->count += list_push(&set->now.contacts, before);
        else
            heir->force = vec_add(heir->force, before->force);
    }
}

static bool is_tangled(const collision_world *collision, const pair *both) {
    return both->slots[1] && (object_at(collision, both->slots[0])->overlap != OVERLAP_NONE ||
                              object_at(collision, both->slots[1])->overlap != OVERLAP_NONE);
}

static void search_pair(touch_set *set, pair *added, const pair *old, float moved) {
    mesh_pair meshes = meshes_of(set, added->parts);
    meshes.reach = added->reach;
    bool goes_on = old && old->front_travel + moved < FRONT_TRAVEL * meshes.shape->radius;
    manifold found;
    added->front = manifold_find(&found, &meshes, added->searched,
                                 goes_on ? front_of(&set->before, old) : NULL,
                                 goes_on ? old->front.count : 0, moved, &set->now.fronts);
    added->front_travel = goes_on ? old->front_travel + moved : 0;
    added->nearest = found.nearest;
    added->crossed = found.crossed ||
                     (is_tangled(&set->collision, added) && found.nearest < OBJECT_MESH_ERROR / 2);
    pair_contact *kept = add_contacts(&set->now, added, added->crossed ? 0 : (uint32_t)found.count);
    for (uint32_t i = 0; i < added->count; i++) {
        manifold_point met = found.points[i];
        kept[i].points[0] =
            pose_unapply(added->searched, vec_mad(met.point, met.normal, met.distance));
        kept[i].points[1] = met.point;
        kept[i].normal = met.normal;
    }
    if (old)
        take_over_forces(set, added, old);
}

static uint32_t moves_of(const collision_world *collision, const pair *both) {
    return object_at(collision, both->parts[0])->moves +
           (both->parts[1] ? object_at(collision, both->parts[1])->moves : 0);
}

static bool is_current(const touch_set *set, const pair *both) {
    return both->moves == moves_of(&set->collision, both);
}

static void place_contacts(const touch_set *set, pair *both, const pose frames[2]) {
    for (uint32_t i = 0; i < both->count; i++) {
        pair_contact *kept = contact_at(&set->now, both->first + i);
        for (int side = 0; side < 2; side++)
            kept->placed[side] = pose_apply(frames[side], kept->points[side]);
        kept->placed_normal = quat_rotate(frames[1].rotation, kept->normal);
        kept->gap =
            vec_dot(vec_sub(kept->placed[0], kept->placed[1]), kept->placed_normal) - RESTING_GAP;
        both->touching |= kept->gap < TOUCHING_GAP;
    }
}

static float reach_between(const touch_set *set, object_slot slot, object_slot other) {
    const touch_motion *own = touches_motion_of(set, slot);
    const touch_motion *theirs = touches_motion_of(set, other);
    if (!own->crowded && !theirs->crowded)
        return CONTACT_REACH;
    float travel = vec_distance(own->shift, theirs->shift) + own->swing + theirs->swing;
    return clamp_f(travel + RESTING_GAP, CONTACT_REACH, MOST_AHEAD);
}

// `part` is one of `slot`. Returns false if the two cut each other.
static bool add_pair(touch_set *set, object_slot slot, object_slot part, object_slot other) {
    const collision_world *collision = &set->collision;
    pair *done = find_pair(&set->now, part, other);
    if (done && !is_current(set, done))
        place_contacts(set, done,
                       (pose[]){object_frame(collision, done->parts[0]),
                                object_frame(collision, done->parts[1])});
    if (done)
        return !done->crossed;
    bool first = goes_first(collision, part, other);
    const object_slot parts[2] = {first ? part : other, first ? other : part};
    pair *added = new_pair(&set->now, parts);
    if (!added)
        return true;
    const pair *old = find_pair(&set->before, part, other);
    const pose frames[2] = {object_frame(collision, parts[0]), object_frame(collision, parts[1])};
    added->slots[!first] = slot;
    added->slots[first] = assembly_body(collision, other);
    added->searched = pose_relative(frames[1], frames[0]);
    added->reach = reach_between(set, added->slots[0], added->slots[1]);
    added->fresh = !old || !old->touching;
    float moved =
        old ? shape_travel(object_shape_of(collision, parts[0]), old->searched, added->searched)
            : 0;
    bool kept = old && !old->crossed && !old->stale &&
                ((moved < KEPT_TRAVEL && added->reach < old->reach + CONTACT_MARGIN) ||
                 (old->count == 0 && old->nearest - moved > added->reach));
    if (kept)
        keep_pair(set, added, old);
    else
        search_pair(set, added, old, moved);
    added->clearance = added->nearest - (kept ? moved : 0);
    added->moves = moves_of(collision, added);
    place_contacts(set, added, frames);
    for (int side = 0; side < 2 && added->count; side++) {
        added->next[side] = set->now.first[added->slots[side]];
        set->now.first[added->slots[side]] = (uint32_t)set->now.pairs.count;
    }
    return !added->crossed;
}

bool touches_find(touch_set *set, object_slot slot) {
    const collision_world *collision = &set->collision;
    float reach = reach_between(set, slot, 0);
    query_set near;
    query_set_start(&near, collision, (mesh_bvh){0});
    query_set_add_around(&near, object_at(collision, slot)->centre,
                         assembly_radius(collision, slot) + reach + CONTACT_MARGIN);
    query_set_remove_parts(&near, slot);
    bool clear = true;
    for (object_slot part = slot; part; part = assembly_next(collision, slot, part)) {
        if (!touches_part_counts(collision, slot, part))
            continue;
        region box = object_at(collision, part)->box;
        box = region_grown(box, reach + 4 * rounding_at(box.low));
        clear &= add_pair(set, slot, part, 0);
        for (uint32_t i = 0; i < near.count; i++)
            if (region_overlaps(box, object_at(collision, near.slots[i])->box))
                clear &= add_pair(set, slot, part, near.slots[i]);
    }
    return clear;
}

bool touches_sweep(touch_set *set, const object_slot parts[2], const pose goals[2], bool may_shift,
                   sweep_result *result) {
    const collision_world *collision = &set->collision;
    int swap = !goes_first(collision, parts[0], parts[1]);
    const object_slot ordered[2] = {parts[swap], parts[!swap]};
    pair *both = find_pair(&set->now, parts[0], parts[1]);
    *result = (sweep_result){0};
    if (both && both->crossed && (!parts[1] || is_current(set, both)))
        return parts[1] != 0;
    known_front known = {0};
    if (both)
        known = (known_front){front_of(&set->now, both), both->front.count, both->searched,
                              both->nearest};
    mesh_pair meshes = meshes_of(set, ordered);
    pair_motion moving = {
        {object_frame(collision, ordered[0]), object_frame(collision, ordered[1])},
        {goals[swap], goals[!swap]},
        {meshes.shape->centre,
         ordered[1] ? object_shape_of(collision, ordered[1])->centre : (vec3){0}}};
    if (piece_sweep(&meshes, &moving, &known, may_shift, result))
        return true;
    result->shift = vec_scale(result->shift, swap ? -1 : 1);
    if (both)
        both->stale = true;
    return false;
}

float touches_clearance(const touch_set *set, object_slot part, object_slot other) {
    const pair *both = find_pair(&set->now, part, other);
    return both && is_current(set, both) ? both->clearance : 0;
}

static bool parts_would_meet(const touch_set *set, object_slot part, object_slot other,
                             pose other_at) {
    const collision_world *collision = &set->collision;
    const object_state *state = object_at(collision, part);
    const object_slot parts[2] = {other, part};
    mesh_pair meshes = meshes_of(set, parts);
    if (!object_is_near(state, pose_apply(other_at, meshes.shape->centre),
                        meshes.shape->radius + 2 * CONTACT_MARGIN))
        return false;
    return manifold_exists(&meshes, pose_relative(state->pose, other_at));
}

bool touches_would_meet(const touch_set *set, object_slot slot, object_slot other, pose other_at) {
    const collision_world *collision = &set->collision;
    for (object_slot part = slot; part; part = assembly_next(collision, slot, part))
        for (object_slot theirs = other; theirs; theirs = assembly_next(collision, other, theirs))
            if (object_at(collision, part)->solid &&
                touches_part_counts(collision, other, theirs) &&
                parts_would_meet(set, part, theirs,
                                 assembly_pose(collision, other, other_at, theirs)))
                return true;
    return false;
}

touch_cursor touches_of(const touch_set *set, object_slot slot) {
    return (touch_cursor){set, slot, set->now.first[slot], 0, false};
}

bool touches_next(touch_cursor *at, touch *found) {
    const touch_table *table = &at->set->now;
    while (at->pair) {
        const pair *both = pair_at(table, at->pair);
        int side = both->slots[1] == at->object;
        while (at->contact < both->count) {
            pair_contact *kept = contact_at(table, both->first + at->contact++);
            if (kept->gap >= TOUCHING_GAP && !at->ahead)
                continue;
            *found = (touch){.other = both->slots[!side],
                             .point = kept->placed[!side],
                             .normal = vec_scale(kept->placed_normal, side ? -1 : 1),
                             .gap = kept->gap,
                             .fresh = both->fresh,
                             .ahead = kept->gap >= TOUCHING_GAP,
                             .force = &kept->force};
            return true;
        }
        at->pair = both->next[side];
        at->contact = 0;
    }
    return false;
}
