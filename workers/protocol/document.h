/* Making the documents of value.h. Jansson decides what is valid JSON, since the stored edits rest
 * on its reading, and it words the errors. RapidJSON is about ten times as fast, so it is tried
 * first, and leaves to Jansson any text on which the two might differ. */
#pragma once
#include <jansson.h>

#include "maps/base/bytes.h"
#include "workers/protocol/value.h"

enum { YARD_MAX_BODY_DEPTH = 16, YARD_MAX_BODY_VALUES = 2 << 20 };

/* With RapidJSON. Sets *document to NULL unless the text is valid, within those limits and ordinary
 * (see rapid.h). False if memory ran out. */
bool yard_document_try(yard_bytes text, const yard_value **document);

/* Of Jansson's. NULL if memory ran out. */
const yard_value *yard_document_copy(json_t *parsed);

/* Accepts NULL. */
void yard_document_free(const yard_value *document);
