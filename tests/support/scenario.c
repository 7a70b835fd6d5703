#include "tests/support/scenario.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "maps/formats/map.h"
#include "tests/support/must.h"

enum { MAX_WORD = 4096 };

typedef struct {
    FILE *file;
    const char *path;
    char word[MAX_WORD];
} words;

static words open_words(const char *path)
{
    words in = {.file = fopen(path, "re"), .path = path};
    if (!in.file)
        die("cannot open %s", path);
    return in;
}

static bool next_word(words *in)
{
    return fscanf(in->file, "%4095s", in->word) == 1;
}

static bool skip_past(words *in, const char *word)
{
    while (next_word(in))
        if (strcmp(in->word, word) == 0)
            return true;
    return false;
}

static double next_number(words *in)
{
    char *end = in->word;
    double number = next_word(in) ? strtod(in->word, &end) : 0;
    if (end == in->word || *end)
        die("%s: expected a number, found \"%s\"", in->path, in->word);
    return number;
}

static yard_absolute_cell next_cell(words *in)
{
    int32_t x = (int32_t)next_number(in);
    return (yard_absolute_cell){x, (int32_t)next_number(in)};
}

static scenario_step next_query(words *in)
{
    scenario_step step = {.patch = -1, .from = next_cell(in)};
    step.to = next_cell(in);
    step.length = next_number(in);
    return step;
}

static void add_step(scenario *loaded, scenario_step step)
{
    loaded->steps = must_grow(loaded->steps, loaded->step_count, sizeof step);
    loaded->steps[loaded->step_count++] = step;
}

static scenario named_after(const char *path)
{
    scenario loaded = {0};
    const char *name = basename(path);
    snprintf(loaded.name, sizeof loaded.name, "%.*s", (int)strcspn(name, "."), name);
    return loaded;
}

static void sibling_path(const char *path, const char *ending, char sibling[MAX_WORD])
{
    snprintf(sibling, MAX_WORD, "%.*s%s", (int)(strlen(path) - strlen(".scen")), path, ending);
}

glob_t scenario_files(const char *folder, const char *pattern)
{
    char full[MAX_WORD];
    snprintf(full, sizeof full, "%s/%s", folder, pattern);
    glob_t found = {0};
    if (glob(full, 0, NULL, &found) != 0)
        die("no file matches %s", full);
    return found;
}

scenario scenario_read(const char *path)
{
    scenario loaded = named_after(path);
    char map_path[MAX_WORD];
    sibling_path(path, "", map_path);
    yard_map map;
    yard_map_error error;
    if (!yard_map_read(map_path, (yard_map_flags){0}, &map, &error))
        die("%s:%zu: %s", map_path, error.line, error.cause);
    loaded.map = (grid){{0, 0, map.width, map.height}, map.terrain};

    words in = open_words(path);
    skip_past(&in, "version");
    next_number(&in);
    while (next_word(&in)) { /* the bucket */
        next_word(&in);      /* the map's name */
        next_cell(&in);      /* its size */
        scenario_step step = next_query(&in);
        /* These files give 0 for the length where there is no path. */
        if (step.length == 0 && !cell_equal(step.from, step.to))
            step.length = -1;
        add_step(&loaded, step);
    }
    fclose(in.file);
    return loaded;
}

static grid next_blank_map(words *in)
{
    skip_past(in, "height");
    int32_t height = (int32_t)next_number(in);
    skip_past(in, "width");
    return grid_create((yard_rect){0, 0, (int32_t)next_number(in), height}, 1);
}

static void read_patches(scenario *loaded, const char *path)
{
    words in = open_words(path);
    while (skip_past(&in, "patch")) {
        grid patch = next_blank_map(&in);
        skip_past(&in, "map");
        for (int32_t y = 0; y < patch.bounds.height && next_word(&in); y++)
            for (int32_t x = 0; in.word[x]; x++)
                grid_set(&patch, (yard_absolute_cell){x, y}, strchr(".GS", in.word[x]) != NULL);
        loaded->patches = must_grow(loaded->patches, loaded->patch_count, sizeof patch);
        loaded->patches[loaded->patch_count++] = patch;
    }
    fclose(in.file);
}

scenario scenario_read_dynamic(const char *path)
{
    scenario loaded = named_after(path);
    char patch_path[MAX_WORD];
    sibling_path(path, ".patch", patch_path);
    read_patches(&loaded, patch_path);

    words in = open_words(path);
    loaded.map = next_blank_map(&in);
    skip_past(&in, "commands");
    while (next_word(&in)) {
        bool is_patch = strcmp(in.word, "P") == 0;
        next_number(&in); /* the bucket */
        if (is_patch) {
            int patch = (int)next_number(&in);
            add_step(&loaded, (scenario_step){.patch = patch, .from = next_cell(&in)});
        } else {
            add_step(&loaded, next_query(&in));
        }
    }
    fclose(in.file);
    return loaded;
}

void scenario_destroy(scenario *loaded)
{
    grid_destroy(&loaded->map);
    for (size_t i = 0; i < loaded->patch_count; i++)
        grid_destroy(&loaded->patches[i]);
    free(loaded->patches);
    free(loaded->steps);
}

static yard_absolute_cell transformed(yard_absolute_cell cell, yard_rect bounds, unsigned mirrors,
                                      yard_absolute_cell margin)
{
    if (mirrors & 1)
        cell.x = bounds.width - 1 - cell.x;
    if (mirrors & 2)
        cell.y = bounds.height - 1 - cell.y;
    if (mirrors & 4)
        cell = (yard_absolute_cell){cell.y, cell.x};
    return (yard_absolute_cell){cell.x + margin.x, cell.y + margin.y};
}

void scenario_transform(scenario *loaded, unsigned mirrors, yard_absolute_cell margin)
{
    grid *map = &loaded->map;
    yard_rect bounds = map->bounds;
    yard_absolute_cell size =
        transformed((yard_absolute_cell){bounds.width, bounds.height}, bounds, mirrors & 4, margin);
    grid moved = grid_create((yard_rect){0, 0, size.x, size.y}, 0);
    for (size_t i = 0; i < grid_area(map); i++)
        grid_set(&moved, transformed(grid_cell(map, i), bounds, mirrors, margin), map->terrain[i]);
    for (size_t i = 0; i < loaded->step_count; i++) {
        scenario_step *step = &loaded->steps[i];
        step->from = transformed(step->from, bounds, mirrors, margin);
        step->to = transformed(step->to, bounds, mirrors, margin);
    }
    grid_destroy(map);
    *map = moved;
}

bool scenario_length_matches(double published, double cost)
{
    /* Files give six digits or two decimals, from sums that were kept in single precision. */
    return fabs(cost - published) <= fmax(0.00501, 1e-5 * published);
}
