/* `stress`: a load generator, for sizing a deployment. */
#include <math.h>
#include <signal.h>
#include <stdlib.h>

#include "maps/base/array.h"
#include "maps/base/clock.h"
#include "service/cli/commands/stress/traffic.h"

enum { SIGNAL_CHECK_US = 5000 };

static double seconds_so_far(const yard_traffic *traffic)
{
    return (double)(yard_clock_us() - traffic->began_us) / 1e6;
}

static double number_in(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static void print_progress(const yard_traffic *traffic)
{
    double seconds = seconds_so_far(traffic);
    json_auto_t *figures = yard_tally_as_json(&traffic->tally, &traffic->plan, seconds);
    const json_t *all = json_object_get(figures, "all");
    fprintf(stderr, "%5.0f s: %.0f ok, %.0f errors, %.0f requests a second, p99 %.2f ms\n", seconds,
            number_in(all, "ok"), number_in(all, "errors"), number_in(all, "requests_per_s"),
            number_in(all, "p99_ms"));
}

static void print_row(const char *name, const json_t *row)
{
    static const char *const latencies[] = {"p50_ms", "p90_ms", "p99_ms", "max_ms"};
    printf("%-6s%10.0f%8.0f%12.1f%12.1f", name, number_in(row, "ok"), number_in(row, "errors"),
           number_in(row, "requests_per_s"), number_in(row, "queries_per_s"));
    for (size_t i = 0; i < YARD_COUNT_OF(latencies); i++) {
        if (number_in(row, "ok") > 0)
            printf(" %8.2f", number_in(row, latencies[i]));
        else
            printf(" %8s", "-");
    }
    putchar('\n');
}

static void print_report(json_t *report)
{
    const char *world = json_string_value(json_object_get(report, "world"));
    printf("%s, %.0f x %.0f; %.0f shards; %.0f instances; %.1f s%s\n",
           world ? world : "a simulated world", number_in(report, "width"),
           number_in(report, "height"), number_in(report, "shards"), number_in(report, "instances"),
           number_in(report, "seconds"),
           json_is_true(json_object_get(report, "interrupted")) ? ", interrupted" : "");
    puts("kind          ok  errors  requests/s   queries/s   p50 ms   p90 ms   p99 ms   max ms");
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(report, "kinds"), name, value) print_row(name, value);
    print_row("all", json_object_get(report, "all"));
    json_object_foreach(json_object_get(report, "errors"), name, value)
        printf("error %s: %lld\n", name, json_integer_value(value));
    if (number_in(report, "unsent") > 0)
        printf("%.0f requests were due and never sent: every shard was waiting for replies\n",
               number_in(report, "unsent"));
}

/* Left out, these would make a deployment that cannot keep up look better than it is. */
static json_int_t count_unsent(const yard_traffic *traffic, double seconds)
{
    const yard_stress_plan *plan = &traffic->plan;
    double due = floor(plan->rate * fmin(seconds, (double)plan->duration_us / 1e6));
    return (json_int_t)fmax(0, fmin(due, (double)plan->max_requests) - (double)traffic->sent);
}

static json_t *make_report(const yard_traffic *traffic, bool was_interrupted)
{
    const yard_stress_plan *plan = &traffic->plan;
    double seconds = seconds_so_far(traffic);
    json_t *report = json_pack(
        "{s:s?,s:i,s:i,s:I,s:I,s:I,s:I,s:I,s:o,s:f,s:b,s:I}", "world", plan->world, "width",
        traffic->worlds.bounds.width, "height", traffic->worlds.bounds.height, "shards",
        (json_int_t)plan->shards, "instances", (json_int_t)plan->instances, "partitions",
        (json_int_t)traffic->worlds.bases, "in_flight", (json_int_t)plan->in_flight, "batch",
        (json_int_t)plan->batch, "rate", plan->rate > 0 ? json_real(plan->rate) : json_null(),
        "seconds", seconds, "interrupted", was_interrupted || traffic->has_failed, "unsent",
        count_unsent(traffic, seconds));
    json_object_update_new(report, yard_tally_as_json(&traffic->tally, plan, seconds));
    return report;
}

/* True if one of the signals ended the run. */
static bool run(yard_traffic *traffic, const sigset_t *signals)
{
    double next_progress_s = 1;
    while (yard_traffic_run(traffic, SIGNAL_CHECK_US)) {
        if (sigtimedwait(signals, NULL, &(struct timespec){0}) > 0)
            return true;
        if (seconds_so_far(traffic) >= next_progress_s) {
            print_progress(traffic);
            next_progress_s = floor(seconds_so_far(traffic)) + 1;
        }
    }
    return false;
}

static bool run_and_report(yard_traffic *traffic, bool as_json)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    json_auto_t *report = make_report(traffic, run(traffic, &signals));
    if (!report)
        return !yard_complain("out of memory");
    if (as_json)
        yard_print_json(report);
    else
        print_report(report);
    fflush(stdout);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL); /* a second Ctrl-C skips the cleaning up */
    return !traffic->has_failed && traffic->tally.all.errors == 0;
}

static int stress(yard_call *call)
{
    yard_stress_plan plan;
    if (!yard_stress_plan_read(&plan, call))
        return YARD_EXIT_USAGE;
    yard_traffic *traffic = calloc(1, sizeof *traffic);
    if (!traffic)
        return yard_complain("out of memory");
    traffic->plan = plan;
    traffic->tally.error_counts = json_object();
    yard_session session;
    bool ok = yard_session_connect_all(&session, call) &&
              yard_stress_worlds_open(&traffic->worlds, &session, &plan) &&
              yard_traffic_start(traffic, call) &&
              run_and_report(traffic, yard_call_option(call, "json"));
    yard_traffic_stop(traffic);
    ok = yard_stress_worlds_close(&traffic->worlds, &session) && ok;
    yard_session_close(&session);
    json_decref(traffic->tally.error_counts);
    free(traffic);
    return ok ? YARD_EXIT_OK : YARD_EXIT_FAILED;
}

const yard_command yard_command_stress = {
    .name = "stress",
    .usage = "[WORLD] [FLAGS]",
    .summary = "Load the service with simulated shards, and report throughput and latency.",
    .max_words = 1,
    .options = yard_stress_options,
    .setting_flags = YARD_CLIENT_FLAGS,
    .run = stress,
};
