// What an actor who only feels things does at a loose object: lays one open hand on it and the
// other on what it lies on, and rubs both in slow circles.
#pragma once

#include "clients/load/bot/beat.h"

actor_phase stroke_begin(actor *user, const actor_beat *beat);

actor_phase stroke_poise(actor *user, actor_beat *beat);
actor_phase stroke_about(actor *user, actor_beat *beat);
