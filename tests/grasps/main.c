// The program behind `make grasp-suite`.
#include <stdlib.h>

#include "tests/grasps/grasps.h"
#include "tests/grasps/lifts.h"

enum { EXIT_USAGE = 2, MOST_ROUNDS = 10000 };

static bool read_count(const char *text, unsigned long most, unsigned *count) {
    char *end;
    unsigned long read = strtoul(text, &end, 10);
    *count = (unsigned)read;
    return end != text && !*end && read >= 1 && read <= most;
}

int main(int argc, char **argv) {
    unsigned rounds;
    unsigned seed;
    if (argc != 4 || !read_count(argv[2], MOST_ROUNDS, &rounds) ||
        !read_count(argv[3], UINT32_MAX, &seed)) {
        fputs("Usage: grasp-suite FOLDER ROUNDS SEED, with whole numbers from 1\n", stderr);
        return EXIT_USAGE;
    }
    static scores found;
    lifts_score lifted[LIFTS_STYLES];
    failure error;
    if (!lifts_run(argv[1], rounds, seed, lifted, &error) ||
        !grasps_run(argv[1], rounds, seed, &found, &error)) {
        fprintf(stderr, "grasp-suite: %s\n", error.message);
        return EXIT_USAGE;
    }
    grasps_print(stdout, &found);
    putchar('\n');
    lifts_print(stdout, lifted);
    const char *misses[] = {grasps_miss(&found.total), lifts_miss(lifted)};
    for (size_t i = 0; i < sizeof misses / sizeof *misses; i++)
        if (misses[i])
            fprintf(stderr, "grasp-suite: %s\n", misses[i]);
    return misses[0] || misses[1] ? EXIT_FAILURE : EXIT_SUCCESS;
}
