// Loose objects that lie on something which a user moves: on a tray, in a drawer, or on the hand.
//
// The world decides who is a rider. A user's step leaves them space: the carrier passes through its
// riders where they still are, and is stopped by whatever would stop one of them on its way. The
// world then brings along those of an object. The step itself brings those of a hand, since its
// fingers go on to meet them.
#pragma once

#include "collision/input.h"
#include "collision/object/object_sweep.h"

static inline carrier_ref carrier_of_hand(user_id user, hand_side side) {
    return CARRIER_HAND | user << 1 | side;
}

static inline bool carrier_is_hand_of(carrier_ref carrier, user_id user) {
    return (carrier | 1) == (carrier_of_hand(user, HAND_LEFT) | 1);
}

static inline hand_side carrier_side(carrier_ref carrier) {
    return carrier & 1;
}

// Where something ends that moves with a carrier from one pose to another.
INLINE_IF_NATIVE pose rider_carried(pose from, pose to, pose rider) {
    pose moved = pose_compose(to, pose_relative(from, rider));
    moved.rotation = quat_unit(moved.rotation);
    return moved;
}

// Makes the object a rider of `carrier`, or (0) of nothing.
void rider_set_carrier(const collision_world *collision, object_slot slot, carrier_ref carrier);

// Whether the object, or any of its parts, has one.
bool riders_any(const collision_world *collision, object_slot slot);

// The next rider of the carrier, or of one of its parts, after the slot `after`; or 0.
object_slot riders_next(const collision_world *collision, carrier_ref carrier, object_slot after);

// What is within `margin` of a rider at `at`, but for its carrier and its fellows.
void rider_gather(query_set *near, const collision_world *collision, object_slot rider, pose at,
                  float margin);

// As object_sweep, for the riders of a carrier that moves from one pose to another. They lie as
// they did with the carrier at `carrier_start`. Parts are in the carrier's frame; `listen` may be
// NULL.
bool riders_sweep(const collision_world *collision, carrier_ref carrier, pose carrier_start,
                  pose from, pose to, sweep_listener *listen, void *context);

// Moves a rider with its carrier, whose middle ends at `middle`. A step has swept it, unless the
// carrier jumped. So it comes only where it fits, and is on the carrier's side of every wall.
// Returns whether it came.
bool rider_bring(const collision_world *collision, object_slot rider, pose from, pose to,
                 vec3 middle);
