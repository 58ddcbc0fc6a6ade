package gclab.workloads.apps;

import gclab.workloads.Dice;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.xml.parsers.SAXParserFactory;
import org.xml.sax.InputSource;
import org.xml.sax.helpers.DefaultHandler;

/** FOP typesets a book as PDF. It is one page sequence, so all its layout is live at once. */
public final class Fop extends Application {
    public static void main(String[] args) throws Exception {
        Logger.getLogger("").setLevel(Level.SEVERE);
        new Fop().launch(args);
    }

    private static final int CHAPTERS_PER_UNIT = 4;
    private static final int PARAGRAPHS = 6;
    private static final int TABLE_ROWS = 8;
    private static final String BOOK = """
            <root xmlns="http://www.w3.org/1999/XSL/Format">
              <layout-master-set>
                <simple-page-master master-name="page" page-width="21cm" page-height="29.7cm"
                    margin="2cm"><region-body/></simple-page-master>
              </layout-master-set>
              <page-sequence master-reference="page">
                <flow flow-name="xsl-region-body" font-size="10pt">%s</flow>
              </page-sequence>
            </root>
            """;

    private String book;
    private Object factory;

    /** A chapter fits on one page. */
    private static void writeChapter(StringBuilder text, int number, Dice dice) {
        text.append("<block break-before='page' font-weight='bold'>Chapter " + number + "</block>");
        for (int i = 0; i < PARAGRAPHS; i++) {
            text.append("<block text-align='justify' space-before='6pt'>" + Prose.text(dice, 40)
                    + "<inline font-style='italic'>" + Prose.text(dice, 10) + "</inline></block>");
        }
        text.append("<table table-layout='fixed' width='100%'><table-column column-width='50%'"
                + " number-columns-repeated='2'/><table-body>");
        for (int row = 0; row < TABLE_ROWS; row++) {
            String cell = "<table-cell border='0.5pt solid'><block>" + Prose.text(dice, 3)
                    + "</block></table-cell>";
            text.append("<table-row>" + cell + cell + "</table-row>");
        }
        text.append("</table-body></table>");
    }

    @Override
    protected void prepare(int size) throws Exception {
        Dice dice = new Dice(1);
        StringBuilder chapters = new StringBuilder();
        for (int number = 1; number <= size * CHAPTERS_PER_UNIT; number++) {
            writeChapter(chapters, number, dice);
        }
        book = BOOK.formatted(chapters);
        factory = call(Class.forName("org.apache.fop.apps.FopFactory"), "newInstance",
                new File(".").toURI());
    }

    @Override
    protected long run(int size) throws Exception {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        Object agent = call(factory, "newFOUserAgent");
        Object fop = call(factory, "newFop", "application/pdf", agent, output);
        SAXParserFactory.newDefaultNSInstance().newSAXParser().parse(
                new InputSource(new StringReader(book)),
                (DefaultHandler) call(fop, "getDefaultHandler"));
        String pdf = output.toString(StandardCharsets.ISO_8859_1);
        int pages = pdf.split("/Type /Page\\s").length - 1;
        check(pdf.startsWith("%PDF") && pages == size * CHAPTERS_PER_UNIT, "a page is lost");
        return mix(pages, pdf.split("endobj").length);
    }
}
