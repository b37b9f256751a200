#include "scene/import/gltf/material.h"

#include <string.h>

// Light that is modelled as a mesh lets through all but this much of what is behind it.
#define FAINT 0.3

static double number_or(const json_t *value, double fallback) {
    return json_is_number(value) ? json_number_value(value) : fallback;
}

static part_opacity opacity_of(const json_t *material) {
    const char *mode = json_string_value(json_object_get(material, "alphaMode"));
    const json_t *transmission =
        json_object_get(json_object_get(material, "extensions"), "KHR_materials_transmission");
    if (!mode || strcmp(mode, "BLEND") != 0)
        return number_or(json_object_get(transmission, "transmissionFactor"), 0) > 0
                   ? OPACITY_SEE_THROUGH
                   : OPACITY_OPAQUE;
    const json_t *colour =
        json_object_get(json_object_get(material, "pbrMetallicRoughness"), "baseColorFactor");
    double glow = 0;
    for (size_t i = 0; i < 3; i++)
        glow += number_or(json_array_get(json_object_get(material, "emissiveFactor"), i), 0);
    return glow > 0 && number_or(json_array_get(colour, 3), 1) <= FAINT ? OPACITY_GLOW
                                                                        : OPACITY_SEE_THROUGH;
}

part_opacity material_opacity(json_field primitives) {
    json_field materials = field_get(document_root(primitives.file), "materials");
    size_t count = json_is_array(materials.value) ? field_count(materials) : 0;
    part_opacity least = OPACITY_GLOW;
    for (size_t i = 0; i < field_count(primitives) && least != OPACITY_OPAQUE; i++) {
        double index = number_or(json_object_get(field_at(primitives, i).value, "material"), -1);
        part_opacity own = index >= 0 && index < (double)count
                               ? opacity_of(field_at(materials, (size_t)index).value)
                               : OPACITY_OPAQUE;
        least = own < least ? own : least;
    }
    return least;
}
