#include "server/room/scheduling/room_budget.h"

#include <math.h>

#include "server/runtime/log.h"

#define OBJECTS_SHARE 0.45 // Of the time that is spare.

// Of the time between two states: what a round may fill beside other rooms, and what inputs get in
// any case.
#define INPUTS_SHARE 0.7
#define LEAST_INPUTS_SHARE 0.4

// Of a core, for each user's inputs, which is about four times what they usually take. So on a
// thread that simply has too many users no input waits: the rounds grow longer for everyone.
#define USER_SHARE 0.002

// A heap is best stepped whole, so it may wait this long for a turn that is long enough.
#define LONGEST_WAIT 0.5

// A room is reported once it has lost so many seconds, of which it is forgiven this share of the
// time that it keeps up. It has recovered when it has kept up for long enough.
#define LAG_TO_REPORT 0.5
#define FORGIVEN_SHARE 0.25
#define SECONDS_TO_RECOVER 3.0
#define MOST_LAG_AT_ONCE 0.1 // A stall of the machine is not the room's doing.

static const char *const NAMES[BUDGET_KINDS] = {
    [BUDGET_INPUTS] = "inputs", [BUDGET_OBJECTS] = "objects"};

void room_budget_begin_round(room_context *context, size_t rooms) {
    const thread_load *load = &context->load;
    double span = fmax(context->ticks_due, 1) / context->tick_rate;
    double share = fmax(OBJECTS_SHARE * load->spare, ADMISSION_OBJECTS_SHARE * load->core);
    time_share_begin_round(&context->shares[BUDGET_OBJECTS], share * span, rooms,
                           (unsigned)ceil(LONGEST_WAIT / span));
    // Inputs cannot be left out, so they wait only when the round would outlast a state.
    double period = fmax(1.0 / context->send_rate, span);
    double pool =
        (rooms > 1 ? INPUTS_SHARE : 1) * period * load->available - context->seconds_besides_inputs;
    time_share_begin_round(&context->shares[BUDGET_INPUTS],
                           fmax(pool, LEAST_INPUTS_SHARE * period * load->core), rooms, 1);
}

void room_budget_begin(room *room, double elapsed) {
    room_context *context = room->context;
    double assured = USER_SHARE * (double)room->contents.users.count * elapsed;
    for (budget_kind kind = 0; kind < BUDGET_KINDS; kind++)
        time_turn_begin(&context->turns[kind], &context->shares[kind], &room->budgets[kind].account,
                        &context->clock, kind == BUDGET_INPUTS ? assured : 0);
}

void room_budget_step(room *room, double elapsed) {
    const work_clock *clock = &room->context->clock;
    world *world = room->contents.world;
    time_turn *inputs = &room->context->turns[BUDGET_INPUTS];
    time_turn *objects = &room->context->turns[BUDGET_OBJECTS];
    world_begin_step(world, elapsed);
    bool whole = world_step_users(world, elapsed, time_turn_start(inputs, work_clock_read(clock)));
    double reading = work_clock_read(clock);
    time_turn_stop(inputs, whole, reading);
    if (objects->left <= 0 && world_is_stirring(world)) {
        objects->cut = true;
    } else {
        whole = world_step_loose_objects(world, elapsed, time_turn_start(objects, reading));
        time_turn_stop(objects, whole, work_clock_read(clock));
    }
    world_end_step(world, elapsed);
}

static void report(room *room, budget_kind kind, bool slowed) {
    room_budget *budget = &room->budgets[kind];
    budget->slowed = slowed;
    budget->lag = 0;
    metrics_note_slowed(room->context->metrics, &budget->listed, slowed);
    LOG(slowed ? LOG_WARNING : LOG_INFO, slowed ? "room_slowed" : "room_recovered",
        log_text("room", room->name), log_text("what", NAMES[kind]));
}

static void note_lag(room *room, budget_kind kind, bool cut, double elapsed) {
    room_budget *budget = &room->budgets[kind];
    elapsed = fmin(elapsed, MOST_LAG_AT_ONCE);
    budget->lag = cut ? budget->lag + elapsed : fmax(budget->lag - FORGIVEN_SHARE * elapsed, 0);
    budget->kept_up = cut ? 0 : budget->kept_up + elapsed;
    if (budget->slowed ? budget->kept_up >= SECONDS_TO_RECOVER : budget->lag >= LAG_TO_REPORT)
        report(room, kind, !budget->slowed);
    if (budget->slowed && !budget->listed)
        budget->listed = metrics_list_slowed(room->context->metrics, room->name, NAMES[kind]);
}

void room_budget_end(room *room, double elapsed) {
    room_context *context = room->context;
    for (budget_kind kind = 0; kind < BUDGET_KINDS; kind++) {
        time_turn_end(&context->turns[kind], &context->shares[kind], &room->budgets[kind].account);
        note_lag(room, kind, context->turns[kind].cut, elapsed);
    }
    const time_turn *inputs = &context->turns[BUDGET_INPUTS];
    context->round.input_seconds += inputs->seconds;
    if (room->budgets[BUDGET_OBJECTS].account.heavy)
        context->round.heap_seconds += context->turns[BUDGET_OBJECTS].seconds;
    if (inputs->cut) {
        context->round.delayed_users += room->contents.users.count;
        context->round.delayed_seconds += inputs->seconds;
    }
}

void room_budget_close(room *room) {
    for (budget_kind kind = 0; kind < BUDGET_KINDS; kind++)
        if (room->budgets[kind].slowed)
            report(room, kind, false);
}
