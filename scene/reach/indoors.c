#include "scene/reach/indoors.h"

#include "scene/reach/faces.h"

#define CHEST_HEIGHT 1.3F // Above a parapet.
#define WALL_RANGE 12.0F  // Across a large room.
#define FAR_RANGE 200.0F  // Across a large building.

vec3 indoors_heading(int eighth) {
    return quat_rotate(quat_about((vec3){0, 1, 0}, (float)eighth * VEC_PI / 4), (vec3){0, 0, -1});
}

float indoors_view(const baked_scene *baked, vec3 feet, vec3 direction, float most) {
    mesh_hit hit;
    return faces_ray(baked, vec_raise(feet, CHEST_HEIGHT), direction, most, &hit) ? hit.distance
                                                                                  : most;
}

bool indoors_is_front(const baked_scene *baked, const mesh_hit *hit) {
    const packet *packets = baked_at(baked, baked->packets);
    vec3 wound = packet_normal(&packets[hit->triangle / PACKET_SIZE], hit->triangle % PACKET_SIZE);
    return vec_dot(wound, hit->normal) > 0;
}

indoors_kind indoors_kind_at(const baked_scene *baked, vec3 feet) {
    static const vec3 AROUND[] = {{1, 0, 0}, {0, 0, 1}, {-1, 0, 0}, {0, 0, -1}};
    vec3 chest = vec_raise(feet, CHEST_HEIGHT);
    mesh_hit hit;
    bool roofed = faces_ray(baked, chest, (vec3){0, 1, 0}, FAR_RANGE, &hit);
    int backs = roofed && !indoors_is_front(baked, &hit);
    int walls = 0;
    // Under the front of a ceiling, the walls cannot change the answer.
    for (int side = 0; side < 4 && (backs > 0 || !roofed); side++) {
        if (!faces_ray(baked, chest, AROUND[side], roofed ? FAR_RANGE : WALL_RANGE, &hit))
            break;
        walls++;
        backs += roofed && !indoors_is_front(baked, &hit);
    }
    // Where blocks touch, a ray may meet the front of the next one instead.
    if (walls == 4 && backs >= 4)
        return INSIDE_SOLID;
    return roofed || walls == 4 ? INDOORS : OUTDOORS;
}
