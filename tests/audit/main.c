// The program behind `make audit`.
#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/flags.h"
#include "tests/audit/audit.h"
#include "tests/audit/machines/machine_audit.h"
#include "tests/audit/machines/yard.h"

enum { MOST_THREADS = 256 };

static bool read_whole(flag_setting given, uint64_t least, uint64_t most, uint64_t *number) {
    if (!given.text)
        return true;
    char *end;
    double read = strtod(given.text, &end); // So that 1e8 is a number too.
    if (!isdigit((unsigned char)*given.text) || *end || read != floor(read) ||
        read < (double)least || read > (double)most) {
        fprintf(stderr, "audit: %s must be a whole number from %g to %g, not \"%s\"\n",
                given.source, (double)least, (double)most, given.text);
        return false;
    }
    *number = (uint64_t)read;
    return true;
}

static bool read_options(int argc, char **argv, audit_plan *plan, size_t *scenes) {
    enum { MOVES, SEED, THREADS, MACHINES, COUNT };
    static const flag_row FLAGS[COUNT] = {{"--moves", .value = "N"},
                                          {"--seed", .value = "N"},
                                          {"--threads", .value = "N"},
                                          {.flag = "--machines"}};
    flag_setting given[COUNT];
    uint64_t threads = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
    *plan = (audit_plan){.moves = 1000000, .seed = 1, .alerts = stderr};
    bool valid = !flags_parse(FLAGS, COUNT, argc - 1, argv + 1, given, scenes).flag &&
                 read_whole(given[MOVES], 1, 1000000000000, &plan->moves) &&
                 read_whole(given[SEED], 0, UINT32_MAX, &plan->seed) &&
                 read_whole(given[THREADS], 1, MOST_THREADS, &threads);
    plan->threads = (unsigned)threads;
    plan->machines = valid && given[MACHINES].text;
    return valid;
}

static bool audit_file(const char *path, audit_plan plan, audit_result *total) {
    audit_scene audited;
    failure error;
    if (plan.machines && !path) {
        audited = yard_open();
    } else if (!audit_scene_load(&audited, path, &error)) {
        fprintf(stderr, "audit: %s\n", error.message);
        return false;
    }
    audit_result result =
        plan.machines ? machine_audit_run(&audited, plan, NULL) : audit_run(&audited, plan);
    audit_print(stdout, audited.loaded->description.name, &result, &audited);
    audit_result_add(total, &result);
    audit_scene_close(&audited);
    return true;
}

int main(int argc, char **argv) {
    audit_plan plan;
    size_t scenes;
    if (!read_options(argc, argv, &plan, &scenes)) {
        fputs("Usage: audit [--moves N] [--seed N] [--threads N] [--machines] [SCENE...]\n",
              stderr);
        return EXIT_USAGE;
    }
    audit_result total = {0};
    if (scenes == 0 && !audit_file(NULL, plan, &total))
        return EXIT_USAGE;
    for (size_t i = 1; i <= scenes; i++)
        if (!audit_file(argv[i], plan, &total))
            return EXIT_USAGE;
    if (scenes > 1)
        audit_print(stdout, "All scenes", &total, NULL);
    return audit_result_fault_count(&total) > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
