/* How far `fast` answers are from the shortest where costs differ, and what such ground costs in
 * time and memory. All worlds are simulated. */
#include <stdlib.h>
#include <string.h>

#include "maps/query/path/matrix.h"
#include "tests/bench/bench.h"
#include "tests/support/contrast.h"
#include "tests/support/excess.h"
#include "tests/support/field_check.h"
#include "tests/support/simulated.h"

static const int32_t ratios[] = {1, 2, 5, 20, 100, 1000, 10000};

enum { RATIOS = COUNT_OF(ratios), SIDE = 416, GOAL_SETS = 4, TRIPS = 45 };

typedef struct {
    excess of[ANSWER_KINDS];
} row;

static void print_heading(const char *first)
{
    printf("\n| %s |", first);
    for (answer_kind kind = 0; kind < ANSWER_KINDS; kind++)
        printf(" %s |", answer_name(kind));
    puts("\n|---|--:|--:|--:|--:|--:|");
}

static void print_row(const char *name, const row *found)
{
    printf("| %s |", name);
    for (const excess *one = found->of; one < found->of + ANSWER_KINDS; one++)
        if (one->count)
            printf(" %.2f, %.1f, %.1f |", 100 * excess_mean(one), 100 * excess_p99(one),
                   100 * one->worst);
        else
            printf(" |");
    puts("");
}

static void merge(row *into, const row *other)
{
    for (answer_kind kind = 0; kind < ANSWER_KINDS; kind++)
        excess_merge(&into->of[kind], &other->of[kind]);
}

static void measure_world(contrast spec, rng *random, row *found)
{
    yard_snapshot *world = contrast_world(spec, random);
    rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    rig_show(&engine, world);
    memset(found, 0, sizeof *found);
    for (int set = 0; set < GOAL_SETS; set++)
        excess_measure(&engine, set ? 1 : (size_t)rng_between(random, 2, 3), TRIPS, random,
                       found->of);
    rig_destroy(&engine);
    yard_snapshot_release(world);
}

void bench_contrast(const char *seeds)
{
    struct {
        row world, all, by_ratio[RATIOS], by_kind[CONTRAST_KINDS], by_rules[RULES_COUNT];
    } *found = must_allocate(1, sizeof *found);
    char *rest;
    uint64_t first = strtoull(seeds, &rest, 10);
    uint64_t last = *rest ? strtoull(rest + 1, NULL, 10) : first;
    /* Ten seeds in a row give each kind and ratio every set of rules. */
    for (uint64_t seed = first; seed <= last; seed++) {
        for (size_t i = 0; i < (size_t)RATIOS * CONTRAST_KINDS; i++) {
            rng random = {seed * 1000 + i};
            contrast spec = {i / RATIOS, (seed + i) % RULES_COUNT, ratios[i % RATIOS], SIDE};
            measure_world(spec, &random, &found->world);
            merge(&found->by_ratio[i % RATIOS], &found->world);
            if (spec.ratio == 1)
                continue;
            merge(&found->by_kind[spec.kind], &found->world);
            merge(&found->by_rules[spec.rules], &found->world);
            merge(&found->all, &found->world);
        }
    }
    puts("Excess over the shortest, %: mean, p99, worst. Only the first row has the ratio 1.");
    print_heading("Ratio of costs");
    for (size_t i = 0; i < RATIOS; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", ratios[i]);
        print_row(name, &found->by_ratio[i]);
    }
    print_row("2 to 10000", &found->all);
    print_heading("Map");
    for (contrast_kind kind = 0; kind < CONTRAST_KINDS; kind++)
        print_row(contrast_kind_name(kind), &found->by_kind[kind]);
    print_heading("Rules");
    for (contrast_rules rules = 0; rules < RULES_COUNT; rules++)
        print_row(contrast_rules_name(rules), &found->by_rules[rules]);
    free(found);
}

static yard_absolute_cell free_cell(const rig *engine, yard_rect area, rng *random)
{
    for (;;) {
        yard_absolute_cell cell = rng_cell(random, area);
        if (yard_nav_reach(engine->nav, cell, cell) == YARD_OK)
            return cell;
    }
}

/* Of paths whose ends are within `reach` cells of each other. */
static double path_seconds(rig *engine, yard_rect bounds, int32_t reach, rng *random)
{
    enum { PATHS = 1000 };
    double began = cpu_now();
    for (int i = 0; i < PATHS; i++) {
        yard_path_query query = {.from = free_cell(engine, bounds, random)};
        yard_rect around = yard_rect_grown(yard_rect_of(yard_coordinates(query.from)), reach);
        query.goal.to = free_cell(engine, yard_rect_overlap(bounds, around), random);
        if (yard_nav_reach(engine->nav, query.from, query.goal.to) == YARD_OK)
            rig_path(engine, query);
    }
    return (cpu_now() - began) / PATHS;
}

static double matrix_seconds(rig *engine, yard_rect bounds, rng *random)
{
    enum { CELLS = 64 };
    yard_absolute_cell cells[CELLS];
    double costs[CELLS];
    for (int i = 0; i < CELLS; i++)
        cells[i] = free_cell(engine, bounds, random);
    double began = cpu_now();
    yard_targets *targets;
    MUST(yard_targets_create(engine->nav, engine->searcher, YARD_MODE_FAST, false, cells, CELLS,
                             &targets));
    for (int i = 0; i < CELLS; i++)
        MUST(yard_targets_measure(targets, engine->searcher, cells[i], costs));
    yard_targets_destroy(targets);
    return cpu_now() - began;
}

static double field_seconds(rig *engine, yard_rect bounds, rng *random)
{
    enum { FIELDS = 10 };
    yard_field_cache *cache = yard_field_cache_create(RIG_BUDGET_BYTES);
    double began = cpu_now();
    for (int i = 0; i < FIELDS; i++) {
        yard_absolute_cell goal = free_cell(engine, bounds, random);
        free(field_cells(cache, engine, &(yard_field_query){.goal.to = goal}, bounds));
    }
    double seconds = (cpu_now() - began) / FIELDS;
    yard_field_cache_destroy(cache);
    return seconds;
}

/* Of an 8 by 8 wall and the navigation grid's update. */
static double edit_seconds(rig *engine, yard_snapshot **world, rng *random)
{
    enum { EDITS = 20 };
    double began = cpu_now();
    for (int i = 0; i < EDITS; i++) {
        yard_absolute_cell at = rng_cell(random, yard_snapshot_bounds(*world));
        edit_world(world, &(yard_change){.shape.rect = {at.x, at.y, 8, 8}}, 1);
        rig_show(engine, *world);
    }
    return (cpu_now() - began) / EDITS;
}

/* Releases the world. */
static void time_world(const char *name, yard_snapshot *world, rng *random)
{
    yard_rect bounds = yard_snapshot_bounds(world);
    rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    double began = cpu_now();
    rig_show(&engine, world);
    printf("| %s | %.0f", name, (cpu_now() - began) * 1e3);
    printf(" | %.0f",
           (double)yard_cache_read_stats(engine.cache).bytes / bounds.width / bounds.height);
    printf(" | %.0f", path_seconds(&engine, bounds, YARD_MAX_SIDE, random) * 1e6);
    printf(" | %.0f", path_seconds(&engine, bounds, 64, random) * 1e6);
    printf(" | %.1f", matrix_seconds(&engine, bounds, random) * 1e3);
    printf(" | %.1f", field_seconds(&engine, bounds, random) * 1e3);
    printf(" | %.1f |\n", edit_seconds(&engine, &world, random) * 1e3);
    rig_destroy(&engine);
    yard_snapshot_release(world);
}

void bench_contrast_speed(const char *side)
{
    static const land lands[] = {LAND_SCATTERED_10, LAND_ROOMS,  LAND_ROADS,
                                 LAND_RANDOM_COSTS, LAND_BIOMES, LAND_SLOPES};
    static const contrast contrasts[] = {{CONTRAST_ROADS, .ratio = 3},
                                         {CONTRAST_ROADS, .ratio = 1000},
                                         {CONTRAST_PENALTIES, .ratio = 1000}};
    int32_t cells = (int32_t)strtol(side, NULL, 10);
    puts("| Map | Build, ms | Bytes a cell | Path, µs | Path within 64 cells, µs | 64 × 64 matrix, "
         "ms | Field, ms | Edit, ms |\n|---|--:|--:|--:|--:|--:|--:|--:|");
    for (size_t i = 0; i < COUNT_OF(lands); i++) {
        rng random = {1};
        time_world(land_name(lands[i]),
                   simulated_world(lands[i], (yard_rect){0, 0, cells, cells}, &random), &random);
    }
    for (size_t i = 0; i < COUNT_OF(contrasts); i++) {
        rng random = {1};
        contrast spec = contrasts[i];
        spec.side = cells;
        char name[64];
        snprintf(name, sizeof name, "%s, %d:1", contrast_kind_name(spec.kind), spec.ratio);
        time_world(name, contrast_world(spec, &random), &random);
    }
}
