import ij.ImagePlus;
import ij.io.Opener;
import ij.measure.Calibration;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;

/** Opens the recordings in a list with ImageJ, and fails on any difference. */
public class CheckStacks {
    static void require(boolean condition, String what) {
        if (!condition) throw new AssertionError(what);
    }

    static ByteBuffer painted(int number, int size) {
        ByteBuffer bytes = ByteBuffer.allocate(size).order(ByteOrder.nativeOrder()).putInt(number);
        for (int i = 4; i < size; i++) bytes.put((byte) (7 * number + i + i / 251));
        return bytes.flip();
    }

    static boolean isExact(Object pixels, int number, String type) {
        boolean same = true;
        if (pixels instanceof byte[] values) {
            same = painted(number, values.length).equals(ByteBuffer.wrap(values));
        } else if (pixels instanceof short[] values) {
            ByteBuffer bytes = painted(number, 2 * values.length);
            // ImageJ keeps signed values shifted by 32768.
            for (short value : values) same &= value == (short) (bytes.getShort() + (type.equals("int16") ? 32768 : 0));
        } else if (pixels instanceof float[] values) {
            ByteBuffer bytes = painted(number, 4 * values.length);
            for (float value : values) same &= Float.compare(value, bytes.getFloat()) == 0;
        } else {
            int[] values = (int[]) pixels;
            ByteBuffer bytes = painted(number, 3 * values.length);
            for (int value : values) {
                for (int shift = 16; shift >= 0; shift -= 8) same &= (byte) (value >> shift) == bytes.get();
            }
        }
        return same;
    }

    public static void main(String[] arguments) throws Exception {
        for (String line : Files.readAllLines(Path.of(arguments[0]))) {
            String[] cells = line.split("\t");
            int number = 0;
            String part = cells[2];
            for (int next = 1; Files.exists(Path.of(part)); next++) {
                ImagePlus image = new Opener().openImage(part);
                require(image != null, "cannot open " + part);
                for (int page = 1; page <= image.getStackSize(); page++) {
                    require(isExact(image.getStack().getPixels(page), number++, cells[1]), part + " page " + page);
                }
                Calibration scale = image.getCalibration();
                require(Math.abs(scale.pixelWidth - 0.65) < 1e-12 && scale.getUnit().matches("micron|\u00b5m"), part + " " + scale);
                require(image.getStackSize() == 1 || scale.frameInterval == 0.1, part + " interval");
                require(!part.contains("finished") || image.getNFrames() == image.getStackSize(), part + " time points");
                part = cells[2].replaceAll("\\.tif$", String.format("_%04d.tif", next));
            }
            require(number == Integer.parseInt(cells[0]), cells[2] + " has " + number + " frames");
        }
    }
}
