#include "workers/replica/export.h"

bool yard_export_encode(const yard_named_world *world, yard_archive *file)
{
    yard_named_world only = *world;
    const yard_checkpoint state = {
        .at = world->world.version, .limits = yard_limits_default(), .worlds = {&only, 1, 1}};
    return yard_checkpoint_encode(&state, file);
}

bool yard_export_decode(yard_bytes file, yard_named_world *world, yard_fault *fault)
{
    yard_checkpoint saved = {0};
    bool ok = yard_checkpoint_decode(file, YARD_MAX_UNPACKED_BYTES, &saved, fault) &&
              (saved.worlds.count == 1 ||
               yard_refuse(fault, YARD_BAD_REQUEST,
                           "it has %zu saved worlds; `pathyard restore` adds them all, and "
                           "`pathyard export` writes a file of one",
                           saved.worlds.count));
    if (ok) {
        *world = saved.worlds.items[0];
        yard_snapshot_retain(world->world.snapshot);
    }
    yard_checkpoint_clear(&saved);
    return ok;
}
