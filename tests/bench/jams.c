/* Small simulated scenes that an oracle can solve: whether steering does. */
#include <stdlib.h>

#include "tests/bench/bench.h"
#include "tests/support/puzzle.h"

enum { MAX_SECONDS = 180 };

typedef struct {
    size_t scenes, arrived, told_stuck, steps;
    double seconds, cpu, overlap;
} tally;

static void try_scene(puzzle_kind kind, uint64_t seed, tally *sum)
{
    const puzzle original = puzzle_random(kind, seed);
    if (!puzzle_is_solvable(&original))
        return;
    const puzzle varied = puzzle_varied(original, seed);
    crowd scene = puzzle_crowd(&varied);
    crowd_outcome outcome;
    const double began = cpu_now();
    const bool arrived = puzzle_run(&scene, MAX_SECONDS, &outcome);
    bool is_stuck = false;
    for (size_t i = 0; i < varied.count; i++)
        is_stuck |= scene.results[i].status == YARD_ANSWER_STUCK;
    if (!arrived)
        fprintf(stderr, "%s, seed %llu: %zu of %zu arrived\n", puzzle_kind_name(kind),
                (unsigned long long)seed, outcome.arrived, varied.count);
    sum->cpu += cpu_now() - began;
    sum->steps += 1 + (size_t)(outcome.seconds / scene.query.time_step);
    sum->scenes++;
    sum->arrived += arrived;
    sum->told_stuck += is_stuck;
    sum->seconds += arrived ? outcome.seconds : 0;
    sum->overlap = fmax(sum->overlap, fmax(outcome.overlap, outcome.wall_overlap));
    crowd_destroy(&scene);
}

void bench_jams(const char *seeds)
{
    char *rest;
    const uint64_t first = strtoull(seeds, &rest, 10);
    const uint64_t last = *rest == '-' ? strtoull(rest + 1, NULL, 10) : first;
    puts("| Scenes | Solvable | All arrived | Told `stuck` | Mean simulated s | µs a step "
         "| Deepest overlap |\n|---|--:|--:|--:|--:|--:|--:|");
    for (puzzle_kind kind = 0; kind < PUZZLE_KINDS; kind++) {
        tally sum = {0};
        for (uint64_t seed = first; seed <= last; seed++)
            try_scene(kind, seed, &sum);
        printf("| %s | %zu | %zu | %zu | %.0f | %.0f | %.1g |\n", puzzle_kind_name(kind),
               sum.scenes, sum.arrived, sum.told_stuck, sum.seconds / (double)sum.arrived,
               sum.cpu / (double)sum.steps * 1e6, sum.overlap);
        fflush(stdout);
    }
}
