import java.io.*;
import java.util.function.LongUnaryOperator;

/** A healthy program that works as Spark SQL does: each query is a new class under the same name, which is compiled,
 *  traps at the end of its loop, and is unloaded. Args: seconds. */
public class FreshClasses {
    static final String QUERY = "FreshClasses$Query";
    static final long QUERY_NANOS = 60_000_000L;
    static final int QUERIES_BETWEEN_COLLECTIONS = 25;
    static volatile long sink;

    public static class Query implements LongUnaryOperator {
        static long step(long sum, long row) { return row % 7 == 3 ? sum : sum + row * 31 % 97; }

        /** The loop ends only once, so C2 compiles its exit as a trap. */
        public long applyAsLong(long until) {
            long sum = 0;
            for (long row = 0; (row & 1023) != 0 || System.nanoTime() < until; row++) sum = step(sum, row);
            return sum;
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(QUERY, bytes, 0, bytes.length); }
    }

    static byte[] queryBytes() throws IOException {
        try (InputStream in = FreshClasses.class.getResourceAsStream(QUERY + ".class")) {
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            for (int b; (b = in.read()) >= 0; ) out.write(b);
            return out.toByteArray();
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = queryBytes();
        long end = System.nanoTime() + Long.parseLong(args[0]) * 1_000_000_000L;
        System.out.println("READY");
        for (int n = 1; System.nanoTime() < end; n++) {
            LongUnaryOperator query = (LongUnaryOperator) new Loader().define(bytes).getConstructor().newInstance();
            sink = query.applyAsLong(System.nanoTime() + QUERY_NANOS);
            if (n % QUERIES_BETWEEN_COLLECTIONS == 0) System.gc();
        }
    }
}
