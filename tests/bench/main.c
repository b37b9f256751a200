// The program behind `make bench`.
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "collision/geometry/kernel.h"
#include "tests/bench/bench.h"
#include "tests/bench/race.h"

enum { EXIT_USAGE = 2 };

static const struct {
    const char *name;
    bool (*measure)(const bench *, failure *);
} PARTS[] = {{"walking", bench_walking},
             {"hands", bench_hands},
             {"methods", bench_methods},
             {"growth", bench_growth}};

typedef struct {
    const char *parts; // NULL for all.
    const char *json;
} choices;

static bool read_options(int argc, char **argv, bench *run, choices *chosen) {
    static const struct option OPTIONS[] = {
        {"parts", required_argument, NULL, 'p'},   {"only", required_argument, NULL, 'o'},
        {"repeats", required_argument, NULL, 'r'}, {"peers", required_argument, NULL, 'e'},
        {"json", required_argument, NULL, 'j'},    {0}};
    for (int option; (option = getopt_long(argc, argv, "", OPTIONS, NULL)) != -1;) {
        if (option == 'p') {
            chosen->parts = optarg;
        } else if (option == 'o') {
            run->only = optarg;
        } else if (option == 'r') {
            run->repeats = atoi(optarg);
        } else if (option == 'e') {
            for (int i = 0; i < PEERS; i++)
                if (run->peers[i] && !strcasestr(optarg, run->peers[i]->name))
                    run->peers[i] = NULL;
        } else if (option == 'j') {
            chosen->json = optarg;
        } else {
            return false;
        }
    }
    run->data = argv[optind];
    return optind == argc - 1 && run->repeats > 0 && run->repeats <= RACE_MAX_REPEATS;
}

static bool measure(const bench *run, choices chosen, failure *error) {
    for (size_t i = 0; i < sizeof PARTS / sizeof *PARTS; i++)
        if ((!chosen.parts || strstr(chosen.parts, PARTS[i].name)) && !PARTS[i].measure(run, error))
            return false;
    if (json_object_size(run->tables) == 0)
        return failure_set(error, "\"%s\" names no part", chosen.parts);
    return !chosen.json ||
           json_dump_file(run->tables, chosen.json, JSON_INDENT(1) | JSON_REAL_PRECISION(5)) == 0 ||
           failure_set(error, "%s: cannot be written", chosen.json);
}

int main(int argc, char **argv) {
    bench run = {.only = "", .repeats = 5, .peers = {[JOLT] = &peer_jolt, [BULLET] = &peer_bullet}};
    choices chosen = {0};
    if (!read_options(argc, argv, &run, &chosen)) {
        fputs("Usage: bench [--parts walking,hands,methods,growth] [--only NAME] [--repeats N]\n"
              "             [--peers jolt,bullet] [--json FILE] DATA\n",
              stderr);
        return EXIT_USAGE;
    }
    printf("Microseconds of CPU time, as medians of %d turns, with the %s kernel.\n", run.repeats,
           kernel_best()->name);
    run.tables = json_object();
    failure error;
    bool measured = measure(&run, chosen, &error);
    if (!measured)
        fprintf(stderr, "bench: %s\n", error.message);
    json_decref(run.tables);
    return measured ? EXIT_SUCCESS : EXIT_FAILURE;
}
