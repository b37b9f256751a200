// The distances and times that the solvers share, in metres and seconds.
#pragma once

// ---- Sweeps

// A skin is the gap at which something comes to rest, so that rounding never makes it overlap.
// Bodies get more: it lets them glide past the seams of a finely tessellated wall in few steps.
#define BODY_SKIN 0.002F
#define FINE_SKIN 0.0005F // Heads, hands and objects. Well under what the eye notices.

// Closer than this, a segment is taken to cross a triangle: there is no telling which side is its
// own.
#define CROSSING_DISTANCE 1e-6F

// An object's collision mesh stays this close to the authored one, and its edges are this thick.
#define OBJECT_MESH_ERROR 0.00025F

// A sweep needs many steps only where a long link rocks far over an edge; it then stops short.
#define SWEEP_MAX_STEPS 24

// ---- Walking

#define GRAVITY 9.81F
#define FALL_MAX_SPEED 50.0F    // About a person's terminal velocity.
#define RESPAWN_DEPTH 10.0F     // How far below the lowest surface the world ends.
#define STEP_MARGIN 0.01F       // A ledge of exactly the step height is still walked onto.
#define FOOTPRINT_SHARE 0.75F   // Of the body's radius, so that it never reaches behind a wall.
#define LEVEL_GROUND 0.001F     // A drop this small needs no second look by the footprint.
#define LEAST_STEP 0.05F        // A smaller change of height within one stride is rough ground.
#define BODY_MAX_HEIGHT 2.5F    // Above any person.
#define HEAD_RADIUS 0.1F        // Also how far the crown is above the eyes.
#define HEAD_MAX_LEAN 0.7F      // From the body's axis.
#define FADE_START 0.01F        // Between the tracked and the resolved head; above tracking noise.
#define FADE_FULL HEAD_RADIUS   // By here the tracked eyes have reached the wall.
#define RIG_SNAP_DISTANCE 1.0F  // Past this the rig is brought back, unseen.
#define SNAP_TURN_ANGLE 0.2F    // Radians in one step. Smooth turning is slower.
#define TELEPORT_INTERVAL 0.25F // Between two teleports.
#define TELEPORT_FLOOR_RANGE 0.5F // How far above or below the given point its floor may be.

// A user is in a pit who, still this near to where they landed, has steered toward each side for
// this long, making under this share of the way, and with no pause of this long.
#define PIT_RANGE 3.0F
#define PIT_BLOCKED_SECONDS 0.5F
#define NOOK_BLOCKED_SECONDS                                                                       \
    2.5F // For one who walked in, and may just be trying the walls of a small room.
#define PIT_HEADWAY 0.2F
#define PIT_CALM_SECONDS 5.0F

// ---- Hands

#define HAND_SPAN 0.16F         // From the hollow of a large hand to any of its joints.
#define JOINT_MIN_RADIUS 0.003F // A small child's fingertip.
#define JOINT_MAX_RADIUS 0.03F  // A large wrist.
#define TOUCH_ON 0.002F         // A link this close touches...
#define TOUCH_OFF 0.004F        // ...until it is this far, so that noise does not flicker.
#define OVERTAKEN_DEPTH 0.001F  // An object this deep in a hand moved there by itself.
#define HAND_STUCK_DISTANCE 0.25F
#define HAND_STUCK_SECONDS 0.2F
#define HAND_SPEED_SECONDS 0.04F // Time constant of the speed that a hand pushes with.

// The keep-contact rule stands while the tracked palm has drifted no more than this sideways, and
// no finger more than this from the palm. Both are means over several joints, which 2 mm of noise
// on each seldom exceeds.
#define KEEP_PALM_DRIFT 0.0033F
#define KEEP_FINGER_DRIFT 0.0065F
#define KEEP_MEAN_FRAMES 4

// ---- Grasps

#define GRASP_RANGE 0.008F       // Real fingers that hold something are tracked within this of it.
#define GRASP_OPPOSITION (-0.2F) // Two contact normals oppose below this cosine.
#define GRASP_LAG 0.15F // Held back further than this, a hand takes nothing where it is tracked.
#define GRASP_SMALL_RADIUS 0.1F // An object up to this size can be turned in the fingers.
#define GRASP_UNCERTAIN 0.3F // From here, any finger may be the one that has the object (grasp.h).
#define GRASP_LOST_SECONDS 1.0F   // A hold outlasts lost tracking by this long.
#define GRASP_PENDING_RANGE 0.05F // A refused hand stays in line while this near the object.
#define SLACK_DISTANCE 0.15F      // Carrying this far takes up two thirds of a grasp's slack...
#define SLACK_MIN_SPEED 0.1F      // ...but not at speeds that tracking noise alone can show.
#define GRIP_SNAP_STRIDE                                                                           \
    0.015F                // An object moves this far before its hand tries again to snap to it...
#define GRIP_SNAP_TRIES 8 // ...up to so many times.
#define CONTROLLER_GRASP 0.6F
#define CONTROLLER_RELEASE 0.4F
#define CONTROLLER_REACH 0.08F // From the hollow of the hand.
#define PUSH_MIN_SPEED 0.15F   // A tool that meets an object more slowly only rests on it.

#define THROW_SAMPLE_SECONDS 0.0075F // The least between two samples of a hand's pose history.
#define THROW_WINDOW 0.045F          // Of that history, that a throw is the mean of.
#define THROW_UNSEEN_SECONDS 0.015F  // Fingers open for this long before it shows through noise.
#define THROW_MAX_AGE 0.12F          // A hand that takes longer to open was not throwing yet.
#define THROW_AGREEMENT 0.6F         // Two frames agree within this many metres a second...
#define THROW_AGREEMENT_SHARE 0.4F   // ...and this share of the slower.
#define THROW_GRIP_LEVER 0.06F       // From the middle of the palm to what the fingers are around.
#define THROW_MIN_SPEED 0.4F         // Anything slower is put down, not thrown.
#define THROW_MOST_LAG 0.01F         // What is held back further than this is not thrown.
#define THROW_MAX_SPEED 30.0F        // Beyond any arm.
#define THROW_MAX_SPIN 30.0F         // Radians a second.

// ---- Holds and joints

#define GRIP_RANGE 0.025F   // A link this near an object, when it is taken, is around it.
#define TWO_HAND_SPAN 0.12F // Grips this far apart steer an object by their line alone.
#define CHEST_DROP 0.3F     // Below the shoulder: where a tool is drawn in to when it has no space.
#define KNOB_RADIUS 0.05F   // A grip this near a hinge's axis turns it by the wrist.
#define PUSH_MIN_DEPTH 0.003F // A fingertip that rests on something, with noise, does not push it.
#define PUSH_MIN_SLANT 0.25F  // The cosine beyond which a push only slides over a joint.
#define PUSH_MIN_LEVER 0.015F // Nor does a push this near its axis turn a hinge.
#define PUSH_SPARING_RANGE 0.1F // A hand moves this far before it pushes what it let go of.
#define PUSH_MAX_CHANGE 0.5F    // Radians or metres, before the fingers follow.
