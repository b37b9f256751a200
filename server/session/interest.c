#include "server/session/interest.h"

#include <string.h>

// So that nobody flickers at the edge, an avatar that is shown in full counts as this much nearer,
// and may stay though it takes so many bytes too many.
#define HYSTERESIS 0.85F
#define SLACK_BYTES 64

#define LOW_SHARE 0.4F   // Of the bytes: what low detail may take from those in full.
enum { LOW_PERIOD = 3 }; // States, at the least, from one of an avatar's turns to the next.

// Where LOW_SHARE of a state suffices for it, everyone's turn comes within so many states, whatever
// else presses. That is under a second.
enum { ROUND_STATES = 26, SLOW_ROUND_STATES = 60 };
#define MOST_ROUND_SHARE 0.8F

// A search is for a few more neighbours than can be in full.
enum { ENOUGH = LIMIT_IN_FULL + 1, PLENTY = ENOUGH * 3 / 2, TOO_MANY = 4 * LIMIT_IN_FULL };
#define LEAST_RANGE 0.1F

// Neighbours are ranked by rings of distance, and within a ring those already in full come first.
enum { RINGS = 32, RANKS = 2 * RINGS };

enum { WORDS = (LIMIT_ROOM_USERS + 63) / 64 };

// A bit for each entry.
typedef struct {
    uint64_t words[WORDS];
} entry_set;

typedef struct {
    uint16_t index;
    uint8_t rank;
    bool was_in_full;
} neighbour;

// One state in the making.
typedef struct {
    interest *interest;
    const interest_candidates *from;
    uint8_t *lods;
    entry_set was_in_full;
    neighbour nearest[LIMIT_IN_FULL]; // The nearest first.
    size_t nearest_count;
    size_t bytes;       // That are left.
    size_t round_bytes; // Of those, for the turns alone; or 0.
    size_t shown;
} choice;

size_t interest_find(const avatar_entry *entries, size_t count, user_id id) {
    size_t first = 0;
    while (first < count) {
        size_t middle = (first + count) / 2;
        if (entries[middle].id < id)
            first = middle + 1;
        else
            count = middle;
    }
    return first;
}

static size_t find_again(const interest_candidates *from, entry_hint hint) {
    return hint.index < from->count && from->entries[hint.index].id == hint.id
               ? hint.index
               : interest_find(from->entries, from->count, hint.id);
}

static bool set_has(const entry_set *set, size_t index) {
    return set->words[index / 64] >> index % 64 & 1;
}

static void set_add(entry_set *set, size_t index) {
    set->words[index / 64] |= UINT64_C(1) << index % 64;
}

static size_t less(size_t bytes, size_t cost) {
    return bytes > cost ? bytes - cost : 0;
}

// ---- Who is near

static void recall_in_full(choice *choice) {
    for (size_t i = 0; i < choice->interest->in_full_count; i++) {
        entry_hint hint = choice->interest->in_full[i];
        size_t index = find_again(choice->from, hint);
        if (index < choice->from->count && choice->from->entries[index].id == hint.id)
            set_add(&choice->was_in_full, index);
    }
}

static size_t search_within(interest *interest, const interest_candidates *from, vec3 eyes,
                            entry_set *found) {
    kd_search search = {eyes, interest->range, TOO_MANY, .marks = found->words};
    kd_tree_search(from->heads, from->count, &search);
    interest->tested += search.tested;
    return search.found;
}

// Returns the range that it searched. The last state's usually serves, so it searches once.
static float search(interest *interest, const interest_candidates *from, vec3 eyes,
                    entry_set *found) {
    interest->range = interest->range > 0 ? interest->range : LIMIT_FINGER_METRES;
    size_t count = search_within(interest, from, eyes, found);
    while (count >= TOO_MANY && interest->range > LEAST_RANGE) {
        interest->range *= 0.7F;
        *found = (entry_set){0};
        count = search_within(interest, from, eyes, found);
    }
    while (count < ENOUGH && interest->range < LIMIT_FINGER_METRES) {
        interest->range = min_f(interest->range * 1.25F, LIMIT_FINGER_METRES);
        count = search_within(interest, from, eyes, found);
    }
    float range = interest->range;
    if (count > PLENTY)
        interest->range = max_f(range * 0.97F, LEAST_RANGE);
    return range;
}

// A counting sort, of which only the start is kept.
static void keep_nearest(choice *choice, const neighbour *all, size_t count) {
    uint16_t places[RANKS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        places[all[i].rank + 1]++;
    for (int rank = 1; rank < RANKS; rank++)
        places[rank] += places[rank - 1];
    neighbour sorted[LIMIT_IN_FULL + 1];
    for (size_t i = 0; i < count; i++) {
        size_t place = places[all[i].rank]++;
        sorted[place < LIMIT_IN_FULL ? place : LIMIT_IN_FULL] = all[i];
    }
    choice->nearest_count = count < LIMIT_IN_FULL ? count : LIMIT_IN_FULL;
    memcpy(choice->nearest, sorted, choice->nearest_count * sizeof *sorted);
}

static void find_nearest(choice *choice) {
    const interest_candidates *from = choice->from;
    const avatar_entry *viewer = from->followed ? from->followed : from->own;
    const vec3 eyes = viewer ? viewer->head : (vec3){0, 0, 0};
    entry_set near = {0};
    float range = LIMIT_FINGER_METRES;
    if (viewer && from->heads)
        range = search(choice->interest, from, eyes, &near);
    else // Any will do for a spectator, and a room with no tree has no more than these.
        near.words[0] = from->count < SNAPSHOT_FEW ? (UINT64_C(1) << from->count) - 1 : UINT64_MAX;

    const float rings_a_metre = viewer ? RINGS / (range * 1.0001F) : 0;
    const float scales[] = {rings_a_metre, rings_a_metre * HYSTERESIS};
    neighbour all[LIMIT_ROOM_USERS];
    size_t count = 0;
    for (size_t word = 0; word * 64 < from->count; word++) {
        for (uint64_t bits = near.words[word] | choice->was_in_full.words[word]; bits;
             bits &= bits - 1) {
            size_t index = word * 64 + (size_t)__builtin_ctzll(bits);
            const avatar_entry *other = &from->entries[index];
            bool had = set_has(&choice->was_in_full, index);
            unsigned ring = (unsigned)min_f(vec_distance(other->head, eyes) * scales[had], RINGS);
            all[count] = (neighbour){(uint16_t)index, (uint8_t)(2 * ring + !had), had};
            count += (ring < RINGS) & (other != from->own);
        }
    }
    choice->interest->tested += count;
    keep_nearest(choice, all, count);
}

// ---- Spending the bytes

static void show_in_full(choice *choice, size_t index, bool as_delta) {
    const avatar_entry *entry = &choice->from->entries[index];
    choice->lods[index] = as_delta ? LOD_DELTA : LOD_KEYFRAME;
    choice->bytes = less(choice->bytes, as_delta ? entry->delta : entry->keyframe);
    choice->interest->in_full[choice->shown++] = (entry_hint){entry->id, (uint32_t)index};
}

static void show_low(choice *choice, size_t index) {
    choice->lods[index] = LOD_LOW;
    choice->bytes = less(choice->bytes, choice->from->entries[index].low);
    choice->shown++;
}

// What those in full must leave, from state to state, for the rest.
static size_t bytes_for_low(const choice *choice) {
    const interest_candidates *from = choice->from;
    size_t in_full = 0;
    for (size_t i = 0; i < choice->nearest_count; i++)
        in_full += from->entries[choice->nearest[i].index].delta;
    if (choice->nearest_count + choice->shown == from->count && in_full <= choice->bytes)
        return 0;
    float share = min_f((float)from->low_bytes / LOW_PERIOD, (float)choice->bytes * LOW_SHARE);
    return (size_t)max_f(share, (float)choice->round_bytes);
}

// Who belongs in full goes by their deltas alone, so that a newcomer's keyframe puts nobody out
// who would then need one too. Keyframes borrow from low detail, or wait for a later state.
static void choose_in_full(choice *choice) {
    const interest_candidates *from = choice->from;
    const size_t for_low = bytes_for_low(choice);
    const size_t most = choice->bytes;
    uint16_t newcomers[LIMIT_IN_FULL];
    size_t newcomer_count = 0;
    size_t deltas = 0;
    for (size_t i = 0; i < choice->nearest_count; i++) {
        neighbour other = choice->nearest[i];
        deltas += from->entries[other.index].delta;
        if (deltas > most || deltas + for_low > most + (other.was_in_full ? SLACK_BYTES : 0))
            continue;
        if (other.was_in_full && from->has_previous)
            show_in_full(choice, other.index, true);
        else
            newcomers[newcomer_count++] = other.index;
    }
    size_t kept = for_low / 2 > choice->round_bytes ? for_low / 2 : choice->round_bytes;
    for (size_t i = 0; i < newcomer_count; i++) {
        if (from->entries[newcomers[i]].keyframe > (i == 0 ? most : less(choice->bytes, kept)))
            break;
        show_in_full(choice, newcomers[i], false);
    }
    choice->interest->in_full_count = choice->shown;
}

// Neighbours who are not in full have turns of their own, and the nearest of all is in every state.
// They get what a round in a second leaves, or a part of what a slow round would have had.
static void choose_low_neighbours(choice *choice) {
    const interest_candidates *from = choice->from;
    if (from->low_bytes / LOW_PERIOD <= choice->bytes)
        return;
    bool slow = from->low_bytes > choice->bytes * SLOW_ROUND_STATES;
    size_t kept =
        choice->round_bytes ? choice->round_bytes : choice->bytes - slow * choice->bytes / 3;
    for (size_t i = 0; i < choice->nearest_count; i++) {
        size_t index = choice->nearest[i].index;
        const avatar_entry *other = &from->entries[index];
        if (choice->lods[index] == LOD_NONE &&
            (i == 0 || ((choice->interest->states + other->id) % LOW_PERIOD == 0 &&
                        other->low + kept <= choice->bytes)))
            show_low(choice, index);
    }
}

static void choose_low(choice *choice) {
    interest *interest = choice->interest;
    const interest_candidates *from = choice->from;
    float waiting = (float)(from->count - choice->shown);
    interest->lows_due =
        from->complete ? waiting
                       : min_f(interest->lows_due + waiting / LOW_PERIOD, waiting / LOW_PERIOD + 1);
    size_t due = (size_t)min_f(interest->lows_due, waiting);
    if (due == 0)
        return;
    size_t bytes = choice->bytes > choice->round_bytes ? choice->bytes : choice->round_bytes;
    bytes = from->complete ? SIZE_MAX : bytes;
    size_t at = find_again(from, interest->next_low) % from->count;
    size_t taken = 0;
    for (uint8_t *lods = choice->lods; taken < due; at = at + 1 < from->count ? at + 1 : 0) {
        if (lods[at] != LOD_NONE)
            continue;
        // One avatar is sent however few bytes there are, so that nobody is frozen for ever.
        if (from->entries[at].low > bytes && taken > 0)
            break;
        bytes = less(bytes, from->entries[at].low);
        lods[at] = LOD_LOW;
        taken++;
    }
    interest->next_low = (entry_hint){from->entries[at].id, (uint32_t)at};
    interest->lows_due -= (float)taken;
    choice->shown += taken;
}

size_t interest_choose(interest *interest, const interest_candidates *candidates, uint8_t *lods) {
    choice choice = {interest, candidates, lods, .bytes = candidates->bytes};
    memset(lods, LOD_NONE, candidates->count);
    recall_in_full(&choice);
    find_nearest(&choice);
    if (candidates->own) {
        size_t own = (size_t)(candidates->own - candidates->entries);
        show_in_full(&choice, own, candidates->has_previous && set_has(&choice.was_in_full, own));
    }
    float round = (float)candidates->low_bytes / ROUND_STATES;
    if (round <= (float)candidates->state_bytes * LOW_SHARE)
        choice.round_bytes = (size_t)min_f(round, (float)choice.bytes * MOST_ROUND_SHARE);
    choose_in_full(&choice);
    choose_low_neighbours(&choice);
    choose_low(&choice);
    interest->states++;
    return choice.shown;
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
