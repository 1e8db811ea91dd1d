/** Keeps its heap nearly full of small objects and goes on allocating, so that the collector takes most of the CPU. */
public class GcThrash {
    static final int CHAIN_LENGTH = 2048;
    static final double FULL = 0.9;
    static final Object[][] CHAINS = new Object[1 << 14][];

    static Object[] newChain() {
        Object[] chain = null;
        for (int i = 0; i < CHAIN_LENGTH; i++)
            chain = new Object[] {chain};
        return chain;
    }

    static boolean isFull() {
        Runtime runtime = Runtime.getRuntime();
        return runtime.totalMemory() - runtime.freeMemory() > FULL * runtime.maxMemory();
    }

    /** A collector that needs more room than FULL leaves gets some back. */
    static int giveBack(int count) {
        int kept = count - count / 20;
        while (count > kept)
            CHAINS[--count] = null;
        return kept;
    }

    public static void main(String[] arguments) {
        int count = 0;
        try {
            while (count < CHAINS.length && !isFull())
                CHAINS[count++] = newChain();
        } catch (OutOfMemoryError tooFull) {
            count = giveBack(count);
        }
        System.out.println("READY");
        for (int next = 0; ; next = (next + 1) % count) {
            try {
                CHAINS[next] = newChain();
            } catch (OutOfMemoryError tooFull) {
                count = giveBack(count);
            }
        }
    }
}
