#include "collision/geometry/mesh_bvh.h"

const kernel *kernel_best(void) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return &kernel_avx2;
#endif
    return &kernel_baseline;
}

bool bvh_sweep_move(const mesh_bvh *mesh, const capsule_move *move, float skin, mesh_hit *hit) {
    return kernel_best()->sweep(mesh, move, skin, hit);
}

bool bvh_nearest_to(const mesh_bvh *mesh, const capsule *probe, mesh_hit *hit) {
    return kernel_best()->nearest(mesh, probe, hit);
}

float bvh_clearance(const mesh_bvh *mesh, const capsule *probe) {
    return kernel_best()->clearance(mesh, probe);
}

bool bvh_may_enter(const mesh_bvh *mesh, capsule probe, slab layer) {
    return kernel_best()->may_enter(mesh, probe, layer);
}

unsigned bvh_line(const mesh_bvh *mesh, vec3 origin, vec3 direction, float forward, float backward,
                  mesh_hit hits[2]) {
    return kernel_best()->line(mesh, origin, direction, forward, backward, hits);
}

unsigned bvh_plumb(const mesh_bvh *mesh, vec3 origin, float length, mesh_hit *up, mesh_hit *down) {
    return kernel_best()->plumb(mesh, origin, length, up, down);
}

bool bvh_ground(const mesh_bvh *mesh, footprint foot, float *height) {
    return kernel_best()->ground(mesh, foot, height);
}

bool bvh_visit(const mesh_bvh *mesh, capsule probe, packet_visitor *visit, void *context) {
    return kernel_best()->visit(mesh, probe, visit, context);
}

uint32_t bvh_narrow(const mesh_bvh *mesh, region space, box_node *tops, uint32_t most) {
    return kernel_best()->narrow(mesh, space, tops, most);
}
