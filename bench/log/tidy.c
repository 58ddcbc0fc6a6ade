#include "log/tidy.h"

enum { LONGEST_COLOUR = 24 };

// The length of a terminal's colour code, such as "\033[1;36m", that ends the text; or 0.
static size_t colour_code_length(struct text text) {
    if (!text_ends(text, "m"))
        return 0;
    const char *at = text.end - 1;
    while (at > text.at && text.end - at < LONGEST_COLOUR &&
           (text_is_digit(at[-1]) || at[-1] == ';'))
        at--;
    return text_ends((struct text){text.at, at}, "\033[") ? (size_t)(text.end - at) + 2 : 0;
}

// A log that was truncated under its writer begins with a
// hole of zeros, one that PowerShell saved has a zero after each letter, one from a web page has
// no-break spaces, one from a terminal has colours, and a progress bar ends its lines with a
// carriage return.
size_t tidy_bytes(char *bytes, size_t from, size_t end) {
    const char *fresh = bytes + from;
    // A code may have begun in the block before.
    size_t back = MIN(from, LONGEST_COLOUR + 2);
    if (!memchr(fresh - back, '\033', end - from + back) && !memchr(fresh, 0, end - from) &&
        !memchr(fresh, '\r', end - from) && !memchr(fresh, 0xA0, end - from))
        return end;
    size_t to = from;
    for (; from < end; from++) {
        char byte = bytes[from];
        if (byte == '\xA0' && to > 0 && bytes[to - 1] == '\xC2')
            bytes[to - 1] = ' ';
        else if (byte)
            bytes[to++] = byte == '\r' ? '\n' : byte;
        to -= colour_code_length((struct text){bytes, bytes + to});
    }
    return to;
}

bool tidy_has_quotes_or_escapes(struct text text) {
    return memchr(text.at, '"', text_length(text)) || memchr(text.at, '\\', text_length(text)) ||
           memchr(text.at, '&', text_length(text));
}

// The name of a thread or a cause may have quotes and backslashes of its own.
bool tidy_is_wrapped(struct text line) {
    const char *quote = memchr(line.at, '"', text_length(line));
    if (!quote)
        return text_find(line, "&gt;") || text_find(line, "&#62;") || text_find(line, "\\u003") ||
               text_find(line, "\\x3e") || text_ends(line, "\\n");
    struct text before = {line.at, quote};
    return !text_ends(before, " Safepoint ") && !text_find(before, "GC(") &&
           !text_find(before, "GC (") && !text_find(before, " Stall (");
}

// The character that "\u003e" or "&gt;" stands for. One that no GC line has becomes a question
// mark.
static char scan_escape(struct text *text) {
    static const struct {
        const char *escape;
        char meaning;
    } escapes[] = {{"\\n", '\n'},  {"\\r", '\n'},  {"\\t", ' '},    {"\\/", '/'},
                   {"&gt;", '>'},  {"&#62;", '>'}, {"&nbsp;", ' '}, {"&quot;", '\n'},
                   {"\\\"", '\n'}, {"\\x3e", '>'}};
    // A text that was wrapped twice has each backslash doubled.
    while (text_starts(*text, "\\\\"))
        text->at++;
    for (size_t i = 0; i < G_N_ELEMENTS(escapes); i++)
        if (scan_word(text, escapes[i].escape))
            return escapes[i].meaning;
    if (text_length(*text) < strlen("\\u003e") || !scan_word(text, "\\u"))
        return *text->at++;
    int code = 0;
    for (int digit = 0; digit < 4; digit++)
        code = code * 16 + (g_ascii_xdigit_value(*text->at++) & 15);
    return code < 0x80 ? (char)code : '?';
}

// Each quote ends a line. What lies between the wrapped lines is then skipped like any other
// output.
void tidy_unwrap(struct text line, GString *lines) {
    g_string_set_size(lines, text_length(line) + 1);
    size_t length = 0;
    while (line.at < line.end) {
        char byte = *line.at == '\\' || *line.at == '&' ? scan_escape(&line) : *line.at++;
        lines->str[length++] = byte == '"' ? '\n' : byte;
    }
    lines->str[length++] = '\n';
    g_string_truncate(lines, tidy_bytes(lines->str, 0, length));
}
