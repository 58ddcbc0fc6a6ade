// Undoes what happens to logs on their way.
#ifndef BENCH_TIDY_H
#define BENCH_TIDY_H

#include "log/scan.h"

// Tidies the bytes from `from` to `end`, which follow tidy ones, and returns where they end now.
size_t tidy_bytes(char *bytes, size_t from, size_t end);

bool tidy_has_quotes_or_escapes(struct text text);

// Whether a line may hold other lines in quotes, or has escapes.
bool tidy_is_wrapped(struct text line);

// Takes the lines out of one that a log shipper or an export has wrapped: JSON, CSV, XML or HTML.
void tidy_unwrap(struct text line, GString *lines);

#endif
