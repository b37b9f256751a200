#include "server/recording/id.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "server/auth/secret.h"

#define SHAPE "99999999-999999999-ffffffff"

enum { RANDOM_DIGITS = 8, DATE_LENGTH = RECORDING_ID_LENGTH - RANDOM_DIGITS };

recording_id recording_id_make(double date, recording_id earlier) {
    recording_id made = {""};
    int64_t milliseconds = (int64_t)(date * 1000);
    struct tm parts = {0};
    gmtime_r(&(time_t){milliseconds / 1000}, &parts);
    size_t length = strftime(made.text, sizeof made.text, "%Y%m%d-%H%M%S", &parts);
    snprintf(made.text + length, sizeof made.text - length, "%03d-", (int)(milliseconds % 1000));
    if (*earlier.text)
        memcpy(made.text + DATE_LENGTH, earlier.text + DATE_LENGTH, RANDOM_DIGITS);
    else
        secret_random(made.text + DATE_LENGTH, RANDOM_DIGITS);
    return made;
}

recording_id recording_id_read(const char *text) {
    recording_id read = {""};
    for (int i = 0; i < RECORDING_ID_LENGTH; i++) {
        const char *allowed = SHAPE[i] == '9'   ? "0123456789"
                              : SHAPE[i] == 'f' ? "0123456789abcdef"
                                                : "-";
        if (!text[i] || !strchr(allowed, text[i]))
            return read;
    }
    memcpy(read.text, text, RECORDING_ID_LENGTH);
    return read;
}

bool recording_id_related(recording_id a, recording_id b) {
    return *a.text && *b.text && strcmp(a.text + DATE_LENGTH, b.text + DATE_LENGTH) == 0;
}
