#include "world/dynamics/pushing.h"

#include "world/dynamics/hands.h"
#include "world/dynamics/sleep.h"

#define ARM_MASS 2.0F // Behind every blow.
#define MOST_HEAVIER                                                                               \
    8.0F // Than the object. The solver is poor where a heavy body pins a light one.
#define RAM_FRICTION 0.3F
#define CATCH_UP_SECONDS 0.1F // A hand that was held back makes up its lag in about this long.
#define FOLLOW_SECONDS 0.15   // Fingers are likely to be close behind for this long.

// A sleeper ignores the blow that it fell asleep under, until the hand has left it for this long,
// presses this much deeper, or presses elsewhere.
#define RESISTED_SECONDS 0.25
#define RESISTED_DEPTH 0.01F
#define RESISTED_SPAN 0.12F
#define RESISTED_COSINE 0.5F

static bool was_resisted(const loose *bodies, const blow *struck) {
    const object_notes *notes = notes_of(bodies, struck->object);
    const blow *old = &notes->resisted;
    return old->object && bodies->clock - notes->resisted_at < RESISTED_SECONDS &&
           struck->depth < old->depth + RESISTED_DEPTH &&
           vec_distance(struck->point, old->point) < RESISTED_SPAN &&
           vec_dot(struck->normal, old->normal) > RESISTED_COSINE;
}

void loose_strike(loose *bodies, const blow *struck, hand_side side, float seconds) {
    if (!struck->tool && !state_of(bodies, struck->object)->pushable &&
        !hands_bear(bodies, struck->object))
        return;
    blow kept = *struck;
    kept.point = pose_unapply(state_of(bodies, kept.object)->pose, kept.point);
    if (was_resisted(bodies, &kept)) {
        notes_of(bodies, kept.object)->resisted_at = bodies->clock;
        return;
    }
    if (kept.depth < PUSH_MIN_DEPTH && (kept.depth <= 0 || kept.speed < BLOW_MIN_SPEED))
        return;
    awake_object *moving = sleep_wake(bodies, kept.object, WAKE_STRUCK);
    if (!moving) {
        notes_of(bodies, kept.object)->resisted = kept;
        notes_of(bodies, kept.object)->resisted_at = bodies->clock;
        return;
    }
    moving->shoves[side].struck = kept;
    // A little short, so that rounding does not stretch it over one more step.
    moving->shoves[side].until = bodies->clock + 0.9 * seconds;
}

static bool is_pressing(const loose *bodies, const shove *push) {
    return push->until > bodies->clock;
}

bool shove_is_fingered(const loose *bodies, const awake_object *moving) {
    for (const shove *push = moving->shoves; push < moving->shoves + HAND_SIDES; push++)
        if (push->struck.object && !push->struck.tool &&
            push->until + FOLLOW_SECONDS > bodies->clock)
            return true;
    return false;
}

static vec3 point_of(const loose *bodies, const shove *push) {
    return pose_apply(state_of(bodies, push->struck.object)->pose, push->struck.point);
}

void shove_aim(loose *bodies, awake_object *moving) {
    for (shove *push = moving->shoves; push < moving->shoves + HAND_SIDES; push++) {
        if (!is_pressing(bodies, push))
            continue;
        const blow *struck = &push->struck;
        float speed =
            min_f(max_f(struck->speed, struck->depth / CATCH_UP_SECONDS), THROW_MAX_SPEED);
        float mass = ARM_MASS + (struck->tool ? sleep_mass(bodies, struck->tool) : 0);
        if (!push->ram)
            push->ram = rigid_create_ram(bodies->solver);
        moving->pressed = vec_scale(struck->normal, -1);
        rigid_aim_ram(push->ram, point_of(bodies, push), vec_scale(moving->pressed, speed),
                      min_f(mass, MOST_HEAVIER * sleep_mass(bodies, moving->object)));
        push->borne = false;
    }
}

static void press(loose *bodies, const awake_object *moving, shove *push, rigid_contact joint,
                  float dt) {
    joint.friction = RAM_FRICTION;
    joint.drift = (vec3){0, 0, 0};
    dynamics_touch(bodies->solver, moving->body, push->ram, joint, dt);
    push->borne = true;
}

bool shove_through(loose *bodies, awake_object *moving, object_slot tool, rigid_contact joint,
                   float dt) {
    for (shove *push = moving->shoves; tool && push < moving->shoves + HAND_SIDES; push++) {
        if (is_pressing(bodies, push) && push->struck.tool == tool &&
            vec_dot(joint.normal, push->struck.normal) < -0.5F) {
            press(bodies, moving, push, joint, dt);
            return true;
        }
    }
    return false;
}

void shove_at_points(loose *bodies, awake_object *moving, float bounce, float dt) {
    for (shove *push = moving->shoves; push < moving->shoves + HAND_SIDES; push++)
        if (is_pressing(bodies, push) && !push->borne)
            press(bodies, moving, push,
                  (rigid_contact){.point = point_of(bodies, push),
                                  .normal = vec_scale(push->struck.normal, -1),
                                  .bounce = bounce},
                  dt);
}
