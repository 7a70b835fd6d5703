/* How queries and edits grow with the number of links, which are simulated on a published map.
 * PATHYARD_BENCH_ONLY chooses some of the kinds, counts and measures, as in "long,100,1000,fast".
 * Of a group that it does not mention, all are run. */
#include <stdlib.h>
#include <string.h>

#include "maps/query/path/matrix.h"
#include "tests/bench/bench.h"
#include "tests/support/field_check.h"
#include "tests/support/simulated.h"

enum {
    SHORT_REACH = 8,
    LONG_COST = 5,
    SWAMPS = 1000,
    TRIPS = 100,
    EDITS = 21,
    MATRIX_SIDE = 20,
    FIELDS = 3
};

typedef enum { SHORT_TWO_WAY, SHORT_ONE_WAY, LONG_TWO_WAY, ONE_WAY_ON_UNEVEN } link_kind;
typedef enum { FAST, EDIT, GRID, RELINK, EXACT, ANY_ANGLE, MATRIX, FIELD } measure;

static const char *const kinds[] = {"short", "one-way", "long", "uneven", NULL};
static const char *const counts[] = {"0", "1", "10", "50", "100", "400", "1000", "4000", NULL};
static const char *const measures[] = {"fast",      "edit",   "grid",  "relink", "exact",
                                       "any-angle", "matrix", "field", NULL};

static bool is_named(const char *word)
{
    size_t length = strlen(word);
    for (const char *at = getenv("PATHYARD_BENCH_ONLY"); at; at = strchr(at, ',')) {
        at += *at == ',';
        if (strncmp(at, word, length) == 0 && (at[length] == ',' || !at[length]))
            return true;
    }
    return false;
}

static bool is_chosen(const char *const *group, size_t index)
{
    for (const char *const *word = group; *word; word++)
        if (is_named(*word))
            return is_named(group[index]);
    return true;
}

static void apply(yard_snapshot **world, yard_change change)
{
    yard_snapshot *edited;
    MUST(yard_snapshot_edit(*world, &change, 1, &edited, NULL));
    yard_snapshot_release(*world);
    *world = edited;
}

/* A short link costs its longer side, so most save a little. Swamps make the ground uneven. */
static yard_snapshot *linked_world(const grid *map, link_kind kind, int count)
{
    rng random = {1};
    yard_snapshot *world = grid_to_snapshot(map);
    for (int i = 0; kind == ONE_WAY_ON_UNEVEN && i < SWAMPS; i++) {
        yard_absolute_cell at = grid_random_free_cell(map, &random);
        apply(&world, (yard_change){{.rect = {at.x, at.y, 12, 12}}, 3, .action = YARD_PAINT});
    }
    for (int i = 0; i < count;) {
        yard_absolute_cell from = grid_random_free_cell(map, &random);
        yard_rect near = yard_rect_grown((yard_rect){from.x, from.y, 1, 1}, SHORT_REACH);
        yard_absolute_cell to = rng_cell(&random, kind == LONG_TWO_WAY ? map->bounds : near);
        int32_t apart = yard_max(abs(to.x - from.x), abs(to.y - from.y));
        if (!grid_at(map, to) || apart < 2)
            continue;
        char name[16];
        snprintf(name, sizeof name, "link%d", i++);
        const yard_feature link = {
            .name = name,
            .traits = {.kind = YARD_LINK,
                       .link = {from, to, kind == SHORT_TWO_WAY || kind == LONG_TWO_WAY,
                                .cost = kind == LONG_TWO_WAY ? LONG_COST : (uint32_t)apart}}};
        apply(&world, (yard_change){.action = YARD_PLACE, .feature = &link});
    }
    return world;
}

static yard_status find(rig *engine, const scenario *loaded, size_t trip, size_t trips,
                        yard_mode mode)
{
    const scenario_step *step = &loaded->steps[(2 * trip + 1) * loaded->step_count / (2 * trips)];
    const yard_path_query query = {step->from, {.to = step->to}, .mode = mode};
    yard_path path;
    return yard_path_find(engine->nav, engine->searcher, &query, &path);
}

/* The mean of a second pass, so that what is built on first use is not counted. Negative if the
 * mode is not supported. */
static double path_seconds(rig *engine, const scenario *loaded, yard_mode mode)
{
    size_t trips = mode == YARD_MODE_FAST ? TRIPS : TRIPS / 10;
    double began = 0;
    for (int pass = 0; pass < 2; pass++) {
        began = cpu_now();
        for (size_t i = 0; i < trips; i++)
            if (find(engine, loaded, i, trips, mode) != YARD_OK)
                return -1;
    }
    return (cpu_now() - began) / (double)trips;
}

/* The median time of an edit and its navigation grid. RELINK places a link, and the others a small
 * wall; EDIT then finds a path. It has its own cache, so that each version is built from the last.
 */
static double edit_seconds(const scenario *loaded, yard_snapshot *first, measure what)
{
    rng random = {2};
    rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    const yard_nav_spec spec = {.depth = what == EDIT ? YARD_NAV_HIERARCHY : YARD_NAV_GRID_ONLY};
    yard_snapshot *world = yard_snapshot_retain(first);
    MUST(yard_nav_open(engine.cache, world, spec, &engine.nav));
    for (size_t i = 0; what == EDIT && i < EDITS; i++)
        find(&engine, loaded, i, EDITS, YARD_MODE_FAST);
    double seconds[EDITS];
    for (size_t i = 0; i < EDITS; i++) {
        yard_absolute_cell at = grid_random_free_cell(&loaded->map, &random);
        const yard_feature link = {
            .name = "moved",
            .traits = {.kind = YARD_LINK, .link = {at, .to = loaded->steps[0].to}}};
        double began = cpu_now();
        apply(&world, what == RELINK
                          ? (yard_change){.action = YARD_PLACE, .feature = &link}
                          : (yard_change){{.rect = {at.x, at.y, 3, 3}}, .action = YARD_PAINT});
        yard_nav_close(engine.nav);
        MUST(yard_nav_open(engine.cache, world, spec, &engine.nav));
        if (what == EDIT)
            find(&engine, loaded, i, EDITS, YARD_MODE_FAST);
        seconds[i] = cpu_now() - began;
    }
    rig_destroy(&engine);
    yard_snapshot_release(world);
    return quantile(seconds, EDITS, 0.5);
}

static double matrix_seconds(rig *engine, const grid *map)
{
    rng random = {4};
    yard_absolute_cell cells[2 * MATRIX_SIDE];
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        cells[i] = grid_random_free_cell(map, &random);
    double began = cpu_now();
    yard_targets *targets;
    MUST(yard_targets_create(engine->nav, engine->searcher, YARD_MODE_FAST, false, cells,
                             MATRIX_SIDE, &targets));
    double costs[MATRIX_SIDE];
    for (size_t i = MATRIX_SIDE; i < COUNT_OF(cells); i++)
        MUST(yard_targets_measure(targets, engine->searcher, cells[i], costs));
    yard_targets_destroy(targets);
    return cpu_now() - began;
}

static double field_seconds(rig *engine, const grid *map)
{
    rng random = {5};
    double seconds[FIELDS];
    for (int i = 0; i < FIELDS; i++) {
        const yard_field_query query = {.goal.to = grid_random_free_cell(map, &random)};
        yard_field_cache *cache = yard_field_cache_create(0);
        double began = cpu_now();
        free(field_cells(cache, engine, &query, map->bounds));
        seconds[i] = cpu_now() - began;
        yard_field_cache_destroy(cache);
    }
    return quantile(seconds, FIELDS, 0.5);
}

static double seconds_of(measure what, rig *engine, const scenario *loaded, yard_snapshot *world)
{
    if (what == EDIT || what == GRID || what == RELINK)
        return edit_seconds(loaded, world, what);
    yard_mode mode = what == EXACT ? YARD_MODE_EXACT : YARD_MODE_FAST;
    if (what == ANY_ANGLE)
        mode = YARD_MODE_ANY_ANGLE;
    rig_show_for(engine, world, mode);
    if (what == MATRIX)
        return matrix_seconds(engine, &loaded->map);
    return what == FIELD ? field_seconds(engine, &loaded->map) : path_seconds(engine, loaded, mode);
}

static void print_row(const scenario *loaded, link_kind kind, int count)
{
    yard_snapshot *world = linked_world(&loaded->map, kind, count);
    rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    printf("| %s | %d |", kinds[kind], count);
    for (measure what = 0; measures[what]; what++) {
        if (!is_chosen(measures, what))
            continue;
        double seconds = seconds_of(what, &engine, loaded, world);
        if (seconds < 0)
            fputs(" none |", stdout);
        else
            printf(" %.0f |", seconds * 1e6);
    }
    putchar('\n');
    rig_destroy(&engine);
    yard_snapshot_release(world);
}

void bench_links(const char *path)
{
    scenario loaded = scenario_read(path);
    fputs("CPU time in µs.\n\n| Kind | Links |", stdout);
    for (size_t i = 0; measures[i]; i++)
        if (is_chosen(measures, i))
            printf(" %s |", measures[i]);
    fputs("\n|---|--:|", stdout);
    for (size_t i = 0; measures[i]; i++)
        fputs(is_chosen(measures, i) ? "--:|" : "", stdout);
    putchar('\n');
    for (link_kind kind = 0; kinds[kind]; kind++)
        for (size_t i = 0; counts[i]; i++)
            if (is_chosen(kinds, kind) && is_chosen(counts, i))
                print_row(&loaded, kind, (int)strtol(counts[i], NULL, 10));
    scenario_destroy(&loaded);
}
