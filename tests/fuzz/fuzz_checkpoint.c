/* The input is tried as it is, and as the content of a frame, which no mutation of compressed
 * bytes would get past the checksum. */
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "maps/cache/nav_data.h"
#include "workers/replica/checkpoint.h"

static void look_at(yard_snapshot *snapshot)
{
    yard_cache *cache;
    yard_nav_data *nav;
    if (yard_cache_create((yard_cache_options){0}, &cache) != YARD_OK ||
        yard_nav_open(cache, snapshot, (yard_nav_spec){0}, &nav) != YARD_OK)
        abort();
    yard_nav_close(nav);
    yard_cache_destroy(cache);
}

static void load(yard_bytes bytes)
{
    yard_checkpoint checkpoint = {0};
    yard_fault fault;
    if (yard_checkpoint_decode(bytes, 1 << 20, &checkpoint, &fault)) {
        yard_replica replica;
        yard_replica_init(&replica);
        if (!yard_checkpoint_install(&checkpoint, &replica))
            abort();
        for (size_t i = 0; i < checkpoint.worlds.count; i++) {
            yard_snapshot *snapshot = checkpoint.worlds.items[i].world.snapshot;
            yard_rect bounds = yard_snapshot_bounds(snapshot);
            uint8_t row[YARD_MAX_SIDE];
            yard_snapshot_read(snapshot,
                               (yard_rect){bounds.x, bounds.y + bounds.height - 1, bounds.width, 1},
                               0, row);
            if (bounds.width * bounds.height <= 4096)
                look_at(snapshot);
        }
        yard_replica_destroy(&replica);
    }
    yard_checkpoint_clear(&checkpoint);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char header[12] = "PATHYARD\4";
    load((yard_bytes){(const char *)data, size});
    size_t room = ZSTD_compressBound(size);
    char *packed = malloc(sizeof header + room);
    memcpy(packed, header, sizeof header);
    load((yard_bytes){packed,
                      sizeof header + ZSTD_compress(packed + sizeof header, room, data, size, 1)});
    free(packed);
    return 0;
}
