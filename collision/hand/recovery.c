#include "collision/hand/recovery.h"

#include "collision/hand/grasp/retrieve.h"
#include "collision/hand/hold.h"
#include "collision/object/pathfind.h"

#define GLITCH_SECONDS 0.4F // Longer than ten wrong frames at 30 Hz, which must end no hold.

// The search for a way is tried often for this long. It then goes on at leisure, or gives up if the
// object is out of the user's reach.
#define SEARCH_SECONDS 1.0F
#define SEARCH_INTERVAL 0.03F

#define WORTH_RETRIEVING 0.05F // An object that would come no nearer than this stays where it is.
#define ANY_LAG 1e9F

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
    vec3 grip = pose_apply(object_at(context->all, moved->holding)->pose, moved->grip);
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
    float lag = retrieve_lag(context, side, object_at(context->all, carrier->holding)->pose, wish);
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
        breadcrumbs_add(&state->object_way, object_at(context->all, moved->holding)->centre);
    } else {
        state->head_way.count = state->object_way.count = 0;
        state->searched = state->stranded = 0;
    }
}
