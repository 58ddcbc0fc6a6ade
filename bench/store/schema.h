// Maps structs to JSON and back by tables of their fields, so that each field of the stored format
// is named once, for reading, writing and freeing alike.
#ifndef BENCH_SCHEMA_H
#define BENCH_SCHEMA_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

enum schema_kind {
    SCHEMA_STRING,  // char *
    SCHEMA_STRINGS, // char **, ended by NULL
    SCHEMA_INTEGER, // int64_t or size_t, never negative
    SCHEMA_REAL,    // double
    SCHEMA_BOOLEAN, // bool
    SCHEMA_CHOICE,  // an enum, stored by name
    SCHEMA_STRUCT,
    SCHEMA_ARRAY, // a pointer to structs, with a count of its own
};

struct schema_field {
    const char *key; // NULL ends the table.
    enum schema_kind kind;
    size_t offset;
    const struct schema *element;
    size_t count_offset;
    const char *const *choices;
    bool optional; // Earlier formats lack it, and it then reads as zero or empty.
};

struct schema {
    size_t size;
    bool tuple; // Stored as an array of values, for rows that come by the thousand.
    const struct schema_field *fields;
};

json_t *schema_write(const struct schema *schema, const void *record);
// Fills a zeroed record. After a failure the record is still fit for schema_clear.
bool schema_read(const struct schema *schema, const json_t *json, void *record, GError **error);
void schema_clear(const struct schema *schema, void *record);

#endif
