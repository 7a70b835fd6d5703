/* `load`, `save` and `restore`: worlds to and from files. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "service/session.h"
#include "workers/replica/limits.h"
#include "workers/save.h"

#define REPLACE_OPTION                                                                             \
    {                                                                                              \
        "replace", NULL, "overwrite a world that has the name already"                             \
    }

static bool create_world(const yard_call *call, const yard_map *map)
{
    yard_session session;
    json_t *reply = NULL;
    if (yard_session_connect(&session, call))
        reply = yard_session_create_world(&session, call->words[0], map,
                                          yard_call_option(call, "replace"));
    bool ok = reply != NULL;
    if (ok) {
        printf("loaded %s, %d x %d, as version %s\n", call->words[0], map->width, map->height,
               json_string_value(json_object_get(reply, "version")));
        yard_print_map_summary(map);
    }
    json_decref(reply);
    yard_session_close(&session);
    return ok;
}

static int load(yard_call *call)
{
    bool is_dry = yard_call_option(call, "dry-run");
    bool as_json = yard_call_option(call, "json");
    if (as_json && !is_dry)
        return yard_call_misuse(call, "--json goes with --dry-run");
    if (!yard_check_map_flags(call, true))
        return YARD_EXIT_USAGE;
    yard_map map;
    if (!yard_read_map(call->words[1], call, &map))
        return YARD_EXIT_FAILED;
    bool ok = true;
    if (as_json) {
        ok = yard_print_map_request(&map, call->words[0]);
    } else if (is_dry) {
        printf("would load %s, %d x %d\n", call->words[0], map.width, map.height);
        yard_print_map_summary(&map);
    } else {
        ok = create_world(call, &map);
    }
    yard_map_free(&map);
    return ok ? YARD_EXIT_OK : YARD_EXIT_FAILED;
}

const yard_command yard_command_load = {
    .name = "load",
    .usage = "WORLD FILE [FLAGS]",
    .summary = "Create a world from a Tiled, PNG, CSV, text or Moving AI map, or a world file.",
    .least_words = 2,
    .most_words = 2,
    .options =
        (const yard_option[]){REPLACE_OPTION,
                              {"dry-run", NULL, "only say what the file holds; needs no Redis"},
                              {"json", NULL, "with --dry-run, print the request"},
                              YARD_TIMEOUT_OPTION,
                              YARD_MAP_OPTIONS,
                              {0}},
    .setting_flags = YARD_CLIENT_FLAGS,
    .run = load,
};

/* An earlier file of the name stays whole until the new one is. */
static bool write_file(const char *path, const yard_archive *bytes)
{
    char *draft;
    if (asprintf(&draft, "%s.XXXXXX", path) < 0)
        return false;
    int descriptor = mkstemp(draft);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    bool ok = file && fwrite(bytes->items, 1, bytes->count, file) == bytes->count &&
              fflush(file) == 0 && fsync(descriptor) == 0 && rename(draft, path) == 0;
    int cause = errno;
    if (file)
        fclose(file);
    if (!ok && descriptor >= 0)
        unlink(draft);
    free(draft);
    errno = cause;
    return ok;
}

static int save(yard_call *call)
{
    const yard_logger logger = {YARD_LOG_ERROR};
    const char *path = call->words[0];
    yard_direct direct;
    yard_archive bytes = {0};
    size_t world_count;
    const char *why;
    int status = YARD_EXIT_OK;
    if (!yard_direct_open(&direct, call, yard_call_partition(call)))
        status = YARD_EXIT_FAILED;
    else if (!yard_save_partition(direct.link, direct.partition, &logger, &bytes, &world_count,
                                  &why))
        status = yard_complain("%s", why);
    else if (!write_file(path, &bytes))
        status = yard_complain("cannot write %s: %s", path, strerror(errno));
    else
        printf("saved %zu worlds in %zu bytes\n", world_count, bytes.count);
    free(bytes.items);
    yard_link_destroy(direct.link);
    return status;
}

const yard_command yard_command_save = {
    .name = "save",
    .usage = "FILE [FLAGS]",
    .summary = "Write all of a partition's worlds to a file.",
    .least_words = 1,
    .most_words = 1,
    .setting_flags = YARD_CLIENT_FLAGS,
    .run = save,
};

static bool read_file(const char *path, yard_archive *bytes)
{
    enum { PIECE = 1 << 20 };
    FILE *file = fopen(path, "re");
    bool ok = file != NULL;
    while (ok && !feof(file) && bytes->count <= YARD_MAX_EDIT_BYTES) {
        ok = YARD_RESERVE(*bytes, bytes->count + PIECE);
        bytes->count += ok ? fread(bytes->items + bytes->count, 1, PIECE, file) : 0;
        ok = ok && !ferror(file);
    }
    if (!ok)
        yard_complain("cannot read %s: %s", path, strerror(errno));
    else if (bytes->count > YARD_MAX_EDIT_BYTES)
        yard_complain("%s is over the limit of %d bytes", path, YARD_MAX_EDIT_BYTES);
    if (file)
        fclose(file);
    return ok && bytes->count <= YARD_MAX_EDIT_BYTES;
}

static int restore(yard_call *call)
{
    yard_archive bytes = {0};
    yard_session session = {0};
    json_t *reply = NULL;
    if (read_file(call->words[0], &bytes) && yard_session_connect(&session, call))
        reply = yard_session_ask(&session, YARD_STREAM_EDITS,
                                 json_pack("{s:s,s:b}", "op", "partition.restore", "replace",
                                           yard_call_option(call, "replace") != NULL),
                                 (yard_bytes){(const char *)bytes.items, bytes.count});
    int status = reply ? YARD_EXIT_OK : YARD_EXIT_FAILED;
    if (reply)
        printf("restored %lld worlds\n", json_integer_value(json_object_get(reply, "restored")));
    json_decref(reply);
    yard_session_close(&session);
    free(bytes.items);
    return status;
}

const yard_command yard_command_restore = {
    .name = "restore",
    .usage = "FILE [FLAGS]",
    .summary = "Add the worlds of a saved file to a partition, all or none.",
    .least_words = 1,
    .most_words = 1,
    .options = (const yard_option[]){REPLACE_OPTION, YARD_TIMEOUT_OPTION, {0}},
    .setting_flags = YARD_CLIENT_FLAGS,
    .run = restore,
};
