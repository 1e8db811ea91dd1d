/** A thread named "report-7" spins in a small method, which is soon compiled. The JIT has nothing else to do. */
public class Spinner {
    static volatile long sink;

    static long mix(long value) {
        for (int i = 0; i < 1000; i++)
            value = value * 6364136223846793005L + (value >>> 29);
        return value;
    }

    static void spin() {
        while (true)
            sink = mix(sink + 1);
    }

    public static void main(String[] arguments) throws Exception {
        Thread spinner = new Thread(Spinner::spin, "report-7");
        spinner.setDaemon(true);
        spinner.start();
        Idle.main(arguments);
    }
}
