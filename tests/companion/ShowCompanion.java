import java.util.Locale;
import loci.common.DebugTools;
import loci.formats.FormatTools;
import loci.formats.ImageReader;
import loci.formats.MetadataTools;
import loci.formats.meta.IMetadata;
import ome.units.UNITS;

/** Prints a line of what Bio-Formats reads from each companion file: its axes, its scale, and each plane. */
public class ShowCompanion {
    public static void main(String[] paths) throws Exception {
        DebugTools.enableLogging("WARN");
        for (String path : paths) {
            IMetadata meta = MetadataTools.createOMEXMLMetadata();
            ImageReader reader = new ImageReader();
            reader.setMetadataStore(meta);
            reader.setId(path);
            System.out.printf(Locale.ROOT, "%s x=%d y=%d c=%d z=%d t=%d %s/%d %.2fx%.2fum %.2fs",
                    reader.getFormat(), reader.getSizeX(), reader.getSizeY(), reader.getSizeC(), reader.getSizeZ(),
                    reader.getSizeT(), FormatTools.getPixelTypeString(reader.getPixelType()),
                    reader.getBitsPerPixel(),
                    meta.getPixelsPhysicalSizeX(0).value(UNITS.MICROMETER).doubleValue(),
                    meta.getPixelsPhysicalSizeY(0).value(UNITS.MICROMETER).doubleValue(),
                    meta.getPixelsTimeIncrement(0).value(UNITS.SECOND).doubleValue());
            for (int plane = 0; plane < reader.getImageCount(); plane++) {
                // The first byte of each frame is its number.
                System.out.printf(Locale.ROOT, " %d@%.1f", reader.openBytes(plane)[0],
                        meta.getPlaneDeltaT(0, plane).value(UNITS.SECOND).doubleValue());
            }
            System.out.println();
            reader.close();
        }
    }
}
