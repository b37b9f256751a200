// The way out of a pit. A drop or a teleport can end between furniture, with sides too high to step
// onto. A user who is then blocked on all four sides is put back where they last walked freely.
//
// It goes by what the user tries, not by a search for an exit, so it costs nothing and also helps
// someone who cannot find the exit that there is.
#pragma once

#include "collision/walk/body.h"

enum { UNSTUCK_SIDES = 4 };

// All zero is a user who has been nowhere yet.
typedef struct {
    vec3 start;         // Where the user landed, or last came out of range of the start before.
    bool cut_off;       // The user came there by a move that may have no way back.
    bool has_last_free; // The user has walked away from an earlier start...
    vec3 last_free;     // ...which was here.
    float blocked[UNSTUCK_SIDES]; // Seconds of being blocked toward -X, +X, -Z and +Z.
    float calm;                   // Seconds since the last of it.
} unstuck;

// The body has been put at `feet` with no sweep.
void unstuck_land(unstuck *unstuck, vec3 feet);

// Follows one step, in which the stick asked for the motion `asked` and got `made`. Returns true
// when the user is to be lifted out.
bool unstuck_watch(unstuck *unstuck, const body *body, vec3 asked, vec3 made, float dt);
