#include "workers/replica/level1.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BODY_BYTES = 16 << 20, BODY_DEPTH = 16, BODY_VALUES = 2 << 20, COORDINATE = 1 << 28 };

typedef struct field field;

/* A list of them ends with one that has no name. */
struct field {
    const char *name;
    bool (*fits)(json_t *value, const field *rule);
    double min, max;
    const char *choices; /* each between two spaces */
    bool is_needed, is_shape, is_effect;
};

static bool is_number_in(json_t *value, double min, double max)
{
    double number = json_number_value(value);
    return json_is_number(value) && number >= min && number <= max;
}

static bool is_integer_in(json_t *value, double min, double max)
{
    return is_number_in(value, min, max) &&
           json_number_value(value) == floor(json_number_value(value));
}

static bool number(json_t *value, const field *rule)
{
    return is_number_in(value, rule->min, rule->max);
}

static bool integer(json_t *value, const field *rule)
{
    /* A double cannot tell 2^53 from the integer after it. */
    return is_integer_in(value, rule->min, rule->max) &&
           json_integer_value(value) <= (json_int_t)rule->max;
}

static bool flag(json_t *value, const field *rule)
{
    (void)rule;
    return json_is_boolean(value);
}

static bool token(json_t *value, const field *rule)
{
    (void)rule;
    return json_string_length(value) >= 1 && json_string_length(value) <= 128;
}

static bool name(json_t *value, const field *rule)
{
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-:/";
    return token(value, rule) &&
           strspn(json_string_value(value), letters) == json_string_length(value);
}

static bool stream_id(json_t *value, const field *rule)
{
    (void)rule;
    yard_id id;
    return yard_id_parse((yard_bytes){json_string_value(value), json_string_length(value)}, &id);
}

static bool choice(json_t *value, const field *rule)
{
    size_t length = json_string_length(value);
    for (const char *at = rule->choices + 1; *at; at = strchr(at, ' ') + 1)
        if (length == strcspn(at, " ") && memcmp(at, json_string_value(value), length) == 0)
            return true;
    return false;
}

static bool all(json_t *list, bool (*fits)(json_t *, const field *), const field *rule)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!fits(json_array_get(list, i), rule))
            return false;
    return json_is_array(list);
}

/* `max` bounds both coordinates. */
static bool cell(json_t *value, const field *rule)
{
    return json_array_size(value) == 2 &&
           is_integer_in(json_array_get(value, 0), -rule->max, rule->max) &&
           is_integer_in(json_array_get(value, 1), -rule->max, rule->max);
}

/* At least `min` of them. */
static bool cells(json_t *value, const field *rule)
{
    return (double)json_array_size(value) >= rule->min && all(value, cell, rule);
}

static bool edge(json_t *value, const field *rule)
{
    return json_array_size(value) == 2 && all(value, cell, rule);
}

static bool edges(json_t *value, const field *rule)
{
    return all(value, edge, rule);
}

static bool tags(json_t *value, const field *rule)
{
    return json_array_size(value) <= 64 && all(value, name, rule);
}

static bool begins_with_cell(json_t *value)
{
    return is_integer_in(json_array_get(value, 0), -COORDINATE, COORDINATE) &&
           is_integer_in(json_array_get(value, 1), -COORDINATE, COORDINATE);
}

static bool rect(json_t *value, const field *rule)
{
    (void)rule;
    return json_array_size(value) == 4 && begins_with_cell(value) &&
           is_integer_in(json_array_get(value, 2), 0, COORDINATE) &&
           is_integer_in(json_array_get(value, 3), 0, COORDINATE);
}

static bool circle(json_t *value, const field *rule)
{
    (void)rule;
    return json_array_size(value) == 3 && begins_with_cell(value) &&
           is_number_in(json_array_get(value, 2), 0, COORDINATE);
}

static bool costs(json_t *value, const field *rule)
{
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        const char *key = json_object_iter_key(at);
        size_t digits = strspn(key, "0123456789");
        if (digits == 0 || key[digits] || (key[0] == '0' && digits > 1) ||
            strtol(key, NULL, 10) > 255 || !integer(json_object_iter_value(at), rule))
            return false;
    }
    return json_is_object(value);
}

/* The object has nothing but these fields and its selector, `op` or `do`. Of the fields that are
 * shapes it needs exactly one, and of those that are effects at least one that is not false. */
static bool has_fields(json_t *object, const field *fields, bool checks_values)
{
    size_t found = 1;
    int shapes = 0;
    bool needs_shape = false;
    bool needs_effect = false;
    bool has_effect = false;
    for (const field *rule = fields; rule->name; rule++) {
        json_t *value = json_object_get(object, rule->name);
        bool is_checked = checks_values || rule->fits == token;
        if (value ? is_checked && !rule->fits(value, rule) : rule->is_needed)
            return false;
        found += value != NULL;
        needs_shape |= rule->is_shape;
        shapes += rule->is_shape && value;
        needs_effect |= rule->is_effect;
        has_effect |= rule->is_effect && value && !json_is_false(value);
    }
    return found == json_object_size(object) && shapes == needs_shape && has_effect == needs_effect;
}

typedef struct {
    const char *name;
    const field *fields;
    bool takes_data;
} form;

static const form *form_of(json_t *object, const char *selector, const form *forms)
{
    const char *chosen = json_string_value(json_object_get(object, selector));
    for (; chosen && forms->name; forms++)
        if (strcmp(forms->name, chosen) == 0)
            return forms;
    return NULL;
}

// clang-format off
#define FIELDS(...) (const field[]){__VA_ARGS__, {0}}
#define NEEDED .is_needed = true
#define RANGE(low, high) .min = (low), .max = (high)
#define NAME {"name", name, NEEDED}
#define FILTERS {"only", .fits = tags}, {"except", .fits = tags}
#define SHAPES \
    {"rect", rect, .is_shape = true}, \
    {"circle", circle, .is_shape = true}, \
    {"cells", cells, RANGE(0, COORDINATE), .is_shape = true}, \
    {"line", cells, RANGE(1, COORDINATE), .is_shape = true}, \
    {"polygon", cells, RANGE(1, COORDINATE), .is_shape = true}

static const form change_forms[] = {
    {"paint", .fields = FIELDS(SHAPES, {"terrain", integer, RANGE(0, 255), NEEDED})},
    {"area", .fields = FIELDS(NAME, FILTERS, SHAPES, {"gate", .fits = flag},
        {"block", flag, .is_effect = true}, {"stop", flag, .is_effect = true},
        {"cost", integer, RANGE(1, 10000), .is_effect = true},
        {"penalty", integer, RANGE(0, 10000), .is_effect = true})},
    {"fence", .fields = FIELDS(NAME, FILTERS, {"edges", edges, .max = INFINITY, NEEDED})},
    {"link", .fields = FIELDS(NAME, FILTERS, {"both_ways", .fits = flag},
        {"from", cell, .max = INFINITY, NEEDED}, {"to", cell, .max = INFINITY, NEEDED},
        {"cost", number, RANGE(0, 1000000), NEEDED})},
    {"profile", .fields = FIELDS(NAME, {"tags", .fits = tags}, {"costs", costs, RANGE(0, 10000)},
        {"diagonal", choice, .choices = " clear corner always never "},
        {"charge", choice, .choices = " mean enter "},
        {"size", integer, RANGE(1, 16)}, {"wall_margin", integer, RANGE(0, 8)})},
    {"switch", .fields = FIELDS(NAME, {"active", flag, NEEDED})},
    {"remove", .fields = FIELDS(NAME)},
    {0},
};
// clang-format on

static bool change(json_t *value, const field *rule)
{
    (void)rule;
    const form *chosen = form_of(value, "do", change_forms);
    return chosen && has_fields(value, chosen->fields, true);
}

static bool changes(json_t *value, const field *rule)
{
    return all(value, change, rule);
}

// clang-format off
#define ONCE {"once", .fits = token}
#define WORLD ONCE, {"world", name, NEEDED}, {"if_version", .fits = stream_id}
#define CHANGES {"changes", .fits = changes}
#define REPLACE {"replace", .fits = flag}
#define NEW_WORLD WORLD, CHANGES, REPLACE, {"ttl_ms", integer, RANGE(1, 0x1p53)}

static const form edit_forms[] = {
    {"world.edit", .fields = FIELDS(WORLD, CHANGES)},
    {"world.create", .takes_data = true, .fields = FIELDS(NEW_WORLD,
        {"width", integer, RANGE(1, 8192), NEEDED}, {"height", integer, RANGE(1, 8192), NEEDED},
        {"fill", integer, RANGE(0, 255)}, {"origin", cell, .max = COORDINATE},
        {"grid", choice, .choices = " square odd-r even-r odd-q even-q "})},
    {"world.fork", .fields = FIELDS(NEW_WORLD, {"from", name, NEEDED})},
    {"world.delete", .fields = FIELDS(WORLD)},
    {"partition.configure", .fields = FIELDS(ONCE,
        {"level", integer, RANGE(1, INT32_MAX)}, {"max_worlds", integer, RANGE(0, INT32_MAX)},
        {"max_side", integer, RANGE(1, 8192)}, {"max_edit_bytes", integer, RANGE(1, 256 << 20)},
        {"max_changes", integer, RANGE(0, BODY_VALUES)},
        {"history_ms", integer, RANGE(0, INT32_MAX)}, {"history_bytes", integer, RANGE(0, 0x1p40)},
        {"field_bytes", integer, RANGE(0, 0x1p40)},
        {"field_ttl_ms", integer, RANGE(100, INT32_MAX)})},
    {"partition.restore", .takes_data = true, .fields = FIELDS(ONCE, REPLACE)},
    {0},
};
// clang-format on

static bool is_within_limits(yard_bytes body)
{
    size_t values = 0;
    int depth = 0;
    bool is_quoted = false;
    for (size_t i = 0; body.size <= BODY_BYTES && i < body.size && depth <= BODY_DEPTH; i++) {
        char letter = body.at[i];
        is_quoted ^= letter == '"';
        if (is_quoted) {
            i += letter == '\\';
        } else {
            values += letter == '[' || letter == '{' || letter == ',';
            depth += (letter == '[' || letter == '{') - (letter == ']' || letter == '}');
        }
    }
    return body.size <= BODY_BYTES && depth <= BODY_DEPTH && values <= BODY_VALUES;
}

static bool is_file_of_other_format(yard_bytes data)
{
    return data.size >= 12 && memcmp(data.at, "PATHYARD", 8) == 0 &&
           memcmp(data.at + 8, "\1\0\0", 4) != 0 && memcmp(data.at + 8, "\2\0\0", 4) != 0;
}

yard_level1 yard_level1_read(const yard_entry *entry, json_t **body)
{
    *body = NULL;
    if (entry->stray.at || !entry->body.at || !is_within_limits(entry->body))
        return YARD_LEVEL1_REFUSES;
    json_error_t error = {0};
    *body = json_loadb(entry->body.at, entry->body.size, JSON_REJECT_DUPLICATES, &error);
    if (!*body && (!error.text[0] || json_error_code(&error) == json_error_out_of_memory))
        return YARD_LEVEL1_NO_MEMORY;
    if (!json_is_object(*body)) {
        json_decref(*body);
        *body = NULL;
        return YARD_LEVEL1_REFUSES;
    }
    const form *chosen = form_of(*body, "op", edit_forms);
    if (!chosen || (entry->data.at && !chosen->takes_data))
        return YARD_LEVEL1_REFUSES;
    bool is_of_partition = chosen->name[0] == 'p';
    if (has_fields(*body, chosen->fields, true))
        return is_of_partition && is_file_of_other_format(entry->data) ? YARD_LEVEL1_REFUSES
                                                                       : YARD_LEVEL1_READS;
    return is_of_partition && has_fields(*body, chosen->fields, false)
               ? YARD_LEVEL1_REFUSES_USING_TOKEN
               : YARD_LEVEL1_REFUSES;
}
