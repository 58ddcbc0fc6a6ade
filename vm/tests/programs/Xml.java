import static support.Support.*;

import java.io.*;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.*;
import javax.xml.xpath.XPathFactory;
import org.w3c.dom.Document;

/** java.xml: parsing, XPath, and a stylesheet, which the JDK compiles to a class in a new module. */
public class Xml {
    static Document parse(String text) throws Exception {
        return DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(new ByteArrayInputStream(text.getBytes()));
    }

    public static void main(String[] args) throws Throwable {
        Document shop = parse("<shop><item price='3'>tea &amp; cake</item><item price='2'>jam</item></shop>");
        show(XPathFactory.newInstance().newXPath().evaluate("sum(//@price)", shop));
        StringWriter output = new StringWriter();
        TransformerFactory.newInstance().newTransformer(new StreamSource(new StringReader("""
            <x:stylesheet version="1.0" xmlns:x="http://www.w3.org/1999/XSL/Transform"><x:template match="/">
            <list><x:for-each select="//item"><x:sort select="@price"/><x:copy-of select="."/></x:for-each></list>
            </x:template></x:stylesheet>"""))).transform(new DOMSource(shop), new StreamResult(output));
        show(output);
        attempt("unclosed", () -> parse("<shop>"));
    }
}
