// Up to 32 capsules side by side, such as the links of a hand, which search a surface together.
#pragma once

#include "collision/geometry/matrix.h"
#include "collision/geometry/mesh_bvh.h"

enum { CAPSULE_SET_SIZE = 32 };

// Spare ones must be set too, to any finite numbers.
typedef struct capsule_set {
    float a[3][CAPSULE_SET_SIZE], b[3][CAPSULE_SET_SIZE]; // [axis][capsule]
    float radius[CAPSULE_SET_SIZE];
} capsule_set;

static inline void capsule_set_put(capsule_set *set, unsigned i, capsule one) {
    set->a[0][i] = one.a.x;
    set->a[1][i] = one.a.y;
    set->a[2][i] = one.a.z;
    set->b[0][i] = one.b.x;
    set->b[1][i] = one.b.y;
    set->b[2][i] = one.b.z;
    set->radius[i] = one.radius;
}

// One of them, as `frame` places it.
static inline capsule capsule_set_at(const capsule_set *set, const matrix *frame, unsigned i) {
    return (capsule){matrix_apply(frame, (vec3){set->a[0][i], set->a[1][i], set->a[2][i]}),
                     matrix_apply(frame, (vec3){set->b[0][i], set->b[1][i], set->b[2][i]}),
                     set->radius[i]};
}

// As bvh_nearest, to the bit, for each capsule that has its bit in `which`. `frame` is the set's
// pose in the surface's frame. Returns those whose `hits` it has set.
uint32_t capsule_set_nearest(const capsule_set *set, uint32_t which, const mesh_bvh *mesh,
                             pose frame, mesh_hit *hits);
