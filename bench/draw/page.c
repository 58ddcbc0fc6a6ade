#include "draw/page.h"

#include "draw/phrase.h"
#include "draw/quote.h"
#include "support/error.h"
#include "support/files.h"
#include "support/paths.h"
#include "support/tool.h"

#include <string.h>
#include <unistd.h>

struct plot {
    const char *stem;
    struct figure_text text;
    char *data, *script, *svg;
    size_t position; // Where the image goes in the page's body.
    GError *error;
};

struct page {
    char *directory, *plot_folder;
    const char *title, *subtitle;
    const char *next_section; // Written when it gets some content.
    bool in_fold;
    GString *body, *contents;
    GPtrArray *plots;
    GHashTable *stems;
    GThreadPool *painters;
};

// ---- Plots

static void free_plot(void *data) {
    struct plot *plot = data;
    g_free(plot->data);
    g_free(plot->script);
    g_free(plot->svg);
    g_clear_error(&plot->error);
    g_free(plot);
}

static bool write_file(const char *folder, const char *name, const char *text, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    // Written in place, since waiting for the disk would take longer than drawing.
    unlink(path);
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

static bool run_gnuplot(const char *folder, char *script, GError **error) {
    g_autofree char *output =
        tool_output(folder, (char *[]){"gnuplot", "--default-settings", script, NULL}, error);
    return output;
}

static void paint(void *data, void *folder) {
    struct plot *plot = data;
    g_autofree char *data_name = g_strconcat(plot->stem, ".dat", NULL);
    g_autofree char *script_name = g_strconcat(plot->stem, ".gp", NULL);
    g_autofree char *svg_path = g_strconcat(folder, "/", plot->stem, ".svg", NULL);
    // gnuplot does not notice a full disk.
    if (files_make_folder(folder, &plot->error) &&
        write_file(folder, data_name, plot->data, &plot->error) &&
        write_file(folder, script_name, plot->script, &plot->error) &&
        run_gnuplot(folder, script_name, &plot->error) &&
        g_file_get_contents(svg_path, &plot->svg, NULL, &plot->error) &&
        !g_str_has_suffix(g_strchomp(plot->svg), "</svg>"))
        error_set(&plot->error, "%s was cut short; is the disk full?", svg_path);
}

// A name that is safe in any file system, script or link, and that no other plot has.
static const char *claim_stem(struct page *page, const char *name) {
    g_autoptr(GString) slug = g_string_new(NULL);
    for (const char *at = name; *at && slug->len < 60; at++)
        if (g_ascii_isalnum(*at))
            g_string_append_c(slug, g_ascii_tolower(*at));
        else if (slug->len > 0 && slug->str[slug->len - 1] != '-')
            g_string_append_c(slug, '-');
    const char *base = phrase("%.*s", (int)slug->len - g_str_has_suffix(slug->str, "-"), slug->str);
    const char *stem = base;
    for (int copy = 2; !g_hash_table_add(page->stems, (char *)stem); copy++)
        stem = phrase("%s-%d", base, copy);
    return stem;
}

// ---- Content

static void append_element(GString *out, const char *tag, const char *text) {
    g_string_append_printf(out, "<%s>", tag);
    quote_html(out, text);
    g_string_append_printf(out, "</%s>\n", tag);
}

static GString *body_of(struct page *page) {
    if (page->next_section) {
        const char *anchor = claim_stem(page, phrase("on %s", page->next_section));
        g_string_append_printf(page->contents, "<a href=\"#%s\">%s</a>\n", anchor,
                               page->next_section);
        g_string_append_printf(page->body, "<h2 id=\"%s\">%s</h2>\n", anchor, page->next_section);
        page->next_section = NULL;
    }
    return page->body;
}

static void end_fold(struct page *page) {
    g_string_append(page->body, page->in_fold ? "</details>\n" : "");
    page->in_fold = false;
}

void page_section(struct page *page, const char *title) {
    end_fold(page);
    g_autoptr(GString) quoted = g_string_new(NULL);
    quote_html(quoted, title);
    page->next_section = phrase("%s", quoted->str);
}

void page_fold(struct page *page, const char *title, bool open) {
    end_fold(page);
    g_string_append(body_of(page), open ? "<details open>" : "<details>");
    append_element(page->body, "summary", title);
    page->in_fold = true;
}

void page_paragraph(struct page *page, const char *text) {
    append_element(body_of(page), "p", text);
}

void page_finding(struct page *page, const char *topic, const char *text) {
    g_string_append(body_of(page), "<dl>");
    append_element(page->body, "dt", topic);
    append_element(page->body, "dd", text);
    g_string_append(page->body, "</dl>\n");
}

void page_table(struct page *page, struct table *table) {
    if (table->rows->len > 1)
        table_write_html(table, body_of(page));
    table_free(table);
}

struct plot *page_paint(struct page *page, struct figure *figure) {
    struct plot *plot = figure_is_empty(figure) ? NULL : g_new0(struct plot, 1);
    if (plot) {
        plot->text = *figure_text(figure);
        plot->stem = claim_stem(page, plot->text.name);
        plot->data = g_strdup(figure_data(figure));
        plot->script = figure_script(figure, plot->stem, &plot->error);
        if (plot->script)
            g_thread_pool_push(page->painters, plot, NULL);
    }
    figure_free(figure);
    return plot;
}

void page_show(struct page *page, struct plot *plot) {
    static const char *const files[][2] = {
        {"svg", "SVG"}, {"pdf", "PDF"}, {"png", "PNG"}, {"dat", "data"}, {"gp", "script"}};
    if (!plot)
        return;
    g_ptr_array_add(page->plots, plot);
    GString *body = body_of(page);
    g_string_append(body, "<figure><img alt=\"");
    quote_html(body, plot->text.heading);
    g_string_append(body, "\" src=\"data:image/svg+xml;base64,");
    plot->position = body->len;
    g_string_append(body, "\">\n<figcaption>");
    quote_html(body, plot->text.caption);
    g_string_append(body, " <span>");
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        g_string_append_printf(body, "<a href=\"plots/%s.%s\">%s</a> ", plot->stem, files[i][0],
                               files[i][1]);
    g_string_append(body, "</span></figcaption></figure>\n");
}

void page_figure(struct page *page, struct figure *figure) {
    page_show(page, page_paint(page, figure));
}

// ---- The whole

struct page *page_new(const char *directory, const char *title, const char *subtitle) {
    struct page *page = g_new(struct page, 1);
    *page = (struct page){.directory = g_strdup(directory),
                          .plot_folder = g_build_filename(directory, "plots", NULL),
                          .title = title,
                          .subtitle = subtitle,
                          .body = g_string_new(NULL),
                          .contents = g_string_new(NULL),
                          .plots = g_ptr_array_new_with_free_func(free_plot),
                          .stems = g_hash_table_new(g_str_hash, g_str_equal)};
    page->painters =
        g_thread_pool_new(paint, page->plot_folder, (int)g_get_num_processors(), FALSE, NULL);
    return page;
}

static bool append_head(const struct page *page, GString *html, GError **error) {
    g_autofree char *path = paths_share("plots/report.css");
    g_autofree char *style = NULL;
    if (!g_file_get_contents(path, &style, NULL, error))
        return false;
    g_string_append(html, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                          "<meta name=\"viewport\" content=\"width=device-width\">\n");
    append_element(html, "title", page->title);
    g_string_append_printf(html, "<style>\n%s</style>\n</head>\n<body>\n<header>\n", style);
    append_element(html, "h1", page->title);
    append_element(html, "p", page->subtitle);
    g_string_append_printf(html, "<nav>\n%s</nav>\n</header>\n", page->contents->str);
    return true;
}

// As images, the plots cannot clash in their ids or run anything.
static bool append_body(const struct page *page, GString *html, GError **error) {
    size_t copied = 0;
    for (guint i = 0; i < page->plots->len; i++) {
        const struct plot *plot = page->plots->pdata[i];
        if (plot->error)
            return error_set(error, "cannot draw the plots: %s", plot->error->message);
        g_autofree char *image = g_base64_encode((guchar *)plot->svg, strlen(plot->svg));
        g_string_append_len(html, page->body->str + copied, (gssize)(plot->position - copied));
        g_string_append(html, image);
        copied = plot->position;
    }
    g_string_append_printf(html, "%s</body>\n</html>\n", page->body->str + copied);
    return true;
}

bool page_finish(struct page *page, GError **error) {
    end_fold(page);
    g_thread_pool_free(page->painters, FALSE, TRUE);
    g_autoptr(GString) html = g_string_new(NULL);
    bool written = append_head(page, html, error) && append_body(page, html, error) &&
                   files_write_in(page->directory, "report.html", html->str, error);
    g_free(page->directory);
    g_free(page->plot_folder);
    g_string_free(page->body, TRUE);
    g_string_free(page->contents, TRUE);
    g_ptr_array_unref(page->plots);
    g_hash_table_unref(page->stems);
    g_free(page);
    return written;
}
