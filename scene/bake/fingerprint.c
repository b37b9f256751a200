#include "scene/bake/fingerprint.h"

#include "base/hash.h"

// The geometry is hashed as a block of its own, whose form is fixed: this header and then the
// arrays, each filled up with zeros to a whole line.
enum { LINE = 64, ARRAYS = 7 };

typedef struct {
    uint64_t size;
    double origin[3];
    float radius, step, slope, speed, teleport, reach, bump[3];
    float min_up, lowest;
    ground_grid grid;
    uint32_t body_root, fine_root;
    baked_array packets, nodes, obstacles, shapes, spawns, cell_starts, cell_lists;
} geometry_header;

_Static_assert(sizeof(geometry_header) == 216, "stored hashes are of these bytes");

static size_t filled_up(size_t size) {
    return (size + LINE - 1) / LINE * LINE;
}

// The form of an array's elements. Their padding, a float at each of some offsets, is left out.
typedef struct {
    size_t size, paddings;
    size_t padding[4];
} element;

static const element OBSTACLE = {
    sizeof(obstacle),
    4,
    {offsetof(obstacle, box.centre_padding), offsetof(obstacle, box.half_padding),
     offsetof(obstacle, tree.centre_padding), offsetof(obstacle, tree.half_padding)}};
static const element SHAPE = {sizeof(object_shape),
                              3,
                              {offsetof(object_shape, centre_padding),
                               offsetof(object_shape, half_padding),
                               offsetof(object_shape, mass_centre_padding)}};

static size_t hashed_size(element each, size_t count) {
    return count * (each.size - each.paddings * sizeof(float));
}

static uint64_t add_lines(uint64_t hash, const void *items, element each, size_t count) {
    static const uint8_t ZEROS[LINE];
    for (size_t i = 0; i < count; i++) {
        const uint8_t *item = (const uint8_t *)items + i * each.size;
        size_t at = 0;
        for (size_t gap = 0; gap < each.paddings; at = each.padding[gap++] + sizeof(float))
            hash = hash_add(hash, item + at, each.padding[gap] - at);
        hash = hash_add(hash, item + at, each.size - at);
    }
    size_t size = hashed_size(each, count);
    return hash_add(hash, ZEROS, filled_up(size) - size);
}

static uint64_t hash_geometry(const baked_scene *baked, spawn_point first_spawn) {
    const walk_settings *walk = &baked->walk;
    geometry_header header = {filled_up(sizeof header),
                              {baked->origin[0], baked->origin[1], baked->origin[2]},
                              walk->radius,
                              walk->step,
                              walk->slope,
                              walk->speed,
                              walk->teleport,
                              walk->reach,
                              {walk->bump_width, walk->bump_length, walk->bump_height},
                              baked->min_up,
                              baked->lowest,
                              baked->grid,
                              baked->body_root,
                              .fine_root = baked->fine_root};
    mesh_bvh tree;
    const struct {
        baked_array *listed, array;
        element each;
    } parts[ARRAYS] = {{&header.packets, baked->packets, {.size = sizeof *tree.packets}},
                       {&header.nodes, baked->nodes, {.size = sizeof *tree.nodes}},
                       {&header.obstacles, baked->obstacles, OBSTACLE},
                       {&header.cell_starts, baked->cell_starts, {.size = sizeof(uint32_t)}},
                       {&header.cell_lists, baked->cell_lists, {.size = sizeof(uint32_t)}},
                       {&header.shapes, baked->shapes, SHAPE},
                       {&header.spawns, baked->spawns, {.size = sizeof(spawn_point)}}};
    for (int i = 0; i < ARRAYS; i++) {
        *parts[i].listed = (baked_array){(int64_t)header.size, parts[i].array.count};
        header.size += filled_up(hashed_size(parts[i].each, parts[i].array.count));
    }
    uint64_t hash = add_lines(HASH_START, &header, (element){.size = sizeof header}, 1);
    for (int i = 0; i < ARRAYS; i++) {
        bool lone_spawn = parts[i].listed == &header.spawns && baked->spawns.count == 1;
        hash = add_lines(hash, lone_spawn ? &first_spawn : baked_at(baked, parts[i].array),
                         parts[i].each, parts[i].array.count);
    }
    return hash_end(hash);
}

// The large arrays, from `packets` to `cell_lists`, come first in the block and are read only once.
scene_fingerprint fingerprint_take(const baked_scene *baked, spawn_point first_spawn) {
    uint64_t geometry = hash_geometry(baked, first_spawn);
    size_t rest = (size_t)baked->cell_lists.offset + baked->cell_lists.count * sizeof(uint32_t);
    uint64_t whole = hash_add(geometry, baked, (size_t)baked->packets.offset);
    whole = hash_add(whole, (const uint8_t *)baked + rest, baked->size - rest);
    return (scene_fingerprint){geometry, hash_end(whole)};
}
