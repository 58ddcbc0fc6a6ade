#include "store/schema.h"

#include "support/error.h"

#define AT(type, record, offset) (*(type *)((char *)(record) + (offset)))

G_STATIC_ASSERT(sizeof(size_t) == sizeof(int64_t));

// Paths can hold any bytes, and JSON cannot. A byte that is not UTF-8 is stored as a character of
// the last private-use plane.
enum { RAW_BYTE = 0x10FE00 };

static json_t *write_string(const char *text) {
    g_autoptr(GString) valid = g_string_new(NULL);
    const char *rest = text ?: "";
    for (const char *end; !g_utf8_validate(rest, -1, &end); rest = end + 1)
        g_string_append_unichar(g_string_append_len(valid, rest, end - rest),
                                RAW_BYTE + (guchar)*end);
    return json_string(g_string_append(valid, rest)->str);
}

static char *read_string(const json_t *json) {
    if (!json_is_string(json))
        return NULL;
    GString *text = g_string_sized_new(json_string_length(json));
    for (const char *at = json_string_value(json); *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character >= RAW_BYTE + 0x80 && character <= RAW_BYTE + 0xFF)
            g_string_append_c(text, (char)(character - RAW_BYTE));
        else
            g_string_append_unichar(text, character);
    }
    return g_string_free(text, false);
}

static json_t *write_list(const struct schema_field *field, const void *record) {
    json_t *list = json_array();
    if (field->kind == SCHEMA_STRINGS) {
        for (char **text = AT(char **, record, field->offset); text && *text; text++)
            json_array_append_new(list, write_string(*text));
        return list;
    }
    const char *elements = AT(char *, record, field->offset);
    for (size_t i = 0; i < AT(size_t, record, field->count_offset); i++)
        json_array_append_new(list,
                              schema_write(field->element, elements + i * field->element->size));
    return list;
}

static json_t *write_field(const struct schema_field *field, const void *record) {
    switch (field->kind) {
    case SCHEMA_STRING:
        return write_string(AT(char *, record, field->offset));
    case SCHEMA_INTEGER:
        return json_integer(AT(int64_t, record, field->offset));
    case SCHEMA_REAL:
        return json_real(AT(double, record, field->offset));
    case SCHEMA_BOOLEAN:
        return json_boolean(AT(bool, record, field->offset));
    case SCHEMA_CHOICE:
        return json_string(field->choices[AT(unsigned, record, field->offset)]);
    case SCHEMA_STRUCT:
        return schema_write(field->element, (const char *)record + field->offset);
    default:
        return write_list(field, record);
    }
}

json_t *schema_write(const struct schema *schema, const void *record) {
    json_t *json = schema->tuple ? json_array() : json_object();
    for (const struct schema_field *field = schema->fields; field->key; field++) {
        if (schema->tuple)
            json_array_append_new(json, write_field(field, record));
        else
            json_object_set_new(json, field->key, write_field(field, record));
    }
    return json;
}

static bool read_strings(const json_t *json, char ***strings) {
    *strings = g_new0(char *, json_array_size(json) + 1);
    for (size_t i = 0; i < json_array_size(json); i++) {
        (*strings)[i] = read_string(json_array_get(json, i));
        if (!(*strings)[i])
            return false;
    }
    return json_is_array(json);
}

static bool read_choice(const json_t *json, const char *const *choices, unsigned *choice) {
    for (*choice = 0; choices[*choice]; ++*choice)
        if (g_strcmp0(choices[*choice], json_string_value(json)) == 0)
            return true;
    return false;
}

static bool read_array(const struct schema_field *field, const json_t *json, void *record,
                       GError **error) {
    size_t count = json_array_size(json), size = field->element->size;
    char *elements = g_malloc0_n(count, size);
    AT(char *, record, field->offset) = elements;
    AT(size_t, record, field->count_offset) = count;
    for (size_t i = 0; i < count; i++)
        if (!schema_read(field->element, json_array_get(json, i), elements + i * size, error))
            return false;
    return json_is_array(json);
}

static bool read_field(const struct schema_field *field, const json_t *json, void *record,
                       GError **error) {
    void *value = (char *)record + field->offset;
    switch (field->kind) {
    case SCHEMA_STRING:
        *(char **)value = read_string(json);
        return json_is_string(json);
    case SCHEMA_STRINGS:
        return read_strings(json, value);
    case SCHEMA_INTEGER:
        *(int64_t *)value = json_integer_value(json);
        return json_is_integer(json) && json_integer_value(json) >= 0;
    case SCHEMA_REAL:
        *(double *)value = json_number_value(json);
        return json_is_number(json) && json_number_value(json) >= 0;
    case SCHEMA_BOOLEAN:
        *(bool *)value = json_is_true(json);
        return json_is_boolean(json);
    case SCHEMA_CHOICE:
        return read_choice(json, field->choices, value);
    case SCHEMA_STRUCT:
        return schema_read(field->element, json, value, error);
    default:
        return read_array(field, json, record, error);
    }
}

static void leave_empty(const struct schema_field *field, void *record) {
    if (field->kind == SCHEMA_STRING)
        AT(char *, record, field->offset) = g_strdup("");
    else if (field->kind == SCHEMA_STRINGS)
        AT(char **, record, field->offset) = g_new0(char *, 1);
}

bool schema_read(const struct schema *schema, const json_t *json, void *record, GError **error) {
    for (const struct schema_field *field = schema->fields; field->key; field++) {
        const json_t *value = schema->tuple ? json_array_get(json, field - schema->fields)
                                            : json_object_get(json, field->key);
        if (!value && field->optional) {
            leave_empty(field, record);
            continue;
        }
        GError *inner = NULL;
        if (read_field(field, value, record, &inner))
            continue;
        if (!inner)
            error_set(&inner, "\"%s\" is missing or has a wrong value", field->key);
        g_propagate_error(error, inner);
        return false;
    }
    return true;
}

void schema_clear(const struct schema *schema, void *record) {
    for (const struct schema_field *field = schema->fields; field->key; field++) {
        if (field->kind == SCHEMA_STRING) {
            g_free(AT(char *, record, field->offset));
        } else if (field->kind == SCHEMA_STRINGS) {
            g_strfreev(AT(char **, record, field->offset));
        } else if (field->kind == SCHEMA_STRUCT) {
            schema_clear(field->element, (char *)record + field->offset);
        } else if (field->kind == SCHEMA_ARRAY) {
            char *elements = AT(char *, record, field->offset);
            for (size_t i = 0; i < AT(size_t, record, field->count_offset); i++)
                schema_clear(field->element, elements + i * field->element->size);
            g_free(elements);
        }
    }
}
