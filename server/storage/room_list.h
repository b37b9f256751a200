// One page of the list of rooms, as it is gathered from wherever they are.
#pragma once

#include "base/buffer.h"
#include "proto/messages.h"
#include "server/recording/id.h"

typedef struct {
    char name[PROTO_MAX_ROOM_NAME + 1];
    const char *scene; // The catalog's.
    size_t users;
    bool awake;
    recording_id recording; // While recording is on.
    size_t order;           // Of its arrival.
} listed_room;

// Set the first three and zero the rest. Free `rooms` at the end.
typedef struct {
    char only[PROTO_MAX_ROOM_NAME + 1];  // A name, or empty for any.
    char after[PROTO_MAX_ROOM_NAME + 1]; // The page begins past this name.
    size_t limit;
    byte_buffer rooms; // Of listed_room.
} room_list;

// Adds a room under this name, if the page could have it. Of two with one name, the first counts.
void room_list_offer(room_list *page, const char *name, listed_room room);

// Puts the rooms in order, each once, and returns their count. It may be above the limit.
size_t room_list_sort(room_list *page);
