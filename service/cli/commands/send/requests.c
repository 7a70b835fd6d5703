#include "service/cli/commands/send/requests.h"

#include <stdarg.h>
#include <stdlib.h>

#include "maps/formats/source.h"
#include "service/cli/command.h"

#define BLANKS " \t\r\n"

const char *yard_request_op(const yard_given_request *request)
{
    return json_string_value(json_object_get(request->body, "op"));
}

bool yard_request_blame(const yard_given_request *request, const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (request->item > 0)
        yard_complain("%s:%zu: item %zu: %s", request->source, request->line, request->item,
                      message);
    else
        yard_complain("%s:%zu: %s", request->source, request->line, message);
    return false;
}

static bool is_create(const yard_given_request *request)
{
    return strcmp(yard_request_op(request), "world.create") == 0;
}

/* JSON cannot hold bytes, so `load --dry-run --json` writes a world's data as `terrain`. */
static bool move_terrain_to_data(yard_given_request *request)
{
    const json_t *rows = json_object_get(request->body, "terrain");
    if (!rows || !is_create(request))
        return true;
    double width = json_number_value(json_object_get(request->body, "width"));
    if (json_array_size(rows) == 0)
        return yard_request_blame(request, "terrain: expected a list of rows");
    for (size_t y = 0; y < json_array_size(rows); y++) {
        const json_t *row = json_array_get(rows, y);
        if ((double)json_array_size(row) != width)
            return yard_request_blame(request, "terrain[%zu]: expected a row of `width` cells", y);
        for (size_t x = 0; x < json_array_size(row); x++) {
            const json_t *cell = json_array_get(row, x);
            json_int_t terrain = json_integer_value(cell);
            if (!json_is_integer(cell) || terrain < 0 || terrain > UINT8_MAX)
                return yard_request_blame(request, "terrain[%zu][%zu]: expected 0 to 255", y, x);
            if (!YARD_PUSH(request->data, (char)terrain))
                return yard_request_blame(request, "out of memory");
        }
    }
    json_object_del(request->body, "terrain");
    return true;
}

static bool add_request(yard_given_requests *requests, yard_given_request request, json_t *body)
{
    request.body = body;
    if (!yard_request_op(&request))
        return yard_request_blame(&request, "expected an object with an \"op\"");
    if (!YARD_PUSH(*requests, request))
        return yard_request_blame(&request, "out of memory");
    json_incref(body);
    return move_terrain_to_data(&requests->items[requests->count - 1]);
}

static bool add_request_or_list(yard_given_requests *requests, yard_given_request place,
                                json_t *value)
{
    if (!json_is_array(value))
        return add_request(requests, place, value);
    for (place.item = 1; place.item <= json_array_size(value); place.item++)
        if (!add_request(requests, place, json_array_get(value, place.item - 1)))
            return false;
    return true;
}

/* JSON texts one after another: that covers JSON Lines and a pretty-printed request alike. */
static bool read_texts(yard_given_requests *requests, const char *name, const yard_source *source)
{
    yard_given_request place = {.source = name, .line = 1};
    const char *counted = source->text;
    for (const char *next = counted; *(next += strspn(next, BLANKS));) {
        for (; counted < next; counted++)
            place.line += *counted == '\n';
        json_error_t error;
        json_auto_t *value = json_loadb(next, source->size - (size_t)(next - source->text),
                                        JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &error);
        /* A line that is cut short is only noticed on the next one, so both are named. */
        if (!value && error.line > 1)
            return yard_request_blame(&place, "what begins here is not valid JSON: on line %zu, %s",
                                      place.line + (size_t)error.line - 1, error.text);
        if (!value)
            return yard_request_blame(&place, "not valid JSON: %s", error.text);
        bool ok = add_request_or_list(requests, place, value);
        if (!ok)
            return false;
        next += error.position;
    }
    return true;
}

/* Reads `text` as it would a file of that name, or the file itself if there is no text. */
static bool read_source(yard_given_requests *requests, const char *name, const char *text,
                        size_t size)
{
    yard_map_error error;
    const yard_reading in = {.path = name, .error = &error};
    yard_source source;
    bool ok = text ? yard_source_copy(&in, text, size, &source) : yard_source_read(&in, &source);
    if (!ok)
        yard_complain("%s: %s", error.file, error.cause);
    ok = ok && read_texts(requests, name, &source);
    free(source.text);
    return ok;
}

bool yard_requests_read(yard_given_requests *requests, const char *word)
{
    char first = word[strspn(word, BLANKS)];
    if (first == '{' || first == '[')
        return read_source(requests, "argument", word, strlen(word));
    if (strcmp(word, "-") != 0)
        return read_source(requests, word, NULL, 0);
    yard_owned_bytes piped = {0};
    bool ok = yard_file_read_stdin(&piped) &&
              read_source(requests, "stdin", piped.items ? piped.items : "", piped.count);
    free(piped.items);
    return ok;
}

static bool is_data(const json_t *change, const char *key)
{
    const char *word = json_string_value(json_object_get(change, key));
    return word && strcmp(word, "data") == 0;
}

static bool changes_take_data(const yard_given_request *request)
{
    const json_t *changes = json_object_get(request->body, "changes");
    for (size_t i = 0; i < json_array_size(changes); i++)
        if (is_data(json_array_get(changes, i), "terrain") ||
            is_data(json_array_get(changes, i), "penalty"))
            return true;
    return false;
}

static bool lacks_data(const yard_given_request *request)
{
    return strcmp(yard_request_op(request), "partition.restore") == 0 ||
           strcmp(yard_request_op(request), "world.import") == 0 || changes_take_data(request) ||
           (is_create(request) && !request->data.items && !json_object_get(request->body, "fill"));
}

bool yard_requests_attach_data(yard_given_requests *requests, const char *path)
{
    yard_given_request *taker = NULL;
    for (size_t i = 0; i < requests->count; i++) {
        if (!lacks_data(&requests->items[i]))
            continue;
        if (taker)
            return yard_request_blame(&requests->items[i],
                                      "this needs data too, and --data is for one request");
        taker = &requests->items[i];
    }
    if (!taker)
        return !yard_complain(
            "--data is for a world.create with no fill, a world.import, a partition.restore, or "
            "changes that have \"data\" as a terrain or penalty");
    /* They follow any `terrain` rows. */
    yard_owned_bytes file = {0};
    bool ok = yard_file_read(path, &file) &&
              (file.count > 0 || !yard_complain("%s is empty", path)) &&
              (YARD_RESERVE(taker->data, taker->data.count + file.count) ||
               !yard_complain("out of memory"));
    if (ok) {
        memcpy(taker->data.items + taker->data.count, file.items, file.count);
        taker->data.count += file.count;
    }
    free(file.items);
    return ok;
}

void yard_requests_clear(yard_given_requests *requests)
{
    for (size_t i = 0; i < requests->count; i++) {
        json_decref(requests->items[i].body);
        free(requests->items[i].data.items);
    }
    free(requests->items);
    *requests = (yard_given_requests){0};
}
