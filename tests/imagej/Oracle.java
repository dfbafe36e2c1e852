import ij.ImagePlus;
import ij.gui.*;
import ij.io.RoiDecoder;
import ij.io.RoiEncoder;
import ij.plugin.ContrastEnhancer;
import ij.plugin.LutLoader;
import ij.plugin.filter.ThresholdToSelection;
import ij.process.*;
import java.awt.Rectangle;
import java.awt.geom.GeneralPath;
import java.awt.image.IndexColorModel;
import java.io.*;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.*;
import java.util.*;
import java.util.zip.*;

/** Asks ImageJ about the files that imagej_test.cpp put in a folder, and leaves the answers beside them. */
public class Oracle {
    static final int WIDTH = 97, HEIGHT = 83, SHAPES = 3000;
    static final String[] KINDS = {"rectangle", "oval", "rounded", "polygon", "freehand", "traced", "ellipse",
                                   "rotated", "spline", "combined", "curved", "thresholded"};
    static final Random random = new Random(1);

    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments[0]);
        drawShapes(folder.resolve("theirs.zip"));
        measureShapes(folder, "theirs");
        measureShapes(folder, "ours");
        measureImages(folder);
        writeLut(folder.resolve("fire.answer"), LutLoader.getLut("fire"));
        try (var luts = Files.newDirectoryStream(folder, "*.lut")) {
            for (Path lut : luts) writeLut(Path.of(lut + ".answer"), LutLoader.openLut(lut.toString()));
        }
        System.exit(0);
    }

    /** With a grain of 1 or 2, many edges pass exactly through the centres of pixels. */
    static float number(int from, int to, int grain) {
        return grain > 2 ? from + (to - from) * random.nextFloat()
                         : from + random.nextInt((to - from) * grain) / (float) grain;
    }

    static PolygonRoi polygon(int type, int points, int grain) {
        FloatPolygon outline = new FloatPolygon();
        for (int i = 0; i < points; i++) outline.addPoint(number(-20, 120, grain), number(-20, 100, grain));
        if (grain > 1) return new PolygonRoi(outline, type);
        return new PolygonRoi(Roi.toInt(outline.xpoints), Roi.toInt(outline.ypoints), points, type);
    }

    static ImageProcessor blobs() {
        ImageProcessor image = new ByteProcessor(WIDTH, HEIGHT);
        image.setValue(255);
        for (int i = 0; i < 9; i++) image.fill(shape("oval", 1));
        image.set(40, 40, 255);
        image.setThreshold(255, 255, ImageProcessor.NO_LUT_UPDATE);
        return image;
    }

    static Roi shape(String kind, int grain) {
        float x = number(-20, 100, grain), y = number(-20, 85, grain);
        float w = number(1, 60, grain), h = number(1, 60, grain);
        switch (kind) {
            case "rectangle": return grain > 1 ? new Roi(x, y, w, h) : new Roi((int) x, (int) y, (int) w, (int) h);
            case "oval": return grain > 1 ? new OvalRoi(x, y, w, h) : new OvalRoi((int) x, (int) y, (int) w, (int) h);
            case "rounded":
                Roi rounded = shape("rectangle", grain);
                rounded.setCornerDiameter(1 + random.nextInt(50));
                return rounded;
            case "polygon": return polygon(Roi.POLYGON, 3 + random.nextInt(8), grain);
            case "freehand": return polygon(Roi.FREEROI, 3 + random.nextInt(40), grain);
            case "traced":
                Wand wand = new Wand(blobs());
                wand.autoOutline(40, 40, 255, 255);
                return new PolygonRoi(wand.xpoints, wand.ypoints, wand.npoints, Roi.TRACED_ROI);
            case "ellipse": return new EllipseRoi(x, y, x + w - 30.25, y + h, 0.1 + 0.9 * random.nextDouble());
            case "rotated": return new RotatedRectRoi(x, y, x + w - 30.25, y + h, number(1, 30, grain));
            case "spline":
                PolygonRoi spline = polygon(Roi.POLYGON, 3 + random.nextInt(10), grain);
                spline.fitSpline();
                return spline;
            case "combined":
                ShapeRoi both = new ShapeRoi(shape("oval", grain)).or(new ShapeRoi(shape("rounded", grain)));
                return both.xor(new ShapeRoi(shape("polygon", grain)));
            case "curved":
                GeneralPath path = new GeneralPath();
                for (int part = 0; part < 2; part++) {
                    float[] p = new float[12];
                    for (int i = 0; i < p.length; i++) p[i] = number(-20, 110, grain);
                    path.moveTo(p[0], p[1]);
                    path.quadTo(p[2], p[3], p[4], p[5]);
                    path.curveTo(p[6], p[7], p[8], p[9], p[10], p[11]);
                    if (random.nextBoolean()) path.closePath();
                }
                return new ShapeRoi(path);
            default: return new ThresholdToSelection().convert(blobs());
        }
    }

    static void drawShapes(Path file) throws IOException {
        try (var zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
            for (int i = 0; i < SHAPES; i++) {
                String kind = KINDS[i % KINDS.length];
                Roi roi = shape(kind, 1 + random.nextInt(3));
                if (i % 5 != 0) roi.setName(kind + " \u00b5\u7d30\ud83d\udd2c " + i);
                zip.putNextEntry(new ZipEntry(kind + " \u00e9 " + i + ".roi"));
                zip.write(RoiEncoder.saveAsByteArray(roi));
            }
        }
    }

    /** NAME.txt gets each ROI's name, type, pixel count and mean; NAME.masks a byte for each of its pixels. */
    static void measureShapes(Path folder, String name) throws IOException {
        ImageProcessor image = new ShortProcessor(WIDTH, HEIGHT);
        for (int i = 0; i < WIDTH * HEIGHT; i++) image.set(i, i);
        try (var zip = new ZipInputStream(new BufferedInputStream(Files.newInputStream(folder.resolve(name + ".zip"))));
             var table = new PrintWriter(folder.resolve(name + ".txt").toFile(), "UTF-8");
             var masks = Files.newOutputStream(folder.resolve(name + ".masks"))) {
            for (ZipEntry entry; (entry = zip.getNextEntry()) != null;) {
                Roi roi = new RoiDecoder(zip.readAllBytes(), entry.getName()).getRoi();
                image.setRoi(roi);
                ImageStatistics stats = ImageStatistics.getStatistics(image, ImageStatistics.MEAN, null);
                table.print(roi.getName() + "\n" + roi.getTypeAsString() + "\n" + stats.pixelCount + " "
                            + (stats.pixelCount > 0 ? stats.mean : 0) + "\n");
                Rectangle box = image.getRoi();
                byte[] inside = image.getMaskArray(), mask = new byte[WIDTH * HEIGHT];
                for (int i = 0; i < box.width * box.height; i++) {
                    if (inside == null || inside[i] != 0) mask[(box.y + i / box.width) * WIDTH + box.x + i % box.width] = 1;
                }
                masks.write(mask);
            }
        }
    }

    /** images.bin holds, again and again, a type and a pixel count as floats, and then every sample as one. */
    static void measureImages(Path folder) throws IOException {
        var input = ByteBuffer.wrap(Files.readAllBytes(folder.resolve("images.bin"))).order(ByteOrder.nativeOrder());
        try (var table = new PrintWriter(folder.resolve("images.txt").toFile())) {
            while (input.hasRemaining()) {
                int type = (int) input.getFloat(), pixels = (int) input.getFloat();
                int offset = type == 2 ? 32768 : 0;  // ImageJ's way to hold signed pixels.
                ImageProcessor image = type == 0 ? new ByteProcessor(pixels, 1)
                                     : type <= 2 ? new ShortProcessor(pixels, 1)
                                     : type == 3 ? new FloatProcessor(pixels, 1) : new ColorProcessor(pixels, 1);
                ImageProcessor grey = type == 4 ? new FloatProcessor(pixels, 1) : image;
                for (int i = 0; i < pixels; i++) {
                    if (type == 4) {
                        int r = (int) input.getFloat(), g = (int) input.getFloat(), b = (int) input.getFloat();
                        image.set(i, r << 16 | g << 8 | b);
                        grey.setf(i, (r + g + b) / 3f);
                    } else {
                        image.setf(i, input.getFloat() + offset);
                    }
                }
                grey.resetMinAndMax();
                new ContrastEnhancer().stretchHistogram(new ImagePlus("", image), 0.35);
                table.print((image.getMin() - offset) + " " + (image.getMax() - offset));
                grey.setAutoThreshold("Otsu dark");
                table.println(" " + (grey.getMinThreshold() - offset));
            }
        }
    }

    static void writeLut(Path file, IndexColorModel lut) throws IOException {
        byte[] bytes = new byte[768];
        for (int i = 0; i < 768; i++) bytes[i] = (byte) (lut.getRGB(i / 3) >> (16 - 8 * (i % 3)));
        Files.write(file, bytes);
    }
}
