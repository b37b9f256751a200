#include "server/session/state_encoder.h"

#include <math.h>

// A state is filled to this many seconds of the byte rate. At a send rate above the inverse, full
// states come less often rather than thin ones more.
#define STATE_SECONDS (1.0 / 30)
#define BURST_SECONDS 0.25

// For a state's own counts and its WebSocket header.
enum { FRAMING_BYTES = 32 };

bool viewer_can_afford(viewer *client, const snapshot *next) {
    double earned = (next->time - client->credited_at) * client->byte_rate;
    client->credit = fmin(client->credit + earned, client->byte_rate * BURST_SECONDS);
    client->credited_at = next->time;
    return client->byte_rate == 0 || client->credit >= 0;
}

static void copy_span(byte_buffer *out, const snapshot *shared, span part) {
    buffer_append(out, shared->bytes.bytes + part.start, part.end - part.start);
}

// Returns their bytes.
static size_t count_news(const snapshot_edition *edition, uint64_t since, size_t *count) {
    const snapshot_change *changes = edition->changes.items;
    size_t bytes = 0;
    *count = 0;
    for (size_t i = 0; i < edition->changes.count; i++) {
        if (snapshot_is_news(changes[i].changed, since)) {
            ++*count;
            bytes += changes[i].entry.end - changes[i].entry.start;
        }
    }
    return bytes;
}

static void write_plain_users(const snapshot *shared, size_t own, const uint8_t *showings,
                              size_t shown, byte_buffer *out) {
    const snapshot_edition *edition = &shared->editions[CODEC_PLAIN];
    const snapshot_avatar *avatars = edition->avatars.items;
    if (own != SIZE_MAX)
        copy_span(out, shared, avatars[own].body);
    plain_state_users(out, shown - (own != SIZE_MAX));
    for (size_t i = 0; i < edition->avatars.count; i++)
        if (showings[i] != SHOW_NOTHING && i != own)
            copy_span(out, shared,
                      showings[i] == SHOW_OUTLINE ? avatars[i].outline : avatars[i].full);
}

static void write_packed_users(snapshot *shared, const uint8_t *showings, size_t shown,
                               byte_buffer *out) {
    static const packed_entry KINDS[] = {
        [SHOW_LINK] = ENTRY_LINK, [SHOW_KEYFRAME] = ENTRY_KEYFRAME, [SHOW_OUTLINE] = ENTRY_OUTLINE};
    const snapshot_edition *edition = &shared->editions[CODEC_PACKED];
    const snapshot_avatar *avatars = edition->avatars.items;
    const figure *figures = edition->figures.items;
    packed_state_count(out, shown);
    uint32_t last = 0;
    for (size_t i = 0; i < edition->avatars.count; i++) {
        if (showings[i] == SHOW_NOTHING)
            continue;
        packed_state_entry(out, figures[i].id - last, KINDS[showings[i]]);
        last = figures[i].id;
        if (showings[i] == SHOW_KEYFRAME)
            snapshot_write_keyframe(shared, i, out);
        else
            copy_span(out, shared, showings[i] == SHOW_LINK ? avatars[i].full : avatars[i].outline);
    }
}

static const figure *find_figure(const list *figures, uint32_t id) {
    const figure *all = figures->items;
    for (size_t i = 0; id && i < figures->count; i++)
        if (all[i].id == id)
            return &all[i];
    return NULL;
}

// Avatars get what `spent` leaves of a state's bytes, but never under a third of them.
static size_t choose(viewer *client, const snapshot *shared, const snapshot_seat *seat,
                     size_t spent, uint8_t *showings) {
    const list *figures = &shared->editions[client->reads].figures;
    size_t own = seat->figure;
    bool unbroken = client->number > 0 && client->number + 1 == shared->number;
    double whole = client->byte_rate * STATE_SECONDS;
    interest_offer offer = {.figures = figures->items,
                            .count = figures->count,
                            .own = own == SIZE_MAX ? NULL : (const figure *)figures->items + own,
                            .bytes = (size_t)fmax(whole - (double)spent, whole / 3),
                            .unbroken = unbroken,
                            .complete = client->tick == 0,
                            .followed = find_figure(figures, seat->follows)};
    return client->byte_rate > 0 ? interest_choose(&client->shown, &offer, showings)
                                 : interest_choose_all(&client->shown, &offer, showings);
}

void viewer_write_state(viewer *client, snapshot *shared, size_t seat, byte_buffer *out) {
    const snapshot_seat *own = (const snapshot_seat *)shared->seats.items + seat;
    const snapshot_edition *edition = &shared->editions[client->reads];
    size_t start = out->size;
    size_t news;
    size_t spent =
        FRAMING_BYTES + own->you.end - own->you.start + count_news(edition, client->tick, &news);
    uint8_t showings[LIMIT_ROOM_USERS];
    size_t shown = choose(client, shared, own, spent, showings);
    if (client->reads == CODEC_PACKED) {
        packed_state_opening(out, shared->tick - client->tick);
        copy_span(out, shared, own->you);
        write_packed_users(shared, showings, shown, out);
        packed_state_count(out, news);
    } else {
        copy_span(out, shared, own->you);
        write_plain_users(shared, own->figure, showings, shown, out);
        plain_state_objects(out, news);
    }
    const snapshot_change *changes = edition->changes.items;
    for (size_t i = 0; i < edition->changes.count; i++)
        if (snapshot_is_news(changes[i].changed, client->tick))
            copy_span(out, shared, changes[i].entry);
    copy_span(out, shared, own->closing);
    client->credit -= (double)(out->size - start);
    client->tick = shared->tick;
    client->number = shared->number;
}
