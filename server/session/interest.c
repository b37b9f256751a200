#include "server/session/interest.h"

#include <string.h>

// An avatar that is shown in full counts as this much nearer, so that nobody flickers at the edge.
#define HYSTERESIS 0.85F
#define LOW_SHARE 0.4F      // Of the bytes: what low detail may take from those in full.
#define LOW_RATE (1.0F / 3) // Of the states.

// Avatars are ranked by rings of distance, and within a ring those already in full come
// first.
enum { RINGS = 32, RANKS = 2 * RINGS, TOO_FAR = RANKS };

_Static_assert(LOD_NONE == 0, "a lod is cancelled by multiplying it by zero");

typedef struct {
    size_t count, bytes;
} budget;

typedef struct {
    uint8_t ranks[LIMIT_ROOM_USERS];
    budget needs[RANKS + 1];
    size_t low_bytes; // If all of the others were in low detail.
} ranking;

// In a crowd these loops run for every pair of users, and who is in full follows no pattern that
// a processor could foresee. So they choose by arithmetic and by tables, and not by branches.

static size_t cost_in_full(const avatar_entry *entry, lod form) {
    const uint16_t costs[] = {entry->keyframe, entry->delta};
    return costs[form == LOD_DELTA];
}

// SIZE_MAX for a spectator.
static size_t own_index(const interest_candidates *candidates) {
    return candidates->own ? (size_t)(candidates->own - candidates->entries) : SIZE_MAX;
}

// Also sets each lod to what the avatar would be sent as, in full.
static void rank_all(const interest *interest, const interest_candidates *candidates, uint8_t *lods,
                     ranking *ranking) {
    const avatar_entry *viewer = candidates->followed ? candidates->followed : candidates->own;
    const float rings_a_metre = viewer ? RINGS / (float)LIMIT_FINGER_METRES : 0;
    const float scales[] = {rings_a_metre, rings_a_metre * HYSTERESIS};
    const uint8_t forms[] = {LOD_KEYFRAME, candidates->has_previous ? LOD_DELTA : LOD_KEYFRAME};
    const vec3 eyes = viewer ? viewer->head : (vec3){0, 0, 0};
    const avatar_entry *entries = candidates->entries;
    const size_t own = own_index(candidates);
    user_id before[LIMIT_IN_FULL + 2];
    memcpy(before, interest->in_full, sizeof interest->in_full);
    before[interest->in_full_count] = UINT32_MAX;
    memset(ranking->needs, 0, sizeof ranking->needs);
    size_t low_bytes = 0;
    for (size_t i = 0, count = candidates->count, passed = 0; i < count; i++) {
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
        ranking->ranks[i] = (uint8_t)rank;
        ranking->needs[rank].count++;
        ranking->needs[rank].bytes += cost_in_full(other, forms[had]);
        low_bytes += other->low;
    }
    ranking->low_bytes = low_bytes;
}

static bool take(budget *left, budget need) {
    if (need.count > left->count || need.bytes > left->bytes)
        return false;
    left->count -= need.count;
    left->bytes -= need.bytes;
    return true;
}

// Returns the first rank that does not fit whole.
static unsigned take_ranks(const ranking *ranking, budget *left) {
    unsigned rank = 0;
    while (rank < TOO_FAR && take(left, ranking->needs[rank]))
        rank++;
    return rank;
}

// Leaves LOD_NONE for those who are not in full, and returns the bytes that are left for them.
static size_t choose_in_full(interest *interest, const interest_candidates *candidates,
                             const ranking *ranking, size_t bytes, uint8_t *lods) {
    budget left = {LIMIT_IN_FULL, bytes};
    size_t kept_back = 0;
    unsigned last = take_ranks(ranking, &left);
    if (last < TOO_FAR || ranking->needs[TOO_FAR].count > 0) {
        kept_back = (size_t)min_f((float)ranking->low_bytes * LOW_RATE, (float)bytes * LOW_SHARE);
        left = (budget){LIMIT_IN_FULL, bytes - kept_back};
        last = take_ranks(ranking, &left);
    }
    const avatar_entry *entries = candidates->entries;
    const size_t own = own_index(candidates);
    user_id chosen[LIMIT_IN_FULL + 2];
    size_t taken = 0;
    for (size_t i = 0, count = candidates->count; i < count; i++) {
        unsigned in_full = i == own || ranking->ranks[i] < last;
        if (i != own && ranking->ranks[i] == last && last < TOO_FAR)
            in_full = take(&left, (budget){1, cost_in_full(&entries[i], lods[i])});
        chosen[taken] = entries[i].id;
        taken += in_full;
        lods[i] = (uint8_t)(lods[i] * in_full);
    }
    memcpy(interest->in_full, chosen, taken * sizeof *chosen);
    interest->in_full_count = taken;
    return left.bytes + kept_back;
}

static size_t choose_low(interest *interest, const interest_candidates *candidates, size_t bytes,
                         uint8_t *lods) {
    float waiting = (float)(candidates->count - interest->in_full_count);
    interest->lows_due = candidates->complete ? waiting
                                              : min_f(interest->lows_due + waiting * LOW_RATE,
                                                      waiting * LOW_RATE + 1);
    size_t at = 0;
    while (interest->lows_due >= 1 && at < candidates->count &&
           candidates->entries[at].id < interest->next_low)
        at++;
    size_t shown = 0;
    for (size_t turn = 0; turn < candidates->count && interest->lows_due >= 1; turn++, at++) {
        at = at < candidates->count ? at : 0;
        const avatar_entry *other = &candidates->entries[at];
        if (lods[at] != LOD_NONE)
            continue;
        // One avatar is sent however few bytes there are, so that nobody is frozen for ever.
        if (other->low > bytes && shown > 0 && !candidates->complete)
            break;
        bytes -= other->low < bytes ? other->low : bytes;
        lods[at] = LOD_LOW;
        interest->next_low = other->id + 1;
        interest->lows_due--;
        shown++;
    }
    return shown;
}

size_t interest_choose(interest *interest, const interest_candidates *candidates, uint8_t *lods) {
    ranking ranking;
    rank_all(interest, candidates, lods, &ranking);
    size_t own = candidates->own ? cost_in_full(candidates->own, lods[own_index(candidates)]) : 0;
    size_t bytes = choose_in_full(interest, candidates, &ranking,
                                  candidates->bytes > own ? candidates->bytes - own : 0, lods);
    return interest->in_full_count + choose_low(interest, candidates, bytes, lods);
}

size_t interest_choose_all(interest *interest, const interest_candidates *candidates,
                           uint8_t *lods) {
    for (size_t i = 0; i < candidates->count; i++) {
        uint32_t id = candidates->entries[i].id;
        lods[i] = candidates->has_previous && id <= interest->newest ? LOD_DELTA : LOD_KEYFRAME;
        interest->newest = id > interest->newest ? id : interest->newest;
    }
    return candidates->count;
}
