// The navigation grid: where a body can stand, as a quadtree with any number of storeys.
//
// A node is one cell, too small to span a wall, or a larger square of open ground. So the work and
// the memory follow the length of a scene's walls, and not its area.
#pragma once

#include "base/list.h"
#include "scene/reach/deadline.h"
#include "scene/reach/open_ground.h"

// To the crown of the head.
#define NAV_UPRIGHT_HEIGHT 1.8F
#define NAV_CROUCHING_HEIGHT 1.2F

// From worst to best.
typedef enum {
    ACCESS_NONE,
    ACCESS_ONE_WAY, // Reached, with no way back to a start on foot.
    ACCESS_CROUCHING,
    ACCESS_UPRIGHT,
    ACCESS_KINDS
} access_kind;

typedef enum {
    NAV_FLOOR,   // Reached, or indoors.
    NAV_GROUNDS, // Not reached, and under the sky.
    NAV_OTHER,   // Not reached, and not meant to be: furniture, a roof, the inside of a block.
} nav_role;

// 2^order cells a side, from this first cell, whose column and row are multiples of that.
typedef struct {
    uint32_t column, row, order;
} nav_square;

typedef struct {
    nav_square at;
    ground_plane
        ground; // For a cell it is level, and its point is where a body's feet really were.
    access_kind access;
    nav_role role;
    uint32_t next;  // The id of another node on the same square.
    bool duplicate; // Another stands for the same piece of floor. Set by nav_grid_sum_areas.

    // For flood.c.
    bool returns;
    uint8_t blocked; // Bit d: an upright body did not get through in direction d.
    uint32_t first_edge;
} nav_node;

typedef struct {
    const baked_scene *baked;
    float min_x, min_z, cell_size;
    uint32_t order; // Of the square over everything.
    size_t limit;   // On nodes.
    deadline time;  // None at first.
    bool full;      // A node was left out because of the limit, or for want of time.
    bool failed;    // Memory ran out.
    list nodes;     // The one at index i has the id i + 1; the id 0 is no node.
    list quadtree;
} nav_grid;

// `cell_size` is at most 1.4 times the body's radius. Release the result with nav_grid_free.
nav_grid nav_grid_create(const baked_scene *baked, float cell_size, size_t limit);
void nav_grid_free(nav_grid *nav);

// Valid until a node is added.
static inline nav_node *nav_grid_node(const nav_grid *nav, uint32_t id) {
    return (nav_node *)nav->nodes.items + id - 1;
}

// The cell under a point, or the nearest one.
nav_square nav_grid_cell(const nav_grid *nav, vec3 point);

// At height 0.
region nav_grid_extent(const nav_grid *nav, nav_square at);
vec3 nav_grid_middle(const nav_grid *nav, nav_square at);
float nav_grid_area(const nav_grid *nav, nav_square at);

// Goes through the nodes, on every storey, whose squares contain a given one; the largest first.
typedef struct {
    nav_square within;
    uint32_t quad, order, id;
} nav_grid_cursor;

nav_grid_cursor nav_grid_over(const nav_grid *nav, nav_square within);

// Returns 0 at the end.
uint32_t nav_grid_next(const nav_grid *nav, nav_grid_cursor *cursor);

// A node that contains the square, and is between these heights relative to `point`; or 0.
uint32_t nav_grid_between(const nav_grid *nav, nav_square within, vec3 point, float low,
                          float high);

// The node that has these feet on it, or 0.
uint32_t nav_grid_find(const nav_grid *nav, vec3 feet);

// Adds the largest square of open ground around `feet`, or else their cell. Returns 0 when the
// grid is full or has failed.
uint32_t nav_grid_add(nav_grid *nav, vec3 feet, access_kind access);

// A cell on a stair holds a node for each tread, and open ground can cover nodes found earlier.
// Marks all but the best of each such set, and sums the rest in square metres, seen from above.
void nav_grid_sum_areas(nav_grid *nav, double area[ACCESS_KINDS]);
