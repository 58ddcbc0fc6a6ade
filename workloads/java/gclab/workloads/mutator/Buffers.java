package gclab.workloads.mutator;

import gclab.workloads.Workload;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;

/** Records that go from a heap buffer through a file into a direct one, and bulk transfers. */
public final class Buffers extends Workload {
    public static void main(String[] args) throws Exception {
        new Buffers().launch(args);
    }

    private static final int RECORDS = 1024, RECORD_BYTES = Integer.BYTES + Long.BYTES;

    private final ByteBuffer written = ByteBuffer.allocate(RECORDS * RECORD_BYTES);
    private final ByteBuffer read = ByteBuffer.allocateDirect(written.capacity());
    private final int[] words = new int[written.capacity() / Integer.BYTES];

    private long roundTrip(FileChannel file, int round) throws IOException {
        written.clear();
        for (int i = 0; i < RECORDS; i++) {
            written.putInt(i).putLong((long) round * i);
        }
        file.write(written.flip(), 0);
        file.read(read.clear(), 0);
        check(read.flip().equals(written.rewind()), "the file holds other bytes");
        read.asIntBuffer().get(words);
        long sum = words[round % words.length];
        while (read.hasRemaining()) {
            sum += read.getInt() ^ read.getLong();
        }
        ByteBuffer label = StandardCharsets.UTF_8.encode("tournée " + round);
        return sum + StandardCharsets.UTF_8.decode(label).hashCode();
    }

    @Override
    protected long run(int size) throws IOException {
        long checksum = 0;
        try (FileChannel file = FileChannel.open(Files.createTempFile("gclab", null),
                StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
            for (int round = 0; round < size * 20; round++) {
                checksum = mix(checksum, roundTrip(file, round));
            }
        }
        return checksum;
    }
}
