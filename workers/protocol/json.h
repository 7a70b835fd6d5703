/* Reading a request. A value knows where in the body it is, so every refusal names its field.
 *
 * Readers return false with the fault set, and their output is then of no use. options.h reads
 * whole objects with them. */
#pragma once
#include "maps/base/entry.h"
#include "maps/base/geometry.h"
#include "workers/protocol/coordinates.h"
#include "workers/protocol/document.h"
#include "workers/protocol/fault.h"

enum { YARD_MAX_BODY_BYTES = 16 << 20 };

/* It borrows its parent, which must stay in place while it is used. */
typedef struct yard_json {
    const yard_value *value; /* NULL if absent */
    yard_fault *fault;
    const struct yard_json *parent;
    const char *key; /* NULL in a list */
    size_t index;
    yard_world_units *world; /* NULL if it is written in cells; the values inside it inherit this */
} yard_json;

typedef struct {
    char text[YARD_MAX_NAME + 1];
} yard_name;

/* Checks the entry's fields and the limits on a body, and parses it. It must be an object.
 * Whether or not it is, the caller frees body->value with yard_document_free. */
bool yard_json_parse(const yard_entry *entry, yard_fault *fault, yard_json *body);

yard_json yard_json_at(const yard_json *object, const char *key);
yard_json yard_json_item(const yard_json *list, size_t index);

/* Refuses with the value's place before the message. Returns false. */
__attribute__((format(printf, 3, 4))) bool yard_json_refuse(yard_json value, yard_fault_code code,
                                                            const char *format, ...);

bool yard_json_list(yard_json value, size_t max, size_t *count);
bool yard_json_name(yard_json value, yard_name *name);

/* 3.0 is an integer too, since many languages write every number that way. An absent
 * value leaves *number alone. */
bool yard_json_integer(yard_json value, int64_t min, int64_t max, int64_t *number);
bool yard_json_seed(yard_json value, int64_t *seed);

/* In cells only: [x, y, floor], or [x, y] on the floor given here. The integers may be of any size;
 * one that does not fit makes a cell outside every world. */
bool yard_json_cell_on(yard_json value, int32_t floor, yard_absolute_cell *cell);

static inline bool yard_json_cell(yard_json value, yard_absolute_cell *cell)
{
    return yard_json_cell_on(value, 0, cell);
}

/* The same with fractions in x and y. */
bool yard_json_absolute_point(yard_json value, yard_absolute_point *point);

/* In world coordinates only. A position is left in the game's units, with NAN for null. A box is
 * [x, y, width, height], and is converted to the plane. */
bool yard_json_position(yard_json value, yard_world_position *position);
bool yard_json_box(yard_json value, yard_box *box);

/* A distance, speed or cost, and a pair of them. The limits and the result are in cells. If the
 * value is absent, they check what their output already holds. */
bool yard_json_length(yard_json value, double min, double max, double *length);
bool yard_json_vector(yard_json value, double max, yard_point *vector);

/* If the value is absent, these three check what their output already holds. A point is [x, y],
 * with each number within `max` of 0. A rectangle is [x, y, width, height], each within
 * YARD_MAX_COORDINATE, and the sizes not negative; in world coordinates, the cells under a box. */
bool yard_json_real(yard_json value, double min, double max, double *number);
bool yard_json_point(yard_json value, double max, yard_point *point);
bool yard_json_rect(yard_json value, yard_rect *rect);

/* The range checks of lists and integers, for those that did not come from JSON. */
bool yard_json_check_count(yard_json place, size_t count, size_t max);
bool yard_json_check_integer(yard_json place, int64_t number, int64_t min, int64_t max);

/* One of some words that are separated by single spaces. Empty past the last. */
yard_bytes yard_word_at(const char *words, size_t index);

/* The number of words if it is none of them. */
unsigned yard_word_index(const char *words, yard_bytes wanted);
