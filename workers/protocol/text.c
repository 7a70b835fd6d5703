#include "workers/protocol/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "workers/protocol/decimal.h"

enum { NUMBER_SIZE = 32, CELL_SIZE = 38, DECIMAL_SCALE = 100000 };
enum { PAIR_SIZE = 2 * YARD_DECIMAL_SIZE + 3, POSITION_SIZE = PAIR_SIZE + YARD_DECIMAL_SIZE + 1 };

void yard_text_free(yard_text *text)
{
    free(text->bytes.items);
    *text = (yard_text){0};
}

void yard_text_clear(yard_text *text)
{
    text->bytes.count = 0;
    text->out_of_memory = false;
}

yard_bytes yard_text_bytes(const yard_text *text)
{
    return (yard_bytes){text->bytes.count ? text->bytes.items : "", text->bytes.count};
}

/* Where up to `size` more bytes can be written, or NULL. Pass the end of them to `close_at`. */
static inline char *room_for(yard_text *text, size_t size)
{
    enum { FIRST_CAPACITY = 256 }; /* holds most replies to one query */
    size_t needed = text->bytes.count + size + 1;
    if (needed <= text->bytes.capacity ||
        YARD_RESERVE(text->bytes, needed > FIRST_CAPACITY ? needed : FIRST_CAPACITY))
        return text->bytes.items + text->bytes.count;
    text->out_of_memory = true;
    return NULL;
}

static void close_at(yard_text *text, char *end)
{
    *end = '\0';
    text->bytes.count = (size_t)(end - text->bytes.items);
}

void yard_put_bytes(yard_text *text, yard_bytes json)
{
    char *at = json.size > 0 ? room_for(text, json.size) : NULL;
    if (at)
        close_at(text, mempcpy(at, json.at, json.size));
}

void yard_put(yard_text *text, const char *json)
{
    yard_put_bytes(text, yard_bytes_of(json));
}

/* The length of the UTF-8 character that `bytes` begins with, or 0 if it is malformed. */
static size_t character_length(const unsigned char *bytes, size_t available)
{
    static const uint32_t min_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
    if (bytes[0] < 0x80)
        return 1;
    size_t length = (size_t)__builtin_clz(~((uint32_t)bytes[0] << 24));
    if (length < 2 || length > 4 || length > available)
        return 0;
    uint32_t code = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= min_of_length[length] && code <= 0x10FFFF && !is_surrogate ? length : 0;
}

static bool is_utf8(yard_bytes text)
{
    size_t length = 1;
    for (size_t i = 0; length > 0 && i < text.size; i += length)
        length = character_length((const unsigned char *)text.at + i, text.size - i);
    return length > 0;
}

static size_t max_quoted_size(yard_bytes string)
{
    return string.size * strlen("\\u0000") + 2;
}

static char *format_string(char *at, yard_bytes string)
{
    *at++ = '"';
    size_t i = 0;
    /* Lower-case words, such as statuses, need no further look. */
    for (; i < string.size && string.at[i] > '\\' && string.at[i] <= '~'; i++)
        *at++ = string.at[i];
    while (i < string.size) {
        const unsigned char *next = (const unsigned char *)string.at + i;
        size_t length = character_length(next, string.size - i);
        if (*next == '"' || *next == '\\')
            *at++ = '\\';
        if (length == 0 || *next < ' ')
            at += sprintf(at, "\\u%04x", length ? *next : 0xFFFDU);
        else
            at = mempcpy(at, next, length);
        i += length ? length : 1;
    }
    *at++ = '"';
    return at;
}

void yard_put_string(yard_text *text, yard_bytes string)
{
    char *at = room_for(text, max_quoted_size(string));
    if (at)
        close_at(text, format_string(at, string));
}

static char *format_integer(char *at, int64_t number)
{
    if (number < 0)
        *at++ = '-';
    return at + yard_number_format(number < 0 ? -(uint64_t)number : (uint64_t)number, at);
}

/* Writes any comma and the key, and returns where `size` more bytes can go, or NULL. */
static inline char *begin_value(yard_text *text, const char *key, size_t size)
{
    size_t key_size = key ? strlen(key) : 0;
    char *at = room_for(text, size + key_size + strlen(",\"\":"));
    if (!at)
        return NULL;
    if (text->bytes.count > 0 && at[-1] != '{' && at[-1] != '[' && at[-1] != ',')
        *at++ = ',';
    if (key) {
        *at++ = '"';
        at = mempcpy(at, key, key_size);
        *at++ = '"';
        *at++ = ':';
    }
    return at;
}

void yard_add_json(yard_text *text, const char *key, yard_bytes json)
{
    char *at = begin_value(text, key, json.size);
    if (at)
        close_at(text, mempcpy(at, json.at, json.size));
}

/* `at` may be NULL. */
static void close_with(yard_text *text, char *at, char bracket)
{
    if (!at)
        return;
    *at = bracket;
    close_at(text, at + 1);
}

void yard_begin_object(yard_text *text, const char *key)
{
    close_with(text, begin_value(text, key, 1), '{');
}

void yard_begin_array(yard_text *text, const char *key)
{
    close_with(text, begin_value(text, key, 1), '[');
}

void yard_end_object(yard_text *text)
{
    close_with(text, room_for(text, 1), '}');
}

void yard_end_array(yard_text *text)
{
    close_with(text, room_for(text, 1), ']');
}

void yard_add_flag(yard_text *text, const char *key, bool flag)
{
    yard_add_json(text, key, yard_bytes_of(flag ? "true" : "false"));
}

void yard_add_bytes(yard_text *text, const char *key, yard_bytes string)
{
    char *at = begin_value(text, key, max_quoted_size(string));
    if (at)
        close_at(text, format_string(at, string));
}

void yard_add_string(yard_text *text, const char *key, const char *string)
{
    yard_add_bytes(text, key, yard_bytes_of(string));
}

void yard_add_id(yard_text *text, const char *key, yard_id id)
{
    char digits[YARD_ID_TEXT_SIZE];
    yard_add_string(text, key, yard_id_format(id, digits));
}

void yard_add_integer(yard_text *text, const char *key, int64_t number)
{
    char *at = begin_value(text, key, NUMBER_SIZE);
    if (at)
        close_at(text, format_integer(at, number));
}

static char *format_number(char *at, double number)
{
    if (isinf(number))
        return stpcpy(at, "null");
    if (number < 0)
        *at++ = '-';
    int64_t scaled = llrint(fabs(number) * DECIMAL_SCALE);
    at = format_integer(at, scaled / DECIMAL_SCALE);
    int32_t fraction = (int32_t)(scaled % DECIMAL_SCALE);
    if (fraction > 0)
        *at++ = '.';
    for (; fraction > 0; fraction = fraction * 10 % DECIMAL_SCALE)
        *at++ = (char)('0' + fraction / (DECIMAL_SCALE / 10));
    return at;
}

void yard_add_number(yard_text *text, const char *key, double number)
{
    char *at = begin_value(text, key, NUMBER_SIZE);
    if (at)
        close_at(text, format_number(at, number));
}

void yard_add_numbers(yard_text *text, const char *key, const double *numbers, size_t count)
{
    yard_begin_array(text, key);
    for (size_t i = 0; i < count; i++)
        yard_add_number(text, NULL, numbers[i]);
    yard_end_array(text);
}

void yard_add_exact_number(yard_text *text, const char *key, double number)
{
    char *at = begin_value(text, key, YARD_DECIMAL_SIZE);
    if (at)
        close_at(text, yard_format_exactly(at, number));
}

void yard_add_height(yard_text *text, const char *key, float height)
{
    double number = height;
    for (int64_t scale = 1; scale <= 1000000000000; scale *= 10) {
        const double rounded = rint(number * (double)scale) / (double)scale;
        if ((float)rounded == height) {
            number = rounded;
            break;
        }
    }
    yard_add_exact_number(text, key, number);
}

void yard_add_exact_point(yard_text *text, const char *key, yard_point point)
{
    char *at = begin_value(text, key, PAIR_SIZE);
    if (!at)
        return;
    *at++ = '[';
    at = yard_format_exactly(at, point.x);
    *at++ = ',';
    close_with(text, yard_format_exactly(at, point.y), ']');
}

/* A number that is already in the text's units. */
static char *format_measure(const yard_text *text, char *at, double number)
{
    return text->world ? yard_format_decimal(at, number, text->world->decimal_scale)
                       : format_number(at, number);
}

static void add_measure(yard_text *text, const char *key, double number)
{
    char *at = begin_value(text, key, YARD_DECIMAL_SIZE);
    if (at)
        close_at(text, format_measure(text, at, number));
}

static void add_measures(yard_text *text, yard_point pair)
{
    add_measure(text, NULL, pair.x);
    add_measure(text, NULL, pair.y);
}

static void add_pair(yard_text *text, const char *key, yard_point pair)
{
    char *at = begin_value(text, key, PAIR_SIZE);
    if (!at)
        return;
    *at++ = '[';
    at = format_measure(text, at, pair.x);
    *at++ = ',';
    close_with(text, format_measure(text, at, pair.y), ']');
}

void yard_add_length(yard_text *text, const char *key, double length)
{
    add_measure(text, key, yard_length_to_world(text->world, length));
}

void yard_add_vector(yard_text *text, const char *key, yard_point vector)
{
    add_pair(text, key, yard_point_times(vector, yard_length_to_world(text->world, 1)));
}

/* The numbers of a position that is already in the text's units. */
static inline char *format_position(const yard_text *text, char *at, yard_world_position position,
                                    bool is_exact)
{
    const yard_up up = text->world ? text->world->up : YARD_NO_HEIGHTS;
    at = is_exact ? yard_format_exactly(at, position.point.x)
                  : format_measure(text, at, position.point.x);
    *at++ = ',';
    if (up == YARD_UP_Y) {
        at = format_measure(text, at, position.level);
        *at++ = ',';
    }
    at = is_exact ? yard_format_exactly(at, position.point.y)
                  : format_measure(text, at, position.point.y);
    if (up ? up == YARD_UP_Y : !text->has_floors)
        return at;
    *at++ = ',';
    return format_measure(text, at, position.level);
}

static inline void add_position(yard_text *text, const char *key, yard_world_position position,
                                bool is_exact)
{
    char *at = begin_value(text, key, POSITION_SIZE);
    if (!at)
        return;
    *at++ = '[';
    close_with(text, format_position(text, at, position, is_exact), ']');
}

void yard_add_position(yard_text *text, const char *key, yard_world_position position)
{
    add_position(text, key, position, false);
}

void yard_add_exact_position(yard_text *text, const char *key, yard_world_position position)
{
    add_position(text, key, position, true);
}

static void add_position_items(yard_text *text, yard_world_position position)
{
    char *at = begin_value(text, NULL, POSITION_SIZE);
    if (at)
        close_at(text, format_position(text, at, position, false));
}

void yard_add_point(yard_text *text, const char *key, yard_absolute_point point)
{
    yard_add_position(text, key, yard_position_to_world(text->world, point));
}

void yard_add_point_items(yard_text *text, yard_absolute_point point)
{
    add_position_items(text, yard_position_to_world(text->world, point));
}

void yard_add_cell_items(yard_text *text, yard_absolute_cell cell)
{
    if (text->world) {
        add_position_items(text, yard_cell_to_world(text->world, cell));
        return;
    }
    yard_add_integer(text, NULL, cell.x);
    yard_add_integer(text, NULL, cell.y);
    if (text->has_floors)
        yard_add_integer(text, NULL, cell.floor);
}

static void add_cell_rect(yard_text *text, const char *key, yard_rect rect)
{
    yard_add_numbers(text, key, (double[]){rect.x, rect.y, rect.width, rect.height}, 4);
}

void yard_add_rect_items(yard_text *text, yard_rect rect)
{
    if (text->world) {
        yard_box box = yard_rect_to_world(text->world, rect);
        add_measures(text, box.corner);
        add_measures(text, box.size);
        return;
    }
    const int32_t numbers[] = {rect.x, rect.y, rect.width, rect.height};
    for (size_t i = 0; i < YARD_COUNT_OF(numbers); i++)
        yard_add_integer(text, NULL, numbers[i]);
}

void yard_add_rect(yard_text *text, const char *key, yard_rect rect)
{
    yard_begin_array(text, key);
    yard_add_rect_items(text, rect);
    yard_end_array(text);
}

void yard_add_region(yard_text *text, yard_rect region, int32_t floor)
{
    yard_add_rect(text, "region", region);
    if (text->has_floors)
        yard_add_integer(text, "floor", floor);
    if (!text->world)
        return;
    add_cell_rect(text, "cell_region", region);
    yard_add_exact_number(text, "cell_size", text->world->frame.cell_size);
    yard_add_exact_point(text, "offset",
                         yard_point_to_world(text->world, text->world->unit_centre));
}

static char *format_cell(char *at, yard_absolute_cell cell, bool has_floor)
{
    *at++ = '[';
    at = format_integer(at, cell.x);
    *at++ = ',';
    at = format_integer(at, cell.y);
    if (has_floor) {
        *at++ = ',';
        at = format_integer(at, cell.floor);
    }
    *at++ = ']';
    return at;
}

void yard_add_cell(yard_text *text, const char *key, yard_absolute_cell cell)
{
    if (text->world) {
        yard_add_position(text, key, yard_cell_to_world(text->world, cell));
        return;
    }
    char *at = begin_value(text, key, CELL_SIZE);
    if (at)
        close_at(text, format_cell(at, cell, text->has_floors));
}

void yard_add_cells(yard_text *text, const char *key, const yard_absolute_cell *cells, size_t count)
{
    if (text->world) {
        yard_begin_array(text, key);
        for (size_t i = 0; i < count; i++)
            yard_add_cell(text, NULL, cells[i]);
        yard_end_array(text);
        return;
    }
    char *at = begin_value(text, key, count * CELL_SIZE + 2);
    if (!at)
        return;
    *at++ = '[';
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            *at++ = ',';
        at = format_cell(at, cells[i], text->has_floors);
    }
    *at++ = ']';
    close_at(text, at);
}

void yard_put_opening(yard_text *text, yard_bytes id)
{
    yard_begin_object(text, NULL);
    yard_add_bytes(text, "id", id);
    yard_put(text, ",");
}

void yard_put_error_outcome(yard_text *text, const yard_fault *fault)
{
    yard_add_string(text, "status", "error");
    yard_begin_object(text, "error");
    yard_add_string(text, "code", yard_fault_name(fault->code));
    yard_add_string(text, "message", fault->message);
    yard_end_object(text);
    yard_end_object(text);
}

bool yard_entry_is_answerable(const yard_entry *entry)
{
    return yard_name_valid(entry->client) && entry->id.at && entry->id.size <= YARD_MAX_NAME &&
           is_utf8(entry->id);
}
