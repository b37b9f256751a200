// Interest management: which avatars one receiver is sent in a state, and in what detail.
//
// The nearest come in full in every state, as far as the receiver's bytes go. The rest take turns
// to come as outlines, with wrists and no fingers.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "collision/geometry/vec.h"
#include "server/runtime/limits.h"

// An avatar that could be sent, with what each form of it would cost in bytes.
typedef struct {
    uint32_t id;
    vec3 head;
    uint16_t link, keyframe, outline;
} avatar_entry;

typedef enum { LOD_NONE, LOD_DELTA, LOD_KEYFRAME, LOD_LOW } lod;

// What a receiver was last sent. Zero is nothing yet.
typedef struct {
    uint32_t in_full[LIMIT_IN_FULL + 1]; // Ids, rising; the receiver's own too.
    size_t in_full_count;
    uint32_t next_outline; // The id from which the turns go on.
    float outlines_due;
    uint32_t newest; // With no limit: the highest id so far.
} interest;

typedef struct {
    const avatar_entry *entries; // In order of id.
    size_t count;
    const avatar_entry *own; // Among them; NULL for a spectator, who is near everyone.
    size_t bytes;            // To spend. The receiver's own avatar is sent even if it costs more.
    bool unbroken;           // The receiver had the send before this one, so links are of use.
    bool complete;           // Everyone is to be shown somehow, whatever the cost.
    const avatar_entry *followed; // If not NULL, distances are from this one instead.
} interest_offer;

// Fills in one `showing` for each avatar entry, and returns how many are shown.
size_t interest_choose(interest *memory, const interest_offer *offer, uint8_t *lods);

// The same with no limit: everyone, in full. It serves a receiver that has had only such states.
size_t interest_choose_all(interest *memory, const interest_offer *offer, uint8_t *lods);
