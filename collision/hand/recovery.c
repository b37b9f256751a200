#include "collision/hand/recovery.h"

#include <stddef.h>

#include "collision/hand/carry.h"
#include "collision/hand/hold.h"
#include "collision/hand/proxy/proxy.h"
#include "collision/hand/tool.h"
#include "collision/object/object_sweep.h"
#include "collision/object/pathfind.h"
#include "collision/object/weight.h"

#define OUTLIER_SECONDS 0.4F // Longer than ten wrong frames at 30 Hz, which must end no hold.

// The search for a way is tried often for this long. It then goes on at leisure, or gives up if the
// object is out of the user's reach.
#define SEARCH_SECONDS 1.0F
#define SEARCH_INTERVAL 0.03F

#define LEAST_GAIN 0.05F // An object that would come no nearer than this stays where it is.
#define ANY_LAG 1e9F

typedef enum {
    PATH_NOT_FOUND, // None was found this time. Another try may find one.
    PATH_NO_NEARER, // It can get to the user, but from there no nearer to the hand than it is.
    PATH_TAKEN,     // Only then has anything moved.
} path_result;

#define NEAR_ENOUGH 0.03F
#define LOWEST_START 0.8F // Below the shoulder: the hands set out from no lower than the hips.
#define NOWHERE 1e30F

enum {
    EFFORT_TO_USER = 300,
    EFFORT_TO_HAND = 200,
    PLAIN_STARTS = 2, // From the shoulder, and from the height of the hand.
    MOST_STARTS = 6,
    MOST_POINTS = 2 * PATH_HISTORY_POINTS + 1,
};

// The hands that are on the object, in its frame.
typedef struct {
    capsule links[HAND_SIDES * HAND_JOINTS];
    int link_count;
    vec3 palms[HAND_SIDES];
    int palm_count;
} held_links;

// How far a held object at `at` is from `goal`: at the palm, or at its own middle if that is more.
static float lag_of(const hand_context *context, hand_side side, pose at, pose goal) {
    const hand *leader = &context->hands[side];
    vec3 palm = pose_unapply(leader->in_palm, (vec3){0, 0, 0});
    return max_f(vec_distance(pose_apply(at, palm), pose_apply(goal, palm)),
                 vec_distance(object_centre_at(&context->collision, leader->holding, at),
                              object_centre_at(&context->collision, leader->holding, goal)));
}

static void list_links(const hand_context *context, object_slot slot, held_links *found) {
    found->link_count = found->palm_count = 0;
    for (const hand *hand = context->hands; hand < context->hands + HAND_SIDES; hand++) {
        if (hand->holding != slot)
            continue;
        hand_form form = hand->proxy.form;
        form.palm = hold_palm(hand, POSE_IDENTITY);
        form_links(&form, found->links + found->link_count);
        found->link_count += HAND_JOINTS;
        found->palms[found->palm_count++] = pose_apply(form.palm, form_palm_middle(&form));
    }
}

// Takes the object to the user's chest, where there is most space.
static bool bring_to_user(const hand_context *context, const recovery *recovery,
                          pathfinder *search) {
    const object_state *object = object_at(&context->collision, search->mover.object);
    vec3 chest = vec_raise(context->shoulder, -CHEST_DROP);
    // What has fallen out of the world with its holder is inside nothing, and respawns with them.
    if (object->box.high.y < context->collision.baked->lowest &&
        chest.y > context->collision.baked->lowest)
        return pathfind_respawn(search, chest);
    vec3 points[MOST_POINTS];
    int count = 0;
    for (int i = path_history_count(&recovery->object_path); i-- > 0;)
        points[count++] = recovery->object_path.points[i];
    for (int i = 0; i < path_history_count(&recovery->head_path); i++)
        points[count++] = recovery->head_path.points[i];
    points[count++] = chest;
    return pathfind_follow(search, points, count);
}

// Whether the hands could be on the object at `at`: in the clear, and on the user's side of walls.
static bool can_hold_at(const hand_context *context, const held_links *hands, pathfinder *search,
                        pose at) {
    for (int i = 0; i < hands->palm_count; i++) {
        capsule arm = {context->shoulder, pose_apply(at, hands->palms[i]), JOINT_MAX_RADIUS};
        query_set walls;
        query_set_of_barriers(&walls, &context->collision,
                              baked_statics(context->collision.baked, FILTER_FINE), arm);
        contact met;
        if (query_set_sweep(&walls, (capsule){arm.a, arm.a, arm.radius}, arm.b, arm.b, &met))
            return false;
    }
    pathfind_attach(search, hands->links, hands->link_count);
    bool fits = pathfind_fits(search, at);
    pathfind_attach(search, NULL, 0);
    return fits;
}

// Moves the object to one of the places near the body from which the hands may set out with it.
static void go_to_start(const hand_context *context, const held_links *hands, pathfinder *search,
                        pose goal, int start) {
    vec3 grip = vec_lerp(hands->palms[0], hands->palms[hands->palm_count - 1], 0.5F);
    vec3 point = context->shoulder;
    if (start % 2)
        point.y = clamp_f(pose_apply(goal, grip).y, point.y - LOWEST_START, point.y);
    if (start >= PLAIN_STARTS)
        pathfind_sidestep(search, pose_apply(goal, search->mover.centre));
    else
        pathfind_turn(search, goal.rotation);
    pathfind_slide(search, vec_sub(point, pose_apply(search->at, grip)));
}

// Returns where the object and the hands come to on their way to `goal`.
static pose set_out(const held_links *hands, pathfinder *search, pose goal) {
    pose start = search->at;
    vec3 centre = search->mover.centre;
    pathfind_attach(search, hands->links, hands->link_count);
    // Turning may shift it, or make space for it to go on.
    for (int pass = 0; pass < 2; pass++) {
        pathfind_slide(search, vec_sub(pose_apply(goal, centre), pose_apply(search->at, centre)));
        pathfind_turn(search, goal.rotation);
    }
    pathfind_attach(search, NULL, 0);
    pose end = search->at;
    search->at = start;
    return end;
}

// Finds the pose nearest to `goal` that the hands can take the object to, and returns its lag.
static float bring_to_hand(const hand_context *context, hand_side side, pathfinder *search,
                           pose goal, pose *best) {
    held_links hands;
    list_links(context, search->mover.object, &hands);
    search->effort = EFFORT_TO_HAND;
    bool attainable = can_hold_at(context, &hands, search, goal);
    float least = NOWHERE;
    for (int start = 0; start < MOST_STARTS && search->effort > 0; start++) {
        go_to_start(context, &hands, search, goal, start);
        if (can_hold_at(context, &hands, search, search->at)) {
            pose end = set_out(&hands, search, goal);
            float lag = lag_of(context, side, end, goal);
            if (lag < least - NEAR_ENOUGH) {
                least = lag;
                *best = end;
            }
        }
        if (least < NEAR_ENOUGH || (!attainable && least < NOWHERE && start + 1 >= PLAIN_STARTS))
            break;
    }
    return least;
}

static void put(const hand_context *context, hand_side side, pose at) {
    hand *leader = &context->hands[side];
    object_move(&context->collision, leader->holding, at);
    leader->moved = leader->holding;
    leader->push.object = 0;
    for (hand *hand = context->hands; hand < context->hands + HAND_SIDES; hand++) {
        if (hand->holding != leader->holding)
            continue;
        hand->proxy.form.palm = hold_palm(hand, at);
        hand->proxy.touching = proxy_links_on(&hand->proxy, hand->part);
        hand->proxy.bearing_count = 0;
        hand->proxy.pressing = false;
    }
}

// One try, of bounded cost, for what `side` carries. It is moved only if that leaves it less than
// `to_beat` from `goal`, as lag_of measures. Its riders lie as they did with it at `carrier_start`.
static path_result bring_back(const hand_context *context, hand_side side, pose carrier_start,
                              pose goal, float to_beat) {
    hand *leader = &context->hands[side];
    object_state *object = held_object(context, leader);
    // Of an object that is wedged in the scene only the middle is swept, which fits any gap.
    if (object->overlap == OVERLAP_SCENE)
        return PATH_NOT_FOUND;
    pathfinder search;
    pathfind_start(&search, &context->collision, leader->holding, leader->recovery.tries++,
                   EFFORT_TO_USER);

    // Riders are moved after the step, and sweeps place them by the pose that their carrier has.
    pose now = object->pose;
    pose best = now;
    object->pose = carrier_start;
    float lag = bring_to_user(context, &leader->recovery, &search)
                    ? bring_to_hand(context, side, &search, goal, &best)
                    : NOWHERE;
    object->pose = now;

    if (lag == NOWHERE)
        return PATH_NOT_FOUND;
    if (lag >= to_beat)
        return PATH_NO_NEARER;
    put(context, side, best);
    return PATH_TAKEN;
}

static void restart(const hand_context *context, hand_side side, const hand_form *target) {
    hand *hand = &context->hands[side];
    proxy_restart(&hand->proxy, &context->caches[side], &context->collision, target, context->head,
                  context->shoulder);
    hand->placed = true;
    hand->recovery.seconds = 0;
}

// Counts the time for which the hand has been `behind`, and returns whether that was over `limit`
// before this step.
static bool has_lasted(hand *hand, bool behind, float limit, float dt) {
    bool over = behind && hand->recovery.seconds >= limit;
    hand->recovery.seconds = behind ? hand->recovery.seconds + dt : 0;
    return over;
}

static void resolve_empty(const hand_context *context, hand_side side, const hand_form *target,
                          rig_change change, float dt) {
    hand *hand = &context->hands[side];
    bool behind = vec_distance(hand->proxy.form.palm.position, hand->target_palm.position) >
                  HAND_STUCK_DISTANCE;
    if (has_lasted(hand, behind, change == RIG_TURNED ? 0 : HAND_STUCK_SECONDS, dt) ||
        change == RIG_JUMPED || !hand->placed)
        restart(context, side, target);
}

static vec3 grip_goal(const hand *hand) {
    return pose_apply(hold_goal(hand), hand->grip);
}

// Whether the object cannot simply be brought to the hand.
static bool is_tied_down(const hand_context *context, const hand *hand) {
    return hold_follows_object(context, hand) ||
           (hand->holding && weight_is_too_much(&context->collision, hand->holding));
}

// On a wheel the palm swings round, so it is the grip that counts. A heavy thing lags by its
// nature, and is kept for as long as the arm is long enough.
static void resolve_tied(const hand_context *context, hand_side side, const hand_form *target,
                         rig_change change, float dt) {
    hand *hand = &context->hands[side];
    vec3 grip = pose_apply(held_object(context, hand)->pose, hand->grip);
    bool behind = hand->guiding && vec_distance(grip, grip_goal(hand)) > HAND_STUCK_DISTANCE &&
                  (held_object(context, hand)->joint ||
                   vec_level_distance(grip, context->head) > context->collision.baked->walk.reach);
    if (!has_lasted(hand, behind, OUTLIER_SECONDS, dt) && change != RIG_JUMPED)
        return;
    // Of two hands that are pulled apart, the second gives way.
    if (hand->carrying && hold_is_shared(context, side)) {
        hold_release(context, !side, REASON_STUCK);
        if (change != RIG_JUMPED)
            return;
    }
    hold_release(context, side, REASON_STUCK);
    restart(context, side, target);
}

// The second hand on a loose object goes wherever that does, and minds only the first hand.
static void resolve_follower(const hand_context *context, hand_side side, const hand_form *target,
                             float dt) {
    hand *follower = &context->hands[side];
    const hand *leader = &context->hands[!side];
    float stretch = vec_distance(grip_goal(follower), grip_goal(leader)) -
                    vec_distance(follower->grip, leader->grip);
    bool apart = follower->guiding && leader->guiding && abs_f(stretch) > 2 * HAND_STUCK_DISTANCE;
    if (has_lasted(follower, apart, OUTLIER_SECONDS, dt)) {
        hold_release(context, side, REASON_STUCK);
        restart(context, side, target);
    }
}

// The object is out of the user's reach, and the last search found no way for it.
static bool is_stranded(const hand_context *context, const hand *leader) {
    return leader->recovery.searched > 0 &&
           vec_distance(leader->proxy.form.palm.position, context->head) >
               context->collision.baked->walk.reach;
}

static void search(const hand_context *context, hand_side side, pose before, pose goal,
                   float to_beat) {
    recovery *recovery = &context->hands[side].recovery;
    path_history_add(&recovery->head_path, context->head);
    path_result result = bring_back(context, side, before, goal, to_beat);
    if (result == PATH_NOT_FOUND) {
        recovery->wait = recovery->searched < SEARCH_SECONDS ? SEARCH_INTERVAL : HAND_STUCK_SECONDS;
        recovery->wait *= (float)pathfind_weight(&context->collision, context->hands[side].holding);
        recovery->searched += recovery->wait;
        return;
    }
    recovery->seconds = recovery->searched = 0;
    recovery->wait = SEARCH_INTERVAL;
}

static pose own_aim(const hand *leader) {
    return pose_compose(leader->target_palm, leader->slack);
}

// The pose that the hands ask of the object that `side` carries.
static pose goal_of(const hand_context *context, hand_side side) {
    const hand *leader = &context->hands[side];
    pose aim = own_aim(leader);
    if (hold_is_shared(context, side))
        aim = pose_compose(aim, (pose){leader->recovery.steering.position,
                                       quat_unit(leader->recovery.steering.rotation)});
    return pose_compose(aim, leader->in_palm);
}

static void resolve_leader(const hand_context *context, hand_side side, const hand_form *target,
                           pose before, rig_change change, float dt) {
    hand *leader = &context->hands[side];
    recovery *recovery = &leader->recovery;
    pose goal = goal_of(context, side);
    float lag = lag_of(context, side, held_object(context, leader)->pose, goal);
    bool behind = lag > HAND_STUCK_DISTANCE;
    bool due = has_lasted(leader, behind, change == RIG_TURNED ? 0 : HAND_STUCK_SECONDS, dt);
    recovery->wait = max_f(recovery->wait - dt, 0);
    recovery->searched = behind ? recovery->searched : 0;
    if (change == RIG_JUMPED)
        search(context, side, before, goal, ANY_LAG);
    else if ((due || recovery->searched > 0) && recovery->wait == 0)
        search(context, side, before, goal, lag - LEAST_GAIN);

    recovery->stranded = is_stranded(context, leader) ? recovery->stranded + dt : 0;
    if (recovery->stranded < SEARCH_SECONDS)
        return;
    if (hold_is_shared(context, side))
        hold_release(context, !side, REASON_STUCK);
    hold_release(context, side, REASON_STUCK);
    restart(context, side, target);
}

static bool carries_loose(const hand_context *context, const hand *hand) {
    return hand->carrying && !is_tied_down(context, hand);
}

bool recovery_lets_follow(const hand_context *context, hand_side side, rig_change change) {
    const hand *hand = &context->hands[side];
    return hand->placed && change != RIG_JUMPED &&
           !(carries_loose(context, hand) && is_stranded(context, hand));
}

void recovery_note_aim(const hand_context *context, hand_side side, pose aim) {
    hand *hand = &context->hands[side];
    hand->recovery.steering =
        hold_is_shared(context, side) ? pose_relative(own_aim(hand), aim) : POSE_IDENTITY;
}

void recovery_resolve(const hand_context *context, hand_side side, const hand_form *target,
                      pose before, rig_change change, float dt) {
    hand *hand = &context->hands[side];
    // Slack that was taken up while the object was snagged would leave it there for good. On a
    // joint it is how far a knob has turned in the hand.
    if (hand->holding &&
        !(held_object(context, hand)->joint && hand->carrying &&
          carry_can_slip(&context->collision, hand->holding)) &&
        vec_length2(hand->slack.position) > HAND_STUCK_DISTANCE * HAND_STUCK_DISTANCE)
        hand->slack = POSE_IDENTITY;
    if (change == RIG_JUMPED)
        tool_disengage(context, side);
    if (!hand->holding)
        resolve_empty(context, side, target, change, dt);
    else if (is_tied_down(context, hand))
        resolve_tied(context, side, target, change, dt);
    else if (!hand->carrying)
        resolve_follower(context, side, target, dt);
    else if (!hand->engagement.joint)
        resolve_leader(context, side, target, before, change, dt);
}

void recovery_note_path(const hand_context *context, hand_side side) {
    hand *hand = &context->hands[side];
    recovery *recovery = &hand->recovery;
    if (carries_loose(context, hand)) {
        path_history_add(&recovery->head_path, context->head);
        path_history_add(&recovery->object_path, held_object(context, hand)->centre);
    } else {
        recovery->head_path.count = recovery->object_path.count = 0;
        recovery->searched = recovery->stranded = 0;
    }
}
