/* JSON written straight into a buffer: building a tree for a reply would cost more than the search.
 * The writer adds a comma before a value unless the text is empty or ends in `{`, `[` or `,`.
 * A zeroed text is empty. Running out of memory is remembered, to be checked once at the end. */
#pragma once
#include "maps/base/array.h"
#include "maps/base/entry.h"
#include "maps/base/geometry.h"
#include "workers/protocol/coordinates.h"
#include "workers/protocol/fault.h"

typedef struct {
    YARD_ARRAY(char) bytes;
    bool out_of_memory;
    const yard_world_units *world; /* NULL to write in cells */
    bool has_floors;               /* cells and points then have three numbers, as with heights */
} yard_text;

void yard_text_free(yard_text *text);
void yard_text_clear(yard_text *text);

/* Followed by a NUL that it does not count. */
yard_bytes yard_text_bytes(const yard_text *text);

/* These append text as it is, with no comma. */
void yard_put(yard_text *text, const char *json);
void yard_put_bytes(yard_text *text, yard_bytes json);

/* Appends a string, quoted and escaped, with no comma. Bytes that are not UTF-8 become U+FFFD. */
void yard_put_string(yard_text *text, yard_bytes string);

/* Each of these adds one value. In an object, `key` is its name, which must need no escaping. In an
 * array it is NULL. */
void yard_begin_object(yard_text *text, const char *key);
void yard_begin_array(yard_text *text, const char *key);
void yard_add_json(yard_text *text, const char *key, yard_bytes json); /* as it is */
void yard_add_flag(yard_text *text, const char *key, bool flag);
void yard_add_string(yard_text *text, const char *key, const char *string);
void yard_add_bytes(yard_text *text, const char *key, yard_bytes string);
void yard_add_id(yard_text *text, const char *key, yard_id id);
void yard_add_integer(yard_text *text, const char *key, int64_t number);

/* These round to five decimals, and write null for infinity. */
void yard_add_number(yard_text *text, const char *key, double number);
void yard_add_numbers(yard_text *text, const char *key, const double *numbers, size_t count);

/* With all the digits that it takes to read the same finite number back. */
void yard_add_exact_number(yard_text *text, const char *key, double number);
void yard_add_exact_point(yard_text *text, const char *key, yard_point point);

/* A position that is in the game's units already. An exact one's height is still rounded. */
void yard_add_position(yard_text *text, const char *key, yard_world_position position);
void yard_add_exact_position(yard_text *text, const char *key, yard_world_position position);

/* With the fewest decimals that give the same float32 back, and null for NaN. */
void yard_add_height(yard_text *text, const char *key, float height);

/* These take cells and the plane. If the text has a `world` they write the game's units, in which a
 * cell is the position of a unit there. A length is any distance, speed or cost. */
void yard_add_length(yard_text *text, const char *key, double length);
void yard_add_vector(yard_text *text, const char *key, yard_point vector);
void yard_add_point(yard_text *text, const char *key, yard_absolute_point point);
void yard_add_cell(yard_text *text, const char *key, yard_absolute_cell cell);
void yard_add_cells(yard_text *text, const char *key, const yard_absolute_cell *cells,
                    size_t count);
void yard_add_rect(yard_text *text, const char *key, yard_rect rect);

/* The numbers of a point, cell or rect, as items of an array that has others too. */
void yard_add_point_items(yard_text *text, yard_absolute_point point);
void yard_add_cell_items(yard_text *text, yard_absolute_cell cell);
void yard_add_rect_items(yard_text *text, yard_rect rect);

/* The `region` of a grid of values. In world coordinates it adds what is needed to index them. */
void yard_add_region(yard_text *text, yard_rect region, int32_t floor);

void yard_end_object(yard_text *text);
void yard_end_array(yard_text *text);

/* A reply is its opening, with the entry's `id`, and then an outcome that closes it. */
void yard_put_opening(yard_text *text, yard_bytes id);
void yard_put_error_outcome(yard_text *text, const yard_fault *fault);

/* Whether an entry's `client` and `id` can be used for a reply. */
bool yard_entry_is_answerable(const yard_entry *entry);
