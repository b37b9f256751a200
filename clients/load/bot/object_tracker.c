#include "clients/load/bot/object_tracker.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "clients/load/bot/mechanism.h"

#define STOP_TOLERANCE 1e-4F   // Radians or metres: the rounding of a value of many turns.
#define JOINT_TOLERANCE 0.002F // Metres, at the corners of the bounds.

vec3 ledger_point(const ledger *book, const double world[3]) {
    const double *origin = book->origin;
    return sight_vec((double[]){world[0] - origin[0], world[1] - origin[1], world[2] - origin[2]});
}

static pose pose_of(const ledger *book, const double world[PROTO_POSE]) {
    quat rotation = {(float)world[3], (float)world[4], (float)world[5], (float)world[6]};
    return (pose){ledger_point(book, world), rotation};
}

// From 1, or 0 for no name or an unknown one.
static uint32_t socket_number(const ledger *book, const char *name) {
    for (uint32_t i = 0; name && i < book->socket_count; i++)
        if (strcmp(book->socket_names[i], name) == 0)
            return i + 1;
    return 0;
}

static object_view view_of(const ledger *book, const proto_object *object) {
    return (object_view){.pose = pose_of(book, object->pose),
                         .holder = object->holder,
                         .hands = object->hands,
                         .jointed = object->has_value,
                         .value = (float)object->value,
                         .socket = socket_number(book, object->socket)};
}

static sight_joint joint_of(const proto_joint *joint) {
    return (sight_joint){.slides = joint->type && strcmp(joint->type, "slider") == 0,
                         .locked = joint->locked,
                         .anchor = sight_vec(joint->anchor),
                         .axis = sight_vec(joint->axis),
                         .min = (float)joint->min,
                         .max = (float)joint->max};
}

static int by_id(const void *a, const void *b) {
    uint32_t first = ((const sight_object *)a)->id;
    uint32_t second = ((const sight_object *)b)->id;
    return (first > second) - (first < second);
}

static sight_object *search(const ledger *book, uint32_t id) {
    return bsearch(&(sight_object){.id = id}, book->objects, book->count, sizeof *book->objects,
                   by_id);
}

static bool name_sockets(ledger *book, const proto_welcome *welcome) {
    for (; book->socket_count < welcome->socket_count; book->socket_count++) {
        const proto_socket *socket = &welcome->sockets[book->socket_count];
        book->sockets[book->socket_count] = (sight_socket){
            .position = ledger_point(book, socket->position), .radius = (float)socket->radius};
        book->socket_names[book->socket_count] = strdup(socket->name);
        if (!book->socket_names[book->socket_count])
            return false;
    }
    return true;
}

static bool list_accepted(ledger *book, const proto_welcome *welcome, size_t socket) {
    const proto_socket *given = &welcome->sockets[socket];
    if (given->accept_count == 0)
        return true;
    bool *accepts = calloc(book->count + 1, sizeof *accepts);
    book->sockets[socket].accepts = accepts;
    for (size_t i = 0; accepts && i < book->count; i++) {
        const proto_item *item = &welcome->objects[i];
        for (size_t name = 0; item->name && name < given->accept_count; name++)
            if (strcmp(item->name, given->accepts[name]) == 0 ||
                (item->like && strcmp(item->like, given->accepts[name]) == 0))
                accepts[search(book, item->now.id) - book->objects] = true;
    }
    return accepts;
}

bool ledger_open(ledger *book, const proto_welcome *welcome) {
    size_t objects = welcome->object_count + 1;
    size_t sockets = welcome->socket_count + 1;
    *book = (ledger){.objects = calloc(objects, sizeof *book->objects),
                     .holds = calloc(objects, sizeof *book->holds),
                     .welcomed = calloc(objects, sizeof *book->welcomed),
                     .sockets = calloc(sockets, sizeof *book->sockets),
                     .socket_names = (char **)calloc(sockets, sizeof *book->socket_names)};
    if (!book->objects || !book->holds || !book->welcomed || !book->sockets || !book->socket_names)
        return false;
    book->count = welcome->object_count;
    for (int axis = 0; axis < 3 && book->count > 0; axis++)
        book->origin[axis] = welcome->objects[0].now.pose[axis];
    bool complete = name_sockets(book, welcome);
    for (size_t i = 0; i < book->count; i++) {
        const proto_item *item = &welcome->objects[i];
        book->objects[i] = (sight_object){.id = item->now.id,
                                          .loose = !item->joint.type,
                                          .min = sight_vec(item->min),
                                          .max = sight_vec(item->max),
                                          .joint = joint_of(&item->joint),
                                          .view = view_of(book, &item->now)};
    }
    qsort(book->objects, book->count, sizeof *book->objects, by_id);
    for (size_t i = 0; i < book->count; i++) {
        const object_view *view = &book->objects[i].view;
        book->holds[i] = (ledger_hold){.holder = view->holder, .hands = view->hands};
        book->welcomed[i] = book->objects[i];
    }
    for (size_t i = 0; complete && i < book->socket_count; i++)
        complete = list_accepted(book, welcome, i);
    return complete;
}

void ledger_close(ledger *book) {
    for (size_t i = 0; i < book->socket_count; i++) {
        free((void *)book->sockets[i].accepts);
        free(book->socket_names[i]);
    }
    free(book->objects);
    free(book->holds);
    free(book->welcomed);
    free(book->sockets);
    free((void *)book->socket_names);
    buffer_free(&book->added);
    *book = (ledger){0};
}

static bool was_added(const ledger *book, uint32_t id) {
    const uint32_t *ids = (const uint32_t *)book->added.bytes;
    for (size_t i = book->added.size / sizeof id; i-- > 0;)
        if (ids[i] == id)
            return true;
    return false;
}

static sight_object *find(const ledger *book, uint32_t id, tally *counts) {
    sight_object *object = search(book, id);
    if (!object && !was_added(book, id))
        tally_fail(counts, CAUSE_UNKNOWN_ID, "object %u was not in the welcome", id);
    return object;
}

const sight_object *ledger_object(const ledger *book, uint32_t id, tally *counts) {
    return find(book, id, counts);
}

void ledger_hold_event(ledger *book, const proto_event *event, bool grab, tally *counts) {
    if (!event->user || !event->has_hand) {
        tally_fail(counts, CAUSE_MALFORMED, "a %s event lacks its user or hand", event->kind);
        return;
    }
    const sight_object *object = find(book, event->object, counts);
    if (!object)
        return;
    ledger_hold *hold = &book->holds[object - book->objects];
    uint32_t hand = 1U << event->hand;
    uint32_t own = hold->holder == event->user ? hold->hands : 0;
    if (grab && hold->holder && !own) {
        tally_fail(counts, CAUSE_TWO_HOLDERS, "user %u grabbed object %u, which user %u holds",
                   event->user, object->id, hold->holder);
    } else if (grab == ((own & hand) != 0)) {
        tally_fail(counts, CAUSE_HOLDER_MISMATCH, "a %s of object %u by user %u, whose hand was %s",
                   event->kind, object->id, event->user, grab ? "already on it" : "not on it");
        return;
    }
    uint32_t hands = grab ? own | hand : own & ~hand;
    *hold = (ledger_hold){.holder = hands ? event->user : 0, .hands = hands, .tick = event->tick};
    book->unsettled = true;
}

void ledger_stock_event(ledger *book, const proto_event *event, bool added, tally *counts) {
    const sight_object *object = search(book, event->object);
    if (object) {
        book->holds[object - book->objects].removed = !added;
        book->holds[object - book->objects].tick =
            event->tick + 1; // The first state that shows it.
    } else if (added) {
        buffer_append(&book->added, &event->object, sizeof event->object);
    }
    if (book->added.failed)
        tally_fail(counts, CAUSE_NO_MEMORY, "no memory for the room's objects");
}

static void compare(ledger *book, uint64_t tick, tally *counts) {
    book->unsettled = false;
    for (size_t i = 0; i < book->count; i++) {
        const ledger_hold *hold = &book->holds[i];
        const object_view *view = &book->objects[i].view;
        if (hold->tick > tick) // Events may overtake a state that waited for the socket.
            book->unsettled = true;
        else if (!hold->removed && (hold->holder != view->holder || hold->hands != view->hands))
            tally_fail(counts, CAUSE_HOLDER_MISMATCH,
                       "at tick %" PRIu64 " object %u has the holder %u (hands %u), but by the "
                       "events %u (hands %u)",
                       tick, book->objects[i].id, view->holder, view->hands, hold->holder,
                       hold->hands);
    }
}

// How far the corners of its bounds are from where its value puts them.
static float off_joint(const sight_object *object, const sight_object *first) {
    pose motion = mechanism_motion(first, object->view.value - first->view.value);
    pose due = pose_compose(motion, first->view.pose);
    float most = 0;
    for (unsigned i = 0; i < 8; i++) {
        vec3 corner = {(i & 1 ? object->max : object->min).x, (i & 2 ? object->max : object->min).y,
                       (i & 4 ? object->max : object->min).z};
        most = max_f(most,
                     vec_distance(pose_apply(due, corner), pose_apply(object->view.pose, corner)));
    }
    return most;
}

static void check_joint(const sight_object *object, const sight_object *first, tally *counts) {
    const sight_joint *joint = &object->joint;
    float value = object->view.value;
    if (object->view.jointed == object->loose)
        tally_fail(counts, CAUSE_MALFORMED, "object %u has %s", object->id,
                   object->loose ? "a `value` and no joint" : "a joint and no `value`");
    else if (object->loose)
        return;
    else if (abs_f(value - clamp_f(value, joint->min, joint->max)) > STOP_TOLERANCE)
        tally_fail(counts, CAUSE_PAST_STOP, "object %u has the value %g, and stops at %g and %g",
                   object->id, value, joint->min, joint->max);
    else if (off_joint(object, first) > JOINT_TOLERANCE)
        tally_fail(counts, CAUSE_OFF_JOINT, "object %u is %.1f mm from where its value %g puts it",
                   object->id, off_joint(object, first) * 1000, value);
}

static void check_socket(const ledger *book, const sight_object *object, const char *name,
                         tally *counts) {
    const object_view *view = &object->view;
    if (!view->socket)
        tally_fail(counts, CAUSE_UNKNOWN_ID, "the socket %s was not in the welcome", name);
    else if (view->holder ||
             !sight_accepts(&book->sockets[view->socket - 1], (size_t)(object - book->objects)))
        tally_fail(counts, CAUSE_SOCKET_MISMATCH, "object %u is in the socket %s, %s", object->id,
                   name, view->holder ? "and is held" : "which does not accept it");
}

void ledger_state(ledger *book, const proto_state *state, tally *counts) {
    for (size_t i = 0; i < state->object_count; i++) {
        const proto_object *news = &state->objects[i];
        sight_object *object = find(book, news->id, counts);
        if (!object)
            continue;
        book->unsettled |= news->holder != object->view.holder || news->hands != object->view.hands;
        object->view = view_of(book, news);
        check_joint(object, &book->welcomed[object - book->objects], counts);
        if (news->socket)
            check_socket(book, object, news->socket, counts);
    }
    if (book->unsettled)
        compare(book, state->tick, counts);
}

void ledger_check_hands(const ledger *book, uint32_t user, const proto_avatar *avatar,
                        tally *counts) {
    for (hand_side side = 0; side < HAND_SIDES; side++) {
        uint32_t id = avatar->hands[side].holding;
        const sight_object *object = id ? find(book, id, counts) : NULL;
        if (!object || (object->view.holder == user && object->view.hands >> side & 1))
            continue;
        bool another = object->view.holder && object->view.holder != user;
        tally_fail(counts, another ? CAUSE_TWO_HOLDERS : CAUSE_HOLDER_MISMATCH,
                   "a hand of user %u holds object %u, whose holder is %u (hands %u)", user, id,
                   object->view.holder, object->view.hands);
    }
}
