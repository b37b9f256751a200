// What an actor does with a loose object that it has hold of: lifts it and walks off, and then puts
// it back, takes it to a socket, or throws it.
#pragma once

#include "clients/load/bot/beat.h"

actor_phase carry_begin(actor *user, const actor_beat *beat);

actor_phase carry_lift(actor *user, actor_beat *beat);
actor_phase carry_about(actor *user, actor_beat *beat);
actor_phase carry_back(actor *user, actor_beat *beat);
actor_phase carry_to_socket(actor *user, actor_beat *beat);
actor_phase carry_offer(actor *user, actor_beat *beat);
actor_phase carry_lower(actor *user, actor_beat *beat);
actor_phase carry_wind_up(actor *user, actor_beat *beat);
actor_phase carry_throw(actor *user, actor_beat *beat);
