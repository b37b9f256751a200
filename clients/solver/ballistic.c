#include "clients/solver/ballistic.h"

#include "collision/geometry/motion.h"
#include "collision/hand/palm_support.h"
#include "collision/object/riders.h"
#include "collision/object/slide.h"

// Longer than inputs may go unanswered.
#define LONGEST_FLIGHT 3.0F

static void launch(ballistics *ballistics, const collision_world *collision, object_slot slot,
                   hand_side side) {
    ballistic_object *flying = ballistics->items;
    for (ballistic_object *other = ballistics->items; other < ballistics->items + BALLISTICS_MOST;
         other++)
        if (flying->object && (!other->object || other->seconds > flying->seconds))
            flying = other;
    const object_state *object = object_at(collision, slot);
    object_slot ground = carrier_is_hand(object->carrier) ? 0 : carrier_slot(object->carrier);
    *flying = (ballistic_object){.object = slot,
                                 .ground = ground,
                                 .ground_pose = object_frame(collision, ground),
                                 .side = side,
                                 .pose = object->pose,
                                 .velocity = object->velocity,
                                 .spin = object->spin};
}

// A thing that is dropped onto the user's own palm must not be drawn falling through it.
static int palms_under(const ballistic_object *flying, const collision_world *collision,
                       const hand hands[HAND_SIDES], capsule *links) {
    vec3 middle = object_centre_at(collision, flying->object, flying->pose);
    int count = 0;
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        const proxy *proxy = &hands[side].proxy;
        if (flying->velocity.y < 0 && side != flying->side && palm_is_solid(&hands[side]) &&
            proxy_faces_up(proxy, side) && proxy->form.palm.position.y < middle.y) {
            form_links(&proxy->form, links + count);
            count += HAND_JOINTS;
        }
    }
    return count;
}

static void fly(ballistic_object *flying, const collision_world *collision,
                const hand hands[HAND_SIDES], grid_cache *cache, float dt) {
    const object_shape *shape = object_shape_of(collision, flying->object);
    vec3 centre = pose_apply(flying->pose, shape->mass_centre);
    centre = vec_raise(vec_mad(centre, flying->velocity, dt), -GRAVITY * dt * dt / 2);
    flying->velocity.y -= GRAVITY * dt;
    quat turn = quat_about(vec_unit(flying->spin, (vec3){0, 1, 0}), vec_length(flying->spin) * dt);
    quat rotation = quat_unit(quat_mul(turn, flying->pose.rotation));
    pose to = {vec_sub(centre, quat_rotate(rotation, shape->mass_centre)), rotation};

    capsule links[HAND_SIDES * HAND_JOINTS];
    mover mover = mover_of_object(collision, flying->object);
    mover.obstacles = links;
    mover.obstacle_count = palms_under(flying, collision, hands, links);
    mover.halts = true;
    query_set near;
    query_set_gather(&near, collision, object_centre_at(collision, flying->object, flying->pose),
                     slide_range(&mover, flying->pose, to), cache);
    query_set_remove_parts(&near, flying->object);
    stop_list stops;
    stops.count = 0;
    flying->pose = slide(&mover, &near, flying->pose, to, &stops);
    if (!vec_equal(flying->pose.position, to.position))
        flying->landed = flying->seconds;
}

pose ballistics_pose(const ballistic_object *flying, const collision_world *collision) {
    motion by = motion_between(flying->ground_pose, object_frame(collision, flying->ground));
    return motion_pose(&by, flying->pose);
}

void ballistics_end(ballistics *ballistics, object_slot slot) {
    for (ballistic_object *flying = ballistics->items; flying < ballistics->items + BALLISTICS_MOST;
         flying++)
        flying->object = flying->object == slot ? 0 : flying->object;
}

void ballistics_step(ballistics *ballistics, const collision_world *collision,
                     const hand hands[HAND_SIDES], const event_list *events, float dt) {
    for (const step_event *event = events->items; event < events->items + events->count; event++) {
        const object_state *object =
            event->kind == EVENT_RELEASE ? object_at(collision, event->slot) : NULL;
        if (object || event->kind == EVENT_GRAB)
            ballistics_end(ballistics, event->slot);
        if (object && object->id && object_is_free(object))
            launch(ballistics, collision, event->slot, event->hand);
    }
    for (ballistic_object *flying = ballistics->items; flying < ballistics->items + BALLISTICS_MOST;
         flying++) {
        if (!flying->object)
            continue;
        flying->seconds += dt;
        flying->pose = ballistics_pose(flying, collision);
        flying->ground_pose = object_frame(collision, flying->ground);
        if (flying->seconds > LONGEST_FLIGHT ||
            carrier_is_hand(object_at(collision, flying->object)->carrier))
            flying->object = 0;
        else if (flying->landed == 0)
            fly(flying, collision, hands, &ballistics->cache, dt);
    }
}
