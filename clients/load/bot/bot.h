// A simulated user's behaviour: roams, goes to an object, and takes hold of it, over and over. It
// moves a jointed one to a stop. A loose one it carries about, and puts back, puts in a socket or
// throws. One who `strokes` takes nothing, and feels loose objects with both hands.
//
// An actor is plain data, and its inputs depend only on its seed and on what it has been shown. It
// has no socket and no clock, so it can be run against a server or straight against a world.
#pragma once

#include "clients/load/bot/bot_body.h"
#include "clients/load/bot/grip.h"
#include "clients/load/bot/navigation.h"

typedef enum {
    ACTOR_ROAM,
    ACTOR_APPROACH, // Walks to the object.
    ACTOR_HOVER,    // Brings the open hand near it.
    ACTOR_REACH,    // Puts the hand around it.
    ACTOR_CLOSE,
    ACTOR_OPERATE, // Moves a jointed one.
    ACTOR_LIFT,
    ACTOR_CARRY,
    ACTOR_RETURN, // Walks back to where it was.
    ACTOR_STOW,   // Walks to a socket.
    ACTOR_OFFER,  // Holds it near the place.
    ACTOR_LOWER,
    ACTOR_OPEN,
    ACTOR_WITHDRAW,
    ACTOR_WIND_UP,
    ACTOR_THROW,
    ACTOR_POISE, // Holds both hands over the object.
    ACTOR_STROKE,
    ACTOR_PHASES
} actor_phase;

// A joint on its way to a stop.
typedef struct {
    float goal, asked; // Values: the stop's, and the one that the hand is at.
    float lever;       // The hand's metres for each unit of value.
    float mark;        // The value at the last headway...
    uint32_t mark_seq; // ...and the input at which that was seen.
    float stepped;     // Metres walked that the sight may not show...
    uint32_t step_seq; // ...until it covers this input.
} actor_turn;

typedef struct {
    dice chance;
    figure body;
    legs walker;
    uint32_t seq; // Of the last input.
    bool strokes; // May be set after actor_start.

    actor_phase phase;
    float time_left;      // Until the phase ends, done or not.
    uint32_t arrival_seq; // The input with which the hand finished this phase's move, or 0.

    // The errand in hand.
    size_t object; // Into the sight's objects.
    hand_side side;
    unsigned attempt;
    bool taken; // The hand got hold of something.
    grip_plan grip;
    vec3 stand;       // Where the feet were when it did.
    quat carry_twist; // The wrist's rotation then, in the chest's frame.
    size_t socket;    // Into the sight's sockets.
    actor_turn turn;
} actor;

void actor_start(actor *user, uint64_t seed);

// Makes the user's next input, at a steady `dt`. `seen` is the newest state, or NULL before the
// first; the user stands still until it covers one of their inputs.
void actor_step(actor *user, const sight *seen, float dt, user_input *input);
