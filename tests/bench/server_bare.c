// The floor under the server's cost: an epoll loop that only moves the bytes, with no WebSocket, no
// codec and no collision. A child process plays the users, on loopback and another core.
//
// Usage: server-bare USERS SECONDS INPUT_BYTES STATE_BYTES SERVER_CORE USERS_CORE
// Prints the server's CPU seconds for each user-second.
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "server/runtime/clock.h"

enum { MOST_USERS = 1000, MOST_BYTES = 65536, INPUT_RATE = 60, SEND_RATE = 30 };
#define WARM_UP_SECONDS 1.0
#define POLL_MILLISECONDS 2 // As in holdfast-load, since it decides how inputs bunch up.

typedef struct {
    int users, seconds, input_bytes, state_bytes, cores[2];
    int sockets[MOST_USERS];
    int events;
} trial;

static char bytes[MOST_BYTES];

static int checked(long result, const char *what) {
    if (result < 0) {
        perror(what);
        exit(EXIT_FAILURE);
    }
    return (int)result;
}

static void begin(trial *run, int core) {
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(core, &only);
    checked(sched_setaffinity(0, sizeof only, &only), "affinity");
    run->events = checked(epoll_create1(0), "epoll");
}

static void add_socket(trial *run, int index, int descriptor) {
    run->sockets[index] = descriptor;
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    struct epoll_event wanted = {EPOLLIN, {.fd = descriptor}};
    checked(epoll_ctl(run->events, EPOLL_CTL_ADD, descriptor, &wanted), "epoll_ctl");
}

// Returns false once the other end has gone.
static bool read_ready(const trial *run, int milliseconds) {
    struct epoll_event ready[MOST_USERS];
    int count = epoll_wait(run->events, ready, MOST_USERS, milliseconds);
    for (int i = 0; i < count; i++)
        if (recv(ready[i].data.fd, bytes, sizeof bytes, MSG_DONTWAIT) <= 0)
            return false;
    return true;
}

static void play_users(trial *run, const struct sockaddr_in *address) {
    begin(run, run->cores[1]);
    for (int i = 0; i < run->users; i++) {
        int descriptor = checked(socket(AF_INET, SOCK_STREAM, 0), "socket");
        checked(connect(descriptor, (const struct sockaddr *)address, sizeof *address), "connect");
        add_socket(run, i, descriptor);
    }
    double start = clock_now();
    for (long sent = 0; read_ready(run, 0); usleep(POLL_MILLISECONDS * 1000))
        for (; sent < (long)((clock_now() - start) * INPUT_RATE * run->users); sent++)
            send(run->sockets[sent % run->users], bytes, (size_t)run->input_bytes, MSG_NOSIGNAL);
}

static double serve_for(const trial *run, double seconds) {
    struct timespec before, after;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &before);
    double start = clock_now();
    for (int sends = 1; sends <= (int)(seconds * SEND_RATE); sends++) {
        for (double wait; (wait = start + (double)sends / SEND_RATE - clock_now()) > 0;)
            checked(read_ready(run, (int)(wait * 1000) + 1) - 1, "a user left");
        for (int i = 0; i < run->users; i++)
            checked(send(run->sockets[i], bytes, (size_t)run->state_bytes, MSG_NOSIGNAL), "send");
    }
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &after);
    return (double)(after.tv_sec - before.tv_sec) + (double)(after.tv_nsec - before.tv_nsec) * 1e-9;
}

int main(int argc, char **argv) {
    static trial run;
    int *const values[] = {&run.users,       &run.seconds,  &run.input_bytes,
                           &run.state_bytes, &run.cores[0], &run.cores[1]};
    for (int i = 0; i < 6 && argc == 7; i++)
        *values[i] = (int)strtol(argv[i + 1], NULL, 10);
    if (run.users < 1 || run.users > MOST_USERS || run.seconds < 1 ||
        (unsigned)run.input_bytes > MOST_BYTES || (unsigned)run.state_bytes > MOST_BYTES) {
        fputs("Usage: server-bare USERS SECONDS INPUT_BYTES STATE_BYTES SERVER_CORE USERS_CORE\n",
              stderr);
        return 2;
    }
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int listener = checked(socket(AF_INET, SOCK_STREAM, 0), "socket");
    checked(bind(listener, (struct sockaddr *)&address, sizeof address), "bind");
    checked(listen(listener, MOST_USERS), "listen");
    checked(getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}),
            "getsockname");
    pid_t child = checked(fork(), "fork");
    if (child == 0) {
        play_users(&run, &address);
        return EXIT_SUCCESS;
    }
    begin(&run, run.cores[0]);
    for (int i = 0; i < run.users; i++)
        add_socket(&run, i, checked(accept(listener, NULL, NULL), "accept"));
    serve_for(&run, WARM_UP_SECONDS);
    printf("%.9f\n", serve_for(&run, run.seconds) / run.seconds / run.users);
    for (int i = 0; i < run.users; i++)
        close(run.sockets[i]);
    return waitpid(child, NULL, 0) == child ? EXIT_SUCCESS : EXIT_FAILURE;
}
