// A simulated user's behaviour: roams, goes to an object, and takes hold of it, over and over. It
// moves a jointed one to a stop. A loose one it carries about, and puts back, puts in a socket or
// throws. One that `strokes` takes nothing, and feels loose objects with both hands.
//
// A bot is plain data, and its inputs depend only on its seed and on what it has been shown. It
// has no socket and no clock, so it can be run against a server or straight against a world.
#pragma once

#include "clients/load/bot/bot_body.h"
#include "clients/load/bot/grip.h"
#include "clients/load/bot/navigation.h"

typedef enum {
    BOT_ROAM,
    BOT_APPROACH, // Walks to the object.
    BOT_HOVER,    // Brings the open hand near it.
    BOT_REACH,    // Puts the hand around it.
    BOT_CLOSE,
    BOT_OPERATE, // Moves a jointed one.
    BOT_LIFT,
    BOT_CARRY,
    BOT_RETURN, // Walks back to where it was.
    BOT_STOW,   // Walks to a socket.
    BOT_OFFER,  // Holds it near the place.
    BOT_LOWER,
    BOT_OPEN,
    BOT_WITHDRAW,
    BOT_WIND_UP,
    BOT_THROW,
    BOT_POISE, // Holds both hands over the object.
    BOT_STROKE,
    BOT_PHASES
} bot_phase;

// A joint on its way to a stop.
typedef struct {
    float goal, asked;     // Values: the stop's, and the one that the hand is at.
    float lever;           // The hand's metres for each unit of value.
    float progress;        // The value at the last progress...
    uint32_t progress_seq; // ...and the input at which that was seen.
    float stepped;         // Metres walked that the view may not show...
    uint32_t step_seq;     // ...until it covers this input.
} joint_move;

typedef struct bot {
    rng rng;
    bot_body body;
    navigation navigation;
    uint32_t seq; // Of the last input.
    bool strokes; // May be set after bot_start.

    bot_phase phase;
    float time_left;      // Until the phase ends, done or not.
    uint32_t arrival_seq; // The input with which the hand finished this phase's move, or 0.

    // The task in hand.
    size_t object; // Into the view's objects.
    hand_side side;
    unsigned attempt;
    bool taken; // The hand got hold of something.
    grip_plan grip;
    vec3 stand;       // Where the feet were when it did.
    quat carry_twist; // The wrist's rotation then, in the chest's frame.
    size_t socket;    // Into the view's sockets.
    joint_move move;
} bot;

void bot_start(bot *bot, uint64_t seed);

// Makes the user's next input, at a steady `dt`. `view` is the newest state, or NULL before the
// first; the user stands still until it covers one of their inputs.
void bot_step(bot *bot, const bot_view *view, float dt, user_input *input);
