#include "world/world.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/prefetch.h"
#include "collision/geometry/tolerance.h"
#include "collision/hand/pick.h"
#include "collision/machine/drive.h"
#include "collision/object/riders.h"
#include "collision/scene_change.h"
#include "collision/serialize.h"
#include "world/conditions.h"
#include "world/dynamics/riding.h"
#include "world/handling.h"
#include "world/machines.h"
#include "world/saving.h"
#include "world/shared_holds.h"

#define RESTATE_SECONDS 0.1
#define LEAD_FADING 0.05F // Of a tick, with each input.

enum { DEFAULT_TICK_RATE = 60 };
enum { CROWD = 24 }; // So many users no longer fit in a core's own cache.

// Draws the last consequences of a step or a command.
static void conclude(world *world) {
    if (world->has_conditions && (world->objects.any_changed == world->objects.stamp ||
                                  world->objects.events.count > 0 || world->was_stirring))
        conditions_update(world);
    world->was_stirring = !dynamics_at_rest(world->objects.dynamics);
    objects_publish(&world->objects);
}

static void start_conditions(world *world) {
    world_objects *objects = &world->objects;
    for (uint32_t i = 0; i < objects->collision.object_count; i++)
        world->has_conditions |= objects->infos[i].source->conditions.count > 0;
    conditions_update(world);
    objects_publish(objects);
}

world *world_create(const scene *scene) {
    world *world = malloc(sizeof *world);
    if (!world)
        return NULL;
    *world = (struct world){.users = LIST_OF(user_entry), .colliders = LIST_OF(user_collider)};
    if (!objects_open(&world->objects, scene)) {
        world_free(world);
        return NULL;
    }
    world_set_tick_rate(world, DEFAULT_TICK_RATE);
    start_conditions(world);
    return world;
}

void world_set_tick_rate(world *world, uint32_t rate) {
    world->tick_seconds = 1.0F / (float)rate;
}

static void free_user(world_user *user) {
    input_queue_clear(&user->inputs);
    free(user);
}

void world_free(world *world) {
    if (!world)
        return;
    for (size_t i = 0; i < world->users.count; i++)
        free_user(users_at(world, i)->user);
    list_free(&world->users);
    list_free(&world->colliders);
    list_free(&world->machine_users);
    objects_close(&world->objects);
    free(world);
}

static void count_users(world *world) {
    world->objects.collision.users = world->colliders.items;
    world->objects.collision.user_count = (uint32_t)(world->colliders.count = world->users.count);
}

bool world_rejoin(world *world, user_id user, join_options options, const saved_stance *stance) {
    world_user *added = calloc(1, sizeof *added);
    size_t most = world->users.count + 1;
    bool known = added &&
                 (most <= world->machine_users.count ||
                  list_lengthen(&world->machine_users, most, sizeof(machine_user))) &&
                 dynamics_add_user(world->objects.dynamics, &added->state);
    user_entry *entry = known && list_add(&world->colliders, 1) ? list_add(&world->users, 1) : NULL;
    count_users(world);
    if (!entry) {
        if (known)
            dynamics_remove_user(world->objects.dynamics, &added->state);
        free(added);
        return false;
    }
    user_collider *own = &world->objects.collision.users[world->users.count - 1];
    for (; entry > users_at(world, 0) && entry[-1].id > user; entry--, own--) {
        entry[0] = entry[-1];
        own[0] = own[-1];
    }
    *entry = (user_entry){user, added};
    *own = (user_collider){0};
    added->inputs = input_queue_start();
    added->spectator = options.spectator;
    event_list events;
    user_start(users_context(world, entry, &events), user, options.ghost);
    saving_restore_stance(users_context(world, entry, &events), stance);
    return true;
}

user_id world_join(world *world, join_options options) {
    user_id id = world->last_id + 1; // 0 once all have been given out.
    return id && world_rejoin(world, id, options, &(saved_stance){0}) ? ++world->last_id : 0;
}

void world_leave(world *world, user_id user) {
    user_entry *entry = users_find(world, user);
    event_list events;
    user_context leaving = users_context(world, entry, &events);
    user_release(leaving, REASON_LEFT);
    vec3 eyes = leaving.state->rig.head.position;
    zone_marks zones = entry->user->zones;
    dynamics_remove_user(world->objects.dynamics, leaving.state);
    free_user(entry->user);
    size_t index = (size_t)(entry - users_at(world, 0));
    size_t after = --world->users.count - index;
    memmove(entry, entry + 1, after * sizeof *entry);
    memmove(world->objects.collision.users + index, world->objects.collision.users + index + 1,
            after * sizeof(user_collider));
    count_users(world);
    users_apply_events(world, &events, eyes);
    objects_change_zones(&world->objects, (step_event){.user = user}, &zones, (zone_marks){0});
}

void world_suspend(world *world, user_id user) {
    input_queue_clear(&users_find(world, user)->user->inputs);
}

void world_resume(world *world, user_id user) {
    world_user *back = users_find(world, user)->user;
    input_queue_clear(&back->inputs);
    back->state.seq = 0;
    back->restatement = (restatement_schedule){0};
    back->timing.given = false;
    // A client may have a scene to fetch before its first input.
    back->silent_seconds = fmin(back->silent_seconds, WORLD_SILENCE_TO_YIELD);
}

void world_excuse(world *world, user_id user, double seconds) {
    input_queue_earn(&users_find(world, user)->user->inputs, seconds);
}

input_result world_submit(world *world, user_id user, const user_input *input) {
    return input_queue_put(&users_find(world, user)->user->inputs, input,
                           (uint32_t)world->tick + 1);
}

// The holder of an object, if they have been silent for long enough to lose it to the taker's
// grasp.
static const user_entry *yielding_holder(const world *world, const world_user *taker,
                                         object_slot slot) {
    const user_entry *holder =
        slot ? users_find(world, object_at(&world->objects.collision, slot)->holder) : NULL;
    bool yields = holder && holder->user->silent_seconds >= WORLD_SILENCE_TO_YIELD &&
                  !holder->user->in_transit && world->seconds >= taker->patient_until;
    return yields ? holder : NULL;
}

// A grasp that is about to succeed after all was not refused.
static void drop_moot_refusals(const world *world, const world_user *taker, event_list *events) {
    int kept = 0;
    for (const step_event *event = events->items; event < events->items + events->count; event++)
        if (event->reason != REASON_HELD || !yielding_holder(world, taker, event->slot))
            events->items[kept++] = *event;
    events->count = kept;
}

// Settling the release passes the object to the hand that waits for it.
static void take_over(world *world, const world_user *taker) {
    const hand *hands = taker->state.hands;
    for (const hand *hand = hands; hand < hands + HAND_SIDES; hand++) {
        object_slot slot =
            hand->waiting ? pick_movable(&world->objects.collision, hand->waiting) : 0;
        const user_entry *holder = yielding_holder(world, taker, slot);
        if (!holder)
            continue;
        event_list events;
        user_drop(users_context(world, holder, &events), slot, REASON_UNTRACKED);
        users_apply_events(world, &events, taker->state.rig.head.position);
    }
}

static void note_timing(world_user *user, const user_input *input, uint32_t tick) {
    user->timing.given = input->has_tick;
    if (!input->has_tick)
        return;
    user->timing.margin = (int8_t)clamp_f((float)input->margin, INT8_MIN, INT8_MAX);
    user->lead = max_f((float)input->lead, min_f(user->lead, INT8_MAX) - LEAD_FADING);
    memmove(user->applied + 1, user->applied, sizeof user->applied - sizeof *user->applied);
    user->applied[0] = tick;
}

void world_leave_inputs(world *world, uint32_t ticks) {
    world->left_seconds = (float)ticks * world->tick_seconds;
}

// Nothing that has a pace of its own depends on the tick in which such a user moves.
static bool is_at_large(const user_state *user) {
    for (const hand *hand = user->hands; hand < user->hands + HAND_SIDES; hand++)
        if (hand->holding || hand->proxy.touching || hand->proxy.has_riders)
            return false;
    return !user->rig.body.ground;
}

// An input that was predicted for this tick is applied in it. So are all those of a user at large
// in a crowd, which costs much less than fetching the user from memory for each.
static bool is_left(const world *world, const world_user *user, const user_input *input) {
    bool is_due = input->has_tick && (int32_t)(input->tick - (uint32_t)world->tick) <= 0;
    return !is_due && input_queue_age(&user->inputs) < world->left_seconds &&
           !(world->users.count >= CROWD && is_at_large(&user->state));
}

static const user_input *take_input(const world *world, world_user *user) {
    const user_input *next = input_queue_peek(&user->inputs);
    if (next && (is_left(world, user, next) || machines_delay(world, user, next)))
        return NULL;
    return input_queue_take(&user->inputs);
}

static void apply_input(world *world, const user_entry *entry, const user_input *input) {
    user_state *user = &entry->user->state;
    if (entry->user->spectator) {
        user->seq = input->seq;
        return;
    }
    note_timing(entry->user, input, (uint32_t)world->tick);
    if (input->restate)
        entry->user->restatement.predicts = entry->user->restatement.owed = true;
    event_list events;
    user_step(users_context(world, entry, &events), input);
    drop_moot_refusals(world, entry->user, &events);
    users_apply_events(world, &events, user->rig.head.position);
    handling_follow(&world->objects, user, user_input_dt(input));
    take_over(world, entry->user);
    users_find_zones(world, entry);
}

static void count_links(world *world, world_user *user) {
    for (proxy_cache *used = user->cache.hands; used < user->cache.hands + HAND_SIDES; used++) {
        world->links_kept += used->links_kept;
        world->links_tested += used->links_tested;
        used->links_kept = used->links_tested = 0;
    }
}

// What the next user's step begins with, and the queue that says so for the one after.
static void prefetch_after(const world *world, size_t index) {
    if (index + 2 >= world->users.count)
        return;
    prefetch(&users_at(world, index + 2)->user->inputs, sizeof(input_queue) + sizeof(double));
    const world_user *next = users_at(world, index + 1)->user;
    const user_input *input = input_queue_peek(&next->inputs);
    if (!input)
        return;
    prefetch(input, sizeof *input);
    prefetch(&next->state, offsetof(user_state, hands));
}

// Users who share a link stall together, and a holder's inputs may be the last to come through.
static void end_silence(const world *world, world_user *user) {
    if (user->silent_seconds >= WORLD_SILENCE_TO_HIDE + world->tick_seconds)
        user->patient_until = world->seconds + WORLD_SILENCE_TO_YIELD;
    user->silent_seconds = 0;
    user->in_transit = false;
}

// Returns false if the budget has left an input waiting.
static bool step_user(world *world, const user_entry *entry, double elapsed,
                      const work_budget *budget) {
    world_user *user = entry->user;
    input_queue_begin_step(&user->inputs, elapsed);
    input_queue_note_lateness(&user->inputs, world->left_seconds);
    bool had_let_go = user->silent_seconds >= WORLD_SILENCE_TO_RELEASE;
    user->silent_seconds += elapsed;
    bool waits;
    for (const user_input *input;
         !(waits = input_queue_peek(&user->inputs) && budget_spent(budget)) &&
         (input = take_input(world, user));) {
        end_silence(world, user);
        apply_input(world, entry, input);
        count_links(world, user);
    }
    if (waits)
        user->silent_seconds = fmax(user->silent_seconds - elapsed, 0);
    if (user->silent_seconds >= WORLD_SILENCE_TO_RELEASE && !had_let_go) {
        event_list events;
        user_lose_hands(users_context(world, entry, &events), GRASP_LOST_SECONDS);
        users_apply_events(world, &events, user->state.rig.head.position);
        user->restatement.owed = true;
    }
    return !waits;
}

static void pace_restatement(restatement_schedule *schedule, uint64_t tick, double elapsed) {
    schedule->wait -= elapsed;
    if (schedule->predicts && schedule->owed && schedule->wait <= 0)
        *schedule = (restatement_schedule){.predicts = true, .wait = RESTATE_SECONDS, .tick = tick};
}

// A state does not say what rides on a hand, and its user has to know that to predict it.
static void restate_changed_hands(world *world) {
    for (carrier_ref carrier; (carrier = riding_next_changed_hand(world->objects.dynamics));)
        for (size_t i = 0; i < world->users.count; i++)
            if (carrier_is_hand_of(carrier, users_at(world, i)->id))
                users_at(world, i)->user->restatement.owed = true;
}

static void drop_reported(world *world) {
    step_event *events = world->objects.events.items;
    world->objects.events.count -= world->reported;
    if (world->objects.events.count > 0)
        memmove(events, events + world->reported, world->objects.events.count * sizeof *events);
}

void world_collect(world *world) {
    drop_reported(world);
    conclude(world);
    world->reported = world->objects.events.count;
}

void world_begin_step(world *world, double elapsed) {
    drop_reported(world);
    world->tick++;
    world->seconds += elapsed;
    machines_step(world);
}

bool world_step_users(world *world, double elapsed, const work_budget *budget) {
    bool whole = true;
    size_t first = world->first_turn;
    world->first_turn = 0;
    for (size_t i = 0; i < world->users.count; i++) {
        size_t index = (first + i) % world->users.count;
        const user_entry *entry = users_at(world, index);
        prefetch_after(world, index);
        uint32_t seq = entry->user->state.seq;
        if (step_user(world, entry, elapsed, budget) || !whole)
            continue;
        whole = false;
        world->first_turn = index + (entry->user->state.seq != seq);
    }
    shared_holds_step(world, (float)elapsed);
    return whole;
}

bool world_step_loose_objects(world *world, double elapsed, const work_budget *budget) {
    return dynamics_step(world->objects.dynamics, (float)elapsed, budget);
}

void world_end_step(world *world, double elapsed) {
    bool zones_moved = objects_follow_zones(&world->objects);
    for (size_t i = 0; zones_moved && i < world->users.count; i++)
        if (users_at(world, i)->user->state.rig.anchored)
            users_find_zones(world, users_at(world, i));
    conclude(world);
    restate_changed_hands(world);
    for (size_t i = 0; i < world->users.count; i++)
        pace_restatement(&users_at(world, i)->user->restatement, world->tick, elapsed);
    world->reported = world->objects.events.count;
    world->objects.stamp = world->tick + 1;
}

void world_step(world *world, double elapsed) {
    world_begin_step(world, elapsed);
    world_step_users(world, elapsed, NULL);
    world_step_loose_objects(world, elapsed, NULL);
    world_end_step(world, elapsed);
}

bool world_is_stirring(const world *world) {
    return !dynamics_at_rest(world->objects.dynamics);
}

const step_event *world_events(const world *world, size_t *count) {
    *count = world->reported;
    return world->objects.events.items;
}

bool world_at_rest(const world *world) {
    for (size_t i = 0; i < world->users.count; i++) {
        const hand *hands = users_at(world, i)->user->state.hands;
        if (hands[HAND_LEFT].holding || hands[HAND_RIGHT].holding)
            return false;
    }
    return dynamics_at_rest(world->objects.dynamics) && !machines_are_busy(world) &&
           world->objects.events.count == world->reported;
}

uint64_t world_tick(const world *world) {
    return world->tick;
}

static bool is_hidden(const world_user *user, hand_side side) {
    const hand *hand = &user->state.hands[side];
    return user->silent_seconds > WORLD_SILENCE_TO_HIDE && !hand->holding &&
           !hand->proxy.has_riders;
}

void world_prefetch_view(const world *world, user_id user) {
    const world_user *shown = users_find(world, user)->user;
    prefetch(&shown->state, offsetof(user_state, hands));
    prefetch(&shown->silent_seconds,
             offsetof(world_user, refusals) - offsetof(world_user, silent_seconds));
    prefetch(&shown->timing, sizeof shown->timing);
    for (const hand *hand = shown->state.hands; hand < shown->state.hands + HAND_SIDES; hand++) {
        prefetch(&hand->tracked, sizeof hand->tracked);
        prefetch(&hand->tracker.form, sizeof hand->tracker.form);
        prefetch(&hand->target_palm, sizeof hand->target_palm);
        prefetch(&hand->proxy.form, sizeof hand->proxy.form + sizeof hand->proxy.touching);
        prefetch(&hand->holding, sizeof hand->holding);
    }
}

void world_view_avatar(const world *world, user_id user, avatar_view *view) {
    const world_user *shown = users_find(world, user)->user;
    user_show(&shown->state, &world->objects.collision, view);
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        if (is_hidden(shown, side))
            view->hands[side] = (hand_view){0};
}

void world_view_exact(const world *world, user_id user, exact_view *view) {
    const world_user *shown = users_find(world, user)->user;
    user_show_exact(&shown->state, view);
    view->timing = shown->timing;
    for (int i = 0; shown->timing.given && i < TIMED_INPUTS; i++) {
        uint32_t age = (uint32_t)world->tick - shown->applied[i];
        view->timing.ages[i] = (uint8_t)(age < UINT8_MAX ? age : UINT8_MAX);
    }
    for (hand_side side = HAND_LEFT; side < HAND_SIDES; side++)
        if (is_hidden(shown, side))
            view->hands[side] = (exact_hand){0};
}

rig_view world_view_rig(const world *world, user_id user) {
    return user_show_rig(&users_find(world, user)->user->state);
}

uint64_t world_restated(const world *world, user_id user) {
    return users_find(world, user)->user->restatement.tick;
}

size_t world_write_restatement(const world *world, user_id user,
                               uint8_t bytes[WORLD_RESTATEMENT_BYTES]) {
    _Static_assert((int)WORLD_RESTATEMENT_BYTES >= (int)SERIALIZE_MOST_BYTES,
                   "any restatement fits");
    serial_stream stream = serial_writing(bytes, WORLD_RESTATEMENT_BYTES);
    serialize_restatement(&stream, &users_find(world, user)->user->state,
                          &world->objects.collision);
    return stream.at;
}

static serial_stream begin_objects(const collision_world *collision, uint8_t *bytes, size_t size) {
    serial_stream stream = serial_writing(bytes, size);
    serialize_count(&stream, &(uint32_t){collision->object_count}, QUERY_SET_MAX_OBJECTS);
    return stream;
}

size_t world_write_objects(const world *world, uint8_t *bytes, size_t size) {
    serial_stream stream = begin_objects(&world->objects.collision, bytes, size);
    serialize_objects(&stream, &world->objects.collision);
    if (world->objects.layered)
        scene_change_serialize(&stream, &(layer_set){world_layers_off(world)});
    return stream.at;
}

size_t world_write_layers(const world *world, uint8_t bytes[WORLD_EDIT_BYTES]) {
    serial_stream stream = begin_objects(&world->objects.collision, bytes, WORLD_EDIT_BYTES);
    serialize_count(&stream, &(uint32_t){NO_SLOT}, 0);
    scene_change_serialize(&stream, &(layer_set){world_layers_off(world)});
    return stream.at;
}

size_t world_write_edit(const world *world, object_slot slot, uint8_t bytes[WORLD_EDIT_BYTES]) {
    serial_stream stream = begin_objects(&world->objects.collision, bytes, WORLD_EDIT_BYTES);
    serialize_edit(&stream, &world->objects.collision, &slot);
    return stream.at;
}

size_t world_write_links(const world *world, object_slot slot, uint8_t bytes[WORLD_LINKS_BYTES]) {
    serial_stream stream = serial_writing(bytes, WORLD_LINKS_BYTES);
    serialize_count(&stream, &slot, QUERY_SET_MAX_OBJECTS);
    serialize_links(&stream, &world->objects.collision, slot,
                    &world->objects.infos[slot - 1].links);
    return stream.at;
}

uint64_t world_links_changed(const world *world, object_slot slot) {
    return world->objects.infos[slot - 1].links_changed;
}

object_id world_object_id(const world *world, object_slot slot) {
    return object_id_of(&world->objects.collision, slot);
}

object_slot world_object_slot(const world *world, object_id id) {
    return object_find(&world->objects.collision, id);
}

object_info_view world_view_info(const world *world, object_slot slot) {
    const object_info *info = &world->objects.infos[slot - 1];
    return (object_info_view){object_info_name(info),
                              (size_t)(info->source - world->objects.scene->description.objects),
                              info->own_name != NULL};
}

object_id world_object_parent(const world *world, object_slot slot) {
    const object_info *info = &world->objects.infos[slot - 1];
    if (!info->own_name)
        return (object_id)info->source->parent.id;
    object_slot parent = info->whole ? info->home_seat.parent : 0;
    return parent && world->objects.infos[parent - 1].whole == info->whole
               ? object_id_of(&world->objects.collision, parent)
               : 0;
}

zone_marks world_object_zones(const world *world, object_slot slot) {
    return world->objects.infos[slot - 1].zones;
}

zone_marks world_user_zones(const world *world, user_id user) {
    return users_find(world, user)->user->zones;
}

uint32_t world_object_count(const world *world) {
    return world->objects.collision.object_count;
}

object_view world_view_object(const world *world, object_slot slot) {
    object_view view = object_show(&world->objects.collision, slot);
    shared_holds_show(world, slot, &view);
    return view;
}

uint64_t world_object_changed(const world *world, object_slot slot) {
    return world->objects.infos[slot - 1].changed;
}

uint64_t world_objects_changed(const world *world) {
    return world->objects.any_changed;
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
    world->objects.stamp = world->tick + 1;
    if (saved->layers_off)
        layers_switch(world->objects.layered, saved->layers_off);
    saving_restore_objects(&world->objects, saved->objects, saved->object_count, saved->edited,
                           saved->outcomes);
    if (saved->last_object > world->objects.last_id)
        world->objects.last_id = saved->last_object;
    conclude(world);
    world->objects.events.count = 0; // Nothing has happened: this is how it was.
    return world;
}

user_id world_last_id(const world *world) {
    return world->last_id;
}

object_id world_last_object(const world *world) {
    return world->objects.last_id;
}

static uint32_t add_within_range(uint32_t last, uint32_t more) {
    return more < UINT32_MAX - last ? last + more : UINT32_MAX;
}

void world_skip_ids(world *world, uint32_t users, uint32_t objects) {
    world->last_id = add_within_range(world->last_id, users);
    world->objects.last_id = add_within_range(world->objects.last_id, objects);
}

bool world_save_object(const world *world, object_slot slot, saved_object *out) {
    return saving_take_object(&world->objects, slot, out);
}

saved_stance world_save_stance(const world *world, user_id user) {
    const world_user *standing = users_find(world, user)->user;
    return standing->spectator ? (saved_stance){0}
                               : saving_take_stance(&standing->state, &world->objects.collision);
}
