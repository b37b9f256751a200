// The parts of `make bench`, and what they share. docs/performance.md has the method.
#pragma once

#include <jansson.h>

#include "base/failure.h"
#include "tests/bench/peer.h"

enum { JOLT, BULLET, PEERS };

typedef struct {
    const char *data;
    const char *only; // A scene or an object is measured if its name has this in it.
    int repeats;
    const peer *peers[PEERS]; // NULL for one that is left out.
    json_t *tables;
} bench;

bool bench_walking(const bench *bench, failure *error);
bool bench_growth(const bench *bench, failure *error);
bool bench_hands(const bench *bench, failure *error);
bool bench_heaps(const bench *bench, failure *error);
bool bench_methods(const bench *bench, failure *error);
