/* What the user says of a map: the keys that a world file and the flags have in common. */
#pragma once
#include "maps/formats/reading.h"

/* What a legend can hold in place of a terrain byte. */
enum {
    YARD_UNSET = -1,
    YARD_OWN_VALUE = -2, /* the number that the file has there */
    YARD_IGNORED = -3,   /* of a layer */
};

typedef enum {
    YARD_MOVINGAI,
    YARD_ASCII,
    YARD_CSV,
    YARD_PNG,
    YARD_TILED,
    YARD_LDTK,
    YARD_MESH,
    YARD_EXPORTED,
    YARD_WORLD_FILE,
} yard_format;

typedef enum {
    /* From names to terrain. */
    YARD_KEY_LAYERS,
    YARD_KEY_TILES,
    YARD_KEY_PROPERTIES,
    YARD_KEY_COLOURS, /* by the names that yard_colour_name gives */
    YARD_KEY_CHARACTERS,
    YARD_KEY_VALUES,
    YARD_KEY_MATERIALS,
    YARD_KEY_NODES,
    /* Names alone. */
    YARD_KEY_OBJECTS,
    YARD_KEY_LEVELS,
    YARD_KEY_SKIP_NODES,
    YARD_KEY_PROJECT, /* one path */
    /* One number each. */
    YARD_KEY_DEFAULT,
    YARD_KEY_PAD,
    YARD_KEY_THRESHOLD,
    YARD_KEY_SKIP_ROWS,
    YARD_KEY_SKIP_COLUMNS,
    YARD_KEY_SHAPES,
    YARD_KEY_COVER,
    YARD_KEY_GRID,
    YARD_KEY_UP,
    /* Lists of real numbers, most of them of one. */
    YARD_KEY_CELL_SIZE,
    YARD_KEY_OFFSET,
    YARD_KEY_AGENT_HEIGHT,
    YARD_KEY_AGENT_RADIUS,
    YARD_KEY_MAX_CLIMB,
    YARD_KEY_MAX_SLOPE,
    YARD_KEY_MIN_ISLAND,
    YARD_KEY_SCALE,
    YARD_KEY_CLIP,
    YARD_KEYS,
} yard_key;

/* Whether it is a table of names, and not one number. */
static inline bool yard_key_has_names(yard_key key)
{
    return key < YARD_KEY_DEFAULT;
}

static inline bool yard_key_has_names_alone(yard_key key)
{
    return key >= YARD_KEY_OBJECTS && yard_key_has_names(key);
}

static inline bool yard_key_has_reals(yard_key key)
{
    return key >= YARD_KEY_CELL_SIZE && key < YARD_KEYS;
}

enum { YARD_COVER_OVERLAP, YARD_COVER_CENTRE };
enum { YARD_KEY_UP_Y, YARD_KEY_UP_Z };

/* Zeroed, it is empty. */
typedef struct yard_legend {
    json_t *of[YARD_KEYS]; /* as the keys' comments say; NULL if it was not given */
} yard_legend;

void yard_legend_clear(yard_legend *legend);

/* YARD_KEYS if a world file has no such key. */
yard_key yard_legend_key(const char *name);
void yard_legend_list_keys(yard_listing *listing);

/* Sets a key of in->legend, or for a key with names, the entry `name`. */
bool yard_legend_set(const yard_reading *in, size_t line, yard_key key, const char *name,
                     const char *value);
bool yard_legend_set_flags(const yard_reading *in, yard_map_flags flags);

/* Strings of the form "--flag=value" that give this legend. The caller owns the list. NULL if
 * memory ran out. */
json_t *yard_legend_as_flags(const yard_legend *legend);

/* Lays a copy of `top` over in->legend. Named entries add to those there, except for levels. */
bool yard_legend_overlay(const yard_reading *in, const yard_legend *top);

/* `formats` has a bit for each. Takes away the keys that apply to none of them, or with `applying`
 * false, those that apply to any. */
void yard_legend_keep(yard_legend *legend, unsigned formats, bool applying);

/* Refuses a key that means nothing for the format, as it would be ignored in silence. */
bool yard_legend_check_format(const yard_reading *in, yard_format format);

/* Both are YARD_UNSET if it was not given. */
int yard_legend_number(const yard_legend *legend, yard_key key);
int yard_legend_entry(const yard_legend *legend, yard_key key, const char *name);

/* The legend's own spelling of a name: itself if it is listed, else the first entry that differs
 * only in letter case, else NULL. */
const char *yard_legend_spelling(const yard_legend *legend, yard_key key, const char *name);

/* The protocol's name for the grid that the legend gives, or NULL if it gives none. */
const char *yard_legend_grid(const yard_legend *legend);

/* A map's own frame, with what the legend gives in place of its parts. A new cell size scales the
 * offset, so that the map's (0, 0) stays where it is. */
yard_frame yard_legend_frame(const yard_legend *legend, yard_frame own);

/* "#rrggbb", "#rrggbbaa" or "transparent", from 0xRRGGBBAA. */
yard_string yard_colour_name(uint32_t rgba);

/* The bytes in the UTF-8 character at `text`, or 0 if there is none. */
size_t yard_character_size(const char *text);
