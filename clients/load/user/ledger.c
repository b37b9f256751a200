#include "clients/load/user/ledger.h"

#include <inttypes.h>
#include <stdlib.h>

static vec3 to_vec(const double numbers[3]) {
    return (vec3){(float)numbers[0], (float)numbers[1], (float)numbers[2]};
}

vec3 ledger_point(const ledger *book, const double world[3]) {
    const double *origin = book->origin;
    return to_vec((double[]){world[0] - origin[0], world[1] - origin[1], world[2] - origin[2]});
}

static pose pose_of(const ledger *book, const double world[PROTO_POSE]) {
    quat rotation = {(float)world[3], (float)world[4], (float)world[5], (float)world[6]};
    return (pose){ledger_point(book, world), rotation};
}

static object_view view_of(const ledger *book, const proto_object *object) {
    return (object_view){.pose = pose_of(book, object->pose),
                         .holder = object->holder,
                         .hands = object->hands,
                         .jointed = object->has_value,
                         .value = (float)object->value};
}

static int by_id(const void *a, const void *b) {
    uint32_t first = ((const sight_object *)a)->id;
    uint32_t second = ((const sight_object *)b)->id;
    return (first > second) - (first < second);
}

bool ledger_open(ledger *book, const proto_welcome *welcome) {
    *book = (ledger){.objects = calloc(welcome->object_count + 1, sizeof *book->objects),
                     .holds = calloc(welcome->object_count + 1, sizeof *book->holds)};
    if (!book->objects || !book->holds)
        return false;
    book->count = welcome->object_count;
    for (int axis = 0; axis < 3 && book->count > 0; axis++)
        book->origin[axis] = welcome->objects[0].now.pose[axis];
    for (size_t i = 0; i < book->count; i++) {
        const proto_item *item = &welcome->objects[i];
        book->objects[i] = (sight_object){.id = item->now.id,
                                          .loose = !item->joint.type,
                                          .min = to_vec(item->min),
                                          .max = to_vec(item->max),
                                          .view = view_of(book, &item->now)};
    }
    qsort(book->objects, book->count, sizeof *book->objects, by_id);
    for (size_t i = 0; i < book->count; i++) {
        const object_view *view = &book->objects[i].view;
        book->holds[i] = (ledger_hold){.holder = view->holder, .hands = view->hands};
    }
    return true;
}

void ledger_close(ledger *book) {
    free(book->objects);
    free(book->holds);
    *book = (ledger){0};
}

static sight_object *find(const ledger *book, uint32_t id, tally *counts) {
    sight_object *object =
        bsearch(&(sight_object){.id = id}, book->objects, book->count, sizeof *object, by_id);
    if (!object)
        tally_fail(counts, CAUSE_UNKNOWN_ID, "object %u was not in the welcome", id);
    return object;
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
    *hold = (ledger_hold){hands ? event->user : 0, hands, event->tick};
    book->unsettled = true;
}

static void compare(ledger *book, uint64_t tick, tally *counts) {
    book->unsettled = false;
    for (size_t i = 0; i < book->count; i++) {
        const ledger_hold *hold = &book->holds[i];
        const object_view *view = &book->objects[i].view;
        if (hold->tick > tick) // Events may overtake a state that waited for the socket.
            book->unsettled = true;
        else if (hold->holder != view->holder || hold->hands != view->hands)
            tally_fail(counts, CAUSE_HOLDER_MISMATCH,
                       "at tick %" PRIu64 " object %u has the holder %u (hands %u), but by the "
                       "events %u (hands %u)",
                       tick, book->objects[i].id, view->holder, view->hands, hold->holder,
                       hold->hands);
    }
}

void ledger_state(ledger *book, const proto_state *state, tally *counts) {
    for (size_t i = 0; i < state->object_count; i++) {
        const proto_object *news = &state->objects[i];
        sight_object *object = find(book, news->id, counts);
        if (!object)
            continue;
        book->unsettled |= news->holder != object->view.holder || news->hands != object->view.hands;
        object->view = view_of(book, news);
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
