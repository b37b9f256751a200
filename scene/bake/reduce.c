#include "scene/bake/reduce.h"

#include <meshoptimizer.h>
#include <stdlib.h>

#include "collision/geometry/tolerance.h"
#include "scene/bake/bvh_build.h"

// A mesh this small is cheap as it is.
enum { FEW_TRIANGLES = 128 };

// The simplifier's figure is an average. Asked for this, it leaves least to mend on real scans.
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

static bool plant(forest *trees, list *faces, mesh_bvh *mesh) {
    branch tree;
    uint32_t root;
    if (!forest_plant(trees, faces->items, faces->count, NULL, NULL, &tree) ||
        !forest_join(trees, &tree, 1, &root))
        return false;
    *mesh = forest_surface(trees, root);
    return true;
}

// Whether a lattice of points on the triangle, a few millimetres apart, is near `mesh`.
static bool lies_on(const triangle *face, const mesh_bvh *mesh) {
    vec3 u = vec_sub(face->corner[1], face->corner[0]);
    vec3 v = vec_sub(face->corner[2], face->corner[0]);
    int cuts = (int)clamp_f(max_f(vec_length(u), vec_length(v)) / SAMPLE_SPACING, 2, MOST_CUTS);
    for (int i = 0; i <= cuts; i++) {
        for (int j = 0; i + j <= cuts; j++) {
            vec3 sample = vec_mad(vec_mad(face->corner[0], u, (float)i / (float)cuts), v,
                                  (float)j / (float)cuts);
            if (!bvh_overlaps(mesh, (capsule){sample, sample, OBJECT_MESH_ERROR}))
                return false;
        }
    }
    return true;
}

// Drops the simplified triangles that stray from the authored ones, and then adds back the authored
// ones that nothing covers. The result need not be connected: its cracks are thinner than anything
// that is swept against it.
static bool mend(list *fewer, const list *authored, const mesh_bvh *exact) {
    triangle *faces = fewer->items;
    size_t kept = 0;
    for (size_t i = 0; i < fewer->count; i++)
        if (lies_on(&faces[i], exact))
            faces[kept++] = faces[i];
    fewer->count = kept;
    forest trees = FOREST_EMPTY;
    mesh_bvh cover = {0};
    bool ok = kept == 0 || plant(&trees, fewer, &cover);
    const triangle *originals = authored->items;
    for (size_t i = 0; ok && i < authored->count; i++)
        if (!lies_on(&originals[i], &cover))
            ok = triangles_add(fewer, originals[i]);
    forest_free(&trees);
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

bool reduce_triangles(list *faces) {
    if (faces->count <= FEW_TRIANGLES)
        return true;
    welded_mesh welded;
    forest exact_trees = FOREST_EMPTY;
    mesh_bvh exact;
    list fewer = LIST_OF(triangle);
    bool ok = weld(faces, &welded) && plant(&exact_trees, faces, &exact) &&
              simplify(&welded, SIMPLIFIER_ERROR, &fewer) && mend(&fewer, faces, &exact);
    bool better = ok && fewer.count < faces->count;
    list_free(better ? faces : &fewer);
    if (better)
        *faces = fewer;
    forest_free(&exact_trees);
    free(welded.vertices);
    free(welded.indexes);
    free(welded.fewer);
    return ok;
}
