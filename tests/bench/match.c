/* Simulated matches, steered with no other job or in formation. */
#include <stdlib.h>

#include "tests/bench/bench.h"
#include "tests/support/marching.h"

enum { ARMY = 300, ROUTE_STEPS = 250, MAX_SECONDS = 1500 };

static match match_on(const char *path, match_rules rules)
{
    scenario loaded = scenario_read(path);
    match game = match_create(&loaded.map, rules);
    loaded.map = (grid){0};
    scenario_destroy(&loaded);
    return game;
}

static void report(const char *path, match_rules rules)
{
    match game = match_on(path, rules);
    const crowd_outcome outcome = match_run(&game, MAX_SECONDS);
    printf("| %s | %s | %zu of %d | %zu | %.0f | %.1g | %.1g |\n",
           rules.one_stands ? "One stands in the way" : "They swap camps",
           rules.has_own_places ? "Each unit's own" : "One for an army", outcome.arrived, 2 * ARMY,
           game.built, outcome.seconds, outcome.overlap, outcome.wall_overlap);
    fflush(stdout);
    match_destroy(&game);
}

/* Cuts it off the path. */
static uint64_t take_seed(char *path)
{
    char *comma = strrchr(path, ',');
    if (!comma)
        return 1;
    *comma = '\0';
    return strtoull(comma + 1, NULL, 10);
}

void bench_march_match(const char *argument)
{
    char *path = strdup(argument);
    const uint64_t seed = take_seed(path);
    puts(
        "| Armies | Arrived | Buildings | Plans | Simulated s | First timetable, s | Mean distance "
        "| In place, % | Deepest overlap | With a wall "
        "|\n|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    for (int stands = 0; stands < 2; stands++) {
        match game = match_on(path, (match_rules){ARMY, ROUTE_STEPS, stands, .seed = seed});
        const marching_outcome outcome = marching_run(&game, MAX_SECONDS, INFINITY);
        printf("| %s | %zu of %d | %zu | %zu | %.0f | %.0f | %.1f | %.0f | %.1g | %.1g |\n",
               stands ? "One stands in the way" : "They swap camps", outcome.crowd.arrived,
               2 * ARMY, game.built, outcome.plans, outcome.crowd.seconds, outcome.planned_seconds,
               outcome.mean_distance, 100 * outcome.share_in_place, outcome.crowd.overlap,
               outcome.crowd.wall_overlap);
        match_destroy(&game);
    }
    free(path);
}

void bench_match(const char *argument)
{
    char *path = strdup(argument);
    const uint64_t seed = take_seed(path);
    puts("| Armies | Targets | Arrived | Buildings | Simulated s | Deepest overlap, cells "
         "| With a wall |\n|---|---|--:|--:|--:|--:|--:|");
    for (int kind = 0; kind < 4; kind++)
        report(path, (match_rules){ARMY, ROUTE_STEPS, kind % 2, kind / 2, seed});
    free(path);
}
