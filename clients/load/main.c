// holdfast-load: simulated users for a Holdfast server. See docs/load-testing.md.
//
// All clients join, warm up, play for the measured time, wait for their last inputs to be answered,
// and leave. Every stage has a deadline, so a run ends whatever the server does.
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <netdb.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>
#include <uv.h>

#include "base/flags.h"
#include "clients/load/client.h"

// ---- The report
//
// The result that holdfast-load prints on standard output.

// The figures of the measured time. Rates are for each client; "slowest" is the least of any.
typedef struct {
    unsigned joined;
    double seconds;
    uint32_t tick_rate, send_rate;
    double inputs_per_s, states_per_s, bytes_per_s;
    double slowest_states_per_s;
    double slowest_states_per_tick_s; // By the server's ticks, not by the clock.
    double cpu_share;                 // Of one core, used by this program.
} report_figures;

#define ACK_MILLISECONDS (STATS_ACK_UNIT * 1000)

static double quantile(const histogram *histogram, double share, double unit) {
    return (double)histogram_quantile(histogram, share) * unit;
}

static json_t *rounded(double number) {
    return json_real(round(number * 100) / 100);
}

static json_t *whole(uint64_t number) {
    return json_integer((json_int_t)number);
}

static json_t *spread_json(const histogram *histogram, double unit) {
    return json_pack("{so so so}", "p50", rounded(quantile(histogram, 0.5, unit)), "p99",
                     rounded(quantile(histogram, 0.99, unit)), "max",
                     rounded(quantile(histogram, 1, unit)));
}

static json_t *causes_json(const load_stats *stats) {
    json_t *causes = json_object();
    for (error_cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (stats->causes[cause] > 0)
            json_object_set_new(causes, stats_cause_names[cause],
                                json_pack("{so ss}", "count", whole(stats->causes[cause]), "first",
                                          stats->first[cause]));
    }
    return causes;
}

static bool print_json(const load_options *options, const report_figures *figures,
                       const load_stats *stats) {
    const struct {
        const char *key;
        json_t *value;
    } entries[] = {
        {"clients", whole(options->clients)},
        {"joined", whole(figures->joined)},
        {"rooms", whole(options->rooms)},
        {"seconds", rounded(figures->seconds)},
        {"errors", whole(stats->errors)},
        {"error_causes", causes_json(stats)},
        {"tick_rate", whole(figures->tick_rate)},
        {"send_rate", whole(figures->send_rate)},
        {"inputs_per_client_s", rounded(figures->inputs_per_s)},
        {"states_per_client_s", rounded(figures->states_per_s)},
        {"slowest_states_per_s", rounded(figures->slowest_states_per_s)},
        {"slowest_states_per_tick_s", rounded(figures->slowest_states_per_tick_s)},
        {"bytes_per_client_s", rounded(figures->bytes_per_s)},
        {"ack_ms", spread_json(&stats->ack, ACK_MILLISECONDS)},
        {"state_gap_ticks", spread_json(&stats->gaps, 1)},
        {"grabs", whole(stats->grabs)},
        {"releases", whole(stats->releases)},
        {"drops", whole(stats->drops)},
        {"refusals", whole(stats->refusals)},
        {"respawns", whole(stats->respawns)},
        {"hinge_stops", whole(stats->hinge_stops)},
        {"slider_stops", whole(stats->slider_stops)},
        {"socketed", whole(stats->socketed)},
        {"unsocketed", whole(stats->unsocketed)},
        {"throws", whole(stats->throws)},
        {"metres_walked", rounded(stats->metres)},
        {"hands_in_contact",
         rounded(stats->hands ? (double)stats->hands_in_contact / (double)stats->hands : 0)},
        {"cpu_share", rounded(figures->cpu_share)},
    };
    json_t *root = json_object();
    bool complete = true;
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++)
        complete &= json_object_set_new(root, entries[i].key, entries[i].value) == 0;
    complete = complete && json_dumpf(root, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15)) == 0;
    json_decref(root);
    putchar('\n');
    return complete;
}

static void print_figures(const report_figures *figures, const load_stats *stats) {
    printf("Inputs    %.1f a second each\n", figures->inputs_per_s);
    printf("States    %.1f a second each (slowest client %.1f, send rate %u), %.1f kB/s each\n",
           figures->states_per_s, figures->slowest_states_per_s, figures->send_rate,
           figures->bytes_per_s / 1000);
    printf("Ack       p50 %.1f ms, p99 %.1f ms, max %.1f ms\n",
           quantile(&stats->ack, 0.5, ACK_MILLISECONDS),
           quantile(&stats->ack, 0.99, ACK_MILLISECONDS),
           quantile(&stats->ack, 1, ACK_MILLISECONDS));
    printf("Walking   %.0f m, %" PRIu64 " respawns\n", stats->metres, stats->respawns);
    printf("Grasping  %" PRIu64 " grabs, %" PRIu64 " releases (%" PRIu64 " unintended), %" PRIu64
           " refusals\n",
           stats->grabs, stats->releases, stats->drops, stats->refusals);
    printf("Joints    %" PRIu64 " hinges and %" PRIu64 " sliders moved to a stop\n",
           stats->hinge_stops, stats->slider_stops);
    printf("Objects   %" PRIu64 " put in sockets, %" PRIu64 " taken out, %" PRIu64 " thrown\n",
           stats->socketed, stats->unsocketed, stats->throws);
    printf("Own CPU   %.0f%% of a core\n", figures->cpu_share * 100);
}

static void print_text(const load_options *options, const report_figures *figures,
                       const load_stats *stats) {
    printf("Clients   %u of %u joined, in %u room%s, for %.1f s\n", figures->joined,
           options->clients, options->rooms, options->rooms == 1 ? "" : "s", figures->seconds);
    if (figures->joined > 0)
        print_figures(figures, stats);
    printf("Errors    %" PRIu64 "\n", stats->errors);
    for (error_cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (stats->causes[cause] > 0)
            printf("  %" PRIu64 " %s, first: %s\n", stats->causes[cause], stats_cause_names[cause],
                   stats->first[cause]);
    }
}

// ---- The stages

typedef enum {
    RUN_JOINING,
    RUN_WARMING,
    RUN_MEASURING,
    RUN_DRAINING,
    RUN_LEAVING,
    RUN_OVER
} run_stage;

static const int STOP_SIGNALS[] = {SIGINT, SIGTERM};
enum { STOP_SIGNAL_COUNT = sizeof STOP_SIGNALS / sizeof *STOP_SIGNALS };

typedef struct {
    client_shared shared;
    unsigned started; // How many of them have begun to connect.
    run_stage stage;
    double stage_began, cpu_began;

    report_figures figures; // Complete once the run is over.

    double progress_time;
    uint64_t progress_states;
    bool progress_showing; // On a terminal, where one line is rewritten.
    bool told[CAUSE_COUNT];

    uv_loop_t loop;
    uv_timer_t timer;
    uv_signal_t signals[STOP_SIGNAL_COUNT];
    bool ipv6, interrupted;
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

static unsigned count_in(const load_run *run, client_stage first, client_stage last) {
    unsigned count = 0;
    for (unsigned i = 0; i < run->started; i++)
        count += run->shared.clients[i].stage >= first && run->shared.clients[i].stage <= last;
    return count;
}

static void start_measuring(load_run *run, double now) {
    for (unsigned i = 0; i < run->started; i++) {
        run->shared.clients[i].traffic = (client_traffic){0};
        run->figures.joined += run->shared.clients[i].validator.has_state;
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

// Ends the run early, with the figures so far.
static void on_signal(uv_signal_t *handle, int number) {
    (void)number;
    load_run *run = handle->data;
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

// Does whatever is due. Call it every few milliseconds until the stage is RUN_OVER.
static void run_poll(load_run *run) {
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

// ---- The event loop

#define POLL_MILLISECONDS 2
#define SPARE_DESCRIPTORS 64
#define READ_BUFFER 131072

// Once for all clients, since libwebsockets would block the loop on a look-up for each. IPv4 comes
// first because that is where a server on "localhost" listens by default.
static bool resolve(load_run *run) {
    const char *host = run->shared.options->host;
    struct addrinfo *found;
    int status = getaddrinfo(host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status == 0) {
        const struct addrinfo *best = found;
        while (best->ai_family != AF_INET && best->ai_next)
            best = best->ai_next;
        run->ipv6 = best->ai_family == AF_INET6;
        status = getnameinfo(best->ai_addr, best->ai_addrlen, run->shared.address,
                             sizeof run->shared.address, NULL, 0, NI_NUMERICHOST);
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

static bool create_context(load_run *run) {
    lws_set_log_level(0, NULL);
    // libwebsockets would send even loopback traffic to this proxy, and the figures would be its.
    unsetenv("http_proxy");
    // The run's own deadline comes first, and names the cause.
    unsigned patience = (unsigned)run->shared.options->timeout + 5;
    struct lws_context_creation_info settings = {
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = client_protocols,
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN |
                   (run->ipv6 ? 0 : LWS_SERVER_OPTION_DISABLE_IPV6),
        .foreign_loops = (void *[]){&run->loop},
        .pcontext = &run->shared.context,
        .pt_serv_buf_size = READ_BUFFER,
        .timeout_secs = patience,
        .connect_timeout_secs = patience,
        .gid = -1,
        .uid = -1,
    };
    run->shared.context = lws_create_context(&settings);
    if (!run->shared.context)
        fputs("holdfast-load: cannot start libwebsockets; is its libuv plugin "
              "(libwebsockets-evlib-uv) installed?\n",
              stderr);
    return run->shared.context != NULL;
}

static void on_timer(uv_timer_t *timer) {
    load_run *run = timer->data;
    run_poll(run);
    if (run->stage != RUN_OVER)
        return;
    uv_close((uv_handle_t *)timer, NULL);
    for (int i = 0; i < STOP_SIGNAL_COUNT; i++)
        uv_close((uv_handle_t *)&run->signals[i], NULL);
    lws_context_destroy(run->shared.context);
}

static void run_loop(load_run *run) {
    run->progress_time = run->stage_began = client_clock();
    uv_timer_init(&run->loop, &run->timer);
    run->timer.data = run;
    uv_timer_start(&run->timer, on_timer, 0, POLL_MILLISECONDS);
    for (int i = 0; i < STOP_SIGNAL_COUNT; i++) {
        uv_signal_init(&run->loop, &run->signals[i]);
        run->signals[i].data = run;
        uv_signal_start(&run->signals[i], on_signal, STOP_SIGNALS[i]);
    }
    uv_run(&run->loop, UV_RUN_DEFAULT);
    // On a loop that is not its own, libwebsockets finishes only when asked a second time.
    if (run->shared.context)
        lws_context_destroy(run->shared.context);
}

// Returns the exit status.
static int report(const load_run *run) {
    if (run->interrupted)
        fputs("holdfast-load: interrupted\n", stderr);
    const load_options *options = run->shared.options;
    if (!options->json)
        print_text(options, &run->figures, run->shared.stats);
    if ((options->json && !print_json(options, &run->figures, run->shared.stats)) ||
        fflush(stdout) != 0 || ferror(stdout)) {
        perror("holdfast-load: cannot write the report");
        return EXIT_FAILURE;
    }
    return run->interrupted || run->shared.stats->errors > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run_load(load_run *run) {
    client_shared *shared = &run->shared;
    int failed = uv_loop_init(&run->loop), status = EXIT_FAILURE;
    if (failed) {
        fprintf(stderr, "holdfast-load: cannot start an event loop: %s\n", uv_strerror(failed));
        return status;
    }
    shared->decoder = plain_decoder_create();
    shared->clients = calloc(shared->options->clients, sizeof *shared->clients);
    if (!shared->decoder || !shared->clients) {
        fputs("holdfast-load: out of memory\n", stderr);
    } else if (create_context(run)) {
        run_loop(run);
        status = report(run);
    }
    uv_loop_close(&run->loop);
    for (unsigned i = 0; i < run->started; i++)
        client_free(&shared->clients[i]);
    free(shared->clients);
    buffer_free(&shared->encoded);
    plain_decoder_free(shared->decoder);
    return status;
}

int main(int argc, char **argv) {
    load_options options;
    int status;
    if (!options_parse(argc, argv, &options, &status))
        return status;
    signal(SIGPIPE, SIG_IGN);
    static load_stats stats;
    load_run run = {.shared = {.options = &options, .stats = &stats}};
    return resolve(&run) && allow_descriptors(options.clients) ? run_load(&run) : EXIT_FAILURE;
}
