// Hinges, sliders, screws and animations: objects whose whole state is one number.
//
// This is how they lie, and how hands move them; collision/machine/ has those that move by
// themselves. A joint stops at its stops, at users' bodies and heads, at loose objects, and where a
// hand that holds it is stopped. It passes through the static scene, other joints and its own
// assembly, since a door is modelled flush in its frame and a valve's stem inside its pipe. What
// is fastened to it passes through nothing.
#pragma once

#include "collision/geometry/assembly.h"

// A move is swept in steps short enough for their chords to stand for the arc. A step that is
// stopped is halved, so that the object only ever rests where a sweep has ended.
#define JOINT_LONGEST_TURN 0.03F
enum { JOINT_MOST_STEPS = 96, JOINT_MOST_HALVINGS = 6 };

static inline const joint_def *joint_of(const collision_world *collision, object_slot slot) {
    return &object_model_of(collision, slot)->joint;
}

// Lists the objects whose models have a joint, for collision.joints, and returns how many.
uint32_t joint_list(const collision_world *collision, object_slot *slots);

// What a value does to an object, in its own frame.
pose joint_motion(const baked_scene *baked, const joint_def *joint, float value);

// Of an animation that loops: its length, and the moment in which it goes back to its start.
float joint_period(const baked_scene *baked, const joint_def *joint);

// Where the object would be at this value.
pose joint_pose(const collision_world *collision, object_slot slot, float value);

// Puts it there, with no sweep. An object that only sits in a socket goes to its mount.
void joint_set(const collision_world *collision, object_slot slot, float value);

// How near to a stop counts as at it, once it has been reached.
float joint_play(const joint_def *joint);

// Whether it is a screw that is loose enough to be drawn out of its hole.
bool joint_is_at_exit(const collision_world *collision, object_slot slot);

// How a point of the object moves as the value rises, in metres for a radian or a metre.
vec3 joint_rate(const collision_world *collision, object_slot slot, vec3 point);

// The change of value that would bring the point `grip` of the object, in its frame, nearest to
// where it is in the pose `wanted`. Near a hinge's axis it goes by the twist instead. At most half
// a turn.
float joint_lead(const collision_world *collision, object_slot slot, vec3 grip, pose wanted);

// A hand that goes on round after the wheel has stopped is still ahead of it past the half turn,
// and has to come back the way that it went. Returns the lead that goes on from `before`.
float joint_unwrap(const joint_def *joint, float lead, float before);

// What no turn can make up of the way from one point to another, both in the object's frame.
typedef struct {
    float along;  // The axis, in the direction in which a screw comes out.
    float across; // A distance.
} joint_strain;
joint_strain joint_strain_of(const joint_def *joint, vec3 from, vec3 to);

// Whether another object stops the joint, unless it can be pushed away.
bool joint_minds(const collision_world *collision, object_slot slot, object_slot other);

// Whether what does not pass through the scene, of the parts of a joint that goes from one pose to
// another, would meet that.
bool joint_meets_scene(const collision_world *collision, object_slot slot, pose from, pose to,
                       grid_cache *cache);

// Whether one of its parts, on its way to `to`, would run into a capsule that is meanwhile shifted
// by `moved`.
bool joint_runs_into(const collision_world *collision, object_slot slot, pose to, capsule still,
                     vec3 moved, float skin);

// Where a hand on a joint takes that to be, after a change that has brought it from `start` to
// `at`. A screw that goes in slips away under the fingers, which it would otherwise press onto the
// casing.
pose joint_hand_frame(const joint_def *joint, pose start, pose at, float change, bool slipping);

// What else a move has to respect. Capsules are in scene space, as they are before the move.
typedef struct {
    const capsule *attached; // They move with the object.
    int attached_count;
    bool slipping;        // They do not turn with it, but only rise with a screw that comes out.
    const capsule *fixed; // They stand still.
    int fixed_count;
    object_slot tool; // What turns it, and is not in its way; or 0.
    grid_cache *cache;
} joint_obstacles;

// Changes the value by as much of `change` as it can, and returns by how much. Sets `met` if a
// loose object was in the way.
float joint_move(const collision_world *collision, object_slot slot, float change,
                 const joint_obstacles *obstacles, contact *met);
