#include "maps/world/archive/stream.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    yard_index_entry entry;
    uint32_t index;
} record;

void yard_write_bytes(yard_writer *out, const void *bytes, size_t size)
{
    if (!YARD_RESERVE(*out->archive, out->archive->count + size)) {
        out->out_of_memory = true;
        return;
    }
    memcpy(out->archive->items + out->archive->count, bytes, size);
    out->archive->count += size;
}

void yard_write_number(yard_writer *out, uint32_t number)
{
    number = htole32(number);
    yard_write_bytes(out, &number, sizeof number);
}

void yard_write_list_start(yard_writer *out)
{
    yard_index_clear(&out->written, free);
    out->list_start = out->archive->count;
    yard_write_number(out, 0);
}

bool yard_write_has_record(const yard_writer *out, yard_hash hash, uint32_t *index)
{
    const record *found = yard_index_find(&out->written, hash);
    *index = found ? found->index : 0;
    return found || out->out_of_memory;
}

uint32_t yard_write_end_record(yard_writer *out, yard_hash hash)
{
    record *added = malloc(sizeof *added);
    if (!added) {
        out->out_of_memory = true;
        return 0;
    }
    *added = (record){.entry.key = hash, .index = (uint32_t)out->written.count};
    yard_index_add(&out->written, &added->entry);
    return (uint32_t)out->written.count - 1;
}

void yard_write_list_end(yard_writer *out)
{
    uint32_t length = htole32((uint32_t)out->written.count);
    if (!out->out_of_memory)
        memcpy(out->archive->items + out->list_start, &length, sizeof length);
}

const uint8_t *yard_read_bytes(yard_reader *in, size_t size)
{
    if (in->left < size)
        return NULL;
    in->left -= size;
    in->at += size;
    return in->at - size;
}

bool yard_read_number(yard_reader *in, uint32_t *number)
{
    const uint8_t *bytes = yard_read_bytes(in, sizeof *number);
    if (!bytes)
        return false;
    memcpy(number, bytes, sizeof *number);
    *number = le32toh(*number);
    return true;
}
