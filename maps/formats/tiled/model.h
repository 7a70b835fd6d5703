/* A Tiled map while it is read: what the files of this folder share. */
#pragma once
#include "maps/base/array.h"
#include "maps/formats/legend.h"
#include "maps/formats/tiled/document.h"
#include "maps/formats/tiled/space.h"

/* The high bits of a global tile ID. On hexagons the last two are turns of 60 and 120 degrees. */
#define YARD_GID_FLIP_X 0x80000000U
#define YARD_GID_FLIP_Y 0x40000000U
#define YARD_GID_TRANSPOSE 0x20000000U
#define YARD_GID_TURN_120 0x10000000U
#define YARD_GID_TILE 0x0FFFFFFFU

/* A layer of tiles or objects, with what its groups hand down. */
typedef struct {
    const json_t *node;
    const char *name;
    bool has_objects;
    size_t group;      /* its place in the groups, from 1; 0 if it is in none */
    yard_point offset; /* on the screen */
    int terrain;       /* from the legend: a byte, YARD_UNSET or YARD_IGNORED */
    bool is_collision; /* it blocks because of its name alone */
    bool gives_areas;  /* the legend lists it under `objects` */
} yard_layer;

typedef struct {
    uint32_t first_gid;
    const json_t *reference; /* in the map; it is the tileset too, unless it has a source */
} yard_tileset;

/* What is known of one tile. The documents own all of it. */
typedef struct {
    const json_t *tileset;
    const json_t *node;                            /* NULL if the tileset says nothing of it */
    const json_t *shapes;                          /* NULL if it has no collision shapes */
    const json_t *properties, *tileset_properties; /* NULL unless the legend has properties */
    int terrain;    /* from the legend's tiles and properties, or YARD_UNSET */
    bool is_listed; /* in the legend's tiles */
} yard_tile;

/* Between two cells, as the map numbers them, in reading order. */
typedef struct {
    yard_cell first, second;
} yard_tiled_edge;

/* What has been painted on a cell. */
enum { YARD_PAINTED_TILE = 1, YARD_PAINTED_SHAPE = 2 };

typedef struct {
    const yard_reading *in;
    const json_t *root;
    yard_space space;
    yard_rect bounds; /* the cells of in->map->terrain, as the map numbers them */
    YARD_ARRAY(yard_layer) layers, groups;
    YARD_ARRAY(yard_tileset) tilesets;
    json_t *files; /* the tilesets and templates read so far, by path */
    size_t file_bytes;
    json_t *classes;       /* the project's, from a name to its members; NULL until one is needed */
    json_t *tile_terrains; /* the legend's tiles, by global ID */
    uint64_t work;         /* so far, in steps of about one cell */

    YARD_ARRAY(yard_point) outline; /* of the current shape, in the plane */
    YARD_ARRAY(yard_cell) covered;  /* by the current shapes; a cell may come more than once */
    bool takes_fences; /* the current shapes only block, so a line on edges goes to `edges` */
    YARD_ARRAY(yard_tiled_edge) edges;
    uint8_t *painted; /* like the terrain: YARD_PAINTED bits; NULL unless unpainted cells block */

    json_t *area_names; /* those that are taken */
    size_t listed_cells;
    uint8_t *in_objects; /* like the terrain: set where an area blocks every profile; or NULL */
} yard_tiled;

/* As yard_reading_spend. */
bool yard_tiled_spend(yard_tiled *tiled, uint64_t steps);

/* Counts cells that a change names one by one, and refuses too many. */
bool yard_tiled_list_cells(yard_tiled *tiled, size_t count);

static inline bool yard_tiled_is_infinite(const yard_tiled *tiled)
{
    return yard_tiled_number(tiled->root, "infinite", 0) == 1;
}

static inline bool yard_tiled_uses_shapes(const yard_tiled *tiled)
{
    return yard_legend_number(tiled->in->legend, YARD_KEY_SHAPES) > 0;
}

/* Whether the legend can tell one tile from another. */
static inline bool yard_tiled_uses_tiles(const yard_tiled *tiled)
{
    const yard_legend *legend = tiled->in->legend;
    return legend->of[YARD_KEY_TILES] || legend->of[YARD_KEY_PROPERTIES] ||
           yard_tiled_uses_shapes(tiled);
}
