#include "clients/load/bot/object_tracker.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "clients/load/bot/mechanism.h"

#define STOP_TOLERANCE 1e-4F   // Radians or metres: the rounding of a value of many turns.
#define JOINT_TOLERANCE 0.002F // Metres, at the corners of the bounds.

vec3 object_tracker_point(const object_tracker *tracker, const double world[3]) {
    const double *origin = tracker->origin;
    return vec_from_doubles(
        (double[]){world[0] - origin[0], world[1] - origin[1], world[2] - origin[2]});
}

static pose pose_of(const object_tracker *tracker, const double world[PROTO_POSE]) {
    quat rotation = {(float)world[3], (float)world[4], (float)world[5], (float)world[6]};
    return (pose){object_tracker_point(tracker, world), rotation};
}

// From 1, or 0 for no name or an unknown one.
static uint32_t socket_number(const object_tracker *tracker, const char *name) {
    for (uint32_t i = 0; name && i < tracker->socket_count; i++)
        if (strcmp(tracker->sockets[i].name, name) == 0)
            return i + 1;
    return 0;
}

static object_view view_of(const object_tracker *tracker, const proto_object *object) {
    object_view view = {.pose = pose_of(tracker, object->pose),
                        .holder = object->holder,
                        .hands = object->hands,
                        .jointed = object->has_value,
                        .value = (float)object->value,
                        .socket = socket_number(tracker, object->socket),
                        .fastened = object->fastened,
                        .carrier = object->carrier,
                        .other_count = object->other_count};
    memcpy(view.others, object->others, object->other_count * sizeof *view.others);
    return view;
}

static known_joint joint_of(const proto_item *item) {
    const proto_joint *joint = &item->joint;
    return (known_joint){.slides = joint->type && strcmp(joint->type, "slider") == 0,
                         .locked = joint->locked,
                         .anchor = vec_from_doubles(joint->anchor),
                         .axis = vec_from_doubles(joint->axis),
                         .min = (float)joint->min,
                         .max =
                             (float)(item->animation.given ? item->animation.duration : joint->max),
                         .pitch = (float)joint->pitch,
                         .comes_out = joint->comes_out,
                         .animated = item->animation.given,
                         .hands_off = proto_item_is_powered(item) || joint->tool_count > 0};
}

static bool is_loose(const proto_item *item) {
    return item->joint.comes_out ? !item->now.has_value
                                 : !item->joint.type && !item->animation.given;
}

static holder_set holders_of(const object_view *view) {
    holder_set set = {{{view->holder, view->hands}}, view->holder != 0};
    for (uint32_t i = 0; i < view->other_count; i++)
        set.all[set.count++] = view->others[i];
    return set;
}

// The set's count if the user is not in it.
static uint32_t place_of(const holder_set *set, user_id user) {
    uint32_t place = 0;
    while (place < set->count && set->all[place].user != user)
        place++;
    return place;
}

static uint32_t hands_of(const holder_set *set, user_id user) {
    uint32_t place = place_of(set, user);
    return place < set->count ? set->all[place].hands : 0;
}

// A holder in `set` who does not have the same hands on it in `other`, or 0.
static user_id first_to_differ(const holder_set *set, const holder_set *other) {
    for (uint32_t i = 0; i < set->count; i++)
        if (hands_of(other, set->all[i].user) != set->all[i].hands)
            return set->all[i].user;
    return 0;
}

static int by_id(const void *a, const void *b) {
    object_id first = ((const known_object *)a)->id;
    object_id second = ((const known_object *)b)->id;
    return (first > second) - (first < second);
}

static known_object *search(const object_tracker *tracker, object_id id) {
    return bsearch(&(known_object){.id = id}, tracker->objects, tracker->count,
                   sizeof *tracker->objects, by_id);
}

bool object_tracker_frame(const object_tracker *tracker, object_id id, pose *frame) {
    const known_object *object = id ? search(tracker, id) : NULL;
    *frame = object ? object->view.pose : POSE_IDENTITY;
    return object || !id;
}

static joint_mount mount_of(const object_tracker *tracker, const object_view *view) {
    pose frame;
    bool known = object_tracker_frame(tracker, view->carrier, &frame);
    return (joint_mount){view->jointed && known, view->socket, view->carrier,
                         pose_relative(frame, view->pose), view->value};
}

static void carry_sockets(object_tracker *tracker) {
    for (known_socket *socket = tracker->sockets; socket < tracker->sockets + tracker->socket_count;
         socket++) {
        pose frame;
        if (socket->parent && object_tracker_frame(tracker, socket->parent, &frame))
            socket->position = pose_apply(frame, socket->in_parent);
    }
}

static bool accepts_item(const proto_socket *socket, const proto_item *item) {
    for (size_t name = 0; item->name && name < socket->accept_count; name++)
        if (strcmp(item->name, socket->accepts[name]) == 0 ||
            (item->like && strcmp(item->like, socket->accepts[name]) == 0))
            return true;
    return socket->thread && item->joint.comes_out; // A welcome does not say which have one shape.
}

static bool list_accepted(object_tracker *tracker, const proto_welcome *welcome, size_t socket) {
    const proto_socket *given = &welcome->sockets[socket];
    if (given->accept_count == 0 && !given->thread)
        return true;
    bool *accepts = calloc(tracker->count + 1, sizeof *accepts);
    tracker->sockets[socket].accepts = accepts;
    for (size_t i = 0; accepts && i < tracker->count; i++) {
        const proto_item *item = &welcome->objects[i];
        accepts[search(tracker, item->now.id) - tracker->objects] = accepts_item(given, item);
    }
    return accepts;
}

bool object_tracker_open(object_tracker *tracker, const proto_welcome *welcome) {
    *tracker =
        (object_tracker){.added = LIST_OF(object_id),
                         .objects = calloc(welcome->object_count + 1, sizeof *tracker->objects),
                         .histories = calloc(welcome->object_count + 1, sizeof *tracker->histories),
                         .sockets = calloc(welcome->socket_count + 1, sizeof *tracker->sockets)};
    if (!tracker->objects || !tracker->histories || !tracker->sockets)
        return false;
    tracker->count = welcome->object_count;
    tracker->strength = (float)welcome->strength;
    for (int axis = 0; axis < 3 && tracker->count > 0; axis++)
        tracker->origin[axis] = welcome->objects[0].now.pose[axis];
    for (size_t i = 0; i < welcome->socket_count; i++) {
        const proto_socket *socket = &welcome->sockets[i];
        tracker->sockets[tracker->socket_count++] =
            (known_socket){strdup(socket->name),  object_tracker_point(tracker, socket->position),
                           (float)socket->radius, NULL,
                           socket->parent.id,     vec_from_doubles(socket->parent.pose)};
        if (!tracker->sockets[i].name)
            return false;
    }
    for (size_t i = 0; i < tracker->count; i++) {
        const proto_item *item = &welcome->objects[i];
        tracker->objects[i] = (known_object){.id = item->now.id,
                                             .loose = is_loose(item),
                                             .min = vec_from_doubles(item->min),
                                             .max = vec_from_doubles(item->max),
                                             .joint = joint_of(item),
                                             .parent = item->parent,
                                             .mass = (float)item->mass,
                                             .view = view_of(tracker, &item->now)};
    }
    qsort(tracker->objects, tracker->count, sizeof *tracker->objects, by_id);
    for (size_t i = 0; i < tracker->count; i++) {
        const object_view *view = &tracker->objects[i].view;
        tracker->histories[i] =
            (object_history){mount_of(tracker, view), .holders = holders_of(view)};
    }
    carry_sockets(tracker);
    for (size_t i = 0; i < tracker->socket_count; i++)
        if (!list_accepted(tracker, welcome, i))
            return false;
    return true;
}

void object_tracker_close(object_tracker *tracker) {
    for (size_t i = 0; i < tracker->socket_count; i++) {
        free((void *)tracker->sockets[i].accepts);
        free(tracker->sockets[i].name);
    }
    free(tracker->objects);
    free(tracker->histories);
    free(tracker->sockets);
    list_free(&tracker->added);
    *tracker = (object_tracker){0};
}

static bool was_added(const object_tracker *tracker, object_id id) {
    const object_id *ids = tracker->added.items;
    for (size_t i = tracker->added.count; i-- > 0;)
        if (ids[i] == id)
            return true;
    return false;
}

known_object *object_tracker_find(const object_tracker *tracker, object_id id, load_stats *stats) {
    known_object *object = search(tracker, id);
    if (!object && !was_added(tracker, id))
        stats_fail(stats, CAUSE_UNKNOWN_ID, "object %u was not in the welcome", id);
    return object;
}

// A part counts both where the scene has it and where it is, since a state may be behind the
// events.
static bool is_part_of(const object_tracker *tracker, const known_object *part, object_id whole,
                       bool as_in_scene) {
    for (size_t depth = 0; part && part->id != whole && depth < tracker->count; depth++)
        part = search(tracker, as_in_scene ? part->parent : part->view.carrier);
    return part && part->id == whole;
}

static bool may_be_shared(const object_tracker *tracker, object_id id) {
    float mass = 0;
    for (const known_object *part = tracker->objects; part < tracker->objects + tracker->count;
         part++)
        if (part->mass > 0 &&
            (is_part_of(tracker, part, id, true) || is_part_of(tracker, part, id, false)))
            mass += part->mass;
    return mass > tracker->strength;
}

static void set_hands(holder_set *set, user_id user, uint32_t hands) {
    uint32_t place = place_of(set, user);
    if (place == OBJECT_MOST_HOLDERS)
        return;
    set->count += place == set->count;
    set->all[place] = hands ? (object_holder){user, hands} : set->all[--set->count];
}

void object_tracker_hold_event(object_tracker *tracker, const proto_event *event, bool grab,
                               load_stats *stats) {
    if (!event->user || !event->has_hand) {
        stats_fail(stats, CAUSE_MALFORMED, "a %s event lacks its user or hand", event->kind);
        return;
    }
    const known_object *object = object_tracker_find(tracker, event->object, stats);
    if (!object)
        return;
    object_history *history = &tracker->histories[object - tracker->objects];
    uint32_t hand = 1U << event->hand;
    holder_set *holders = &history->holders;
    uint32_t own = hands_of(holders, event->user);
    if (grab && holders->count && !own && !may_be_shared(tracker, object->id)) {
        stats_fail(stats, CAUSE_TWO_HOLDERS, "user %u grabbed object %u, which user %u holds",
                   event->user, object->id, holders->all[0].user);
        holders->count = 0;
    } else if (grab == ((own & hand) != 0)) {
        stats_fail(stats, CAUSE_HOLDER_MISMATCH, "a %s of object %u by user %u, whose hand was %s",
                   event->kind, object->id, event->user, grab ? "already on it" : "not on it");
        return;
    }
    set_hands(holders, event->user, grab ? own | hand : own & ~hand);
    history->tick = event->tick;
    history->removed = false;
    tracker->unsettled = true;
}

void object_tracker_add_or_remove(object_tracker *tracker, const proto_event *event, bool added,
                                  load_stats *stats) {
    const known_object *object = search(tracker, event->object);
    if (object) {
        object_history *history = &tracker->histories[object - tracker->objects];
        history->removed = !added;
        history->tick = event->tick + 1; // The first state that shows it.
    } else if (added && !list_push(&tracker->added, &event->object)) {
        stats_fail(stats, CAUSE_NO_MEMORY, "no memory for the room's objects");
    }
}

static void compare(object_tracker *tracker, uint64_t tick, load_stats *stats) {
    tracker->unsettled = false;
    for (size_t i = 0; i < tracker->count; i++) {
        const object_history *history = &tracker->histories[i];
        holder_set shown = holders_of(&tracker->objects[i].view);
        user_id user = first_to_differ(&shown, &history->holders);
        user = user ? user : first_to_differ(&history->holders, &shown);
        if (history->tick > tick) // Events may overtake a state that waited for the socket.
            tracker->unsettled = true;
        else if (!history->removed && user)
            stats_fail(stats, CAUSE_HOLDER_MISMATCH,
                       "at tick %" PRIu64 " user %u has the hands %u on object %u, but by the "
                       "events the hands %u",
                       tick, user, hands_of(&shown, user), tracker->objects[i].id,
                       hands_of(&history->holders, user));
    }
}

// How far the corners of its bounds are from where its value puts them.
static float off_joint(const known_object *object, const joint_mount *now,
                       const joint_mount *first) {
    known_object then = {.joint = object->joint, .view.pose = first->pose};
    pose due = pose_compose(mechanism_motion(&then, now->value - first->value), first->pose);
    float most = 0;
    for (unsigned i = 0; i < 8; i++) {
        vec3 corner = {(i & 1 ? object->max : object->min).x, (i & 2 ? object->max : object->min).y,
                       (i & 4 ? object->max : object->min).z};
        most = max_f(most, vec_distance(pose_apply(due, corner), pose_apply(now->pose, corner)));
    }
    return most;
}

static void check_joint(object_tracker *tracker, const known_object *object, load_stats *stats) {
    const known_joint *joint = &object->joint;
    joint_mount *first = &tracker->histories[object - tracker->objects].mount;
    joint_mount now = mount_of(tracker, &object->view);
    if (!first->jointed || !now.jointed || first->socket != now.socket ||
        first->carrier != now.carrier)
        *first = now;
    float value = object->view.value;
    if (object->view.jointed == object->loose)
        stats_fail(stats, CAUSE_MALFORMED, "object %u has %s", object->id,
                   object->loose ? "a `value` and no joint" : "a joint and no `value`");
    else if (object->loose)
        return;
    else if (abs_f(value - clamp_f(value, joint->min, joint->max)) > STOP_TOLERANCE)
        stats_fail(stats, CAUSE_PAST_STOP, "object %u has the value %g, and stops at %g and %g",
                   object->id, value, joint->min, joint->max);
    else if (now.jointed && !joint->animated && off_joint(object, &now, first) > JOINT_TOLERANCE)
        stats_fail(stats, CAUSE_OFF_JOINT, "object %u is %.1f mm from where its value %g puts it",
                   object->id, off_joint(object, &now, first) * 1000, value);
}

static void check_socket(const object_tracker *tracker, const known_object *object,
                         const char *name, load_stats *stats) {
    const object_view *view = &object->view;
    bool held = view->holder && !view->jointed; // A screw is turned in its hole.
    if (!view->socket)
        stats_fail(stats, CAUSE_UNKNOWN_ID, "the socket %s was not in the welcome", name);
    else if (held || !known_socket_accepts(&tracker->sockets[view->socket - 1],
                                           (size_t)(object - tracker->objects)))
        stats_fail(stats, CAUSE_SOCKET_MISMATCH, "object %u is in the socket %s, %s", object->id,
                   name, held ? "and is held" : "which does not accept it");
}

void object_tracker_state(object_tracker *tracker, const proto_state *state, load_stats *stats) {
    for (size_t i = 0; i < state->object_count; i++) {
        const proto_object *update = &state->objects[i];
        known_object *object = object_tracker_find(tracker, update->id, stats);
        if (!object)
            continue;
        tracker->unsettled |= update->holder != object->view.holder ||
                              update->hands != object->view.hands || update->other_count ||
                              object->view.other_count;
        object->view = view_of(tracker, update);
        if (object->joint.comes_out)
            object->loose = !update->has_value;
        if (update->socket)
            check_socket(tracker, object, update->socket, stats);
    }
    // Only now is each one's carrier in its new place.
    for (size_t i = 0; i < state->object_count; i++) {
        const known_object *object = search(tracker, state->objects[i].id);
        if (object && (!object->loose || object->view.jointed || object->joint.comes_out))
            check_joint(tracker, object, stats);
    }
    if (state->object_count)
        carry_sockets(tracker);
    if (tracker->unsettled)
        compare(tracker, state->tick, stats);
}

void object_tracker_check_hands(const object_tracker *tracker, user_id user,
                                const proto_avatar *avatar, load_stats *stats) {
    for (hand_side side = 0; side < HAND_SIDES; side++) {
        object_id id = avatar->hands[side].holding;
        const known_object *object = id ? object_tracker_find(tracker, id, stats) : NULL;
        if (!object)
            continue;
        holder_set holders = holders_of(&object->view);
        uint32_t hands = hands_of(&holders, user);
        if (hands >> side & 1)
            continue;
        bool another = holders.count && !hands;
        stats_fail(stats, another ? CAUSE_TWO_HOLDERS : CAUSE_HOLDER_MISMATCH,
                   "a hand of user %u holds object %u, whose holder is %u (hands %u)", user, id,
                   object->view.holder, object->view.hands);
    }
}
