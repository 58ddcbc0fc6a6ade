package gclab.workloads;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * Sessions with attributes in a WeakHashMap, and images in a soft cache. It loads reference
 * discovery, clearing and queues. An image that was cleared is made again, so the result is the
 * same whenever that happens.
 */
public final class ReferenceCaches extends Workload {
    public static void main(String[] args) throws Exception {
        new ReferenceCaches().launch(args);
    }

    private static final int SESSIONS_PER_MEGABYTE = MEGABYTE / 520;
    private static final int IMAGES_PER_MEGABYTE = 256;
    private static final int REQUESTS_PER_SESSION = 5;

    private static final class Session {
        final int id;
        final byte[] state = new byte[400];

        Session(int id) {
            this.id = id;
        }
    }

    private static final class ImageCache {
        private static final class Entry extends SoftReference<int[]> {
            final int id;

            Entry(int id, int[] image, ReferenceQueue<int[]> queue) {
                super(image, queue);
                this.id = id;
            }
        }

        private final ReferenceQueue<int[]> cleared = new ReferenceQueue<>();
        private final Entry[] entries;

        ImageCache(int images) {
            entries = new Entry[images];
        }

        int[] get(int id) {
            int[] image = entries[id] == null ? null : entries[id].get();
            if (image == null) {
                dropClearedEntries();
                image = new int[128 + id % 256];
                image[image.length - 1] = id;
                entries[id] = new Entry(id, image, cleared);
            }
            return image;
        }

        void invalidate(int id) {
            entries[id] = null;
        }

        private void dropClearedEntries() {
            for (Entry entry; (entry = (Entry) cleared.poll()) != null; ) {
                check(entry.get() == null, "a queued reference still has its referent");
                if (entries[entry.id] == entry) {
                    entries[entry.id] = null;
                }
            }
        }
    }

    private static Session open(int id, Map<Session, int[]> attributes) {
        Session session = new Session(id);
        attributes.put(session, new int[] {id, 0});
        return session;
    }

    @Override
    protected long run(int size) {
        Dice dice = new Dice(1);
        Map<Session, int[]> attributes = new WeakHashMap<>();
        Session[] sessions = new Session[size * SESSIONS_PER_MEGABYTE];
        for (int i = 0; i < sessions.length; i++) {
            sessions[i] = open(i, attributes);
        }
        int imageCount = size * IMAGES_PER_MEGABYTE;
        ImageCache images = new ImageCache(imageCount);
        long checksum = 0;
        for (int i = 0; i < sessions.length * REQUESTS_PER_SESSION; i++) {
            Session session = sessions[dice.roll(sessions.length)];
            int[] values = attributes.get(session);
            check(values != null && values[0] == session.id, "a live key lost its value");

            int imageId = dice.roll(imageCount);
            int[] image = images.get(imageId);
            check(image[image.length - 1] == imageId, "an image changed");
            checksum = mix(checksum, ++values[1] + image.length);

            if (i % 4 == 0) {
                images.invalidate(imageId);
            } else {
                sessions[dice.roll(sessions.length)] = open(i, attributes);
            }
        }
        return checksum;
    }
}
