/** Runs Hog's method on data whose result is known, from the first line of input on. After each further line it prints
 *  RIGHT, once another 20,000 calls have been. */
public class CheckedHog {
    static final int LOCALS = 330;

    public static void main(String[] arguments) throws Exception {
        long[] data = new java.util.Random(1).longs(1024).toArray();
        long expected = 0;
        for (int i = 0; i < LOCALS; i++) expected ^= data[i];
        java.io.BufferedReader input = new java.io.BufferedReader(new java.io.InputStreamReader(System.in));
        System.out.println("READY");
        input.readLine();
        for (int roundsLeft = -1; ; roundsLeft--) {
            for (int i = 0; i < 1000; i++)
                if (Hog.hog(data) != expected) throw new IllegalStateException("WRONG");
            if (roundsLeft == 0) System.out.println("RIGHT");
            if (roundsLeft <= 0 && input.ready() && input.readLine() != null) roundsLeft = 21;
            if (roundsLeft < 0) roundsLeft = 0;
            Thread.sleep(10);
        }
    }
}
