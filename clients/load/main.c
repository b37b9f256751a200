// holdfast-load: simulated users for a Holdfast server. See docs/load-testing.md.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/flags.h"
#include "clients/load/run.h"

int main(int argc, char **argv) {
    options chosen;
    options_outcome parsed = options_parse(argc, argv, &chosen);
    if (parsed != OPTIONS_RUN)
        return parsed == OPTIONS_BAD ? EXIT_USAGE : EXIT_SUCCESS;
    signal(SIGPIPE, SIG_IGN);

    static tally counts;
    report_figures figures;
    swarm_outcome outcome = swarm_run(&chosen, &counts, &figures);
    if (outcome == SWARM_NOT_STARTED)
        return EXIT_FAILURE;
    if (outcome == SWARM_INTERRUPTED)
        fputs("holdfast-load: interrupted\n", stderr);
    if (!report_result(&chosen, &figures, &counts)) {
        perror("holdfast-load: cannot write the report");
        return EXIT_FAILURE;
    }
    return outcome == SWARM_FINISHED && counts.errors == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
