// holdfast-load: simulated users for a Holdfast server. See docs/load-testing.md.
//
// This file is the event loop that drives a run.
#include <netdb.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <uv.h>

#include "clients/load/run.h"

#define POLL_MILLISECONDS 2
#define SPARE_DESCRIPTORS 64
#define READ_BUFFER 131072

static const int STOP_SIGNALS[] = {SIGINT, SIGTERM};
enum { STOP_SIGNAL_COUNT = sizeof STOP_SIGNALS / sizeof *STOP_SIGNALS };

typedef struct {
    load_run run;
    uv_loop_t loop;
    uv_timer_t timer;
    uv_signal_t signals[STOP_SIGNAL_COUNT];
    bool ipv6;
} load_program;

// Once for all clients, since libwebsockets would block the loop on a look-up for each. IPv4 comes
// first because that is where a server on "localhost" listens by default.
static bool resolve(load_program *program) {
    const char *host = program->run.shared.options->host;
    struct addrinfo *found;
    int status = getaddrinfo(host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status == 0) {
        const struct addrinfo *best = found;
        while (best->ai_family != AF_INET && best->ai_next)
            best = best->ai_next;
        program->ipv6 = best->ai_family == AF_INET6;
        status = getnameinfo(best->ai_addr, best->ai_addrlen, program->run.shared.address,
                             sizeof program->run.shared.address, NULL, 0, NI_NUMERICHOST);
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

static bool create_context(load_program *program) {
    lws_set_log_level(0, NULL);
    // libwebsockets would send even loopback traffic to this proxy, and the figures would be its.
    unsetenv("http_proxy");
    // The run's own deadline comes first, and names the cause.
    unsigned patience = (unsigned)program->run.shared.options->timeout + 5;
    struct lws_context_creation_info settings = {
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = client_protocols,
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN |
                   (program->ipv6 ? 0 : LWS_SERVER_OPTION_DISABLE_IPV6),
        .foreign_loops = (void *[]){&program->loop},
        .pcontext = &program->run.shared.context,
        .pt_serv_buf_size = READ_BUFFER,
        .timeout_secs = patience,
        .connect_timeout_secs = patience,
        .gid = -1,
        .uid = -1,
    };
    program->run.shared.context = lws_create_context(&settings);
    if (!program->run.shared.context)
        fputs("holdfast-load: cannot start libwebsockets; is its libuv plugin "
              "(libwebsockets-evlib-uv) installed?\n",
              stderr);
    return program->run.shared.context != NULL;
}

static void on_timer(uv_timer_t *timer) {
    load_program *program = timer->data;
    run_poll(&program->run);
    if (program->run.stage != RUN_OVER)
        return;
    uv_close((uv_handle_t *)timer, NULL);
    for (int i = 0; i < STOP_SIGNAL_COUNT; i++)
        uv_close((uv_handle_t *)&program->signals[i], NULL);
    lws_context_destroy(program->run.shared.context);
}

static void on_signal(uv_signal_t *handle, int number) {
    (void)number;
    run_interrupt(handle->data);
}

static void run_loop(load_program *program) {
    run_begin(&program->run);
    uv_timer_init(&program->loop, &program->timer);
    program->timer.data = program;
    uv_timer_start(&program->timer, on_timer, 0, POLL_MILLISECONDS);
    for (int i = 0; i < STOP_SIGNAL_COUNT; i++) {
        uv_signal_init(&program->loop, &program->signals[i]);
        program->signals[i].data = &program->run;
        uv_signal_start(&program->signals[i], on_signal, STOP_SIGNALS[i]);
    }
    uv_run(&program->loop, UV_RUN_DEFAULT);
    // On a loop that is not its own, libwebsockets finishes only when asked a second time.
    if (program->run.shared.context)
        lws_context_destroy(program->run.shared.context);
}

// Returns the exit status.
static int report(const load_run *run) {
    if (run->interrupted)
        fputs("holdfast-load: interrupted\n", stderr);
    if (!report_print(run->shared.options, &run->figures, run->shared.stats)) {
        perror("holdfast-load: cannot write the report");
        return EXIT_FAILURE;
    }
    return run->interrupted || run->shared.stats->errors > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run_load(load_program *program) {
    client_shared *shared = &program->run.shared;
    int failed = uv_loop_init(&program->loop), status = EXIT_FAILURE;
    if (failed) {
        fprintf(stderr, "holdfast-load: cannot start an event loop: %s\n", uv_strerror(failed));
        return status;
    }
    shared->decoder = plain_decoder_create();
    shared->clients = calloc(shared->options->clients, sizeof *shared->clients);
    if (!shared->decoder || !shared->clients) {
        fputs("holdfast-load: out of memory\n", stderr);
    } else if (create_context(program)) {
        run_loop(program);
        status = report(&program->run);
    }
    uv_loop_close(&program->loop);
    for (unsigned i = 0; i < program->run.started; i++)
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
    load_program program = {.run.shared = {.options = &options, .stats = &stats}};
    return resolve(&program) && allow_descriptors(options.clients) ? run_load(&program)
                                                                   : EXIT_FAILURE;
}
