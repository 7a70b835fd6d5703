#include "queue/field_store.h"

#include <inttypes.h>
#include <stdio.h>

#include "queue/command.h"

enum { FIELDS_PER_CALL = 256 };

static void add_record(yard_connection *connection, const yard_field_store_name *name,
                       yard_field_store_terms terms)
{
    char record[sizeof name->text + 24];
    snprintf(record, sizeof record, "%s:%" PRIu64, name->text, terms.bytes);
    yard_command_add(connection, record);
}

/* Drafts a call of the script as far as the fields' records. */
static void add_step(yard_connection *connection, const char *step,
                     const yard_field_store_name *names, size_t count, bool is_about_writing,
                     yard_field_store_terms terms, bool avoids_ttl)
{
    yard_command_add(connection, yard_evalsha(YARD_SCRIPT_FIELD_STORE), yard_key("fields"),
                     yard_key("field-bytes"), yard_key("deadlines"), yard_key("field-clients"),
                     yard_key("field-charges"), yard_key("field-authors"));
    for (size_t i = 0; i < count; i++)
        yard_command_add(connection, yard_key_of("field:", names[i].text));
    if (is_about_writing)
        yard_command_add(connection, yard_key_of("writing:", names->text));
    yard_command_add(connection, step, terms.ttl_ms, avoids_ttl, terms.job, terms.client,
                     terms.is_bulk);
    for (size_t i = 0; i < count; i++)
        add_record(connection, &names[i], terms);
}

static void send_release(yard_connection *connection, const yard_field_store_name *name,
                         yard_field_store_terms terms, bool avoids_ttl)
{
    add_step(connection, "release", name, 1, true, terms, avoids_ttl);
    yard_command_end(connection);
}

bool yard_field_store_claim(yard_connection *connection, const yard_field_store_name *name,
                            yard_field_store_terms terms, bool avoids_ttl, uint64_t spare_bytes,
                            yard_field_store_answer *answer)
{
    uint64_t number = 0;
    add_step(connection, "claim", name, 1, true, terms, avoids_ttl);
    yard_command_send(connection, terms.budget_bytes, spare_bytes, YARD_FIELD_CLIENT_RATIO,
                      YARD_FIELD_BULK_RATIO);
    bool ok = yard_command_receive_number(connection, &number);
    *answer = (yard_field_store_answer)number;
    return ok;
}

/* Not a script: a large value costs three times as much through Lua, and a full Redis must refuse.
 */
bool yard_field_store_put(yard_connection *connection, const yard_field_store_name *name,
                          yard_field_store_terms terms, bool avoids_ttl, const void *bytes)
{
    if (avoids_ttl)
        yard_command_add(connection, "SET", yard_key_of("field:", name->text));
    else
        yard_command_add(connection, "PSETEX", yard_key_of("field:", name->text), terms.ttl_ms);
    yard_command_send_ending_with(connection, (yard_bytes){bytes, terms.bytes}, terms.is_bulk);
    send_release(connection, name, terms, avoids_ttl);
    yard_command_receive_number(connection, NULL);
    return yard_command_receive_number(connection, NULL);
}

bool yard_field_store_release(yard_connection *connection, const yard_field_store_name *name,
                              yard_field_store_terms terms, bool avoids_ttl)
{
    send_release(connection, name, terms, avoids_ttl);
    return yard_command_receive_number(connection, NULL);
}

/* Runs a step for any number of fields, and adds up what the calls return. */
static bool run_on_all(yard_connection *connection, const char *step,
                       const yard_field_store_name *names, size_t count,
                       yard_field_store_terms terms, bool avoids_ttl, uint64_t *sum)
{
    *sum = 0;
    for (size_t first = 0; first < count; first += FIELDS_PER_CALL) {
        size_t rest = count - first;
        add_step(connection, step, names + first, rest < FIELDS_PER_CALL ? rest : FIELDS_PER_CALL,
                 false, terms, avoids_ttl);
        yard_command_end(connection);
        uint64_t number;
        if (!yard_command_receive_number(connection, &number))
            return false;
        *sum += number;
    }
    return true;
}

bool yard_field_store_renew(yard_connection *connection, const yard_field_store_name *names,
                            size_t count, yard_field_store_terms terms, bool avoids_ttl,
                            uint64_t *gone)
{
    return run_on_all(connection, "renew", names, count, terms, avoids_ttl, gone);
}

bool yard_field_store_discard(yard_connection *connection, const yard_field_store_name *names,
                              size_t count, yard_field_store_terms terms, bool avoids_ttl)
{
    return run_on_all(connection, "discard", names, count, terms, avoids_ttl, &(uint64_t){0});
}
