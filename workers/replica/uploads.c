#include "workers/replica/uploads.h"

#include <stdlib.h>
#include <string.h>

void yard_upload_close(yard_upload *upload)
{
    free(upload->bytes.items);
    memset(&upload->bytes, 0, sizeof upload->bytes);
    upload->is_open = false;
}

void yard_uploads_expire(yard_upload *uploads, yard_id edit)
{
    for (yard_upload *upload = uploads; upload; upload = upload->next) {
        if (upload->is_open && edit.ms - upload->last.ms > YARD_UPLOAD_TIMEOUT_MS)
            yard_upload_close(upload);
    }
}

yard_upload *yard_uploads_find(yard_upload *uploads, const yard_name *name)
{
    while (uploads && !(uploads->is_open && strcmp(uploads->name.text, name->text) == 0))
        uploads = uploads->next;
    return uploads;
}

yard_upload *yard_uploads_append(yard_upload **uploads, const yard_name *name, size_t offset,
                                 const yard_entry *entry, yard_fault *fault)
{
    yard_uploads_expire(*uploads, entry->stream_id);
    yard_upload *upload = yard_uploads_find(*uploads, name);
    size_t received = upload ? upload->bytes.count : 0;
    if (offset > 0 && offset != received) {
        yard_refuse(fault, YARD_BAD_REQUEST,
                    "offset: the upload has %zu bytes; send its parts in order, at most %d s apart",
                    received, YARD_UPLOAD_TIMEOUT_MS / 1000);
        return NULL;
    }
    if (!upload && (upload = calloc(1, sizeof *upload))) {
        *upload = (yard_upload){*uploads, *name, entry->stream_id, .is_open = true};
        *uploads = upload;
    }
    if (!upload || !YARD_RESERVE(upload->bytes, offset + entry->data.size + 1) ||
        !upload->bytes.items) {
        yard_refuse_for_memory(fault);
        return NULL;
    }
    if (entry->data.at)
        memcpy(upload->bytes.items + offset, entry->data.at, entry->data.size);
    upload->bytes.count = offset + entry->data.size;
    upload->last = entry->stream_id;
    return upload;
}

uint64_t yard_uploads_next_expiry(const yard_upload *uploads)
{
    uint64_t expiry_ms = UINT64_MAX;
    for (const yard_upload *upload = uploads; upload; upload = upload->next)
        if (upload->is_open && upload->last.ms + YARD_UPLOAD_TIMEOUT_MS < expiry_ms)
            expiry_ms = upload->last.ms + YARD_UPLOAD_TIMEOUT_MS;
    return expiry_ms;
}

static bool is_over(const yard_upload *upload, yard_id edit)
{
    return !upload->is_open && yard_id_compare(upload->last, edit) <= 0;
}

bool yard_uploads_span(const yard_upload *uploads, yard_id edit)
{
    for (const yard_upload *upload = uploads; upload; upload = upload->next)
        if (yard_id_compare(upload->first, edit) <= 0 && !is_over(upload, edit))
            return true;
    return false;
}

static void drop(yard_upload **place)
{
    yard_upload *upload = *place;
    *place = upload->next;
    free(upload->bytes.items);
    free(upload);
}

void yard_uploads_forget(yard_upload **uploads, yard_id settled)
{
    while (*uploads) {
        if (is_over(*uploads, settled))
            drop(uploads);
        else
            uploads = &(*uploads)->next;
    }
}

void yard_uploads_clear(yard_upload **uploads)
{
    while (*uploads)
        drop(uploads);
}
