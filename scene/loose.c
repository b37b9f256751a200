#include "scene/loose.h"

#include <math.h>
#include <ode/ode.h>
#include <pthread.h>
#include <stdlib.h>

#include "collision/cargo.h"
#include "collision/slide.h"
#include "collision/tolerance.h"
#include "scene/list.h"
#include "scene/manifold.h"

#define LONGEST_STEP 0.02F
#define MOST_CATCH_UP                                                                              \
    0.1F // After a stall objects fall behind the clock, rather than stall it more.
#define FRICTION 0.7
#define BOUNCE 0.2
#define BOUNCE_SPEED 1.0
#define ROLLING_DRAG 3.0F   // The share of its spin that an object in contact loses in a second.
#define WAKING_SPEED 0.3    // A slower bump leaves a resting object where it is.
#define DEFAULT_DENSITY 300 // Kilograms a cubic metre of its bounding box.
#define ARM_MASS 2.0        // Behind every blow.
#define LEAST_MASS 0.005

// Contacts are found this far ahead. A faster approach is stopped by the sweep, and is a contact in
// the step after.
#define CONTACT_MARGIN 0.002F
#define SUPPORT_MARGIN 0.01F // Things placed by eye rest on what is this near below them.

// An object rests once no point of it has strayed further than this for so long. The allowance
// grows by as much again each second that it is awake, so that nothing rocks for ever.
#define STILL_DISTANCE 0.0005F
#define STILL_MOST_DISTANCE 0.01F
#define STILL_SECONDS 0.3F

enum { SOLVER_ITERATIONS = 40 };

typedef struct {
    uint32_t object;
    dBodyID body;
    pose anchor;         // It has stayed near this...
    float still_seconds; // ...for so long.
    float awake_seconds;
} awake_object;

struct loose {
    surroundings all;
    const source_object *sources;
    grid_cache cache;
    list awake;
    // Made when something first falls.
    dWorldID world;
    dJointGroupID contacts;
    dThreadingImplementationID threading;
};

loose *loose_create(surroundings all, const source_object *objects) {
    loose *bodies = malloc(sizeof *bodies);
    if (bodies)
        *bodies = (loose){.all = all, .sources = objects, .awake = LIST_OF(awake_object)};
    return bodies;
}

void loose_free(loose *bodies) {
    if (!bodies)
        return;
    if (bodies->world) {
        dJointGroupDestroy(bodies->contacts);
        dWorldSetStepThreadingImplementation(bodies->world, NULL, NULL);
        dWorldDestroy(bodies->world);
        dThreadingFreeImplementation(bodies->threading);
    }
    list_free(&bodies->awake);
    free(bodies);
}

static void start_library(void) {
    dInitODE2(0);
}

static void start_world(loose *bodies) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_library);
    bodies->world = dWorldCreate();
    bodies->contacts = dJointGroupCreate(0);
    // Worlds share one threading object by default, and crash when stepped on several threads.
    bodies->threading = dThreadingAllocateSelfThreadedImplementation();
    dWorldSetStepThreadingImplementation(
        bodies->world, dThreadingImplementationGetFunctions(bodies->threading), bodies->threading);
    dWorldSetGravity(bodies->world, 0, -GRAVITY, 0);
    dWorldSetQuickStepNumIterations(bodies->world, SOLVER_ITERATIONS);
    dWorldSetMaxAngularSpeed(bodies->world, 2 * THROW_MAX_SPIN);
}

static awake_object *awake_at(const loose *bodies, size_t index) {
    return (awake_object *)bodies->awake.items + index;
}

static awake_object *find_awake(const loose *bodies, uint32_t object) {
    for (size_t i = 0; i < bodies->awake.count; i++)
        if (awake_at(bodies, i)->object == object)
            return awake_at(bodies, i);
    return NULL;
}

static const object_shape *shape_of(const loose *bodies, uint32_t object) {
    return baked_shape(bodies->all.baked, object_at(bodies->all, object)->shape);
}

// ODE's bodies have their origin at their centre of mass.
static void set_body_pose(const loose *bodies, const awake_object *moving) {
    pose at = object_at(bodies->all, moving->object)->pose;
    vec3 centre = pose_apply(at, shape_of(bodies, moving->object)->mass_centre);
    dBodySetPosition(moving->body, centre.x, centre.y, centre.z);
    dBodySetQuaternion(moving->body,
                       (dQuaternion){at.rotation.w, at.rotation.x, at.rotation.y, at.rotation.z});
}

static vec3 vec_of(const dReal *v) {
    return (vec3){(float)v[0], (float)v[1], (float)v[2]};
}

static pose body_pose(const loose *bodies, const awake_object *moving) {
    const dReal *q = dBodyGetQuaternion(moving->body);
    quat rotation = {(float)q[1], (float)q[2], (float)q[3], (float)q[0]};
    vec3 offset = quat_rotate(rotation, shape_of(bodies, moving->object)->mass_centre);
    return (pose){vec_sub(vec_of(dBodyGetPosition(moving->body)), offset), rotation};
}

static dMass mass_of(const loose *bodies, uint32_t object) {
    const object_shape *shape = shape_of(bodies, object);
    double kg = bodies->sources[object - 1].mass;
    if (kg <= 0)
        kg = 8.0 * shape->half.x * shape->half.y * shape->half.z * DEFAULT_DENSITY;
    kg = fmax(kg, LEAST_MASS);
    const float *spread = shape->spread;
    dMass mass;
    dMassSetParameters(&mass, kg, 0, 0, 0, kg * spread[0], kg * spread[1], kg * spread[2],
                       kg * spread[3], kg * spread[4], kg * spread[5]);
    return mass;
}

void loose_wake(loose *bodies, uint32_t object) {
    object_state *state = object_at(bodies->all, object);
    if (state->joint || state->socket || state->holder || find_awake(bodies, object))
        return;
    object_state before = *state;
    cargo_loosen(bodies->all, object, &bodies->cache);
    // One that is stuck in something stays stuck.
    awake_object *added = state->overlap != OVERLAP_NONE ? NULL : list_add(&bodies->awake, 1);
    if (!added) {
        *state = before;
        return;
    }
    if (!bodies->world)
        start_world(bodies);
    *added =
        (awake_object){.object = object, .anchor = state->pose, .body = dBodyCreate(bodies->world)};
    dMass mass = mass_of(bodies, object);
    dBodySetMass(added->body, &mass);
    dBodySetFiniteRotationMode(added->body, 1);
    set_body_pose(bodies, added);
    dBodySetLinearVel(added->body, state->velocity.x, state->velocity.y, state->velocity.z);
    dBodySetAngularVel(added->body, state->spin.x, state->spin.y, state->spin.z);
    state->velocity = state->spin = (vec3){0, 0, 0};
}

void loose_strike(loose *bodies, const blow *struck) {
    uint32_t object = struck->object;
    if (struck->speed < BLOW_MIN_SPEED)
        return;
    vec3 velocity = vec_scale(struck->normal, -struck->speed);
    loose_wake(bodies, object);
    const awake_object *moving = find_awake(bodies, object);
    if (!moving)
        return;
    double behind = ARM_MASS + (struck->tool ? mass_of(bodies, struck->tool).mass : 0);
    float speed = vec_length(velocity) * (float)(behind / (behind + mass_of(bodies, object).mass));
    vec3 way = vec_unit(velocity, velocity);
    vec3 now = vec_of(dBodyGetLinearVel(moving->body));
    now = vec_mad(now, way, max_f(speed - vec_dot(now, way), 0));
    dBodySetLinearVel(moving->body, now.x, now.y, now.z);
}

static void put_to_rest(loose *bodies, awake_object *moving) {
    dBodyDestroy(moving->body);
    *moving = *awake_at(bodies, --bodies->awake.count);
}

static bool rests_on_it(const bearing *touch) {
    return touch->met.object && touch->met.hit.normal.y < -0.3F;
}

void loose_take(loose *bodies, uint32_t object) {
    awake_object *moving = find_awake(bodies, object);
    if (moving)
        put_to_rest(bodies, moving);
    manifold touches;
    manifold_find(&touches, bodies->all, object, SUPPORT_MARGIN, &bodies->cache);
    for (int i = 0; i < touches.count; i++)
        if (rests_on_it(&touches.items[i]))
            loose_wake(bodies, touches.items[i].met.object);
}

static void add_joint(loose *bodies, dBodyID body, dBodyID other, const bearing *touch, float dt) {
    vec3 point = touch->met.hit.point;
    vec3 normal = touch->met.hit.normal;
    // ODE knows only overlaps. A surface that recedes by the gap in one step stands in for a gap.
    dContact joint = {.surface = {.mode = dContactApprox1 | dContactBounce | dContactMotionN,
                                  .mu = FRICTION,
                                  .bounce = BOUNCE,
                                  .bounce_vel = BOUNCE_SPEED,
                                  .motionN = -max_f(touch->gap, 0) / dt},
                      .geom = {.pos = {point.x, point.y, point.z},
                               .normal = {normal.x, normal.y, normal.z},
                               .depth = max_f(-touch->gap, 0)}};
    dJointAttach(dJointCreateContact(bodies->world, bodies->contacts, &joint), body, other);
}

static bool disturbs(const awake_object *moving, const bearing *touch) {
    vec3 point = touch->met.hit.point;
    dVector3 velocity;
    dBodyGetPointVel(moving->body, point.x, point.y, point.z, velocity);
    return vec_dot(vec_of(velocity), touch->met.hit.normal) < -WAKING_SPEED ||
           (rests_on_it(touch) && moving->still_seconds == 0 && moving->awake_seconds > 0);
}

// Waking others may move the list, so the object is named by its index.
static void add_contacts(loose *bodies, size_t index, float dt) {
    awake_object moving = *awake_at(bodies, index);
    manifold touches;
    manifold_find(&touches, bodies->all, moving.object, CONTACT_MARGIN, &bodies->cache);
    for (const bearing *touch = touches.items; touch < touches.items + touches.count; touch++) {
        uint32_t id = touch->met.object;
        if (id && disturbs(&moving, touch))
            loose_wake(bodies, id);
        if (id && object_at(bodies->all, id)->holder) // A hand may take that away at any time.
            awake_at(bodies, index)->still_seconds = awake_at(bodies, index)->awake_seconds = 0;
        const awake_object *other = id ? find_awake(bodies, id) : NULL;
        if (!other || other > awake_at(bodies, index))
            add_joint(bodies, moving.body, other ? other->body : NULL, touch, dt);
    }
    dBodySetAngularDamping(moving.body, touches.count ? ROLLING_DRAG * dt : 0);
}

// Sweeps the object to where ODE put its body, and tells ODE where it really got to.
static void follow_body(loose *bodies, awake_object *moving, float dt) {
    const object_shape *shape = shape_of(bodies, moving->object);
    pose from = object_at(bodies->all, moving->object)->pose;
    pose to = body_pose(bodies, moving);
    mover thing = {.cargo = moving->object,
                   .cargo_pose = POSE_IDENTITY,
                   .centre = shape->centre,
                   .radius = shape->radius};
    vicinity near;
    vicinity_gather(&near, bodies->all, pose_apply(from, shape->centre),
                    slide_range(&thing, from, to), &bodies->cache);
    vicinity_remove(&near, moving->object);
    stop_list stops;
    stops.count = 0;
    to = slide(&thing, &near, from, to, &stops);
    object_move(bodies->all, moving->object, to);
    if (stops.count > 0)
        set_body_pose(bodies, moving);
    moving->awake_seconds += dt;
    moving->still_seconds += dt;
    float allowance = min_f(STILL_DISTANCE * (1 + moving->awake_seconds), STILL_MOST_DISTANCE);
    if (slide_travel(&thing, moving->anchor, to) > allowance) {
        moving->anchor = to;
        moving->still_seconds = 0;
    }
}

static void step_once(loose *bodies, float dt, loose_listener *listen, void *context) {
    for (size_t i = 0; i < bodies->awake.count; i++)
        add_contacts(bodies, i, dt);
    dWorldQuickStep(bodies->world, dt);
    dJointGroupEmpty(bodies->contacts);
    for (size_t i = bodies->awake.count; i-- > 0;) {
        awake_object *moving = awake_at(bodies, i);
        uint32_t object = moving->object;
        follow_body(bodies, moving, dt);
        bool lost =
            object_at(bodies->all, object)->centre.y < bodies->all.baked->lowest - RESPAWN_DEPTH;
        if (lost || moving->still_seconds >= STILL_SECONDS)
            put_to_rest(bodies, moving);
        listen(object, lost, context);
    }
}

void loose_step(loose *bodies, float seconds, loose_listener *listen, void *context) {
    if (loose_at_rest(bodies) || seconds < 1e-4F)
        return;
    dAllocateODEDataForThread(dAllocateFlagBasicData);
    seconds = min_f(seconds, MOST_CATCH_UP);
    int steps = (int)ceilf(seconds / LONGEST_STEP);
    for (int i = 0; i < steps; i++)
        step_once(bodies, seconds / (float)steps, listen, context);
}

bool loose_at_rest(const loose *bodies) {
    return bodies->awake.count == 0;
}
