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
static inline bool token_bucket_spend(token_bucket *budget, double amount, double rate,
                                      double burst, double now) {
    budget->spent = fmax(budget->spent - fmax(now - budget->at, 0) * rate, 0);
    budget->at = fmax(now, budget->at);
    if (budget->spent + amount > burst)
        return false;
    budget->spent += amount;
    return true;
}
