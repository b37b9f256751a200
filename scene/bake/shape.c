#include "scene/bake/shape.h"

#include "scene/bake/reduce.h"

static void measure_bounds(const triangle *faces, size_t count, object_shape *shape) {
    region extent = REGION_EMPTY;
    for (size_t i = 0; i < 3 * count; i++)
        extent = region_with(extent, faces[i / 3].corner[i % 3]);
    shape->centre = vec_lerp(extent.low, extent.high, 0.5F);
    shape->half = vec_sub(extent.high, shape->centre);
    for (size_t i = 0; i < 3 * count; i++)
        shape->radius =
            max_f(shape->radius, vec_distance(faces[i / 3].corner[i % 3], shape->centre));
}

// The mass is spread over the surface, since a mesh need not enclose a volume. The middles of a
// triangle's edges, equally weighted, have its centre and its inertia exactly.
static void measure_mass(const triangle *faces, size_t count, object_shape *shape) {
    double total = 0;
    double first[3] = {0};
    double second[3][3] = {{0}};
    for (size_t i = 0; i < 3 * count; i++) {
        const triangle *face = &faces[i / 3];
        double normal[3];
        double weight = triangle_area_vector(face, normal);
        vec3 middle =
            vec_sub(vec_lerp(face->corner[i % 3], face->corner[(i + 1) % 3], 0.5F), shape->centre);
        double point[3] = {middle.x, middle.y, middle.z};
        total += weight;
        for (int a = 0; a < 3; a++) {
            first[a] += weight * point[a];
            for (int b = 0; b < 3; b++)
                second[a][b] += weight * point[a] * point[b];
        }
    }
    float about_centre[3][3];
    for (int a = 0; a < 3; a++)
        for (int b = 0; b < 3; b++)
            about_centre[a][b] =
                (float)(second[a][b] / total - first[a] * first[b] / (total * total));
    shape->mass_centre =
        vec_add(shape->centre, (vec3){(float)(first[0] / total), (float)(first[1] / total),
                                      (float)(first[2] / total)});
    // A needle would otherwise spin about its length with no effort at all.
    float least = 1e-3F * shape->radius * shape->radius;
    for (int a = 0; a < 3; a++)
        shape->spread[a] =
            about_centre[(a + 1) % 3][(a + 1) % 3] + about_centre[(a + 2) % 3][(a + 2) % 3] + least;
    shape->spread[3] = -about_centre[0][1];
    shape->spread[4] = -about_centre[0][2];
    shape->spread[5] = -about_centre[1][2];
}

bool shape_bake(const source_mesh *mesh, forest *trees, object_shape *shape) {
    list faces = LIST_OF(triangle);
    branch tree = {0};
    *shape = (object_shape){0};
    bool ok = triangles_add_run(&faces, mesh, 0, mesh->triangle_count, (double[3]){0});
    if (ok && faces.count > 0) {
        measure_bounds(faces.items, faces.count, shape);
        measure_mass(faces.items, faces.count, shape);
        ok = reduce_triangles(&faces) &&
             forest_plant(trees, faces.items, faces.count, NULL, NULL, &tree);
    }
    ok = ok && forest_join(trees, &tree, faces.count > 0, &shape->root);
    list_free(&faces);
    return ok;
}
