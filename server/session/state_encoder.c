#include "server/session/state_encoder.h"

#include <math.h>
#include <string.h>

// A state is filled to this many seconds of the byte rate. At a send rate above the inverse, full
// states come less often rather than thin ones more.
#define STATE_SECONDS (1.0 / 30)
#define BURST_SECONDS 0.25
// On the slowest links states come less often, rather than with nobody in them.
#define LEAST_STATE_BYTES 600.0

// For a state's own counts and its WebSocket header.
enum { FRAMING_BYTES = 32 };

bool state_encoder_can_afford(state_encoder *encoder, const snapshot *snapshot, double link_rate) {
    double elapsed = snapshot->time - encoder->offered_at;
    encoder->offered_at = snapshot->time;
    encoder->interval += (fmin(elapsed, BURST_SECONDS) - encoder->interval) / 8;
    encoder->credit = fmin(encoder->credit + elapsed, BURST_SECONDS);
    encoder->link_rate = link_rate;
    return encoder->credit >= 0;
}

// States that are few, as at a low send rate, may each take more of a slow link.
static double bytes_of_state(const state_encoder *encoder) {
    double of_link =
        encoder->sparing ? 0 : encoder->link_rate * fmax(encoder->interval, STATE_SECONDS);
    return fmin(encoder->most_rate * STATE_SECONDS, fmax(of_link, LEAST_STATE_BYTES));
}

static void copy_span(byte_buffer *out, const snapshot *snapshot, span part) {
    buffer_append(out, snapshot->bytes.bytes + part.start, part.end - part.start);
}

// Those of a list of changes that came after the tick `since`.
typedef struct {
    const list *changes;
    uint64_t since;
    size_t count, bytes;
} news;

static news find_news(const list *changes, uint64_t since) {
    news found = {changes, since, 0, 0};
    const snapshot_change *all = changes->items;
    for (size_t i = 0; i < changes->count; i++) {
        if (snapshot_is_news(all[i].changed, since)) {
            found.count++;
            found.bytes += all[i].entry.end - all[i].entry.start;
        }
    }
    return found;
}

static void copy_news(byte_buffer *out, const snapshot *snapshot, const news *found) {
    const snapshot_change *all = found->changes->items;
    for (size_t i = 0; found->count && i < found->changes->count; i++)
        if (snapshot_is_news(all[i].changed, found->since))
            copy_span(out, snapshot, all[i].entry);
}

static void write_section(byte_buffer *out, const snapshot *snapshot, packed_section section,
                          const news *found) {
    if (!found->count)
        return;
    packed_state_section(out, section, found->bytes);
    copy_news(out, snapshot, found);
}

// The first entry from `index` on that is shown, or `count`. Most of a crowd is not.
static size_t next_shown(const uint8_t *lods, size_t index, size_t count) {
    _Static_assert(LOD_NONE == 0, "eight are passed over at once");
    for (uint64_t eight; index + sizeof eight <= count; index += sizeof eight) {
        memcpy(&eight, lods + index, sizeof eight);
        if (eight)
            return index + (size_t)__builtin_ctzll(eight) / 8;
    }
    while (index < count && lods[index] == LOD_NONE)
        index++;
    return index;
}

static void write_grounds(byte_buffer *out, const snapshot *snapshot, const uint8_t *lods) {
    const snapshot_avatar *avatars = snapshot->encodings[CODEC_PACKED].avatars.items;
    size_t count = snapshot->encodings[CODEC_PACKED].avatars.count;
    size_t bytes = 0;
    for (size_t i = 0; (i = next_shown(lods, i, count)) < count; i++)
        bytes += avatars[i].ground.end - avatars[i].ground.start;
    packed_state_section(out, SECTION_GROUNDS, bytes);
    for (size_t i = 0; bytes && (i = next_shown(lods, i, count)) < count; i++)
        copy_span(out, snapshot, avatars[i].ground);
}

// Copies the whole run in low detail that starts at `first`, and returns the index of its last.
static size_t copy_lows(byte_buffer *out, const snapshot_encoding *encoding, const uint8_t *lods,
                        size_t first) {
    const snapshot_avatar *avatars = encoding->avatars.items;
    size_t last = first;
    while (last + 1 < encoding->avatars.count && lods[last + 1] == LOD_LOW)
        last++;
    uint32_t start = avatars[first].low.start;
    buffer_append(out, encoding->lows.bytes + start, avatars[last].low.end - start);
    return last;
}

static void write_plain_users(const snapshot *snapshot, size_t own, const uint8_t *lods,
                              size_t shown, byte_buffer *out) {
    const snapshot_encoding *encoding = &snapshot->encodings[CODEC_PLAIN];
    const snapshot_avatar *avatars = encoding->avatars.items;
    size_t count = encoding->avatars.count;
    if (own != SIZE_MAX)
        copy_span(out, snapshot, avatars[own].body);
    plain_state_users(out, shown - (own != SIZE_MAX));
    for (size_t i = 0; (i = next_shown(lods, i, count)) < count; i++) {
        if (lods[i] == LOD_LOW)
            i = copy_lows(out, encoding, lods, i);
        else if (i != own)
            copy_span(out, snapshot, avatars[i].full);
    }
}

static void write_packed_users(snapshot *snapshot, const uint8_t *lods, size_t shown,
                               byte_buffer *out) {
    static const packed_entry KINDS[] = {
        [LOD_DELTA] = ENTRY_DELTA, [LOD_KEYFRAME] = ENTRY_KEYFRAME, [LOD_LOW] = ENTRY_LOW};
    const snapshot_encoding *encoding = &snapshot->encodings[CODEC_PACKED];
    const snapshot_avatar *avatars = encoding->avatars.items;
    const avatar_entry *entries = encoding->entries.items;
    size_t count = encoding->avatars.count;
    packed_state_count(out, shown);
    user_id last = 0;
    for (size_t i = 0; (i = next_shown(lods, i, count)) < count; last = entries[i++].id) {
        packed_state_entry(out, entries[i].id - last, KINDS[lods[i]]);
        if (lods[i] == LOD_DELTA)
            copy_span(out, snapshot, avatars[i].full);
        else if (lods[i] == LOD_LOW)
            i = copy_lows(out, encoding, lods, i);
        else
            snapshot_write_keyframe(snapshot, i, out);
    }
}

static const avatar_entry *find_entry(const list *entries, user_id id) {
    const avatar_entry *all = entries->items;
    size_t index = id ? interest_find(all, entries->count, id) : entries->count;
    return index < entries->count && all[index].id == id ? &all[index] : NULL;
}

// Avatars get what `spent` leaves of a state's bytes, but never under a third of them.
static size_t choose(state_encoder *encoder, const snapshot *snapshot,
                     const snapshot_receiver *receiver, size_t spent, uint8_t *lods) {
    const list *entries = &snapshot->encodings[encoder->codec].entries;
    size_t own = receiver->avatar_entry;
    bool has_previous = encoder->number > 0 && encoder->number + 1 == snapshot->number;
    double whole = bytes_of_state(encoder);
    interest_candidates candidates = {
        .entries = entries->items,
        .count = entries->count,
        .heads = snapshot->heads.count ? snapshot->heads.items : NULL,
        .low_bytes = snapshot->encodings[encoder->codec].low_bytes,
        .own = own == SIZE_MAX ? NULL : (const avatar_entry *)entries->items + own,
        .bytes = (size_t)fmax(whole - (double)spent, whole / 3),
        .state_bytes = (size_t)whole,
        .has_previous = has_previous,
        .complete = encoder->tick == 0,
        .followed = find_entry(entries, receiver->follows)};
    return encoder->most_rate > 0 ? interest_choose(&encoder->interest, &candidates, lods)
                                  : interest_choose_all(&encoder->interest, &candidates, lods);
}

void state_encoder_write(state_encoder *encoder, snapshot *snapshot, size_t receiver,
                         byte_buffer *out) {
    const snapshot_receiver *own = (const snapshot_receiver *)snapshot->receivers.items + receiver;
    const snapshot_encoding *encoding = &snapshot->encodings[encoder->codec];
    if (encoder->first_tick != snapshot->first_tick) { // It is as a connection's first.
        encoder->first_tick = snapshot->first_tick;
        encoder->tick = encoder->number = 0;
        encoder->interest = (interest){0};
    }
    size_t start = out->size;
    bool packed = encoder->codec == CODEC_PACKED;
    news objects = find_news(&encoding->changes, encoder->tick);
    news extras = packed ? find_news(&snapshot->extras, encoder->tick) : (news){0};
    bool predicts = packed && own->avatar_entry != SIZE_MAX;
    news links = predicts ? find_news(&snapshot->links, encoder->tick) : (news){0};
    size_t spent =
        FRAMING_BYTES + own->you.end - own->you.start + objects.bytes + extras.bytes + links.bytes;
    uint8_t lods[LIMIT_ROOM_USERS];
    size_t shown = choose(encoder, snapshot, own, spent, lods);
    if (packed) {
        packed_state_opening(out, snapshot->tick - encoder->tick);
        copy_span(out, snapshot, own->you);
        write_packed_users(snapshot, lods, shown, out);
        packed_state_count(out, objects.count);
    } else {
        copy_span(out, snapshot, own->you);
        write_plain_users(snapshot, own->avatar_entry, lods, shown, out);
        plain_state_objects(out, objects.count);
    }
    copy_news(out, snapshot, &objects);
    copy_span(out, snapshot, own->closing);
    if (packed && snapshot->has_grounds)
        write_grounds(out, snapshot, lods);
    write_section(out, snapshot, SECTION_OBJECTS, &extras);
    write_section(out, snapshot, SECTION_LINKS, &links);
    if (encoder->most_rate > 0)
        encoder->credit -= (double)(out->size - start) / encoder->link_rate;
    encoder->tick = snapshot->tick;
    encoder->number = snapshot->number;
}
