/* Making the documents of value.h. RapidJSON reads bodies, about ten times as fast as Jansson does.
 * What is stored, edits and checkpoints, is parsed by Jansson and copied. */
#pragma once
#include <jansson.h>

#include "maps/base/bytes.h"
#include "workers/protocol/fault.h"
#include "workers/protocol/value.h"

enum { YARD_MAX_BODY_DEPTH = 16, YARD_MAX_BODY_VALUES = 2 << 20, YARD_SHOWN_KEY = 40 };

/* NULL, with the fault set, unless the body is valid JSON within those limits. */
const yard_value *yard_document_parse(yard_bytes body, yard_fault *fault);

/* Of Jansson's. NULL if memory ran out. */
const yard_value *yard_document_copy(json_t *parsed);

/* Accepts NULL. */
void yard_document_free(const yard_value *document);

/* The bytes of a key that a message shows. A long one is cut between two UTF-8 characters. */
int yard_key_shown_size(const char *key);
