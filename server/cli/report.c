#include "server/cli/report.h"

double report_total_mass(const scene_description *description, uint32_t id) {
    double total = 0;
    for (uint32_t part = 1; part <= description->object_count; part++) {
        uint32_t above = part;
        while (above && above != id)
            above = description->objects[above - 1].parent.id;
        const source_object *object = &description->objects[part - 1];
        if (above && object->absent == description->objects[id - 1].absent)
            total += object->mass;
    }
    return total;
}

size_t report_layer_triangles(const scene_description *description, uint32_t layer) {
    size_t count = 0;
    for (size_t i = 0; i < description->part_count; i++)
        if (description_layers_of(description, description->parts[i].layer) >> (layer - 1) & 1)
            count += description->parts[i].triangle_count;
    return count;
}

size_t report_climbable_triangles(const scene_description *description) {
    size_t count = 0;
    for (size_t i = 0; i < description->part_count; i++)
        count += description->parts[i].climb ? description->parts[i].triangle_count : 0;
    return count;
}
