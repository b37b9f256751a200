#include "clients/solver/ballistic.h"

#include "collision/hand/palm_support.h"
#include "collision/object/riders.h"
#include "collision/object/slide.h"

// Longer than inputs may go unanswered.
#define LONGEST_FLIGHT 3.0F

static void launch(flight_list *flights, collision_world all, object_slot slot, hand_side side) {
    flight *place = flights->items;
    for (flight *other = flights->items; other < flights->items + FLIGHT_MOST; other++)
        if (place->object && (!other->object || other->seconds > place->seconds))
            place = other;
    const object_state *object = object_at(all, slot);
    *place = (flight){.object = slot,
                      .side = side,
                      .pose = object->pose,
                      .velocity = object->velocity,
                      .spin = object->spin};
}

// A thing that is dropped onto the user's own palm must not be drawn falling through it.
static int palms_under(const flight *thrown, collision_world all, const hand hands[HAND_SIDES],
                       capsule *links) {
    vec3 middle = cargo_middle(all, thrown->object, thrown->pose);
    int count = 0;
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++) {
        const proxy *resolved = &hands[side].proxy;
        if (thrown->velocity.y < 0 && side != thrown->side && palm_is_solid(&hands[side]) &&
            proxy_faces_up(resolved, side) && resolved->form.palm.position.y < middle.y) {
            form_links(&resolved->form, links + count);
            count += HAND_JOINTS;
        }
    }
    return count;
}

static void fly(flight *thrown, collision_world all, const hand hands[HAND_SIDES],
                grid_cache *cache, float dt) {
    const object_shape *shape = object_shape_of(all, thrown->object);
    vec3 centre = pose_apply(thrown->pose, shape->mass_centre);
    centre = vec_raise(vec_mad(centre, thrown->velocity, dt), -GRAVITY * dt * dt / 2);
    thrown->velocity.y -= GRAVITY * dt;
    quat turn = quat_about(vec_unit(thrown->spin, (vec3){0, 1, 0}), vec_length(thrown->spin) * dt);
    quat rotation = quat_unit(quat_mul(turn, thrown->pose.rotation));
    pose to = {vec_sub(centre, quat_rotate(rotation, shape->mass_centre)), rotation};

    capsule links[HAND_SIDES * HAND_JOINTS];
    mover thing = {.obstacles = links,
                   .obstacle_count = palms_under(thrown, all, hands, links),
                   .cargo = thrown->object,
                   .cargo_pose = POSE_IDENTITY,
                   .centre = shape->centre,
                   .radius = shape->radius,
                   .halts = true};
    query_set near;
    query_set_gather(&near, all, cargo_middle(all, thrown->object, thrown->pose),
                     slide_range(&thing, thrown->pose, to), cache);
    query_set_remove(&near, thrown->object);
    stop_list stops;
    stops.count = 0;
    thrown->pose = slide(&thing, &near, thrown->pose, to, &stops);
    if (!vec_equal(thrown->pose.position, to.position))
        thrown->landed = thrown->seconds;
}

void flights_end(flight_list *flights, object_slot slot) {
    for (flight *thrown = flights->items; thrown < flights->items + FLIGHT_MOST; thrown++)
        thrown->object = thrown->object == slot ? 0 : thrown->object;
}

void flights_step(flight_list *flights, collision_world all, const hand hands[HAND_SIDES],
                  const event_list *events, float dt) {
    for (const step_event *event = events->items; event < events->items + events->count; event++) {
        const object_state *object =
            event->kind == EVENT_RELEASE ? object_at(all, event->slot) : NULL;
        if (object || event->kind == EVENT_GRAB)
            flights_end(flights, event->slot);
        if (object && object->id && !object->holder && !object->joint)
            launch(flights, all, event->slot, event->hand);
    }
    for (flight *thrown = flights->items; thrown < flights->items + FLIGHT_MOST; thrown++) {
        if (!thrown->object)
            continue;
        thrown->seconds += dt;
        if (thrown->seconds > LONGEST_FLIGHT ||
            carrier_is_hand(object_at(all, thrown->object)->carrier))
            thrown->object = 0;
        else if (thrown->landed == 0)
            fly(thrown, all, hands, &flights->cache, dt);
    }
}
