/** On a line of input, runs a loop that never reaches a safepoint, and then asks for one. It needs -XX:+UseSerialGC,
 *  under which C2 leaves the checks out of counted loops, and -Xbatch. */
public class Stuck {
    static volatile long sink;

    static long spin(int rounds) {
        long sum = 1;
        for (int i = 0; i < rounds; i++)
            for (int j = 0; j < rounds; j++) sum = sum * 31 + j;
        return sum;
    }

    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < 50000; i++) sink = spin(20);
        System.out.println("READY");
        System.in.read();
        new Thread(() -> sink = spin(Integer.MAX_VALUE / 2)).start();
        Thread.sleep(300);
        System.out.println("STUCK");
        System.gc();
        System.out.println("FREE");
    }
}
