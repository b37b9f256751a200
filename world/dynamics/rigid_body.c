#include "world/dynamics/rigid_body.h"

#include <ode/ode.h>
#include <pthread.h>
#include <stdlib.h>

#include "collision/geometry/tolerance.h"

#define BOUNCE_SPEED 0.7 // A slower impact does not bounce.
#define PUSHER_INERTIA 1e6

// A stack of eight needs the most iterations to stand. A large heap gets fewer, to bound its cost.
enum { LEAST_ITERATIONS = 40, MOST_ITERATIONS = 200, CONTACT_ITERATIONS = 20000 };

struct rigid_solver {
    dWorldID world;
    dJointGroupID contacts;
    dThreadingImplementationID threading;
    int mutual; // Contacts between two bodies, in the coming step.
};

static void start_library(void) {
    dInitODE2(0);
}

rigid_solver *rigid_solver_create(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_library);
    rigid_solver *solver = malloc(sizeof *solver);
    if (!solver)
        return NULL;
    // Worlds share one threading object by default, and crash when stepped on several threads.
    *solver = (rigid_solver){dWorldCreate(), dJointGroupCreate(0),
                             dThreadingAllocateSelfThreadedImplementation(), 0};
    dWorldSetStepThreadingImplementation(
        solver->world, dThreadingImplementationGetFunctions(solver->threading), solver->threading);
    dWorldSetGravity(solver->world, 0, -GRAVITY, 0);
    dWorldSetMaxAngularSpeed(solver->world, 2 * THROW_MAX_SPIN);
    return solver;
}

void rigid_solver_free(rigid_solver *solver) {
    if (!solver)
        return;
    dJointGroupDestroy(solver->contacts);
    dWorldSetStepThreadingImplementation(solver->world, NULL, NULL);
    dWorldDestroy(solver->world);
    dThreadingFreeImplementation(solver->threading);
    free(solver);
}

rigid_body *rigid_create(rigid_solver *solver, mass_spread spread) {
    mass_spread *own = malloc(sizeof *own);
    if (!own)
        return NULL;
    *own = spread;
    rigid_body *body = dBodyCreate(solver->world);
    dBodySetFiniteRotationMode(body, 1);
    dBodySetData(body, own);
    return body;
}

void rigid_set_spread(rigid_body *body, mass_spread spread) {
    *(mass_spread *)dBodyGetData(body) = spread;
}

void rigid_set_mass(rigid_body *body, float kilograms) {
    const float *spread = ((const mass_spread *)dBodyGetData(body))->inertia;
    double kg = kilograms;
    dMass mass;
    dMassSetParameters(&mass, kg, 0, 0, 0, kg * spread[0], kg * spread[1], kg * spread[2],
                       kg * spread[3], kg * spread[4], kg * spread[5]);
    dBodySetMass(body, &mass);
}

rigid_body *rigid_create_pusher(rigid_solver *solver) {
    rigid_body *pusher = dBodyCreate(solver->world);
    dBodySetGravityMode(pusher, 0);
    dBodySetData(pusher, NULL);
    return pusher;
}

void rigid_aim_pusher(rigid_body *pusher, vec3 point, vec3 velocity, float kilograms) {
    dMass mass;
    dMassSetParameters(&mass, kilograms, 0, 0, 0, PUSHER_INERTIA, PUSHER_INERTIA, PUSHER_INERTIA, 0,
                       0, 0);
    dBodySetMass(pusher, &mass);
    dBodySetPosition(pusher, point.x, point.y, point.z);
    dBodySetLinearVel(pusher, velocity.x, velocity.y, velocity.z);
}

void rigid_free(rigid_body *body) {
    if (!body)
        return;
    free(dBodyGetData(body));
    dBodyDestroy(body);
}

static vec3 vec_of(const dReal *v) {
    return (vec3){(float)v[0], (float)v[1], (float)v[2]};
}

// ODE's bodies have their origin at their centre of mass.
static vec3 mass_centre_of(rigid_body *body) {
    return ((const mass_spread *)dBodyGetData(body))->centre;
}

void rigid_place(rigid_body *body, pose at) {
    vec3 centre = pose_apply(at, mass_centre_of(body));
    dBodySetPosition(body, centre.x, centre.y, centre.z);
    dBodySetQuaternion(body,
                       (dQuaternion){at.rotation.w, at.rotation.x, at.rotation.y, at.rotation.z});
}

pose rigid_pose(rigid_body *body) {
    const dReal *q = dBodyGetQuaternion(body);
    quat rotation = {(float)q[1], (float)q[2], (float)q[3], (float)q[0]};
    vec3 offset = quat_rotate(rotation, mass_centre_of(body));
    return (pose){vec_sub(vec_of(dBodyGetPosition(body)), offset), rotation};
}

vec3 rigid_velocity(rigid_body *body) {
    return vec_of(dBodyGetLinearVel(body));
}

vec3 rigid_spin(rigid_body *body) {
    return vec_of(dBodyGetAngularVel(body));
}

vec3 rigid_velocity_at(rigid_body *body, vec3 point) {
    dVector3 velocity;
    dBodyGetPointVel(body, point.x, point.y, point.z, velocity);
    return vec_of(velocity);
}

void rigid_add_velocity(rigid_body *body, vec3 velocity) {
    const dReal *now = dBodyGetLinearVel(body);
    dBodySetLinearVel(body, now[0] + velocity.x, now[1] + velocity.y, now[2] + velocity.z);
}

void rigid_set_spin(rigid_body *body, vec3 spin) {
    dBodySetAngularVel(body, spin.x, spin.y, spin.z);
}

void rigid_set_drag(rigid_body *body, float share) {
    dBodySetAngularDamping(body, share);
}

void rigid_solver_touch(rigid_solver *solver, rigid_body *body, rigid_body *other,
                        rigid_contact touch, float dt) {
    vec3 point = touch.point;
    vec3 normal = touch.normal;
    // ODE knows only overlaps. A surface that recedes by the gap in one step stands in for a gap.
    dContact joint = {
        .surface = {.mode = dContactApprox1 | dContactBounce | dContactMotionN,
                    .mu = touch.friction,
                    .bounce = touch.bounce,
                    .bounce_vel = BOUNCE_SPEED,
                    .motionN = -max_f(touch.gap, 0) / dt},
        .geom = {.pos = {point.x, point.y, point.z}, .normal = {normal.x, normal.y, normal.z}}};
    if (touch.softness > 0) {
        joint.surface.mode |= dContactRolling;
        joint.surface.rho = touch.softness;
    }
    vec3 along = vec_mad(touch.drift, normal, -vec_dot(touch.drift, normal));
    float speed = vec_length(along);
    if (speed > 1e-4F) {
        joint.surface.mode |= dContactFDir1 | dContactMotion1;
        joint.surface.motion1 = speed;
        joint.fdir1[0] = along.x / speed;
        joint.fdir1[1] = along.y / speed;
        joint.fdir1[2] = along.z / speed;
    }
    dJointAttach(dJointCreateContact(solver->world, solver->contacts, &joint), body, other);
    solver->mutual += other != NULL;
}

void rigid_solver_step(rigid_solver *solver, float dt) {
    dAllocateODEDataForThread(dAllocateFlagBasicData);
    int iterations = solver->mutual ? CONTACT_ITERATIONS / solver->mutual : 0;
    iterations = iterations > MOST_ITERATIONS ? MOST_ITERATIONS : iterations;
    dWorldSetQuickStepNumIterations(solver->world,
                                    iterations < LEAST_ITERATIONS ? LEAST_ITERATIONS : iterations);
    solver->mutual = 0;
    dWorldQuickStep(solver->world, dt);
    dJointGroupEmpty(solver->contacts);
}
