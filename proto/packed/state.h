// The flags of a packed state, which its encoder and its decoder share.
#pragma once

enum {
    YOU_HAVE_BODY = 1,
    YOU_GROUNDED = 2,
    YOU_FADE = 4,
    YOU_FALL = 8,
    YOU_LEFT_STOPPED = 16, // And the next bit for the right hand.
    YOU_RESTATED = 64,
    YOU_RAISED = 128,
};

// The two lowest bits are the holder's hands.
enum { OBJECT_HANDS = 3, OBJECT_VALUE = 4, OBJECT_SOCKET = 8 };
