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

static uint64_t add_lines(uint64_t hash, const void *bytes, size_t size) {
    static const uint8_t ZEROS[LINE];
    return hash_add(hash_add(hash, bytes, size), ZEROS, filled_up(size) - size);
}

static uint64_t hash_geometry(const baked_scene *baked) {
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
        size_t each;
    } parts[ARRAYS] = {{&header.packets, baked->packets, sizeof *tree.packets},
                       {&header.nodes, baked->nodes, sizeof *tree.nodes},
                       {&header.obstacles, baked->obstacles, sizeof(obstacle)},
                       {&header.cell_starts, baked->cell_starts, sizeof(uint32_t)},
                       {&header.cell_lists, baked->cell_lists, sizeof(uint32_t)},
                       {&header.shapes, baked->shapes, sizeof(object_shape)},
                       {&header.spawns, baked->spawns, sizeof(spawn_point)}};
    for (int i = 0; i < ARRAYS; i++) {
        *parts[i].listed = (baked_array){(int64_t)header.size, parts[i].array.count};
        header.size += filled_up(parts[i].array.count * parts[i].each);
    }
    uint64_t hash = add_lines(HASH_START, &header, sizeof header);
    for (int i = 0; i < ARRAYS; i++)
        hash =
            add_lines(hash, baked_at(baked, parts[i].array), parts[i].array.count * parts[i].each);
    return hash_end(hash);
}

// The large arrays, from `packets` to `cell_lists`, come first in the block and are read only once.
scene_fingerprint fingerprint_take(const baked_scene *baked) {
    uint64_t geometry = hash_geometry(baked);
    size_t rest = (size_t)baked->cell_lists.offset + baked->cell_lists.count * sizeof(uint32_t);
    uint64_t whole = hash_add(geometry, baked, (size_t)baked->packets.offset);
    whole = hash_add(whole, (const uint8_t *)baked + rest, baked->size - rest);
    return (scene_fingerprint){geometry, hash_end(whole)};
}
