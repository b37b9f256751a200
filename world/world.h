// One world's users, objects and holds, and the step that advances them.
//
// A world belongs to one thread at a time. It reads no clock and does no I/O: time is an argument,
// and what happened is read as data after each step. A steady step allocates nothing.
#pragma once

#include "base/budget.h"
#include "collision/geometry/baked.h"
#include "collision/view.h"
#include "world/input_queue.h"
#include "world/saved.h"
#include "world/zones.h"

typedef struct world world;

typedef struct {
    bool spectator; // Has an id and no body; inputs only advance `seq`.
    bool ghost;     // Fingers are shown as tracked; grasping works the same.
} join_options;

// Returns NULL when out of memory. `scene` must outlive the world.
world *world_create(const scene *scene);
void world_free(world *world);

// Machines move by the count of steps, so that clients can predict them. Until this is called,
// sixty make a second.
void world_set_tick_rate(world *world, uint32_t rate);

// Adds a user at a spawn point and returns their id (from 1, never reused), or 0 when out of
// memory. Every function below that takes a user id needs one that has joined and not left.
user_id world_join(world *world, join_options options);

// The same for a user of the world that this one was restored from, who is not in it yet. Returns
// false when out of memory.
bool world_rejoin(world *world, user_id user, join_options options, const saved_stance *stance);

// Removes a user. What they held is released, with events among those of the next step.
void world_leave(world *world, user_id user);

// A user who sends nothing, connected or not, stands as their last input left them, so that their
// next one goes on exactly as they predicted. After these many seconds of that: their empty hands
// are no longer shown; another user's grasp takes what they hold; and they let go. The last is a
// stall of ten seconds, and the time to connect again after it.
enum { WORLD_SILENCE_TO_HIDE = 1, WORLD_SILENCE_TO_YIELD = 2, WORLD_SILENCE_TO_RELEASE = 12 };

// The user's connection is lost: waiting inputs are dropped.
void world_suspend(world *world, user_id user);

// The user is back on a new connection, whose `seq` starts again from 1.
void world_resume(world *world, user_id user);

// So many seconds went by, outside of any step, in which the user's inputs could not be taken in.
// They earn credit, and are no silence.
void world_excuse(world *world, user_id user, double seconds);

// Copies an input to the user's queue, where it waits for their credit of time.
input_result world_submit(world *world, user_id user, const user_input *input);

// The steps from now on are run `ticks` after their time. Each leaves a user's newest inputs, which
// stand for those ticks, to the steps that follow.
void world_leave_inputs(world *world, uint32_t ticks);

// Lets `elapsed` seconds of real time pass: applies the inputs that users have credit for, then
// moves loose objects.
void world_step(world *world, double elapsed);

// The same in four parts, for a caller who limits their work. The first runs the machines. The next
// two return false if the budget cut them short. Inputs then wait, and the next step begins with
// the user after the one who spent it. Loose objects lose that time, as they do if their part is
// left out.
void world_begin_step(world *world, double elapsed);
bool world_step_users(world *world, double elapsed, const work_budget *budget);
bool world_step_loose_objects(world *world, double elapsed, const work_budget *budget);
void world_end_step(world *world, double elapsed);

// Whether any loose object is awake.
bool world_is_stirring(const world *world);

// Makes what has happened since the last step, or the last call, the current events.
void world_collect(world *world);

// The events of the last step, in order. Valid until the next call that changes the world.
const step_event *world_events(const world *world, size_t *count);

// True when nothing is held or moving, but for animations that loop, so that a world with no users
// needs no more steps.
bool world_at_rest(const world *world);

// The number of steps so far. It stamps changes: see world_object_changed.
uint64_t world_tick(const world *world);

// A hint that the user is about to be viewed.
void world_prefetch_view(const world *world, user_id user);

void world_view_avatar(const world *world, user_id user, avatar_view *view);
void world_view_exact(const world *world, user_id user, exact_view *view);
rig_view world_view_rig(const world *world, user_id user);

// The tick in which a user who predicts was last due a restatement, or 0. That is when they ask for
// one, after each of their events, and when what lies on their hands changes, but not more often
// than ten times a second.
uint64_t world_restated(const world *world, user_id user);

// Returns its size. The format is collision/serialize.h's.
enum { WORLD_RESTATEMENT_BYTES = 24 << 10 };
size_t world_write_restatement(const world *world, user_id user,
                               uint8_t bytes[WORLD_RESTATEMENT_BYTES]);

// What a client needs besides the baked scene to predict: the count of objects, then
// serialize_objects. Returns the size that it takes, and writes no more than `size`.
size_t world_write_objects(const world *world, uint8_t *bytes, size_t size);

// What brings a client's prediction up to date with a slot, after its object was added, removed,
// moved, locked or unlocked: the same count, then serialize_edit. Returns its size.
enum { WORLD_EDIT_BYTES = 256 };
size_t world_write_edit(const world *world, object_slot slot, uint8_t bytes[WORLD_EDIT_BYTES]);

// How an object is attached and driven, which a view does not say and a prediction needs: the slot,
// then serialize_links. Returns its size. The other gives the tick of its last change, or 0.
enum { WORLD_LINKS_BYTES = 128 };
size_t world_write_links(const world *world, object_slot slot, uint8_t bytes[WORLD_LINKS_BYTES]);
uint64_t world_links_changed(const world *world, object_slot slot);

// The layers that are switched off. The other brings a prediction up to date with them, as an edit
// of the slot 0. world_write_objects ends with them too, if the scene has any.
layer_set world_layers_off(const world *world);
size_t world_write_layers(const world *world, uint8_t bytes[WORLD_EDIT_BYTES]);

// Objects are in slots (collision/ids.h), from 1 to the count, and the functions below take those.
// The view of an empty one has the id 0.
uint32_t world_object_count(const world *world);
object_view world_view_object(const world *world, object_slot slot);

// The id alone.
object_id world_object_id(const world *world, object_slot slot);

// The slot of the object with this id, or 0.
object_slot world_object_slot(const world *world, object_id id);

// It lasts until the next change. An empty slot still tells of its last object.
typedef struct {
    const char *name;
    size_t source; // Among the description's objects: the one that it is, or is a copy of.
    bool spawned;
} object_info_view;
object_info_view world_view_info(const world *world, object_slot slot);

// The object that the scene makes it a part of, wherever it is now; or 0. For a copy, that is the
// one that it was spawned with, if that is still there.
object_id world_object_parent(const world *world, object_slot slot);

// Zones are numbered from 1. A user is in none before their first input.
zone_marks world_object_zones(const world *world, object_slot slot);
zone_marks world_user_zones(const world *world, user_id user);

// The tick in which the object's view last changed; 0 if it never has.
uint64_t world_object_changed(const world *world, object_slot slot);

// The tick in which any object last changed, so that a resting world need not look at each.
uint64_t world_objects_changed(const world *world);

// Steps of hands' links near something since the last call, by how they were settled.
typedef struct {
    uint64_t kept, tested;
} world_contacts;
world_contacts world_take_contacts(world *world);

// ---- Saving

typedef struct {
    uint64_t tick;
    user_id last_id;
    object_id last_object;
    const saved_object *objects;
    size_t object_count;
    layer_set layers_off;
    bool edited;             // The scene is not quite the one that it was saved on.
    orphan_reason *outcomes; // Is given one for each object. May be NULL.
} saved_world;

// As world_create. Nothing is held in it: what was held falls.
world *world_restore(const scene *scene, const saved_world *saved);

// The last ids that were given to a user, and to a spawned object.
user_id world_last_id(const world *world);
object_id world_last_object(const world *world);

// Counts so many more of each as given out.
void world_skip_ids(world *world, uint32_t users, uint32_t objects);

// Returns false for an object that is as the scene has it.
bool world_save_object(const world *world, object_slot slot, saved_object *out);
saved_stance world_save_stance(const world *world, user_id user);
