#include "scene/import/parts/beams.h"

#include <math.h>

// A lit window or floor is square to an axis, and a beam slants: this share of its area does.
#define SLANTING_SHARE 0.25

// In a file with Y up. Cosines of a normal with that.
#define LEAST_SLANT 0.1
#define MOST_SLANT 0.99

static bool slants(const source_mesh *mesh, const model_part *part) {
    double area = 0, slanting = 0;
    for (size_t i = part->first_triangle; i < part->first_triangle + part->triangle_count; i++) {
        const double *a = mesh->vertices[mesh->triangles[i][0]];
        const double *b = mesh->vertices[mesh->triangles[i][1]];
        const double *c = mesh->vertices[mesh->triangles[i][2]];
        double normal[3];
        for (int axis = 0; axis < 3; axis++) {
            int u = (axis + 1) % 3, v = (axis + 2) % 3;
            normal[axis] = (b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u]);
        }
        double size = vector_normalize(normal, 3);
        area += size;
        slanting += fabs(normal[1]) > LEAST_SLANT && fabs(normal[1]) < MOST_SLANT ? size : 0;
    }
    return slanting > SLANTING_SHARE * area;
}

bool beams_make_passable(model *file) {
    size_t count = 0;
    const char *first = NULL;
    for (size_t i = 0; i < file->part_count; i++) {
        model_part *part = &file->parts[i];
        if (part->opacity != OPACITY_GLOW || part->traits.collider != TRAIT_UNSET ||
            !slants(&file->mesh, part))
            continue;
        part->traits.collider = COLLIDER_NONE;
        first = first ? first : part->name;
        count++;
    }
    return count == 0 ||
           list_add_string(&file->warnings,
                           "\"%.100s\"%s is taken for a beam of light, which is not solid; to make "
                           "it so, give its node \"collider\": \"mesh\"",
                           first ? first : "", count > 1 ? ", like others," : "");
}
