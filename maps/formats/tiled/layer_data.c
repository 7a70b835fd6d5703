#include "maps/formats/tiled/layer_data.h"

#include <ctype.h>
#include <endian.h>
#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "maps/formats/tiled/document.h"

/* Each step returns NULL, or one of these or another end for "its data ...". */
static const char too_short[] = "is cut short";
static const char too_long[] = "holds more tiles than fit";
static const char damaged[] = "is damaged";
static const char not_a_tile[] = "holds something that is not a tile number";
static const char no_memory[] = "does not fit in memory";

static const char *compare_sizes(size_t found, size_t wanted)
{
    return found < wanted ? too_short : found > wanted ? too_long : NULL;
}

static const char *read_list(const json_t *list, uint32_t *gids, size_t count)
{
    for (size_t i = 0; i < count && i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        double gid = json_is_number(item) ? json_number_value(item) : -1;
        if (gid < 0 || gid > UINT32_MAX || gid != (uint32_t)gid)
            return not_a_tile;
        gids[i] = (uint32_t)gid;
    }
    return compare_sizes(json_array_size(list), count);
}

static const char *read_csv(const char *text, uint32_t *gids, size_t count)
{
    static const char blanks[] = " \t\r\n";
    size_t found = 0;
    for (text += strspn(text, blanks); *text; text += strspn(text, blanks)) {
        char *end;
        unsigned long long gid = strtoull(text, &end, 10);
        if (!isdigit((unsigned char)*text) || gid > UINT32_MAX)
            return not_a_tile;
        if (found == count)
            return too_long;
        gids[found++] = (uint32_t)gid;
        text = end + strspn(end, blanks);
        text += *text == ',';
    }
    return compare_sizes(found, count);
}

/* `bytes` has room for as many as `text` has. */
static const char *read_base64(const char *text, uint8_t *bytes, size_t *size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint32_t bits = 0;
    unsigned bit_count = 0;
    for (; *text && *text != '='; text++) {
        const char *digit = strchr(digits, *text);
        if (!digit && isspace((unsigned char)*text))
            continue;
        if (!digit)
            break;
        bits = bits << 6 | (uint32_t)(digit - digits);
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            bytes[(*size)++] = (uint8_t)(bits >> bit_count);
        }
    }
    return text[strspn(text, "= \t\r\n")] ? "is not base64" : NULL;
}

static const char *unpack_deflate(const uint8_t *packed, size_t packed_size, void *out, size_t size)
{
    enum { GZIP_OR_ZLIB = 32 };
    z_stream stream = {
        .next_in = packed, .avail_in = (uInt)packed_size, .next_out = out, .avail_out = (uInt)size};
    if (inflateInit2(&stream, MAX_WBITS + GZIP_OR_ZLIB) != Z_OK)
        return no_memory;
    int result = inflate(&stream, Z_FINISH);
    inflateEnd(&stream);
    if (result == Z_STREAM_END)
        return compare_sizes(stream.total_out, size);
    if (result == Z_BUF_ERROR)
        return stream.avail_in > 0 ? too_long : too_short;
    return damaged;
}

static const char *unpack_zstd(const uint8_t *packed, size_t packed_size, void *out, size_t size)
{
    size_t result = ZSTD_decompress(out, size, packed, packed_size);
    if (!ZSTD_isError(result))
        return compare_sizes(result, size);
    ZSTD_ErrorCode code = ZSTD_getErrorCode(result);
    if (code == ZSTD_error_dstSize_tooSmall)
        return too_long;
    return code == ZSTD_error_srcSize_wrong ? too_short : damaged;
}

static const char *unpack(const char *compression, const uint8_t *packed, size_t packed_size,
                          void *out, size_t size)
{
    if (strcmp(compression, "gzip") == 0 || strcmp(compression, "zlib") == 0)
        return unpack_deflate(packed, packed_size, out, size);
    if (strcmp(compression, "zstd") == 0)
        return unpack_zstd(packed, packed_size, out, size);
    if (compression[0])
        return "has a compression other than gzip, zlib or zstd";
    if (packed_size == size)
        memcpy(out, packed, size);
    return compare_sizes(packed_size, size);
}

static const char *read_binary(const char *text, const char *compression, uint32_t *gids,
                               size_t count)
{
    uint8_t *packed = malloc(strlen(text) + 1);
    size_t size = 0;
    const char *fault = packed ? read_base64(text, packed, &size) : no_memory;
    if (!fault)
        fault = unpack(compression, packed, size, gids, count * sizeof *gids);
    free(packed);
    for (size_t i = 0; !fault && i < count; i++)
        gids[i] = le32toh(gids[i]);
    return fault;
}

bool yard_tiled_decode(const yard_reading *in, const json_t *layer, const json_t *block,
                       uint32_t *gids, size_t count)
{
    const json_t *data = json_object_get(block, "data");
    const char *text = yard_node_text(block, "data");
    const char *encoding = yard_node_text(layer, "encoding");
    const char *fault = "has an encoding other than csv or base64";
    if (!data)
        fault = "is missing";
    else if (json_is_array(data))
        fault = read_list(data, gids, count);
    else if (strcmp(encoding, "csv") == 0)
        fault = read_csv(text, gids, count);
    else if (strcmp(encoding, "base64") == 0)
        fault = read_binary(text, yard_node_text(layer, "compression"), gids, count);
    return !fault || YARD_REFUSE(in, yard_tiled_line(block),
                                 "layer \"%.80s\" should have %zu tiles, but its data %s; save the "
                                 "map again from Tiled",
                                 yard_node_text(layer, "name"), count, fault);
}
