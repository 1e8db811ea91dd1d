/** After a line of input, keeps the compilers busy with javac while it fills the heap, until it is killed. */
public class HeapFiller {
    static final java.util.List<byte[]> KEPT = new java.util.ArrayList<>();

    public static void main(String[] arguments) throws Exception {
        System.out.println("READY");
        System.in.read();
        new Thread(() -> {
            while (true) {
                KEPT.add(new byte[2 << 20]);
                java.util.concurrent.locks.LockSupport.parkNanos(10_000_000);
            }
        }).start();
        JavacLoop.compileFor(600);
    }
}
