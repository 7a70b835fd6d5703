/* Single-query jobs beside a worker that does nothing: one thread that fetches jobs and finishes
 * them with the service's own script and an empty reply. Runs of the two alternate. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "queue/replies.h"
#include "queue/waiting.h"
#include "tests/bench/bench.h"
#include "tests/bench/service.h"

enum { RUNS = 7, PIPELINED_JOBS = 20000, WINDOW = 500, LONE_JOBS = 2000, IDLER_BATCH = 64 };

typedef struct {
    yard_url url;
    atomic_bool must_stop;
} idler;

static void answer_with_nothing(yard_connection *link, const yard_registration *member,
                                const yard_entries *jobs)
{
    yard_outcome outcomes[IDLER_BATCH];
    char replies[IDLER_BATCH][YARD_MAX_NAME + 32];
    for (size_t i = 0; i < jobs->count; i++) {
        yard_entry job = yard_entries_at(jobs, i);
        snprintf(replies[i], sizeof replies[i], "{\"id\":\"%.*s\",\"status\":\"ok\"}",
                 (int)job.id.size, job.id.at);
        outcomes[i] = (yard_outcome){job.stream_id, job.client.at, yard_bytes_of(replies[i]), NULL};
    }
    yard_replies_send(link, member, YARD_STREAM_JOBS, outcomes, jobs->count, false);
}

static void *run_idler(void *argument)
{
    idler *self = argument;
    yard_connection *link = yard_connection_create(&self->url, "idle", 5000);
    yard_registration member = {.name = {"idler"}, .reply_ttl_ms = 60000, .unread_bytes = 1 << 30};
    if (!yard_connection_open(link) || !yard_registration_join(link, &member.epoch))
        die("%s", yard_connection_error(link));
    const yard_job_source source = {link, &member, YARD_STREAM_JOBS};
    yard_waiting_queues nobody = {0};
    yard_taken none;
    yard_waiting_ask(&source, &nobody, 0, 0);
    if (!yard_waiting_receive(&source, &none, &nobody))
        die("%s", yard_connection_error(link));
    yard_entries_clear(&none.jobs);
    while (!self->must_stop) {
        yard_fetched fetched;
        yard_jobs_await(&source, IDLER_BATCH, 200, false);
        if (!yard_jobs_receive(&source, SIZE_MAX, &fetched))
            die("%s", yard_connection_error(link));
        yard_entries jobs = fetched.jobs;
        if (jobs.count > 0)
            answer_with_nothing(link, &member, &jobs);
        yard_entries_clear(&jobs);
    }
    yard_connection_destroy(link);
    return NULL;
}

typedef struct {
    char **bodies;
    size_t count, next;
} workload;

static char *next_job(workload *jobs)
{
    if (jobs->count == 0)
        die("the scenario has no queries");
    return strdup(jobs->bodies[jobs->next++ * 7 % jobs->count]);
}

/* What a run measures. The CPU times are for a job. */
enum { RATE, WORKER_CPU, REDIS_CPU, CLIENT_CPU, LONE_WAIT, FIGURES };

typedef struct {
    service running;
    pathyard_client *idle_client;
    clockid_t idler_clock;
} contestants;

static void read_cpu(const contestants *both, double used[FIGURES])
{
    const double idler_cpu = seconds_on(both->idler_clock);
    used[WORKER_CPU] = service_cpu(&both->running) + idler_cpu;
    used[REDIS_CPU] = service_redis_cpu(&both->running);
    used[CLIENT_CPU] = seconds_on(CLOCK_PROCESS_CPUTIME_ID) - idler_cpu;
}

/* The client keeps between one and two windows of jobs in flight. */
static double pipelined_rate(pathyard_client *client, workload *jobs)
{
    double began = wall_now();
    for (int done = -WINDOW; done < PIPELINED_JOBS; done += WINDOW) {
        for (int i = 0; i < WINDOW && done + WINDOW < PIPELINED_JOBS; i++)
            service_send(client, YARD_STREAM_JOBS, next_job(jobs));
        for (int i = 0; i < WINDOW && done >= 0; i++)
            pathyard_result_free(service_receive(client));
    }
    return PIPELINED_JOBS / (wall_now() - began);
}

static double lone_median(pathyard_client *client, workload *jobs)
{
    double waits[LONE_JOBS];
    for (int i = 0; i < LONE_JOBS; i++)
        waits[i] = service_round_trip(client, YARD_STREAM_JOBS, next_job(jobs));
    return quantile(waits, LONE_JOBS, 0.5);
}

static void measure(const contestants *both, pathyard_client *client, workload *jobs, int run,
                    double figures[FIGURES][RUNS])
{
    double before[FIGURES];
    double after[FIGURES];
    read_cpu(both, before);
    figures[RATE][run] = pipelined_rate(client, jobs);
    read_cpu(both, after);
    for (int party = WORKER_CPU; party <= CLIENT_CPU; party++)
        figures[party][run] = (after[party] - before[party]) / PIPELINED_JOBS;
    figures[LONE_WAIT][run] = lone_median(client, jobs);
}

static void report(const char *name, double figures[FIGURES][RUNS], double idle_rate)
{
    const double rate = quantile(figures[RATE], RUNS, 0.5);
    printf("| %s | %.0f | %.0f%% |", name, rate, 100 * rate / idle_rate);
    for (int figure = WORKER_CPU; figure < FIGURES; figure++)
        printf(" %.*f |", figure != LONE_WAIT, quantile(figures[figure], RUNS, 0.5) * 1e6);
    putchar('\n');
}

static workload workload_of(const scenario *loaded, const char *op)
{
    workload jobs = {must_allocate(loaded->step_count, sizeof(char *)), loaded->step_count, 0};
    for (size_t i = 0; i < jobs.count; i++)
        jobs.bodies[i] =
            scenario_job(&(scenario){.steps = &loaded->steps[i], .step_count = 1}, op, "", 1);
    return jobs;
}

static void workload_destroy(workload *jobs)
{
    for (size_t i = 0; i < jobs->count; i++)
        free(jobs->bodies[i]);
    free(jobs->bodies);
}

static void compare(const scenario *loaded, const contestants *both)
{
    workload paths = workload_of(loaded, "path");
    workload reaches = workload_of(loaded, "reach");
    double figures[3][FIGURES][RUNS];
    for (int run = 0; run < RUNS; run++) {
        measure(both, both->idle_client, &paths, run, figures[0]);
        measure(both, both->running.client, &reaches, run, figures[1]);
        measure(both, both->running.client, &paths, run, figures[2]);
    }
    puts("| Job | Pipelined, a second | Of the idle worker's | Worker's CPU, µs | Redis's | "
         "Client's "
         "| Lone p50, µs |\n|---|--:|--:|--:|--:|--:|--:|");
    const double idle_rate = quantile(figures[0][RATE], RUNS, 0.5);
    report("Idle worker", figures[0], idle_rate);
    report("`reach`", figures[1], idle_rate);
    report("`path`", figures[2], idle_rate);
    workload_destroy(&paths);
    workload_destroy(&reaches);
}

void bench_jobs(const char *path)
{
    scenario loaded = scenario_read(path);
    contestants both = {.running = service_start(&loaded.map)};
    idler other = {0};
    const char *why;
    yard_url_parse(both.running.url, &other.url, &why);
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_idler, &other) != 0 ||
        pthread_getcpuclockid(thread, &both.idler_clock) != 0)
        die("cannot start the idle worker");
    both.idle_client = service_connect(&both.running, "idle");
    compare(&loaded, &both);
    other.must_stop = true;
    pthread_join(thread, NULL);
    pathyard_close(both.idle_client);
    service_stop(&both.running);
    scenario_destroy(&loaded);
}
