package gclab.workloads.apps;

import gclab.workloads.Dice;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.StringReader;
import javax.imageio.ImageIO;

/** Batik draws an SVG mosaic as a PNG. The document, its styles and its shapes are live at once. */
public final class Batik extends Application {
    public static void main(String[] args) throws Exception {
        System.setProperty("java.awt.headless", "true");
        new Batik().launch(args);
    }

    private static final String PACKAGE = "org.apache.batik.transcoder.";
    private static final int TILES_PER_UNIT = 200;
    private static final int TILE_PIXELS = 8;
    private static final int COLUMNS = 100;

    private int[] colours;
    private String drawing;

    /** The curve keeps away from the tile's top left pixel, which so has the tile's own colour. */
    @Override
    protected void prepare(int size) {
        Dice dice = new Dice(1);
        colours = new int[size * TILES_PER_UNIT];
        StringBuilder text = new StringBuilder("<svg xmlns='http://www.w3.org/2000/svg' width='"
                + COLUMNS * TILE_PIXELS + "' height='" + colours.length / COLUMNS * TILE_PIXELS
                + "'><style>.vein { fill: none; stroke: white; stroke-width: 0.5 }</style>");
        for (int tile = 0; tile < colours.length; tile++) {
            colours[tile] = dice.roll(1 << 24);
            text.append("<g transform='translate(" + left(tile) + " " + top(tile) + ")'>"
                    + "<rect width='" + TILE_PIXELS + "' height='" + TILE_PIXELS + "' fill='#"
                    + Integer.toHexString(1 << 24 | colours[tile]).substring(1) + "'/>"
                    + "<path class='vein' d='M 2 2 Q " + (2 + dice.roll(5)) + " "
                    + (2 + dice.roll(5)) + " 6 6'/></g>");
        }
        drawing = text.append("</svg>").toString();
    }

    private static int left(int tile) {
        return tile % COLUMNS * TILE_PIXELS;
    }

    private static int top(int tile) {
        return tile / COLUMNS * TILE_PIXELS;
    }

    @Override
    protected long run(int size) throws Exception {
        ByteArrayOutputStream png = new ByteArrayOutputStream();
        call(create(PACKAGE + "image.PNGTranscoder"), "transcode",
                create(PACKAGE + "TranscoderInput", new StringReader(drawing)),
                create(PACKAGE + "TranscoderOutput", png));
        ImageIO.setUseCache(false);
        BufferedImage image = ImageIO.read(new ByteArrayInputStream(png.toByteArray()));
        long checksum = 0;
        for (int tile = 0; tile < colours.length; tile++) {
            check((image.getRGB(left(tile), top(tile)) & 0xffffff) == colours[tile],
                    "a tile has the wrong colour");
            checksum = mix(checksum, image.getRGB(left(tile) + 4, top(tile) + 4));
        }
        return checksum;
    }
}
