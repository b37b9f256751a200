// A library to preload, which kills its process halfway through a write. A signal from outside
// nearly always comes too late for that.
//
// Once the link TEAR_LINK exists, writes to the file that it names are counted, and the one with
// the number TEAR_AT is torn.
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_torn(int descriptor) {
    static long count;
    const char *link = getenv("TEAR_LINK");
    const char *number = getenv("TEAR_AT");
    struct stat named;
    struct stat written;
    return link && number && stat(link, &named) == 0 && fstat(descriptor, &written) == 0 &&
           named.st_ino == written.st_ino && ++count == strtol(number, NULL, 10);
}

ssize_t pwrite64(int descriptor, const void *bytes, size_t size, off64_t offset) {
    bool torn = is_torn(descriptor);
    ssize_t done = syscall(SYS_pwrite64, descriptor, bytes, torn ? size / 2 : size, offset);
    if (torn)
        kill(getpid(), SIGKILL);
    return done;
}
