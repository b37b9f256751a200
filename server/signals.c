#include "server/signals.h"

#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

bool signals_open(signals *watch) {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGTERM);
    sigaddset(&wanted, SIGINT);
    sigaddset(&wanted, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &wanted, NULL);
    *watch = (signals){signalfd(-1, &wanted, SFD_CLOEXEC | SFD_NONBLOCK), isatty(STDERR_FILENO)};
    return watch->descriptor >= 0;
}

void signals_close(signals *watch) {
    close(watch->descriptor);
}

signal_wish signals_take(signals *watch) {
    struct signalfd_siginfo caught;
    if (read(watch->descriptor, &caught, sizeof caught) != sizeof caught)
        return SIGNAL_NONE;
    if (caught.ssi_signo == SIGHUP)
        return watch->had_terminal && !isatty(STDERR_FILENO) ? SIGNAL_STOP : SIGNAL_RELOAD;
    return caught.ssi_signo == SIGTERM ? SIGNAL_DRAIN : SIGNAL_STOP;
}
