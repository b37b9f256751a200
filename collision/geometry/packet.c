#include "collision/geometry/packet.h"

// A triangle this thin for its length has no normal worth trusting in single precision.
#define SLIVER_RATIO 1e-5

double triangle_area_vector(const triangle *face, double normal[3]) {
    const vec3 *c = face->corner;
    double u[3] = {(double)c[1].x - c[0].x, (double)c[1].y - c[0].y, (double)c[1].z - c[0].z};
    double v[3] = {(double)c[2].x - c[0].x, (double)c[2].y - c[0].y, (double)c[2].z - c[0].z};
    normal[0] = u[1] * v[2] - u[2] * v[1];
    normal[1] = u[2] * v[0] - u[0] * v[2];
    normal[2] = u[0] * v[1] - u[1] * v[0];
    return __builtin_sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
}

static void fill_lane(packet *out, unsigned lane, const triangle *face) {
    float longest2 = 0;
    for (int k = 0; k < 3; k++) {
        out->corner[k][0][lane] = face->corner[k].x;
        out->corner[k][1][lane] = face->corner[k].y;
        out->corner[k][2][lane] = face->corner[k].z;
        longest2 =
            max_f(longest2, vec_length2(vec_sub(face->corner[k], face->corner[(k + 1) % 3])));
    }
    double normal[3];
    double length = triangle_area_vector(face, normal);
    for (int axis = 0; axis < 3 && length > SLIVER_RATIO * longest2; axis++)
        out->normal[axis][lane] = (float)(normal[axis] / length);
}

static void mark_first_uses(packet *out, const triangle *faces) {
    for (unsigned i = 0; i < 3 * out->count; i++) {
        vec3 a = faces[i / 3].corner[i % 3];
        vec3 b = faces[i / 3].corner[(i + 1) % 3];
        bool corner_seen = false;
        bool edge_seen = false;
        for (unsigned j = 0; j < i - i % 3; j++) {
            const vec3 *earlier = faces[j / 3].corner;
            if (!vec_equal(a, earlier[j % 3]))
                continue;
            corner_seen = true;
            edge_seen |= vec_equal(b, earlier[(j + 1) % 3]) || vec_equal(b, earlier[(j + 2) % 3]);
        }
        out->new_corners |= (uint32_t)!corner_seen << i;
        out->new_edges |= (uint32_t)!edge_seen << i;
    }
}

void packet_fill(packet *out, const triangle *faces, uint32_t count) {
    out->count = count;
    for (unsigned lane = 0; lane < PACKET_SIZE; lane++)
        fill_lane(out, lane, &faces[lane < count ? lane : 0]);
    mark_first_uses(out, faces);
}

branch branch_around(region extent, uint32_t child) {
    vec3 centre = vec_lerp(extent.low, extent.high, 0.5F);
    vec3 half = vec_max(vec_sub(extent.high, centre), vec_sub(centre, extent.low));
    float slack = 1e-6F + 2e-7F * (vec_length(centre) + vec_length(half));
    return (branch){
        .centre = centre, .half = vec_add(half, (vec3){slack, slack, slack}), .child = child};
}
