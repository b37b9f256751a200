#include "clients/load/run.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define MOST_JOINING 32 // At once, to stay within the server's listen backlog.
#define LEAVING_SECONDS 1.0

static double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static void enter(load_run *run, run_stage stage, double now) {
    run->stage = stage;
    run->stage_began = now;
}

bool run_start(load_run *run, client_commons *commons) {
    *run = (load_run){.commons = commons,
                      .clients = calloc(commons->chosen->clients, sizeof *run->clients),
                      .console = {.terminal = isatty(STDERR_FILENO)},
                      .progress_time = client_clock()};
    commons->everyone = run->clients;
    enter(run, RUN_JOINING, run->progress_time);
    return run->clients != NULL;
}

void run_free(load_run *run) {
    for (unsigned i = 0; i < run->born; i++)
        client_free(&run->clients[i]);
    free(run->clients);
}

static unsigned count_in(const load_run *run, client_stage first, client_stage last) {
    unsigned count = 0;
    for (unsigned i = 0; i < run->born; i++)
        count += run->clients[i].stage >= first && run->clients[i].stage <= last;
    return count;
}

static void start_measuring(load_run *run, double now) {
    for (unsigned i = 0; i < run->born; i++) {
        run->clients[i].traffic = (client_traffic){0};
        run->figures.joined += run->clients[i].eyes.sighted;
    }
    run->commons->counts->timing = true;
    run->cpu_began = cpu_seconds();
    run->progress_time = now;
    run->progress_states = 0;
    enter(run, RUN_MEASURING, now);
}

static void join(load_run *run, double now) {
    const options *chosen = run->commons->chosen;
    unsigned joining = count_in(run, CLIENT_JOINING, CLIENT_JOINING);
    for (; joining < MOST_JOINING && run->born < chosen->clients; joining++, run->born++)
        client_connect(&run->clients[run->born], run->commons, run->born);
    if (joining > 0 && now - run->stage_began < chosen->timeout)
        return;
    for (unsigned i = 0; i < chosen->clients; i++) {
        if (run->clients[i].stage > CLIENT_JOINING)
            continue;
        tally_fail(run->commons->counts, CAUSE_JOIN_TIMEOUT, "%s: no %s within %g s",
                   chosen->authority, run->clients[i].eyes.id ? "state" : "welcome",
                   chosen->timeout);
        client_leave(&run->clients[i]);
    }
    if (chosen->warm_up > 0)
        enter(run, RUN_WARMING, now);
    else
        start_measuring(run, now);
}

static void stop_measuring(load_run *run, double now) {
    report_figures *figures = &run->figures;
    double seconds = figures->seconds = now - run->stage_began;
    enter(run, RUN_DRAINING, now);
    if (figures->joined == 0 || seconds <= 0)
        return;
    figures->cpu_share = (cpu_seconds() - run->cpu_began) / seconds;
    figures->slowest_states_per_s = figures->slowest_states_per_tick_s = INFINITY;
    for (unsigned i = 0; i < run->born; i++) {
        client *user = &run->clients[i];
        if (!user->eyes.sighted)
            continue;
        const client_traffic *traffic = &user->traffic;
        double states = (double)traffic->states;
        double by_ticks = states > 0 ? states * user->eyes.tick_rate / (double)traffic->ticks : 0;
        figures->tick_rate = user->eyes.tick_rate;
        figures->send_rate = user->eyes.send_rate;
        figures->inputs_per_s += (double)traffic->inputs / seconds / figures->joined;
        figures->states_per_s += states / seconds / figures->joined;
        figures->bytes_per_s += (double)traffic->bytes / seconds / figures->joined;
        figures->slowest_states_per_s = fmin(figures->slowest_states_per_s, states / seconds);
        figures->slowest_states_per_tick_s = fmin(figures->slowest_states_per_tick_s, by_ticks);
        if (user->stage == CLIENT_PLAYING)
            user->stage = CLIENT_RESTING;
    }
}

// Each client gives up by itself after the timeout, so this does not stay false.
static bool drained(const load_run *run, double now) {
    for (unsigned i = 0; i < run->born; i++) {
        const client *user = &run->clients[i];
        if (user->stage == CLIENT_RESTING && witness_waiting(&user->eyes, now) >= 0)
            return false;
    }
    return true;
}

static void leave(load_run *run, double now) {
    for (unsigned i = 0; i < run->born; i++)
        client_leave(&run->clients[i]);
    enter(run, RUN_LEAVING, now);
}

void run_interrupt(load_run *run) {
    double now = client_clock();
    if (run->stage < RUN_MEASURING)
        start_measuring(run, now);
    if (run->stage == RUN_MEASURING)
        stop_measuring(run, now);
    if (run->stage == RUN_DRAINING)
        leave(run, now);
}

static double time_allowed(const load_run *run) {
    const options *chosen = run->commons->chosen;
    return run->stage == RUN_WARMING     ? chosen->warm_up
           : run->stage == RUN_MEASURING ? chosen->seconds
                                         : chosen->timeout;
}

static bool played_out(const load_run *run, double elapsed) {
    return elapsed >= time_allowed(run) || count_in(run, CLIENT_PLAYING, CLIENT_PLAYING) == 0;
}

static void show_progress(load_run *run, double now) {
    static const char *const DOING[] = {"joining", "warming up", "running", "finishing"};
    const options *chosen = run->commons->chosen;
    uint64_t states = 0;
    for (unsigned i = 0; i < run->born; i++)
        states += run->clients[i].traffic.states;
    unsigned connected = count_in(run, CLIENT_PLAYING, CLIENT_RESTING);
    double rate = (double)(states - run->progress_states) / (now - run->progress_time);
    report_moment moment = {
        .doing = DOING[run->stage],
        .elapsed = now - run->stage_began,
        .total = time_allowed(run),
        .connected = connected,
        .clients = chosen->clients,
        .states_per_s = connected > 0 ? rate / connected : 0,
    };
    report_progress(&run->console, &moment, run->commons->counts);
    run->progress_time = now;
    run->progress_states = states;
}

void run_poll(load_run *run) {
    double now = client_clock();
    double elapsed = now - run->stage_began;
    client_poll_all(run->commons, now);
    if (run->stage < RUN_LEAVING && floor(elapsed) > floor(run->progress_time - run->stage_began) &&
        elapsed >= 1)
        show_progress(run, now);
    switch (run->stage) {
    case RUN_JOINING:
        join(run, now);
        break;
    case RUN_WARMING:
        if (played_out(run, elapsed))
            start_measuring(run, now);
        break;
    case RUN_MEASURING:
        if (played_out(run, elapsed))
            stop_measuring(run, now);
        break;
    case RUN_DRAINING:
        if (drained(run, now))
            leave(run, now);
        break;
    default:
        if (elapsed >= LEAVING_SECONDS || count_in(run, CLIENT_GONE, CLIENT_GONE) == run->born) {
            report_end_progress(&run->console);
            enter(run, RUN_OVER, now);
        }
    }
    report_new_errors(&run->console, run->commons->counts);
}
