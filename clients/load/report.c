#include "clients/load/report.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>

#define ACK_MILLISECONDS (STATS_ACK_UNIT * 1000)

static double quantile(const histogram *histogram, double share, double unit) {
    return (double)histogram_quantile(histogram, share) * unit;
}

static json_t *rounded(double number) {
    return json_real(round(number * 100) / 100);
}

static json_t *whole(uint64_t number) {
    return json_integer((json_int_t)number);
}

static json_t *spread_json(const histogram *histogram, double unit) {
    return json_pack("{so so so}", "p50", rounded(quantile(histogram, 0.5, unit)), "p99",
                     rounded(quantile(histogram, 0.99, unit)), "max",
                     rounded(quantile(histogram, 1, unit)));
}

static json_t *causes_json(const load_stats *stats) {
    json_t *causes = json_object();
    for (error_cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (stats->causes[cause] > 0)
            json_object_set_new(causes, stats_cause_names[cause],
                                json_pack("{so ss}", "count", whole(stats->causes[cause]), "first",
                                          stats->first[cause]));
    }
    return causes;
}

static bool print_json(const load_options *options, const report_figures *figures,
                       const load_stats *stats) {
    const struct {
        const char *key;
        json_t *value;
    } entries[] = {
        {"clients", whole(options->clients)},
        {"joined", whole(figures->joined)},
        {"checked", whole(figures->checked)},
        {"rooms", whole(options->rooms)},
        {"seconds", rounded(figures->seconds)},
        {"errors", whole(stats->errors)},
        {"error_causes", causes_json(stats)},
        {"tick_rate", whole(figures->tick_rate)},
        {"send_rate", whole(figures->send_rate)},
        {"inputs_per_client_s", rounded(figures->inputs_per_s)},
        {"states_per_client_s", rounded(figures->states_per_s)},
        {"slowest_states_per_s", rounded(figures->slowest_states_per_s)},
        {"slowest_states_per_tick_s", rounded(figures->slowest_states_per_tick_s)},
        {"bytes_per_client_s", rounded(figures->bytes_per_s)},
        {"ack_ms", spread_json(&stats->ack, ACK_MILLISECONDS)},
        {"state_gap_ticks", spread_json(&stats->gaps, 1)},
        {"grabs", whole(stats->grabs)},
        {"releases", whole(stats->releases)},
        {"drops", whole(stats->drops)},
        {"refusals", whole(stats->refusals)},
        {"respawns", whole(stats->respawns)},
        {"hinge_stops", whole(stats->hinge_stops)},
        {"slider_stops", whole(stats->slider_stops)},
        {"socketed", whole(stats->socketed)},
        {"unsocketed", whole(stats->unsocketed)},
        {"throws", whole(stats->throws)},
        {"metres_walked", rounded(stats->metres)},
        {"hands_in_contact",
         rounded(stats->hands ? (double)stats->hands_in_contact / (double)stats->hands : 0)},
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

static void print_figures(const report_figures *figures, const load_stats *stats) {
    printf("Inputs    %.1f a second each\n", figures->inputs_per_s);
    printf("States    %.1f a second each (slowest client %.1f, send rate %u), %.1f kB/s each\n",
           figures->states_per_s, figures->slowest_states_per_s, figures->send_rate,
           figures->bytes_per_s / 1000);
    printf("Ack       p50 %.1f ms, p99 %.1f ms, max %.1f ms\n",
           quantile(&stats->ack, 0.5, ACK_MILLISECONDS),
           quantile(&stats->ack, 0.99, ACK_MILLISECONDS),
           quantile(&stats->ack, 1, ACK_MILLISECONDS));
    printf("Walking   %.0f m, %" PRIu64 " respawns\n", stats->metres, stats->respawns);
    printf("Grasping  %" PRIu64 " grabs, %" PRIu64 " releases (%" PRIu64 " unintended), %" PRIu64
           " refusals\n",
           stats->grabs, stats->releases, stats->drops, stats->refusals);
    printf("Joints    %" PRIu64 " hinges and %" PRIu64 " sliders moved to a stop\n",
           stats->hinge_stops, stats->slider_stops);
    printf("Objects   %" PRIu64 " put in sockets, %" PRIu64 " taken out, %" PRIu64 " thrown\n",
           stats->socketed, stats->unsocketed, stats->throws);
    printf("Own CPU   %.0f%% of a core\n", figures->cpu_share * 100);
}

static void print_text(const load_options *options, const report_figures *figures,
                       const load_stats *stats) {
    printf("Clients   %u of %u joined, in %u room%s, for %.1f s\n", figures->joined,
           options->clients, options->rooms, options->rooms == 1 ? "" : "s", figures->seconds);
    if (figures->joined > 0)
        print_figures(figures, stats);
    if (figures->checked < figures->joined)
        printf("Checked   the states of %u users in full\n", figures->checked);
    printf("Errors    %" PRIu64 "\n", stats->errors);
    for (error_cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (stats->causes[cause] > 0)
            printf("  %" PRIu64 " %s, first: %s\n", stats->causes[cause], stats_cause_names[cause],
                   stats->first[cause]);
    }
}

bool report_print(const load_options *options, const report_figures *figures,
                  const load_stats *stats) {
    if (!options->json)
        print_text(options, figures, stats);
    else if (!print_json(options, figures, stats))
        return false;
    return fflush(stdout) == 0 && !ferror(stdout);
}
