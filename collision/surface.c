#include "collision/surface.h"

#include <stddef.h>

#include "collision/kernel.h"

const kernel *kernel_best(void) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2"))
        return &kernel_avx2;
#endif
    return &kernel_baseline;
}

bool surface_sweep(const surface *mesh, capsule from, vec3 to_a, vec3 to_b, float skin,
                   surface_hit *hit) {
    return kernel_best()->sweep(mesh, from, to_a, to_b, skin, hit);
}

bool surface_nearest(const surface *mesh, capsule probe, surface_hit *hit) {
    return kernel_best()->nearest(mesh, probe, hit);
}

bool surface_overlaps(const surface *mesh, capsule probe) {
    return kernel_best()->nearest(mesh, probe, NULL);
}

bool surface_may_enter(const surface *mesh, capsule probe, slab layer) {
    return kernel_best()->may_enter(mesh, probe, layer);
}

unsigned surface_line(const surface *mesh, vec3 origin, vec3 direction, float forward,
                      float backward, surface_hit hits[2]) {
    return kernel_best()->line(mesh, origin, direction, forward, backward, hits);
}

bool surface_ground(const surface *mesh, footprint foot, float *height) {
    return kernel_best()->ground(mesh, foot, height);
}

bool surface_visit(const surface *mesh, capsule probe, packet_visitor *visit, void *context) {
    return kernel_best()->visit(mesh, probe, visit, context);
}

void node_clear(box_node *node) {
    for (unsigned lane = 0; lane < PACKET_SIZE; lane++)
        node_set(node, lane, (branch){.half = {-1e18F, -1e18F, -1e18F}});
}

void node_set(box_node *node, unsigned lane, branch box) {
    node->centre[0][lane] = box.centre.x;
    node->centre[1][lane] = box.centre.y;
    node->centre[2][lane] = box.centre.z;
    node->half[0][lane] = box.half.x;
    node->half[1][lane] = box.half.y;
    node->half[2][lane] = box.half.z;
    node->child[lane] = box.child;
}
