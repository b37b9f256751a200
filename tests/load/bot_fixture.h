// Actors run straight against a world, with no socket and no clock.
#pragma once

#include "clients/load/bot/bot.h"
#include "world/world.h"

enum { TROUPE_MAX_ACTORS = 16, TROUPE_MAX_OBJECTS = 16, TROUPE_MAX_LAG = 120, TROUPE_RATE = 60 };

typedef struct {
    actor mind;
    uint32_t id;
    user_input inputs[TROUPE_MAX_LAG + 1]; // On their way to the world.
    sight seen;
    float metres;
} troupe_member;

typedef struct {
    world *room;
    troupe_member members[TROUPE_MAX_ACTORS];
    sight_object objects[TROUPE_MAX_OBJECTS];
    sight_socket sockets[TROUPE_MAX_OBJECTS];
    bool accepts[TROUPE_MAX_OBJECTS][TROUPE_MAX_OBJECTS]; // By socket, then object.
    unsigned count, lag, frame;

    // For each object.
    unsigned grabs[TROUPE_MAX_OBJECTS], socketed[TROUPE_MAX_OBJECTS];
    unsigned opened[TROUPE_MAX_OBJECTS], closed[TROUPE_MAX_OBJECTS]; // To a stop, while held.
    unsigned put_down, drops, refusals;
} troupe;

// Each input reaches the world `lag` frames late. `scene` must outlive the troupe.
troupe *troupe_create(const scene *scene, unsigned count, uint64_t seed, unsigned lag);
void troupe_free(troupe *cast);

// The caller frees it.
scene *troupe_workshop(void);

// Leaves the actors only the objects whose bits are set: bit i for the id i + 1.
void troupe_confine(troupe *cast, uint32_t objects);

void troupe_play(troupe *cast, unsigned seconds);

// One frame: an input from each actor, a step of the world, and a state on every second one.
void troupe_step(troupe *cast);
