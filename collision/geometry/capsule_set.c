#include "collision/geometry/capsule_set.h"

uint32_t capsule_set_nearest(const capsule_set *set, uint32_t which, const mesh_bvh *mesh,
                             pose frame, mesh_hit *hits) {
    matrix placed = matrix_of(frame);
    uint32_t found = 0;
#ifndef __wasm__ // A browser has two hands to solve, and the kernel would be more to download.
    found = kernel_best()->nearest_each(mesh, set, &placed, &which, hits);
#endif
    for (; which; which &= which - 1) {
        unsigned i = (unsigned)__builtin_ctz(which);
        found |= (uint32_t)bvh_nearest(mesh, capsule_set_at(set, &placed, i), &hits[i]) << i;
    }
    return found;
}
