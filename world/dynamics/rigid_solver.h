// Turns contacts into motion. It finds none itself, and what it proposes has yet to be swept.
//
// Each island of bodies that touch is solved by sequential impulses in substeps, starting from the
// forces of the last step. A contact may still have a gap, which the bodies are then free to close.
#pragma once

#include "base/list.h"
#include "world/dynamics/rigid_body.h"

// What the coming step has been given. All zero is empty.
typedef struct {
    list bodies, contacts, sorted, batches;
} rigid_solver;

void rigid_solver_free(rigid_solver *solver);

// Both are for the next step only. `other` is NULL for something that does not yield.
void rigid_solver_add(rigid_solver *solver, rigid_body *body);
void rigid_solver_touch(rigid_solver *solver, rigid_body *body, rigid_body *other,
                        rigid_contact touch);

// Moves the bodies that have been added or touched.
void rigid_solver_step(rigid_solver *solver, float dt);
