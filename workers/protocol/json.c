#include "workers/protocol/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "maps/world/change.h"

enum { PLACE_SIZE = 160 };

bool yard_json_parse(const yard_entry *entry, yard_fault *fault, yard_json *body)
{
    *body = (yard_json){.fault = fault};
    if (entry->stray.at)
        return yard_refuse(fault, YARD_BAD_REQUEST,
                           "%.*s: an entry's fields are client, id, body and data, once each",
                           entry->stray.size < YARD_SHOWN_KEY ? (int)entry->stray.size
                                                              : YARD_SHOWN_KEY,
                           entry->stray.at);
    if (!entry->body.at)
        return yard_refuse(fault, YARD_BAD_REQUEST, "body: missing");
    if (entry->body.size > YARD_MAX_BODY_BYTES)
        return yard_refuse(fault, YARD_TOO_LARGE, "body: %zu bytes is over the limit of %d",
                           entry->body.size, YARD_MAX_BODY_BYTES);
    body->value = yard_document_parse(entry->body, fault);
    if (!body->value)
        return false;
    return yard_value_is(body->value, YARD_VALUE_OBJECT) ||
           yard_refuse(fault, YARD_BAD_REQUEST, "body: expected an object");
}

yard_json yard_json_at(const yard_json *object, const char *key)
{
    return (yard_json){
        yard_value_at(object->value, key), object->fault, object, key, 0, object->world};
}

yard_json yard_json_item(const yard_json *list, size_t index)
{
    return (yard_json){
        yard_value_item(list->value, index), list->fault, list, NULL, index, list->world};
}

static void describe_place(const yard_json *value, char place[PLACE_SIZE])
{
    place[0] = '\0';
    if (!value->parent)
        return;
    describe_place(value->parent, place);
    size_t used = strlen(place);
    if (value->key)
        snprintf(place + used, PLACE_SIZE - used, "%s%.*s", used ? "." : "",
                 yard_key_shown_size(value->key), value->key);
    else
        snprintf(place + used, PLACE_SIZE - used, "[%zu]", value->index);
}

bool yard_json_refuse(yard_json value, yard_fault_code code, const char *format, ...)
{
    char place[PLACE_SIZE];
    char message[sizeof value.fault->message];
    describe_place(&value, place);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return yard_refuse(value.fault, code, "%s: %s", place[0] ? place : "body", message);
}

static bool expected(yard_json value, const char *what)
{
    return yard_json_refuse(value, YARD_BAD_REQUEST, "expected %s", what);
}

yard_bytes yard_word_at(const char *words, size_t index)
{
    for (; index > 0 && *words; words++)
        index -= *words == ' ';
    return (yard_bytes){words, strcspn(words, " ")};
}

unsigned yard_word_index(const char *words, yard_bytes wanted)
{
    unsigned index = 0;
    for (yard_bytes word; (word = yard_word_at(words, index)).size > 0; index++)
        if (word.size == wanted.size && memcmp(word.at, wanted.at, word.size) == 0)
            break;
    return index;
}

bool yard_json_check_count(yard_json place, size_t count, size_t max)
{
    return count <= max || yard_json_refuse(place, YARD_TOO_LARGE,
                                            "%zu items is over the limit of %zu", count, max);
}

bool yard_json_list(yard_json value, size_t max, size_t *count)
{
    if (!yard_value_is(value.value, YARD_VALUE_LIST))
        return expected(value, "a list");
    if (!yard_json_check_count(value, yard_value_count(value.value), max))
        return false;
    *count = yard_value_count(value.value);
    return true;
}

bool yard_json_name(yard_json value, yard_name *name)
{
    yard_bytes string = {yard_value_string(value.value), yard_value_string_size(value.value)};
    if (!string.at || !yard_name_valid(string))
        return expected(value, "a name of " YARD_NAME_RULE);
    memcpy(name->text, string.at, string.size + 1);
    return true;
}

static bool is_integer(const yard_value *value, int64_t *number)
{
    const double saturated = 0x1p62;
    if (yard_value_is(value, YARD_VALUE_INTEGER)) {
        *number = value->integer;
        return true;
    }
    double real = yard_value_number(value);
    *number = (int64_t)fmax(-saturated, fmin(saturated, real));
    return yard_value_is(value, YARD_VALUE_REAL) && real == floor(real);
}

bool yard_json_check_integer(yard_json place, int64_t number, int64_t min, int64_t max)
{
    return (number >= min && number <= max) ||
           yard_json_refuse(place, YARD_BAD_REQUEST,
                            "expected a whole number from %" PRId64 " to %" PRId64, min, max);
}

bool yard_json_integer(yard_json value, int64_t min, int64_t max, int64_t *number)
{
    int64_t read;
    if (!value.value)
        return true;
    if (!yard_json_check_integer(value, is_integer(value.value, &read) ? read : INT64_MIN, min,
                                 max))
        return false;
    *number = read;
    return true;
}

bool yard_json_seed(yard_json value, int64_t *seed)
{
    return is_integer(value.value, seed) || expected(value, "a whole number");
}

bool yard_json_real(yard_json value, double min, double max, double *number)
{
    if (value.value)
        *number = yard_value_is_number(value.value) ? yard_value_number(value.value) : NAN;
    return (*number >= min && *number <= max) ||
           yard_json_refuse(value, YARD_BAD_REQUEST, "expected a number from %g to %.0f", min, max);
}

static int32_t clamped(int64_t number)
{
    return (int32_t)(number < INT32_MIN ? INT32_MIN : number > INT32_MAX ? INT32_MAX : number);
}

bool yard_json_length(yard_json value, double min, double max, double *length)
{
    if (!value.world)
        return yard_json_real(value, min, max, length);
    if (value.value)
        *length = yard_value_is_number(value.value)
                      ? yard_length_from_world(value.world, yard_value_number(value.value))
                      : NAN;
    return (*length >= min && *length <= max) ||
           yard_json_refuse(value, YARD_BAD_REQUEST, "expected a number from %g to %.15g",
                            yard_length_to_world(value.world, min),
                            yard_length_to_world(value.world, max));
}

/* JavaScript writes a number that is not finite as null. */
static bool is_coordinate(const yard_value *value, double *number)
{
    *number = yard_value_is(value, YARD_VALUE_NULL) ? NAN : yard_value_number(value);
    return yard_value_is_number(value) || yard_value_is(value, YARD_VALUE_NULL);
}

/* Whether it is a list of two values, or of three whose last is a floor, which it then sets. */
static bool is_pair_or_has_floor(const yard_value *list, int32_t *floor)
{
    int64_t number;
    if (yard_value_count(list) != 3 || !is_integer(yard_value_item(list, 2), &number))
        return yard_value_count(list) == 2;
    *floor = clamped(number);
    return true;
}

#define CELL_FORMS "[x, y] or [x, y, floor]"

static bool read_with_height(yard_json value, yard_world_position *position)
{
    double numbers[3] = {0};
    bool ok = yard_value_count(value.value) == 3;
    for (size_t i = 0; ok && i < 3; i++)
        ok = is_coordinate(yard_value_item(value.value, i), &numbers[i]);
    *position = yard_position_of_numbers(value.world->up, numbers);
    return ok || expected(value, "[x, y, z], since the world has heights");
}

bool yard_json_position(yard_json value, yard_world_position *position)
{
    if (value.world->up)
        return read_with_height(value, position);
    int32_t floor = 0;
    const bool ok = is_pair_or_has_floor(value.value, &floor) &&
                    is_coordinate(yard_value_item(value.value, 0), &position->point.x) &&
                    is_coordinate(yard_value_item(value.value, 1), &position->point.y);
    position->level = floor;
    return ok || expected(value, CELL_FORMS);
}

bool yard_json_absolute_point(yard_json value, yard_absolute_point *point)
{
    const yard_value *x = yard_value_item(value.value, 0);
    const yard_value *y = yard_value_item(value.value, 1);
    *point = (yard_absolute_point){yard_value_number(x), yard_value_number(y), 0};
    return (is_pair_or_has_floor(value.value, &point->floor) && yard_value_is_number(x) &&
            yard_value_is_number(y)) ||
           expected(value, CELL_FORMS);
}

bool yard_json_cell_on(yard_json value, int32_t floor, yard_absolute_cell *cell)
{
    int64_t x;
    int64_t y;
    if (!is_pair_or_has_floor(value.value, &floor) ||
        !is_integer(yard_value_item(value.value, 0), &x) ||
        !is_integer(yard_value_item(value.value, 1), &y))
        return expected(value, CELL_FORMS);
    *cell = (yard_absolute_cell){clamped(x), clamped(y), floor};
    return true;
}

bool yard_json_point(yard_json value, double max, yard_point *point)
{
    if (value.value) {
        const yard_value *x = yard_value_item(value.value, 0);
        const yard_value *y = yard_value_item(value.value, 1);
        if (yard_value_count(value.value) != 2 || !yard_value_is_number(x) ||
            !yard_value_is_number(y))
            return expected(value, "[x, y]");
        *point = (yard_point){yard_value_number(x), yard_value_number(y)};
    }
    return (fabs(point->x) <= max && fabs(point->y) <= max) ||
           yard_json_refuse(value, YARD_BAD_REQUEST, "expected numbers from -%.0f to %.0f", max,
                            max);
}

bool yard_json_vector(yard_json value, double max, yard_point *vector)
{
    if (!value.world)
        return yard_json_point(value, max, vector);
    if (value.value && yard_value_count(value.value) != 2)
        return expected(value, "[x, y]");
    return yard_json_length(yard_json_item(&value, 0), -max, max, &vector->x) &&
           yard_json_length(yard_json_item(&value, 1), -max, max, &vector->y);
}

bool yard_json_box(yard_json value, yard_box *box)
{
    double sides[4] = {0};
    bool ok = yard_value_count(value.value) == 4;
    for (size_t i = 0; ok && i < 4; i++)
        ok = is_coordinate(yard_value_item(value.value, i), &sides[i]);
    yard_box given = {{sides[0], sides[1]}, {sides[2], sides[3]}};
    if (!ok || !yard_box_is_valid(given))
        return expected(value, "[x, y, width, height], with sizes of 0 or more");
    *box = yard_box_from_world(value.world, given);
    return true;
}

static bool read_cells_under(yard_json value, yard_rect *rect)
{
    yard_box box = {0};
    if (!yard_json_box(value, &box))
        return false;
    *rect = yard_world_cells_under(value.world, box);
    return true;
}

bool yard_json_rect(yard_json value, yard_rect *rect)
{
    if (value.world)
        return !value.value || read_cells_under(value, rect);
    int64_t sides[] = {rect->x, rect->y, rect->width, rect->height};
    if (value.value && yard_value_count(value.value) != 4)
        return expected(value, "[x, y, width, height]");
    for (size_t i = 0; i < 4; i++) {
        yard_json side = yard_json_item(&value, i);
        if (side.value && !is_integer(side.value, &sides[i]))
            sides[i] = INT64_MIN;
        if (!yard_json_check_integer(side, sides[i], i < 2 ? -YARD_MAX_COORDINATE : 0,
                                     YARD_MAX_COORDINATE))
            return false;
    }
    *rect = (yard_rect){(int32_t)sides[0], (int32_t)sides[1], (int32_t)sides[2], (int32_t)sides[3]};
    return true;
}
