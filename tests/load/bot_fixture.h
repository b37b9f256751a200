// Bots run straight against a world, with no socket and no clock.
#pragma once

#include "clients/load/bot/bot.h"
#include "world/world.h"

enum { FIXTURE_MAX_BOTS = 16, FIXTURE_MAX_OBJECTS = 16, FIXTURE_MAX_LAG = 120, FIXTURE_RATE = 60 };

typedef struct {
    bot bot;
    user_id id;
    user_input inputs[FIXTURE_MAX_LAG + 1]; // On their way to the world.
    bot_view view;
    float metres;
} bot_user;

typedef struct {
    world *world;
    bot_user users[FIXTURE_MAX_BOTS];
    known_object objects[FIXTURE_MAX_OBJECTS];
    known_socket sockets[FIXTURE_MAX_OBJECTS];
    bool accepts[FIXTURE_MAX_OBJECTS][FIXTURE_MAX_OBJECTS]; // By socket, then object.
    unsigned count, lag, frame;

    // For each object.
    unsigned grabs[FIXTURE_MAX_OBJECTS], socketed[FIXTURE_MAX_OBJECTS];
    unsigned opened[FIXTURE_MAX_OBJECTS], closed[FIXTURE_MAX_OBJECTS]; // To a stop, while held.
    unsigned put_down, drops, refusals;
} bot_fixture;

// Each input reaches the world `lag` frames late. `scene` must outlive the fixture.
bot_fixture *bot_fixture_create(const scene *scene, unsigned count, uint64_t seed, unsigned lag);
void bot_fixture_free(bot_fixture *fixture);

// The caller frees it.
scene *bot_fixture_workshop(void);

// Leaves the bots only the objects whose bits are set: bit i for the id i + 1.
void bot_fixture_confine(bot_fixture *fixture, uint32_t objects);

void bot_fixture_play(bot_fixture *fixture, unsigned seconds);

// One frame: an input from each bot, a step of the world, and a state on every second one.
void bot_fixture_step(bot_fixture *fixture);
