package gclab.workloads.apps;

import gclab.workloads.Dice;
import gclab.workloads.Team;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.transform.Templates;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import javax.xml.transform.stream.StreamSource;
import org.w3c.dom.Document;
import org.w3c.dom.Element;

/** Xalan turns catalogues, which stay in memory as DOM trees, into reports on a thread pool. */
public final class Xalan extends Application {
    public static void main(String[] args) throws Exception {
        new Xalan().launch(args);
    }

    private static final int THREADS = 4;
    private static final int CATALOGUES_PER_UNIT = 4;
    private static final int BOOKS = 120;
    private static final int CHAPTERS = 6;
    private static final String STYLESHEET = """
            <xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
              <xsl:output method="xml" omit-xml-declaration="yes"/>
              <xsl:key name="shelf" match="book" use="@shelf"/>
              <xsl:template match="/catalogue">
                <report total="{sum(book/@price)}">
                  <xsl:for-each select="book[count(. | key('shelf', @shelf)[1]) = 1]">
                    <xsl:sort select="@shelf" data-type="number"/>
                    <shelf number="{@shelf}">
                      <xsl:apply-templates select="key('shelf', @shelf)">
                        <xsl:sort select="@price" data-type="number" order="descending"/>
                      </xsl:apply-templates>
                    </shelf>
                  </xsl:for-each>
                </report>
              </xsl:template>
              <xsl:template match="book">
                <entry rank="{position()}" chapters="{count(chapter)}">
                  <xsl:value-of select="translate(normalize-space(title), 'aeio', 'AEIO')"/>
                  <xsl:if test="@price &gt; 80"><xsl:copy-of select="chapter[last()]"/></xsl:if>
                </entry>
              </xsl:template>
            </xsl:stylesheet>
            """;

    private record Catalogue(Document tree, int totalPrice) {}

    private final List<Catalogue> catalogues = new ArrayList<>();
    private Templates stylesheet;

    private static Element add(Element parent, String name) {
        return (Element) parent.appendChild(parent.getOwnerDocument().createElement(name));
    }

    private static Catalogue catalogue(Document tree, Dice dice) {
        Element root = (Element) tree.appendChild(tree.createElement("catalogue"));
        int totalPrice = 0;
        for (int i = 0; i < BOOKS; i++) {
            int price = 1 + dice.roll(100);
            totalPrice += price;
            Element book = add(root, "book");
            book.setAttribute("shelf", Integer.toString(dice.roll(12)));
            book.setAttribute("price", Integer.toString(price));
            String title = Prose.text(dice, 4);
            add(book, "title").setTextContent(title);
            for (int chapter = 1; chapter <= CHAPTERS; chapter++) {
                add(book, "chapter").setTextContent(title.repeat(chapter));
            }
        }
        return new Catalogue(tree, totalPrice);
    }

    @Override
    protected void prepare(int size) throws Exception {
        stylesheet = TransformerFactory
                .newInstance("org.apache.xalan.processor.TransformerFactoryImpl", null)
                .newTemplates(new StreamSource(new StringReader(STYLESHEET)));
        DocumentBuilder builder = DocumentBuilderFactory.newDefaultNSInstance().newDocumentBuilder();
        Dice dice = new Dice(1);
        for (int i = 0; i < size * CATALOGUES_PER_UNIT; i++) {
            catalogues.add(catalogue(builder.newDocument(), dice));
        }
    }

    @Override
    protected long run(int size) throws Exception {
        return new Team() {
            @Override
            protected long work(int task) throws Exception {
                Catalogue catalogue = catalogues.get(task);
                StringWriter output = new StringWriter();
                stylesheet.newTransformer()
                        .transform(new DOMSource(catalogue.tree), new StreamResult(output));
                String report = output.toString();
                check(report.startsWith("<report total=\"" + catalogue.totalPrice + "\">"),
                        "the total is wrong");
                check(report.split("<entry ").length == BOOKS + 1, "a book is lost");
                return report.hashCode();
            }
        }.run(THREADS, catalogues.size());
    }
}
