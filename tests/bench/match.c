/* Simulated matches, steered with no other job. */
#include <stdlib.h>

#include "tests/bench/bench.h"
#include "tests/support/match.h"

enum { ARMY = 300, ROUTE_STEPS = 250, MAX_SECONDS = 900 };

static void report(const char *path, match_rules rules)
{
    scenario loaded = scenario_read(path);
    match game = match_create(&loaded.map, rules);
    loaded.map = (grid){0};
    scenario_destroy(&loaded);
    const crowd_outcome outcome = match_run(&game, MAX_SECONDS);
    printf("| %s | %s | %zu of %d | %zu | %.0f | %.1g | %.1g |\n",
           rules.one_stands ? "One stands in the way" : "They swap camps",
           rules.has_own_places ? "Each unit's own" : "One for an army", outcome.arrived, 2 * ARMY,
           game.built, outcome.seconds, outcome.overlap, outcome.wall_overlap);
    fflush(stdout);
    match_destroy(&game);
}

void bench_match(const char *argument)
{
    char *path = strdup(argument);
    char *comma = strrchr(path, ',');
    const uint64_t seed = comma ? strtoull(comma + 1, NULL, 10) : 1;
    if (comma)
        *comma = '\0';
    puts("| Armies | Targets | Arrived | Buildings | Simulated s | Deepest overlap, cells "
         "| With a wall |\n|---|---|--:|--:|--:|--:|--:|");
    for (int kind = 0; kind < 4; kind++)
        report(path, (match_rules){ARMY, ROUTE_STEPS, kind % 2, kind / 2, seed});
    free(path);
}
