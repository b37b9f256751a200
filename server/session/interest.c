#include "server/session/interest.h"

#include <string.h>

// One who is shown in full counts as this much nearer, so that nobody flickers at the edge.
#define LOYALTY 0.85F
#define OUTLINE_SHARE 0.4F      // Of the bytes: what outlines may take from those in full.
#define OUTLINE_RATE (1.0F / 3) // Of the states.

// Avatar entrys are ranked by rings of distance, and within a ring those already in full come
// first.
enum { RINGS = 32, RANKS = 2 * RINGS, TOO_FAR = RANKS };

_Static_assert(LOD_NONE == 0, "a showing is cancelled by multiplying it by zero");

typedef struct {
    size_t count, bytes;
} room_left;

typedef struct {
    uint8_t ranks[LIMIT_ROOM_USERS];
    room_left needs[RANKS + 1];
    size_t outline_bytes; // If all of the others were outlines.
} ranking;

// In a crowd these loops run for every pair of users, and who is in full follows no pattern that
// a processor could foresee. So they choose by arithmetic and by tables, and not by branches.

static size_t cost_in_full(const avatar_entry *shown, lod how) {
    const uint16_t costs[] = {shown->keyframe, shown->link};
    return costs[how == LOD_DELTA];
}

// SIZE_MAX for a spectator.
static size_t own_index(const interest_offer *offer) {
    return offer->own ? (size_t)(offer->own - offer->entries) : SIZE_MAX;
}

// Also sets each showing to what the avatar entry would be sent as, in full.
static void rank_all(const interest *memory, const interest_offer *offer, uint8_t *lods,
                     ranking *ranked) {
    const avatar_entry *vantage = offer->followed ? offer->followed : offer->own;
    const float rings_a_metre = vantage ? RINGS / (float)LIMIT_FINGER_METRES : 0;
    const float scales[] = {rings_a_metre, rings_a_metre * LOYALTY};
    const uint8_t forms[] = {LOD_KEYFRAME, offer->unbroken ? LOD_DELTA : LOD_KEYFRAME};
    const vec3 eyes = vantage ? vantage->head : (vec3){0, 0, 0};
    const avatar_entry *entries = offer->entries;
    const size_t own = own_index(offer);
    uint32_t before[LIMIT_IN_FULL + 2];
    memcpy(before, memory->in_full, sizeof memory->in_full);
    before[memory->in_full_count] = UINT32_MAX;
    memset(ranked->needs, 0, sizeof ranked->needs);
    size_t outline_bytes = 0;
    for (size_t i = 0, count = offer->count, passed = 0; i < count; i++) {
        const avatar_entry *other = &entries[i];
        while (before[passed] < other->id) // They have left.
            passed++;
        unsigned had = before[passed] == other->id;
        passed += had;
        lods[i] = forms[had];
        if (i == own)
            continue;
        unsigned ring = (unsigned)min_f(vec_distance(other->head, eyes) * scales[had], UINT16_MAX);
        unsigned rank = 2 * ring + !had;
        rank = rank < TOO_FAR ? rank : TOO_FAR;
        ranked->ranks[i] = (uint8_t)rank;
        ranked->needs[rank].count++;
        ranked->needs[rank].bytes += cost_in_full(other, forms[had]);
        outline_bytes += other->outline;
    }
    ranked->outline_bytes = outline_bytes;
}

static bool take(room_left *left, room_left need) {
    if (need.count > left->count || need.bytes > left->bytes)
        return false;
    left->count -= need.count;
    left->bytes -= need.bytes;
    return true;
}

// Returns the first rank that does not fit whole.
static unsigned take_ranks(const ranking *ranked, room_left *left) {
    unsigned rank = 0;
    while (rank < TOO_FAR && take(left, ranked->needs[rank]))
        rank++;
    return rank;
}

// Leaves LOD_NONE for those who are not in full, and returns the bytes that are left for them.
static size_t choose_in_full(interest *memory, const interest_offer *offer, const ranking *ranked,
                             size_t bytes, uint8_t *lods) {
    room_left left = {LIMIT_IN_FULL, bytes};
    size_t kept_back = 0;
    unsigned last = take_ranks(ranked, &left);
    if (last < TOO_FAR || ranked->needs[TOO_FAR].count > 0) {
        kept_back = (size_t)min_f((float)ranked->outline_bytes * OUTLINE_RATE,
                                  (float)bytes * OUTLINE_SHARE);
        left = (room_left){LIMIT_IN_FULL, bytes - kept_back};
        last = take_ranks(ranked, &left);
    }
    const avatar_entry *entries = offer->entries;
    const size_t own = own_index(offer);
    uint32_t chosen[LIMIT_IN_FULL + 2];
    size_t taken = 0;
    for (size_t i = 0, count = offer->count; i < count; i++) {
        unsigned in_full = i == own || ranked->ranks[i] < last;
        if (i != own && ranked->ranks[i] == last && last < TOO_FAR)
            in_full = take(&left, (room_left){1, cost_in_full(&entries[i], lods[i])});
        chosen[taken] = entries[i].id;
        taken += in_full;
        lods[i] = (uint8_t)(lods[i] * in_full);
    }
    memcpy(memory->in_full, chosen, taken * sizeof *chosen);
    memory->in_full_count = taken;
    return left.bytes + kept_back;
}

static size_t choose_outlines(interest *memory, const interest_offer *offer, size_t bytes,
                              uint8_t *lods) {
    float waiting = (float)(offer->count - memory->in_full_count);
    memory->outlines_due = offer->complete ? waiting
                                           : min_f(memory->outlines_due + waiting * OUTLINE_RATE,
                                                   waiting * OUTLINE_RATE + 1);
    size_t at = 0;
    while (memory->outlines_due >= 1 && at < offer->count &&
           offer->entries[at].id < memory->next_outline)
        at++;
    size_t shown = 0;
    for (size_t turn = 0; turn < offer->count && memory->outlines_due >= 1; turn++, at++) {
        at = at < offer->count ? at : 0;
        const avatar_entry *other = &offer->entries[at];
        if (lods[at] != LOD_NONE)
            continue;
        // One is sent however few bytes there are, so that nobody is frozen for ever.
        if (other->outline > bytes && shown > 0 && !offer->complete)
            break;
        bytes -= other->outline < bytes ? other->outline : bytes;
        lods[at] = LOD_LOW;
        memory->next_outline = other->id + 1;
        memory->outlines_due--;
        shown++;
    }
    return shown;
}

size_t interest_choose(interest *memory, const interest_offer *offer, uint8_t *lods) {
    ranking ranked;
    rank_all(memory, offer, lods, &ranked);
    size_t own = offer->own ? cost_in_full(offer->own, lods[own_index(offer)]) : 0;
    size_t bytes =
        choose_in_full(memory, offer, &ranked, offer->bytes > own ? offer->bytes - own : 0, lods);
    return memory->in_full_count + choose_outlines(memory, offer, bytes, lods);
}

size_t interest_choose_all(interest *memory, const interest_offer *offer, uint8_t *lods) {
    for (size_t i = 0; i < offer->count; i++) {
        uint32_t id = offer->entries[i].id;
        lods[i] = offer->unbroken && id <= memory->newest ? LOD_DELTA : LOD_KEYFRAME;
        memory->newest = id > memory->newest ? id : memory->newest;
    }
    return offer->count;
}
