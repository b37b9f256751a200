// The program behind `make audit`.
#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/audit/audit.h"

enum { EXIT_USAGE = 2, MOST_THREADS = 256 };

static bool read_whole(const char *flag, uint64_t least, uint64_t most, uint64_t *number) {
    char *end;
    double read = strtod(optarg, &end); // So that 1e8 is a number too.
    if (!isdigit((unsigned char)*optarg) || *end || read != floor(read) || read < (double)least ||
        read > (double)most) {
        fprintf(stderr, "audit: --%s must be a whole number from %g to %g, not \"%s\"\n", flag,
                (double)least, (double)most, optarg);
        return false;
    }
    *number = (uint64_t)read;
    return true;
}

static bool read_options(int argc, char **argv, audit_plan *plan) {
    static const struct option OPTIONS[] = {{"moves", required_argument, NULL, 'm'},
                                            {"seed", required_argument, NULL, 's'},
                                            {"threads", required_argument, NULL, 't'},
                                            {0}};
    uint64_t threads = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
    *plan = (audit_plan){.moves = 1000000, .seed = 1};
    bool valid = true;
    for (int option; valid && (option = getopt_long(argc, argv, "", OPTIONS, NULL)) != -1;)
        valid = (option == 'm' && read_whole("moves", 1, 1000000000000, &plan->moves)) ||
                (option == 's' && read_whole("seed", 0, UINT32_MAX, &plan->seed)) ||
                (option == 't' && read_whole("threads", 1, MOST_THREADS, &threads));
    plan->threads = (unsigned)threads;
    return valid;
}

static bool audit_file(const char *path, audit_plan plan, tally *total) {
    site place;
    failure error;
    if (!site_load(&place, path, &error)) {
        fprintf(stderr, "audit: %s\n", error.message);
        return false;
    }
    tally found = audit_run(&place, plan);
    audit_print(stdout, place.loaded->description.name, &found, &place);
    tally_add(total, &found);
    site_close(&place);
    return true;
}

int main(int argc, char **argv) {
    audit_plan plan;
    if (!read_options(argc, argv, &plan)) {
        fputs("Usage: audit [--moves N] [--seed N] [--threads N] [SCENE...]\n", stderr);
        return EXIT_USAGE;
    }
    tally total = {0};
    if (optind == argc && !audit_file(NULL, plan, &total))
        return EXIT_USAGE;
    for (int i = optind; i < argc; i++)
        if (!audit_file(argv[i], plan, &total))
            return EXIT_USAGE;
    if (argc - optind > 1)
        audit_print(stdout, "All scenes", &total, NULL);
    return tally_fault_count(&total) > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
