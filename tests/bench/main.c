#include <signal.h>
#include <string.h>

#include "tests/bench/bench.h"

static const struct {
    const char *name, *usage;
    void (*run)(const char *path);
} benchmarks[] = {
    {"kinds", "SCEN      what each kind of job costs", bench_kinds},
    {"paths", "FOLDER    speed beside textbook A* and libtcod", bench_paths},
    {"excess", "FOLDER   length of fast paths, on mirrored and shifted maps too", bench_excess},
    {"field-excess", "FOLDER   length of the ways that fields lead", bench_field_excess},
    {"edits", "SCEN      an edit and the next path", bench_edits},
    {"threads", "SCEN    two threads beside one", bench_threads},
    {"matrix", "SCEN     a matrix beside single costs", bench_matrix},
    {"fields", "SCEN     stored fields beside libtcod's Dijkstra", bench_fields},
    {"headings", "FOLDER   time and accuracy of headings, on simulated ground too", bench_headings},
    {"planner", "SCEN    1,000 fields of mixed formats on `bulk`, fetched by the client",
     bench_planner},
    {"bulk", "SCEN       latency of single paths while fields are queued", bench_bulk},
    {"army", "SCEN       a tick of 20,000 simulated units", bench_army},
    {"jobs", "SCEN       single jobs beside a worker that does nothing", bench_jobs},
    {"worlds", "SEED     gates, sealed goals, links and hexes", bench_worlds},
    {"links", "SCEN      queries and edits with up to 4,000 links", bench_links},
    {"floors",
     "WORLD,...   builds, paths, doors and excess on files, SCENs or the simulated `estate`",
     bench_floors},
    {"floor-fields", "WORLD   time, memory and excess of fields on one of those",
     bench_floor_fields},
    {"floor-count", "SIDE   time and memory of 1 to 64 full floors", bench_floor_count},
    {"floor-excess", "SEED   length of fast paths over simulated stairs", bench_floor_excess},
    {"exact", "FOLDER    jump points beside textbook A*, and their repair", bench_exact},
    {"goals", "SEED      areas, sight and bias beside plain goals", bench_goals},
    {"tactics", "SEED    fleeing, and moves of one turn", bench_tactics},
    {"uneven", "SEED     paths on ground with costs", bench_uneven},
    {"contrast", "FIRST-LAST   mean, p99 and worst excess where costs differ, for these seeds",
     bench_contrast},
    {"contrast-speed", "SIDE   time and memory where costs differ", bench_contrast_speed},
    {"costs", "SCEN      short and exact paths on simulated uneven ground, in plain paths of SCEN",
     bench_costs},
    {"random", "SIDE     `random` from a small yard beside one from outside it", bench_random},
    {"walkers", "SCEN    updates sent for simulated walkers", bench_walkers},
    {"scale", "SIDE      time and memory of worlds up to this size", bench_scale},
    {"diff", "SIDE       diff on a world of this size beside one of 512", bench_diff},
    {"styles", "SCEN     turns, variety and smoothing", bench_styles},
    {"turns", "SEED      fast paths with a turn cost among scattered walls, beside exact ones",
     bench_turns},
    {"smooth-jobs", "SCEN   worker CPU for smooth paths beside plain ones", bench_smooth_jobs},
    {"smooth", "FOLDER   time and cost of smooth paths beside plain ones", bench_smooth},
    {"coordinates", "FOLDER   smooth paths in world coordinates beside those in cells",
     bench_coordinates},
    {"march", "MAP       200 simulated units in formation beside plain following", bench_march},
    {"march-match", "SCEN[,SEED]   two simulated armies that are steered in formation",
     bench_march_match},
    {"march-scale", "SCEN   planning a formation of 1,000 units beside one of 100",
     bench_march_scale},
    {"any-angle", "FOLDER   queries and graph building, for files of lengths in the plane",
     bench_any_angle},
    {"obstacles", "SEED  the visibility graph beside grid A* on small maps", bench_obstacles},
    {"crowds", "SEED     steering: its time, and how crowds fare", bench_crowds},
    {"steer", "SEED      a steer job with its JSON beside the engine alone", bench_steer},
    {"jams", "SEEDS      a few agents in narrow places, beside an oracle", bench_jams},
    {"guards", "SCEN     steering past an army that cannot move", bench_guards},
    {"match", "SCEN[,SEED]  two armies of 300 on one route, steered", bench_match},
    {"layers", "SIDE     replacing a threat map, and 100 paths on it", bench_layers},
    {"discs", "SEED      profiles with a radius beside a disc that moves freely", bench_discs},
};

int main(int argc, char **argv)
{
    signal(SIGPIPE, SIG_IGN);
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (size_t i = 0; argc == 3 && i < COUNT_OF(benchmarks); i++) {
        if (strcmp(argv[1], benchmarks[i].name) == 0) {
            benchmarks[i].run(argv[2]);
            return 0;
        }
    }
    fputs("FOLDER has Moving AI maps and scenarios; SCEN is one NAME.map.scen beside its map.\n",
          stderr);
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++)
        fprintf(stderr, "  pathyard-bench %s %s\n", benchmarks[i].name, benchmarks[i].usage);
    return 2;
}
