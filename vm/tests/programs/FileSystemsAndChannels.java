import static support.Support.*;

import java.io.RandomAccessFile;
import java.net.URI;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.*;

/** Plain and mapped files, and the zip and jrt: file systems. */
public class FileSystemsAndChannels {
    public static void main(String[] args) throws Throwable {
        Path folder = Files.createTempDirectory("oracle"), file = folder.resolve("data"), zip = folder.resolve("a.zip");
        try (RandomAccessFile data = new RandomAccessFile(file.toFile(), "rw")) {
            data.writeUTF("text");
            MappedByteBuffer mapped = data.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 1 << 16);
            mapped.putLong(4093, 1L << 40).asIntBuffer().put(2000, new int[] {1, 2, 3});
            mapped.force();
            System.gc();
            data.seek(4093);
            show(data.readLong(), mapped.getInt(8004), mapped.get(2), data.length());
        }
        try (FileSystem archive = FileSystems.newFileSystem(zip, Map.of("create", "true"))) {
            Files.copy(file, Files.createDirectory(archive.getPath("inner")).resolve("copy"));
        }
        try (FileSystem archive = FileSystems.newFileSystem(zip)) {
            show(Files.walk(archive.getPath("/")).toList(), Files.mismatch(file, archive.getPath("inner/copy")));
        }
        for (Path path : List.of(file, zip, folder)) Files.delete(path);
        attempt("gone", () -> Files.size(file));
        attempt("gone", () -> new java.io.FileInputStream(file.toFile()));

        Path object = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.base/java/lang/Object.class");
        show(Arrays.equals(Files.readAllBytes(object), classFile("java/lang/Object")), Object.class.getResource("Object.class"));
        show(Files.list(object.resolveSibling("ref")).count());
    }
}
