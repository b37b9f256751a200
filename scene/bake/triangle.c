#include "scene/bake/triangle.h"

#include <math.h>

double triangle_area_vector(const triangle *face, double normal[3]) {
    const vec3 *c = face->corner;
    double u[3] = {(double)c[1].x - c[0].x, (double)c[1].y - c[0].y, (double)c[1].z - c[0].z};
    double v[3] = {(double)c[2].x - c[0].x, (double)c[2].y - c[0].y, (double)c[2].z - c[0].z};
    for (int axis = 0; axis < 3; axis++)
        normal[axis] =
            u[(axis + 1) % 3] * v[(axis + 2) % 3] - u[(axis + 2) % 3] * v[(axis + 1) % 3];
    return sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
}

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
