#include "scene/bake/reduce.h"

#include <meshoptimizer.h>
#include <stdlib.h>

#include "collision/tolerance.h"
#include "scene/bake/forest.h"

// A mesh this small is cheap as it is.
enum { FEW_TRIANGLES = 128, MOST_TRIES = 6 };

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

static bool plant(forest *trees, list *faces, surface *mesh) {
    branch tree;
    uint32_t root;
    if (!forest_plant(trees, faces->items, faces->count, NULL, NULL, &tree) ||
        !forest_join(trees, &tree, 1, &root))
        return false;
    *mesh = forest_surface(trees, root);
    return true;
}

// Whether the corners, the middles of the edges and the centre of every triangle are near `mesh`.
static bool lies_on(const list *faces, const surface *mesh) {
    for (size_t i = 0; i < faces->count; i++) {
        const vec3 *c = ((const triangle *)faces->items)[i].corner;
        for (int k = 0; k < 7; k++) {
            vec3 sample = k < 6 ? vec_lerp(c[k % 3], c[(k + 1) % 3], k < 3 ? 0 : 0.5F)
                                : vec_scale(vec_add(vec_add(c[0], c[1]), c[2]), 1.0F / 3);
            if (!surface_overlaps(mesh, (capsule){sample, sample, OBJECT_MESH_ERROR}))
                return false;
        }
    }
    return true;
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
    surface exact;
    list fewer = LIST_OF(triangle);
    bool ok = weld(faces, &welded) && plant(&exact_trees, faces, &exact);

    // The simplifier's own figure is an average, so its results are measured, and it is asked for
    // less until one passes.
    bool close = false;
    float error = OBJECT_MESH_ERROR / 2;
    for (int attempt = 0; ok && !close && attempt < MOST_TRIES; attempt++) {
        forest trees = FOREST_EMPTY;
        surface reduced;
        ok = simplify(&welded, error, &fewer);
        if (ok && fewer.count > 0) {
            ok = plant(&trees, &fewer, &reduced);
            close = ok && lies_on(&fewer, &exact) && lies_on(faces, &reduced);
        }
        forest_free(&trees);
        error *= 0.65F;
    }
    list_free(close ? faces : &fewer);
    if (close)
        *faces = fewer;
    forest_free(&exact_trees);
    free(welded.vertices);
    free(welded.indexes);
    free(welded.fewer);
    return ok;
}
