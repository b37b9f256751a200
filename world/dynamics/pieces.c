#include "world/dynamics/pieces.h"

// A hull is as good as the surface where its radius is no more than the one, and its points' own
// hull is within the other of a triangle.
#define MOST_RADIUS 0.00025F
#define MOST_HOLLOW 0.0003F

#define NEAR_GAP 0.001F // Beyond this, both grow by half of the further distance.

// Hulls that are nearer than this may have surfaces that are well apart, or that cross.
#define LEAST_HULL_GAP 0.00025F

// A box or a triangle starts with its distance from the first mesh's sphere, which rules out most.
static void visit_scenery(const mesh_pair *meshes, const matrix *frame, piece_pair pair,
                          piece_visitor *visit, void *context) {
    piece part = pair.pieces[1];
    region extent = REGION_EMPTY;
    if (part.kind == PIECE_BOX)
        extent = branch_extent(node_branch(part.source, part.lane));
    for (unsigned k = 0; part.kind == PIECE_TRIANGLE && k < 3; k++)
        extent = region_with(extent, packet_corner(part.source, part.lane, k));
    vec3 centre = matrix_apply(frame, meshes->shape->centre);
    vec3 offset = vec_sub(centre, vec_min(vec_max(centre, extent.low), extent.high));
    pair.distance = vec_length(offset) - meshes->shape->radius - 2 * meshes->padding;
    pair.normal = vec_unit(offset, pair.normal);
    visit(&pair, context);
}

static void visit_boxes(const mesh_pair *meshes, const matrix *frame, piece_pair pair,
                        const box_node *node, piece_visitor *visit, void *context) {
    for (unsigned lane = 0; lane < PACKET_SIZE; lane++) {
        pair.pieces[1] = (piece){node, PIECE_BOX, (uint8_t)lane};
        if (node->half[0][lane] >= 0)
            visit_scenery(meshes, frame, pair, visit, context);
    }
}

void pieces_visit_tops(const mesh_pair *meshes, const matrix *frame, piece_visitor *visit,
                       void *context) {
    const hull_node *const *roots = meshes->roots;
    piece_pair pair = {.pieces = {{roots[0], PIECE_HULL, 0}, {roots[1], PIECE_HULL, 0}},
                       .normal = {0, 1, 0}};
    if (roots[0]->count == 0 || (roots[1] && roots[1]->count == 0))
        return;
    if (roots[1]) {
        pair.normal = vec_unit(matrix_apply(frame, meshes->shape->centre), pair.normal);
        visit(&pair, context);
    }
    for (uint32_t top = 0; !roots[1] && top < meshes->meshes[1].top_count; top++)
        visit_boxes(meshes, frame, pair, &meshes->meshes[1].tops[top], visit, context);
}

void pieces_visit_children(const mesh_pair *meshes, const matrix *frame, const piece_pair *parent,
                           int side, piece_visitor *visit, void *context) {
    const mesh_bvh *mesh = &meshes->meshes[side];
    piece_pair pair = {{parent->pieces[0], parent->pieces[1]}, .normal = parent->normal};
    piece whole = parent->pieces[side];
    if (whole.kind == PIECE_BOX) {
        uint32_t child = ((const box_node *)whole.source)->child[whole.lane];
        if (!(child & CHILD_PACKET)) {
            visit_boxes(meshes, frame, pair, bvh_node(mesh, child), visit, context);
            return;
        }
        const packet *triangles = bvh_packet(mesh, child & ~CHILD_PACKET);
        for (uint32_t lane = 0; lane < triangles->count; lane++) {
            pair.pieces[1] = (piece){triangles, PIECE_TRIANGLE, (uint8_t)lane};
            visit_scenery(meshes, frame, pair, visit, context);
        }
        return;
    }
    const hull_node *node = whole.source;
    for (uint32_t i = 0; i < (node->triangles ? node->triangles : 2U); i++) {
        uint32_t number = node->triangles ? hull_trees_triangles(meshes->trees, node)[i] : 0;
        pair.pieces[side] =
            node->triangles
                ? (piece){bvh_packet(mesh, number / PACKET_SIZE), PIECE_TRIANGLE,
                          (uint8_t)(number % PACKET_SIZE)}
                : (piece){hull_trees_node(meshes->trees, node->first + i), PIECE_HULL, 0};
        visit(&pair, context);
    }
}

static hull hull_of(const hull_trees *trees, piece part, hull_block blocks[2]) {
    if (part.kind == PIECE_HULL)
        return hull_trees_hull(trees, part.source);
    if (part.kind == PIECE_TRIANGLE) {
        vec3 a = packet_corner(part.source, part.lane, 0);
        vec3 b = packet_corner(part.source, part.lane, 1);
        vec3 c = packet_corner(part.source, part.lane, 2);
        *blocks = (hull_block){{a.x, b.x, c.x, c.x}, {a.y, b.y, c.y, c.y}, {a.z, b.z, c.z, c.z}};
        return (hull){blocks, 3, 0};
    }
    region box = branch_extent(node_branch(part.source, part.lane));
    for (int end = 0; end < 2; end++) {
        float z = end ? box.high.z : box.low.z;
        blocks[end] = (hull_block){{box.low.x, box.high.x, box.low.x, box.high.x},
                                   {box.low.y, box.low.y, box.high.y, box.high.y},
                                   {z, z, z, z}};
    }
    return (hull){blocks, 8, 0};
}

void pieces_load(const mesh_pair *meshes, const piece_pair *pair, piece_hulls *loaded) {
    for (int side = 0; side < 2; side++)
        loaded->hulls[side] = hull_of(meshes->trees, pair->pieces[side], loaded->blocks[side]);
    loaded->hulls[1].radius += meshes->padding;
}

float piece_size(piece part) {
    if (part.kind == PIECE_HULL)
        return ((const hull_node *)part.source)->size;
    if (part.kind == PIECE_BOX)
        return 2 * vec_length(node_branch(part.source, part.lane).half);
    vec3 corner = packet_corner(part.source, part.lane, 0);
    return sqrt_f(max_f(vec_length2(vec_sub(packet_corner(part.source, part.lane, 1), corner)),
                        vec_length2(vec_sub(packet_corner(part.source, part.lane, 2), corner))));
}

static float radius_of(piece part) {
    return part.kind == PIECE_HULL ? ((const hull_node *)part.source)->radius : 0;
}

// What is still far off needs only to be roughly right.
static float leeway_of(const hull_gap *gap) {
    return max_f(gap->distance - NEAR_GAP, 0) / 2;
}

int pieces_hollow_side(const mesh_pair *meshes, const piece_pair *pair, const hull_gap *gap) {
    const hull_simplex *nearest = &gap->simplex;
    for (int side = 0; side < 2; side++) {
        bool is_corner = true;
        for (int i = 1; i < nearest->count; i++)
            is_corner &= nearest->points[i][side] == nearest->points[0][side];
        if (pair->pieces[side].kind == PIECE_HULL && !is_corner &&
            !bvh_overlaps(&meshes->meshes[side], (capsule){gap->points[side], gap->points[side],
                                                           MOST_HOLLOW + leeway_of(gap)}))
            return side;
    }
    return NEITHER_SIDE;
}

int pieces_side_to_split(const mesh_pair *meshes, const piece_pair *pair, const hull_gap *gap) {
    const piece *parts = pair->pieces;
    if (parts[1].kind == PIECE_BOX)
        return 1;
    float radii[2] = {radius_of(parts[0]), radius_of(parts[1])};
    if (max_f(radii[0], radii[1]) > MOST_RADIUS + leeway_of(gap))
        return radii[1] > radii[0];
    if (!gap->overlap && gap->distance + meshes->padding >= LEAST_HULL_GAP)
        return pieces_hollow_side(meshes, pair, gap);
    if (parts[0].kind == PIECE_TRIANGLE)
        return parts[1].kind == PIECE_TRIANGLE ? NEITHER_SIDE : 1;
    return parts[1].kind == PIECE_HULL && piece_size(parts[1]) > piece_size(parts[0]);
}
