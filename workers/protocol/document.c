#include "workers/protocol/document.h"

#include <stdlib.h>

#include "maps/base/scheduler.h"
#include "workers/protocol/rapid.h"

typedef struct {
    size_t values, keys;
} census;

/* No less than the text has inside its outermost value. It also counts the marks in strings, which
 * lets the loop use vectors. */
static census count_marks(yard_bytes text)
{
    enum { PIECE = 224 }; /* whole vectors, and few enough to count in a byte */
    census marks = {0};
    for (size_t start = 0; start < text.size; start += PIECE) {
        const size_t left = text.size - start;
        const size_t size = left < PIECE ? left : PIECE;
        uint8_t values = 0;
        uint8_t keys = 0;
        for (size_t i = 0; i < size; i++) {
            const char letter = text.at[start + i];
            values = (uint8_t)(values + ((letter == ',') | (letter == '[') | (letter == '{')));
            keys = (uint8_t)(keys + (letter == ':'));
        }
        marks.values += values;
        marks.keys += keys;
    }
    return marks;
}

int yard_key_shown_size(const char *key)
{
    int size = (int)strnlen(key, YARD_SHOWN_KEY);
    while (size > 0 && (key[size] & 0xC0) == 0x80)
        size--;
    return size;
}

static void refuse(yard_rapid_error error, yard_fault *fault)
{
    const char *key = error.key ? error.key : "";
    if (error.is_too_deep)
        yard_refuse(fault, YARD_TOO_LARGE, "body: nested more than %d deep", YARD_MAX_BODY_DEPTH);
    else
        yard_refuse(fault, YARD_BAD_REQUEST, "body: not valid JSON at byte %zu: %s%.*s",
                    error.offset, error.cause, yard_key_shown_size(key), key);
}

const yard_value *yard_document_parse(yard_bytes body, yard_fault *fault)
{
    const census marks = count_marks(body);
    if (marks.values > YARD_MAX_BODY_VALUES) {
        yard_refuse(fault, YARD_TOO_LARGE, "body: more than %d values; send it in parts",
                    YARD_MAX_BODY_VALUES);
        return NULL;
    }
    const size_t capacity =
        1 + marks.values + (marks.keys < marks.values ? marks.keys : marks.values);
    yard_value *values = malloc(capacity * sizeof *values + body.size + YARD_RAPID_PADDING);
    if (!values) {
        yard_refuse_for_memory(fault);
        return NULL;
    }
    char *text = (char *)(values + capacity);
    memset(mempcpy(text, body.at, body.size), 0, YARD_RAPID_PADDING);
    const yard_rapid_error error =
        yard_rapid_parse(text, body.size, YARD_MAX_BODY_DEPTH, values, capacity);
    if (!error.cause)
        return values;
    refuse(error, fault);
    free(values);
    return NULL;
}

/* The part of a document that is not yet filled. */
typedef struct {
    yard_value *values;
    char *text;
} room;

/* Adds the values inside this one, keys included, and the bytes of all strings. */
static void measure(json_t *parsed, size_t *values, size_t *bytes)
{
    yard_scheduler_yield();
    *values += json_array_size(parsed) + 2 * json_object_size(parsed);
    *bytes += json_is_string(parsed) ? json_string_length(parsed) + 1 : 0;
    for (size_t i = 0; json_is_array(parsed) && i < json_array_size(parsed); i++)
        measure(json_array_get(parsed, i), values, bytes);
    for (void *at = json_object_iter(parsed); at; at = json_object_iter_next(parsed, at)) {
        *bytes += strlen(json_object_iter_key(at)) + 1;
        measure(json_object_iter_value(at), values, bytes);
    }
}

static yard_value copy_string(const char *string, size_t size, room *left)
{
    const char *copy = memcpy(left->text, string, size + 1);
    left->text += size + 1;
    return (yard_value){YARD_VALUE_STRING, (uint32_t)size, .string = copy};
}

static yard_value copy_value(json_t *parsed, room *left)
{
    if (json_is_integer(parsed))
        return (yard_value){YARD_VALUE_INTEGER, .integer = json_integer_value(parsed)};
    if (json_is_real(parsed))
        return (yard_value){YARD_VALUE_REAL, .real = json_real_value(parsed)};
    if (json_is_string(parsed))
        return copy_string(json_string_value(parsed), json_string_length(parsed), left);
    if (json_is_boolean(parsed))
        return (yard_value){YARD_VALUE_FLAG, .integer = json_is_true(parsed)};
    if (json_is_null(parsed))
        return (yard_value){.type = YARD_VALUE_NULL};
    yard_scheduler_yield();
    const size_t count = json_array_size(parsed);
    const size_t fields = json_object_size(parsed);
    const yard_value copy = {json_is_array(parsed) ? YARD_VALUE_LIST : YARD_VALUE_OBJECT,
                             (uint32_t)(count + fields), .items = left->values};
    yard_value *item = left->values;
    left->values += count + 2 * fields;
    for (size_t i = 0; i < count; i++)
        *item++ = copy_value(json_array_get(parsed, i), left);
    for (void *at = json_object_iter(parsed); at; at = json_object_iter_next(parsed, at)) {
        const char *key = json_object_iter_key(at);
        *item++ = copy_string(key, strlen(key), left);
        *item++ = copy_value(json_object_iter_value(at), left);
    }
    return copy;
}

const yard_value *yard_document_copy(json_t *parsed)
{
    size_t count = 1;
    size_t bytes = 0;
    measure(parsed, &count, &bytes);
    yard_value *values = malloc(count * sizeof *values + bytes);
    if (values)
        values[0] = copy_value(parsed, &(room){values + 1, (char *)(values + count)});
    return values;
}

void yard_document_free(const yard_value *document)
{
    free((void *)document);
}
