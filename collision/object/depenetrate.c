#include "collision/object/depenetrate.h"

#define FIRST_SHIFT (OBJECT_MESH_ERROR + FINE_SKIN)
#define SHIFT_GROWTH 1.4F

// Up to here an object is raised before anything else is tried, even if its middle then passes a
// surface: a coin may be sunk by more than half.
#define SURE_RISE 0.006F

// From among other objects one is shifted further than this only upward: sideways, it would seem to
// jump.
#define MOST_SIDESTEP 0.006F

// A rider may be taken in the very step in which its carrier has moved into it.
#define MOST_OVERTAKING 0.08F

// In the order tried. A box in the corner of a shelf has to leave two or three surfaces at once.
static const vec3 WAYS[] = {{0, 1, 0},   {1, 0, 0},   {-1, 0, 0},  {0, 0, 1},   {0, 0, -1},
                            {0, -1, 0},  {1, 1, 0},   {-1, 1, 0},  {0, 1, 1},   {0, 1, -1},
                            {1, 1, 1},   {-1, 1, 1},  {1, 1, -1},  {-1, 1, -1}, {1, -1, 0},
                            {-1, -1, 0}, {0, -1, 1},  {0, -1, -1}, {1, -1, 1},  {-1, -1, 1},
                            {1, -1, -1}, {-1, -1, -1}};
enum { WAY_COUNT = sizeof WAYS / sizeof *WAYS, WAYS_ASIDE = 5 };

// Beyond a surface an object cuts nothing either, but it must not be put there.
static bool middle_can_shift(const query_set *near, object_slot slot, pose at, vec3 shift) {
    vec3 middle = object_centre_at(&near->collision, slot, at);
    vec3 end = vec_add(middle, shift);
    contact met;
    return !query_set_sweep(near, (capsule){middle, middle, OBJECT_MESH_ERROR}, end, end, &met);
}

// Nor is it clear of a coin on top of it by swallowing that.
static bool swallows(const query_set *near, object_slot slot, pose at, vec3 shift) {
    mesh_bvh mesh = object_bvh(&near->collision, slot);
    for (uint32_t i = 0; i < near->count; i++) {
        vec3 theirs = object_at(&near->collision, near->slots[i])->centre;
        capsule path = {pose_unapply(at, theirs), pose_unapply(pose_shifted(at, shift), theirs), 0};
        if (vec_dot(vec_sub(theirs, object_centre_at(&near->collision, slot, at)), shift) > 0 &&
            bvh_overlaps(&mesh, path))
            return true;
    }
    return false;
}

typedef struct {
    const query_set *near;
    object_slot slot;
    pose at;
    depenetration rule;
} shift_search;

// Only what is ahead makes way: what it is to leave behind must not be asked to.
static bool makes_way(const shift_search *search, object_slot other, vec3 shift) {
    const collision_world *collision = &search->near->collision;
    if (shift.y < 0 || !search->rule.yields || !search->rule.yields(other, search->rule.context))
        return false;
    vec3 toward = vec_sub(object_at(collision, other)->centre,
                          object_centre_at(collision, search->slot, search->at));
    return vec_dot(toward, shift) > FINE_SKIN * vec_length(shift) ||
           !object_cuts_object(collision, search->slot, search->at, other);
}

static bool frees(const shift_search *search, vec3 shift, bool sure) {
    const query_set *near = search->near;
    query_set firm;
    query_set_start(&firm, &near->collision, near->statics);
    for (uint32_t i = 0; i < near->count; i++)
        if (!makes_way(search, near->slots[i], shift))
            query_set_add(&firm, near->slots[i]);
    return !object_cuts(&firm, search->slot, pose_shifted(search->at, shift)) &&
           (sure || middle_can_shift(&firm, search->slot, search->at, shift)) &&
           !swallows(&firm, search->slot, search->at, shift);
}

static bool find_shift(const shift_search *search, float most_aside, vec3 *shift) {
    *shift = (vec3){0, FIRST_SHIFT, 0};
    for (; shift->y < SURE_RISE; shift->y *= SHIFT_GROWTH)
        if (frees(search, *shift, true))
            return true;
    // Something has been put on it, a skin away, since it was authored flush.
    shift->y = FIRST_SHIFT / 2;
    if (frees(search, *shift, true))
        return true;
    float distance = FIRST_SHIFT;
    while (distance < search->rule.most) {
        for (int way = distance < SURE_RISE; way < (distance < most_aside ? WAY_COUNT : 1); way++) {
            *shift = vec_scale(WAYS[way], distance);
            if (frees(search, *shift, false))
                return true;
        }
        distance *= SHIFT_GROWTH;
    }
    return false;
}

bool depenetrate_by(const collision_world *collision, object_slot slot, depenetration rule,
                    grid_cache *cache) {
    object_state *object = object_at(collision, slot);
    object->overlap = object_overlap(collision, slot, object->pose, cache);
    if (object->overlap == OVERLAP_NONE)
        return true;
    query_set near;
    object_gather(&near, collision, slot, object->pose, 2 * rule.most, cache);
    shift_search alone = {&near, slot, object->pose, {.most = rule.most}};
    shift_search helped = {&near, slot, object->pose, rule};
    bool in_scene = object->overlap == OVERLAP_SCENE;
    float aside = rule.most > MOST_DEPENETRATION ? rule.most : MOST_SIDESTEP;
    vec3 shift;
    bool found =
        find_shift(&alone, aside, &shift) || (rule.yields && find_shift(&helped, aside, &shift));
    near.count = 0;
    if (found || (in_scene && find_shift(&alone, rule.most, &shift))) {
        object_move(collision, slot, pose_shifted(object->pose, shift));
        object->overlap = object_overlap(collision, slot, object->pose, cache);
    }
    return found;
}

void depenetrate(const collision_world *collision, object_slot slot, grid_cache *cache) {
    float most = object_at(collision, slot)->carrier ? MOST_OVERTAKING : MOST_DEPENETRATION;
    depenetrate_by(collision, slot, (depenetration){.most = most}, cache);
}

bool depenetrate_find_shift(const query_set *near, object_slot slot, pose at, vec3 *shift) {
    *shift = (vec3){0, 0, 0};
    if (!object_cuts(near, slot, at))
        return true;
    float distance = FIRST_SHIFT;
    while (distance < MOST_DEPENETRATION) {
        // Upward last: a support must not be raised around a thin load.
        for (int way = 1; way <= WAY_COUNT; way++) {
            *shift = vec_scale(WAYS[way % WAY_COUNT], distance);
            if (!object_cuts(near, slot, pose_shifted(at, *shift)) &&
                !swallows(near, slot, at, *shift))
                return true;
        }
        distance *= SHIFT_GROWTH;
    }
    return false;
}

static void note_contact(capsule part, const contact *met, void *last) {
    (void)part;
    *(contact *)last = *met;
}

// Any more than the least shift would be space to sink by, and the next sweep would find more.
static vec3 tightened(const query_set *one, object_slot slot, pose at, vec3 clear) {
    vec3 cutting = {0, 0, 0};
    while (vec_distance(cutting, clear) > OBJECT_MESH_ERROR / 4) {
        vec3 middle = vec_lerp(cutting, clear, 0.5F);
        *(object_cuts(one, slot, pose_shifted(at, middle)) ? &cutting : &clear) = middle;
    }
    return clear;
}

static bool sweep_from_clear(const query_set *one, object_slot slot, pose from, pose to,
                             contact *met) {
    vec3 shift;
    if (depenetrate_find_shift(one, slot, from, &shift)) {
        shift = tightened(one, slot, from, shift);
        return object_sweep(one, slot, pose_shifted(from, shift), pose_shifted(to, shift),
                            note_contact, met);
    }
    if (one->count == 0)
        *met = (contact){.object = 0};
    return one->count == 0;
}

bool depenetrate_sweep(const query_set *near, object_slot slot, pose from, pose to, contact *met) {
    object_state *object = object_at(&near->collision, slot);
    overlap known = object->overlap;
    object->overlap = OVERLAP_NONE; // Or only its middle might be swept.
    bool stopped;
    if (object_cuts(near, slot, from)) {
        query_set one;
        query_set_start(&one, &near->collision, near->statics);
        stopped = sweep_from_clear(&one, slot, from, to, met);
        for (uint32_t i = 0; !stopped && i < near->count; i++) {
            query_set_of_object(&one, &near->collision, near->slots[i]);
            stopped = sweep_from_clear(&one, slot, from, to, met);
        }
    } else {
        stopped = object_sweep(near, slot, from, to, note_contact, met);
    }
    object->overlap = known;
    return stopped;
}

// A mesh need not enclose a volume, so a point is inside one that hides it along all three axes.
static bool shuts_in(const collision_world *collision, object_slot slot, pose at, vec3 point) {
    static const vec3 AXES[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    mesh_bvh mesh = object_bvh(collision, slot);
    float span = 2 * object_at(collision, slot)->radius;
    mesh_hit hits[2];
    for (int axis = 0; axis < 3; axis++)
        if (bvh_line(&mesh, pose_unapply(at, point), AXES[axis], span, span, hits) != 3)
            return false;
    return true;
}

bool depenetrate_is_crowded(const collision_world *collision, object_slot slot, pose at,
                            object_slot other) {
    const object_state *theirs = object_at(collision, other);
    return object_cuts_object(collision, slot, at, other) ||
           shuts_in(collision, slot, at, theirs->centre) ||
           shuts_in(collision, other, theirs->pose, object_centre_at(collision, slot, at));
}

static bool has_space(const collision_world *collision, object_slot slot, pose at,
                      grid_cache *cache) {
    query_set near;
    object_gather(&near, collision, slot, at, FINE_SKIN, cache);
    for (uint32_t i = 0; i < near.count; i++)
        if (depenetrate_is_crowded(collision, slot, at, near.slots[i]))
            return false;
    return !object_contacts(&near, slot, at, FINE_SKIN, NULL, NULL);
}

bool depenetrate_step_aside(const collision_world *collision, object_slot slot, float most,
                            grid_cache *cache) {
    const object_state *object = object_at(collision, slot);
    mesh_bvh walls = baked_statics(collision->baked, FILTER_FINE);
    for (int way = 0; way < WAYS_ASIDE; way++) {
        float distance = FIRST_SHIFT;
        while (distance < most) {
            distance *= SHIFT_GROWTH;
            // A little up as well, off what it was authored to stand on.
            vec3 shift = vec_raise(vec_scale(WAYS[way], distance), 2 * FIRST_SHIFT);
            if (bvh_overlaps(&walls, (capsule){object->centre, vec_add(object->centre, shift), 0}))
                break;
            if (has_space(collision, slot, pose_shifted(object->pose, shift), cache)) {
                object_move(collision, slot, pose_shifted(object->pose, shift));
                return true;
            }
        }
    }
    return false;
}
