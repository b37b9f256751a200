// The program behind `make bench`.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/flags.h"
#include "collision/geometry/mesh_bvh.h"
#include "tests/bench/bench.h"
#include "tests/bench/timing.h"

static const struct {
    const char *name;
    bool (*measure)(const bench *, failure *);
} PARTS[] = {{"walking", bench_walking},
             {"hands", bench_hands},
             {"methods", bench_methods},
             {"growth", bench_growth},
             {"heaps", bench_heaps}};

typedef struct {
    const char *parts; // NULL for all.
    const char *json;
} choices;

static bool read_options(int argc, char **argv, bench *bench, choices *chosen) {
    enum { FLAG_PARTS, FLAG_ONLY, FLAG_REPEATS, FLAG_PEERS, FLAG_JSON, COUNT };
    static const flag_row FLAGS[COUNT] = {{"--parts", .value = "LIST"},
                                          {"--only", .value = "NAME"},
                                          {"--repeats", .value = "N"},
                                          {"--peers", .value = "LIST"},
                                          {"--json", .value = "FILE"}};
    flag_setting given[COUNT];
    size_t operands;
    if (flags_parse(FLAGS, COUNT, argc - 1, argv + 1, given, &operands).flag)
        return false;
    *chosen = (choices){given[FLAG_PARTS].text, given[FLAG_JSON].text};
    bench->only = given[FLAG_ONLY].text ? given[FLAG_ONLY].text : "";
    if (given[FLAG_REPEATS].text)
        bench->repeats = atoi(given[FLAG_REPEATS].text);
    for (int i = 0; i < PEERS && given[FLAG_PEERS].text; i++)
        if (bench->peers[i] && !strcasestr(given[FLAG_PEERS].text, bench->peers[i]->name))
            bench->peers[i] = NULL;
    bench->data = argv[1];
    return operands == 1 && bench->repeats > 0 && bench->repeats <= TIMING_MAX_REPEATS;
}

static bool measure(const bench *bench, choices chosen, failure *error) {
    for (size_t i = 0; i < sizeof PARTS / sizeof *PARTS; i++)
        if ((!chosen.parts || strstr(chosen.parts, PARTS[i].name)) &&
            !PARTS[i].measure(bench, error))
            return false;
    if (json_object_size(bench->tables) == 0)
        return failure_set(error, "\"%s\" names no part", chosen.parts);
    return !chosen.json ||
           json_dump_file(bench->tables, chosen.json, JSON_INDENT(1) | JSON_REAL_PRECISION(5)) ==
               0 ||
           failure_set(error, "%s: cannot be written", chosen.json);
}

int main(int argc, char **argv) {
    bench bench = {.repeats = 5, .peers = {[JOLT] = &peer_jolt, [BULLET] = &peer_bullet}};
    choices chosen = {0};
    if (!read_options(argc, argv, &bench, &chosen)) {
        fputs("Usage: bench [--parts walking,hands,methods,growth,heaps] [--only NAME]\n"
              "             [--repeats N] [--peers jolt,bullet] [--json FILE] DATA\n",
              stderr);
        return EXIT_USAGE;
    }
    printf("Microseconds of CPU time, as medians of %d turns, with the %s kernel.\n", bench.repeats,
           kernel_best()->name);
    bench.tables = json_object();
    failure error;
    bool measured = measure(&bench, chosen, &error);
    if (!measured)
        fprintf(stderr, "bench: %s\n", error.message);
    json_decref(bench.tables);
    return measured ? EXIT_SUCCESS : EXIT_FAILURE;
}
