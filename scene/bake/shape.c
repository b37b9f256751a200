#include "scene/bake/shape.h"

#include <meshoptimizer.h>
#include <stdlib.h>

#include "collision/geometry/tolerance.h"
#include "scene/bake/triangle.h"

// ---- Simplifying
//
// Thins out a dense object mesh. A scan has triangles far smaller than a fingertip can tell apart,
// and a query costs by the triangle.

// A mesh this small is cheap as it is.
enum { FEW_TRIANGLES = 128 };

// The simplifier's figure is an average. Asked for this, it leaves least to repair on real scans.
#define SIMPLIFIER_ERROR (0.9F * OBJECT_MESH_ERROR)
#define SAMPLE_SPACING 0.002F
#define MOST_CUTS 24

typedef struct {
    vec3 *vertices;
    unsigned *indexes, *fewer;
    size_t vertex_count, index_count;
} welded_mesh;

static bool weld(const list *faces, welded_mesh *mesh) {
    size_t count = 3 * faces->count;
    *mesh = (welded_mesh){.vertices = calloc(count, sizeof(vec3)),
                          .indexes = calloc(count, sizeof(unsigned)),
                          .fewer = calloc(count, sizeof(unsigned)),
                          .index_count = count};
    if (!mesh->vertices || !mesh->indexes || !mesh->fewer)
        return false;
    mesh->vertex_count =
        meshopt_generateVertexRemap(mesh->indexes, NULL, count, faces->items, count, sizeof(vec3));
    meshopt_remapVertexBuffer(mesh->vertices, faces->items, count, sizeof(vec3), mesh->indexes);
    return true;
}

static bool build_bvh(bvh_builder *builder, list *faces, mesh_bvh *mesh) {
    branch tree;
    uint32_t root;
    if (!bvh_build(builder, faces->items, faces->count, NULL, NULL, &tree) ||
        !bvh_build_parent(builder, &tree, 1, &root))
        return false;
    *mesh = bvh_builder_mesh(builder, root);
    return true;
}

// A quick test that is true only if the point is well within the error of the triangle.
static bool is_near(vec3 point, const triangle *face) {
    vec3 u = vec_sub(face->corner[1], face->corner[0]);
    vec3 v = vec_sub(face->corner[2], face->corner[0]);
    vec3 offset = vec_sub(point, face->corner[0]);
    vec3 normal = vec_cross(u, v);
    float scale = 1 / vec_dot(normal, normal);
    float s = clamp_f(scale * vec_dot(vec_cross(offset, v), normal), 0, 1);
    float t = clamp_f(scale * vec_dot(vec_cross(u, offset), normal), 0, 1 - s);
    return vec_length(vec_mad(vec_mad(offset, u, -s), v, -t)) < 0.9F * OBJECT_MESH_ERROR;
}

// Whether a lattice of points on the triangle, a few millimetres apart, is near `mesh`.
static bool lies_on(const triangle *face, const mesh_bvh *mesh) {
    vec3 u = vec_sub(face->corner[1], face->corner[0]);
    vec3 v = vec_sub(face->corner[2], face->corner[0]);
    int cuts = (int)clamp_f(max_f(vec_length(u), vec_length(v)) / SAMPLE_SPACING, 2, MOST_CUTS);
    triangle last = {0}; // Most points are near the same triangle as the one before.
    bool found = false;
    for (int i = 0; i <= cuts; i++) {
        for (int j = 0; i + j <= cuts; j++) {
            vec3 sample = vec_mad(vec_mad(face->corner[0], u, (float)i / (float)cuts), v,
                                  (float)j / (float)cuts);
            if (found && is_near(sample, &last))
                continue;
            mesh_hit hit;
            found = bvh_nearest(mesh, (capsule){sample, sample, OBJECT_MESH_ERROR}, &hit);
            if (!found)
                return false;
            for (unsigned k = 0; k < 3; k++)
                last.corner[k] = packet_corner(&mesh->packets[hit.triangle / PACKET_SIZE],
                                               hit.triangle % PACKET_SIZE, k);
        }
    }
    return true;
}

// Drops the simplified triangles that stray from the authored ones, and then adds back the authored
// ones that nothing covers. The result need not be connected: its cracks are thinner than anything
// that is swept against it.
static bool repair(list *fewer, const list *authored, const mesh_bvh *exact) {
    triangle *faces = fewer->items;
    size_t kept = 0;
    for (size_t i = 0; i < fewer->count; i++)
        if (lies_on(&faces[i], exact))
            faces[kept++] = faces[i];
    fewer->count = kept;
    bvh_builder builder = BVH_BUILDER_EMPTY;
    mesh_bvh cover = {0};
    bool ok = kept == 0 || build_bvh(&builder, fewer, &cover);
    const triangle *originals = authored->items;
    for (size_t i = 0; ok && i < authored->count; i++)
        if (kept == 0 || !lies_on(&originals[i], &cover))
            ok = triangles_add(fewer, originals[i]);
    bvh_builder_free(&builder);
    return ok;
}

static bool simplify(const welded_mesh *mesh, float error, list *fewer) {
    const float *positions = &mesh->vertices->x;
    float size = meshopt_simplifyScale(positions, mesh->vertex_count, sizeof(vec3));
    size_t count = meshopt_simplify(mesh->fewer, mesh->indexes, mesh->index_count, positions,
                                    mesh->vertex_count, sizeof(vec3), 0, error / size, 0, NULL);
    fewer->count = 0;
    for (const unsigned *index = mesh->fewer; index < mesh->fewer + count; index += 3)
        if (!triangles_add(fewer, (triangle){{mesh->vertices[index[0]], mesh->vertices[index[1]],
                                              mesh->vertices[index[2]]}}))
            return false;
    return true;
}

// Replaces the triangles with fewer, if it finds a mesh that is measured to lie within
// OBJECT_MESH_ERROR of them, both ways. Returns false when out of memory.
static bool simplify_triangles(list *faces) {
    if (faces->count <= FEW_TRIANGLES)
        return true;
    welded_mesh welded;
    bvh_builder exact_builder = BVH_BUILDER_EMPTY;
    mesh_bvh exact;
    list fewer = LIST_OF(triangle);
    bool ok = weld(faces, &welded) && build_bvh(&exact_builder, faces, &exact) &&
              simplify(&welded, SIMPLIFIER_ERROR, &fewer) && repair(&fewer, faces, &exact);
    bool better = ok && fewer.count < faces->count;
    list_free(better ? faces : &fewer);
    if (better)
        *faces = fewer;
    bvh_builder_free(&exact_builder);
    free(welded.vertices);
    free(welded.indexes);
    free(welded.fewer);
    return ok;
}

// ---- Measuring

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

bool shape_bake(const source_mesh *mesh, bvh_builder *builder, object_shape *shape) {
    list faces = LIST_OF(triangle);
    branch tree = {0};
    *shape = (object_shape){0};
    bool ok = triangles_add_run(&faces, mesh, 0, mesh->triangle_count, (double[3]){0});
    if (ok && faces.count > 0) {
        measure_bounds(faces.items, faces.count, shape);
        measure_mass(faces.items, faces.count, shape);
        ok = simplify_triangles(&faces) &&
             bvh_build(builder, faces.items, faces.count, NULL, NULL, &tree);
    }
    ok = ok && bvh_build_parent(builder, &tree, faces.count > 0, &shape->root);
    list_free(&faces);
    return ok;
}
