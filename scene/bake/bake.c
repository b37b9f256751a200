#include "scene/bake/bake.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "scene/bake/models.h"
#include "scene/bake/shape.h"
#include "scene/bake/statics.h"
#include "scene/progress.h"

enum { CACHE_LINE = 64 };

typedef struct {
    baked_array *array;
    list *content;
} baked_section;

static size_t aligned(size_t size) {
    return (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

static baked_scene *assemble(baked_scene *header, const baked_section *sections, size_t count) {
    header->size = aligned(sizeof *header);
    for (const baked_section *part = sections; part < sections + count; part++) {
        *part->array = (baked_array){(int64_t)header->size, part->content->count};
        header->size += aligned(part->content->count * part->content->size);
    }
    char *block = aligned_alloc(CACHE_LINE, header->size);
    if (!block)
        return NULL;
    memset(block, 0, header->size);
    memcpy(block, header, sizeof *header);
    for (const baked_section *part = sections; part < sections + count; part++)
        if (part->content->count > 0)
            memcpy(block + part->array->offset, part->content->items,
                   part->content->count * part->content->size);
    return (baked_scene *)block;
}

baked_scene *bake_block(const scene_description *description, const double origin[3],
                        float lowest) {
    baked_scene header = {.origin = {origin[0], origin[1], origin[2]},
                          .walk = description->walk,
                          // A ramp built at exactly the limit is walkable.
                          .min_up = (float)cos(description->walk.slope * M_PI / 180) - 1e-4F,
                          .lowest = lowest};
    for (size_t i = 0; i < description->object_count; i++)
        header.climbable_objects |= description->objects[i].climb;
    bvh_builder builder = BVH_BUILDER_EMPTY;
    static_index index = STATIC_INDEX_EMPTY;
    model_tables tables = MODEL_TABLES_EMPTY;
    list shapes = LIST_OF(object_shape);
    list spawns = LIST_OF(spawn_point);
    bool ok = list_add(&spawns, description->spawn_count ? description->spawn_count : 1) &&
              list_add(&shapes, description->object_mesh_count) &&
              models_bake(description, &header, &tables) &&
              statics_bake(description, &header, &builder, &index);
    for (size_t i = 0; ok && i < shapes.count; i++) {
        progress_report("shaping objects", i, shapes.count);
        ok = shape_bake(&description->object_meshes[i], &builder, (object_shape *)shapes.items + i);
    }

    const baked_section sections[] = {{&header.packets, &builder.packets},
                                      {&header.nodes, &builder.nodes},
                                      {&header.obstacles, &index.obstacles},
                                      {&header.cell_starts, &index.cell_starts},
                                      {&header.cell_lists, &index.cell_lists},
                                      {&header.layers, &index.layers},
                                      {&header.shapes, &shapes},
                                      {&header.models, &tables.models},
                                      {&header.sockets, &tables.sockets},
                                      {&header.names, &tables.names},
                                      {&header.keyframes, &tables.keyframes},
                                      {&header.spawns, &spawns}};
    size_t count = sizeof sections / sizeof *sections;
    baked_scene *block = ok ? assemble(&header, sections, count) : NULL;
    for (static_tree tree = TREE_BODY; block && tree < STATIC_TREES; tree++)
        block->tops[tree] =
            (baked_array){block->nodes.offset + (int64_t)(index.roots[tree] * sizeof(box_node)),
                          index.root_counts[tree]};
    for (size_t i = 0; i < count; i++)
        list_free(sections[i].content);
    return block;
}
