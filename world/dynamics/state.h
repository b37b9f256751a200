// What the parts of the simulation of loose objects share.
#pragma once

#include "collision/user.h"
#include "world/dynamics/rigid_solver.h"
#include "world/dynamics/surface.h"
#include "world/dynamics/touches.h"
#include "world/dynamics/travel.h"

// A hand pressing on an awake object.
typedef struct {
    push push;          // Its point is in the object's frame.
    double until;       // By the simulation's clock.
    rigid_body *pusher; // Owned; made when first needed.
    bool borne;         // In this step, contacts with the tool have carried it.
} active_push;

// A hand that objects meet, for the length of a step.
typedef struct {
    vec3 wrist;
    carrier_ref carrier;
    const hand *hand;
} solid_hand;

typedef struct {
    solid_hand on;
    int link;
    vec3 point, normal; // On the link; the normal points toward the object.
    float gap;          // As a touch's.
} hand_touch;

typedef struct {
    object_slot object;
    const hand *under;        // NULL once it has been withdrawn.
    uint32_t bearing;         // Bit j: the object wakes if joint j moves...
    vec3 joints[HAND_JOINTS]; // ...from here, in the object's frame.
} sleeper_on_hand;

enum { MOST_PASSED_HANDS = 8 };

typedef struct {
    object_slot object;
    rigid_body *body;    // Owned. A rider's velocity is relative to its carrier.
    pose anchor;         // It has stayed near this...
    float still_seconds; // ...for so long.
    float awake_seconds;
    bool leaving;  // On waking, it also wakes what rested on it.
    int crowded;   // For so many more steps, since it was last in the way of an awake object.
    int held_back; // For so many steps on end, it has got far less far than the solver would have
                   // it.
    bool spreads;  // It has yet to wake others in its turn.
    active_push pushes[HAND_SIDES];
    carrier_ref passing[MOST_PASSED_HANDS]; // Hands, as carriers, that it goes through; or 0.

    // Of the step under way.
    vec3 pressed;        // The way that it is pressed or hit, also through other objects; or zero.
    float jarred;        // A hard hit has yet to wake so many layers of its neighbours.
    carrier_ref carrier; // What it should ride on.
    size_t first_hand_touch, hand_touch_count;
    bool over_carrier; // It rides on a hand, and is above that even if they do not touch.
    bool flying;
    bool in_heap;   // It touches more than one other awake object.
    bool may_sleep; // It is still, and so is what it touches.

    // Of its advance.
    pose goal;
    float travel;                 // No point goes further on its way there.
    int changes;                  // To that goal, by other objects...
    int shifts;                   // ...and by anything that pushed it.
    bool stays;                   // It is where the object is.
    bool trembles;                // The solver moved it too little to follow.
    bool clear_of_scene, checked; // Its way is clear of the scene and hands; and of other objects.
} awake_object;

// How a user or a machine is moving a carrier.
typedef struct {
    pose before, after; // The last step of the hand...
    float seconds;      // ...took this long...
    double until;       // ...and drags what touches the object until then.
    vec3 felt;          // The velocity that its riders have got used to.
    double jolted_until;
    bool driven; // It was a machine that moved it, and its riders are used to all of that.
    vec3 up;     // In its frame, when its riders were last woken.
} carrier_motion;

// Kept for a hand while anything touches or rides on it.
typedef struct {
    carrier_ref carrier;
    const hand *hand;
    carrier_motion carrying;
    double needed_at;
    bool changed; // Its riders have changed, or settled.
} followed_hand;

// Kept for every object, and read only when it or a neighbour moves.
typedef struct {
    uint32_t awake;       // Its number among the awake, from 1; or 0.
    bool disturbed;       // It is no longer as its author put it.
    bool grouped;         // It has been looked at as part of a block.
    bool supports;        // Sleepers may be resting on it as it was...
    pose support_pose;    // ...here.
    pose local;           // Of a part of a loose assembly, when what it bore was last looked for.
    push resisted;        // What it fell asleep under...
    double resisted_at;   // ...and when that last came again.
    bool blocked;         // As a rider, it was last brought up against something.
    bool shoved;          // A machine has pushed it, or left it behind, and it has yet to wake.
    object_slot came_off; // The assembly that it has just left, which did not rest on it.
    carrier_motion carrying;
} object_notes;

typedef struct dynamics {
    collision_world collision;
    void (*listen)(object_slot slot, bool lost, void *context);
    surface (*surface_of)(object_slot slot, void *context);
    void *context;
    list notes; // Of object_notes, one for each slot.
    list awake;
    size_t stepped; // So many of them, from the first, are in the step under way.
    list swept;     // Of region: where each of those may be on its way.
    touch_set touches;
    list users;        // Of pointers to user_state.
    list hands;        // Of solid_hand.
    list hand_touches; // In the step under way.
    list on_hands;     // Of sleeper_on_hand.
    list followed_hands;
    bool any_shoved;
    grid_cache cache;
    rigid_solver solver;
    double clock; // Seconds; the start of the next step.
} dynamics;

static inline object_state *state_of(const dynamics *dynamics, object_slot slot) {
    return object_at(&dynamics->collision, slot);
}

static inline object_notes *notes_of(const dynamics *dynamics, object_slot slot) {
    return (object_notes *)dynamics->notes.items + slot - 1;
}

// Waking another object may move the list, and putting one to sleep reorders it.
static inline awake_object *awake_at(const dynamics *dynamics, size_t index) {
    return (awake_object *)dynamics->awake.items + index;
}

// NULL for one that is not awake, and for (0) the static scene.
static inline awake_object *awake_of(const dynamics *dynamics, object_slot slot) {
    uint32_t number = slot ? notes_of(dynamics, slot)->awake : 0;
    return number ? awake_at(dynamics, number - 1) : NULL;
}

// The same, and for one that waits for a later step. It stands still meanwhile.
static inline awake_object *stepped_of(const dynamics *dynamics, object_slot slot) {
    return slot && notes_of(dynamics, slot)->awake <= dynamics->stepped ? awake_of(dynamics, slot)
                                                                        : NULL;
}

static inline object_slot body_of(const dynamics *dynamics, object_slot slot) {
    return assembly_body(&dynamics->collision, slot);
}

static inline bool is_sleeper(const dynamics *dynamics, object_slot slot) {
    return object_is_free(state_of(dynamics, slot)) && !notes_of(dynamics, slot)->awake;
}

static inline const object_shape *shape_of(const dynamics *dynamics, object_slot slot) {
    return object_shape_of(&dynamics->collision, slot);
}

static inline void tell_moved(const dynamics *dynamics, object_slot slot) {
    dynamics->listen(slot, false, dynamics->context);
}
