package gclab.workloads;

/**
 * Rings with random chords, rewired and replaced. Nearly all of the garbage is cyclic, which
 * counting alone cannot free, and a trace follows edges in no order that memory likes.
 */
public final class CyclicGraphs extends Workload {
    public static void main(String[] args) throws Exception {
        new CyclicGraphs().launch(args);
    }

    private static final int VERTICES = 256;
    private static final int GRAPHS_PER_MEGABYTE = MEGABYTE / (VERTICES * 80);
    private static final int ROUNDS_PER_GRAPH = 5;
    private static final int WALK_STEPS = 64;

    private static final class Vertex {
        final Vertex[] edges = new Vertex[3];
        final int[] weights = new int[7];
        Vertex previous;
        final int id;

        Vertex(int id) {
            this.id = id;
            weights[0] = ~id;
        }
    }

    private static Vertex newGraph(Dice dice) {
        Vertex[] vertices = new Vertex[VERTICES];
        int firstId = dice.roll(1 << 30);
        for (int i = 0; i < VERTICES; i++) {
            vertices[i] = new Vertex(firstId + i);
        }
        Vertex previous = vertices[VERTICES - 1];
        for (Vertex vertex : vertices) {
            int chords = dice.roll(VERTICES * VERTICES);
            vertex.previous = previous;
            previous.edges[0] = vertex;
            vertex.edges[1] = vertices[chords % VERTICES];
            vertex.edges[2] = vertices[chords / VERTICES];
            previous = vertex;
        }
        return previous;
    }

    /** Walks at random, and now and then turns a chord to where the walk has been. */
    private static long walk(Vertex vertex, Dice dice) {
        long checksum = 0;
        Vertex landmark = vertex;
        for (int step = 0; step < WALK_STEPS; step++) {
            check(vertex.weights[0] == ~vertex.id && vertex.edges[0].previous == vertex,
                    "a ring is broken");
            checksum = mix(checksum, vertex.id);
            if (step % 8 == 7) {
                vertex.edges[1] = landmark;
                landmark = vertex;
            }
            vertex = vertex.edges[dice.roll(3)];
        }
        return checksum;
    }

    @Override
    protected long run(int size) {
        Dice dice = new Dice(1);
        Vertex[] graphs = new Vertex[size * GRAPHS_PER_MEGABYTE];
        for (int i = 0; i < graphs.length; i++) {
            graphs[i] = newGraph(dice);
        }
        long checksum = 0;
        for (int i = 0; i < graphs.length * ROUNDS_PER_GRAPH; i++) {
            graphs[dice.roll(graphs.length)] = newGraph(dice);
            checksum = mix(checksum, walk(graphs[dice.roll(graphs.length)], dice));
        }
        return checksum;
    }
}
