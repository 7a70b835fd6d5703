/* A stored flow field, on the client's side. */
#pragma once
#include <jansson.h>

#include "maps/base/bytes.h"
#include "maps/base/field_cells.h"
#include <pathyard/client.h>

/* The size of the value that one of a reply's `results` names; 0 if it names none. */
size_t yard_stored_size(const json_t *answer, yard_field_format format);

/* What that takes beyond its cells. */
size_t yard_stored_extra_size(const json_t *reply, const json_t *answer);

/* Copies `cells`, which has that size. One block, for free(). NULL if memory ran out. */
pathyard_field *yard_stored_copy(const json_t *reply, const json_t *answer,
                                 yard_field_format format, yard_bytes cells);
