/* An archive's bytes, on their way out or in. */
#pragma once
#include "maps/base/array.h"
#include "maps/base/index.h"

typedef YARD_ARRAY(uint8_t) yard_archive;

/* Running out of memory is remembered, to be checked once at the end. */
typedef struct {
    yard_archive *archive;
    yard_index written; /* the records of the list in hand */
    size_t list_start;
    bool out_of_memory;
} yard_writer;

void yard_write_bytes(yard_writer *out, const void *bytes, size_t size);
void yard_write_number(yard_writer *out, uint32_t number);

/* A list is its length and its records, each of which is written once. */
void yard_write_list_start(yard_writer *out);

/* Sets *index if a record with this hash is in the list. */
bool yard_write_has_record(const yard_writer *out, yard_hash hash, uint32_t *index);

/* Counts what was just written as a record, and returns its index. */
uint32_t yard_write_end_record(yard_writer *out, yard_hash hash);

/* Its records can be looked up until the next list starts, or `written` is cleared. */
void yard_write_list_end(yard_writer *out);

typedef struct {
    const uint8_t *at;
    size_t left;
} yard_reader;

/* NULL, or false, if too few bytes are left. */
const uint8_t *yard_read_bytes(yard_reader *in, size_t size);
bool yard_read_number(yard_reader *in, uint32_t *number);

static inline bool yard_read_index(yard_reader *in, size_t count, uint32_t *index)
{
    return yard_read_number(in, index) && *index < count;
}
