// Prints the triangles that the solver has for a scene, taken from its baked trees, as JSON:
// {"origin": [x, y, z], "scenery": [...], "objects": {"ID": [...]}}, with nine numbers to a
// triangle. The scenery is around the origin, and an object in its own frame.
#include <stdio.h>

#include "collision/geometry/baked.h"
#include "scene/scene.h"

static bool print_packet(const packet *triangles, void *context) {
    const char **separator = context;
    for (unsigned i = 0; i < 3 * triangles->count; i++) {
        vec3 corner = packet_corner(triangles, i / 3, i % 3);
        printf("%s%.9g,%.9g,%.9g", *separator, corner.x, corner.y, corner.z);
        *separator = ",";
    }
    return true;
}

static void print_tree(mesh_bvh tree) {
    const char *separator = "";
    putchar('[');
    bvh_visit(&tree, (capsule){.radius = 10 * (float)SCENE_MAX_EXTENT}, print_packet,
              (void *)&separator);
    putchar(']');
}

int main(int count, char **arguments) {
    failure error = {"usage: solid-triangles SCENE"};
    scene *loaded = count == 2 ? scene_load(arguments[1], &error) : NULL;
    if (!loaded) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    const baked_scene *baked = loaded->baked;
    printf("{\"origin\":[%.17g,%.17g,%.17g],\"scenery\":", baked->origin[0], baked->origin[1],
           baked->origin[2]);
    print_tree(baked_statics(baked, FILTER_FINE));
    printf(",\"objects\":{");
    for (size_t i = 0; i < loaded->description.object_count; i++) {
        printf("%s\"%zu\":", i ? "," : "", i + 1);
        uint32_t shape = (uint32_t)loaded->description.objects[i].mesh;
        print_tree(baked_bvh(baked, baked_shape(baked, shape)->root));
    }
    puts("}}");
    scene_free(loaded);
    return 0;
}
