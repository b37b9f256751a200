#include "server/runtime/clock.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define DATE_FORMAT "%Y-%m-%dT%H:%M:%S"

void date_format(int64_t date, char out[DATE_BYTES]) {
    struct tm parts = {0};
    gmtime_r(&(time_t){date / 1000}, &parts);
    size_t length = strftime(out, DATE_BYTES, DATE_FORMAT, &parts);
    snprintf(out + length, DATE_BYTES - length, ".%03dZ", (int)(date % 1000));
}

bool date_parse(const char *text, int64_t *date) {
    struct tm parts = {0};
    const char *rest = strptime(text, DATE_FORMAT, &parts);
    if (!rest)
        return false;
    int day = parts.tm_mday;
    *date = (int64_t)timegm(&parts) * 1000;
    if (*rest == '.')
        for (int64_t worth = 100; isdigit((unsigned char)*++rest); worth /= 10)
            *date += (*rest - '0') * worth;
    return parts.tm_mday == day && strcmp(rest, "Z") == 0; // The 30th of February moves on.
}
