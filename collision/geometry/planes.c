// If the best motion for the planes so far breaks the next one, the new best lies on that plane.
// The same holds within a plane, and then along a line, where the answer is a clamp.
#include "collision/geometry/planes.h"

#define SLACK 2e-6F    // Metres by which a plane may be broken: rounding, far below any skin.
#define PARALLEL 1e-7F // The squared sine under which two directions count as one.

static float shortfall(plane limit, vec3 motion) {
    return limit.least - vec_dot(limit.normal, motion);
}

static bool solve_on_line(const plane *planes, int count, vec3 along, vec3 *motion) {
    float low = -1e30F;
    float high = 1e30F;
    for (int i = 0; i < count; i++) {
        float rate = vec_dot(planes[i].normal, along);
        float needed = shortfall(planes[i], *motion) - SLACK;
        if (rate * rate < PARALLEL) {
            if (needed > SLACK)
                return false;
        } else if (rate > 0) {
            low = max_f(low, needed / rate);
        } else {
            high = min_f(high, needed / rate);
        }
    }
    *motion = vec_mad(*motion, along, clamp_f(0, low, high));
    return low <= high;
}

static bool solve_on_plane(const plane *planes, int index, vec3 wanted, vec3 *motion) {
    vec3 normal = planes[index].normal;
    vec3 nearest = vec_mad(wanted, normal, shortfall(planes[index], wanted));
    *motion = nearest;
    for (int i = 0; i < index; i++) {
        if (shortfall(planes[i], *motion) <= SLACK)
            continue;
        vec3 crease = vec_cross(normal, planes[i].normal);
        float sine2 = vec_length2(crease);
        if (sine2 < PARALLEL) {
            if (vec_dot(normal, planes[i].normal) < 0)
                return false;
            continue;
        }
        *motion =
            vec_mad(nearest, vec_cross(crease, normal), shortfall(planes[i], nearest) / sine2);
        if (!solve_on_line(planes, i, vec_scale(crease, 1 / sqrt_f(sine2)), motion))
            return false;
    }
    return true;
}

bool planes_solve(const plane *planes, int count, vec3 wanted, vec3 *motion) {
    *motion = wanted;
    for (int i = 0; i < count; i++)
        if (shortfall(planes[i], *motion) > SLACK && !solve_on_plane(planes, i, wanted, motion))
            return false;
    return true;
}
