/* Steering simulated crowds. */
#include <stdlib.h>

#include "tests/bench/bench.h"
#include "tests/support/crowd.h"

enum { WARMING_STEPS = 20, TIMED_STEPS = 21 };

static double seconds_per_agent(crowd scene)
{
    double seconds[WARMING_STEPS + TIMED_STEPS];
    for (size_t step = 0; step < COUNT_OF(seconds); step++) {
        double began = cpu_now();
        MUST(crowd_steer(&scene));
        crowd_move(&scene);
        seconds[step] = (cpu_now() - began) / (double)scene.query.agent_count;
    }
    crowd_destroy(&scene);
    return quantile(seconds + WARMING_STEPS, TIMED_STEPS, 0.5);
}

/* From the request's text to the reply's. */
static double job_seconds_per_agent(crowd scene)
{
    yard_engine *offline = offline_with(&scene.map);
    double seconds[3];
    for (size_t round = 0; round < COUNT_OF(seconds); round++) {
        body request;
        body_begin(&request, "steer", ",\"agents\":[");
        for (size_t i = 0; i < scene.query.agent_count; i++) {
            const yard_agent *agent = &scene.agents[i];
            fprintf(request.out,
                    "%s{\"at\":[%.3f,%.3f],\"velocity\":[%.3f,%.3f],\"wish\":[%.3f,%.3f]}",
                    i ? "," : "", agent->position.x, agent->position.y,
                    agent->preferred_velocity.x / 2, agent->preferred_velocity.y / 2,
                    agent->preferred_velocity.x, agent->preferred_velocity.y);
        }
        seconds[round] =
            offline_job(offline, body_end(&request, "]")) / (double)scene.query.agent_count;
    }
    yard_engine_destroy(offline);
    crowd_destroy(&scene);
    return quantile(seconds, COUNT_OF(seconds), 0.5);
}

static void report(const char *name, crowd scene)
{
    crowd_outcome outcome = crowd_run(&scene, 3000);
    printf("| %s | %zu of %zu | %.0f | %.1g | %.1g |\n", name, outcome.arrived,
           scene.query.agent_count, outcome.seconds, outcome.overlap, outcome.wall_overlap);
    crowd_destroy(&scene);
}

void bench_crowds(const char *seed_text)
{
    uint64_t seed = strtoull(seed_text, NULL, 10);
    puts("| Agents | Open ground, µs an agent | Among pillars, µs | As a job, µs "
         "|\n|--:|--:|--:|--:|");
    for (size_t count = 1000; count <= YARD_MAX_AGENTS; count *= 10) {
        printf("| %zu | %.2f |", count, seconds_per_agent(crowd_milling(count, false, seed)) * 1e6);
        printf(" %.2f |", seconds_per_agent(crowd_milling(count, true, seed)) * 1e6);
        printf(" %.2f |\n", job_seconds_per_agent(crowd_milling(count, true, seed)) * 1e6);
    }
    puts("\n| Scene | Arrived | Simulated s | Deepest overlap, cells | With a wall "
         "|\n|---|--:|--:|--:|--:|");
    report("Circle", crowd_on_circle(8));
    report("Circle", crowd_on_circle(250));
    report("Archway 4 cells wide", crowd_at_archway(200, 4, seed));
    report("Archway 2 cells wide", crowd_at_archway(200, 2, seed));
    crowd thinned = crowd_at_archway(200, 2, seed);
    yard_zone archway = crowd_archway_zone(2, 0.5);
    thinned.query.zones = &archway;
    thinned.query.zone_count = 1;
    report("The same with `radius_scale` 0.5", thinned);
}
