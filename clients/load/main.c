// holdfast-load: simulated users for a Holdfast server. See docs/load-testing.md.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/flags.h"
#include "clients/load/run.h"

int main(int argc, char **argv) {
    load_options options;
    options_outcome parsed = options_parse(argc, argv, &options);
    if (parsed != OPTIONS_RUN)
        return parsed == OPTIONS_BAD ? EXIT_USAGE : EXIT_SUCCESS;
    signal(SIGPIPE, SIG_IGN);

    static load_stats stats;
    report_figures figures;
    run_outcome outcome = run_load(&options, &stats, &figures);
    if (outcome == RUN_NOT_STARTED)
        return EXIT_FAILURE;
    if (outcome == RUN_INTERRUPTED)
        fputs("holdfast-load: interrupted\n", stderr);
    if (!report_result(&options, &figures, &stats)) {
        perror("holdfast-load: cannot write the report");
        return EXIT_FAILURE;
    }
    return outcome == RUN_FINISHED && stats.errors == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
