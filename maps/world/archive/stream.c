#include "maps/world/archive/stream.h"

#include <endian.h>
#include <stdlib.h>

typedef struct {
    yard_index_entry entry;
    uint32_t place;
} record;

static bool append(void *context, const void *bytes, size_t size)
{
    yard_archive *archive = context;
    if (!YARD_RESERVE(*archive, archive->count + size))
        return false;
    memcpy(archive->items + archive->count, bytes, size);
    archive->count += size;
    return true;
}

yard_sink yard_sink_appending_to(yard_archive *archive)
{
    return (yard_sink){append, archive};
}

void yard_write_bytes(yard_writer *out, const void *bytes, size_t size)
{
    out->size += size;
    if (out->sink.take && !out->out_of_memory)
        out->out_of_memory = !out->sink.take(out->sink.context, bytes, size);
}

void yard_write_number(yard_writer *out, uint32_t number)
{
    number = htole32(number);
    yard_write_bytes(out, &number, sizeof number);
}

void yard_write_numbers(yard_writer *out, const uint32_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        yard_write_number(out, numbers[i]);
}

void yard_write_real(yard_writer *out, double real)
{
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    yard_write_numbers(out, (uint32_t[]){(uint32_t)bits, (uint32_t)(bits >> 32)}, 2);
}

void yard_write_list_start(yard_writer *out, uint32_t length)
{
    yard_index_clear(&out->written, free);
    out->record_count = 0;
    yard_write_number(out, length);
}

uint32_t yard_write_find_record(const yard_writer *out, yard_hash hash)
{
    const record *found = yard_index_find(&out->written, hash);
    return found ? found->place : out->out_of_memory; /* after that, nothing more is written */
}

uint32_t yard_write_end_record(yard_writer *out, yard_hash hash)
{
    record *added = malloc(sizeof *added);
    if (!added) {
        out->out_of_memory = true;
        return 0;
    }
    *added = (record){.entry.key = hash, .place = ++out->record_count};
    yard_index_add(&out->written, &added->entry);
    return added->place;
}

uint32_t yard_write_end_unshared_record(yard_writer *out)
{
    return ++out->record_count;
}

bool yard_read_require(yard_reader *in, bool condition)
{
    if (!condition && in->status == YARD_OK)
        in->status = YARD_ERR_INVALID;
    return in->status == YARD_OK;
}

bool yard_read_got_memory(yard_reader *in, bool got)
{
    if (!got && in->status == YARD_OK)
        in->status = YARD_ERR_NOMEM;
    return in->status == YARD_OK;
}

const uint8_t *yard_read_bytes(yard_reader *in, size_t size)
{
    if (!yard_read_require(in, size <= in->left))
        return NULL;
    in->left -= size;
    in->at += size;
    return in->at - size;
}

uint32_t yard_read_number(yard_reader *in)
{
    uint32_t number = 0;
    const uint8_t *bytes = yard_read_bytes(in, sizeof number);
    if (bytes)
        memcpy(&number, bytes, sizeof number);
    return le32toh(number);
}

double yard_read_real(yard_reader *in)
{
    uint64_t bits = yard_read_number(in);
    bits |= (uint64_t)yard_read_number(in) << 32;
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

uint32_t yard_read_index(yard_reader *in, size_t count)
{
    uint32_t index = yard_read_number(in);
    return yard_read_require(in, index < count) ? index : 0;
}
