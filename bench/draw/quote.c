#include "draw/quote.h"

#include <stdbool.h>
#include <string.h>

// Writes a character that needs care and returns true, or leaves it to the caller.
typedef bool escaper(GString *out, gunichar character);

static void append(GString *out, const char *text, escaper *escape) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_unichar_isprint(g_utf8_get_char(at)) ? g_utf8_get_char(at) : ' ';
        if (!escape || !escape(out, character))
            g_string_append_unichar(out, character);
    }
}

static bool is_among(gunichar character, const char *set) {
    return g_utf8_strchr(set, -1, character) != NULL;
}

void quote_plain(GString *out, const char *text) {
    append(out, text, NULL);
}

static bool escape_html(GString *out, gunichar character) {
    if (!is_among(character, "<>&\"'"))
        return false;
    g_string_append_printf(out, "&#%u;", character);
    return true;
}

void quote_html(GString *out, const char *text) {
    append(out, text, escape_html);
}

static bool escape_latex(GString *out, gunichar character) {
    static const struct {
        gunichar character;
        const char *command;
    } commands[] = {
        {'\\', "\\textbackslash{}"},
        {'~', "\\textasciitilde{}"},
        {'^', "\\textasciicircum{}"},
        {'<', "\\textless{}"},
        {'>', "\\textgreater{}"},
        {'|', "\\textbar{}"},
        {'`', "\\textasciigrave{}"},
        {'[', "{[}"},
        {'*', "{*}"},
        {0xB1, "$\\pm$"},
        {0xD7, "$\\times$"},
        {0x2013, "--"},
        {0x2026, "\\ldots{}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (commands[i].character == character)
            return g_string_append(out, commands[i].command);
    if (character == '-' && out->len > 0 &&
        out->str[out->len - 1] == '-') // TeX would make one dash of the two.
        g_string_append(out, "{}");
    if (is_among(character, "#$%&_{}"))
        g_string_append_c(out, '\\');
    return false;
}

void quote_latex(GString *out, const char *text) {
    append(out, text, escape_latex);
}

static bool escape_csv(GString *out, gunichar character) {
    return character == '"' && g_string_append(out, "\"\"");
}

void quote_csv(GString *out, const char *text) {
    g_autoptr(GString) field = g_string_new(NULL);
    append(field, text, escape_csv);
    char first = field->str[strspn(field->str, " ")];
    if (first && strchr("=+-@", first))
        g_string_prepend_c(field, '\'');
    g_string_append_printf(out, strpbrk(field->str, "\",;") ? "\"%s\"" : "%s", field->str);
}

// gnuplot runs `commands` and expands @macros before it reads a string's escapes, and misreads
// doubled single quotes, so everything of the kind is written in octal.
static bool escape_gnuplot(GString *out, gunichar character) {
    // Its SVG would be malformed with "]]>" in it.
    if (character == '>' && out->str[out->len - 1] == ']')
        g_string_append_c(out, ' ');
    if (!is_among(character, "\"'\\`@#${}"))
        return false;
    // Releases differ in how many digits they read, so the string ends here and another follows.
    g_string_append_printf(out, "\\%03o\".\"", character);
    return true;
}

void quote_gnuplot(GString *out, const char *text) {
    g_string_append_c(out, '"');
    append(out, text, escape_gnuplot);
    g_string_append_c(out, '"');
}
