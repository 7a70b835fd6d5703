/* Reads the IntGrid layers of an LDtk project, or of one level's file, into terrain. */
#include <math.h>
#include <stdlib.h>

#include "maps/formats/ldtk/layers.h"
#include "maps/formats/readers.h"
#include "maps/formats/symbols.h"

enum { CACHED_VALUES = 509 };

typedef struct {
    const yard_reading *in;
    yard_ldtk_levels levels;
    yard_ldtk_layers layers;
    int32_t cell_size; /* in pixels: that of the finest layer that is used */
    uint64_t work;
    yard_symbols symbols;
    yard_listing blocking; /* the values that block for their layer's name alone */
    yard_listing moved;    /* the layers that have an offset */

    const yard_ldtk_layer *layer; /* the one being painted */
    struct known_value {
        bool is_set;
        json_int_t value;
        int terrain;
    } known[CACHED_VALUES]; /* a cache of terrain_of for that layer */
} project;

static bool settle_cell_size(project *ldtk)
{
    const yard_ldtk_layer *finest = ldtk->layers.items;
    for (size_t i = 0; i < ldtk->layers.count; i++) {
        const yard_ldtk_layer *layer = &ldtk->layers.items[i];
        if (layer->is_used == finest->is_used ? layer->grid_size < finest->grid_size
                                              : layer->is_used)
            finest = layer;
    }
    ldtk->cell_size = finest->grid_size;
    ldtk->in->map->frame.cell_size = fmin(finest->grid_size, YARD_MAX_CELL_SIZE);
    for (size_t i = 0; i < ldtk->layers.count; i++) {
        const yard_ldtk_layer *layer = &ldtk->layers.items[i];
        if (layer->is_used && layer->grid_size % finest->grid_size != 0)
            return YARD_REFUSE(ldtk->in, 0,
                               "the %d-pixel cells of \"%.80s\" do not divide into the %d-pixel "
                               "cells of \"%.80s\"; leave one out with --layer NAME=ignore (world "
                               "file: layers)",
                               layer->grid_size, layer->name, finest->grid_size, finest->name);
    }
    return true;
}

/* A level that is off the grid goes to the nearest cell. Part cells at its far edges count. */
static yard_rect cells_of(const project *ldtk, const yard_ldtk_level *level)
{
    double size = ldtk->cell_size;
    yard_rect box = level->pixels;
    return (yard_rect){(int32_t)floor(box.x / size + 0.5), (int32_t)floor(box.y / size + 0.5),
                       (int32_t)ceil(box.width / size), (int32_t)ceil(box.height / size)};
}

static uint8_t *cell_at(const yard_map *map, int32_t x, int32_t y)
{
    return map->terrain + (size_t)(y - map->origin.y) * (size_t)map->width +
           (size_t)(x - map->origin.x);
}

static bool allocate(const project *ldtk)
{
    const yard_reading *in = ldtk->in;
    yard_rect box = {0};
    for (size_t i = 0; i < ldtk->levels.count; i++)
        box = yard_rect_around(box, cells_of(ldtk, &ldtk->levels.items[i]));
    in->map->origin = (yard_absolute_cell){box.x, box.y, 0};
    return yard_reading_allocate(in, box.width, box.height) ||
           (ldtk->levels.count > 1 &&
            YARD_REFUSE(in, 0, "%.200s; choose fewer levels with --level NAME (world file: levels)",
                        in->error->cause));
}

/* Gives each level its default terrain. What lies between levels stays blocked. */
static bool fill_levels(project *ldtk)
{
    const yard_reading *in = ldtk->in;
    int terrain = yard_legend_number(in->legend, YARD_KEY_DEFAULT);
    for (size_t i = 0; i < ldtk->levels.count; i++) {
        const yard_ldtk_level *level = &ldtk->levels.items[i];
        yard_rect box = cells_of(ldtk, level);
        if (!yard_reading_spend(in, &ldtk->work, i))
            return false;
        for (size_t j = 0; j < i; j++)
            if (!yard_rect_empty(yard_rect_overlap(level->pixels, ldtk->levels.items[j].pixels)))
                return YARD_REFUSE(
                    in, 0,
                    "its levels \"%.80s\" and \"%.80s\" overlap; choose with --level "
                    "NAME (world file: levels)",
                    ldtk->levels.items[j].name, level->name);
        for (int32_t y = box.y; y < box.y + box.height; y++)
            memset(cell_at(in->map, box.x, y), terrain == YARD_UNSET ? 1 : terrain,
                   (size_t)box.width);
    }
    return true;
}

/* YARD_UNSET leaves the cell as it is. */
static int terrain_of(project *ldtk, json_int_t value)
{
    const yard_ldtk_layer *layer = ldtk->layer;
    const json_t *listed = json_object_get(layer->values, yard_sprintf("%lld", value).text);
    if (listed || value == 0)
        return listed ? (int)json_integer_value(listed) : YARD_UNSET;
    ldtk->work += 256 + json_array_size(json_object_get(layer->definition, "intGridValues"));
    yard_string name = yard_ldtk_name_value(layer, value);
    if (layer->is_collision)
        yard_listing_add(&ldtk->blocking, name.text);
    if (layer->terrain == YARD_UNSET && !ldtk->in->legend->of[YARD_KEY_DEFAULT])
        yard_listing_add(&ldtk->symbols.unknown,
                         yard_sprintf("%.80s:%s", layer->name, name.text).text);
    return layer->terrain;
}

/* Rounded to cells. A tie goes to the nearer, as it does in a Tiled map. */
static int32_t offset_in_cells(const project *ldtk, int32_t pixels)
{
    int32_t cells = (2 * abs(pixels) + ldtk->cell_size - 1) / (2 * ldtk->cell_size);
    return pixels < 0 ? -cells : cells;
}

/* Fills the part of a square that is in the level. */
static void fill(const yard_map *map, yard_rect level, int64_t x, int64_t y, int32_t side,
                 uint8_t terrain)
{
    int64_t left = x > 0 ? x : 0;
    int64_t right = x + side < level.width ? x + side : level.width;
    for (int64_t row = y > 0 ? y : 0; left < right && row < y + side && row < level.height; row++)
        memset(cell_at(map, level.x + (int32_t)left, level.y + (int32_t)row), terrain,
               (size_t)(right - left));
}

static bool refuse_data(const project *ldtk, const yard_ldtk_level *level, const char *fault)
{
    return YARD_REFUSE(
        ldtk->in, 0,
        "layer \"%.80s\" of level \"%.80s\" %s; save the project again from LDtk 1.0 "
        "or later",
        ldtk->layer->name, level->name, fault);
}

static bool paint_instance(project *ldtk, const yard_ldtk_level *level, const json_t *instance)
{
    const yard_reading *in = ldtk->in;
    yard_rect own; /* its offset in pixels, and its size in its own cells */
    int32_t grid_size;
    if (!yard_ldtk_integer(in, instance, "__pxTotalOffsetX", -YARD_LDTK_MAX_PIXEL, &own.x) ||
        !yard_ldtk_integer(in, instance, "__pxTotalOffsetY", -YARD_LDTK_MAX_PIXEL, &own.y) ||
        !yard_ldtk_integer(in, instance, "__cWid", 0, &own.width) ||
        !yard_ldtk_integer(in, instance, "__cHei", 0, &own.height) ||
        !yard_ldtk_integer(in, instance, "__gridSize", 1, &grid_size))
        return false;
    const json_t *cells = json_object_get(instance, "intGridCsv");
    if (!json_is_array(cells) || json_array_size(cells) != yard_rect_area(own))
        return refuse_data(ldtk, level, "lacks an intGridCsv with a value for each cell");
    if (grid_size != ldtk->layer->grid_size)
        return refuse_data(ldtk, level, "has another grid size than in the first level");
    if (own.x || own.y)
        yard_listing_add(&ldtk->moved, ldtk->layer->name);
    yard_rect box = cells_of(ldtk, level);
    yard_cell shift = {offset_in_cells(ldtk, own.x), offset_in_cells(ldtk, own.y)};
    int32_t side = grid_size / ldtk->cell_size;
    for (size_t i = 0; i < json_array_size(cells); i++) {
        json_int_t value = json_integer_value(json_array_get(cells, i));
        if (!json_is_integer(json_array_get(cells, i)) || value < 0)
            return refuse_data(ldtk, level, "holds something that is not an IntGrid value");
        struct known_value *known = &ldtk->known[value % CACHED_VALUES];
        if (!known->is_set || known->value != value) {
            *known = (struct known_value){true, value, terrain_of(ldtk, value)};
            if (!yard_reading_spend(in, &ldtk->work, 0))
                return false;
        }
        if (known->terrain != YARD_UNSET)
            fill(in->map, box, shift.x + (int64_t)i % own.width * side,
                 shift.y + (int64_t)i / own.width * side, side, (uint8_t)known->terrain);
    }
    return yard_reading_spend(in, &ldtk->work, yard_rect_area(box));
}

static bool paint_level(project *ldtk, const yard_ldtk_level *level)
{
    for (size_t i = 0; i < json_array_size(level->layers); i++) {
        const json_t *instance = json_array_get(level->layers, i);
        if (strcmp(yard_node_text(instance, "__identifier"), ldtk->layer->name) == 0)
            return paint_instance(ldtk, level, instance);
    }
    return refuse_data(ldtk, level, "is missing");
}

/* Upper layers beat lower ones, but Collision blocks wherever it is in the stack. */
static bool paint_layers(project *ldtk)
{
    for (int is_collision = false; is_collision <= true; is_collision++) {
        for (size_t i = 0; i < ldtk->layers.count; i++) {
            ldtk->layer = &ldtk->layers.items[i];
            if (!ldtk->layer->is_used || ldtk->layer->is_collision != is_collision)
                continue;
            memset(ldtk->known, 0, sizeof ldtk->known);
            for (size_t j = 0; j < ldtk->levels.count; j++)
                if (!paint_level(ldtk, &ldtk->levels.items[j]))
                    return false;
        }
    }
    return yard_symbols_check(
        &ldtk->symbols, "values",
        "give --value V=TERRAIN for each, or --layer NAME=TERRAIN or "
        "--default TERRAIN for the rest (world file: values, layers, default)");
}

static void add_notes(const project *ldtk)
{
    yard_listing levels = {0};
    yard_listing used = {0};
    yard_listing unused = {0};
    for (size_t i = 0; i < ldtk->levels.count; i++)
        yard_listing_add(&levels, ldtk->levels.items[i].name);
    for (size_t i = 0; i < ldtk->layers.count; i++)
        yard_listing_add(ldtk->layers.items[i].is_used ? &used : &unused,
                         ldtk->layers.items[i].name);
    yard_reading_note_names(ldtk->in, "levels", &levels);
    yard_reading_note(ldtk->in, "a cell is %d pixels", ldtk->cell_size);
    yard_reading_note_names(ldtk->in, "layers used", &used);
    yard_reading_note_names(ldtk->in, "values that block", &ldtk->blocking);
    yard_reading_note_names(ldtk->in, "layers moved by their offsets", &ldtk->moved);
    yard_reading_note_names(ldtk->in, "IntGrid layers not used", &unused);
}

bool yard_ldtk_read(const yard_reading *in, const yard_source *source)
{
    json_t *root = yard_source_parse_json(in, source);
    project ldtk = {.in = in, .symbols = {.in = in, .key = YARD_KEY_VALUES}};
    bool ok = root && yard_ldtk_levels_choose(in, root, &ldtk.levels) &&
              yard_ldtk_layers_find(in, root, ldtk.levels.items, &ldtk.layers) &&
              settle_cell_size(&ldtk) && allocate(&ldtk) && fill_levels(&ldtk) &&
              paint_layers(&ldtk);
    if (ok)
        add_notes(&ldtk);
    for (size_t i = 0; i < ldtk.layers.count; i++)
        json_decref(ldtk.layers.items[i].values);
    free(ldtk.layers.items);
    free(ldtk.levels.items);
    json_decref(root);
    return ok;
}
