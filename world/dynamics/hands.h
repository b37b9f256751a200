// Hands as surfaces: where the awake objects touch them, and which sleepers lie on them.
//
// A hand does not yield, and moves only in its user's step, which stops at objects. Here it stands
// still while the objects move. One that an object is deep in, or that is near when it is let go
// and does not receive it (palm_support.h), lets that object pass until they are well apart. So no
// hand knocks what it throws.
#pragma once

#include "world/dynamics/state.h"

// Enough for the hands around one object; any more let it pass.
enum { HANDS_MOST_LINKS = 8 * HAND_JOINTS };

// Starts a step, with no contacts.
void hands_begin(dynamics *dynamics);

// Raises the rider of one hand out of another that it has been lowered into.
void hands_lift_out(dynamics *dynamics, const awake_object *moving);

// Finds the contacts of one object, and whether it is still over the hand that it rides on.
void hands_find_touches(dynamics *dynamics, awake_object *moving);

static inline const hand_touch *hand_touches_of(const dynamics *dynamics,
                                                const awake_object *moving) {
    return (const hand_touch *)dynamics->hand_touches.items + moving->first_hand_touch;
}

// Fills in the links that the object may meet in `space`, and returns how many.
int hands_links_in(const dynamics *dynamics, const awake_object *moving, region space,
                   capsule links[HANDS_MOST_LINKS]);

// Offers an object that has been let go to the hands around it. Fills in those that let it pass.
void hands_receive(dynamics *dynamics, object_slot slot, carrier_ref passing[MOST_PASSED_HANDS]);

// Notes the hands that bear an object which is falling asleep.
void hands_note_sleeper(dynamics *dynamics, const awake_object *moving);

// Takes the next sleeper off the list whose hand has moved from under it, and returns it; or 0.
object_slot hands_next_unsupported(dynamics *dynamics);

// Whatever sleeps on the hand counts as unsupported. The hand is not looked at again.
void hands_withdraw(dynamics *dynamics, const hand *gone);

// The object no longer sleeps on any hand.
void hands_forget_sleeper(dynamics *dynamics, object_slot slot);

// Whether the object lay on some hand in the last step, or sleeps on one.
bool hands_bear(const dynamics *dynamics, object_slot slot);
