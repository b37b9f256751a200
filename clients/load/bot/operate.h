// An actor's work on a door, a valve or a drawer that it has hold of: moves it to its farther stop,
// stepping out of its way and after it.
#pragma once

#include "clients/load/bot/beat.h"

actor_phase operate_begin(actor *user, const actor_beat *beat);
actor_phase operate(actor *user, actor_beat *beat);
