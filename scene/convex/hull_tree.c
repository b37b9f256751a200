#include "scene/convex/hull_tree.h"

#include <meshoptimizer.h>
#include <stdlib.h>
#include <string.h>

#include "base/list.h"

#define FINE_ENOUGH 0.00008F // No point is added to a hull to gain less.

enum { LEAF_TRIANGLES = 4, SAMPLES = 96, BINS = 12, BALANCED_DEPTH = 32 };

typedef struct {
    uint32_t number, corners[3];
    region extent; // Along the axes of the node that is being split.
} face;

typedef struct {
    list nodes, blocks, triangles;

    // Of one mesh.
    const packet *packets;
    list faces, corners;
    uint32_t *seen;     // For each corner, the last node that listed it, from 1.
    hull_block *listed; // The corners of that node.
} tree_builder;

static vec3 corner_at(const tree_builder *builder, uint32_t index) {
    return ((const vec3 *)builder->corners.items)[index];
}

static hull list_corners(tree_builder *builder, uint32_t node, const face *faces, size_t count) {
    hull all = {builder->listed, 0, 0};
    for (size_t i = 0; i < 3 * count; i++) {
        uint32_t corner = faces[i / 3].corners[i % 3];
        if (builder->seen[corner] != node + 1)
            hull_set_point(builder->listed, all.count++, corner_at(builder, corner));
        builder->seen[corner] = node + 1;
    }
    return all;
}

// ---- Choosing a hull's points

// `gap` is that of the last point, which is usually a neighbour.
static float distance_to(const hull *few, vec3 point, hull_gap *gap) {
    static const hull_block ORIGIN;
    matrix frame = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, point};
    hull_distance((hull[2]){{&ORIGIN, 1, 0}, *few}, &frame, 1e30F, gap);
    return gap->overlap ? 0 : vec_distance(point, gap->points[1]);
}

// Adds the corner that is farthest out, as a sample of them tells, until it is full or fine enough.
static hull choose_points(const hull *all, hull_block *blocks) {
    hull few = {blocks, 1, 0};
    hull_set_point(blocks, 0, hull_point(all, hull_support(all, (vec3){0.6F, 0.7F, 0.39F})));
    uint32_t samples = all->count < SAMPLES ? all->count : SAMPLES;
    float at_most[SAMPLES] = {0};
    hull_gap gaps[SAMPLES];
    for (uint32_t i = 0; i < samples; i++) {
        at_most[i] = 1e30F;
        gaps[i] = (hull_gap){.normal = {0, 1, 0}};
    }
    for (uint32_t fresh = UINT32_MAX; samples > 0 && few.count < HULL_MOST_POINTS;) {
        uint32_t farthest = 0;
        for (uint32_t i = 1; i < samples; i++)
            farthest = at_most[i] > at_most[farthest] ? i : farthest;
        if (at_most[farthest] <= FINE_ENOUGH)
            break;
        if (farthest == fresh) {
            hull_set_point(blocks, few.count++,
                           hull_point(all, hull_support(all, gaps[farthest].normal)));
            fresh = UINT32_MAX;
        } else {
            vec3 point = hull_point(all, (uint32_t)((uint64_t)farthest * all->count / samples));
            at_most[farthest] = distance_to(&few, point, &gaps[farthest]);
            fresh = farthest;
        }
    }
    return few;
}

// Finds the radius, and adds what the sample missed while there is space.
static void enclose(hull *few, hull_block *blocks, const hull *all) {
    hull_gap gap = {.normal = {0, 1, 0}};
    float radius = 0;
    vec3 inner = hull_point(few, 0);
    for (uint32_t i = 0; i < all->count; i++) {
        vec3 point = hull_point(all, i);
        if (vec_distance(point, inner) <= radius)
            continue;
        float distance = distance_to(few, point, &gap);
        inner = gap.overlap ? point : gap.points[1];
        if (distance > FINE_ENOUGH && few->count < HULL_MOST_POINTS)
            hull_set_point(blocks, few->count++, point);
        else
            radius = max_f(radius, distance);
    }
    few->radius = radius;
}

// ---- Splitting

// The directions in which the points spread most, next most and least.
static matrix principal_axes(const hull *points) {
    matrix axes = {0};
    for (uint32_t i = 0; i < points->count; i++)
        axes.origin = vec_mad(axes.origin, hull_point(points, i), 1 / (float)points->count);
    vec3 rows[3] = {{0}};
    for (uint32_t i = 0; i < points->count; i++) {
        vec3 offset = vec_scale(vec_sub(hull_point(points, i), axes.origin), 1000);
        rows[0] = vec_mad(rows[0], offset, offset.x);
        rows[1] = vec_mad(rows[1], offset, offset.y);
        rows[2] = vec_mad(rows[2], offset, offset.z);
    }
    matrix spread = {rows[0], rows[1], rows[2], {0, 0, 0}};
    axes.x = (vec3){0.48F, 0.6F, 0.64F};
    for (int i = 0; i < 8; i++)
        axes.x = vec_unit(matrix_apply(&spread, axes.x), axes.x);
    axes.y = quat_rotate(quat_between((vec3){1, 0, 0}, axes.x), (vec3){0, 0.6F, 0.8F});
    for (int i = 0; i < 4; i++) {
        vec3 next = matrix_apply(&spread, axes.y);
        axes.y = vec_unit(vec_mad(next, axes.x, -vec_dot(next, axes.x)), axes.y);
    }
    axes.z = vec_cross(axes.x, axes.y);
    return axes;
}

static float along(vec3 v, int axis) {
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

static int bin_of(const face *one, region whole, int axis) {
    float middle = (along(one->extent.low, axis) + along(one->extent.high, axis)) / 2;
    float low = along(whole.low, axis);
    float share = (middle - low) / max_f(along(whole.high, axis) - low, 1e-9F);
    return (int)clamp_f(share * BINS, 0, BINS - 1);
}

typedef struct {
    region extent;
    size_t count;
} bin;

static bin joined(bin a, bin b) {
    return (bin){region_union(a.extent, b.extent), a.count + b.count};
}

static float cost_of(bin group) {
    vec3 size = vec_sub(group.extent.high, group.extent.low);
    return (size.x * size.y + size.y * size.z + size.z * size.x) * (float)group.count;
}

// Reorders the faces into two groups, by the areas of their boxes, and returns the first's count.
static size_t split(face *faces, size_t count, region whole) {
    float least = 1e38F;
    int best_axis = 0;
    int best_cut = 0;
    for (int axis = 0; axis < 3; axis++) {
        bin bins[BINS];
        bin after[BINS + 1];
        for (int i = 0; i < BINS; i++)
            bins[i] = (bin){REGION_EMPTY, 0};
        bin before = after[BINS] = bins[0];
        for (size_t i = 0; i < count; i++) {
            bin *into = &bins[bin_of(&faces[i], whole, axis)];
            *into = joined(*into, (bin){faces[i].extent, 1});
        }
        for (int i = BINS; i-- > 0;)
            after[i] = joined(after[i + 1], bins[i]);
        for (int cut = 1; cut < BINS; cut++) {
            before = joined(before, bins[cut - 1]);
            float cost =
                before.count && after[cut].count ? cost_of(before) + cost_of(after[cut]) : least;
            if (cost < least) {
                least = cost;
                best_axis = axis;
                best_cut = cut;
            }
        }
    }
    size_t first = 0;
    for (size_t i = 0; i < count; i++) {
        if (bin_of(&faces[i], whole, best_axis) < best_cut) {
            face moved = faces[i];
            faces[i] = faces[first];
            faces[first++] = moved;
        }
    }
    return first ? first : count / 2;
}

static region measure_faces(const tree_builder *builder, const matrix *axes, face *faces,
                            size_t count) {
    region whole = REGION_EMPTY;
    for (face *one = faces; one < faces + count; one++) {
        one->extent = REGION_EMPTY;
        for (int k = 0; k < 3; k++)
            one->extent =
                region_with(one->extent, matrix_unapply(axes, corner_at(builder, one->corners[k])));
        whole = region_union(whole, one->extent);
    }
    return whole;
}

// ---- Building

static bool build_node(tree_builder *builder, uint32_t number, face *faces, size_t count,
                       int depth) {
    hull shape = list_corners(builder, number, faces, count);
    hull_block chosen[HULL_MOST_POINTS / HULL_BLOCK];
    if (shape.count > HULL_MOST_POINTS) {
        hull all = shape;
        shape = choose_points(&all, chosen);
        enclose(&shape, chosen, &all);
    }
    matrix axes = principal_axes(&shape);
    region whole = measure_faces(builder, &axes, faces, count);
    bool leaf = count <= LEAF_TRIANGLES;
    hull_node node = {.block = (uint32_t)builder->blocks.count,
                      .first = (uint32_t)(leaf ? builder->triangles.count : builder->nodes.count),
                      .radius = shape.radius,
                      .size = vec_distance(whole.low, whole.high),
                      .count = (uint8_t)shape.count,
                      .triangles = (uint8_t)(leaf ? count : 0)};
    ((hull_node *)builder->nodes.items)[number] = node;
    for (uint32_t i = 0; i * HULL_BLOCK < shape.count; i++)
        if (!list_push(&builder->blocks, &shape.blocks[i]))
            return false;
    for (size_t i = 0; leaf && i < count; i++)
        if (!list_push(&builder->triangles, &faces[i].number))
            return false;
    if (leaf)
        return true;
    size_t first = depth < BALANCED_DEPTH ? split(faces, count, whole) : count / 2;
    return list_add(&builder->nodes, 2) &&
           build_node(builder, node.first, faces, first, depth + 1) &&
           build_node(builder, node.first + 1, faces + first, count - first, depth + 1);
}

static bool add_packet(const packet *triangles, void *context) {
    tree_builder *builder = context;
    face *faces = list_add(&builder->faces, triangles->count);
    vec3 *corners = list_add(&builder->corners, 3 * (size_t)triangles->count);
    for (uint32_t i = 0; faces && corners && i < 3 * triangles->count; i++) {
        faces[i / 3].number = (uint32_t)(triangles - builder->packets) * PACKET_SIZE + i / 3;
        corners[i] = packet_corner(triangles, i / 3, i % 3);
    }
    return faces && corners;
}

static bool build_tree(tree_builder *builder, const baked_scene *baked, uint32_t number) {
    const object_shape *shape = baked_shape(baked, number);
    mesh_bvh mesh = baked_bvh(baked, shape->root);
    builder->packets = mesh.packets;
    builder->faces.count = builder->corners.count = 0;
    if (!bvh_visit(&mesh, (capsule){shape->centre, shape->centre, 2 * shape->radius}, add_packet,
                   builder))
        return false;
    size_t count = builder->corners.count;
    if (count == 0)
        return true;
    builder->seen = malloc(count * sizeof *builder->seen);
    builder->listed = malloc((count / HULL_BLOCK + 1) * sizeof *builder->listed);
    bool built = builder->seen && builder->listed;
    if (built) {
        vec3 *corners = builder->corners.items;
        face *faces = builder->faces.items;
        meshopt_generateVertexRemap(builder->seen, NULL, count, corners, count, sizeof *corners);
        for (size_t i = 0; i < count; i++) {
            corners[builder->seen[i]] = corners[i]; // They are numbered as they first occur.
            faces[i / 3].corners[i % 3] = builder->seen[i];
            builder->seen[i] = 0;
        }
        built = build_node(builder, number, faces, count / 3, 0);
    }
    free(builder->seen);
    free(builder->listed);
    return built;
}

static size_t append(hull_trees *trees, const list *array) {
    size_t offset = trees->size;
    if (array->count)
        memcpy((char *)trees + offset, array->items, array->count * array->size);
    trees->size += array->count * array->size;
    return offset;
}

hull_trees *hull_trees_build(const baked_scene *baked) {
    tree_builder builder = {.nodes = LIST_OF(hull_node),
                            .blocks = LIST_OF(hull_block),
                            .triangles = LIST_OF(uint32_t),
                            .faces = LIST_OF(face),
                            .corners = LIST_OF(vec3)};
    bool built = list_lengthen(&builder.nodes, baked->shapes.count, sizeof(hull_node));
    for (uint32_t shape = 0; built && shape < baked->shapes.count; shape++)
        built = build_tree(&builder, baked, shape);
    hull_trees *trees = built ? malloc(sizeof *trees + builder.nodes.count * sizeof(hull_node) +
                                       builder.blocks.count * sizeof(hull_block) +
                                       builder.triangles.count * sizeof(uint32_t))
                              : NULL;
    if (trees) {
        trees->size = sizeof *trees;
        trees->blocks = append(trees, &builder.blocks);
        trees->nodes = append(trees, &builder.nodes);
        trees->triangles = append(trees, &builder.triangles);
    }
    list_free(&builder.nodes);
    list_free(&builder.blocks);
    list_free(&builder.triangles);
    list_free(&builder.faces);
    list_free(&builder.corners);
    return trees;
}
