#include "workers/replica/edit.h"

#include <inttypes.h>
#include <string.h>

#include "workers/replica/level1.h"
#include "workers/replica/operations.h"

#define ANY_WORLD_OP "op world if_version once "

/* In the order of `operations`. */
static const char operation_names[] =
    "world.create world.fork world.edit world.delete partition.configure partition.restore";

typedef struct {
    bool (*read)(yard_edit *edit), (*apply)(yard_edit *edit);
    const char *fields, *needed;
    bool takes_data;
} operation;

static const operation operations[] = {
    {yard_world_edit_read, yard_world_create,
     ANY_WORLD_OP "width height fill grid origin changes replace ttl_ms", "world width height",
     .takes_data = true},
    {yard_world_edit_read, yard_world_fork, ANY_WORLD_OP "from changes replace ttl_ms",
     .needed = "world from"},
    {yard_world_edit_read, yard_world_change, ANY_WORLD_OP "changes accept_loss",
     .needed = "world"},
    {yard_world_edit_read, yard_world_delete, "op world if_version once", .needed = "world"},
    {yard_configure_read, yard_partition_configure, "op once " YARD_LIMIT_NAMES, .needed = ""},
    {yard_restore_read, yard_partition_restore, "op once replace upload offset more", "",
     .takes_data = true},
};

/* A limit must never stop the short edit that would raise it. */
enum { ALWAYS_ALLOWED_BYTES = 512 };

static bool check_size(const yard_edit *edit)
{
    size_t size = edit->entry->body.size + edit->entry->data.size;
    int64_t max = edit->limits.max_edit_bytes;
    return size <= ALWAYS_ALLOWED_BYTES || size <= (size_t)max ||
           yard_refuse(edit->fault, YARD_TOO_LARGE,
                       "body and data: %zu bytes is over the limit of %" PRId64, size, max);
}

/* Looked at before the other fields, which a later level may have added to. */
static bool level_is_too_high(const yard_edit *edit)
{
    yard_fault ignored;
    yard_json level = yard_json_at(&edit->body, "level");
    level.fault = &ignored;
    int64_t wanted = 1;
    if (!yard_json_integer(level, 1, INT32_MAX, &wanted) || wanted <= YARD_FEATURE_LEVEL)
        return false;
    yard_refuse(edit->fault, YARD_UNSUPPORTED,
                "the partition needs feature level %" PRId64 " and this release has %d", wanted,
                YARD_FEATURE_LEVEL);
    return true;
}

static const operation *read_operation(yard_edit *edit)
{
    int chosen = 0;
    bool ok = check_size(edit) &&
              (edit->body.value || yard_json_parse(edit->entry, edit->fault, &edit->body)) &&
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
           read_token(edit, token) && op->read(edit);
}

static yard_edit_result refuse(yard_edit *edit)
{
    yard_text_clear(edit->outcome);
    yard_put_error_outcome(edit->outcome, edit->fault);
    if (edit->fault->code == YARD_NO_MEMORY)
        return YARD_EDIT_IMPOSSIBLE;
    return edit->fault->code == YARD_UNSUPPORTED ? YARD_EDIT_NOT_BUILT : YARD_EDIT_REFUSED;
}

/* With no `op`, the outcome is the fault that is already set. */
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
    if (op && op->apply(edit))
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

static void clear(yard_edit *edit)
{
    json_decref(edit->body.value);
    yard_changes_clear(&edit->changes);
}

bool yard_edit_examine(const yard_entry *entry, bool *needs_verdict, bool *is_readable)
{
    yard_fault fault = {0};
    yard_edit edit = {
        .entry = entry, .limits = yard_limits_widest(), .body.fault = &fault, .fault = &fault};
    yard_level1 level1 = yard_level1_read(entry, &edit.body.value);
    *needs_verdict = level1 != YARD_LEVEL1_READS;
    const operation *op = *needs_verdict ? read_operation(&edit) : NULL;
    const char *token;
    *is_readable = op && read_fields(&edit, op, &token);
    clear(&edit);
    return level1 != YARD_LEVEL1_NO_MEMORY && fault.code != YARD_NO_MEMORY;
}

/* For an accepted edit that was not read: false if the partition's limits are not the cause. */
static bool is_only_over_limits(yard_edit *edit)
{
    bool needs_verdict;
    bool is_readable;
    if (!yard_edit_examine(edit->entry, &needs_verdict, &is_readable))
        return yard_refuse_for_memory(edit->fault);
    yard_fault cause = *edit->fault;
    return is_readable ||
           yard_refuse(edit->fault, YARD_UNSUPPORTED,
                       "a later release accepted this edit, and this one cannot read it: %s",
                       cause.message);
}

static yard_edit_result decide(yard_edit *edit, yard_verdict verdict)
{
    if (verdict == YARD_VERDICT_SKIPPED) {
        yard_refuse(edit->fault, YARD_FAILED, "an operator skipped this edit");
        return refuse(edit);
    }
    yard_level1 level1 = yard_level1_read(edit->entry, &edit->body.value);
    if (level1 == YARD_LEVEL1_NO_MEMORY) {
        yard_refuse_for_memory(edit->fault);
        return refuse(edit);
    }
    if (level1 != YARD_LEVEL1_READS && verdict == YARD_VERDICT_UNKNOWN)
        return YARD_EDIT_NEEDS_VERDICT;
    const operation *op = read_operation(edit);
    if (op && op->apply == yard_partition_configure && level_is_too_high(edit))
        return YARD_EDIT_IMPOSSIBLE;
    const char *token = NULL;
    bool is_read = op && read_fields(edit, op, &token);
    if (is_read && verdict != YARD_VERDICT_REFUSED)
        return apply_once(edit, op, token);
    if (verdict == YARD_VERDICT_ACCEPTED)
        return is_only_over_limits(edit) ? refuse(edit) : YARD_EDIT_IMPOSSIBLE;
    bool uses_token = level1 == YARD_LEVEL1_REFUSES_USING_TOKEN;
    if (is_read)
        yard_refuse(edit->fault, uses_token ? YARD_BAD_REQUEST : YARD_UNSUPPORTED,
                    "a worker of an older release, which cannot read this edit, serves the "
                    "partition; send it again when that one has gone");
    return uses_token ? apply_once(edit, NULL, token) : refuse(edit);
}

yard_edit_result yard_edit_apply(yard_replica *replica, const yard_entry *entry,
                                 yard_verdict verdict, yard_text *outcome, yard_fault *fault)
{
    yard_edit edit = {.replica = replica,
                      .entry = entry,
                      .limits = replica->limits,
                      .body.fault = fault,
                      .fault = fault,
                      .outcome = outcome};
    yard_text_clear(outcome);
    yard_edit_result result = decide(&edit, verdict);
    clear(&edit);
    if (result == YARD_EDIT_IMPOSSIBLE || result == YARD_EDIT_NEEDS_VERDICT)
        return result;
    if (outcome->out_of_memory ||
        !yard_replica_commit(replica, entry->stream_id, yard_entry_size(entry))) {
        yard_refuse_for_memory(fault);
        return YARD_EDIT_IMPOSSIBLE;
    }
    return result;
}
