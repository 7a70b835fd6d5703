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

static void compare(const scenario *loaded, const char *op, pathyard_client *clients[2])
{
    workload jobs = {must_allocate(loaded->step_count, sizeof(char *)), loaded->step_count, 0};
    for (size_t i = 0; i < jobs.count; i++)
        jobs.bodies[i] =
            scenario_job(&(scenario){.steps = &loaded->steps[i], .step_count = 1}, op, "", 1);
    double rates[2][RUNS];
    double waits[2][RUNS];
    for (int run = 0; run < 2 * RUNS; run++) {
        rates[run % 2][run / 2] = pipelined_rate(clients[run % 2], &jobs);
        waits[run % 2][run / 2] = lone_median(clients[run % 2], &jobs);
    }
    double rate = quantile(rates[0], RUNS, 0.5);
    double wait = quantile(waits[0], RUNS, 0.5);
    printf("| %s, `%s` | %.0f | %.0f%% | %.0f | %.2f |\n", loaded->name, op, rate,
           100 * rate / quantile(rates[1], RUNS, 0.5), wait * 1e6,
           wait / quantile(waits[1], RUNS, 0.5));
    for (size_t i = 0; i < jobs.count; i++)
        free(jobs.bodies[i]);
    free(jobs.bodies);
}

void bench_jobs(const char *path)
{
    scenario loaded = scenario_read(path);
    service running = service_start(&loaded.map);
    idler other = {0};
    const char *why;
    yard_url_parse(running.url, &other.url, &why);
    pthread_t thread;
    pthread_create(&thread, NULL, run_idler, &other);
    pathyard_client *clients[2] = {running.client, service_connect(&running, "idle")};
    puts("| Job | Pipelined, a second | Of the idle worker's | Lone p50, µs | Times the idle "
         "worker's |\n"
         "|---|--:|--:|--:|--:|");
    compare(&loaded, "path", clients);
    compare(&loaded, "reach", clients);
    other.must_stop = true;
    pthread_join(thread, NULL);
    pathyard_close(clients[1]);
    service_stop(&running);
    scenario_destroy(&loaded);
}
