#include "scene/reach/faces.h"

static region extent_of(branch box) {
    return (region){vec_sub(box.centre, box.half), vec_add(box.centre, box.half)};
}

static bool visit_packet(const packet *triangles, region space, face_visitor *visit,
                         void *context) {
    for (unsigned lane = 0; lane < triangles->count; lane++) {
        face face = {{packet_corner(triangles, lane, 0), packet_corner(triangles, lane, 1),
                      packet_corner(triangles, lane, 2)},
                     packet_normal(triangles, lane)};
        if (region_overlaps(face_extent(&face), space) && !visit(&face, context))
            return false;
    }
    return true;
}

bool faces_under(const baked_scene *baked, uint32_t tree, region space, face_visitor *visit,
                 void *context) {
    mesh_bvh all = baked_bvh(baked, 0);
    if (tree & CHILD_PACKET)
        return visit_packet(&all.packets[tree & ~CHILD_PACKET], space, visit, context);
    for (unsigned lane = 0; lane < PACKET_SIZE; lane++) {
        branch box = node_branch(&all.nodes[tree], lane);
        if (box.half.x >= 0 && region_overlaps(extent_of(box), space) &&
            !faces_under(baked, box.child, space, visit, context))
            return false;
    }
    return true;
}

region faces_extent(const baked_scene *baked) {
    region extent = REGION_EMPTY;
    for (unsigned lane = 0; lane < PACKET_SIZE; lane++) {
        branch box = node_branch(baked_statics(baked, LAYER_BODY).tops, lane);
        if (box.half.x >= 0)
            extent = region_with(region_with(extent, extent_of(box).low), extent_of(box).high);
    }
    return extent;
}
