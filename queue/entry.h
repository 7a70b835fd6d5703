/* The streams of a partition and the entries in them. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    YARD_MAX_NAME = 128,    /* bytes in a name, and in a client's `id` */
    YARD_ID_TEXT_SIZE = 42, /* two 64-bit numbers, a dash and a NUL */
};

typedef enum { YARD_STREAM_EDITS, YARD_STREAM_JOBS, YARD_STREAM_BULK } yard_stream;

/* Borrowed bytes, not NUL-terminated. `at` is NULL for something absent. */
typedef struct {
    const char *at;
    size_t size;
} yard_bytes;

/* A stream ID. No entry has 0-0. */
typedef struct {
    uint64_t ms, sequence;
} yard_id;

/* Its bytes belong to whatever it was read from. */
typedef struct {
    yard_id stream_id;
    yard_bytes client, id, body, data;
    yard_bytes stray; /* the name of the first field that is unknown or repeated */
} yard_entry;

/* "edits", "jobs" or "bulk". */
const char *yard_stream_name(yard_stream stream);

/* The bytes of a string, without its NUL. */
yard_bytes yard_bytes_of(const char *text);

bool yard_bytes_are(yard_bytes bytes, const char *text);

/* Accepts digits alone. */
bool yard_number_parse(yard_bytes text, uint64_t *number);

/* Writes up to 20 digits and no NUL, and returns how many. */
size_t yard_number_format(uint64_t number, char *text);

#define YARD_NAME_RULE "1 to 128 characters of A-Z a-z 0-9 . _ - : /"
bool yard_name_valid(yard_bytes name);

/* Why a partition cannot have this name, as a static text; or NULL. */
const char *yard_partition_name_fault(const char *name);

/* Accepts exactly "MS-SEQUENCE". */
bool yard_id_parse(yard_bytes text, yard_id *id);

/* Writes "MS-SEQUENCE" and a NUL, and returns `text`. */
const char *yard_id_format(yard_id id, char text[YARD_ID_TEXT_SIZE]);

/* Negative, zero or positive as `a` is before, at or after `b`. */
int yard_id_compare(yard_id a, yard_id b);

static inline bool yard_id_is_set(yard_id id)
{
    return id.ms != 0 || id.sequence != 0;
}

static inline size_t yard_entry_size(const yard_entry *entry)
{
    return entry->client.size + entry->id.size + entry->body.size + entry->data.size;
}
