#include "clients/load/run.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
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

static unsigned count_in(const load_run *run, client_stage first, client_stage last) {
    unsigned count = 0;
    for (unsigned i = 0; i < run->started; i++)
        count += run->shared.clients[i].stage >= first && run->shared.clients[i].stage <= last;
    return count;
}

static void start_measuring(load_run *run, double now) {
    for (unsigned i = 0; i < run->started; i++) {
        client *client = &run->shared.clients[i];
        client->traffic = (client_traffic){0};
        run->figures.joined += client->validator.has_state;
        run->figures.checked += client->validator.has_state && !client->validator.guide;
    }
    run->shared.stats->timing = true;
    run->cpu_began = cpu_seconds();
    run->progress_time = now;
    run->progress_states = 0;
    enter(run, RUN_MEASURING, now);
}

static void join(load_run *run, double now) {
    const load_options *options = run->shared.options;
    unsigned joining = count_in(run, CLIENT_JOINING, CLIENT_JOINING);
    for (; joining < MOST_JOINING && run->started < options->clients; joining++, run->started++)
        client_connect(&run->shared.clients[run->started], &run->shared, run->started);
    if (joining > 0 && now - run->stage_began < options->timeout)
        return;
    for (unsigned i = 0; i < options->clients; i++) {
        if (run->shared.clients[i].stage > CLIENT_JOINING)
            continue;
        stats_fail(run->shared.stats, CAUSE_JOIN_TIMEOUT, "%s: no %s within %g s",
                   options->authority, run->shared.clients[i].validator.id ? "state" : "welcome",
                   options->timeout);
        client_leave(&run->shared.clients[i]);
    }
    if (options->warm_up > 0)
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
    for (unsigned i = 0; i < run->started; i++) {
        client *client = &run->shared.clients[i];
        if (!client->validator.has_state)
            continue;
        const client_traffic *traffic = &client->traffic;
        double states = (double)traffic->states;
        double by_ticks =
            states > 0 ? states * client->validator.tick_rate / (double)traffic->ticks : 0;
        figures->tick_rate = client->validator.tick_rate;
        figures->send_rate = client->validator.send_rate;
        figures->inputs_per_s += (double)traffic->inputs / seconds / figures->joined;
        figures->states_per_s += states / seconds / figures->joined;
        figures->bytes_per_s += (double)traffic->bytes / seconds / figures->joined;
        figures->slowest_states_per_s = fmin(figures->slowest_states_per_s, states / seconds);
        figures->slowest_states_per_tick_s = fmin(figures->slowest_states_per_tick_s, by_ticks);
        if (client->stage == CLIENT_PLAYING)
            client->stage = CLIENT_RESTING;
    }
}

// Each client gives up by itself after the timeout, so this does not stay false.
static bool drained(const load_run *run, double now) {
    for (unsigned i = 0; i < run->started; i++) {
        const client *client = &run->shared.clients[i];
        if (client->stage == CLIENT_RESTING && validator_waiting(&client->validator, now) >= 0)
            return false;
    }
    return true;
}

static void leave(load_run *run, double now) {
    for (unsigned i = 0; i < run->started; i++)
        client_leave(&run->shared.clients[i]);
    enter(run, RUN_LEAVING, now);
}

void run_interrupt(load_run *run) {
    run->interrupted |= run->stage < RUN_LEAVING;
    double now = client_clock();
    if (run->stage < RUN_MEASURING)
        start_measuring(run, now);
    if (run->stage == RUN_MEASURING)
        stop_measuring(run, now);
    if (run->stage == RUN_DRAINING)
        leave(run, now);
}

static double time_allowed(const load_run *run) {
    const load_options *options = run->shared.options;
    return run->stage == RUN_WARMING     ? options->warm_up
           : run->stage == RUN_MEASURING ? options->seconds
                                         : options->timeout;
}

static bool played_out(const load_run *run, double elapsed) {
    return elapsed >= time_allowed(run) || count_in(run, CLIENT_PLAYING, CLIENT_PLAYING) == 0;
}

static void end_progress(load_run *run) {
    if (run->progress_showing)
        fputs("\r\033[K", stderr);
    run->progress_showing = false;
}

// Prints the first error of each cause, once.
static void show_new_errors(load_run *run) {
    const load_stats *stats = run->shared.stats;
    for (error_cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (stats->causes[cause] == 0 || run->told[cause])
            continue;
        run->told[cause] = true;
        end_progress(run);
        fprintf(stderr, "holdfast-load: %s: %s\n", stats_cause_names[cause], stats->first[cause]);
    }
}

static void show_progress(load_run *run, double now) {
    static const char *const DOING[] = {"joining", "warming up", "running", "finishing"};
    const load_stats *stats = run->shared.stats;
    uint64_t states = 0;
    for (unsigned i = 0; i < run->started; i++)
        states += run->shared.clients[i].traffic.states;
    unsigned connected = count_in(run, CLIENT_PLAYING, CLIENT_RESTING);
    double rate = (double)(states - run->progress_states) / (now - run->progress_time);
    end_progress(run);
    run->progress_showing = isatty(STDERR_FILENO);
    fprintf(stderr, "%s %.0f/%g s: %u/%u users, %.1f states/s, ", DOING[run->stage],
            now - run->stage_began, time_allowed(run), connected, run->shared.options->clients,
            connected > 0 ? rate / connected : 0);
    fprintf(stderr, "%" PRIu64 " grabs, %" PRIu64 " put down, ", stats->grabs,
            stats->releases - stats->drops);
    fprintf(stderr, "%" PRIu64 " stops, %" PRIu64 " socketed, %" PRIu64 " thrown, ",
            stats->hinge_stops + stats->slider_stops, stats->socketed, stats->throws);
    fprintf(stderr, "%" PRIu64 " errors%s", stats->errors, run->progress_showing ? "" : "\n");
    run->progress_time = now;
    run->progress_states = states;
}

void run_begin(load_run *run) {
    run->progress_time = run->stage_began = client_clock();
}

void run_poll(load_run *run) {
    double now = client_clock();
    double elapsed = now - run->stage_began;
    client_poll_all(&run->shared, now);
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
        if (elapsed >= LEAVING_SECONDS || count_in(run, CLIENT_GONE, CLIENT_GONE) == run->started) {
            end_progress(run);
            enter(run, RUN_OVER, now);
        }
    }
    show_new_errors(run);
}
