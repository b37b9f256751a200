#include "server/http/api/quota.h"

#include <string.h>

#include "base/hash.h"
#include "server/runtime/limits.h"

bool quota_claim(quota *quota, const char *room, double now, plain_fault *fault) {
    token_bucket *bucket =
        room ? &quota->rates[hash_bytes(room, strlen(room)) % QUOTA_RATES] : &quota->guests;
    pthread_mutex_lock(&quota->lock);
    bool fits = quota->under_way < LIMIT_REQUESTS;
    bool claimed =
        fits && token_bucket_spend(bucket, 1, LIMIT_COMMAND_RATE, LIMIT_COMMAND_BURST, now);
    quota->under_way += claimed;
    pthread_mutex_unlock(&quota->lock);
    if (!fits)
        return fault_set(fault, ERROR_OVERLOADED, "the API is at its limit of %d requests at once",
                         LIMIT_REQUESTS);
    return claimed ||
           fault_set(fault, ERROR_RATE_LIMIT, "requests are over the limit of %d a second for %s",
                     LIMIT_COMMAND_RATE, room ? "one room" : "all who are no instructors");
}

void quota_release(quota *quota) {
    pthread_mutex_lock(&quota->lock);
    quota->under_way--;
    pthread_mutex_unlock(&quota->lock);
}
