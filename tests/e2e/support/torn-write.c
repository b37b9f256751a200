// A library to preload, which kills its process halfway through a write. A signal from outside
// nearly always comes too late for that.
//
// Once the link CUT_LINK exists, writes to the file that it names are counted, and the one with
// the number CUT_AT is cut.
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_cut(int descriptor) {
    static long count;
    const char *link = getenv("CUT_LINK");
    const char *number = getenv("CUT_AT");
    struct stat named;
    struct stat written;
    return link && number && stat(link, &named) == 0 && fstat(descriptor, &written) == 0 &&
           named.st_ino == written.st_ino && ++count == strtol(number, NULL, 10);
}

ssize_t pwrite64(int descriptor, const void *bytes, size_t size, off64_t offset) {
    bool cut = is_cut(descriptor);
    ssize_t done = syscall(SYS_pwrite64, descriptor, bytes, cut ? size / 2 : size, offset);
    if (cut)
        kill(getpid(), SIGKILL);
    return done;
}
