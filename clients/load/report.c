#include "clients/load/report.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>

#define ACK_MILLISECONDS (TALLY_ACK_UNIT * 1000)

void report_end_progress(report_console *console) {
    if (console->line_open)
        fputs("\r\033[K", stderr);
    console->line_open = false;
}

void report_progress(report_console *console, const report_moment *moment, const tally *counts) {
    report_end_progress(console);
    fprintf(stderr, "%s %.0f/%g s: %u/%u users, %.1f states/s, ", moment->doing, moment->elapsed,
            moment->total, moment->connected, moment->clients, moment->states_per_s);
    fprintf(stderr, "%" PRIu64 " grabs, %" PRIu64 " put down, ", counts->grabs,
            counts->releases - counts->drops);
    fprintf(stderr, "%" PRIu64 " stops, %" PRIu64 " socketed, %" PRIu64 " thrown, ",
            counts->hinge_stops + counts->slider_stops, counts->socketed, counts->throws);
    fprintf(stderr, "%" PRIu64 " errors%s", counts->errors, console->terminal ? "" : "\n");
    console->line_open = console->terminal;
}

void report_new_errors(report_console *console, const tally *counts) {
    for (tally_cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (counts->causes[cause] == 0 || console->told[cause])
            continue;
        console->told[cause] = true;
        report_end_progress(console);
        fprintf(stderr, "holdfast-load: %s: %s\n", tally_cause_name(cause), counts->first[cause]);
    }
}

static double quantile(const histogram *spread, double share, double unit) {
    return (double)histogram_quantile(spread, share) * unit;
}

static json_t *rounded(double number) {
    return json_real(round(number * 100) / 100);
}

static json_t *whole(uint64_t number) {
    return json_integer((json_int_t)number);
}

static json_t *spread_json(const histogram *spread, double unit) {
    return json_pack("{so so so}", "p50", rounded(quantile(spread, 0.5, unit)), "p99",
                     rounded(quantile(spread, 0.99, unit)), "max",
                     rounded(quantile(spread, 1, unit)));
}

static json_t *causes_json(const tally *counts) {
    json_t *causes = json_object();
    for (tally_cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (counts->causes[cause] > 0)
            json_object_set_new(causes, tally_cause_name(cause),
                                json_pack("{so ss}", "count", whole(counts->causes[cause]), "first",
                                          counts->first[cause]));
    }
    return causes;
}

static bool print_json(const options *chosen, const report_figures *figures, const tally *counts) {
    const struct {
        const char *key;
        json_t *value;
    } entries[] = {
        {"clients", whole(chosen->clients)},
        {"joined", whole(figures->joined)},
        {"rooms", whole(chosen->rooms)},
        {"seconds", rounded(figures->seconds)},
        {"errors", whole(counts->errors)},
        {"error_causes", causes_json(counts)},
        {"tick_rate", whole(figures->tick_rate)},
        {"send_rate", whole(figures->send_rate)},
        {"inputs_per_client_s", rounded(figures->inputs_per_s)},
        {"states_per_client_s", rounded(figures->states_per_s)},
        {"slowest_states_per_s", rounded(figures->slowest_states_per_s)},
        {"slowest_states_per_tick_s", rounded(figures->slowest_states_per_tick_s)},
        {"bytes_per_client_s", rounded(figures->bytes_per_s)},
        {"ack_ms", spread_json(&counts->ack, ACK_MILLISECONDS)},
        {"state_gap_ticks", spread_json(&counts->gaps, 1)},
        {"grabs", whole(counts->grabs)},
        {"releases", whole(counts->releases)},
        {"drops", whole(counts->drops)},
        {"refusals", whole(counts->refusals)},
        {"respawns", whole(counts->respawns)},
        {"hinge_stops", whole(counts->hinge_stops)},
        {"slider_stops", whole(counts->slider_stops)},
        {"socketed", whole(counts->socketed)},
        {"unsocketed", whole(counts->unsocketed)},
        {"throws", whole(counts->throws)},
        {"metres_walked", rounded(counts->metres)},
        {"hands_in_contact",
         rounded(counts->hands ? (double)counts->hands_in_contact / (double)counts->hands : 0)},
        {"cpu_share", rounded(figures->cpu_share)},
    };
    json_t *root = json_object();
    bool complete = true;
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++)
        complete &= json_object_set_new(root, entries[i].key, entries[i].value) == 0;
    complete = complete && json_dumpf(root, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15)) == 0;
    json_decref(root);
    putchar('\n');
    return complete;
}

static void print_figures(const report_figures *figures, const tally *counts) {
    printf("Inputs    %.1f a second each\n", figures->inputs_per_s);
    printf("States    %.1f a second each (slowest client %.1f, send rate %u), %.1f kB/s each\n",
           figures->states_per_s, figures->slowest_states_per_s, figures->send_rate,
           figures->bytes_per_s / 1000);
    printf("Ack       p50 %.1f ms, p99 %.1f ms, max %.1f ms\n",
           quantile(&counts->ack, 0.5, ACK_MILLISECONDS),
           quantile(&counts->ack, 0.99, ACK_MILLISECONDS),
           quantile(&counts->ack, 1, ACK_MILLISECONDS));
    printf("Walking   %.0f m, %" PRIu64 " respawns\n", counts->metres, counts->respawns);
    printf("Grasping  %" PRIu64 " grabs, %" PRIu64 " releases (%" PRIu64 " unintended), %" PRIu64
           " refusals\n",
           counts->grabs, counts->releases, counts->drops, counts->refusals);
    printf("Joints    %" PRIu64 " hinges and %" PRIu64 " sliders moved to a stop\n",
           counts->hinge_stops, counts->slider_stops);
    printf("Objects   %" PRIu64 " put in sockets, %" PRIu64 " taken out, %" PRIu64 " thrown\n",
           counts->socketed, counts->unsocketed, counts->throws);
    printf("Own CPU   %.0f%% of a core\n", figures->cpu_share * 100);
}

static void print_text(const options *chosen, const report_figures *figures, const tally *counts) {
    printf("Clients   %u of %u joined, in %u room%s, for %.1f s\n", figures->joined,
           chosen->clients, chosen->rooms, chosen->rooms == 1 ? "" : "s", figures->seconds);
    if (figures->joined > 0)
        print_figures(figures, counts);
    printf("Errors    %" PRIu64 "\n", counts->errors);
    for (tally_cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (counts->causes[cause] > 0)
            printf("  %" PRIu64 " %s, first: %s\n", counts->causes[cause], tally_cause_name(cause),
                   counts->first[cause]);
    }
}

bool report_result(const options *chosen, const report_figures *figures, const tally *counts) {
    if (!chosen->json)
        print_text(chosen, figures, counts);
    else if (!print_json(chosen, figures, counts))
        return false;
    return fflush(stdout) == 0 && !ferror(stdout);
}
