// One step of an actor, and the moves that its phases are made of.
//
// A phase says what the user does now, and returns the phase that comes next.
#pragma once

#include "clients/load/bot/bot.h"

// Level distances from the feet to an object.
#define EASY_REACH 0.5F
#define FULL_REACH 0.95F

#define CLOSED_CURL 0.75F

// One step's circumstances, and what the phase makes of them.
typedef struct {
    legs_moment now;
    const sight *seen;
    pose rig;
    figure_posture wanted;
    vec3 velocity;
} actor_beat;

static inline bool beat_holding(const actor *user, const actor_beat *beat) {
    return beat->seen->holding[user->side] != 0;
}

// The object of the errand in hand.
static inline const sight_object *beat_object(const actor *user, const actor_beat *beat) {
    return &beat->seen->objects[user->object];
}

void beat_walk(const actor *user, actor_beat *beat, vec3 velocity);

// Walks toward the goal. True once the user is seen at rest there.
bool beat_seek(actor *user, actor_beat *beat, legs_goal goal);

// Whether the working hand is where it is wanted and the server has seen it, so that the sight
// shows what came of the move.
bool beat_arrived(actor *user, const actor_beat *beat);

// Wants the working hand `away` from the planned grip, bending and leaning as needed.
void beat_reach(const actor *user, actor_beat *beat, float away, float curl);

// The same, and true once it has arrived or the phase is out of time.
bool beat_work(actor *user, actor_beat *beat, float away, float curl);

// Wants the working hand closed at `place` in the chest's frame, given as for a right hand.
void beat_hold(const actor *user, actor_beat *beat, vec3 place);
