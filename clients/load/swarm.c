#include "clients/load/swarm.h"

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
    uv_loop_t loop;
    uv_timer_t timer;
    uv_signal_t signals[STOP_SIGNAL_COUNT];
    client_commons commons;
    load_run run;
    bool ipv6, interrupted;
} swarm;

// Once for all clients, since libwebsockets would block the loop on a look-up for each. IPv4 comes
// first because that is where a server on "localhost" listens by default.
static bool resolve(swarm *all) {
    const char *host = all->commons.chosen->host;
    struct addrinfo *found;
    int status = getaddrinfo(host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status == 0) {
        const struct addrinfo *best = found;
        while (best->ai_family != AF_INET && best->ai_next)
            best = best->ai_next;
        all->ipv6 = best->ai_family == AF_INET6;
        status = getnameinfo(best->ai_addr, best->ai_addrlen, all->commons.address,
                             sizeof all->commons.address, NULL, 0, NI_NUMERICHOST);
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

static bool create_context(swarm *all) {
    lws_set_log_level(0, NULL);
    // libwebsockets would send even loopback traffic to this proxy, and the figures would be its.
    unsetenv("http_proxy");
    // The run's own deadline comes first, and names the cause.
    unsigned patience = (unsigned)all->commons.chosen->timeout + 5;
    struct lws_context_creation_info settings = {
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = client_protocols,
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN |
                   (all->ipv6 ? 0 : LWS_SERVER_OPTION_DISABLE_IPV6),
        .foreign_loops = (void *[]){&all->loop},
        .pcontext = &all->commons.context,
        .pt_serv_buf_size = READ_BUFFER,
        .timeout_secs = patience,
        .connect_timeout_secs = patience,
        .gid = -1,
        .uid = -1,
    };
    all->commons.context = lws_create_context(&settings);
    if (!all->commons.context)
        fputs("holdfast-load: cannot start libwebsockets; is its libuv plugin "
              "(libwebsockets-evlib-uv) installed?\n",
              stderr);
    return all->commons.context != NULL;
}

static void on_signal(uv_signal_t *handle, int number) {
    (void)number;
    swarm *all = handle->data;
    all->interrupted |= all->run.stage < RUN_LEAVING;
    run_interrupt(&all->run);
}

static void on_timer(uv_timer_t *timer) {
    swarm *all = timer->data;
    run_poll(&all->run);
    if (all->run.stage != RUN_OVER)
        return;
    uv_close((uv_handle_t *)timer, NULL);
    for (int i = 0; i < STOP_SIGNAL_COUNT; i++)
        uv_close((uv_handle_t *)&all->signals[i], NULL);
    lws_context_destroy(all->commons.context);
}

static void run_loop(swarm *all) {
    uv_timer_init(&all->loop, &all->timer);
    all->timer.data = all;
    uv_timer_start(&all->timer, on_timer, 0, POLL_MILLISECONDS);
    for (int i = 0; i < STOP_SIGNAL_COUNT; i++) {
        uv_signal_init(&all->loop, &all->signals[i]);
        all->signals[i].data = all;
        uv_signal_start(&all->signals[i], on_signal, STOP_SIGNALS[i]);
    }
    uv_run(&all->loop, UV_RUN_DEFAULT);
    // On a loop that is not its own, libwebsockets finishes only when asked a second time.
    if (all->commons.context)
        lws_context_destroy(all->commons.context);
}

swarm_outcome swarm_run(const options *chosen, tally *counts, report_figures *figures) {
    swarm all = {.commons = {.chosen = chosen, .counts = counts}};
    if (!resolve(&all) || !allow_descriptors(chosen->clients))
        return SWARM_NOT_STARTED;
    int status = uv_loop_init(&all.loop);
    if (status != 0) {
        fprintf(stderr, "holdfast-load: cannot start an event loop: %s\n", uv_strerror(status));
        return SWARM_NOT_STARTED;
    }
    swarm_outcome outcome = SWARM_NOT_STARTED;
    all.commons.decoder = plain_decoder_create();
    if (!all.commons.decoder || !run_start(&all.run, &all.commons)) {
        fputs("holdfast-load: out of memory\n", stderr);
    } else if (create_context(&all)) {
        run_loop(&all);
        *figures = all.run.figures;
        outcome = all.interrupted ? SWARM_INTERRUPTED : SWARM_FINISHED;
    }
    uv_loop_close(&all.loop);
    run_free(&all.run);
    buffer_free(&all.commons.encoded);
    plain_decoder_free(all.commons.decoder);
    return outcome;
}
