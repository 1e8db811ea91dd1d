/** Computes and allocates in known methods for some seconds. `large` is too big to be inlined, and `area` has three receivers. */
public class Busy {
    interface Shape { int area(); }
    static class A implements Shape { public int area() { return 1; } }
    static class B implements Shape { public int area() { return 2; } }
    static class C implements Shape { public int area() { return 3; } }
    static final Shape[] SHAPES = {new A(), new B(), new C()};
    static volatile Object kept;
    static volatile long sink;

    static long large(long x) {
        for (int i = 0; i < 40 + (x & 1); i++) {
            x = (x ^ x >>> 3) * 1000003L + (x << 1) - (x >> 2) + i;
            x = (x ^ x >>> 4) * 1000005L + (x << 2) - (x >> 3) + i;
            x = (x ^ x >>> 5) * 1000007L + (x << 3) - (x >> 4) + i;
            x = (x ^ x >>> 6) * 1000009L + (x << 4) - (x >> 5) + i;
            x = (x ^ x >>> 7) * 1000011L + (x << 5) - (x >> 6) + i;
            x = (x ^ x >>> 8) * 1000013L + (x << 6) - (x >> 7) + i;
            x = (x ^ x >>> 9) * 1000015L + (x << 7) - (x >> 8) + i;
            x = (x ^ x >>> 10) * 1000017L + (x << 8) - (x >> 9) + i;
            x = (x ^ x >>> 11) * 1000019L + (x << 9) - (x >> 10) + i;
            x = (x ^ x >>> 12) * 1000021L + (x << 10) - (x >> 11) + i;
            x = (x ^ x >>> 13) * 1000023L + (x << 11) - (x >> 12) + i;
            x = (x ^ x >>> 14) * 1000025L + (x << 12) - (x >> 13) + i;
            x = (x ^ x >>> 15) * 1000027L + (x << 13) - (x >> 14) + i;
            x = (x ^ x >>> 16) * 1000029L + (x << 14) - (x >> 15) + i;
            x = (x ^ x >>> 17) * 1000031L + (x << 15) - (x >> 16) + i;
            x = (x ^ x >>> 18) * 1000033L + (x << 16) - (x >> 17) + i;
        }
        return x;
    }

    static int small(int i) { return SHAPES[i % 3].area(); }
    static void allocate() { kept = new long[16]; }
    static void deep(int depth) { if (depth == 0) work(); else deep(depth - 1); }

    static void work() {
        for (int i = 0; i < 1000; i++) {
            sink = large(i) + small(i);
            allocate();
        }
    }

    public static void main(String[] arguments) {
        System.out.println("READY");
        long end = System.nanoTime() + Long.parseLong(arguments[0]) * 1_000_000_000L;
        // A quarter of the time is spent under a stack that a recording truncates.
        for (int round = 0; System.nanoTime() < end; round++)
            if (round % 4 == 3) deep(100); else work();
        System.out.println("DONE");
    }
}
