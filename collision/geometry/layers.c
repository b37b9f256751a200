#include "collision/geometry/layers.h"

#include <stddef.h>

static uint32_t gather(const baked_scene *baked, bool with_fixed, layer_set chosen,
                       static_tree tree, box_node *tops) {
    const baked_layer *layers = baked_at(baked, baked->layers);
    uint32_t count = 0;
    for (uint32_t layer = 0; layer < baked->layers.count; layer++)
        if ((with_fixed || layers[layer].set & chosen) &&
            !(layers[layer].set & baked->off & ~chosen) && layers[layer].filled >> tree & 1)
            nodes_append(tops, count++, layers[layer].trees[tree]);
    return (count + PACKET_SIZE - 1) / PACKET_SIZE;
}

void layers_open(layered_scene *scene, const baked_scene *block) {
    baked_scene *own = &scene->baked;
    *own = *block;
    int64_t shift = (int64_t)(uintptr_t)block - (int64_t)(uintptr_t)own;
    for (size_t at = offsetof(baked_scene, packets); at < offsetof(baked_scene, off);
         at += sizeof(baked_array))
        ((baked_array *)((char *)own + at))->offset += shift;
    layers_switch(scene, 0);
}

void layers_switch(layered_scene *scene, layer_set off) {
    scene->baked.off = off;
    for (static_tree tree = TREE_BODY; tree < STATIC_TREES; tree++)
        scene->baked.tops[tree] =
            (baked_array){(const char *)scene->tops[tree] - (const char *)scene,
                          gather(&scene->baked, true, ~off, tree, scene->tops[tree])};
}

mesh_bvh layers_tree(const baked_scene *baked, layer_set layers, static_tree tree,
                     box_node tops[LAYER_TOP_NODES]) {
    mesh_bvh mesh = baked_tree(baked, tree);
    mesh.tops = tops;
    mesh.top_count = gather(baked, false, layers, tree, tops);
    return mesh;
}
