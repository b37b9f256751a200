#include "world/users.h"

#include "world/handling.h"
#include <stdlib.h>

// Between repeats of one refusal, so that no second has more than five.
#define REFUSAL_SECONDS 0.201

static int compare_to_entry(const void *id, const void *entry) {
    user_id wanted = *(const user_id *)id;
    user_id known = ((const user_entry *)entry)->id;
    return (wanted > known) - (wanted < known);
}

user_entry *users_find(const world *world, user_id id) {
    if (world->users.count == 0)
        return NULL;
    return bsearch(&id, world->users.items, world->users.count, sizeof(user_entry),
                   compare_to_entry);
}

user_context users_context(world *world, const user_entry *entry, event_list *events) {
    events->count = 0;
    world_user *user = entry->user;
    user_collider *own =
        user->spectator ? NULL : &world->objects.collision.users[entry - users_at(world, 0)];
    return (user_context){&user->state, &user->cache, world->objects.collision, events, own};
}

// An object that was let go passes to a hand that is waiting for it.
static void pass_on(world *world, object_slot slot, vec3 eyes) {
    for (size_t i = 0;
         i < world->users.count && !object_at(&world->objects.collision, slot)->holder; i++) {
        event_list events;
        user_claim(users_context(world, users_at(world, i), &events));
        users_apply_events(world, &events, eyes);
    }
}

// A user who has more kinds of refusal at once than are remembered is told of no further one.
static bool is_news(world_user *user, const step_event *refused, double now) {
    refusal *spare = NULL;
    for (refusal *told = user->refusals; told < user->refusals + RECENT_REFUSALS; told++) {
        if (now >= told->quiet_until)
            spare = told;
        else if (told->event.reason == refused->reason && told->event.slot == refused->slot &&
                 told->event.hand == refused->hand)
            return false;
    }
    if (spare)
        *spare = (refusal){*refused, now + REFUSAL_SECONDS};
    return spare;
}

void users_note_hold(world *world, object_slot slot) {
    object_state *object = object_at(&world->objects.collision, slot);
    bool shared = object_is_shared(object);
    world->may_share |= shared;
    for (size_t i = 0; world->may_share && i < world->users.count; i++) {
        world_user *user = users_at(world, i)->user;
        uint32_t hands = user_hands_on(&user->state, slot);
        user->restatement.owed |= hands != 0;
        if (hands && !object->holder) {
            object->holder = user->state.id;
            object->hands = hands;
        }
    }
}

void users_apply_events(world *world, const event_list *events, vec3 eyes) {
    for (const step_event *event = events->items; event < events->items + events->count; event++) {
        const user_entry *entry = users_find(world, event->user);
        if (entry)
            entry->user->restatement.owed = true;
        if (!entry || event->kind != EVENT_REFUSED || is_news(entry->user, event, world->seconds))
            objects_emit(&world->objects, *event);
    }
    for (const step_event *event = events->items; event < events->items + events->count; event++) {
        if (event->kind == EVENT_UNSOCKET)
            handling_unseat(&world->objects, event);
        if (event->kind == EVENT_SOCKET)
            handling_seat(&world->objects, event);
        if (event->kind == EVENT_GRAB || event->kind == EVENT_RELEASE)
            users_note_hold(world, event->slot);
    }
    for (const step_event *event = events->items; event < events->items + events->count; event++) {
        if (event->kind == EVENT_GRAB) {
            handling_take(&world->objects, event);
        } else if (event->kind == EVENT_RELEASE) {
            pass_on(world, event->slot, eyes);
            handling_release(&world->objects, event, eyes);
        } else if (event->kind == EVENT_UNSOCKET) {
            dynamics_release(world->objects.dynamics,
                             event->slot); // A tool may have turned it out.
        }
        if (event->kind == EVENT_GRAB || event->kind == EVENT_UNSOCKET)
            users_find_ground(world, event->slot, true);
    }
}

// A body that stands still does not look for its ground again.
void users_find_ground(world *world, object_slot slot, bool if_loose) {
    collision_world collision = world->objects.collision;
    for (size_t i = 0; i < world->users.count; i++) {
        object_slot ground = collision.users[i].ground;
        if (!assembly_has(&collision, slot, ground) ||
            (if_loose && assembly_is_anchored(&collision, ground)))
            continue;
        event_list events;
        user_find_ground(users_context(world, users_at(world, i), &events));
        users_at(world, i)->user->restatement.owed = true;
    }
}

// A user is the line from their feet to their head.
void users_find_zones(world *world, const user_entry *entry) {
    world_user *user = entry->user;
    if (world->objects.zones.count == 0 || user->spectator)
        return;
    const rig *rig = &user->state.rig;
    zone_marks now =
        zones_meeting(&world->objects.zones, rig->body.feet, rig->head.position, &user->zones);
    objects_change_zones(&world->objects, (step_event){.user = entry->id}, &user->zones, now);
}
