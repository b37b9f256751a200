// The id of a recording, such as 20260302-091407246-9f3a61c2: the date, so that ids sort by age,
// then random digits. All the files from one turning on to the next turning off share those.
#pragma once

#include <stdbool.h>

enum { RECORDING_ID_LENGTH = 27 };

typedef struct {
    char text[RECORDING_ID_LENGTH + 1]; // Empty for none.
} recording_id;

// `date` is in seconds since 1970. The new id is related to `earlier`, unless that is none.
recording_id recording_id_make(double date, recording_id earlier);

// None unless the text starts with an id, which is then safe in a path.
recording_id recording_id_read(const char *text);

bool recording_id_related(recording_id a, recording_id b);
