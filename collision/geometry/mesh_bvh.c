#include "collision/geometry/mesh_bvh.h"

#include "collision/geometry/kernel.h"

const kernel *kernel_best(void) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2"))
        return &kernel_avx2;
#endif
    return &kernel_baseline;
}

bool surface_sweep_move(const surface *mesh, const capsule_move *move, float skin,
                        surface_hit *hit) {
    return kernel_best()->sweep(mesh, move, skin, hit);
}

bool surface_nearest_to(const surface *mesh, const capsule *probe, surface_hit *hit) {
    return kernel_best()->nearest(mesh, probe, hit);
}

float surface_clearance(const surface *mesh, const capsule *probe) {
    return kernel_best()->clearance(mesh, probe);
}

bool surface_may_enter(const surface *mesh, capsule probe, slab layer) {
    return kernel_best()->may_enter(mesh, probe, layer);
}

unsigned surface_line(const surface *mesh, vec3 origin, vec3 direction, float forward,
                      float backward, surface_hit hits[2]) {
    return kernel_best()->line(mesh, origin, direction, forward, backward, hits);
}

unsigned surface_plumb(const surface *mesh, vec3 origin, float length, surface_hit *up,
                       surface_hit *down) {
    return kernel_best()->plumb(mesh, origin, length, up, down);
}

bool surface_ground(const surface *mesh, footprint foot, float *height) {
    return kernel_best()->ground(mesh, foot, height);
}

bool surface_visit(const surface *mesh, capsule probe, packet_visitor *visit, void *context) {
    return kernel_best()->visit(mesh, probe, visit, context);
}

uint32_t surface_narrow(const surface *mesh, region space, box_node *tops, uint32_t most) {
    return kernel_best()->narrow(mesh, space, tops, most);
}
