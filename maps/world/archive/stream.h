/* An archive's bytes, on their way out or in. */
#pragma once
#include "maps/base/array.h"
#include "maps/base/index.h"
#include "maps/base/status.h"

typedef YARD_ARRAY(uint8_t) yard_archive;

/* Takes the next bytes. False if memory ran out. */
typedef struct {
    bool (*take)(void *context, const void *bytes, size_t size);
    void *context;
} yard_sink;

yard_sink yard_sink_appending_to(yard_archive *archive);

/* Running out of memory is remembered, to be checked once at the end. */
typedef struct {
    yard_sink sink;     /* with none, the bytes are only counted */
    size_t size;        /* of all that was written */
    yard_index written; /* the records of the current list that can be looked up */
    uint32_t record_count;
    bool is_extended; /* something was written that needs format 4 */
    bool out_of_memory;
} yard_writer;

void yard_write_bytes(yard_writer *out, const void *bytes, size_t size);
void yard_write_number(yard_writer *out, uint32_t number);
void yard_write_numbers(yard_writer *out, const uint32_t *numbers, size_t count);

/* An IEEE 754 double as two numbers, the low half first. */
void yard_write_real(yard_writer *out, double real);

/* A list is its length and its records, each of which is written once. They can be looked up until
 * the next list starts, or `written` is cleared. */
void yard_write_list_start(yard_writer *out, uint32_t length);

/* The place in the list, from 1, of the record with this hash; 0 if it has yet to be written. */
uint32_t yard_write_find_record(const yard_writer *out, yard_hash hash);

/* Counts what was just written as a record, and returns its place. */
uint32_t yard_write_end_record(yard_writer *out, yard_hash hash);

/* The same, for a record that will not be looked up. */
uint32_t yard_write_end_unshared_record(yard_writer *out);

/* The first failure is remembered. Every read after it gives NULL or 0. */
typedef struct {
    const uint8_t *at;
    size_t left;
    yard_status status;
} yard_reader;

/* Each fails, with YARD_ERR_INVALID or YARD_ERR_NOMEM, unless its condition holds. They return
 * whether nothing has failed so far. */
bool yard_read_require(yard_reader *in, bool condition);
bool yard_read_got_memory(yard_reader *in, bool got);

const uint8_t *yard_read_bytes(yard_reader *in, size_t size);
uint32_t yard_read_number(yard_reader *in);
double yard_read_real(yard_reader *in);

/* A number that must be less than `count`. */
uint32_t yard_read_index(yard_reader *in, size_t count);
