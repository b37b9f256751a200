#include "collision/hand/recovery.h"

#include <stddef.h>

#include "collision/hand/hold.h"
#include "collision/hand/proxy/proxy.h"
#include "collision/object/object_sweep.h"
#include "collision/object/pathfind.h"

#define GLITCH_SECONDS 0.4F // Longer than ten wrong frames at 30 Hz, which must end no hold.

// The search for a way is tried often for this long. It then goes on at leisure, or gives up if the
// object is out of the user's reach.
#define SEARCH_SECONDS 1.0F
#define SEARCH_INTERVAL 0.03F

#define WORTH_RETRIEVING 0.05F // An object that would come no nearer than this stays where it is.
#define ANY_LAG 1e9F

typedef enum {
    RETRIEVE_NO_WAY,    // None was found this time. Another try may find one.
    RETRIEVE_NO_NEARER, // It can get to the user, but from there no nearer to the hand than it is.
    RETRIEVE_DONE,      // Only then has anything moved.
} retrieve_result;

#define NEAR_ENOUGH 0.03F
#define LOWEST_START 0.8F // Below the shoulder: the hands set out from no lower than the hips.
#define NOWHERE 1e30F

enum {
    EFFORT_TO_USER = 300,
    EFFORT_TO_HAND = 200,
    PLAIN_STARTS = 2, // From the shoulder, and from the height of the hand.
    MOST_STARTS = 6,
    MOST_POINTS = 2 * BREADCRUMBS_MOST + 1,
};

// The hands that are on the object, in its frame.
typedef struct {
    capsule links[HAND_SIDES * HAND_JOINTS];
    int link_count;
    vec3 palms[HAND_SIDES];
    int palm_count;
} holders;

// How far a held object at `at` is from `wish`: at the palm, or at its own middle if that is more.
static float retrieve_lag(const hand_context *context, hand_side side, pose at, pose wish) {
    const hand *carrier = &context->hands[side];
    vec3 palm = pose_unapply(carrier->in_palm, (vec3){0, 0, 0});
    return max_f(vec_distance(pose_apply(at, palm), pose_apply(wish, palm)),
                 vec_distance(cargo_middle(context->all, carrier->holding, at),
                              cargo_middle(context->all, carrier->holding, wish)));
}

static void list_holders(const hand_context *context, object_slot slot, holders *found) {
    found->link_count = found->palm_count = 0;
    for (const hand *on = context->hands; on < context->hands + HAND_SIDES; on++) {
        if (on->holding != slot)
            continue;
        hand_form form = on->proxy.form;
        form.palm = hold_palm(on, POSE_IDENTITY);
        form_links(&form, found->links + found->link_count);
        found->link_count += HAND_JOINTS;
        found->palms[found->palm_count++] = pose_apply(form.palm, form_palm_middle(&form));
    }
}

// Takes the object to the user's chest, where there is most room.
static bool bring_to_user(const hand_context *context, const snag *state, pathfinder *search) {
    const object_state *object = object_at(context->all, search->thing.cargo);
    vec3 chest = vec_raise(context->shoulder, -CHEST_DROP);
    // What has fallen out of the world with its holder is inside nothing, and respawns with them.
    if (object->box.high.y < context->all.baked->lowest && chest.y > context->all.baked->lowest)
        return pathfind_respawn(search, chest);
    vec3 points[MOST_POINTS];
    int count = 0;
    for (int i = breadcrumbs_count(&state->object_way); i-- > 0;)
        points[count++] = state->object_way.points[i];
    for (int i = 0; i < breadcrumbs_count(&state->head_way); i++)
        points[count++] = state->head_way.points[i];
    points[count++] = chest;
    return pathfind_follow(search, points, count);
}

// Whether the hands could be on the object at `at`: in the clear, and on the user's side of walls.
static bool can_hold_at(const hand_context *context, const holders *hands, pathfinder *search,
                        pose at) {
    for (int i = 0; i < hands->palm_count; i++) {
        capsule arm = {context->shoulder, pose_apply(at, hands->palms[i]), JOINT_MAX_RADIUS};
        query_set walls;
        query_set_of_barriers(&walls, context->all, baked_statics(context->all.baked, LAYER_FINE),
                              arm);
        contact met;
        if (query_set_sweep(&walls, (capsule){arm.a, arm.a, arm.radius}, arm.b, arm.b, &met))
            return false;
    }
    pathfind_attach(search, hands->links, hands->link_count);
    bool room = pathfind_has_room(search, at);
    pathfind_attach(search, NULL, 0);
    return room;
}

// Moves the object to one of the places near the body from which the hands may set out with it.
static void go_to_start(const hand_context *context, const holders *hands, pathfinder *search,
                        pose wish, int start) {
    vec3 grip = vec_lerp(hands->palms[0], hands->palms[hands->palm_count - 1], 0.5F);
    vec3 place = context->shoulder;
    if (start % 2)
        place.y = clamp_f(pose_apply(wish, grip).y, place.y - LOWEST_START, place.y);
    if (start >= PLAIN_STARTS)
        pathfind_sidestep(search, pose_apply(wish, search->thing.centre));
    else
        pathfind_turn(search, wish.rotation);
    pathfind_slide(search, vec_sub(place, pose_apply(search->at, grip)));
}

// Returns where the object and the hands come to on their way to `wish`.
static pose set_out(const holders *hands, pathfinder *search, pose wish) {
    pose start = search->at;
    vec3 centre = search->thing.centre;
    pathfind_attach(search, hands->links, hands->link_count);
    // Turning may shift it, or make room for it to go on.
    for (int pass = 0; pass < 2; pass++) {
        pathfind_slide(search, vec_sub(pose_apply(wish, centre), pose_apply(search->at, centre)));
        pathfind_turn(search, wish.rotation);
    }
    pathfind_attach(search, NULL, 0);
    pose end = search->at;
    search->at = start;
    return end;
}

// Finds the pose nearest to `wish` that the hands can take the object to, and returns its lag.
static float bring_to_hand(const hand_context *context, hand_side side, pathfinder *search,
                           pose wish, pose *best) {
    holders hands;
    list_holders(context, search->thing.cargo, &hands);
    search->effort = EFFORT_TO_HAND;
    bool attainable = can_hold_at(context, &hands, search, wish);
    float least = NOWHERE;
    for (int start = 0; start < MOST_STARTS && search->effort > 0; start++) {
        go_to_start(context, &hands, search, wish, start);
        if (can_hold_at(context, &hands, search, search->at)) {
            pose end = set_out(&hands, search, wish);
            float lag = retrieve_lag(context, side, end, wish);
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
    hand *carrier = &context->hands[side];
    object_move(context->all, carrier->holding, at);
    carrier->moved = carrier->holding;
    carrier->struck.object = 0;
    for (hand *on = context->hands; on < context->hands + HAND_SIDES; on++) {
        if (on->holding != carrier->holding)
            continue;
        on->proxy.form.palm = hold_palm(on, at);
        on->proxy.touching = proxy_links_on(&on->proxy, on->holding);
        on->proxy.bearing_count = 0;
        on->proxy.pressing = false;
    }
}

// One try, of bounded cost, for what `side` carries. It is moved only if that leaves it less than
// `to_beat` from `wish`, as retrieve_lag measures. Its passengers lie as they did with it at
// `laden`.
static retrieve_result retrieve(const hand_context *context, hand_side side, pose laden, pose wish,
                                float to_beat) {
    hand *carrier = &context->hands[side];
    object_state *object = held_object(context, carrier);
    // Of an object that is wedged in the scene only the middle is swept, which fits any slot.
    if (object->overlap == OVERLAP_SCENE)
        return RETRIEVE_NO_WAY;
    pathfinder search;
    pathfind_start(&search, context->all, carrier->holding, carrier->snag.tries++, EFFORT_TO_USER);

    // Passengers are moved after the step, and sweeps seat them by the pose that their carrier has.
    pose now = object->pose;
    pose best = now;
    object->pose = laden;
    float lag = bring_to_user(context, &carrier->snag, &search)
                    ? bring_to_hand(context, side, &search, wish, &best)
                    : NOWHERE;
    object->pose = now;

    if (lag == NOWHERE)
        return RETRIEVE_NO_WAY;
    if (lag >= to_beat)
        return RETRIEVE_NO_NEARER;
    put(context, side, best);
    return RETRIEVE_DONE;
}

static void restart(const hand_context *context, hand_side side, const hand_form *target) {
    hand *moved = &context->hands[side];
    proxy_restart(&moved->proxy, &context->caches[side], context->all, target, context->head,
                  context->shoulder, 0);
    moved->placed = true;
    moved->snag.seconds = 0;
}

// Counts the time for which the hand has been `behind`, and returns whether that was over `limit`
// before this step.
static bool has_lasted(hand *moved, bool behind, float limit, float dt) {
    bool over = behind && moved->snag.seconds >= limit;
    moved->snag.seconds = behind ? moved->snag.seconds + dt : 0;
    return over;
}

static void resolve_empty(const hand_context *context, hand_side side, const hand_form *target,
                          rig_change change, float dt) {
    hand *moved = &context->hands[side];
    bool behind = vec_distance(moved->proxy.form.palm.position, moved->target_palm.position) >
                  HAND_STUCK_DISTANCE;
    if (has_lasted(moved, behind, change == RIG_TURNED ? 0 : HAND_STUCK_SECONDS, dt) ||
        change == RIG_JUMPED || !moved->placed)
        restart(context, side, target);
}

static vec3 wished_grip(const hand *holder) {
    return pose_apply(hold_wish(holder), holder->grip);
}

// On a wheel the palm swings round, so it is the grip that counts.
static void resolve_joint(const hand_context *context, hand_side side, const hand_form *target,
                          rig_change change, float dt) {
    hand *moved = &context->hands[side];
    vec3 grip = pose_apply(held_object(context, moved)->pose, moved->grip);
    bool behind = moved->guiding && vec_distance(grip, wished_grip(moved)) > HAND_STUCK_DISTANCE;
    if (!has_lasted(moved, behind, GLITCH_SECONDS, dt) && change != RIG_JUMPED)
        return;
    // Of two hands that are pulled apart, the second gives way.
    if (moved->carrying && hold_is_shared(context, side)) {
        hold_release(context, !side, REASON_STUCK);
        if (change != RIG_JUMPED)
            return;
    }
    hold_release(context, side, REASON_STUCK);
    restart(context, side, target);
}

// The second hand on a loose object goes wherever that does, and minds only the first hand.
static void resolve_rider(const hand_context *context, hand_side side, const hand_form *target,
                          float dt) {
    hand *rider = &context->hands[side];
    const hand *carrier = &context->hands[!side];
    float stretch = vec_distance(wished_grip(rider), wished_grip(carrier)) -
                    vec_distance(rider->grip, carrier->grip);
    bool apart = rider->guiding && carrier->guiding && abs_f(stretch) > 2 * HAND_STUCK_DISTANCE;
    if (has_lasted(rider, apart, GLITCH_SECONDS, dt)) {
        hold_release(context, side, REASON_STUCK);
        restart(context, side, target);
    }
}

// The object is out of the user's reach, and the last search found no way for it.
static bool is_stranded(const hand_context *context, const hand *carrier) {
    return carrier->snag.searched > 0 &&
           vec_distance(carrier->proxy.form.palm.position, context->head) >
               context->all.baked->walk.reach;
}

static void search(const hand_context *context, hand_side side, pose before, pose wish,
                   float to_beat) {
    snag *state = &context->hands[side].snag;
    breadcrumbs_add(&state->head_way, context->head);
    retrieve_result result = retrieve(context, side, before, wish, to_beat);
    if (result == RETRIEVE_NO_WAY) {
        state->wait = state->searched < SEARCH_SECONDS ? SEARCH_INTERVAL : HAND_STUCK_SECONDS;
        state->wait *= (float)pathfind_weight(context->all, context->hands[side].holding);
        state->searched += state->wait;
        return;
    }
    state->seconds = state->searched = 0;
    state->wait = SEARCH_INTERVAL;
}

static pose own_aim(const hand *carrier) {
    return pose_compose(carrier->target_palm, carrier->slack);
}

// The pose that the hands ask of the object that `side` carries.
static pose wish_of(const hand_context *context, hand_side side) {
    const hand *carrier = &context->hands[side];
    pose aim = own_aim(carrier);
    if (hold_is_shared(context, side))
        aim = pose_compose(aim, (pose){carrier->snag.steering.position,
                                       quat_unit(carrier->snag.steering.rotation)});
    return pose_compose(aim, carrier->in_palm);
}

static void resolve_carrier(const hand_context *context, hand_side side, const hand_form *target,
                            pose before, rig_change change, float dt) {
    hand *carrier = &context->hands[side];
    snag *state = &carrier->snag;
    pose wish = wish_of(context, side);
    float lag = retrieve_lag(context, side, held_object(context, carrier)->pose, wish);
    bool behind = lag > HAND_STUCK_DISTANCE;
    bool due = has_lasted(carrier, behind, change == RIG_TURNED ? 0 : HAND_STUCK_SECONDS, dt);
    state->wait = max_f(state->wait - dt, 0);
    state->searched = behind ? state->searched : 0;
    if (change == RIG_JUMPED)
        search(context, side, before, wish, ANY_LAG);
    else if ((due || state->searched > 0) && state->wait == 0)
        search(context, side, before, wish, lag - WORTH_RETRIEVING);

    state->stranded = is_stranded(context, carrier) ? state->stranded + dt : 0;
    if (state->stranded < SEARCH_SECONDS)
        return;
    if (hold_is_shared(context, side))
        hold_release(context, !side, REASON_STUCK);
    hold_release(context, side, REASON_STUCK);
    restart(context, side, target);
}

static bool carries_loose(const hand_context *context, const hand *holder) {
    return holder->carrying && !hold_is_of_joint(context, holder);
}

bool snag_lets_follow(const hand_context *context, hand_side side, rig_change change) {
    const hand *moved = &context->hands[side];
    return moved->placed && change != RIG_JUMPED &&
           !(carries_loose(context, moved) && is_stranded(context, moved));
}

void snag_note_aim(const hand_context *context, hand_side side, pose aim) {
    hand *moved = &context->hands[side];
    moved->snag.steering =
        hold_is_shared(context, side) ? pose_relative(own_aim(moved), aim) : POSE_IDENTITY;
}

void snag_resolve(const hand_context *context, hand_side side, const hand_form *target, pose before,
                  rig_change change, float dt) {
    hand *moved = &context->hands[side];
    // Slack that was taken up while the object was snagged would leave it there for good.
    if (moved->holding &&
        vec_length2(moved->slack.position) > HAND_STUCK_DISTANCE * HAND_STUCK_DISTANCE)
        moved->slack = POSE_IDENTITY;
    if (!moved->holding)
        resolve_empty(context, side, target, change, dt);
    else if (hold_is_of_joint(context, moved))
        resolve_joint(context, side, target, change, dt);
    else if (!moved->carrying)
        resolve_rider(context, side, target, dt);
    else
        resolve_carrier(context, side, target, before, change, dt);
}

void snag_note_way(const hand_context *context, hand_side side) {
    hand *moved = &context->hands[side];
    snag *state = &moved->snag;
    if (carries_loose(context, moved)) {
        breadcrumbs_add(&state->head_way, context->head);
        breadcrumbs_add(&state->object_way, held_object(context, moved)->centre);
    } else {
        state->head_way.count = state->object_way.count = 0;
        state->searched = state->stranded = 0;
    }
}
