#include "collision/geometry/vec.h"

float angle_of(float y, float x) {
    // Two halvings of an angle in the first quadrant leave a tangent whose series converges
    // quickly.
    double length = __builtin_sqrt((double)x * x + (double)y * y);
    if (length == 0)
        return 0;
    double tangent = y / (length + abs_f(x));
    tangent /= 1 + __builtin_sqrt(1 + tangent * tangent);
    double series = 0;
    UNROLL_IF_NATIVE(9)
    for (int n = 17; n > 0; n -= 2)
        series = 1.0 / n - series * tangent * tangent;
    float angle = (float)(4 * tangent * series);
    return x >= 0 ? angle : (y < 0 ? -VEC_PI : VEC_PI) - angle;
}

// The sine and cosine of libm differ between platforms in their last bit, so these are Taylor
// series, summed in double precision over at most half a turn.
quat quat_about(vec3 axis, float angle) {
    const double turn = 6.283185307179586;
    double half = (double)clamp_f(angle, -1e9F, 1e9F) / 2;
    half -= turn * (double)(long long)(half / turn + (half < 0 ? -0.5 : 0.5));
    double square = half * half;
    double sine = 1;
    double cosine = 1;
    for (int n = 20; n > 0; n -= 2) {
        sine = 1 - sine * square * (1.0 / (n * (n + 1)));
        cosine = 1 - cosine * square * (1.0 / (n * (n - 1)));
    }
    vec3 part = vec_scale(axis, (float)(sine * half));
    return (quat){part.x, part.y, part.z, (float)cosine};
}

quat quat_between(vec3 from, vec3 to) {
    float w = 1 + vec_dot(from, to);
    vec3 axis = vec_cross(from, to);
    if (w < 1e-6F) // Opposite directions: any axis at right angles to them serves.
        axis = vec_cross(from, abs_f(from.x) < 0.5F ? (vec3){1, 0, 0} : (vec3){0, 1, 0});
    return quat_unit((quat){axis.x, axis.y, axis.z, w});
}

quat quat_from_axes(vec3 x, vec3 y, vec3 z) {
    // Each row is the quaternion times one of its components; take one far from zero.
    if (x.x + y.y + z.z > 0)
        return quat_unit((quat){y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z});
    if (x.x >= y.y && x.x >= z.z)
        return quat_unit((quat){1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y});
    if (y.y >= z.z)
        return quat_unit((quat){x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z});
    return quat_unit((quat){x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x});
}

quat quat_blend(quat a, quat b, float t) {
    float s = 1 - t;
    if (a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w < 0)
        t = -t;
    return quat_unit(
        (quat){a.x * s + b.x * t, a.y * s + b.y * t, a.z * s + b.z * t, a.w * s + b.w * t});
}

pose pose_blend(pose from, pose to, vec3 point, float t) {
    quat rotation = quat_blend(from.rotation, to.rotation, t);
    vec3 reached = vec_lerp(pose_apply(from, point), pose_apply(to, point), t);
    return (pose){vec_sub(reached, quat_rotate(rotation, point)), rotation};
}

float quat_heading(quat turn) {
    return 2 * (turn.w < 0 ? angle_of(-turn.y, -turn.w) : angle_of(turn.y, turn.w));
}
