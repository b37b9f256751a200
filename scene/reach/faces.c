#include "scene/reach/faces.h"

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
        if (box.half.x >= 0 && region_overlaps(branch_extent(box), space) &&
            !faces_under(baked, box.child, space, visit, context))
            return false;
    }
    return true;
}

bool faces_ray(const baked_scene *baked, vec3 from, vec3 direction, float most, mesh_hit *hit) {
    mesh_bvh statics = baked_statics(baked, FILTER_BODY);
    mesh_hit hits[2];
    if (!(bvh_line(&statics, from, direction, most, 0, hits) & 1))
        return false;
    *hit = hits[0];
    return true;
}

region faces_extent(const baked_scene *baked) {
    region extent = REGION_EMPTY;
    for (unsigned lane = 0; lane < PACKET_SIZE; lane++) {
        branch box = node_branch(baked_statics(baked, FILTER_BODY).tops, lane);
        if (box.half.x >= 0)
            extent = region_union(extent, branch_extent(box));
    }
    return extent;
}
