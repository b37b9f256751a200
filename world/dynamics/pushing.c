#include "world/dynamics/pushing.h"

#include "world/dynamics/hands.h"
#include "world/dynamics/mass.h"
#include "world/dynamics/sleep.h"

#define ARM_MASS 2.0F // Behind every push.
#define MOST_HEAVIER                                                                               \
    8.0F // Than the object. The solver is poor where a heavy body pins a light one.
#define PUSHER_FRICTION 0.3F
#define CATCH_UP_SECONDS 0.1F // A hand that was held back makes up its lag in about this long.
#define FOLLOW_SECONDS 0.15   // Fingers are likely to be close behind for this long.

// A sleeper ignores the push that it fell asleep under, until the hand has left it for this long,
// presses this much deeper, or presses elsewhere.
#define RESISTED_SECONDS 0.25
#define RESISTED_DEPTH 0.01F
#define RESISTED_SPAN 0.12F
#define RESISTED_COSINE 0.5F

static bool was_resisted(const dynamics *dynamics, const push *push) {
    const object_notes *notes = notes_of(dynamics, push->object);
    const struct push *old = &notes->resisted;
    return old->object && dynamics->clock - notes->resisted_at < RESISTED_SECONDS &&
           push->depth < old->depth + RESISTED_DEPTH &&
           vec_distance(push->point, old->point) < RESISTED_SPAN &&
           vec_dot(push->normal, old->normal) > RESISTED_COSINE;
}

void pushing_add(dynamics *dynamics, const push *given, hand_side side, float seconds) {
    if (!given->tool && !state_of(dynamics, given->object)->pushable &&
        !hands_bear(dynamics, given->object))
        return;
    push kept = *given;
    kept.point = pose_unapply(state_of(dynamics, kept.object)->pose, kept.point);
    if (was_resisted(dynamics, &kept)) {
        notes_of(dynamics, kept.object)->resisted_at = dynamics->clock;
        return;
    }
    if (kept.depth < PUSH_MIN_DEPTH && (kept.depth <= 0 || kept.speed < PUSH_MIN_SPEED))
        return;
    awake_object *moving = sleep_wake(dynamics, kept.object, WAKE_PUSHED);
    if (!moving) {
        notes_of(dynamics, kept.object)->resisted = kept;
        notes_of(dynamics, kept.object)->resisted_at = dynamics->clock;
        return;
    }
    moving->pushes[side].push = kept;
    // A little short, so that rounding does not stretch it over one more step.
    moving->pushes[side].until = dynamics->clock + 0.9 * seconds;
}

static bool is_pressing(const dynamics *dynamics, const active_push *active) {
    return active->until > dynamics->clock;
}

bool pushing_by_fingers(const dynamics *dynamics, const awake_object *moving) {
    for (const active_push *active = moving->pushes; active < moving->pushes + HAND_SIDES; active++)
        if (active->push.object && !active->push.tool &&
            active->until + FOLLOW_SECONDS > dynamics->clock)
            return true;
    return false;
}

static vec3 point_of(const dynamics *dynamics, const active_push *active) {
    return pose_apply(state_of(dynamics, active->push.object)->pose, active->push.point);
}

void pushing_aim(dynamics *dynamics, awake_object *moving) {
    for (active_push *active = moving->pushes; active < moving->pushes + HAND_SIDES; active++) {
        if (!is_pressing(dynamics, active))
            continue;
        const push *push = &active->push;
        float speed = min_f(max_f(push->speed, push->depth / CATCH_UP_SECONDS), THROW_MAX_SPEED);
        float mass = ARM_MASS + (push->tool ? mass_of(&dynamics->collision, push->tool) : 0);
        if (!active->pusher && !(active->pusher = rigid_create_pusher())) {
            active->until = 0;
            continue;
        }
        moving->pressed = vec_scale(push->normal, -1);
        active->pusher->velocity.linear = vec_scale(moving->pressed, speed);
        active->pusher->inverse_mass =
            1 / min_f(mass, MOST_HEAVIER * mass_of(&dynamics->collision, moving->object));
        active->borne = false;
    }
}

static void press(dynamics *dynamics, const awake_object *moving, active_push *active,
                  rigid_contact contact) {
    contact.friction = PUSHER_FRICTION;
    contact.drift = (vec3){0, 0, 0};
    rigid_solver_touch(&dynamics->solver, moving->body, active->pusher, contact);
    active->borne = true;
}

bool pushing_through_tool(dynamics *dynamics, awake_object *moving, object_slot tool,
                          rigid_contact contact) {
    for (active_push *active = moving->pushes; tool && active < moving->pushes + HAND_SIDES;
         active++) {
        if (is_pressing(dynamics, active) && active->push.tool == tool &&
            vec_dot(contact.normal, active->push.normal) < -0.5F) {
            press(dynamics, moving, active, contact);
            return true;
        }
    }
    return false;
}

void pushing_at_points(dynamics *dynamics, awake_object *moving, float bounce) {
    for (active_push *active = moving->pushes; active < moving->pushes + HAND_SIDES; active++)
        if (is_pressing(dynamics, active) && !active->borne)
            press(dynamics, moving, active,
                  (rigid_contact){.point = point_of(dynamics, active),
                                  .normal = vec_scale(active->push.normal, -1),
                                  .bounce = bounce});
}
