#include "scene/bake/triangle.h"

bool triangles_add(list *faces, triangle face) {
    double normal[3];
    return triangle_area_vector(&face, normal) < 1e-16 || list_push(faces, &face);
}

bool triangles_add_run(list *faces, const source_mesh *mesh, size_t first, size_t count,
                       const double origin[3]) {
    for (size_t i = first; i < first + count; i++) {
        triangle face;
        for (int k = 0; k < 3; k++) {
            const double *vertex = mesh->vertices[mesh->triangles[i][k]];
            face.corner[k] = (vec3){(float)(vertex[0] - origin[0]), (float)(vertex[1] - origin[1]),
                                    (float)(vertex[2] - origin[2])};
        }
        if (!triangles_add(faces, face))
            return false;
    }
    return true;
}
