#include "scene/reach/flood.h"

#include <stdlib.h>

#include "collision/walk/body.h"
#include "scene/progress.h"

enum { SIDES = 4, DIRECTIONS = 8, MOST_PUSHES = 3, MOST_FALL_STEPS = 1000, LONG_FALL_STEPS = 8 };

#define FALL_STEP 0.05F   // Seconds.
#define NEAR_ENOUGH 0.01F // To a target, or to a height.
#define EVERY_DIRECTION 0xFFU

// In columns and rows. The diagonal at SIDES + i lies between the sides i and i + 1.
static const int COMPASS[DIRECTIONS][2] = {{1, 0}, {0, 1},  {-1, 0},  {0, -1},
                                           {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};

// One of the edges into a node.
typedef struct {
    uint32_t from;
    uint32_t next; // Edges are numbered from 1.
} nav_edge;

typedef struct {
    nav_grid *nav;
    body_space space;
    access_kind stance;
    list edges;
} flood_fill;

static float stance_height(const flood_fill *flood) {
    return max_f(flood->stance == ACCESS_UPRIGHT ? NAV_UPRIGHT_HEIGHT : NAV_CROUCHING_HEIGHT,
                 body_min_height(&flood->space.baked->walk));
}

// Puts a body back where one at least as tall has stood. It is not grown again by a sweep, which a
// wall that it just touches could stop.
static body stand(const flood_fill *flood, vec3 feet) {
    body walker;
    body_place(&walker, &flood->space, feet);
    walker.height = stance_height(flood);
    walker.grounded = true;
    return walker;
}

// Takes a falling body at once to just over whatever it will meet, or to `bottom`.
static void drop(const flood_fill *flood, body *walker, float bottom) {
    const baked_scene *baked = flood->space.baked;
    mesh_bvh statics = baked_statics(baked, FILTER_BODY);
    vec3 ball = vec_raise(walker->feet, baked->walk.radius);
    vec3 lowest = {ball.x, bottom, ball.z};
    mesh_hit hit;
    float depth = ball.y - bottom;
    if (bvh_sweep(&statics, (capsule){ball, ball, baked->walk.radius}, lowest, lowest, BODY_SKIN,
                  &hit))
        depth = depth * hit.t - baked->walk.radius;
    walker->feet.y -= max_f(depth, 0);
}

// Returns false if the body falls out of the world.
static bool land(const flood_fill *flood, body *walker) {
    float bottom = flood->space.baked->lowest - 1;
    for (int i = 0; i < MOST_FALL_STEPS && !walker->grounded && walker->feet.y > bottom; i++) {
        body_fall(walker, &flood->space, FALL_STEP);
        if (i % LONG_FALL_STEPS == LONG_FALL_STEPS - 1 && !walker->grounded)
            drop(flood, walker, bottom);
    }
    return walker->grounded;
}

// Keeps pushing, as a user would, while that brings the body nearer. Returns whether it got there.
static bool push_toward(const flood_fill *flood, body *walker, vec3 target) {
    vec3 rest = vec_level(vec_sub(target, walker->feet));
    for (int i = 0; i < MOST_PUSHES; i++) {
        float before = vec_length(rest);
        body_walk(walker, &flood->space, rest);
        rest = vec_level(vec_sub(target, walker->feet));
        if (vec_length(rest) < NEAR_ENOUGH)
            return true;
        if (vec_length(rest) > before - NEAR_ENOUGH)
            break;
    }
    return false;
}

// The node under these feet, which is added if it is new. Returns 0 if it cannot be.
static uint32_t arrive(flood_fill *flood, vec3 feet) {
    uint32_t id = nav_grid_find(flood->nav, feet);
    return id ? id : nav_grid_add(flood->nav, feet, flood->stance);
}

static void add_edge(flood_fill *flood, uint32_t from, uint32_t to) {
    nav_node *node = nav_grid_node(flood->nav, to);
    if (list_push(&flood->edges, &(nav_edge){from, node->first_edge}))
        node->first_edge = (uint32_t)flood->edges.count;
    else
        flood->nav->failed = true;
}

// Walks a copy of the body from `cell`, which is part of the node `from`, toward the middle of the
// next. Wherever it ends up is reached. Returns that node if it is the one aimed at, or else 0.
static uint32_t try_direction(flood_fill *flood, uint32_t from, body walker, nav_square cell,
                              int direction) {
    vec3 heading = {(float)COMPASS[direction][0], 0, (float)COMPASS[direction][1]};
    vec3 target = vec_mad(nav_grid_middle(flood->nav, cell), heading, flood->nav->cell_size);
    bool arrived = push_toward(flood, &walker, target) && walker.grounded;
    if (!land(flood, &walker))
        return 0;
    uint32_t to = arrive(flood, walker.feet);
    if (!to)
        nav_grid_node(flood->nav, from)->returns = true;
    else if (to != from)
        add_edge(flood, from, to);
    return arrived ? to : 0;
}

static bool leave_side(flood_fill *flood, uint32_t id, int side) {
    nav_node node = *nav_grid_node(flood->nav, id);
    uint32_t cells = 1U << node.at.order;
    bool along_rows = COMPASS[side][0] != 0;
    uint32_t across = COMPASS[side][0] + COMPASS[side][1] > 0 ? cells - 1 : 0;
    bool free_throughout = true;
    for (uint32_t along = 0; along < cells; along++) {
        if (deadline_has_passed(&flood->nav->time)) {
            flood->nav->full = nav_grid_node(flood->nav, id)->returns = true;
            return false;
        }
        nav_square cell = {node.at.column + (along_rows ? across : along),
                           node.at.row + (along_rows ? along : across), 0};
        vec3 feet = nav_grid_middle(flood->nav, cell);
        feet.y = ground_plane_height(node.ground, feet);
        uint32_t to = 0;
        if (body_find_ground(flood->space.baked, &feet,
                             2 * open_ground_roughness(flood->space.baked)))
            to = try_direction(flood, id, stand(flood, feet), cell, side);
        free_throughout &= to != 0;
        // One way into a neighbouring square of open ground is enough.
        if (to && to != id)
            along |= (1U << nav_grid_node(flood->nav, to)->at.order) - 1;
    }
    return free_throughout;
}

// Returns the `directions` in which the body did not get through.
static unsigned leave_node(flood_fill *flood, uint32_t id, unsigned directions) {
    nav_node node = *nav_grid_node(flood->nav, id);
    unsigned blocked = 0;
    if (node.at.order) {
        for (int side = 0; side < SIDES; side++)
            if ((directions >> side & 1) && !leave_side(flood, id, side))
                blocked |= 1U << side;
        return blocked;
    }
    body walker = stand(flood, node.ground.point);
    for (int d = 0; d < DIRECTIONS; d++) {
        // Where both sides are free, the cells there lead to the one between them.
        bool needed = d < SIDES || (blocked & (1U << d % SIDES | 1U << (d + 1) % SIDES)) ||
                      directions != EVERY_DIRECTION;
        if (needed && (directions >> d & 1) && !try_direction(flood, id, walker, node.at, d))
            blocked |= 1U << d;
    }
    return blocked;
}

static void start_at(flood_fill *flood, const spawn_point *spawns, size_t count) {
    for (size_t i = 0; i < count; i++) {
        body walker;
        body_place(&walker, &flood->space, spawns[i].feet);
        body_resize(&walker, &flood->space, stance_height(flood));
        bool fits = walker.height >= stance_height(flood) - NEAR_ENOUGH;
        if ((!fits && flood->stance == ACCESS_UPRIGHT) || !land(flood, &walker))
            continue;
        uint32_t id = arrive(flood, walker.feet);
        if (id)
            nav_grid_node(flood->nav, id)->returns = true;
    }
}

// The grid's list of nodes is the queue. A crouching body tries only what stopped an upright one.
static void spread(flood_fill *flood, const spawn_point *spawns, size_t count, access_kind stance) {
    nav_grid *nav = flood->nav;
    size_t known = nav->nodes.count;
    flood->stance = stance;
    start_at(flood, spawns, count);
    for (uint32_t id = 1; id <= nav->nodes.count && !nav->failed; id++) {
        unsigned directions = id <= known ? nav_grid_node(nav, id)->blocked : EVERY_DIRECTION;
        if (!directions)
            continue;
        if (deadline_has_passed(&nav->time)) {
            nav->full = nav_grid_node(nav, id)->returns = true;
            continue;
        }
        unsigned blocked = leave_node(flood, id, directions);
        nav_grid_node(nav, id)->blocked = (uint8_t)blocked;
        // How far an upright body gets is known only afterwards, so the limit stands for it.
        if (stance == ACCESS_UPRIGHT)
            progress_report("walking upright", id, nav->limit);
        else
            progress_report("walking crouched", id, nav->nodes.count);
    }
}

// Follows the edges backward from the spawns. What that does not come to has no way back.
static void mark_one_way(flood_fill *flood) {
    size_t nodes = flood->nav->nodes.count;
    uint32_t *pending = calloc(nodes + 1, sizeof *pending);
    if (!pending) {
        flood->nav->failed = true;
        return;
    }
    size_t count = 0;
    for (uint32_t id = 1; id <= nodes; id++)
        if (nav_grid_node(flood->nav, id)->returns)
            pending[count++] = id;
    const nav_edge *edges = flood->edges.items;
    while (edges && count > 0) {
        for (uint32_t w = nav_grid_node(flood->nav, pending[--count])->first_edge; w;
             w = edges[w - 1].next) {
            nav_node *from = nav_grid_node(flood->nav, edges[w - 1].from);
            if (!from->returns)
                pending[count++] = edges[w - 1].from;
            from->returns = true;
        }
    }
    for (uint32_t id = 1; id <= nodes; id++)
        if (!nav_grid_node(flood->nav, id)->returns)
            nav_grid_node(flood->nav, id)->access = ACCESS_ONE_WAY;
    free(pending);
}

void flood_from(nav_grid *nav, const spawn_point *spawns, size_t count) {
    body_cache cache = {0};
    flood_fill flood = {
        .nav = nav, .space = {.baked = nav->baked, .cache = &cache}, .edges = LIST_OF(nav_edge)};
    spread(&flood, spawns, count, ACCESS_UPRIGHT);
    spread(&flood, spawns, count, ACCESS_CROUCHING);
    // Open ground that was found later may have covered a spawn's first node.
    start_at(&flood, spawns, count);
    if (!nav->failed)
        mark_one_way(&flood);
    list_free(&flood.edges);
}
