#include "world/world.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "collision/geometry/tolerance.h"
#include "collision/object/riders.h"
#include "collision/serialize.h"
#include "world/saving.h"
#include "world/users.h"

#define RESTATE_SECONDS 0.1

world *world_create(const scene *loaded) {
    world *room = malloc(sizeof *room);
    if (!room)
        return NULL;
    *room = (world){.seats = LIST_OF(seat), .presences = LIST_OF(presence)};
    if (contents_open(&room->things, loaded))
        return room;
    world_free(room);
    return NULL;
}

static void free_member(member *user) {
    inbox_clear(&user->inputs);
    free(user);
}

void world_free(world *room) {
    if (!room)
        return;
    for (size_t i = 0; i < room->seats.count; i++)
        free_member(seat_at(room, i)->user);
    list_free(&room->seats);
    list_free(&room->presences);
    contents_close(&room->things);
    free(room);
}

static void count_users(world *room) {
    room->things.all.users = room->presences.items;
    room->things.all.user_count = (uint32_t)(room->presences.count = room->seats.count);
}

bool world_rejoin(world *room, uint32_t user, world_member joining, const saved_stance *stance) {
    member *added = calloc(1, sizeof *added);
    bool known = added && loose_add_user(room->things.falling, &added->state);
    seat *place = known && list_add(&room->presences, 1) ? list_add(&room->seats, 1) : NULL;
    count_users(room);
    if (!place) {
        if (known)
            loose_remove_user(room->things.falling, &added->state);
        free(added);
        return false;
    }
    presence *own = &room->things.all.users[room->seats.count - 1];
    for (; place > seat_at(room, 0) && place[-1].id > user; place--, own--) {
        place[0] = place[-1];
        own[0] = own[-1];
    }
    *place = (seat){user, added};
    *own = (presence){0};
    added->inputs = inbox_start();
    added->spectator = joining.spectator;
    event_list events;
    user_start(seat_context(room, place, &events), user, joining.ghost);
    saving_restore_stance(seat_context(room, place, &events), stance);
    return true;
}

uint32_t world_join(world *room, world_member joining) {
    uint32_t id = room->last_id + 1; // 0 once all have been given out.
    return id && world_rejoin(room, id, joining, &(saved_stance){0}) ? ++room->last_id : 0;
}

void world_leave(world *room, uint32_t user) {
    seat *place = seat_of(room, user);
    event_list events;
    user_context leaving = seat_context(room, place, &events);
    user_release(leaving, REASON_LEFT);
    vec3 eyes = leaving.state->rig.head.position;
    zone_marks zones = place->user->zones;
    loose_remove_user(room->things.falling, leaving.state);
    free_member(place->user);
    size_t index = (size_t)(place - seat_at(room, 0));
    size_t after = --room->seats.count - index;
    memmove(place, place + 1, after * sizeof *place);
    memmove(room->things.all.users + index, room->things.all.users + index + 1,
            after * sizeof(presence));
    count_users(room);
    seat_settle(room, &events, eyes);
    contents_change_zones(&room->things, (step_event){.user = user}, &zones, (zone_marks){0});
}

void world_suspend(world *room, uint32_t user) {
    inbox_clear(&seat_of(room, user)->user->inputs);
}

void world_resume(world *room, uint32_t user) {
    member *back = seat_of(room, user)->user;
    inbox_clear(&back->inputs);
    back->state.seq = 0;
    back->restatement = (restating){0};
    // A client may have a scene to fetch before its first input.
    back->silent_seconds = fmin(back->silent_seconds, WORLD_SILENCE_TO_YIELD);
}

void world_excuse(world *room, uint32_t user, double seconds) {
    inbox_earn(&seat_of(room, user)->user->inputs, seconds);
}

world_receipt world_submit(world *room, uint32_t user, const user_input *input) {
    return inbox_put(&seat_of(room, user)->user->inputs, input);
}

// The holder of an object, if they have been silent for long enough to lose it to another's grasp.
static const seat *yielding_holder(const world *room, uint32_t object) {
    const seat *holder = object ? seat_of(room, object_at(room->things.all, object)->holder) : NULL;
    return holder && holder->user->silent_seconds >= WORLD_SILENCE_TO_YIELD ? holder : NULL;
}

// A grasp that is about to succeed after all was not refused.
static void drop_moot_refusals(const world *room, event_list *events) {
    int kept = 0;
    for (const step_event *event = events->items; event < events->items + events->count; event++)
        if (event->reason != REASON_HELD || !yielding_holder(room, event->object))
            events->items[kept++] = *event;
    events->count = kept;
}

// Settling the release passes the object to the hand that waits for it.
static void take_over(world *room, const user_state *taker) {
    for (const hand *used = taker->hands; used < taker->hands + HAND_SIDES; used++) {
        const seat *holder = yielding_holder(room, used->waiting);
        if (!holder)
            continue;
        event_list events;
        user_drop(seat_context(room, holder, &events), used->waiting, REASON_UNTRACKED);
        seat_settle(room, &events, taker->rig.head.position);
    }
}

static void apply_input(world *room, const seat *place, const user_input *input) {
    user_state *user = &place->user->state;
    if (place->user->spectator) {
        user->seq = input->seq;
        return;
    }
    if (input->restate)
        place->user->restatement.predicts = place->user->restatement.owed = true;
    event_list events;
    user_step(seat_context(room, place, &events), input);
    drop_moot_refusals(room, &events);
    seat_settle(room, &events, user->rig.head.position);
    contents_follow(&room->things, user, user_input_dt(input));
    take_over(room, user);
    seat_find_zones(room, place);
}

static void step_member(world *room, const seat *place, double elapsed) {
    member *user = place->user;
    inbox_begin_step(&user->inputs, elapsed);
    bool had_let_go = user->silent_seconds >= WORLD_SILENCE_TO_RELEASE;
    user->silent_seconds += elapsed;
    for (const user_input *input; (input = inbox_take(&user->inputs));) {
        user->silent_seconds = 0;
        apply_input(room, place, input);
    }
    for (proxy_cache *used = user->cache.hands; used < user->cache.hands + HAND_SIDES; used++) {
        room->contacts.kept += used->links_kept;
        room->contacts.tested += used->links_tested;
        used->links_kept = used->links_tested = 0;
    }
    if (user->silent_seconds >= WORLD_SILENCE_TO_RELEASE && !had_let_go) {
        event_list events;
        user_lose_hands(seat_context(room, place, &events), GRASP_LOST_SECONDS);
        seat_settle(room, &events, user->state.rig.head.position);
        user->restatement.owed = true;
    }
}

static void pace_restatement(restating *own, uint64_t tick, double elapsed) {
    own->wait -= elapsed;
    if (own->predicts && own->owed && own->wait <= 0)
        *own = (restating){.predicts = true, .wait = RESTATE_SECONDS, .tick = tick};
}

// A state does not say what rides on a hand, and its user has to know that to predict it.
static void restate_changed_hands(world *room) {
    for (uint32_t carrier; (carrier = loose_next_changed_hand(room->things.falling));)
        for (size_t i = 0; i < room->seats.count; i++)
            if (carrier_is_hand_of(carrier, seat_at(room, i)->id))
                seat_at(room, i)->user->restatement.owed = true;
}

static void drop_reported(world *room) {
    step_event *events = room->things.events.items;
    room->things.events.count -= room->reported;
    if (room->things.events.count > 0)
        memmove(events, events + room->reported, room->things.events.count * sizeof *events);
}

void world_collect(world *room) {
    drop_reported(room);
    room->reported = room->things.events.count;
}

void world_step(world *room, double elapsed) {
    drop_reported(room);
    room->tick++;
    room->seconds += elapsed;
    for (size_t i = 0; i < room->seats.count; i++)
        step_member(room, seat_at(room, i), elapsed);
    contents_step(&room->things, (float)elapsed);
    restate_changed_hands(room);
    for (size_t i = 0; i < room->seats.count; i++)
        pace_restatement(&seat_at(room, i)->user->restatement, room->tick, elapsed);
    room->reported = room->things.events.count;
    room->things.stamp = room->tick + 1;
}

const step_event *world_events(const world *room, size_t *count) {
    *count = room->reported;
    return room->things.events.items;
}

bool world_at_rest(const world *room) {
    for (size_t i = 0; i < room->seats.count; i++) {
        const hand *hands = seat_at(room, i)->user->state.hands;
        if (hands[HAND_LEFT].holding || hands[HAND_RIGHT].holding)
            return false;
    }
    return loose_at_rest(room->things.falling) && room->things.events.count == room->reported;
}

uint64_t world_tick(const world *room) {
    return room->tick;
}

static bool is_hidden(const member *user, hand_side side) {
    const hand *used = &user->state.hands[side];
    return user->silent_seconds > WORLD_SILENCE_TO_HIDE && !used->holding && !used->proxy.laden;
}

void world_view_avatar(const world *room, uint32_t user, avatar_view *view) {
    const member *shown = seat_of(room, user)->user;
    user_show(&shown->state, room->things.all, view);
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        if (is_hidden(shown, side))
            view->hands[side] = (hand_view){0};
}

void world_view_exact(const world *room, uint32_t user, exact_view *view) {
    const member *shown = seat_of(room, user)->user;
    user_show_exact(&shown->state, view);
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        if (is_hidden(shown, side))
            view->hands[side] = (exact_hand){0};
}

rig_view world_view_rig(const world *room, uint32_t user) {
    return user_show_rig(&seat_of(room, user)->user->state);
}

uint64_t world_restated(const world *room, uint32_t user) {
    return seat_of(room, user)->user->restatement.tick;
}

size_t world_write_restatement(const world *room, uint32_t user,
                               uint8_t bytes[WORLD_RESTATEMENT_BYTES]) {
    _Static_assert((int)WORLD_RESTATEMENT_BYTES >= (int)TRANSFER_MOST_BYTES,
                   "any restatement fits");
    transfer to = transfer_writing(bytes, WORLD_RESTATEMENT_BYTES);
    transfer_restatement(&to, &seat_of(room, user)->user->state, room->things.all);
    return to.at;
}

static transfer begin_objects(surroundings all, uint8_t *bytes, size_t size) {
    transfer to = transfer_writing(bytes, size);
    transfer_count(&to, &all.object_count, VICINITY_MAX_OBJECTS);
    transfer_count(&to, &all.joint_count, VICINITY_MAX_OBJECTS);
    return to;
}

size_t world_write_objects(const world *room, uint8_t *bytes, size_t size) {
    transfer to = begin_objects(room->things.all, bytes, size);
    transfer_objects(&to, room->things.all);
    return to.at;
}

size_t world_write_edit(const world *room, uint32_t slot, uint8_t bytes[WORLD_EDIT_BYTES]) {
    transfer to = begin_objects(room->things.all, bytes, WORLD_EDIT_BYTES);
    transfer_count(&to, &slot, VICINITY_MAX_OBJECTS);
    transfer_edit(&to, room->things.all, slot);
    return to.at;
}

uint32_t world_object_slot(const world *room, uint32_t id) {
    return object_labelled(room->things.all, id);
}

world_item world_view_item(const world *room, uint32_t slot) {
    const item *known = &room->things.items[slot - 1];
    return (world_item){item_name(known),
                        (size_t)(known->source - room->things.loaded->description.objects),
                        known->own_name != NULL};
}

zone_marks world_object_zones(const world *room, uint32_t slot) {
    return room->things.items[slot - 1].zones;
}

zone_marks world_user_zones(const world *room, uint32_t user) {
    return seat_of(room, user)->user->zones;
}

bool world_object_in_zone(const world *room, uint32_t slot, uint32_t zone) {
    return zone_marked(&room->things.items[slot - 1].zones, zone);
}

bool world_user_in_zone(const world *room, uint32_t user, uint32_t zone) {
    return zone_marked(&seat_of(room, user)->user->zones, zone);
}

uint32_t world_object_count(const world *room) {
    return room->things.all.object_count;
}

object_view world_view_object(const world *room, uint32_t object) {
    return object_show(object_at(room->things.all, object));
}

uint64_t world_object_changed(const world *room, uint32_t object) {
    return room->things.items[object - 1].changed;
}

uint64_t world_objects_changed(const world *room) {
    return room->things.any_changed;
}

world_contacts world_take_contacts(world *room) {
    world_contacts counted = room->contacts;
    room->contacts = (world_contacts){0};
    return counted;
}

world *world_restore(const scene *loaded, const saved_world *saved) {
    world *room = world_create(loaded);
    if (!room)
        return NULL;
    room->tick = saved->tick;
    room->last_id = saved->last_id;
    room->things.stamp = room->tick + 1;
    saving_restore_objects(&room->things, saved->objects, saved->object_count, saved->edited);
    if (saved->last_object > room->things.last_label)
        room->things.last_label = saved->last_object;
    room->things.events.count = 0; // Nothing has happened: this is how it was.
    return room;
}

uint32_t world_last_id(const world *room) {
    return room->last_id;
}

uint32_t world_last_object(const world *room) {
    return room->things.last_label;
}

static uint32_t add_within_range(uint32_t id, uint32_t more) {
    return more < UINT32_MAX - id ? id + more : UINT32_MAX;
}

void world_skip_ids(world *room, uint32_t users, uint32_t objects) {
    room->last_id = add_within_range(room->last_id, users);
    room->things.last_label = add_within_range(room->things.last_label, objects);
}

bool world_save_object(const world *room, uint32_t object, saved_object *out) {
    return saving_take_object(&room->things, object, out);
}

saved_stance world_save_stance(const world *room, uint32_t user) {
    const member *standing = seat_of(room, user)->user;
    return standing->spectator ? (saved_stance){0}
                               : saving_take_stance(&standing->state, room->things.all.baked);
}
