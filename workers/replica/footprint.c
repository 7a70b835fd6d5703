#include "workers/replica/footprint.h"

#include <ctype.h>
#include <string.h>

#include "workers/protocol/json_arena.h"

enum {
    MAX_STRING_BYTES = 6 * YARD_MAX_NAME + 2, /* a name or token, with every letter escaped */
    OUTLINE_BYTES = 8192,
};

/* With its quotes. */
static size_t string_size(const char *at, const char *end)
{
    const char *next = at + 1;
    while (next < end && *next != '"')
        next += *next == '\\' && next + 1 < end ? 2 : 1;
    return (size_t)(next - at) + (next < end);
}

/* Copies a body, leaving out its spaces and emptying the lists, objects and overlong strings in it.
 * So if the body is valid JSON, its outline is too. Returns its size, or 0 if it does not fit. */
static size_t write_outline(yard_bytes body, char outline[OUTLINE_BYTES])
{
    size_t size = 0;
    ptrdiff_t depth = 0;
    for (const char *at = body.at, *end = at + body.size; at < end;) {
        yard_bytes token = {at, *at == '"' ? string_size(at, end) : 1};
        at += token.size;
        depth -= *token.at == ']' || *token.at == '}';
        bool is_kept = depth <= 1 && !isspace((unsigned char)*token.at);
        depth += *token.at == '[' || *token.at == '{';
        if (!is_kept)
            continue;
        if (token.size > MAX_STRING_BYTES)
            token = yard_bytes_of("\"\"");
        if (size + token.size > OUTLINE_BYTES)
            return 0;
        memcpy(outline + size, token.at, token.size);
        size += token.size;
    }
    return size;
}

static void read_text(const json_t *outline, const char *key, yard_name *text)
{
    const json_t *value = json_object_get(outline, key);
    if (json_is_string(value) && json_string_length(value) <= YARD_MAX_NAME)
        memcpy(text->text, json_string_value(value), json_string_length(value));
}

static yard_extent extent_of(const json_t *outline, const char *op)
{
    if (!op || yard_bytes_begin_with(yard_bytes_of(op), "world."))
        return YARD_TOUCHES_WORLD;
    if (strcmp(op, "partition.restore") != 0)
        return YARD_TOUCHES_ALL;
    return json_is_true(json_object_get(outline, "more")) ? YARD_TOUCHES_WORLD : YARD_TOUCHES_SAVED;
}

static yard_footprint read_footprint(const yard_entry *entry)
{
    yard_footprint footprint = {.extent = YARD_TOUCHES_WORLD};
    if (entry->body.size == 0 || entry->body.size > YARD_MAX_BODY_BYTES)
        return footprint;
    char text[OUTLINE_BYTES];
    size_t size = write_outline(entry->body, text);
    json_error_t error = {0};
    json_t *outline = size > 0 ? json_loadb(text, size, 0, &error) : NULL;
    /* An edit that is not JSON is refused; one that could not be read here may be anything. */
    if (!outline && (!error.text[0] || json_error_code(&error) == json_error_out_of_memory))
        footprint.extent = YARD_TOUCHES_ALL;
    if (!outline)
        return footprint;
    const char *op = json_string_value(json_object_get(outline, "op"));
    footprint.extent = extent_of(outline, op);
    footprint.adds_no_world = op && strcmp(op, "world.edit") == 0;
    read_text(outline, "world", &footprint.world);
    read_text(outline, "from", &footprint.from);
    read_text(outline, "once", &footprint.once);
    read_text(outline, "upload", &footprint.upload);
    footprint.continues_upload = json_number_value(json_object_get(outline, "offset")) > 0;
    json_decref(outline);
    return footprint;
}

yard_footprint yard_footprint_of(const yard_entry *entry)
{
    yard_json_arena arena;
    yard_json_arena_use(&arena);
    yard_footprint footprint = read_footprint(entry);
    yard_json_arena_use(NULL);
    return footprint;
}
