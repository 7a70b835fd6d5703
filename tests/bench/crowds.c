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

static char *job_of(const crowd *scene, int digits)
{
    body request;
    body_begin(&request, "steer", ",\"agents\":[");
    for (size_t i = 0; i < scene->query.agent_count; i++) {
        const yard_agent *agent = &scene->agents[i];
        fprintf(request.out, "%s{\"at\":[%.*g,%.*g],\"velocity\":[%.*g,%.*g],\"wish\":[%.*g,%.*g]}",
                i ? "," : "", digits, agent->position.x, digits, agent->position.y, digits,
                agent->velocity.x, digits, agent->velocity.y, digits, agent->preferred_velocity.x,
                digits, agent->preferred_velocity.y);
    }
    return body_end(&request, "]");
}

/* Each step is steered by the engine alone, and as a job from the request's text to the reply's. */
static void compare_with_jobs(crowd scene)
{
    enum { STEPS = 9, FEW_DIGITS = 6, ALL_DIGITS = 17 };
    yard_engine *offline = offline_with(&scene.map);
    double seconds[3][STEPS];
    for (int step = -WARMING_STEPS; step < STEPS; step++) {
        if (step >= 0) {
            seconds[1][step] = offline_job(offline, job_of(&scene, FEW_DIGITS));
            seconds[2][step] = offline_job(offline, job_of(&scene, ALL_DIGITS));
        }
        double began = cpu_now();
        MUST(crowd_steer(&scene));
        seconds[0][step < 0 ? 0 : step] = cpu_now() - began;
        crowd_move(&scene);
    }
    double each[3];
    for (size_t i = 0; i < COUNT_OF(each); i++)
        each[i] = quantile(seconds[i], STEPS, 0.5) * 1e6 / (double)scene.query.agent_count;
    printf("| %zu | %.2f | %.2f | %.2f | %.2f | %.2f |\n", scene.query.agent_count, each[0],
           each[1], each[1] / each[0], each[2], each[2] / each[0]);
    yard_engine_destroy(offline);
    crowd_destroy(&scene);
}

void bench_steer(const char *seed)
{
    puts(
        "| Agents | Engine, µs an agent | Job with 6 digits, µs | Times the engine | With 17, µs | "
        "Times the engine |\n|--:|--:|--:|--:|--:|--:|");
    for (size_t count = 100; count <= YARD_MAX_AGENTS; count *= 10)
        compare_with_jobs(crowd_milling(count, true, strtoull(seed, NULL, 10)));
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
    puts("| Agents | Open ground, µs an agent | Among pillars, µs |\n|--:|--:|--:|");
    for (size_t count = 1000; count <= YARD_MAX_AGENTS; count *= 10) {
        printf("| %zu | %.2f |", count, seconds_per_agent(crowd_milling(count, false, seed)) * 1e6);
        printf(" %.2f |\n", seconds_per_agent(crowd_milling(count, true, seed)) * 1e6);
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
