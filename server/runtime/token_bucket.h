// A budget that refills at a steady rate, up to a burst.
#pragma once

#include <math.h>
#include <stdbool.h>

// Zero is a full one.
typedef struct {
    double spent;
    double at; // When that was so.
} token_bucket;

// Takes `amount`, unless that is more than is left.
static inline bool token_bucket_spend(token_bucket *bucket, double amount, double rate,
                                      double burst, double now) {
    bucket->spent = fmax(bucket->spent - fmax(now - bucket->at, 0) * rate, 0);
    bucket->at = fmax(now, bucket->at);
    if (bucket->spent + amount > burst)
        return false;
    bucket->spent += amount;
    return true;
}
