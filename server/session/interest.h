// Interest management: which avatars one receiver is sent in a state, and in what detail.
//
// The nearest come in full in every state, as far as the receiver's bytes go. The rest take turns
// to come in low detail, with wrists and no fingers. The work follows from the bytes and from the
// number of neighbours, and not from the size of the room.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "server/room/snapshot.h"
#include "server/runtime/limits.h"

// Level of detail. A delta and a keyframe are both in full.
typedef enum { LOD_NONE, LOD_DELTA, LOD_KEYFRAME, LOD_LOW } lod;

typedef struct {
    user_id id;
    uint32_t index; // Among the entries, until someone before them comes or goes.
} entry_hint;

// What a receiver was last sent. Zero is nothing yet.
typedef struct {
    entry_hint in_full[LIMIT_IN_FULL + 1]; // The receiver's own too.
    size_t in_full_count;
    entry_hint next_low; // From where the turns go on.
    float lows_due;
    float range;     // Within which the next search should find enough neighbours.
    unsigned states; // So far.
    uint64_t tested; // Distances, so far.
    user_id newest;  // With no limit: the highest id so far.
} interest;

// What one state could carry.
typedef struct {
    const avatar_entry *entries; // In order of id.
    size_t count;
    const kd_point *heads;   // The entries' indexes as a tree; or NULL, if they are few.
    size_t low_bytes;        // Of all the entries in low detail.
    const avatar_entry *own; // Among them; NULL for a spectator, who is near everyone.
    size_t bytes;            // To spend. The receiver's own avatar is sent even if it costs more.
    size_t state_bytes;      // Of a thirtieth of a second, with all that else a state has.
    bool has_previous;       // The receiver had the state before this one, so deltas are of use.
    bool complete;           // Everyone is to be shown somehow, whatever the cost.
    const avatar_entry *followed; // If not NULL, distances are from this one instead.
} interest_candidates;

// Fills in one `lod` for each entry, and returns how many are shown.
size_t interest_choose(interest *interest, const interest_candidates *candidates, uint8_t *lods);

// The same with no limit: everyone, in full. It serves a receiver that has had only such states.
size_t interest_choose_all(interest *interest, const interest_candidates *candidates,
                           uint8_t *lods);

// The index of the first entry with this id or a higher one.
size_t interest_find(const avatar_entry *entries, size_t count, user_id id);
