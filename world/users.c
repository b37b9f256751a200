#include "world/users.h"

#include <stdlib.h>

// Between repeats of one refusal, so that no second has more than five.
#define REFUSAL_SECONDS 0.201

static int compare_to_seat(const void *id, const void *place) {
    user_id wanted = *(const user_id *)id;
    user_id seated = ((const seat *)place)->id;
    return (wanted > seated) - (wanted < seated);
}

seat *seat_of(const world *world, user_id id) {
    if (world->seats.count == 0)
        return NULL;
    return bsearch(&id, world->seats.items, world->seats.count, sizeof(seat), compare_to_seat);
}

user_context seat_context(world *world, const seat *place, event_list *events) {
    events->count = 0;
    world_user *user = place->user;
    presence *own = user->spectator ? NULL : &world->things.all.users[place - seat_at(world, 0)];
    return (user_context){&user->state, &user->cache, world->things.all, events, own};
}

// An object that was let go passes to a hand that is waiting for it.
static void pass_on(world *world, object_slot slot, vec3 eyes) {
    for (size_t i = 0; i < world->seats.count && !object_at(world->things.all, slot)->holder; i++) {
        event_list events;
        user_claim(seat_context(world, seat_at(world, i), &events));
        seat_settle(world, &events, eyes);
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

void seat_settle(world *world, const event_list *events, vec3 eyes) {
    for (const step_event *event = events->items; event < events->items + events->count; event++) {
        const seat *actor = seat_of(world, event->user);
        if (actor)
            actor->user->restatement.owed = true;
        if (!actor || event->kind != EVENT_REFUSED || is_news(actor->user, event, world->seconds))
            contents_record(&world->things, *event);
    }
    for (const step_event *event = events->items; event < events->items + events->count; event++) {
        if (event->kind == EVENT_GRAB) {
            contents_take(&world->things, event);
        } else if (event->kind == EVENT_RELEASE) {
            pass_on(world, event->slot, eyes);
            contents_release(&world->things, event, eyes);
        }
    }
}

// A user is the line from their feet to their head.
void seat_find_zones(world *world, const seat *place) {
    world_user *user = place->user;
    if (world->things.zones.count == 0 || user->spectator)
        return;
    const rig *placed = &user->state.rig;
    zone_marks now =
        zones_meeting(&world->things.zones, placed->body.feet, placed->head.position, &user->zones);
    contents_change_zones(&world->things, (step_event){.user = place->id}, &user->zones, now);
}
