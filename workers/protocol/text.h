/* JSON written straight into a buffer: building a tree for a reply would cost more than the search.
 * A zeroed text is empty. Running out of memory is remembered, to be checked once at the end. */
#pragma once
#include "maps/base/array.h"
#include "maps/base/entry.h"
#include "maps/base/geometry.h"
#include "workers/protocol/fault.h"

typedef struct {
    YARD_ARRAY(char) bytes;
    bool out_of_memory;
} yard_text;

void yard_text_free(yard_text *text);
void yard_text_clear(yard_text *text);

/* Followed by a NUL that it does not count. */
yard_bytes yard_text_bytes(const yard_text *text);

/* These two copy JSON as it is. */
void yard_put(yard_text *text, const char *json);
void yard_put_bytes(yard_text *text, yard_bytes json);

/* Quoted and escaped. Bytes that are not UTF-8 become U+FFFD. */
void yard_put_string(yard_text *text, yard_bytes string);

void yard_put_integer(yard_text *text, int64_t number);

/* To five decimals; null if it is infinite. */
void yard_put_cost(yard_text *text, double cost);

void yard_put_cell(yard_text *text, yard_cell cell);
void yard_put_rect(yard_text *text, yard_rect rect);
void yard_put_cells(yard_text *text, const yard_cell *cells, size_t count);

/* To five decimals, and of either sign. */
void yard_put_real(yard_text *text, double number);
void yard_put_point(yard_text *text, yard_point point);
void yard_put_points(yard_text *text, const yard_point *points, size_t count);

/* "world":..., "version":... */
void yard_put_world(yard_text *text, const char *world, yard_id version);

/* A reply is its opening, with the entry's `id`, and then an outcome that closes it. */
void yard_put_opening(yard_text *text, yard_bytes id);
void yard_put_error_outcome(yard_text *text, const yard_fault *fault);

/* Whether an entry's `client` and `id` can be used for a reply. */
bool yard_entry_is_answerable(const yard_entry *entry);
