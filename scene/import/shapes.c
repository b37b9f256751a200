#include "scene/import/shapes.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/import/intern.h"

// Copies that are turned differently come out of transform_split equal only to within the single
// precision that they were saved in, so shapes are compared to one part in this many.
#define GRAIN 1e5

size_t shapes_find(shapes *all, shape_recipe recipe) {
    char key[256];
    snprintf(key, sizeof key, "%p %d", (const void *)recipe.source, recipe.collider);
    for (int i = 0; i < 3; i++) {
        double axis[3] = {recipe.by.rows[0][i], recipe.by.rows[1][i], recipe.by.rows[2][i]};
        double length = transform_normalize(axis, 3);
        size_t used = strlen(key);
        snprintf(key + used, sizeof key - used, " %.6g %ld %ld %ld", length,
                 lround(axis[0] * GRAIN), lround(axis[1] * GRAIN), lround(axis[2] * GRAIN));
    }
    if (!all->by_key)
        all->by_key = json_object();
    if (!list_reserve(&all->recipes, &all->capacity, all->count + 1, sizeof recipe))
        return SIZE_MAX;
    size_t number = numbering_of(all->by_key, key, strlen(key));
    if (number == all->count)
        all->recipes[all->count++] = recipe;
    return number;
}

bool shapes_build(shapes *all, scene_description *description) {
    description->object_meshes = calloc(all->count + 1, sizeof(source_mesh));
    bool built = description->object_meshes;
    for (size_t i = 0; i < all->count && built; i++) {
        shape_recipe *recipe = &all->recipes[i];
        model shape = {0};
        built =
            model_append_with_objects(&shape, recipe->source, 0, &recipe->by, recipe->collider) &&
            model_keep_solid(&shape);
        if (shape.part_count > 0)
            recipe->collider = shape.parts[0].collider;
        description->object_meshes[description->object_mesh_count++] = shape.mesh;
        free(shape.parts);
    }
    for (size_t i = 0; i < description->object_count; i++) {
        source_object *object = &description->objects[i];
        if (object->node.given)
            object->collider = all->recipes[object->mesh].collider;
    }
    return built;
}

void shapes_free(shapes *all) {
    free(all->recipes);
    json_decref(all->by_key);
    *all = (shapes){0};
}
