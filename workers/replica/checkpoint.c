#include "workers/replica/checkpoint.h"

#include <ctype.h>
#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

static const char magic[8] = "PATHYARD";
enum { HEADER_SIZE = sizeof magic + sizeof(uint32_t), COMPRESSION_LEVEL = 1 };

void yard_checkpoint_clear(yard_checkpoint *checkpoint)
{
    yard_world_list_clear(&checkpoint->worlds);
    yard_tokens_clear(&checkpoint->tokens);
}

bool yard_checkpoint_take(const yard_replica *replica, yard_checkpoint *checkpoint)
{
    checkpoint->at = replica->settled;
    checkpoint->entry_bytes = replica->settled_bytes;
    checkpoint->limits = replica->settled_limits;
    for (const yard_once *once = replica->tokens.oldest;
         once && yard_id_compare(once->edit, checkpoint->at) <= 0; once = once->next)
        if (!yard_tokens_add(&checkpoint->tokens, once->token, once->edit, once->expires_ms,
                             once->outcome, NULL))
            return false;
    return yard_replica_capture(replica, checkpoint->at, checkpoint->at.ms, &checkpoint->worlds);
}

bool yard_checkpoint_take_latest(const yard_replica *replica, uint64_t now_ms,
                                 yard_checkpoint *checkpoint)
{
    checkpoint->at = replica->last;
    checkpoint->limits = yard_limits_default();
    return yard_replica_capture(replica, checkpoint->at, now_ms, &checkpoint->worlds);
}

bool yard_checkpoint_install(yard_checkpoint *checkpoint, yard_replica *replica)
{
    for (size_t i = 0; i < checkpoint->worlds.count; i++) {
        const yard_named_world *listed = &checkpoint->worlds.items[i];
        if (!yard_replica_set_world(replica, listed->name.text, listed->world))
            return false;
    }
    if (!yard_replica_set_limits(replica, checkpoint->at, &checkpoint->limits) ||
        !yard_replica_commit(replica, checkpoint->at, 0))
        return false;
    yard_replica_settle(replica, UINT64_MAX);
    replica->settled_bytes = checkpoint->entry_bytes;
    yard_tokens_clear(&replica->tokens);
    replica->tokens = checkpoint->tokens;
    checkpoint->tokens = (yard_tokens){0};
    return true;
}

static void write_manifest(const yard_checkpoint *checkpoint, yard_text *out)
{
    yard_begin_object(out, NULL);
    yard_add_id(out, "at", checkpoint->at);
    yard_add_integer(out, "entry_bytes", (int64_t)checkpoint->entry_bytes);
    yard_add_limits(out, &checkpoint->limits);
    yard_begin_array(out, "worlds");
    for (size_t i = 0; i < checkpoint->worlds.count; i++) {
        const yard_named_world *listed = &checkpoint->worlds.items[i];
        yard_begin_array(out, NULL);
        yard_add_string(out, NULL, listed->name.text);
        yard_add_id(out, NULL, listed->world.version);
        yard_add_integer(out, NULL, (int64_t)listed->world.ttl_ms);
        yard_end_array(out);
    }
    yard_end_array(out);
    yard_begin_array(out, "tokens");
    for (const yard_once *once = checkpoint->tokens.oldest; once; once = once->next) {
        yard_begin_array(out, NULL);
        yard_add_string(out, NULL, once->token);
        yard_add_id(out, NULL, once->edit);
        yard_add_integer(out, NULL, (int64_t)(once->expires_ms - once->edit.ms));
        yard_add_string(out, NULL, once->outcome);
        yard_end_array(out);
    }
    yard_end_array(out);
    yard_end_object(out);
}

typedef struct {
    ZSTD_CCtx *stream;
    yard_archive *packed;
} packer;

static bool pack(const packer *self, ZSTD_inBuffer in, ZSTD_EndDirective directive)
{
    yard_archive *packed = self->packed;
    size_t unflushed;
    do {
        if (!YARD_RESERVE(*packed, packed->count + 1))
            return false;
        ZSTD_outBuffer out = {packed->items, packed->capacity, packed->count};
        unflushed = ZSTD_compressStream2(self->stream, &out, &in, directive);
        if (ZSTD_isError(unflushed))
            return false;
        packed->count = out.pos;
    } while (in.pos < in.size || (directive == ZSTD_e_end && unflushed > 0));
    return true;
}

static bool pack_next(void *context, const void *bytes, size_t size)
{
    return pack(context, (ZSTD_inBuffer){bytes, size, 0}, ZSTD_e_continue);
}

/* The content is compressed as it is written, since it is about half as large as the worlds.
 * Readers need its size in the frame's header. */
static bool write_frame(yard_bytes manifest, yard_snapshot *const *snapshots, size_t count,
                        yard_archive_plan plan, yard_archive *bytes)
{
    packer self = {ZSTD_createCCtx(), bytes};
    bool ok = self.stream != NULL;
    if (ok) {
        ZSTD_CCtx_setParameter(self.stream, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
        ZSTD_CCtx_setParameter(self.stream, ZSTD_c_checksumFlag, 1);
        ZSTD_CCtx_setPledgedSrcSize(self.stream, sizeof(uint32_t) + manifest.size + plan.size);
        yard_writer out = {.sink = {pack_next, &self}};
        yard_write_number(&out, (uint32_t)manifest.size);
        yard_write_bytes(&out, manifest.at, manifest.size);
        ok = !out.out_of_memory && yard_archive_send(snapshots, count, plan, out.sink) == YARD_OK &&
             pack(&self, (ZSTD_inBuffer){"", 0, 0}, ZSTD_e_end);
    }
    ZSTD_freeCCtx(self.stream);
    return ok;
}

static bool write_header(const yard_checkpoint *checkpoint, yard_archive_plan plan,
                         yard_archive *bytes)
{
    yard_writer header = {.sink = yard_sink_appending_to(bytes)};
    yard_write_bytes(&header, magic, sizeof magic);
    yard_write_number(&header, plan.is_extended ? 4 : checkpoint->limits.level > 1 ? 3 : 2);
    return !header.out_of_memory;
}

bool yard_checkpoint_encode(const yard_checkpoint *checkpoint, yard_archive *bytes)
{
    bytes->count = 0;
    yard_text manifest = {0};
    write_manifest(checkpoint, &manifest);
    size_t count = checkpoint->worlds.count;
    yard_snapshot **snapshots = calloc(count + 1, sizeof(yard_snapshot *));
    for (size_t i = 0; snapshots && i < count; i++)
        snapshots[i] = checkpoint->worlds.items[i].world.snapshot;
    yard_archive_plan plan;
    bool ok = !manifest.out_of_memory && snapshots &&
              yard_archive_measure(snapshots, count, &plan) == YARD_OK &&
              write_header(checkpoint, plan, bytes) &&
              write_frame(yard_text_bytes(&manifest), snapshots, count, plan, bytes);
    free(snapshots);
    yard_text_free(&manifest);
    return ok;
}

static bool refuse_damaged(yard_fault *fault, const char *part)
{
    return yard_refuse(fault, YARD_BAD_REQUEST, "it is damaged or cut short, in its %s", part);
}

static bool read_id(const char *text, yard_id latest, yard_id *id)
{
    return yard_id_parse(yard_bytes_of(text), id) && yard_id_compare(*id, latest) <= 0;
}

static bool read_worlds(json_t *list, yard_checkpoint *checkpoint, yard_fault *fault)
{
    if (!YARD_RESERVE(checkpoint->worlds, json_array_size(list)))
        return yard_refuse_for_memory(fault);
    for (size_t i = 0; i < json_array_size(list); i++) {
        yard_named_world listed = {0};
        const char *name;
        const char *version;
        json_int_t ttl_ms;
        if (json_unpack(json_array_get(list, i), "[s,s,I!]", &name, &version, &ttl_ms) != 0 ||
            !yard_name_valid(yard_bytes_of(name)) || ttl_ms < 0 ||
            !read_id(version, checkpoint->at, &listed.world.version))
            return refuse_damaged(fault, "list of worlds");
        memcpy(listed.name.text, name, strlen(name) + 1);
        listed.world.ttl_ms = (uint64_t)ttl_ms;
        checkpoint->worlds.items[checkpoint->worlds.count++] = listed;
    }
    return true;
}

static bool read_tokens(json_t *list, yard_checkpoint *checkpoint, yard_fault *fault)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *token;
        const char *edit_text;
        const char *outcome;
        json_int_t life_ms;
        yard_id edit;
        if (json_unpack(json_array_get(list, i), "[s,s,I,s!]", &token, &edit_text, &life_ms,
                        &outcome) != 0 ||
            !read_id(edit_text, checkpoint->at, &edit))
            return refuse_damaged(fault, "list of tokens");
        if (!yard_tokens_add(&checkpoint->tokens, token, edit, edit.ms + (uint64_t)life_ms, outcome,
                             NULL))
            return yard_refuse_for_memory(fault);
    }
    return true;
}

static bool read_limits(json_t *object, yard_checkpoint *checkpoint, yard_fault *fault)
{
    const yard_json limits = {yard_document_copy(object), .fault = fault};
    if (!limits.value)
        return yard_refuse_for_memory(fault);
    const bool ok = yard_limits_read(&limits, &checkpoint->limits);
    yard_document_free(limits.value);
    return ok || refuse_damaged(fault, "manifest");
}

static bool read_manifest(yard_bytes text, yard_checkpoint *checkpoint, yard_fault *fault)
{
    json_error_t error = {0};
    json_t *manifest = json_loadb(text.at, text.size, 0, &error);
    if (!manifest && (!error.text[0] || json_error_code(&error) == json_error_out_of_memory))
        return yard_refuse_for_memory(fault);
    const char *at;
    json_int_t entry_bytes = 0;
    json_t *limits = NULL;
    json_t *worlds = NULL;
    json_t *tokens = NULL;
    checkpoint->limits = yard_limits_default();
    bool ok = manifest &&
              json_unpack(manifest, "{s:s,s:I,s:o,s:o,s:o}", "at", &at, "entry_bytes", &entry_bytes,
                          "limits", &limits, "worlds", &worlds, "tokens", &tokens) == 0 &&
              yard_id_parse(yard_bytes_of(at), &checkpoint->at) && entry_bytes >= 0;
    checkpoint->entry_bytes = (uint64_t)entry_bytes;
    ok = ok ? read_limits(limits, checkpoint, fault) && read_worlds(worlds, checkpoint, fault) &&
                  read_tokens(tokens, checkpoint, fault)
            : refuse_damaged(fault, "manifest");
    json_decref(manifest);
    return ok;
}

static bool read_content(yard_reader in, yard_checkpoint *checkpoint, yard_fault *fault)
{
    size_t length = yard_read_number(&in);
    yard_bytes manifest = {(const char *)yard_read_bytes(&in, length), length};
    if (!manifest.at)
        return refuse_damaged(fault, "manifest");
    if (!read_manifest(manifest, checkpoint, fault))
        return false;
    yard_world_list *worlds = &checkpoint->worlds;
    yard_snapshot **snapshots = calloc(worlds->count + 1, sizeof(yard_snapshot *));
    yard_status status =
        snapshots ? yard_archive_read(in.at, in.left, snapshots, worlds->count) : YARD_ERR_NOMEM;
    for (size_t i = 0; status == YARD_OK && i < worlds->count; i++)
        worlds->items[i].world.snapshot = snapshots[i];
    free(snapshots);
    if (status == YARD_ERR_NOMEM)
        return yard_refuse_for_memory(fault);
    return status == YARD_OK || refuse_damaged(fault, "cells");
}

/* The checksum does not cover the header, so this is what finds a damaged format number. */
static bool fits_format(const yard_checkpoint *checkpoint, uint32_t format)
{
    for (size_t i = 0; format < 4 && i < checkpoint->worlds.count; i++) {
        const yard_snapshot *world = checkpoint->worlds.items[i].world.snapshot;
        if (format == 1 ? !yard_archive_fits_format_1(world) : !yard_archive_is_flat(world))
            return false;
    }
    return format >= 3 || checkpoint->limits.level == 1;
}

static bool has_header(yard_bytes bytes)
{
    return bytes.size >= HEADER_SIZE && memcmp(bytes.at, magic, sizeof magic) == 0;
}

static uint32_t format_of(yard_bytes bytes)
{
    return yard_read_number(&(yard_reader){(const uint8_t *)bytes.at + sizeof magic, .left = 4});
}

bool yard_checkpoint_check_format(yard_bytes bytes, yard_fault *fault)
{
    uint32_t format = has_header(bytes) ? format_of(bytes) : 1;
    return (format >= 1 && format <= YARD_NEWEST_CHECKPOINT_FORMAT) ||
           yard_refuse(fault, YARD_UNSUPPORTED, "it has format %u, and this release reads 1 to %d",
                       format, YARD_NEWEST_CHECKPOINT_FORMAT);
}

uint64_t yard_checkpoint_unpacked_size(yard_bytes bytes)
{
    if (!has_header(bytes))
        return 0;
    uint64_t size = ZSTD_getFrameContentSize(bytes.at + HEADER_SIZE, bytes.size - HEADER_SIZE);
    return size == ZSTD_CONTENTSIZE_ERROR || size == ZSTD_CONTENTSIZE_UNKNOWN ? 0 : size;
}

static bool unpack_next(ZSTD_DStream *stream, ZSTD_inBuffer *in, void *bytes, size_t size)
{
    ZSTD_outBuffer out = {bytes, size, 0};
    for (size_t before = SIZE_MAX; out.pos < size && in->pos + out.pos != before;) {
        before = in->pos + out.pos;
        if (ZSTD_isError(ZSTD_decompressStream(stream, &out, in)))
            return false;
    }
    return out.pos == size;
}

/* A name is the first item of a list. One that is written with escapes is left to the parser. */
static bool skim_manifest(const char *at, const char *end,
                          bool (*visit)(void *context, yard_bytes name), void *context)
{
    for (bool is_first = false; at < end; at++) {
        if (*at != '"') {
            is_first = *at == '[' || (is_first && isspace((unsigned char)*at));
            continue;
        }
        const char *text = ++at;
        for (; at < end && *at != '"'; at += *at == '\\' && at + 1 < end ? 2 : 1)
            if (*at == '\\' && is_first)
                return false;
        if (at == end || (is_first && !visit(context, (yard_bytes){text, (size_t)(at - text)})))
            return false;
        is_first = false;
    }
    return true;
}

bool yard_checkpoint_skim(yard_bytes bytes, bool (*visit)(void *context, yard_bytes name),
                          void *context)
{
    enum { MAX_MANIFEST_BYTES = 256 << 20 };
    if (!has_header(bytes))
        return false;
    ZSTD_DStream *stream = ZSTD_createDStream();
    ZSTD_inBuffer in = {bytes.at + HEADER_SIZE, bytes.size - HEADER_SIZE, 0};
    uint8_t number[4];
    bool ok = stream && unpack_next(stream, &in, number, sizeof number);
    size_t length = ok ? yard_read_number(&(yard_reader){number, .left = sizeof number}) : 0;
    char *manifest = ok && length <= MAX_MANIFEST_BYTES ? malloc(length + 1) : NULL;
    ok = manifest && unpack_next(stream, &in, manifest, length) &&
         skim_manifest(manifest, manifest + length, visit, context);
    free(manifest);
    ZSTD_freeDStream(stream);
    return ok;
}

bool yard_checkpoint_decode(yard_bytes bytes, size_t max_bytes, yard_checkpoint *checkpoint,
                            yard_fault *fault)
{
    if (!has_header(bytes))
        return yard_refuse(fault, YARD_BAD_REQUEST, "it is not a file of Pathyard's worlds");
    if (!yard_checkpoint_check_format(bytes, fault))
        return false;
    yard_bytes frame = {bytes.at + HEADER_SIZE, bytes.size - HEADER_SIZE};
    unsigned long long size = yard_checkpoint_unpacked_size(bytes);
    if (size == 0)
        return refuse_damaged(fault, "compressed data");
    if (size > max_bytes)
        return yard_refuse(fault, YARD_TOO_LARGE, "it unpacks to %llu bytes, over the limit of %zu",
                           size, max_bytes);
    /* A block takes at least 4 bytes. A damaged size must not pass for a lack of memory. */
    if (size / ZSTD_BLOCKSIZE_MAX > frame.size / 4)
        return refuse_damaged(fault, "compressed data");
    uint8_t *content = malloc(size + 1);
    size_t unpacked = content ? ZSTD_decompress(content, size, frame.at, frame.size) : 0;
    bool ok;
    if (!content || ZSTD_getErrorCode(unpacked) == ZSTD_error_memory_allocation)
        ok = yard_refuse_for_memory(fault);
    else if (unpacked != size)
        ok = refuse_damaged(fault, "compressed data");
    else
        ok = read_content((yard_reader){content, size, YARD_OK}, checkpoint, fault) &&
             (fits_format(checkpoint, format_of(bytes)) || refuse_damaged(fault, "cells"));
    free(content);
    return ok;
}
