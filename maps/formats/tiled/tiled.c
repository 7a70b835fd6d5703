/* Reads a Tiled map: the order of the steps, and the world that comes of them. */
#include <stdlib.h>

#include "maps/formats/foreign.h"
#include "maps/formats/readers.h"
#include "maps/formats/tiled/areas.h"
#include "maps/formats/tiled/layers.h"
#include "maps/formats/tiled/objects.h"
#include "maps/formats/tiled/survey.h"
#include "maps/formats/tiled/tiles.h"
#include "maps/formats/tiled/tilesets.h"

static bool check_is_map(const yard_tiled *tiled)
{
    if (!yard_foreign_check_json(tiled->in, tiled->root))
        return false;
    const char *type = yard_node_text(tiled->root, "type");
    if (strcmp(type, "tileset") == 0 || strcmp(type, "template") == 0)
        return YARD_REFUSE(tiled->in, 0, "it is a Tiled %s; load a map that uses it", type);
    return strcmp(type, "map") == 0 || json_is_array(json_object_get(tiled->root, "layers")) ||
           YARD_REFUSE(tiled->in, 0,
                       "this JSON is neither a Tiled map nor an LDtk project; a world file's name "
                       "ends in .yaml");
}

static bool settle_grid(const yard_tiled *tiled)
{
    const yard_reading *in = tiled->in;
    const char *asked = yard_legend_grid(in->legend);
    in->map->grid = yard_space_grid(&tiled->space);
    const char *own = in->map->grid ? in->map->grid : "square";
    if (asked && strcmp(asked, own) != 0)
        return YARD_REFUSE(in, 0, "its grid is %s, and cannot be %s", own, asked);
    return asked || tiled->space.orientation != YARD_STAGGERED ||
           YARD_REFUSE(in, 0,
                       "it is staggered isometric, and no grid numbers its cells that way; --grid "
                       "square (world file: grid) renumbers them along the diamonds' own axes");
}

static bool is_used(const yard_tiled *tiled, const yard_layer *layer)
{
    return layer->terrain != YARD_IGNORED &&
           (layer->terrain != YARD_UNSET || (layer->gives_areas && layer->has_objects) ||
            yard_tiled_uses_tiles(tiled));
}

/* Upper layers beat lower ones, but shapes and Collision block wherever they are in the stack. */
static bool read_layers(yard_tiled *tiled)
{
    enum { ORDINARY, SHAPES, COLLISION };
    bool ok = true;
    for (int pass = ORDINARY; pass <= COLLISION; pass++) {
        for (size_t i = 0; ok && i < tiled->layers.count; i++) {
            const yard_layer *layer = &tiled->layers.items[i];
            if (!is_used(tiled, layer))
                continue;
            if (pass == (layer->is_collision ? COLLISION : ORDINARY))
                ok = layer->has_objects ? yard_objects_read_layer(tiled, layer)
                                        : yard_tiles_read(tiled, layer, YARD_PAINT_TERRAIN);
            else if (pass == SHAPES && !layer->has_objects && yard_tiled_uses_shapes(tiled))
                ok = yard_tiles_read(tiled, layer, YARD_BLOCK_SHAPES) &&
                     yard_areas_add_fence_of(tiled, layer->name, NULL);
        }
    }
    return ok;
}

static void note_layers(const yard_tiled *tiled)
{
    yard_listing used = {0};
    yard_listing unused = {0};
    yard_listing moved = {0};
    for (size_t i = 0; i < tiled->layers.count; i++) {
        const yard_layer *layer = &tiled->layers.items[i];
        yard_listing_add(is_used(tiled, layer) ? &used : &unused, layer->name);
        if (is_used(tiled, layer) && (layer->offset.x != 0 || layer->offset.y != 0))
            yard_listing_add(&moved, layer->name);
    }
    yard_reading_note_names(tiled->in, "layers used", &used);
    yard_reading_note_names(tiled->in, "layers moved by their offsets", &moved);
    yard_reading_note_names(tiled->in, "layers not used", &unused);
}

/* The world's cell for a place in the terrain. */
static yard_cell world_cell_at(const yard_tiled *tiled, int32_t index)
{
    yard_rect bounds = tiled->bounds;
    return yard_space_world_cell(&tiled->space, (yard_cell){bounds.x + index % bounds.width,
                                                            bounds.y + index / bounds.width});
}

/* The diamonds fill a slanted part of the new rectangle, and the rest is blocked. */
static bool renumber_staggered(const yard_tiled *tiled)
{
    yard_map *map = tiled->in->map;
    int32_t count = map->width * map->height;
    yard_rect box = {0};
    for (int32_t i = 0; i < count; i++)
        box = yard_rect_around(box, yard_rect_of(world_cell_at(tiled, i)));
    uint8_t *terrain = map->terrain;
    map->origin = (yard_absolute_cell){box.x, box.y, 0};
    bool ok = yard_reading_allocate(tiled->in, box.width, box.height);
    for (int32_t i = 0; ok && i < count; i++) {
        yard_cell cell = world_cell_at(tiled, i);
        map->terrain[(cell.y - box.y) * box.width + cell.x - box.x] = terrain[i];
    }
    if (map->terrain != terrain) /* it is still the map's if the new size was refused */
        free(terrain);
    yard_reading_note(tiled->in, "the staggered cells are renumbered, and the corners are blocked");
    return ok;
}

static bool read_map(yard_tiled *tiled)
{
    const yard_reading *in = tiled->in;
    if (!check_is_map(tiled) || !yard_space_read(in, tiled->root, &tiled->space) ||
        !yard_tilesets_list(tiled) || !yard_layers_find(tiled) || !settle_grid(tiled) ||
        !yard_tilesets_resolve_legend(tiled) || !yard_survey_check_legend(tiled) ||
        !yard_tiles_find_bounds(tiled) ||
        !yard_reading_allocate(in, tiled->bounds.width, tiled->bounds.height))
        return false;
    yard_map *map = in->map;
    size_t count = (size_t)map->width * (size_t)map->height;
    int fill = yard_legend_number(in->legend, YARD_KEY_DEFAULT);
    memset(map->terrain, fill == YARD_UNSET ? 1 : fill, count);
    map->origin = (yard_absolute_cell){tiled->bounds.x, tiled->bounds.y, 0};
    note_layers(tiled);
    if (!yard_space_frame(&tiled->space, tiled->bounds, &map->frame) &&
        !in->legend->of[YARD_KEY_CELL_SIZE])
        yard_reading_note(in, "its tiles are not squares or regular hexagons, so a cell is 1 unit "
                              "wide; --cell-size (world file: cell_size) sets that");
    if (fill == YARD_UNSET && yard_tiled_is_infinite(tiled)) {
        tiled->painted = calloc(count, 1);
        if (!yard_got_memory(in, tiled->painted))
            return false;
    }
    if (!read_layers(tiled) || (tiled->painted && !yard_tiles_block_unpainted(tiled)))
        return false;
    for (size_t i = 0; tiled->in_objects && i < count; i++)
        map->cells_in_objects += tiled->in_objects[i] && map->terrain[i];
    return tiled->space.orientation != YARD_STAGGERED || renumber_staggered(tiled);
}

bool yard_tiled_read(const yard_reading *in, const yard_source *source)
{
    json_t *root = yard_tiled_parse(in, source);
    yard_tiled tiled = {.in = in,
                        .root = root,
                        .files = json_object(),
                        .tile_terrains = json_object(),
                        .area_names = json_object()};
    bool ok = root && yard_got_memory(in, tiled.files && tiled.tile_terrains && tiled.area_names) &&
              read_map(&tiled);
    free(tiled.layers.items);
    free(tiled.groups.items);
    free(tiled.tilesets.items);
    free(tiled.edges.items);
    free(tiled.painted);
    free(tiled.outline.items);
    free(tiled.covered.items);
    free(tiled.in_objects);
    json_decref(tiled.files);
    json_decref(tiled.classes);
    json_decref(tiled.tile_terrains);
    json_decref(tiled.area_names);
    json_decref(root);
    return ok;
}
