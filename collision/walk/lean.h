// The body follows the tracked head as it moves in the real room, but leaning is not stepping: the
// body waits at a drop, a kerb or low furniture until the head is as far off as anyone can lean.
// Slopes and stairs are followed at once.
#pragma once

#include "collision/walk/body.h"

// Walks the body toward the point under `head`, by at most `budget`. Returns how far.
float lean_follow(body *body, const body_space *space, vec3 head, float budget);
