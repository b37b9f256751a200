#include "clients/load/run.h"

#include <math.h>
#include <netdb.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>
#include <uv.h>

#include "clients/load/client.h"
#include "clients/load/report.h"

// ---- The stages

typedef enum {
    RUN_JOINING,
    RUN_WARMING,
    RUN_MEASURING,
    RUN_DRAINING,
    RUN_LEAVING,
    RUN_OVER
} run_stage;

typedef struct {
    client_shared *shared;
    client *clients;  // As many as the options ask for.
    unsigned started; // How many of them have begun to connect.
    run_stage stage;
    double stage_began, cpu_began;

    report_console console;
    double progress_time;
    uint64_t progress_states;
    report_figures figures; // Complete once the run is over.
} load_run;

#define MOST_JOINING 32 // At once, to stay within the server's listen backlog.
#define LEAVING_SECONDS 1.0

static double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static void enter(load_run *run, run_stage stage, double now) {
    run->stage = stage;
    run->stage_began = now;
}

// Returns false when out of memory. `shared` must outlive the run.
static bool run_start(load_run *run, client_shared *shared) {
    *run = (load_run){.shared = shared,
                      .clients = calloc(shared->options->clients, sizeof *run->clients),
                      .console = {.terminal = isatty(STDERR_FILENO)},
                      .progress_time = client_clock()};
    shared->clients = run->clients;
    enter(run, RUN_JOINING, run->progress_time);
    return run->clients != NULL;
}

// Only after the lws context has been destroyed.
static void run_free(load_run *run) {
    for (unsigned i = 0; i < run->started; i++)
        client_free(&run->clients[i]);
    free(run->clients);
}

static unsigned count_in(const load_run *run, client_stage first, client_stage last) {
    unsigned count = 0;
    for (unsigned i = 0; i < run->started; i++)
        count += run->clients[i].stage >= first && run->clients[i].stage <= last;
    return count;
}

static void start_measuring(load_run *run, double now) {
    for (unsigned i = 0; i < run->started; i++) {
        run->clients[i].traffic = (client_traffic){0};
        run->figures.joined += run->clients[i].validator.has_state;
    }
    run->shared->stats->timing = true;
    run->cpu_began = cpu_seconds();
    run->progress_time = now;
    run->progress_states = 0;
    enter(run, RUN_MEASURING, now);
}

static void join(load_run *run, double now) {
    const load_options *options = run->shared->options;
    unsigned joining = count_in(run, CLIENT_JOINING, CLIENT_JOINING);
    for (; joining < MOST_JOINING && run->started < options->clients; joining++, run->started++)
        client_connect(&run->clients[run->started], run->shared, run->started);
    if (joining > 0 && now - run->stage_began < options->timeout)
        return;
    for (unsigned i = 0; i < options->clients; i++) {
        if (run->clients[i].stage > CLIENT_JOINING)
            continue;
        stats_fail(run->shared->stats, CAUSE_JOIN_TIMEOUT, "%s: no %s within %g s",
                   options->authority, run->clients[i].validator.id ? "state" : "welcome",
                   options->timeout);
        client_leave(&run->clients[i]);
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
        client *client = &run->clients[i];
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
        const client *client = &run->clients[i];
        if (client->stage == CLIENT_RESTING && validator_waiting(&client->validator, now) >= 0)
            return false;
    }
    return true;
}

static void leave(load_run *run, double now) {
    for (unsigned i = 0; i < run->started; i++)
        client_leave(&run->clients[i]);
    enter(run, RUN_LEAVING, now);
}

// Ends the run early, with the figures so far.
static void run_interrupt(load_run *run) {
    double now = client_clock();
    if (run->stage < RUN_MEASURING)
        start_measuring(run, now);
    if (run->stage == RUN_MEASURING)
        stop_measuring(run, now);
    if (run->stage == RUN_DRAINING)
        leave(run, now);
}

static double time_allowed(const load_run *run) {
    const load_options *options = run->shared->options;
    return run->stage == RUN_WARMING     ? options->warm_up
           : run->stage == RUN_MEASURING ? options->seconds
                                         : options->timeout;
}

static bool played_out(const load_run *run, double elapsed) {
    return elapsed >= time_allowed(run) || count_in(run, CLIENT_PLAYING, CLIENT_PLAYING) == 0;
}

static void show_progress(load_run *run, double now) {
    static const char *const DOING[] = {"joining", "warming up", "running", "finishing"};
    const load_options *options = run->shared->options;
    uint64_t states = 0;
    for (unsigned i = 0; i < run->started; i++)
        states += run->clients[i].traffic.states;
    unsigned connected = count_in(run, CLIENT_PLAYING, CLIENT_RESTING);
    double rate = (double)(states - run->progress_states) / (now - run->progress_time);
    report_status status = {
        .doing = DOING[run->stage],
        .elapsed = now - run->stage_began,
        .total = time_allowed(run),
        .connected = connected,
        .clients = options->clients,
        .states_per_s = connected > 0 ? rate / connected : 0,
    };
    report_progress(&run->console, &status, run->shared->stats);
    run->progress_time = now;
    run->progress_states = states;
}

// Does whatever is due. Call it every few milliseconds until the stage is RUN_OVER.
static void run_poll(load_run *run) {
    double now = client_clock();
    double elapsed = now - run->stage_began;
    client_poll_all(run->shared, now);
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
            report_end_progress(&run->console);
            enter(run, RUN_OVER, now);
        }
    }
    report_new_errors(&run->console, run->shared->stats);
}

// ---- The event loop

#define POLL_MILLISECONDS 2
#define SPARE_DESCRIPTORS 64
#define READ_BUFFER 131072

static const int STOP_SIGNALS[] = {SIGINT, SIGTERM};
enum { STOP_SIGNAL_COUNT = sizeof STOP_SIGNALS / sizeof *STOP_SIGNALS };

typedef struct {
    uv_loop_t loop;
    uv_timer_t timer;
    uv_signal_t signals[STOP_SIGNAL_COUNT];
    client_shared shared;
    load_run run;
    bool ipv6, interrupted;
} event_loop;

// Once for all clients, since libwebsockets would block the loop on a look-up for each. IPv4 comes
// first because that is where a server on "localhost" listens by default.
static bool resolve(event_loop *events) {
    const char *host = events->shared.options->host;
    struct addrinfo *found;
    int status = getaddrinfo(host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status == 0) {
        const struct addrinfo *best = found;
        while (best->ai_family != AF_INET && best->ai_next)
            best = best->ai_next;
        events->ipv6 = best->ai_family == AF_INET6;
        status = getnameinfo(best->ai_addr, best->ai_addrlen, events->shared.address,
                             sizeof events->shared.address, NULL, 0, NI_NUMERICHOST);
        freeaddrinfo(found);
    }
    if (status != 0)
        fprintf(stderr, "holdfast-load: cannot find the host %s: %s\n", host, gai_strerror(status));
    return status == 0;
}

// Exactly as many as are needed: libwebsockets sizes its tables by the limit.
static bool allow_descriptors(unsigned clients) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return true;
    limit.rlim_cur = (rlim_t)clients + SPARE_DESCRIPTORS;
    if (setrlimit(RLIMIT_NOFILE, &limit) == 0)
        return true;
    fprintf(stderr, "holdfast-load: %u clients need %u open files, and the limit is %llu\n",
            clients, clients + SPARE_DESCRIPTORS, (unsigned long long)limit.rlim_max);
    return false;
}

static bool create_context(event_loop *events) {
    lws_set_log_level(0, NULL);
    // libwebsockets would send even loopback traffic to this proxy, and the figures would be its.
    unsetenv("http_proxy");
    // The run's own deadline comes first, and names the cause.
    unsigned patience = (unsigned)events->shared.options->timeout + 5;
    struct lws_context_creation_info settings = {
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = client_protocols,
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN |
                   (events->ipv6 ? 0 : LWS_SERVER_OPTION_DISABLE_IPV6),
        .foreign_loops = (void *[]){&events->loop},
        .pcontext = &events->shared.context,
        .pt_serv_buf_size = READ_BUFFER,
        .timeout_secs = patience,
        .connect_timeout_secs = patience,
        .gid = -1,
        .uid = -1,
    };
    events->shared.context = lws_create_context(&settings);
    if (!events->shared.context)
        fputs("holdfast-load: cannot start libwebsockets; is its libuv plugin "
              "(libwebsockets-evlib-uv) installed?\n",
              stderr);
    return events->shared.context != NULL;
}

static void on_signal(uv_signal_t *handle, int number) {
    (void)number;
    event_loop *events = handle->data;
    events->interrupted |= events->run.stage < RUN_LEAVING;
    run_interrupt(&events->run);
}

static void on_timer(uv_timer_t *timer) {
    event_loop *events = timer->data;
    run_poll(&events->run);
    if (events->run.stage != RUN_OVER)
        return;
    uv_close((uv_handle_t *)timer, NULL);
    for (int i = 0; i < STOP_SIGNAL_COUNT; i++)
        uv_close((uv_handle_t *)&events->signals[i], NULL);
    lws_context_destroy(events->shared.context);
}

static void run_loop(event_loop *events) {
    uv_timer_init(&events->loop, &events->timer);
    events->timer.data = events;
    uv_timer_start(&events->timer, on_timer, 0, POLL_MILLISECONDS);
    for (int i = 0; i < STOP_SIGNAL_COUNT; i++) {
        uv_signal_init(&events->loop, &events->signals[i]);
        events->signals[i].data = events;
        uv_signal_start(&events->signals[i], on_signal, STOP_SIGNALS[i]);
    }
    uv_run(&events->loop, UV_RUN_DEFAULT);
    // On a loop that is not its own, libwebsockets finishes only when asked a second time.
    if (events->shared.context)
        lws_context_destroy(events->shared.context);
}

run_outcome run_load(const load_options *options, load_stats *stats, report_figures *figures) {
    event_loop events = {.shared = {.options = options, .stats = stats}};
    if (!resolve(&events) || !allow_descriptors(options->clients))
        return RUN_NOT_STARTED;
    int status = uv_loop_init(&events.loop);
    if (status != 0) {
        fprintf(stderr, "holdfast-load: cannot start an event loop: %s\n", uv_strerror(status));
        return RUN_NOT_STARTED;
    }
    run_outcome outcome = RUN_NOT_STARTED;
    events.shared.decoder = plain_decoder_create();
    if (!events.shared.decoder || !run_start(&events.run, &events.shared)) {
        fputs("holdfast-load: out of memory\n", stderr);
    } else if (create_context(&events)) {
        run_loop(&events);
        *figures = events.run.figures;
        outcome = events.interrupted ? RUN_INTERRUPTED : RUN_FINISHED;
    }
    uv_loop_close(&events.loop);
    run_free(&events.run);
    buffer_free(&events.shared.encoded);
    plain_decoder_free(events.shared.decoder);
    return outcome;
}
