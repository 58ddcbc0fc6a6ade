#include "draw/table.h"

#include "draw/quote.h"

#include <stdio.h>

struct table *table_new(guint text_columns) {
    struct table *table = g_new(struct table, 1);
    *table =
        (struct table){g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref), text_columns};
    table_row(table);
    return table;
}

void table_free(struct table *table) {
    g_ptr_array_unref(table->rows);
    g_free(table);
}

void table_row(struct table *table) {
    g_ptr_array_add(table->rows, g_array_new(FALSE, FALSE, sizeof(struct table_cell)));
}

void table_add(struct table *table, struct table_cell cell) {
    g_array_append_val(table->rows->pdata[table->rows->len - 1], cell);
}

void table_add_text(struct table *table, const char *text) {
    table_add(table, (struct table_cell){.text = text});
}

void table_add_texts(struct table *table, const char *const *texts) {
    for (; *texts; texts++)
        table_add_text(table, *texts);
}

static guint column_count(const struct table *table) {
    return ((const GArray *)table->rows->pdata[0])->len;
}

// A row that ends early goes on with empty cells.
static struct table_cell cell_at(const struct table *table, guint row, guint column) {
    const GArray *cells = table->rows->pdata[row];
    return column < cells->len ? g_array_index(cells, struct table_cell, column)
                               : (struct table_cell){.text = ""};
}

// ---- For a terminal

static int width_of(const char *text) {
    g_autoptr(GString) plain = g_string_new(NULL);
    quote_plain(plain, text ? text : "");
    return (int)g_utf8_strlen(plain->str, -1);
}

static void append_padded(GString *out, const char *text, int width, bool to_left) {
    int padding = MAX(0, width - width_of(text));
    g_string_append_printf(out, "%*s", to_left ? 0 : padding, "");
    quote_plain(out, text ? text : "");
    g_string_append_printf(out, "%*s", to_left ? padding : 0, "");
}

// The figures of a column end below each other, and their details begin below each other.
static void append_column(const struct table *table, guint column, GPtrArray *lines) {
    bool to_left = column < table->text_columns;
    int texts = 0, details = 0;
    for (guint row = 1; row < lines->len; row++) {
        struct table_cell cell = cell_at(table, row, column);
        texts = MAX(texts, width_of(cell.text));
        details = MAX(details, cell.detail ? width_of(cell.detail) + 1 : 0);
    }
    struct table_cell head = cell_at(table, 0, column);
    g_autofree char *title = g_strjoin(", ", head.text, head.detail, NULL);
    texts = MAX(texts, width_of(title) - details);
    append_padded(lines->pdata[0], title, texts + details, to_left);
    for (guint row = 1; row < lines->len; row++) {
        struct table_cell cell = cell_at(table, row, column);
        append_padded(lines->pdata[row], cell.text, texts + (to_left && details), to_left);
        if (details && !to_left)
            g_string_append_c(lines->pdata[row], ' ');
        append_padded(lines->pdata[row], cell.detail, details - 1, true);
    }
}

static void print_lines(const struct table *table) {
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (guint row = 0; row < table->rows->len; row++)
        g_ptr_array_add(lines, g_string_new(NULL));
    for (guint column = 0; column < column_count(table); column++) {
        append_column(table, column, lines);
        for (guint row = 0; row < lines->len; row++)
            g_string_append(lines->pdata[row], "  ");
    }
    for (guint row = 0; row < lines->len; row++) {
        g_autofree char *line = g_string_free(lines->pdata[row], FALSE);
        puts(g_strchomp(line));
    }
}

void table_print(struct table *table) {
    if (table->rows->len > 1) {
        print_lines(table);
        putchar('\n');
    }
    table_free(table);
}

// ---- For documents

static void write_html_cell(struct table_cell cell, const char *tag, bool is_text, GString *out) {
    g_string_append_printf(out, "<%s%s>", tag, is_text ? " class=\"text\"" : "");
    if (cell.colour)
        g_string_append_printf(out, "<i style=\"background:%s\"></i>", cell.colour);
    g_string_append(out, cell.marked ? "<b>" : "");
    quote_html(out, cell.text);
    g_string_append(out, cell.marked ? "</b>" : "");
    if (cell.detail) {
        g_string_append(out, " <small>");
        quote_html(out, cell.detail);
        g_string_append(out, "</small>");
    }
    g_string_append_printf(out, "</%s>", tag);
}

void table_write_html(const struct table *table, GString *out) {
    g_string_append(out, "<div class=\"table\"><table>\n");
    for (guint row = 0; row < table->rows->len; row++) {
        g_string_append(out, "<tr>");
        for (guint column = 0; column < column_count(table); column++)
            write_html_cell(cell_at(table, row, column), row ? "td" : "th",
                            column < table->text_columns, out);
        g_string_append(out, "</tr>\n");
    }
    g_string_append(out, "</table></div>\n");
}

static void write_latex_cell(struct table_cell cell, bool is_heading, GString *out) {
    g_string_append(out, cell.marked ? "\\textbf{" : "");
    quote_latex(out, cell.text);
    g_string_append(out, cell.marked ? "}" : "");
    if (cell.detail) {
        g_string_append(out, is_heading ? " (" : " {\\tiny ");
        quote_latex(out, cell.detail);
        g_string_append_c(out, is_heading ? ')' : '}');
    }
}

// Names with many options are wrapped, to keep the table within the page.
static const char *latex_alignment(const struct table *table, guint column) {
    enum { WIDEST = 24 };
    if (column >= table->text_columns)
        return "r";
    for (guint row = 0; row < table->rows->len; row++)
        if (width_of(cell_at(table, row, column).text) > WIDEST)
            return "p{0.2\\linewidth}";
    return "l";
}

static void write_latex_row(const struct table *table, guint row, GString *out) {
    for (guint column = 0; column < column_count(table); column++) {
        g_string_append(out, column ? " & " : "");
        write_latex_cell(cell_at(table, row, column), row == 0, out);
    }
    g_string_append(out, row ? " \\\\\n" : " \\\\\n\\hline\n");
}

// A float cannot break across pages, so a long table becomes several.
void table_write_latex(const struct table *table, const char *caption, GString *out) {
    enum { MOST_LINES = 48, LINE_WIDTH = 16 };
    for (guint row = 1; row < table->rows->len;) {
        g_string_append(out, "\\begin{table*}\n\\centering\\footnotesize\n\\caption{");
        quote_latex(out, caption);
        g_string_append(out, row > 1 ? " Continued." : "");
        g_string_append(out, "}\n\\smallskip\\setlength{\\tabcolsep}{4pt}\n\\begin{tabular}{");
        for (guint column = 0; column < column_count(table); column++)
            g_string_append(out, latex_alignment(table, column));
        g_string_append(out, "}\n\\hline\n");
        write_latex_row(table, 0, out);
        for (int lines = 0; lines < MOST_LINES && row < table->rows->len; row++) {
            write_latex_row(table, row, out);
            lines += 1 + width_of(cell_at(table, row, table->text_columns - 1).text) / LINE_WIDTH;
        }
        g_string_append(out, "\\hline\n\\end{tabular}\n\\end{table*}\n");
    }
}
