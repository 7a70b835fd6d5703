/* The time that steering takes when agents that cannot move are on the route. */
#include "tests/bench/bench.h"
#include "tests/support/match.h"

enum { ARMY = 300, ROUTE_STEPS = 250, STEPS = 15 };

/* Of a step early in a simulated match, in which army 1 stands half way along army 0's route. */
static double step_seconds(const char *path, bool has_own_places, bool is_immobile)
{
    scenario loaded = scenario_read(path);
    match game =
        match_create(&loaded.map, (match_rules){ARMY, ROUTE_STEPS, true, has_own_places, 1});
    loaded.map = (grid){0};
    scenario_destroy(&loaded);
    for (size_t i = 1; is_immobile && i < 2 * ARMY; i += 2)
        game.scene.agents[i].max_speed = 0;
    double seconds[STEPS];
    for (size_t step = 0; step < STEPS; step++) {
        const double began = cpu_now();
        MUST(crowd_steer(&game.scene));
        seconds[step] = cpu_now() - began;
        crowd_move(&game.scene);
    }
    match_destroy(&game);
    return quantile(seconds, STEPS, 0.5);
}

void bench_guards(const char *path)
{
    puts("| Targets | All can move, ms a step | One army cannot, ms |\n|---|--:|--:|");
    for (int own = 0; own < 2; own++)
        printf("| %s | %.1f | %.1f |\n", own ? "Each unit's own" : "One for an army",
               step_seconds(path, own, false) * 1e3, step_seconds(path, own, true) * 1e3);
}
