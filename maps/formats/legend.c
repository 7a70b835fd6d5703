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
    MESH = 1 << YARD_MESH,
    EVERY_FORMAT = LETTERS | CSV | PNG | TILED | LDTK | MESH,
    NO_NUMBER = -1,
    MAX_REALS = 4,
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

static const word axes[] = {{"y", YARD_KEY_UP_Y}, {"z", YARD_KEY_UP_Z}, {0}};

typedef struct {
    unsigned counts; /* a bit for each length that the list may have */
    double min, max;
    const char *expected;
} real_rule;

static const real_rule sizes = {1 << 1, YARD_MIN_CELL_SIZE, YARD_MAX_CELL_SIZE,
                                "a number from 0.000001 to 1000000"};
static const real_rule amounts = {1 << 1, 0, 1e12, "a number from 0 to 1e12"};
static const real_rule angles = {1 << 1, 0, 90, "degrees from 0 to 90"};
static const real_rule offsets = {1 << 2, -YARD_MAX_OFFSET, YARD_MAX_OFFSET,
                                  "x and y within 1e12 of 0, with a comma between them"};
static const real_rule scales = {1 << 1 | 1 << 3, -1e12, 1e12,
                                 "a number, or three with commas between them"};
static const real_rule corners = {1 << 4, -YARD_MAX_OFFSET, YARD_MAX_OFFSET,
                                  "two corners, as four numbers with commas between them"};

static const struct key {
    const char *name, *flag;
    unsigned formats;
    int max; /* it takes the numbers from 0 to this, and its words */
    const word *words;
    const real_rule *reals;
} keys[YARD_KEYS] = {
    [YARD_KEY_LAYERS] = {"layers", "layer", TILED | LDTK, UINT8_MAX, .words = layer_uses},
    [YARD_KEY_TILES] = {"tiles", "tile", TILED, UINT8_MAX, .words = terrains},
    [YARD_KEY_PROPERTIES] = {"properties", "property", TILED, UINT8_MAX, .words = terrains_or_own},
    [YARD_KEY_COLOURS] = {"colours", "colour", PNG, UINT8_MAX, .words = terrains},
    [YARD_KEY_CHARACTERS] = {"characters", "character", LETTERS, UINT8_MAX, .words = terrains},
    [YARD_KEY_VALUES] = {"values", "value", CSV | LDTK, UINT8_MAX, .words = terrains},
    [YARD_KEY_MATERIALS] = {"materials", "material", MESH, UINT8_MAX, .words = terrains},
    [YARD_KEY_NODES] = {"nodes", "node", MESH, UINT8_MAX, .words = terrains},
    [YARD_KEY_OBJECTS] = {"objects", "objects", TILED, NO_NUMBER, .words = truths},
    [YARD_KEY_LEVELS] = {"levels", "level", LDTK, NO_NUMBER, .words = truths},
    [YARD_KEY_SKIP_NODES] = {"skip_nodes", "skip-node", MESH, NO_NUMBER, .words = truths},
    [YARD_KEY_PROJECT] = {"project", "project", TILED, NO_NUMBER, .words = truths},
    [YARD_KEY_DEFAULT] = {"default", "default", EVERY_FORMAT, UINT8_MAX, .words = terrains_or_own},
    [YARD_KEY_PAD] = {"pad", "pad", ROWS, UINT8_MAX, .words = terrains},
    [YARD_KEY_THRESHOLD] = {"threshold", "threshold", PNG, UINT8_MAX, .words = NULL},
    [YARD_KEY_SKIP_ROWS] = {"skip_rows", "skip-rows", ROWS, 1000, .words = NULL},
    [YARD_KEY_SKIP_COLUMNS] = {"skip_columns", "skip-columns", CSV, 1000, .words = NULL},
    [YARD_KEY_SHAPES] = {"shapes", "shapes", TILED, NO_NUMBER, .words = truths},
    [YARD_KEY_COVER] = {"cover", "cover", TILED, NO_NUMBER, .words = covers},
    [YARD_KEY_GRID] = {"grid", "grid", EVERY_FORMAT, NO_NUMBER, .words = grids},
    [YARD_KEY_UP] = {"up", "up", MESH, NO_NUMBER, .words = axes},
    [YARD_KEY_CELL_SIZE] = {"cell_size", "cell-size", EVERY_FORMAT, .reals = &sizes},
    [YARD_KEY_OFFSET] = {"offset", "offset", EVERY_FORMAT, .reals = &offsets},
    [YARD_KEY_AGENT_HEIGHT] = {"agent_height", "agent-height", MESH, .reals = &sizes},
    [YARD_KEY_AGENT_RADIUS] = {"agent_radius", "agent-radius", MESH, .reals = &amounts},
    [YARD_KEY_MAX_CLIMB] = {"max_climb", "max-climb", MESH, .reals = &amounts},
    [YARD_KEY_MAX_SLOPE] = {"max_slope", "max-slope", MESH, .reals = &angles},
    [YARD_KEY_MIN_ISLAND] = {"min_island", "min-island", MESH, .reals = &amounts},
    [YARD_KEY_SCALE] = {"scale", "scale", MESH, .reals = &scales},
    [YARD_KEY_CLIP] = {"clip", "clip", MESH, .reals = &corners},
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
    if (strcmp(name, "skip_node") == 0)
        return YARD_KEY_SKIP_NODES;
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

/* Numbers with commas between them. Returns how many, or 0 if they break the rule. */
static size_t read_reals(const char *text, const real_rule *rule, double numbers[static MAX_REALS])
{
    for (size_t count = 1; count <= MAX_REALS; count++) {
        char *end;
        double number = numbers[count - 1] = strtod(text, &end);
        const char *next = end + strspn(end, " ");
        if (end == text || !(number >= rule->min && number <= rule->max))
            return 0;
        if (*next != ',')
            return !*next && rule->counts >> count & 1 ? count : 0;
        text = next + 1;
    }
    return 0;
}

static bool set_reals(const yard_reading *in, size_t line, yard_key key, const char *text)
{
    double numbers[MAX_REALS];
    size_t count = read_reals(text, keys[key].reals, numbers);
    if (count == 0)
        return YARD_REFUSE(in, line, "%s%s: expected %s, not \"%.60s\"", line ? "" : "--",
                           line ? keys[key].name : keys[key].flag, keys[key].reals->expected, text);
    json_t **slot = &in->legend->of[key];
    json_decref(*slot);
    *slot = json_array();
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = json_array_append_new(*slot, json_real(numbers[i])) == 0;
    return yard_got_memory(in, ok);
}

bool yard_legend_set(const yard_reading *in, size_t line, yard_key key, const char *name,
                     const char *value)
{
    if (yard_key_has_reals(key))
        return set_reals(in, line, key, value);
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

bool yard_legend_overlay(const yard_reading *in, const yard_legend *top)
{
    bool ok = true;
    for (yard_key key = 0; ok && key < YARD_KEYS; key++) {
        json_t **slot = &in->legend->of[key];
        if (!top->of[key])
            continue;
        if (*slot && yard_key_has_names(key) && key != YARD_KEY_LEVELS && key != YARD_KEY_PROJECT) {
            ok = json_object_update(*slot, top->of[key]) == 0;
        } else {
            json_decref(*slot);
            *slot = json_deep_copy(top->of[key]);
            ok = *slot != NULL;
        }
    }
    return yard_got_memory(in, ok);
}

void yard_legend_keep(yard_legend *legend, unsigned formats, bool applying)
{
    for (yard_key key = 0; key < YARD_KEYS; key++)
        if (((keys[key].formats & formats) != 0) != applying) {
            json_decref(legend->of[key]);
            legend->of[key] = NULL;
        }
}

static yard_string spell_value(const struct key *key, const json_t *value)
{
    yard_string text = {""};
    for (size_t i = 0; i < json_array_size(value); i++)
        text = yard_sprintf("%s%s%.17g", text.text, i ? "," : "",
                            json_real_value(json_array_get(value, i)));
    if (key->reals)
        return text;
    for (const word *known = key->words; known && known->text; known++)
        if (known->number == json_integer_value(value))
            return yard_sprintf("%s", known->text);
    return yard_sprintf("%lld", json_integer_value(value));
}

static bool add_flag(json_t *flags, yard_key key, const char *name, const json_t *value)
{
    bool is_alone = yard_key_has_names_alone(key);
    yard_string flag = yard_sprintf("--%s=%.400s%s%s", keys[key].flag, name ? name : "",
                                    name && !is_alone ? "=" : "",
                                    is_alone ? "" : spell_value(&keys[key], value).text);
    return json_array_append_new(flags, json_string_nocheck(flag.text)) == 0;
}

json_t *yard_legend_as_flags(const yard_legend *legend)
{
    json_auto_t *flags = json_array();
    bool ok = true;
    for (yard_key key = 0; key < YARD_KEYS; key++) {
        json_t *value = legend->of[key];
        if (value && !yard_key_has_names(key))
            ok = ok && add_flag(flags, key, NULL, value);
        for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
            ok = ok && add_flag(flags, key, json_object_iter_key(at), json_object_iter_value(at));
    }
    return ok ? json_incref(flags) : NULL;
}

bool yard_legend_check_format(const yard_reading *in, yard_format format)
{
    const char *noun = format == YARD_MESH ? "" : " map";
    for (yard_key key = 0; key < YARD_KEYS; key++)
        if (in->legend->of[key] && !(keys[key].formats >> format & 1))
            return YARD_REFUSE(in, 0, "--%s (world file: %s) does not apply to this %s%s",
                               keys[key].flag, keys[key].name, in->map->format, noun);
    if (yard_legend_number(in->legend, YARD_KEY_DEFAULT) == YARD_OWN_VALUE &&
        (format == YARD_TILED || format == YARD_LDTK || format == YARD_MOVINGAI ||
         format == YARD_MESH))
        return YARD_REFUSE(in, 0, "the default for this %s%s must be a terrain, not \"value\"",
                           in->map->format, noun);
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
    yard_frame frame = {.cell_size =
                            size ? json_real_value(json_array_get(size, 0)) : own.cell_size};
    frame.offset = offset ? (yard_point){json_real_value(json_array_get(offset, 0)),
                                         json_real_value(json_array_get(offset, 1))}
                          : yard_point_times(own.offset, frame.cell_size / own.cell_size);
    return frame;
}
