#include "world/users.h"

#include <stdlib.h>

// Between repeats of one refusal, so that no second has more than five.
#define REFUSAL_SECONDS 0.201

static int compare_to_seat(const void *id, const void *place) {
    uint32_t wanted = *(const uint32_t *)id;
    uint32_t seated = ((const seat *)place)->id;
    return (wanted > seated) - (wanted < seated);
}

seat *seat_of(const world *room, uint32_t id) {
    if (room->seats.count == 0)
        return NULL;
    return bsearch(&id, room->seats.items, room->seats.count, sizeof(seat), compare_to_seat);
}

user_context seat_context(world *room, const seat *place, event_list *events) {
    events->count = 0;
    member *user = place->user;
    presence *own = user->spectator ? NULL : &room->things.all.users[place - seat_at(room, 0)];
    return (user_context){&user->state, &user->cache, room->things.all, events, own};
}

// An object that was let go passes to a hand that is waiting for it.
static void pass_on(world *room, uint32_t object, vec3 eyes) {
    for (size_t i = 0; i < room->seats.count && !object_at(room->things.all, object)->holder; i++) {
        event_list events;
        user_claim(seat_context(room, seat_at(room, i), &events));
        seat_settle(room, &events, eyes);
    }
}

// A user who has more kinds of refusal at once than are remembered is told of no further one.
static bool is_news(member *user, const step_event *refused, double now) {
    refusal *spare = NULL;
    for (refusal *told = user->refusals; told < user->refusals + RECENT_REFUSALS; told++) {
        if (now >= told->quiet_until)
            spare = told;
        else if (told->event.reason == refused->reason && told->event.object == refused->object &&
                 told->event.hand == refused->hand)
            return false;
    }
    if (spare)
        *spare = (refusal){*refused, now + REFUSAL_SECONDS};
    return spare;
}

void seat_settle(world *room, const event_list *events, vec3 eyes) {
    for (const step_event *event = events->items; event < events->items + events->count; event++) {
        const seat *actor = seat_of(room, event->user);
        if (actor)
            actor->user->restatement.owed = true;
        if (!actor || event->kind != EVENT_REFUSED || is_news(actor->user, event, room->seconds))
            contents_record(&room->things, *event);
    }
    for (const step_event *event = events->items; event < events->items + events->count; event++) {
        if (event->kind == EVENT_GRAB) {
            contents_take(&room->things, event);
        } else if (event->kind == EVENT_RELEASE) {
            pass_on(room, event->object, eyes);
            contents_release(&room->things, event, eyes);
        }
    }
}

// A user is the line from their feet to their head.
void seat_find_zones(world *room, const seat *place) {
    member *user = place->user;
    if (room->things.zones.count == 0 || user->spectator)
        return;
    const rig *placed = &user->state.rig;
    zone_marks now =
        zones_meeting(&room->things.zones, placed->body.feet, placed->head.position, &user->zones);
    contents_change_zones(&room->things, (step_event){.user = place->id}, &user->zones, now);
}
