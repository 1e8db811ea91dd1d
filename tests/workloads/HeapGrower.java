/** Runs Piglet, and makes the heap grow fast once the file "grow" is there. */
public class HeapGrower {
    static final java.util.List<byte[]> KEPT = new java.util.ArrayList<>();

    public static void main(String[] arguments) throws Exception {
        Thread grower = new Thread(() -> {
            while (!new java.io.File("grow").exists())
                java.util.concurrent.locks.LockSupport.parkNanos(5_000_000);
            for (int i = 0; i < 300; i++) {
                KEPT.add(new byte[4 << 20]);
                java.util.concurrent.locks.LockSupport.parkNanos(5_000_000);
            }
        });
        grower.start();
        Piglet.main(arguments);
    }
}
