#include "world/world.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "collision/geometry/tolerance.h"
#include "collision/object/riders.h"
#include "collision/serialize.h"
#include "world/dynamics/riding.h"
#include "world/saving.h"
#include "world/users.h"

#define RESTATE_SECONDS 0.1

world *world_create(const scene *scene) {
    world *room = malloc(sizeof *room);
    if (!room)
        return NULL;
    *room = (world){.seats = LIST_OF(seat), .presences = LIST_OF(presence)};
    if (contents_open(&room->things, scene))
        return room;
    world_free(room);
    return NULL;
}

static void free_member(world_user *user) {
    inbox_clear(&user->inputs);
    free(user);
}

void world_free(world *world) {
    if (!world)
        return;
    for (size_t i = 0; i < world->seats.count; i++)
        free_member(seat_at(world, i)->user);
    list_free(&world->seats);
    list_free(&world->presences);
    contents_close(&world->things);
    free(world);
}

static void count_users(world *world) {
    world->things.all.users = world->presences.items;
    world->things.all.user_count = (uint32_t)(world->presences.count = world->seats.count);
}

bool world_rejoin(world *world, user_id user, join_options joining, const saved_stance *stance) {
    world_user *added = calloc(1, sizeof *added);
    bool known = added && loose_add_user(world->things.falling, &added->state);
    seat *place = known && list_add(&world->presences, 1) ? list_add(&world->seats, 1) : NULL;
    count_users(world);
    if (!place) {
        if (known)
            loose_remove_user(world->things.falling, &added->state);
        free(added);
        return false;
    }
    presence *own = &world->things.all.users[world->seats.count - 1];
    for (; place > seat_at(world, 0) && place[-1].id > user; place--, own--) {
        place[0] = place[-1];
        own[0] = own[-1];
    }
    *place = (seat){user, added};
    *own = (presence){0};
    added->inputs = inbox_start();
    added->spectator = joining.spectator;
    event_list events;
    user_start(seat_context(world, place, &events), user, joining.ghost);
    saving_restore_stance(seat_context(world, place, &events), stance);
    return true;
}

user_id world_join(world *world, join_options joining) {
    user_id id = world->last_id + 1; // 0 once all have been given out.
    return id && world_rejoin(world, id, joining, &(saved_stance){0}) ? ++world->last_id : 0;
}

void world_leave(world *world, user_id user) {
    seat *place = seat_of(world, user);
    event_list events;
    user_context leaving = seat_context(world, place, &events);
    user_release(leaving, REASON_LEFT);
    vec3 eyes = leaving.state->rig.head.position;
    zone_marks zones = place->user->zones;
    loose_remove_user(world->things.falling, leaving.state);
    free_member(place->user);
    size_t index = (size_t)(place - seat_at(world, 0));
    size_t after = --world->seats.count - index;
    memmove(place, place + 1, after * sizeof *place);
    memmove(world->things.all.users + index, world->things.all.users + index + 1,
            after * sizeof(presence));
    count_users(world);
    seat_settle(world, &events, eyes);
    contents_change_zones(&world->things, (step_event){.user = user}, &zones, (zone_marks){0});
}

void world_suspend(world *world, user_id user) {
    inbox_clear(&seat_of(world, user)->user->inputs);
}

void world_resume(world *world, user_id user) {
    world_user *back = seat_of(world, user)->user;
    inbox_clear(&back->inputs);
    back->state.seq = 0;
    back->restatement = (restating){0};
    // A client may have a scene to fetch before its first input.
    back->silent_seconds = fmin(back->silent_seconds, WORLD_SILENCE_TO_YIELD);
}

void world_excuse(world *world, user_id user, double seconds) {
    inbox_earn(&seat_of(world, user)->user->inputs, seconds);
}

world_receipt world_submit(world *world, user_id user, const user_input *input) {
    return inbox_put(&seat_of(world, user)->user->inputs, input);
}

// The holder of an object, if they have been silent for long enough to lose it to another's grasp.
static const seat *yielding_holder(const world *world, object_slot slot) {
    const seat *holder = slot ? seat_of(world, object_at(world->things.all, slot)->holder) : NULL;
    return holder && holder->user->silent_seconds >= WORLD_SILENCE_TO_YIELD ? holder : NULL;
}

// A grasp that is about to succeed after all was not refused.
static void drop_moot_refusals(const world *world, event_list *events) {
    int kept = 0;
    for (const step_event *event = events->items; event < events->items + events->count; event++)
        if (event->reason != REASON_HELD || !yielding_holder(world, event->slot))
            events->items[kept++] = *event;
    events->count = kept;
}

// Settling the release passes the object to the hand that waits for it.
static void take_over(world *world, const user_state *taker) {
    for (const hand *used = taker->hands; used < taker->hands + HAND_SIDES; used++) {
        const seat *holder = yielding_holder(world, used->waiting);
        if (!holder)
            continue;
        event_list events;
        user_drop(seat_context(world, holder, &events), used->waiting, REASON_UNTRACKED);
        seat_settle(world, &events, taker->rig.head.position);
    }
}

static void apply_input(world *world, const seat *place, const user_input *input) {
    user_state *user = &place->user->state;
    if (place->user->spectator) {
        user->seq = input->seq;
        return;
    }
    if (input->restate)
        place->user->restatement.predicts = place->user->restatement.owed = true;
    event_list events;
    user_step(seat_context(world, place, &events), input);
    drop_moot_refusals(world, &events);
    seat_settle(world, &events, user->rig.head.position);
    contents_follow(&world->things, user, user_input_dt(input));
    take_over(world, user);
    seat_find_zones(world, place);
}

static void step_member(world *world, const seat *place, double elapsed) {
    world_user *user = place->user;
    inbox_begin_step(&user->inputs, elapsed);
    bool had_let_go = user->silent_seconds >= WORLD_SILENCE_TO_RELEASE;
    user->silent_seconds += elapsed;
    for (const user_input *input; (input = inbox_take(&user->inputs));) {
        user->silent_seconds = 0;
        apply_input(world, place, input);
    }
    for (proxy_cache *used = user->cache.hands; used < user->cache.hands + HAND_SIDES; used++) {
        world->links_kept += used->links_kept;
        world->links_tested += used->links_tested;
        used->links_kept = used->links_tested = 0;
    }
    if (user->silent_seconds >= WORLD_SILENCE_TO_RELEASE && !had_let_go) {
        event_list events;
        user_lose_hands(seat_context(world, place, &events), GRASP_LOST_SECONDS);
        seat_settle(world, &events, user->state.rig.head.position);
        user->restatement.owed = true;
    }
}

static void pace_restatement(restating *own, uint64_t tick, double elapsed) {
    own->wait -= elapsed;
    if (own->predicts && own->owed && own->wait <= 0)
        *own = (restating){.predicts = true, .wait = RESTATE_SECONDS, .tick = tick};
}

// A state does not say what rides on a hand, and its user has to know that to predict it.
static void restate_changed_hands(world *world) {
    for (carrier_ref carrier; (carrier = loose_next_changed_hand(world->things.falling));)
        for (size_t i = 0; i < world->seats.count; i++)
            if (carrier_is_hand_of(carrier, seat_at(world, i)->id))
                seat_at(world, i)->user->restatement.owed = true;
}

static void drop_reported(world *world) {
    step_event *events = world->things.events.items;
    world->things.events.count -= world->reported;
    if (world->things.events.count > 0)
        memmove(events, events + world->reported, world->things.events.count * sizeof *events);
}

void world_collect(world *world) {
    drop_reported(world);
    world->reported = world->things.events.count;
}

void world_step(world *world, double elapsed) {
    drop_reported(world);
    world->tick++;
    world->seconds += elapsed;
    for (size_t i = 0; i < world->seats.count; i++)
        step_member(world, seat_at(world, i), elapsed);
    contents_step(&world->things, (float)elapsed);
    restate_changed_hands(world);
    for (size_t i = 0; i < world->seats.count; i++)
        pace_restatement(&seat_at(world, i)->user->restatement, world->tick, elapsed);
    world->reported = world->things.events.count;
    world->things.stamp = world->tick + 1;
}

const step_event *world_events(const world *world, size_t *count) {
    *count = world->reported;
    return world->things.events.items;
}

bool world_at_rest(const world *world) {
    for (size_t i = 0; i < world->seats.count; i++) {
        const hand *hands = seat_at(world, i)->user->state.hands;
        if (hands[HAND_LEFT].holding || hands[HAND_RIGHT].holding)
            return false;
    }
    return loose_at_rest(world->things.falling) && world->things.events.count == world->reported;
}

uint64_t world_tick(const world *world) {
    return world->tick;
}

static bool is_hidden(const world_user *user, hand_side side) {
    const hand *used = &user->state.hands[side];
    return user->silent_seconds > WORLD_SILENCE_TO_HIDE && !used->holding && !used->proxy.laden;
}

void world_view_avatar(const world *world, user_id user, avatar_view *view) {
    const world_user *shown = seat_of(world, user)->user;
    user_show(&shown->state, world->things.all, view);
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        if (is_hidden(shown, side))
            view->hands[side] = (hand_view){0};
}

void world_view_exact(const world *world, user_id user, exact_view *view) {
    const world_user *shown = seat_of(world, user)->user;
    user_show_exact(&shown->state, view);
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        if (is_hidden(shown, side))
            view->hands[side] = (exact_hand){0};
}

rig_view world_view_rig(const world *world, user_id user) {
    return user_show_rig(&seat_of(world, user)->user->state);
}

uint64_t world_restated(const world *world, user_id user) {
    return seat_of(world, user)->user->restatement.tick;
}

size_t world_write_restatement(const world *world, user_id user,
                               uint8_t bytes[WORLD_RESTATEMENT_BYTES]) {
    _Static_assert((int)WORLD_RESTATEMENT_BYTES >= (int)TRANSFER_MOST_BYTES,
                   "any restatement fits");
    transfer to = transfer_writing(bytes, WORLD_RESTATEMENT_BYTES);
    transfer_restatement(&to, &seat_of(world, user)->user->state, world->things.all);
    return to.at;
}

static transfer begin_objects(collision_world all, uint8_t *bytes, size_t size) {
    transfer to = transfer_writing(bytes, size);
    transfer_count(&to, &all.object_count, QUERY_SET_MAX_OBJECTS);
    transfer_count(&to, &all.joint_count, QUERY_SET_MAX_OBJECTS);
    return to;
}

size_t world_write_objects(const world *world, uint8_t *bytes, size_t size) {
    transfer to = begin_objects(world->things.all, bytes, size);
    transfer_objects(&to, world->things.all);
    return to.at;
}

size_t world_write_edit(const world *world, object_slot slot, uint8_t bytes[WORLD_EDIT_BYTES]) {
    transfer to = begin_objects(world->things.all, bytes, WORLD_EDIT_BYTES);
    transfer_count(&to, &slot, QUERY_SET_MAX_OBJECTS);
    transfer_edit(&to, world->things.all, slot);
    return to.at;
}

object_slot world_object_slot(const world *world, object_id id) {
    return object_find(world->things.all, id);
}

world_item world_view_item(const world *world, object_slot slot) {
    const item *known = &world->things.items[slot - 1];
    return (world_item){item_name(known),
                        (size_t)(known->source - world->things.loaded->description.objects),
                        known->own_name != NULL};
}

zone_marks world_object_zones(const world *world, object_slot slot) {
    return world->things.items[slot - 1].zones;
}

zone_marks world_user_zones(const world *world, user_id user) {
    return seat_of(world, user)->user->zones;
}

uint32_t world_object_count(const world *world) {
    return world->things.all.object_count;
}

object_view world_view_object(const world *world, object_slot slot) {
    return object_show(object_at(world->things.all, slot));
}

uint64_t world_object_changed(const world *world, object_slot slot) {
    return world->things.items[slot - 1].changed;
}

uint64_t world_objects_changed(const world *world) {
    return world->things.any_changed;
}

world_contacts world_take_contacts(world *world) {
    world_contacts counted = {world->links_kept, world->links_tested};
    world->links_kept = world->links_tested = 0;
    return counted;
}

world *world_restore(const scene *scene, const saved_world *saved) {
    world *world = world_create(scene);
    if (!world)
        return NULL;
    world->tick = saved->tick;
    world->last_id = saved->last_id;
    world->things.stamp = world->tick + 1;
    saving_restore_objects(&world->things, saved->objects, saved->object_count, saved->edited);
    if (saved->last_object > world->things.last_id)
        world->things.last_id = saved->last_object;
    world->things.events.count = 0; // Nothing has happened: this is how it was.
    return world;
}

user_id world_last_id(const world *world) {
    return world->last_id;
}

object_id world_last_object(const world *world) {
    return world->things.last_id;
}

static uint32_t add_within_range(uint32_t last, uint32_t more) {
    return more < UINT32_MAX - last ? last + more : UINT32_MAX;
}

void world_skip_ids(world *world, uint32_t users, uint32_t objects) {
    world->last_id = add_within_range(world->last_id, users);
    world->things.last_id = add_within_range(world->things.last_id, objects);
}

bool world_save_object(const world *world, object_slot slot, saved_object *out) {
    return saving_take_object(&world->things, slot, out);
}

saved_stance world_save_stance(const world *world, user_id user) {
    const world_user *standing = seat_of(world, user)->user;
    return standing->spectator ? (saved_stance){0}
                               : saving_take_stance(&standing->state, world->things.all.baked);
}
