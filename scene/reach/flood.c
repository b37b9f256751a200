#include "scene/reach/flood.h"

#include <stdlib.h>

#include "collision/walk/body.h"
#include "scene/progress.h"

enum { SIDES = 4, DIRECTIONS = 8, MOST_PUSHES = 3, MOST_FALL_STEPS = 1000 };

#define FALL_STEP 0.05F   // Seconds.
#define NEAR_ENOUGH 0.01F // To a target, or to a height.
#define EVERY_DIRECTION 0xFFU

// In columns and rows. The diagonal at SIDES + i lies between the sides i and i + 1.
static const int COMPASS[DIRECTIONS][2] = {{1, 0}, {0, 1},  {-1, 0},  {0, -1},
                                           {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};

// One of the ways into a place.
typedef struct {
    uint32_t from;
    uint32_t next; // Ways are numbered from 1.
} way;

// What the flood knows about a place.
typedef struct {
    uint32_t first_way;
    uint8_t blocked; // Bit d: an upright body did not get through in direction d.
    bool returns;
} note;

typedef struct {
    atlas *chart;
    body_space space;
    access_kind stance;
    list notes, ways;
} flood;

static note *note_of(const flood *search, uint32_t id) {
    return (note *)search->notes.items + id - 1;
}

static float stance_height(const flood *search) {
    return max_f(search->stance == ACCESS_UPRIGHT ? ATLAS_UPRIGHT_HEIGHT : ATLAS_CROUCHING_HEIGHT,
                 body_min_height(&search->space.baked->walk));
}

// Puts a body back where one at least as tall has stood. It is not grown again by a sweep, which a
// wall that it just touches could stop.
static body stand(const flood *search, vec3 feet) {
    body walker;
    body_place(&walker, &search->space, feet);
    walker.height = stance_height(search);
    walker.grounded = true;
    return walker;
}

// Returns false if the body falls out of the world.
static bool land(const flood *search, body *walker) {
    float bottom = search->space.baked->lowest - 1;
    for (int i = 0; i < MOST_FALL_STEPS && !walker->grounded && walker->feet.y > bottom; i++)
        body_fall(walker, &search->space, FALL_STEP);
    return walker->grounded;
}

// Keeps pushing, as a user would, while that brings the body nearer. Returns whether it got there.
static bool push_toward(const flood *search, body *walker, vec3 target) {
    vec3 rest = vec_level(vec_sub(target, walker->feet));
    for (int i = 0; i < MOST_PUSHES; i++) {
        float before = vec_length(rest);
        body_walk(walker, &search->space, rest);
        rest = vec_level(vec_sub(target, walker->feet));
        if (vec_length(rest) < NEAR_ENOUGH)
            return true;
        if (vec_length(rest) > before - NEAR_ENOUGH)
            break;
    }
    return false;
}

// The place under these feet, which is added if it is new. Returns 0 if it cannot be.
static uint32_t arrive(flood *search, vec3 feet) {
    atlas *chart = search->chart;
    uint32_t id = atlas_find(chart, feet);
    if (id)
        return id;
    id = atlas_add(chart, feet, search->stance);
    if (id && !list_add(&search->notes, 1))
        chart->failed = true;
    return chart->failed ? 0 : id;
}

static void record_way(flood *search, uint32_t from, uint32_t to) {
    way *added = list_add(&search->ways, 1);
    if (!added) {
        search->chart->failed = true;
        return;
    }
    *added = (way){from, note_of(search, to)->first_way};
    note_of(search, to)->first_way = (uint32_t)search->ways.count;
}

// Walks a copy of the body from `cell`, which is part of the place `from`, toward the middle of the
// next. Wherever it ends up is reached. Returns that place if it is the one aimed at, or else 0.
static uint32_t try_direction(flood *search, uint32_t from, body walker, square cell,
                              int direction) {
    vec3 heading = {(float)COMPASS[direction][0], 0, (float)COMPASS[direction][1]};
    vec3 target = vec_mad(atlas_middle(search->chart, cell), heading, search->chart->cell_size);
    bool arrived = push_toward(search, &walker, target) && walker.grounded;
    if (!land(search, &walker))
        return 0;
    uint32_t to = arrive(search, walker.feet);
    if (!to)
        note_of(search, from)->returns = true;
    else if (to != from)
        record_way(search, from, to);
    return arrived ? to : 0;
}

// Each of these returns the `directions` in which the body did not get through.
static unsigned leave_cell(flood *search, uint32_t id, unsigned directions) {
    place here = *atlas_place(search->chart, id);
    body walker = stand(search, here.ground.point);
    unsigned blocked = 0;
    for (int d = 0; d < DIRECTIONS; d++) {
        // Where both sides are free, the cells there lead to the one between them.
        bool needed = d < SIDES || (blocked & (1U << d % SIDES | 1U << (d + 1) % SIDES)) ||
                      directions != EVERY_DIRECTION;
        if (needed && (directions >> d & 1) && !try_direction(search, id, walker, here.at, d))
            blocked |= 1U << d;
    }
    return blocked;
}

static bool leave_side(flood *search, uint32_t id, int side) {
    place here = *atlas_place(search->chart, id);
    uint32_t cells = 1U << here.at.order;
    bool along_rows = COMPASS[side][0] != 0;
    uint32_t across = COMPASS[side][0] + COMPASS[side][1] > 0 ? cells - 1 : 0;
    bool free_throughout = true;
    for (uint32_t along = 0; along < cells; along++) {
        square cell = {here.at.column + (along_rows ? across : along),
                       here.at.row + (along_rows ? along : across), 0};
        vec3 feet = atlas_middle(search->chart, cell);
        feet.y = incline_height(here.ground, feet);
        uint32_t to = 0;
        if (body_find_ground(search->space.baked, &feet, 2 * open_roughness(search->space.baked)))
            to = try_direction(search, id, stand(search, feet), cell, side);
        free_throughout &= to != 0;
        // One way into a neighbouring square of open ground is enough.
        if (to && to != id)
            along |= (1U << atlas_place(search->chart, to)->at.order) - 1;
    }
    return free_throughout;
}

static unsigned leave_open_ground(flood *search, uint32_t id, unsigned directions) {
    unsigned blocked = 0;
    for (int side = 0; side < SIDES; side++)
        if ((directions >> side & 1) && !leave_side(search, id, side))
            blocked |= 1U << side;
    return blocked;
}

static void start_at(flood *search, const spawn_point *spawns, size_t count) {
    for (size_t i = 0; i < count; i++) {
        body walker;
        body_place(&walker, &search->space, spawns[i].feet);
        body_resize(&walker, &search->space, stance_height(search));
        bool fits = walker.height >= stance_height(search) - NEAR_ENOUGH;
        if ((!fits && search->stance == ACCESS_UPRIGHT) || !land(search, &walker))
            continue;
        uint32_t id = arrive(search, walker.feet);
        if (id)
            note_of(search, id)->returns = true;
    }
}

// The atlas's list of places is the queue. A crouching body tries only what stopped an upright one.
static void spread(flood *search, const spawn_point *spawns, size_t count, access_kind stance) {
    atlas *chart = search->chart;
    size_t known = chart->places.count;
    search->stance = stance;
    start_at(search, spawns, count);
    for (uint32_t id = 1; id <= chart->places.count && !chart->failed; id++) {
        unsigned directions = id <= known ? note_of(search, id)->blocked : EVERY_DIRECTION;
        if (!directions)
            continue;
        unsigned blocked = atlas_place(chart, id)->at.order
                               ? leave_open_ground(search, id, directions)
                               : leave_cell(search, id, directions);
        note_of(search, id)->blocked = (uint8_t)blocked;
        // How far an upright body gets is known only afterwards, so the limit stands for it.
        if (stance == ACCESS_UPRIGHT)
            progress_report("walking upright", id, chart->limit);
        else
            progress_report("walking crouched", id, chart->places.count);
    }
}

// Follows the ways backward from the spawns. What that does not come to has no way back.
static void mark_one_way(flood *search) {
    size_t places = search->chart->places.count;
    uint32_t *pending = calloc(places + 1, sizeof *pending);
    if (!pending) {
        search->chart->failed = true;
        return;
    }
    size_t count = 0;
    for (uint32_t id = 1; id <= places; id++)
        if (note_of(search, id)->returns)
            pending[count++] = id;
    const way *ways = search->ways.items;
    while (count > 0) {
        for (uint32_t w = note_of(search, pending[--count])->first_way; w; w = ways[w - 1].next) {
            note *from = note_of(search, ways[w - 1].from);
            if (!from->returns)
                pending[count++] = ways[w - 1].from;
            from->returns = true;
        }
    }
    for (uint32_t id = 1; id <= places; id++)
        if (!note_of(search, id)->returns)
            atlas_place(search->chart, id)->access = ACCESS_ONE_WAY;
    free(pending);
}

void flood_from(atlas *chart, const spawn_point *spawns, size_t count) {
    nearby_cache cache = {0};
    flood search = {.chart = chart,
                    .space = {.baked = chart->baked, .cache = &cache},
                    .notes = LIST_OF(note),
                    .ways = LIST_OF(way)};
    spread(&search, spawns, count, ACCESS_UPRIGHT);
    spread(&search, spawns, count, ACCESS_CROUCHING);
    // Open ground that was found later may have covered a spawn's first place.
    start_at(&search, spawns, count);
    if (!chart->failed)
        mark_one_way(&search);
    list_free(&search.notes);
    list_free(&search.ways);
}
