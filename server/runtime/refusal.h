// Counts and logs each time that the server turns a client away, whatever thread and protocol.
#pragma once

#include "server/runtime/address.h"
#include "server/runtime/log.h"
#include "server/runtime/metrics.h"

// `room` may be NULL.
static inline void refusal_record(metrics *metrics, error_code code, const char *message,
                                  address from, const char *room) {
    metrics->refusals[code]++;
    address_text shown = address_show(from);
    if (code != ERROR_SHUTDOWN && code != ERROR_MOVED)
        LOG(LOG_NOTICE, "refused", log_text("code", names_error(code, NULL).code),
            log_text("room", room), log_text("address", shown.text), log_text("message", message));
}
