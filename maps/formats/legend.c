#include "maps/formats/legend.h"

#include <stdlib.h>
#include <string.h>

enum {
    LETTERS = 1 << YARD_MOVINGAI | 1 << YARD_ASCII,
    ROWS = 1 << YARD_ASCII | 1 << YARD_CSV,
    CSV = 1 << YARD_CSV,
    PNG = 1 << YARD_PNG,
    TILED = 1 << YARD_TILED,
    LDTK = 1 << YARD_LDTK,
    EVERY_FORMAT = LETTERS | CSV | PNG | TILED | LDTK,
    NO_NUMBER = -1,
};

typedef struct {
    const char *text;
    int number;
} word;

static const word terrains[] = {{"blocked", 0}, {"open", 1}, {0}};
static const word terrains_or_own[] = {{"blocked", 0}, {"open", 1}, {"value", YARD_OWN_VALUE}, {0}};
static const word layer_uses[] = {{"blocked", 0}, {"open", 1}, {"ignore", YARD_IGNORED}, {0}};
static const word truths[] = {{"false", 0}, {"true", 1}, {"no", 0}, {"yes", 1},
                              {"off", 0},   {"on", 1},   {0}};
static const word covers[] = {{"overlap", YARD_COVER_OVERLAP},
                              {"centre", YARD_COVER_CENTRE},
                              {"center", YARD_COVER_CENTRE},
                              {0}};
static const word grids[] = {{"square", 0}, {"odd-r", 1},  {"even-r", 2},
                             {"odd-q", 3},  {"even-q", 4}, {0}};

static const struct key {
    const char *name, *flag;
    unsigned formats;
    int max; /* it takes the numbers from 0 to this, and its words */
    const word *words;
} keys[YARD_KEYS] = {
    [YARD_KEY_LAYERS] = {"layers", "layer", TILED | LDTK, UINT8_MAX, layer_uses},
    [YARD_KEY_TILES] = {"tiles", "tile", TILED, UINT8_MAX, terrains},
    [YARD_KEY_PROPERTIES] = {"properties", "property", TILED, UINT8_MAX, terrains_or_own},
    [YARD_KEY_COLOURS] = {"colours", "colour", PNG, UINT8_MAX, terrains},
    [YARD_KEY_CHARACTERS] = {"characters", "character", LETTERS, UINT8_MAX, terrains},
    [YARD_KEY_VALUES] = {"values", "value", CSV | LDTK, UINT8_MAX, terrains},
    [YARD_KEY_OBJECTS] = {"objects", "objects", TILED, NO_NUMBER, truths},
    [YARD_KEY_LEVELS] = {"levels", "level", LDTK, NO_NUMBER, truths},
    [YARD_KEY_PROJECT] = {"project", "project", TILED, NO_NUMBER, truths},
    [YARD_KEY_DEFAULT] = {"default", "default", EVERY_FORMAT, UINT8_MAX, terrains_or_own},
    [YARD_KEY_PAD] = {"pad", "pad", ROWS, UINT8_MAX, terrains},
    [YARD_KEY_THRESHOLD] = {"threshold", "threshold", PNG, UINT8_MAX, NULL},
    [YARD_KEY_SKIP_ROWS] = {"skip_rows", "skip-rows", ROWS, 1000, NULL},
    [YARD_KEY_SKIP_COLUMNS] = {"skip_columns", "skip-columns", CSV, 1000, NULL},
    [YARD_KEY_SHAPES] = {"shapes", "shapes", TILED, NO_NUMBER, truths},
    [YARD_KEY_COVER] = {"cover", "cover", TILED, NO_NUMBER, covers},
    [YARD_KEY_GRID] = {"grid", "grid", EVERY_FORMAT, NO_NUMBER, grids},
    [YARD_KEY_CELL_SIZE] = {"cell_size", "cell-size", EVERY_FORMAT, NO_NUMBER, NULL},
    [YARD_KEY_OFFSET] = {"offset", "offset", EVERY_FORMAT, NO_NUMBER, NULL},
};

void yard_legend_clear(yard_legend *legend)
{
    for (yard_key key = 0; key < YARD_KEYS; key++)
        json_decref(legend->of[key]);
    *legend = (yard_legend){0};
}

static yard_key find_key(const char *name, bool as_flag)
{
    yard_key key = 0;
    while (key < YARD_KEYS && strcmp(as_flag ? keys[key].flag : keys[key].name, name) != 0)
        key++;
    return key;
}

yard_key yard_legend_key(const char *name)
{
    return strcmp(name, "colors") == 0 ? YARD_KEY_COLOURS : find_key(name, false);
}

bool yard_is_map_flag(const char *name)
{
    return find_key(name, true) < YARD_KEYS;
}

void yard_legend_list_keys(yard_listing *listing)
{
    for (yard_key key = 0; key < YARD_KEYS; key++)
        yard_listing_add(listing, keys[key].name);
}

yard_string yard_colour_name(uint32_t rgba)
{
    if ((rgba & 0xFF) == 0xFF)
        return yard_sprintf("#%06x", rgba >> 8);
    return rgba & 0xFF ? yard_sprintf("#%08x", rgba) : yard_sprintf("transparent");
}

static bool read_colour(const char *text, uint32_t *rgba)
{
    *rgba = 0;
    if (strcasecmp(text, "transparent") == 0)
        return true;
    text += text[0] == '#';
    size_t digits = strspn(text, "0123456789abcdefABCDEF");
    *rgba = (uint32_t)strtoul(text, NULL, 16);
    if (digits == 6)
        *rgba = *rgba << 8 | 0xFF;
    return !text[digits] && (digits == 6 || digits == 8);
}

size_t yard_character_size(const char *text)
{
    unsigned char lead = (unsigned char)text[0];
    if (lead < 0x80)
        return lead != 0;
    size_t size = lead < 0xC2 || lead > 0xF4 ? 0 : 2U + (lead >= 0xE0) + (lead >= 0xF0);
    for (size_t i = 1; i < size; i++)
        if ((text[i] & 0xC0) != 0x80)
            return 0;
    return size;
}

static bool read_value(const yard_reading *in, size_t line, const struct key *key, const char *text,
                       int64_t *number)
{
    yard_listing words = {0};
    for (const word *known = key->words; known && known->text; known++) {
        *number = known->number;
        if (strcasecmp(known->text, text) == 0)
            return true;
        yard_listing_add(&words, known->text);
    }
    if (yard_integer(text, 0, key->max, number))
        return true;
    yard_string range =
        yard_sprintf("a whole number from 0 to %d%s", key->max, key->words ? " or " : "");
    return YARD_REFUSE(in, line, "%s%s: expected %s%s%s, not \"%.60s\"", line ? "" : "--",
                       line ? key->name : key->flag, key->max == NO_NUMBER ? "" : range.text,
                       key->words ? "one of " : "", words.text, text);
}

/* Reads exactly `count` numbers, with commas between them. */
static bool read_reals(const char *text, size_t count, double *numbers)
{
    for (size_t i = 0; i < count; i++) {
        char *end;
        numbers[i] = strtod(text, &end);
        const char *next = end + strspn(end, " ");
        if (end == text || *next != (i + 1 < count ? ',' : '\0'))
            return false;
        text = next + 1;
    }
    return true;
}

static bool set_frame_key(const yard_reading *in, size_t line, yard_key key, const char *text)
{
    bool is_size = key == YARD_KEY_CELL_SIZE;
    double numbers[] = {1, 0, 0};
    if (!read_reals(text, is_size ? 1 : 2, &numbers[!is_size]) ||
        !yard_frame_is_valid((yard_frame){numbers[0], {numbers[1], numbers[2]}}))
        return YARD_REFUSE(in, line, "%s%s: expected %s, not \"%.60s\"", line ? "" : "--",
                           line ? keys[key].name : keys[key].flag,
                           is_size ? "a number from 0.000001 to 1000000"
                                   : "x and y within 1e12 of 0, with a comma between them",
                           text);
    json_t **slot = &in->legend->of[key];
    json_decref(*slot);
    *slot = is_size ? json_real(numbers[0]) : json_pack("[ff]", numbers[1], numbers[2]);
    return yard_got_memory(in, *slot);
}

bool yard_legend_set(const yard_reading *in, size_t line, yard_key key, const char *name,
                     const char *value)
{
    if (key == YARD_KEY_CELL_SIZE || key == YARD_KEY_OFFSET)
        return set_frame_key(in, line, key, value);
    int64_t number;
    if (!read_value(in, line, &keys[key], value, &number))
        return false;
    json_t **slot = &in->legend->of[key];
    if (!name) {
        json_decref(*slot);
        *slot = json_integer(number);
        return yard_got_memory(in, *slot);
    }
    if (key == YARD_KEY_CHARACTERS && (!name[0] || name[yard_character_size(name)]))
        return YARD_REFUSE(in, line, "expected one character, not \"%.60s\"", name);
    uint32_t rgba = 0;
    if (key == YARD_KEY_COLOURS && !read_colour(name, &rgba))
        return YARD_REFUSE(
            in, line,
            "expected a colour as \"#rrggbb\", \"#rrggbbaa\" or transparent, not \"%.60s\"", name);
    if (!*slot)
        *slot = json_object();
    if (key == YARD_KEY_PROJECT)
        json_object_clear(*slot);
    yard_string colour = yard_colour_name(rgba);
    name = key == YARD_KEY_COLOURS ? colour.text : name;
    return yard_got_memory(in, json_object_set_new_nocheck(*slot, name, json_integer(number)) == 0);
}

/* An entry is NAME=TERRAIN, or NAME alone to block. */
static bool set_flag(const yard_reading *in, yard_key key, const char *text)
{
    if (!yard_key_has_names(key))
        return yard_legend_set(in, 0, key, NULL, text);
    if (yard_key_has_names_alone(key))
        return yard_legend_set(in, 0, key, text, "true");
    const char *equals = strrchr(text, '=');
    int64_t number;
    /* In "kind=wall", what follows the sign is the property's value. */
    if (!equals || !equals[1] ||
        (key == YARD_KEY_PROPERTIES && !read_value(in, 0, &keys[key], equals + 1, &number)))
        return yard_legend_set(in, 0, key, text, "blocked");
    char *name = strndup(text, (size_t)(equals - text));
    bool ok = yard_got_memory(in, name) && yard_legend_set(in, 0, key, name, equals + 1);
    free(name);
    return ok;
}

bool yard_legend_set_flags(const yard_reading *in, yard_map_flags flags)
{
    /* The flags' levels replace a world file's, as adding to them would stack the two. */
    for (size_t i = 0; i < flags.count; i++)
        if (find_key(flags.items[i].name, true) == YARD_KEY_LEVELS)
            json_object_clear(in->legend->of[YARD_KEY_LEVELS]);
    for (size_t i = 0; i < flags.count; i++) {
        yard_key key = find_key(flags.items[i].name, true);
        if (key < YARD_KEYS && !set_flag(in, key, flags.items[i].value))
            return false;
    }
    return true;
}

bool yard_legend_check_format(const yard_reading *in, yard_format format)
{
    for (yard_key key = 0; key < YARD_KEYS; key++)
        if (in->legend->of[key] && !(keys[key].formats >> format & 1))
            return YARD_REFUSE(in, 0, "--%s (world file: %s) does not apply to this %s map",
                               keys[key].flag, keys[key].name, in->map->format);
    if (yard_legend_number(in->legend, YARD_KEY_DEFAULT) == YARD_OWN_VALUE &&
        (format == YARD_TILED || format == YARD_LDTK || format == YARD_MOVINGAI))
        return YARD_REFUSE(in, 0, "the default for this %s map must be a terrain, not \"value\"",
                           in->map->format);
    return true;
}

static int number_of(const json_t *value)
{
    return value ? (int)json_integer_value(value) : YARD_UNSET;
}

int yard_legend_number(const yard_legend *legend, yard_key key)
{
    return number_of(legend->of[key]);
}

int yard_legend_entry(const yard_legend *legend, yard_key key, const char *name)
{
    return number_of(json_object_get(legend->of[key], name));
}

const char *yard_legend_spelling(const yard_legend *legend, yard_key key, const char *name)
{
    json_t *entries = legend->of[key];
    if (json_object_get(entries, name))
        return name;
    for (void *at = json_object_iter(entries); at; at = json_object_iter_next(entries, at))
        if (strcasecmp(json_object_iter_key(at), name) == 0)
            return json_object_iter_key(at);
    return NULL;
}

const char *yard_legend_grid(const yard_legend *legend)
{
    int index = yard_legend_number(legend, YARD_KEY_GRID);
    return index == YARD_UNSET ? NULL : grids[index].text;
}

yard_frame yard_legend_frame(const yard_legend *legend, yard_frame own)
{
    const json_t *size = legend->of[YARD_KEY_CELL_SIZE];
    const json_t *offset = legend->of[YARD_KEY_OFFSET];
    yard_frame frame = {.cell_size = size ? json_real_value(size) : own.cell_size};
    frame.offset = offset ? (yard_point){json_real_value(json_array_get(offset, 0)),
                                         json_real_value(json_array_get(offset, 1))}
                          : yard_point_times(own.offset, frame.cell_size / own.cell_size);
    return frame;
}
