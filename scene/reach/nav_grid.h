// The places where a body can stand, in a quadtree over the ground with any number of storeys.
//
// A place is one cell, too small to span a wall, or a larger square of open ground. So the work and
// the memory follow the length of a scene's walls, and not its area.
#pragma once

#include "base/list.h"
#include "scene/reach/open_ground.h"

// To the crown of the head.
#define ATLAS_UPRIGHT_HEIGHT 1.8F
#define ATLAS_CROUCHING_HEIGHT 1.2F

// From worst to best.
typedef enum {
    ACCESS_NONE,
    ACCESS_ONE_WAY, // Reached, with no way back to a start on foot.
    ACCESS_CROUCHING,
    ACCESS_UPRIGHT,
    ACCESS_KINDS
} access_kind;

typedef enum {
    ROLE_FLOOR,   // Reached, or indoors.
    ROLE_GROUNDS, // Not reached, and under the sky.
    ROLE_OTHER,   // Not reached, and not meant to be: furniture, a roof, the inside of a block.
} place_role;

// 2^order cells a side, from this first cell, whose column and row are multiples of that.
typedef struct {
    uint32_t column, row, order;
} square;

typedef struct {
    square at;
    incline ground; // For a cell it is level, and its point is where a body's feet really were.
    access_kind access;
    place_role role;
    uint32_t next; // The id of another place on the same square.
    bool spare;    // Another stands for the same piece of floor. Set by atlas_mark_spares.
} place;

typedef struct {
    const baked_scene *baked;
    float min_x, min_z, cell_size;
    uint32_t order; // Of the square over everything.
    size_t limit;   // On places.
    bool full;      // A place was left out because of the limit.
    bool failed;    // Memory ran out.
    list places;    // The one at index i has the id i + 1; the id 0 is no place.
    list nodes;
} atlas;

// `cell_size` is at most 1.4 times the body's radius. Release the result with atlas_free.
atlas atlas_create(const baked_scene *baked, float cell_size, size_t limit);
void atlas_free(atlas *chart);

// Valid until a place is added.
static inline place *atlas_place(const atlas *chart, uint32_t id) {
    return (place *)chart->places.items + id - 1;
}

// The cell under a point, or the nearest one.
square atlas_cell(const atlas *chart, vec3 point);

// At height 0.
region atlas_extent(const atlas *chart, square at);
vec3 atlas_middle(const atlas *chart, square at);
float atlas_area(const atlas *chart, square at);

// Goes through the places, on every storey, whose squares contain a given one; the largest first.
typedef struct {
    square within;
    uint32_t node, order, id;
} atlas_cursor;

atlas_cursor atlas_over(const atlas *chart, square within);

// Returns 0 at the end.
uint32_t atlas_next(const atlas *chart, atlas_cursor *cursor);

// A place that contains the square, and is between these heights relative to `point`; or 0.
uint32_t atlas_between(const atlas *chart, square within, vec3 point, float low, float high);

// The place that has these feet on it, or 0.
uint32_t atlas_find(const atlas *chart, vec3 feet);

// Adds the largest square of open ground around `feet`, or else their cell. Returns 0 when the
// atlas is full or has failed.
uint32_t atlas_add(atlas *chart, vec3 feet, access_kind access);

// A cell on a stair holds a place for each tread, and open ground can cover places found earlier.
// Marks all but the best of each such set, so that an area can be summed.
void atlas_mark_spares(atlas *chart);

// In square metres seen from above, leaving out the spares.
void atlas_sum_areas(const atlas *chart, double area[ACCESS_KINDS]);
