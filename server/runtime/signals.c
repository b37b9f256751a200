#include "server/runtime/signals.h"

#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

static const int STOPPING[] = {SIGTERM, SIGINT, SIGQUIT, SIGXCPU};

static bool had_terminal;

static void exit_at_once(int number) {
    (void)number;
    _exit(EXIT_SUCCESS);
}

void signals_prepare(void) {
    sigset_t reload;
    sigemptyset(&reload);
    sigaddset(&reload, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &reload, NULL);
    // A container's first process is sent no signal that it leaves at the default.
    for (size_t i = 0; i < sizeof STOPPING / sizeof *STOPPING; i++)
        signal(STOPPING[i], exit_at_once);
    // A write that fails says so itself, and the rest mean nothing here.
    static const int IGNORED[] = {SIGPIPE,   SIGXFSZ, SIGUSR1, SIGUSR2,  SIGALRM,
                                  SIGVTALRM, SIGIO,   SIGPWR,  SIGSTKFLT};
    for (size_t i = 0; i < sizeof IGNORED / sizeof *IGNORED; i++)
        signal(IGNORED[i], SIG_IGN);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        signal(number, SIG_IGN);
    struct sigaction profiler; // One that was preloaded has its handler in place by now.
    if (sigaction(SIGPROF, NULL, &profiler) == 0 && profiler.sa_handler == SIG_DFL)
        signal(SIGPROF, SIG_IGN);
    had_terminal = isatty(STDERR_FILENO);
}

int signals_open(void) {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGHUP);
    for (size_t i = 0; i < sizeof STOPPING / sizeof *STOPPING; i++)
        sigaddset(&wanted, STOPPING[i]);
    pthread_sigmask(SIG_BLOCK, &wanted, NULL);
    return signalfd(-1, &wanted, SFD_CLOEXEC | SFD_NONBLOCK);
}

signal_wish signals_take(int descriptor) {
    struct signalfd_siginfo caught;
    if (read(descriptor, &caught, sizeof caught) != sizeof caught)
        return SIGNAL_NONE;
    if (caught.ssi_signo == SIGHUP)
        return had_terminal && !isatty(STDERR_FILENO) ? SIGNAL_STOP : SIGNAL_RELOAD;
    return caught.ssi_signo == SIGTERM ? SIGNAL_DRAIN : SIGNAL_STOP;
}

bool signals_want_stop(void) {
    sigset_t waiting;
    bool wanted = false;
    sigpending(&waiting);
    for (size_t i = 0; i < sizeof STOPPING / sizeof *STOPPING; i++)
        wanted |= sigismember(&waiting, STOPPING[i]) == 1;
    return wanted;
}
