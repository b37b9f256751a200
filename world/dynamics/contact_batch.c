#include "world/dynamics/contact_batch.h"

#include <math.h>

#define BOUNCE_SPEED 0.7F // A slower impact does not bounce.

_Static_assert(LANES == 4, "a padded vector is one SIMD value");

typedef struct {
    lanes3 linear, angular;
} twists;

LANE_INLINE void transpose(lanes rows[4]) {
    lanes low[2] = {__builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5),
                    __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5)};
    lanes high[2] = {__builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7),
                     __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7)};
    rows[0] = __builtin_shufflevector(low[0], low[1], 0, 1, 4, 5);
    rows[1] = __builtin_shufflevector(low[0], low[1], 2, 3, 6, 7);
    rows[2] = __builtin_shufflevector(high[0], high[1], 0, 1, 4, 5);
    rows[3] = __builtin_shufflevector(high[0], high[1], 2, 3, 6, 7);
}

LANE_INLINE stored_lanes *field_of(rigid_body *body, size_t offset) {
    return (stored_lanes *)((char *)body + offset);
}

// The vector at this offset in each body, where it is followed by some other float.
LANE_INLINE lanes3 gather(rigid_body *const bodies[LANES], size_t offset) {
    lanes rows[4] = {*field_of(bodies[0], offset), *field_of(bodies[1], offset),
                     *field_of(bodies[2], offset), *field_of(bodies[3], offset)};
    transpose(rows);
    return (lanes3){rows[0], rows[1], rows[2]};
}

LANE_INLINE void scatter(rigid_body *const bodies[LANES], size_t offset, lanes3 vectors) {
    lanes rows[4] = {vectors.x, vectors.y, vectors.z, splat(0)};
    transpose(rows);
#pragma GCC unroll 4
    for (int lane = 0; lane < LANES; lane++)
        *field_of(bodies[lane], offset) = rows[lane];
}

LANE_INLINE void read_twists(const contact_batch *batch, twist_kind kind, twists both[2]) {
#pragma GCC unroll 2
    for (int side = 0; side < 2; side++)
        both[side] = (twists){gather(batch->bodies[side], kind),
                              gather(batch->bodies[side], kind + offsetof(twist, angular))};
}

LANE_INLINE lanes speed_along(const contact_batch *batch, int axis, const twists both[2]) {
    return dot3(batch->axes[axis], sub3(both[0].linear, both[1].linear)) +
           (dot3(batch->moments[0][axis], both[0].angular) -
            dot3(batch->moments[1][axis], both[1].angular));
}

LANE_INLINE lanes3 combine(const lanes3 vectors[3], const lanes *factors, int count) {
    lanes3 sum = scale3(vectors[0], factors[0]);
    return count == 1 ? sum : mad3(mad3(sum, vectors[1], factors[1]), vectors[2], factors[2]);
}

// Applies impulses along the first `count` axes.
LANE_INLINE void apply(const contact_batch *batch, twist_kind kind, const twists both[2],
                       const lanes *impulses, int count) {
    lanes3 along = combine(batch->axes, impulses, count);
    size_t angular = kind + offsetof(twist, angular);
    scatter(batch->bodies[0], kind, mad3(both[0].linear, along, batch->inverse_masses[0]));
    scatter(batch->bodies[1], kind, mad3(both[1].linear, along, -batch->inverse_masses[1]));
    scatter(batch->bodies[0], angular,
            add3(both[0].angular, combine(batch->turns[0], impulses, count)));
    scatter(batch->bodies[1], angular,
            sub3(both[1].angular, combine(batch->turns[1], impulses, count)));
}

// NOLINTBEGIN(bugprone-macro-parentheses): `field` starts with its operator.
#define EACH_LANE(array, field)                                                                    \
    ((lanes){(array)[0] field, (array)[1] field, (array)[2] field, (array)[3] field})
#define EACH_LANE3(array, field)                                                                   \
    ((lanes3){EACH_LANE(array, field.x), EACH_LANE(array, field.y), EACH_LANE(array, field.z)})
// NOLINTEND(bugprone-macro-parentheses)

static void prepare_axes(contact_batch *batch) {
    lanes3 normal = EACH_LANE3(batch->contacts, ->touch.normal);
    lanes3 tangent = choose3(lanes_abs(normal.x) < 0.7F, (lanes3){splat(0), normal.z, -normal.y},
                             (lanes3){-normal.z, splat(0), normal.x});
    batch->axes[0] = normal;
    batch->axes[1] = scale3(tangent, 1 / lanes_sqrt(nonzero(dot3(tangent, tangent))));
    batch->axes[2] = cross3(normal, batch->axes[1]);
    for (int side = 0; side < 2; side++) {
        vec3 arms[LANES];
        for (int lane = 0; lane < LANES; lane++) {
            batch->bodies[side][lane] = batch->contacts[lane]->bodies[side];
            arms[lane] = rigid_arm(batch->bodies[side][lane], batch->contacts[lane]->touch.point);
        }
        batch->inverse_masses[side] = EACH_LANE(batch->bodies[side], ->inverse_mass);
        lanes3 inverse[3];
        for (int k = 0; k < 3; k++)
            inverse[k] = gather(batch->bodies[side],
                                offsetof(rigid_body, inverse_inertia) + k * sizeof(vec3));
        lanes3 arm = {EACH_LANE(arms, .x), EACH_LANE(arms, .y), EACH_LANE(arms, .z)};
        for (int axis = 0; axis < 3; axis++) {
            lanes3 moment = batch->moments[side][axis] = cross3(arm, batch->axes[axis]);
            batch->turns[side][axis] = combine(inverse, (lanes[]){moment.x, moment.y, moment.z}, 3);
        }
    }
}

// The speed along one axis that an impulse along another gives.
LANE_INLINE lanes response_of(const contact_batch *batch, int a, int b) {
    lanes turning = dot3(batch->moments[0][a], batch->turns[0][b]) +
                    dot3(batch->moments[1][a], batch->turns[1][b]);
    return a == b ? nonzero(turning + batch->inverse_masses[0] + batch->inverse_masses[1])
                  : turning;
}

static void prepare_masses(contact_batch *batch) {
    mask used = mask_of((1U << batch->count) - 1);
    for (int axis = 0; axis < 3; axis++)
        batch->response[axis] = response_of(batch, axis, 0);
    lanes a = response_of(batch, 1, 1);
    lanes b = response_of(batch, 1, 2);
    lanes c = response_of(batch, 2, 2);
    lanes inverse = choose(used, 1 / nonzero(a * c - b * b), splat(0));
    batch->normal_mass = choose(used, 1 / batch->response[0], splat(0));
    batch->tangent_masses[0] = c * inverse;
    batch->tangent_masses[1] = -b * inverse;
    batch->tangent_masses[2] = a * inverse;
    batch->sliding_mass = choose(used, 1 / (lanes_max(a, c) + lanes_abs(b)), splat(0));
}

LANE_INLINE float greatest(lanes a) {
    return -lanes_least(-a);
}

float batch_prepare(contact_batch *batch, const body_contact *spare, float dt) {
    batch->soft = 0;
    for (unsigned lane = 0; lane < LANES; lane++) {
        if (lane >= batch->count)
            batch->contacts[lane] = spare;
        batch->soft |= (unsigned)(batch->contacts[lane]->touch.softness > 0) << lane;
        batch->rolling_impulses[lane] = (vec3){0, 0, 0};
    }
    prepare_axes(batch);
    prepare_masses(batch);
    batch->friction = EACH_LANE(batch->contacts, ->touch.friction);
    batch->gap = EACH_LANE(batch->contacts, ->touch.gap);
    lanes3 drift = EACH_LANE3(batch->contacts, ->touch.drift);
    for (int axis = 0; axis < 3; axis++) {
        batch->wanted[axis] = dot3(batch->axes[axis], drift);
        batch->impulses[axis] = splat(0);
    }
    lanes closing = lanes_max(batch->gap, splat(0)) / dt;
    lanes excess = -batch_separation(batch, OF_VELOCITY) - closing;
    lanes bounce = EACH_LANE(batch->contacts, ->touch.bounce);
    mask bounces = (excess > BOUNCE_SPEED) & (bounce > 0);
    batch->wanted[0] = choose(bounces, bounce * excess, splat(0)) - closing;
    batch->least_speed = choose(bounces, batch->wanted[0], splat(-INFINITY));
    return greatest(excess);
}

void batch_warm_start(contact_batch *batch, float seconds) {
    vec3 forces[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        const vec3 *force = batch->contacts[lane]->touch.force;
        forces[lane] = force ? *force : (vec3){0, 0, 0};
        batch->rolling_impulses[lane] = (vec3){0, 0, 0};
    }
    lanes3 force = {EACH_LANE(forces, .x), EACH_LANE(forces, .y), EACH_LANE(forces, .z)};
    lanes factor = choose(dot3(force, batch->axes[0]) < 0, splat(-seconds), splat(seconds));
    for (int axis = 0; axis < 3; axis++)
        batch->impulses[axis] = dot3(force, batch->axes[axis]) * factor;
    twists both[2];
    read_twists(batch, OF_GAIN, both);
    apply(batch, OF_GAIN, both, batch->impulses, 3);
}

void batch_keep_forces(const contact_batch *batch, float seconds) {
    lanes3 forces = scale3(combine(batch->axes, batch->impulses, 3), splat(1 / seconds));
    for (unsigned lane = 0; lane < batch->count; lane++)
        if (batch->contacts[lane]->touch.force)
            *batch->contacts[lane]->touch.force = lane3(forces, lane);
}

lanes batch_separation(const contact_batch *batch, twist_kind kind) {
    twists both[2];
    read_twists(batch, kind, both);
    return speed_along(batch, 0, both);
}

static void resist_rolling(contact_batch *batch, unsigned lane) {
    rigid_body *body = batch->bodies[0][lane];
    const matrix *inverse = &body->inverse_inertia;
    vec3 *impulse = &batch->rolling_impulses[lane];
    vec3 spin = rigid_spin(body);
    float response = vec_dot(spin, matrix_apply(inverse, spin));
    vec3 total = vec_limit(vec_mad(*impulse, spin, -vec_length2(spin) / max_f(response, 1e-20F)),
                           batch->contacts[lane]->touch.softness * batch->impulses[0][lane]);
    body->velocity.angular =
        vec_add(rigid_spin(body), matrix_apply(inverse, vec_sub(total, *impulse)));
    *impulse = total;
}

LANE_INLINE lanes solve(contact_batch *batch) {
    twists both[2];
    read_twists(batch, OF_VELOCITY, both);
    const lanes *old = batch->impulses;
    lanes pressure = lanes_max(
        old[0] + (batch->wanted[0] - speed_along(batch, 0, both)) * batch->normal_mass, splat(0));
    lanes added = pressure - old[0];
    lanes error_x = batch->wanted[1] - speed_along(batch, 1, both) - batch->response[1] * added;
    lanes error_y = batch->wanted[2] - speed_along(batch, 2, both) - batch->response[2] * added;
    const lanes *masses = batch->tangent_masses;
    lanes stuck_x = old[1] + masses[0] * error_x + masses[1] * error_y;
    lanes stuck_y = old[2] + masses[1] * error_x + masses[2] * error_y;
    lanes most = batch->friction * pressure;
    mask sticks = stuck_x * stuck_x + stuck_y * stuck_y <= most * most;
    // With one mass for both ways, friction comes to oppose the sliding exactly.
    lanes x = old[1] + batch->sliding_mass * error_x;
    lanes y = old[2] + batch->sliding_mass * error_y;
    lanes share = lanes_min(most / lanes_sqrt(nonzero(x * x + y * y)), splat(1));
    x = choose(sticks, stuck_x, x * share);
    y = choose(sticks, stuck_y, y * share);
    lanes changes[3] = {added, x - old[1], y - old[2]};
    batch->impulses[0] = pressure;
    batch->impulses[1] = x;
    batch->impulses[2] = y;
    apply(batch, OF_VELOCITY, both, changes, 3);
    return (lanes_abs(added) + lanes_abs(changes[1]) + lanes_abs(changes[2])) * batch->response[0];
}

float batch_solve(contact_batch *batches, size_t count) {
    lanes change = splat(0);
    for (contact_batch *batch = batches; batch < batches + count; batch++) {
        change = lanes_max(change, solve(batch));
        for (unsigned soft = batch->soft; soft;)
            resist_rolling(batch, take_lane(&soft));
    }
    return greatest(change);
}

float batch_separate(contact_batch *batches, size_t count) {
    lanes change = splat(0);
    for (contact_batch *batch = batches; batch < batches + count; batch++) {
        twists both[2];
        read_twists(batch, OF_MOTION, both);
        lanes added =
            lanes_max((batch->wanted[0] - speed_along(batch, 0, both)) * batch->normal_mass,
                      -batch->impulses[0]);
        batch->impulses[0] += added;
        apply(batch, OF_MOTION, both, &added, 1);
        change = lanes_max(change, lanes_abs(added) * batch->response[0]);
    }
    return greatest(change);
}
