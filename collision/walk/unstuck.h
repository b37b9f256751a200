// The way out of a pit. A drop or a teleport can end between furniture, with sides too high to step
// onto. A user who then pushes against all four sides is put back where they last walked freely.
//
// It goes by what the user tries, not by a search for an exit, so it costs nothing and also helps
// someone who cannot find the exit that there is.
#pragma once

#include "collision/walk/body.h"

enum { HAVEN_SIDES = 4 };

// All zero is a user who has been nowhere yet.
typedef struct {
    vec3 stay;      // Where the user landed, or last came out of the range of the stay before.
    bool cut_off;   // This stay began with a move that may have no way back.
    bool has_place; // There is an earlier stay that the user walked out of...
    vec3 place;     // ...which began here.
    float pushed[HAVEN_SIDES]; // Seconds of vain pushing toward -X, +X, -Z and +Z.
    float calm;                // Seconds since the last of it.
} haven;

// The body has been put at `feet` with no sweep.
void haven_land(haven *refuge, vec3 feet);

// Follows one step, in which the stick asked for the motion `asked` and got `made`. Returns true
// when the user is to be lifted out.
bool haven_watch(haven *refuge, const body *walker, vec3 asked, vec3 made, float dt);
