/* Saved files that come in parts, one to an edit, and are restored by the last.
 *
 * A checkpoint holds no parts, so none may be taken between an upload's first edit and its last.
 * The list is a pointer to its first upload, NULL if it is empty. */
#pragma once
#include "maps/base/array.h"
#include "workers/protocol/json.h"

#define YARD_MAX_UPLOAD_BYTES (INT64_C(1) << 40) /* packed or unpacked */
enum { YARD_UPLOAD_TIMEOUT_MS = 60000 };         /* between two parts, by their IDs */

typedef struct yard_upload {
    struct yard_upload *next;
    yard_name name;
    yard_id first, last;
    bool is_open;
    YARD_ARRAY(char) bytes;
} yard_upload;

/* The open one of this name, or NULL. */
yard_upload *yard_uploads_find(yard_upload *uploads, const yard_name *name);

/* Adds the entry's data. An offset of 0 starts the upload afresh. NULL with the fault set. */
yard_upload *yard_uploads_append(yard_upload **uploads, const yard_name *name, size_t offset,
                                 const yard_entry *entry, yard_fault *fault);

/* Frees its bytes. */
void yard_upload_close(yard_upload *upload);

/* Closes those whose time had run out by this edit. */
void yard_uploads_expire(yard_upload *uploads, yard_id edit);

/* When the first open one's time runs out; UINT64_MAX if there is none. */
uint64_t yard_uploads_next_expiry(const yard_upload *uploads);

/* Whether one was under way just after this edit. */
bool yard_uploads_span(const yard_upload *uploads, yard_id edit);

/* Drops those that were over by this edit. */
void yard_uploads_forget(yard_upload **uploads, yard_id settled);

void yard_uploads_clear(yard_upload **uploads);
