// A limit on work that can stop part of the way. The work asks between its pieces, and so need not
// know whether it is time that runs out or a count. Once a budget is spent it stays so.
#pragma once

#include <stdbool.h>

typedef struct {
    bool (*spent)(void *context);
    void *context;
} work_budget;

// NULL is no limit.
static inline bool budget_spent(const work_budget *budget) {
    return budget && budget->spent(budget->context);
}
