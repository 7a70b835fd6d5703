/* Gates, sealed goals, links and hexes, on simulated worlds. */
#include <math.h>
#include <stdlib.h>

#include "tests/bench/bench.h"
#include "tests/support/reference.h"
#include "tests/support/rig.h"
#include "tests/support/simulated.h"

enum { SIDE = 1024, BUILDINGS = 5000, GATES = 100, LINKS = 50, QUERIES = 1000, ROUNDS = 7 };

static const yard_rect castle = {430, 450, 120, 100};

static void edit(yard_engine *offline, char *request)
{
    yard_engine_reply reply = yard_engine_edit(offline, request, NULL, 0);
    if (!reply.ok)
        die("%s", reply.json);
    free(request);
}

static void add_block(body *changes, grid *map, const char *kind, int number, yard_rect cells)
{
    fprintf(
        changes->out,
        "{\"do\":\"area\",\"name\":\"%s%d\",\"rect\":[%d,%d,%d,%d],\"block\":true,\"gate\":%s},",
        kind, number, cells.x, cells.y, cells.width, cells.height,
        kind[0] == 'g' ? "true" : "false");
    grid_fill(map, cells, 0);
}

static void add_walls(body *changes, grid *map, int number, yard_rect around, int32_t gap)
{
    const yard_rect walls[] = {{around.x + gap, around.y, around.width - gap, 1},
                               {around.x, around.y + 1, 1, around.height - 1},
                               {around.x + around.width - 1, around.y, 1, around.height},
                               {around.x, around.y + around.height - 1, around.width, 1}};
    for (int i = 0; i < 4; i++)
        add_block(changes, map, "wall", 4 * number + i, walls[i]);
}

static yard_rect yard_of_gate(int gate)
{
    return (yard_rect){20 + gate % 10 * 100, 20 + gate / 10 * 100, 30, 24};
}

/* Buildings, a walled yard behind each gate, and a castle with no way in. `map` gets them too. */
static yard_engine *build_town(grid *map, rng *random)
{
    yard_engine *offline = offline_with(map);
    body changes;
    body_begin(&changes, "world.edit", ",\"changes\":[");
    for (int i = 0; i < BUILDINGS; i++) {
        yard_absolute_cell at = rng_cell(random, map->bounds);
        yard_absolute_cell size = rng_cell(random, (yard_rect){3, 3, 6, 6});
        add_block(&changes, map, "house", i, (yard_rect){at.x, at.y, size.x, size.y});
    }
    for (int gate = 0; gate < GATES; gate++) {
        yard_rect yard = yard_of_gate(gate);
        add_walls(&changes, map, gate, yard, 4);
        add_block(&changes, map, "gate", gate, (yard_rect){yard.x, yard.y, 4, 1});
    }
    add_walls(&changes, map, GATES, castle, 0);
    edit(offline, body_end(&changes, "{\"do\":\"paint\",\"cells\":[],\"terrain\":1}]"));
    return offline;
}

/* Pairs of cells that are joined to one in the map's largest component. The caller frees the steps.
 */
static scenario random_pairs(const grid *map, reference *truth, rng *random)
{
    for (int joined = 0; joined < 50;) {
        reference_dijkstra(truth, grid_random_free_cell(map, random));
        joined = 0;
        for (int i = 0; i < 100; i++)
            joined += !isinf(reference_cost_to(truth, grid_random_free_cell(map, random)));
    }
    scenario pairs = {.map = *map, .steps = must_allocate(QUERIES, sizeof(scenario_step))};
    while (pairs.step_count < QUERIES) {
        scenario_step step = {.from = grid_random_free_cell(map, random)};
        step.to = grid_random_free_cell(map, random);
        if (!isinf(reference_cost_to(truth, step.from)) &&
            !isinf(reference_cost_to(truth, step.to)))
            pairs.steps[pairs.step_count++] = step;
    }
    return pairs;
}

static double path_seconds(yard_engine *offline, const scenario *pairs, const char *fields)
{
    double seconds[ROUNDS];
    for (size_t round = 0; round < ROUNDS; round++)
        seconds[round] = offline_job(offline, scenario_job(pairs, "path", fields, 1));
    return quantile(seconds, ROUNDS, 0.5) / QUERIES;
}

static void time_gates(yard_engine *offline, const scenario *pairs, rng *random)
{
    bool is_open[GATES] = {false};
    double sum = 0;
    for (size_t i = 0; i < QUERIES; i++) {
        int gate = rng_between(random, 0, GATES - 1);
        body change;
        body_begin(&change, "world.edit", ",\"changes\":[{\"do\":\"switch\"");
        fprintf(change.out, ",\"name\":\"gate%d\",\"active\":%s", gate,
                is_open[gate] ? "true" : "false");
        is_open[gate] = !is_open[gate];
        scenario_step step = {.from = pairs->steps[i].from,
                              .to = rng_cell(random, yard_of_gate(gate))};
        double began = cpu_now();
        edit(offline, body_end(&change, "}]"));
        sum += cpu_now() - began;
        sum += offline_job(
            offline, scenario_job(&(scenario){.steps = &step, .step_count = 1}, "reach", "", 1));
    }
    double astar = astar_seconds(pairs, 5);
    printf("Switching a gate and asking reach: %.0f µs, 1/%.0f of a mean A* query (%.0f µs)\n",
           sum / QUERIES * 1e6, astar / (sum / QUERIES), astar * 1e6);
}

static void time_partial(yard_engine *offline, const scenario *pairs, rng *random)
{
    scenario siege = {.steps = must_allocate(QUERIES, sizeof(scenario_step)),
                      .step_count = QUERIES};
    for (size_t i = 0; i < QUERIES; i++)
        siege.steps[i] = (scenario_step){.from = pairs->steps[i].from,
                                         .to = rng_cell(random, yard_rect_grown(castle, -1))};
    double plain = path_seconds(offline, pairs, "");
    double partial = path_seconds(offline, &siege, ",\"partial\":true");
    printf("Partial to a sealed castle: %.1f µs, %.1f times a plain path (%.1f µs)\n",
           partial * 1e6, partial / plain, plain * 1e6);
    free(siege.steps);
}

static void time_links(yard_engine *offline, const scenario *pairs, rng *random)
{
    double plain = path_seconds(offline, pairs, "");
    body changes;
    body_begin(&changes, "world.edit", ",\"changes\":[");
    for (int i = 0; i < LINKS; i++) {
        yard_absolute_cell from = grid_random_free_cell(&pairs->map, random);
        yard_absolute_cell to = grid_random_free_cell(&pairs->map, random);
        fprintf(changes.out,
                "%s{\"do\":\"link\",\"name\":\"link%d\",\"from\":[%d,%d],\"to\":[%d,%d],\"cost\":5,"
                "\"both_ways\":true}",
                i ? "," : "", i, from.x, from.y, to.x, to.y);
    }
    edit(offline, body_end(&changes, "]"));
    double first = offline_job(offline, scenario_job(pairs, "path", "", QUERIES));
    double linked = path_seconds(offline, pairs, "");
    printf("With %d two-way links: %.1f µs, %.1f times a plain path (%.1f µs); the first after an "
           "edit takes %.0f µs\n",
           LINKS, linked * 1e6, linked / plain, plain * 1e6, first * 1e6);
}

static void time_hexes(land kind, rng *random)
{
    grid map = simulated_map(kind, (yard_rect){0, 0, 265, 265}, random);
    reference *truth = reference_create_hex(&map);
    scenario pairs = random_pairs(&map, truth, random);
    yard_engine *offline = offline_with(&map);
    if (!yard_engine_edit(offline,
                          "{\"op\":\"world.create\",\"world\":\"w\",\"replace\":true,\"grid\":"
                          "\"odd-r\",\"width\":265,\"height\":265}",
                          map.terrain, grid_area(&map))
             .ok)
        die("cannot create the world");
    double build = offline_job(offline, scenario_job(&pairs, "path", "", QUERIES));
    double fast = path_seconds(offline, &pairs, "");
    double began = cpu_now();
    for (size_t i = 0; i < QUERIES; i++)
        pairs.steps[i].length = reference_astar(truth, pairs.steps[i].from, pairs.steps[i].to).cost;
    double astar = (cpu_now() - began) / QUERIES;
    rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    yard_snapshot *world;
    MUST(yard_snapshot_create(
        (yard_world_spec){map.bounds, YARD_GRID_ODD_R, .terrain = map.terrain}, &world));
    rig_show(&engine, world);
    double sum = 0;
    double worst = 0;
    for (const scenario_step *step = pairs.steps; step < pairs.steps + QUERIES; step++) {
        double excess =
            step->length > 0
                ? rig_path(&engine, (yard_path_query){.from = step->from, .goal.to = step->to})
                              .cost /
                          step->length -
                      1
                : 0;
        sum += excess;
        worst = fmax(worst, excess);
    }
    printf("| %s | %.0f | %.1f | %.0f | %.0f | %.2f | %.1f |\n", land_name(kind), build * 1e3,
           fast * 1e6, astar * 1e6, astar / fast, 100 * sum / QUERIES, 100 * worst);
    yard_snapshot_release(world);
    rig_destroy(&engine);
    yard_engine_destroy(offline);
    reference_destroy(truth);
    free(pairs.steps);
    grid_destroy(&map);
}

void bench_worlds(const char *seed)
{
    rng random = {strtoull(seed, NULL, 10)};
    grid map = grid_create((yard_rect){0, 0, SIDE, SIDE}, 1);
    yard_engine *offline = build_town(&map, &random);
    reference *truth = reference_create(&map);
    scenario pairs = random_pairs(&map, truth, &random);
    time_partial(offline, &pairs, &random);
    time_gates(offline, &pairs, &random);
    time_links(offline, &pairs, &random);
    reference_destroy(truth);
    yard_engine_destroy(offline);
    free(pairs.steps);
    grid_destroy(&map);
    puts("| 70,225 hexes | Build, ms | `fast`, µs | A*, µs | A* / `fast` | Mean excess, % | Worst, "
         "% |\n|---|--:|--:|--:|--:|--:|--:|");
    const land kinds[] = {LAND_BIOMES, LAND_ROADS, LAND_RANDOM_COSTS};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        time_hexes(kinds[i], &random);
}
