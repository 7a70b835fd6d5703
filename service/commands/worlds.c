/* `load`, `save` and `restore`: worlds to and from files. */
#include <stdlib.h>

#include "service/connection.h"
#include "service/files.h"
#include "service/map_file.h"
#include "service/session.h"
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

static bool save_to(const char *path, const yard_direct *direct)
{
    const yard_logger logger = {YARD_LOG_ERROR};
    yard_archive bytes = {0};
    size_t world_count;
    const char *why;
    bool ok =
        yard_save_partition(direct->link, direct->partition, &logger, &bytes, &world_count, &why);
    if (!ok)
        yard_complain("%s", why);
    ok = ok && yard_file_replace(path, bytes.items, bytes.count);
    if (ok)
        printf("saved %zu worlds in %zu bytes\n", world_count, bytes.count);
    free(bytes.items);
    return ok;
}

static int save(yard_call *call)
{
    yard_direct direct;
    bool ok = yard_direct_open(&direct, call, yard_call_partition(call)) &&
              save_to(call->words[0], &direct);
    yard_link_destroy(direct.link);
    return ok ? YARD_EXIT_OK : YARD_EXIT_FAILED;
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

static int restore(yard_call *call)
{
    yard_owned_bytes bytes = {0};
    yard_session session = {0};
    json_t *reply = NULL;
    if (yard_file_read(call->words[0], &bytes) && yard_session_connect(&session, call))
        reply = yard_session_ask(&session, YARD_STREAM_EDITS,
                                 json_pack("{s:s,s:b}", "op", "partition.restore", "replace",
                                           yard_call_option(call, "replace") != NULL),
                                 (yard_bytes){bytes.items, bytes.count});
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
