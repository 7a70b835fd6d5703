#include "workers/replica/edit.h"

#include <inttypes.h>
#include <string.h>

#include "workers/replica/operations.h"

#define ANY_WORLD_OP "op world if_version once "

/* In the order of `operations`. */
static const char operation_names[] =
    "world.create world.fork world.edit world.delete partition.configure partition.restore";

typedef struct {
    bool (*apply)(yard_edit *edit);
    const char *fields, *needed;
    bool names_a_world, takes_data;
} operation;

static const operation operations[] = {
    {yard_world_create, ANY_WORLD_OP "width height fill grid origin changes replace ttl_ms",
     "world width height", .names_a_world = true, .takes_data = true},
    {yard_world_fork, ANY_WORLD_OP "from changes replace ttl_ms", "world from",
     .names_a_world = true},
    {yard_world_change, ANY_WORLD_OP "changes", "world", .names_a_world = true},
    {yard_world_delete, "op world if_version once", "world", .names_a_world = true},
    {yard_partition_configure, "op once " YARD_LIMIT_NAMES, "", .names_a_world = false},
    {yard_partition_restore, "op once replace", "", .takes_data = true},
};

/* A limit must never stop the short edit that would raise it. */
enum { ALWAYS_ALLOWED_BYTES = 512 };

static bool check_size(const yard_edit *edit)
{
    size_t size = edit->entry->body.size + edit->entry->data.size;
    int64_t most = edit->replica->limits.max_edit_bytes;
    return size <= ALWAYS_ALLOWED_BYTES || size <= (size_t)most ||
           yard_refuse(edit->fault, YARD_TOO_LARGE,
                       "body and data: %zu bytes is over the limit of %" PRId64, size, most);
}

/* Looked at before the other fields, which a later level may have added to. */
static bool level_is_too_high(const yard_edit *edit)
{
    yard_fault ignored;
    yard_json level = yard_json_at(&edit->body, "level");
    level.fault = &ignored;
    int64_t wanted = 1;
    if (!yard_json_whole(level, 1, INT32_MAX, &wanted) || wanted <= YARD_FEATURE_LEVEL)
        return false;
    yard_refuse(edit->fault, YARD_UNSUPPORTED,
                "the partition needs feature level %" PRId64 " and this release has %d", wanted,
                YARD_FEATURE_LEVEL);
    return true;
}

static const operation *read_operation(yard_edit *edit)
{
    int chosen = 0;
    bool ok = check_size(edit) && yard_json_parse(edit->entry, edit->fault, &edit->body) &&
              yard_json_needs(&edit->body, "op") &&
              yard_json_choice(yard_json_at(&edit->body, "op"), operation_names, &chosen);
    return ok ? &operations[chosen] : NULL;
}

static bool read_token(const yard_edit *edit, const char **token)
{
    yard_json once = yard_json_at(&edit->body, "once");
    size_t length = json_string_length(once.value);
    *token = json_string_value(once.value);
    return !once.value || (length > 0 && length <= YARD_MAX_NAME) ||
           yard_json_refuse(once, YARD_BAD_REQUEST, "expected a string of 1 to 128 bytes");
}

static bool read_fields(yard_edit *edit, const operation *op, const char **token)
{
    return yard_json_only(&edit->body, op->fields) && yard_json_needs(&edit->body, op->needed) &&
           (op->takes_data || !edit->entry->data.at ||
            yard_refuse(edit->fault, YARD_BAD_REQUEST, "data: this operation takes none")) &&
           read_token(edit, token) && (!op->names_a_world || yard_world_edit_read(edit));
}

static yard_edit_result refuse(yard_edit *edit)
{
    yard_text_clear(edit->outcome);
    yard_put_error_outcome(edit->outcome, edit->fault);
    if (edit->fault->code == YARD_NO_MEMORY)
        return YARD_EDIT_IMPOSSIBLE;
    return edit->fault->code == YARD_UNSUPPORTED ? YARD_EDIT_NOT_BUILT : YARD_EDIT_REFUSED;
}

static yard_edit_result apply_once(yard_edit *edit, const operation *op, const char *token)
{
    static const char success[] = "\"status\":\"ok\"";
    yard_replica *replica = edit->replica;
    yard_id id = edit->entry->stream_id;
    const char *first_outcome = token ? yard_tokens_find(&replica->tokens, token, id.ms) : NULL;
    if (first_outcome) {
        yard_put(edit->outcome, first_outcome);
        return strncmp(first_outcome, success, strlen(success)) == 0 ? YARD_EDIT_APPLIED
                                                                     : YARD_EDIT_REFUSED;
    }
    yard_put(edit->outcome, success);
    yard_edit_result result = YARD_EDIT_APPLIED;
    if (op->apply(edit))
        yard_put(edit->outcome, "}");
    else
        result = refuse(edit);
    bool is_remembered = token && (result == YARD_EDIT_APPLIED || result == YARD_EDIT_REFUSED);
    if (is_remembered &&
        !yard_tokens_add(&replica->tokens, token, id, id.ms + (uint64_t)replica->limits.history_ms,
                         yard_text_bytes(edit->outcome).at))
        edit->outcome->out_of_memory = true;
    return result;
}

static yard_edit_result decide(yard_edit *edit)
{
    const operation *op = read_operation(edit);
    if (op && op->apply == yard_partition_configure && level_is_too_high(edit))
        return YARD_EDIT_IMPOSSIBLE;
    const char *token = NULL;
    return op && read_fields(edit, op, &token) ? apply_once(edit, op, token) : refuse(edit);
}

yard_edit_result yard_edit_apply(yard_replica *replica, const yard_entry *entry, bool skipped,
                                 yard_text *outcome, yard_fault *fault)
{
    yard_edit edit = {.replica = replica, .entry = entry, .fault = fault, .outcome = outcome};
    yard_text_clear(outcome);
    if (skipped)
        yard_refuse(fault, YARD_FAILED, "an operator skipped this edit");
    yard_edit_result result = skipped ? refuse(&edit) : decide(&edit);
    json_decref(edit.body.value);
    yard_changes_clear(&edit.changes);
    if (result == YARD_EDIT_IMPOSSIBLE)
        return result;
    if (outcome->out_of_memory ||
        !yard_replica_commit(replica, entry->stream_id, yard_entry_size(entry))) {
        yard_refuse_for_memory(fault);
        return YARD_EDIT_IMPOSSIBLE;
    }
    return result;
}
