#include "server/room/states.h"

// A steady room takes turns with so many snapshots. More are made while a reader stalls.
enum { USUAL_SNAPSHOTS = 2 };

static void drop_extra_snapshots(room *place) {
    for (int i = USUAL_SNAPSHOTS; i < ROOM_SNAPSHOTS; i++) {
        if (place->snapshots[i] && !snapshot_shared(place->snapshots[i])) {
            snapshot_release(place->snapshots[i]);
            place->snapshots[i] = NULL;
        }
    }
}

static snapshot *spare_snapshot(room *place) {
    drop_extra_snapshots(place);
    for (int i = 0; i < ROOM_SNAPSHOTS; i++) {
        if (!place->snapshots[i])
            place->snapshots[i] = snapshot_create();
        if (!snapshot_shared(place->snapshots[i]))
            return place->snapshots[i];
    }
    return NULL;
}

static codec codec_of(const channel *link) {
    return link->packed ? CODEC_PACKED : CODEC_PLAIN;
}

static void send_states(room *place, size_t receivers, double now) {
    snapshot *filled = spare_snapshot(place);
    tallies_add(place->context->own, TALLY_STATES_SKIPPED + SKIP_OVERLOAD,
                receivers * (place->context->shed + !filled));
    if (!filled)
        return;
    snapshot_begin(filled, place->parts.world, place->parts.setting->loaded);
    uint64_t since = UINT64_MAX; // The last state of whoever is furthest behind.
    for (const member *user = place->parts.users.first; user; user = user->next) {
        if (!user->link)
            continue;
        uint64_t sent = atomic_load(&user->link->sent_tick);
        since = sent < since ? sent : since;
        filled->editions[codec_of(user->link)].wanted = true;
    }
    if (since == UINT64_MAX)
        return;

    // No I/O thread sees the mail, and so the snapshot, before the courier is flushed.
    filled->number = ++place->sends;
    filled->time = now;
    for (member *user = place->parts.users.first; user; user = user->next) {
        size_t index = user->role == ROLE_SPECTATOR
                           ? SIZE_MAX
                           : snapshot_add_avatar(filled, user->id, &user->chain);
        if (!user->link)
            continue;
        state_mail state = {snapshot_retain(filled),
                            snapshot_add_seat(filled, user->id, user->follows, codec_of(user->link),
                                              index, atomic_load(&user->link->sent_tick))};
        courier_copy(place->context->to_io, user->link->io_thread, MAIL_STATE, user->link, &state,
                     sizeof state);
    }
    snapshot_add_objects(filled, since);
}

// Sends keep to the clock and not to a count of ticks, so a late tick costs no state.
static bool send_is_due(room *place, double now) {
    double period = (1.0 + place->context->shed) / place->context->send_rate;
    double half_tick = 0.5 / place->context->tick_rate;
    if (now < place->next_send - half_tick)
        return false;
    // Starting again from this tick keeps the sends midway between the thresholds of two ticks.
    bool restart = now - place->next_send > 2 * period;
    place->next_send = (restart ? now : place->next_send) + period;
    return true;
}

void states_send_if_due(room *place, size_t receivers, double now) {
    if (send_is_due(place, now))
        send_states(place, receivers, now);
}
