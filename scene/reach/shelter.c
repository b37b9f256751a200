#include "scene/reach/shelter.h"

#define CHEST_HEIGHT 1.3F // Above a parapet.
#define WALL_RANGE 12.0F
#define ROOF_RANGE 20.0F

vec3 shelter_heading(int eighth) {
    return quat_rotate(quat_about((vec3){0, 1, 0}, (float)eighth * VEC_PI / 4), (vec3){0, 0, -1});
}

float shelter_view(const baked_scene *baked, vec3 feet, vec3 direction, float most) {
    surface statics = baked_statics(baked, LAYER_BODY);
    surface_hit hits[2];
    return surface_line(&statics, vec_raise(feet, CHEST_HEIGHT), direction, most, 0, hits) & 1
               ? hits[0].distance
               : most;
}

shelter shelter_at(const baked_scene *baked, vec3 feet) {
    shelter found = {.roofed = shelter_view(baked, feet, (vec3){0, 1, 0}, ROOF_RANGE) < ROOF_RANGE};
    for (int eighth = 0; eighth < 8; eighth += 2)
        found.walls += shelter_view(baked, feet, shelter_heading(eighth), WALL_RANGE) < WALL_RANGE;
    return found;
}
