/** After a line of input, keeps 200M more of its heap within a few seconds, and prints HOLDING. */
public class HeapLeak {
    static final java.util.List<byte[]> KEPT = new java.util.ArrayList<>();

    public static void main(String[] arguments) throws Exception {
        System.out.println("READY");
        System.in.read();
        for (int i = 0; i < 800; i++) {
            KEPT.add(new byte[256 << 10]);
            Thread.sleep(2);
        }
        System.out.println("HOLDING");
        Thread.sleep(Long.MAX_VALUE);
    }
}
