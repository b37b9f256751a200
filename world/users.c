#include "world/users.h"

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
    for (size_t i = 0; i < world->users.count && !object_at(world->objects.collision, slot)->holder;
         i++) {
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

void users_apply_events(world *world, const event_list *events, vec3 eyes) {
    for (const step_event *event = events->items; event < events->items + events->count; event++) {
        const user_entry *entry = users_find(world, event->user);
        if (entry)
            entry->user->restatement.owed = true;
        if (!entry || event->kind != EVENT_REFUSED || is_news(entry->user, event, world->seconds))
            objects_emit(&world->objects, *event);
    }
    for (const step_event *event = events->items; event < events->items + events->count; event++) {
        if (event->kind == EVENT_GRAB) {
            objects_take(&world->objects, event);
        } else if (event->kind == EVENT_RELEASE) {
            pass_on(world, event->slot, eyes);
            objects_release(&world->objects, event, eyes);
        }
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
