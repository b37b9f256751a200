#include "world/dynamics/rigid_body.h"

#include <math.h>
#include <stdlib.h>

#include "collision/geometry/tolerance.h"

#define MOST_SPIN (2 * THROW_MAX_SPIN)

rigid_body *rigid_create(mass_spread spread) {
    rigid_body *body = malloc(sizeof *body);
    if (body)
        *body = (rigid_body){.rotation = QUAT_IDENTITY, .spread = spread};
    return body;
}

rigid_body *rigid_create_pusher(void) {
    rigid_body *pusher = rigid_create((mass_spread){0});
    if (pusher)
        pusher->is_pusher = true;
    return pusher;
}

void rigid_free(rigid_body *body) {
    free(body);
}

void rigid_place(rigid_body *body, pose at) {
    vec3 offset = quat_rotate(at.rotation, body->spread.centre);
    body->centre[0] = (double)at.position.x + offset.x;
    body->centre[1] = (double)at.position.y + offset.y;
    body->centre[2] = (double)at.position.z + offset.z;
    body->rotation = at.rotation;
}

pose rigid_pose(const rigid_body *body) {
    return (pose){vec_scale(rigid_arm(body, quat_rotate(body->rotation, body->spread.centre)), -1),
                  body->rotation};
}

void rigid_slow(rigid_body *body, float share) {
    body->velocity.linear = vec_scale(body->velocity.linear, share);
    body->velocity.angular = vec_scale(body->velocity.angular, share);
}

static matrix inertia_of(const rigid_body *body) {
    const float *m = body->spread.inertia;
    float more = body->ballast * (m[0] + m[1] + m[2]);
    return (matrix){
        {m[0] + more, m[3], m[4]}, {m[3], m[1] + more, m[5]}, {m[4], m[5], m[2] + more}, {0, 0, 0}};
}

static matrix inverse_of(matrix m) {
    float scale = 1 / max_f(m.x.x + m.y.y + m.z.z, 1e-12F); // So that no product underflows.
    m = (matrix){vec_scale(m.x, scale), vec_scale(m.y, scale), vec_scale(m.z, scale), m.origin};
    scale /= max_f(vec_dot(m.x, vec_cross(m.y, m.z)), 1e-9F);
    return (matrix){vec_scale(vec_cross(m.y, m.z), scale), vec_scale(vec_cross(m.z, m.x), scale),
                    vec_scale(vec_cross(m.x, m.y), scale), m.origin};
}

// Multiplies a vector of scene space by a matrix of the body's frame.
static vec3 times(const rigid_body *body, const matrix *local, vec3 v) {
    return quat_rotate(body->rotation,
                       matrix_apply(local, quat_rotate(quat_inverse(body->rotation), v)));
}

void rigid_pay_for_rise(rigid_body *body, float rise) {
    if (rise <= 0 || body->is_pusher)
        return;
    matrix inertia = inertia_of(body);
    float twice = vec_length2(rigid_velocity(body)) +
                  vec_dot(rigid_spin(body), times(body, &inertia, rigid_spin(body)));
    rigid_slow(body, sqrt_f(max_f(1 - 2 * GRAVITY * rise / max_f(twice, 1e-12F), 0)));
}

matrix rigid_inverse_inertia(const rigid_body *body) {
    matrix inverse = inverse_of(inertia_of(body));
    float scale = body->is_pusher ? 0 : body->inverse_mass;
    return (matrix){times(body, &inverse, (vec3){scale, 0, 0}),
                    times(body, &inverse, (vec3){0, scale, 0}),
                    times(body, &inverse, (vec3){0, 0, scale}),
                    {0, 0, 0}};
}

static void turn_by(rigid_body *body, vec3 turn) {
    float angle = vec_length(turn);
    vec3 part = vec_scale(turn, angle > 1e-3F ? sinf(angle / 2) / angle : 0.5F);
    quat by = {part.x, part.y, part.z, angle > 1e-3F ? cosf(angle / 2) : 1};
    body->rotation = quat_unit(quat_mul(by, body->rotation));
}

void rigid_move(rigid_body *body, bool flies, float dt) {
    matrix inertia = inertia_of(body);
    vec3 spin = vec_limit(rigid_spin(body), MOST_SPIN);
    vec3 momentum = flies ? times(body, &inertia, spin) : (vec3){0, 0, 0};
    body->centre[0] += body->motion.linear.x;
    body->centre[1] += body->motion.linear.y;
    body->centre[2] += body->motion.linear.z;
    turn_by(body, vec_limit(body->motion.angular, MOST_SPIN * dt));
    float energy = vec_dot(spin, momentum);
    if (energy > 1e-12F) { // So it wobbles, and is kept from gaining energy by that.
        matrix inverse = inverse_of(inertia);
        spin = times(body, &inverse, momentum);
        spin = vec_scale(spin, sqrt_f(energy / max_f(vec_dot(spin, momentum), 1e-20F)));
    }
    body->velocity.angular = vec_scale(spin, 1 - body->drag);
    rigid_slow(body, 1 - body->damping);
}
