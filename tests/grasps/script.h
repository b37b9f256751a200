// What a user does in one trial, drawn at random: the true hand at each moment, with no noise.
//
// A script is made from the gesture and the mesh alone, and never reacts to the product.
#pragma once

#include "tests/grasps/gesture.h"
#include "tests/grasps/test_object.h"

#define SCRIPT_CARRY_SECONDS 5.0F

typedef struct {
    const gesture *gesture; // NULL for a controller.
    hand_side side;
    float length; // Of the hand.
    pose arrival; // Of the wrist, or of a controller's grip.
    vec3 way;     // From where the hand starts to there.
    bool passes;  // It goes on as far again, and does not close or lift.
    vec3 sway;    // Radians a second of the carry's three swings.
    int holds;    // How often the gesture's holding part is played, forth and back: odd.

    // Seconds from the start, in order but for the first two.
    float arrived, closing, closed, lifting, lifted, opening, opened;
} script;

// A reach that closes, lifts, carries and opens.
script script_reach(const test_object *object, const gesture *gesture, random_source *random);

// An open hand that goes by, or through, with the object in its grip half way.
script script_pass(const test_object *object, const gesture *gesture, random_source *random);

// A controller that is squeezed near the object, and then does as a reach does.
script script_squeeze(const test_object *object, random_source *random);

pose script_wrist(const script *script, float time);
float script_phase(const script *script, float time);
void script_joints(const script *script, float time, vec3 joints[HAND_JOINTS]);

static inline float script_radius(const script *script, int joint) {
    return skeleton_radius(joint) * script->length / 0.19F;
}
